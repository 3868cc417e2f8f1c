"""Converts tables as a Python user gives them, and gets them back."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.findings import Finding
from redoxlab.report.figures.rendering import Job, Pictures, for_a_journal
from redoxlab.report.text.findings import finding_lines, findings_table
from redoxlab.study import parse_study
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.files.frames import FrameTable
from redoxlab.tables.files.opening import TableFile, open_file

_FLAGS = {"True": True, "False": False}

Place = str | os.PathLike[str]
Table: TypeAlias = pd.DataFrame | Place
Tables: TypeAlias = Table | Sequence[Table] | Mapping[str, Table]
Targets = str | Sequence[str] | Mapping[str, Any]


def as_file(table: Table, what: str = "table") -> TableFile:
    if isinstance(table, pd.DataFrame):
        file = FrameTable.of(table)
        return file if what == "table" else replace(file, name=f"the DataFrame of {what}")
    if not isinstance(table, str | os.PathLike):
        raise StudyError(f"A table is a DataFrame or a file's path, not {type(table).__name__}.")
    return open_file(Path(table).expanduser(), what)


def as_files(tables: Tables) -> list[TableFile]:
    """Returns a file for each table.

    A list is of several runs or laboratories, and a mapping gives them their names.
    """
    if isinstance(tables, Mapping) and tables and all(map(_is_a_table, tables.values())):
        return [replace(as_file(table), name=str(name)) for name, table in tables.items()]
    if isinstance(tables, list | tuple) and tables and all(map(_is_a_table, tables)):
        return [as_file(table) for table in tables]
    return [as_file(tables)]


def _is_a_table(table: object) -> bool:
    return isinstance(table, pd.DataFrame | str | os.PathLike)


def apart_from_candidates(optimization: Any) -> tuple[Any, TableFile | None]:
    """Splits the settings of `optimization` from their list of candidates.

    Here the list may be a DataFrame, which no study can hold.
    """
    if not isinstance(optimization, Mapping) or optimization.get("candidates") is None:
        return optimization, None
    rest = {key: value for key, value in optimization.items() if key != "candidates"}
    return rest, as_file(optimization["candidates"], "candidates")


def finding_texts(findings: Sequence[Finding]) -> list[str]:
    lines = finding_lines(findings_table(findings), briefly=False)
    return [line.removeprefix("  - ") for line in lines]


def flags_of(table: CleanTable) -> list[str]:
    return [name for name, labels in table.labels.items() if set(labels) <= set(_FLAGS)]


def typed_batch(sheet: pd.DataFrame, table: CleanTable) -> pd.DataFrame:
    return typed(sheet, [*flags_of(table), *(set(table.headers) - set(table.inputs))])


def typed(frame: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """Returns a copy whose named columns hold numbers or booleans, if all their cells are such."""
    frame = frame.copy()
    for name in frame.columns.intersection(list(names)):
        texts = frame[name].astype(str)
        if texts.isin(_FLAGS).all():
            frame[name] = texts.map(_FLAGS)
        elif not texts.str.match(r"0\d").any():  # 007 is a name
            with suppress(ValueError):
                frame[name] = pd.to_numeric(frame[name])
    return frame


@contextmanager
def writing(path: Place, *suffixes: str) -> Iterator[Path]:
    file = Path(path).expanduser()
    if suffixes and file.suffix.lower() not in suffixes:
        raise StudyError(f"The name of {file} should end in {' or '.join(suffixes)}.")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        yield file
    except OSError as error:
        raise StudyError(f"Cannot write {file}: {error.strerror}. Is it open elsewhere?") from None


def save_pictures(
    folder: Place,
    draw: Callable[[], Pictures],
    jobs: list[Job],
    width: int | None,
    formats: Sequence[str],
) -> list[Path]:
    """Writes the report's own pictures or, with a `width`, those for a journal."""
    if width is None:
        files = {
            f"{kind}_{picture.file_stem(number)}.{ending}": getattr(picture, ending)
            for kind, pictures in draw().items()
            for number, picture in enumerate(pictures, 1)
            for ending in ("png", "svg")
        }
    else:
        asked = {"reporting": {"journal": {"width": width, "formats": formats}}, "targets": "any"}
        files = for_a_journal(jobs, parse_study(asked).reporting.journal)
    for name, content in files.items():
        with writing(Path(folder, name)) as file:
            file.write_bytes(content)
    return [Path(folder, name).expanduser() for name in files if width or name.endswith(".png")]
