"""Gets the bytes of a table, from the disk or by a checked download."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import pooch

from redoxlab.errors import StudyError, did_you_mean, first_line
from redoxlab.study import Download
from redoxlab.tables.files.size_limits import MOST_FILE_BYTES, check_bytes


@dataclass
class TableFile:
    """Holds a file that is read once, so that its hash is that of the bytes which were analysed."""

    name: str
    content: bytes

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


def checksum(files: Sequence[TableFile]) -> str:
    """Returns the checksum of one file, or that of the checksums of several."""
    hashes = [file.sha256 for file in files]
    return hashlib.sha256("".join(hashes).encode()).hexdigest() if hashes[1:] else hashes[0]


def open_file(path: Path, setting: str = "data.path") -> TableFile:
    try:
        check_bytes(path.stat().st_size, MOST_FILE_BYTES, f"{setting}: {path.name} has")
        return TableFile(path.name, path.read_bytes())
    except FileNotFoundError:
        tables = [near.name for near in path.parent.glob(f"*{path.suffix}") if near.is_file()]
        hint = did_you_mean(path.name, sorted(tables))
        raise StudyError(f"{setting}: there is no file {path}. {hint}".strip()) from None
    except OSError as error:
        raise StudyError(f"{setting}: cannot read {path}: {error.strerror}.") from None


def download_file(download: Download, folder: Path) -> TableFile:
    """Fetches the file unless `folder` holds it already. A file with another hash is never kept."""
    name = PurePosixPath(urlsplit(download.url).path).name
    try:
        path = pooch.retrieve(download.url, f"sha256:{download.sha256}", fname=name, path=folder)
    except (OSError, ValueError) as error:
        changed = "does not match the known hash" in str(error)
        why = "its SHA-256 is not the study's" if changed else first_line(error)[:150]
        raise StudyError(
            f"data.download: could not use {download.url} ({why}). "
            "If you have the table, give it as data.path."
        ) from None
    return open_file(Path(path))
