"""Edits the settings that say which files a study has, and which of their cells it reads."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

from redoxlab.analysis.row_changes import comparable
from redoxlab.errors import StudyError
from redoxlab.project.doubles import left_out_for
from redoxlab.project.open_table import OpenTable
from redoxlab.project.study_edits import Edits, rectangle_settings
from redoxlab.study import Data, Rectangle
from redoxlab.tables.files.grids import column_letters
from redoxlab.tables.layout.sheets import Span
from redoxlab.tables.reshaping.cell_uses import HEADER, SheetUses
from redoxlab.tables.reshaping.corrections import find_cells

TABLES = ("data", "tables")


def file_of(place: str | None, data: Data) -> str:
    """Returns the file of an address or of a rectangle. With none named, it is the first."""
    names, first = [path.name for path in data.paths], (place or "").split("!")[0]
    return first if first in names else names[0]


def files_concerned(before: Data, after: Data) -> list[str]:
    """Returns the names of the files of which the two say something different."""

    def statements(data: Data) -> set[tuple[str, str]]:
        addresses = [(address, "") for address in data.exclude] + list(data.corrections.items())
        return {
            *((path.name, str(path)) for path in data.paths),
            *((file_of(t.file, data), repr(t.model_dump(exclude={"file"}))) for t in data.tables),
            *((file_of(address, data), f"{address} {value}") for address, value in addresses),
        }

    return sorted({name for name, _ in statements(before) ^ statements(after)})


def path_edits(paths: Sequence[Path], folder: Path) -> Edits:
    routes = [Path(os.path.relpath(path, folder)).as_posix() for path in paths]
    return {("data", "path"): routes if routes[1:] else routes[0]}


def table_edits(tables: Sequence[Rectangle]) -> Edits:
    return {TABLES: [rectangle_settings(table) for table in tables] or None}


def without_the_cells_of(
    names: Collection[str], data: Data, kept: dict[str, list[str]] | None = None
) -> Edits:
    """Takes out what is excluded or corrected in these files, but for addresses that are `kept`."""
    addresses = [*data.exclude, *data.corrections]
    moved = {a: [a] * (file_of(a, data) not in names) for a in addresses} | (kept or {})
    exclude = [new for address in data.exclude for new in moved[address]]
    corrections = {new: value for a, value in data.corrections.items() for new in moved[a]}
    edits: Edits = {("data", "exclude"): exclude} if exclude != data.exclude else {}
    return edits | (
        {("data", "corrections"): corrections} if corrections != data.corrections else {}
    )


def taking_out(name: str, today: OpenTable, whole: OpenTable, folder: Path) -> Edits:
    """Returns the edits that take a file out. Any of its rows that another file has count there.

    `whole` is today's table with nothing left out.
    """
    data = today.study.data
    if not (paths := [path for path in data.paths if path.name != name]):
        raise StudyError("A study needs one file at least.")
    tables = [table for table in data.tables if file_of(table.file, data) != name]
    restored: dict[str, list[str]] = {address: [] for address in left_out_for(name, today, whole)}
    cells = without_the_cells_of([name], data, restored)
    return path_edits(paths, folder) | table_edits(tables) | cells


def excluding(reading: OpenTable, shown: SheetUses, cells: str) -> Edits:
    address = _address(shown, cells)[0]
    return {("data", "exclude"): list(dict.fromkeys([*reading.study.data.exclude, address]))}


def correcting(reading: OpenTable, shown: SheetUses, cell: str, value: float | str) -> Edits:
    address, span = _address(shown, cell)
    if (span.top, span.left) != (span.bottom, span.right):
        raise StudyError("Choose one cell to correct.")
    return restoring(reading, shown, cell) | {("data", "corrections", address): value}


def multiplying(reading: OpenTable, shown: SheetUses, cells: str, factor: float) -> Edits:
    """Corrects each number from what the file says, so that a second click does no harm."""
    span = _address(shown, cells)[1]
    if span.right is None:
        raise StudyError("Choose the cells to multiply, not their whole rows.")
    typed = pd.DataFrame(shown.sheet.rows, dtype=object).fillna("")
    texts = comparable(typed, reading.study.data.decimal).iloc[span.slices].stack()
    corrections = {
        f"{shown.name}!{column_letters(column)}{row + 1}": float(f"{number * factor:.10g}")
        for (row, column), number in pd.to_numeric(texts, errors="coerce").dropna().items()
        if shown.uses[row, column] != HEADER
    }
    if not corrections:
        raise StudyError("Those cells hold no number.")
    return {("data", "corrections"): reading.study.data.corrections | corrections}


def restoring(reading: OpenTable, shown: SheetUses, cells: str) -> Edits:
    """Takes back each exclusion and correction that touches these cells."""
    data, span = reading.study.data, _address(shown, cells)[1]
    sheets = list(dict.fromkeys(each.sheet for each in reading.sheets if each.parts))

    def touches(address: str) -> bool:
        sheet, other = find_cells(sheets, address, "data")
        return sheet is shown.sheet and span.meets(other)

    edits: Edits = {("data", "corrections", a): None for a in data.corrections if touches(a)}
    kept = [address for address in data.exclude if not touches(address)]
    return edits | ({("data", "exclude"): kept} if kept != data.exclude else {})


def pointing(reading: OpenTable, shown: SheetUses, table: Rectangle) -> Edits:
    """Writes down a rectangle, in place of any that has some of its cells."""
    data, file, sheet = reading.study.data, shown.sheet.file.name, shown.sheet.grid.sheet
    known = data.tables if reading.unreadable else reading.raw.reshaping.tables
    span = _address(shown, table.cells)[1]

    def is_in_the_way(other: Rectangle) -> bool:
        is_here = file_of(other.file, data) == file and other.sheet in (sheet, None)
        spans = (Span.of(text, "data.tables") for text in other.cells.split(","))
        return is_here and (bool(reading.unreadable) or any(map(span.meets, spans)))

    placed = table.model_copy(update={"file": file if data.paths[1:] else None, "sheet": sheet})
    is_unlisted = data.sheets and sheet and sheet not in data.sheets
    edits: Edits = {("data", "sheet"): [*data.sheets, sheet]} if is_unlisted else {}
    return edits | table_edits([*(t for t in known if not is_in_the_way(t)), placed])


def _address(shown: SheetUses, cells: str) -> tuple[str, Span]:
    span = Span.of(cells, "data")
    return f"{shown.name}!{cells.replace(' ', '').upper()}", span
