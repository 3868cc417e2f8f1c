"""Checks, before any work, that the study's folder can take all that a run writes."""

import errno
import shutil
import tempfile
from pathlib import Path

from redoxlab.errors import StudyError

LONGEST_PATH = 96  # that a run writes, below the study's folder
_LEAST_BYTES = 30e6
_PROBE = ".probe-"


def check_disk_space(study_dir: Path) -> None:
    """Raises a `StudyError` unless the folder is writable, short enough and has free space.

    It tries writing, since only the system knows whether it allows paths of over 259 characters.
    """
    try:
        study_dir.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=_PROBE, dir=study_dir) as folder:
            Path(folder, "x").write_bytes(b"x")
            _check_length(Path(folder), study_dir)
    except OSError as error:
        raise StudyError(f"output_dir: {cannot_write(error, study_dir)}") from None
    if (free := shutil.disk_usage(study_dir).free) < _LEAST_BYTES:
        raise StudyError(
            f"output_dir: the disk of {study_dir} has only {free / 1e6:.0f} MB free. Make room, as "
            "with redoxlab clean, or name another output_dir."
        )


def _check_length(probe: Path, study_dir: Path) -> None:
    try:
        (probe / ("x" * (LONGEST_PATH - len(probe.name) - 2))).write_bytes(b"x")
    except OSError:
        raise StudyError(
            f"output_dir: the path {study_dir} is too long. A run adds up to {LONGEST_PATH} "
            f"characters to its {len(str(study_dir))}, and Windows allows 259. Name a shorter one, "
            "such as output_dir: C:/redoxlab."
        ) from None


def cannot_write(error: OSError, place: object) -> str:
    advice = (
        "Make room, as with redoxlab clean,"
        if error.errno == errno.ENOSPC
        else "Check that folder,"
    )
    return f"cannot write to {place}: {error.strerror}. {advice} or name another output_dir."
