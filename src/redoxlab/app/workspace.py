"""Finds the files that the app may touch. All lie in the workspace, and none is replaced."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import Any

import yaml

from redoxlab.errors import StudyError
from redoxlab.project.study_edits import edited
from redoxlab.project.workspace import BUNDLE
from redoxlab.project.yaml_text import load_yaml
from redoxlab.tables.files.opening import TableFile

TABLES = (".csv", ".tsv", ".txt", ".mpt", ".xlsx", ".xlsm", ".xls", ".ods")
STUDIES = (".yml", ".yaml")
_NOT_THE_USERS = ("conf", "src", "tests", "docs", "build", "dist")
_DEEPEST, _LONGEST_NAME = 3, 40


class Workspace:
    """Stands for the folder in which the app keeps its studies."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def inside(self, path: Path | str, what: str) -> Path:
        place = Path(os.path.realpath(self.root / str(path).replace("\0", "")))
        if not place.is_relative_to(self.root):
            raise StudyError(
                f"{what}: {path} lies outside the workspace, {self.root}, where the app neither "
                "reads nor writes. Move it inside."
            )
        return place

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def studies(self) -> dict[str, str]:
        """Returns the title of each by its path, the newest first."""
        files = sorted(self._yaml_files(), key=lambda file: -file.stat().st_mtime)
        found = {file: _settings(file) for file in files}
        return {
            self.name_of(file): str(settings.get("title") or file.stem)
            for file, settings in found.items()
            if "targets" in settings
        }

    def new_folder(self, name: str) -> Path:
        """Makes a folder for one study and its tables."""
        plain = re.sub(r"[^\w-]+", "_", name)[:_LONGEST_NAME].strip("_-") or "study"
        folder = unused(self.inside("lab", "The folder for studies") / plain)
        folder.mkdir(parents=True)
        return folder

    def copy_of_example(self, name: str) -> Path:
        if name not in examples():
            raise StudyError(f"There is no example '{name}'.")
        source = BUNDLE / "conf" / "studies" / f"{name}.yml"
        paths = _settings(source)["data"]["path"]
        tables = [source.parent / path for path in ([paths] if isinstance(paths, str) else paths)]
        names = [table.name for table in tables]
        text = edited(
            source.read_text("utf-8"), {("data", "path"): names if names[1:] else names[0]}
        )
        for copy in (self.root / "lab").glob(f"{name}*/{name}*.yml"):
            if copy.read_bytes().replace(b"\r\n", b"\n") == text.encode():  # it is as good as new
                return copy
        folder = self.new_folder(name)
        for table in tables:
            (folder / table.name).write_bytes(table.read_bytes())
        study_file_in(folder).write_text(text, "utf-8")
        return study_file_in(folder)

    def _yaml_files(self) -> Iterator[Path]:
        for place, folders, names in os.walk(self.root):
            depth = len(Path(place).relative_to(self.root).parts)
            folders[:] = [
                name
                for name in folders
                if depth < _DEEPEST and name[0] != "." and (depth or name not in _NOT_THE_USERS)
            ]
            files = (Path(place, name) for name in names if name.lower().endswith(STUDIES))
            yield from (file for file in files if not file.is_symlink())


def examples() -> dict[str, str]:
    """Returns the titles of the bundled studies that need no download."""
    files = sorted(BUNDLE.glob("conf/studies/*.yml"), reverse=True)
    found = {file.stem: _settings(file) for file in files}
    return {
        name: settings["title"] for name, settings in found.items() if settings["data"].get("path")
    }


def study_file_in(folder: Path) -> Path:
    return folder / f"{folder.name}.yml"


def dropped_table(name: str, content: bytes) -> TableFile:
    """Takes only a table. A study file or a pickle could make a run do anything."""
    given = PureWindowsPath(name)  # it knows both slashes
    if given.suffix.lower() not in TABLES:
        raise StudyError(
            f"{given.name} is not a table. Choose a file that ends in {', '.join(TABLES)}."
        )
    stem = re.sub(r"[^\w ,()+%.-]+", "_", given.stem)[: 2 * _LONGEST_NAME].strip(" .") or "table"
    return TableFile(stem + given.suffix, content)


def unused(path: Path) -> Path:
    others = (path.with_stem(f"{path.stem}_{number}") for number in count(2))
    return next(other for other in others if not other.exists()) if os.path.lexists(path) else path


def _settings(file: Path) -> dict[str, Any]:
    with suppress(OSError, yaml.YAMLError):
        if isinstance(settings := load_yaml(file.read_bytes()), dict):
            return settings
    return {}
