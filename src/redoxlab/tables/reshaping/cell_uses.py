"""Tells what each cell of the user's sheets was taken for, to show it in colour."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from redoxlab.errors import StudyError
from redoxlab.schema.declared import expected_headers
from redoxlab.study import Study
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.layout.sheets import Sheet, column_number, grids_of
from redoxlab.tables.reshaping.part import ROW, Part

READING, CONDITION, HEADER, UNUSED, LEFT_OUT = (
    "reading",
    "condition",
    "header",
    "unused",
    "left-out",
)


@dataclass(frozen=True)
class SheetUses:
    """Holds the use of every cell of one sheet."""

    sheet: Sheet
    uses: np.ndarray  # of each cell
    parts: list[Part]

    @property
    def name(self) -> str:
        """Returns the beginning of an address on it, which holds beside any other files."""
        return "!".join(filter(None, [self.sheet.file.name, self.sheet.grid.sheet]))

    def columns_of(self, names: Collection[str]) -> set[int]:
        """Returns where these columns of the long table stand."""
        return {
            column
            for part in self.parts
            for column, held in part.beside.items()
            if any(part.spelt.get(name, name) in names for name in held)
        }


def uses_of_cells(
    files: Sequence[TableFile],
    study: Study,
    parts: Sequence[Part],
    results: Collection[str],
    unused: Collection[str],
) -> list[SheetUses]:
    """Returns every sheet that has any cells. One that no part covers is all unused."""
    found, expected = [], expected_headers(study.targets, study.columns)
    for file in files:
        for grid in grids_of(file, study.data.encoding, expected, "data"):
            on_it = [p for p in parts if p.sheet.file is file and p.sheet.grid.sheet == grid.sheet]
            try:
                sheet = on_it[0].sheet if on_it else Sheet(file, grid, grid.rows())
            except StudyError:  # a sheet beside the readings may be too large to open
                continue
            uses = np.full(sheet.cells.shape, UNUSED, object)
            for part in on_it:
                _mark(uses, part, results, unused)
            uses[sheet.excluded] = LEFT_OUT
            found += [SheetUses(sheet, uses, on_it)] * bool(uses.size)
    return found


def _mark(uses: np.ndarray, part: Part, results: Collection[str], unused: Collection[str]) -> None:
    def use_of(names: list[str]) -> str:
        spelt = {part.spelt.get(name, name) for name in names}
        return READING if spelt & {*results} else UNUSED if spelt <= {*unused} else CONDITION

    rows, held = part.frame[ROW].unique().astype(int), part.table.holds
    by_column = {column: use_of(names) for column, names in part.beside.items()}
    by_column |= dict.fromkeys(map(column_number, part.table.only), CONDITION)
    by_column |= dict.fromkeys(part.columns if held else [], use_of([held or ""]))
    for column, use in by_column.items():
        uses[part.header, column] = HEADER
        uses[rows, column] = np.where(use == UNUSED, uses[rows, column], use)
    for row in part.table.above:
        uses[row - 1, part.columns] = CONDITION
    if part.table.all:  # its titles give conditions
        top, stated = min([*part.header, *part.rows]), part.sheet.cells != ""
        above = np.zeros(uses.shape, bool)
        above[max(0, top - 2) : top, : max(by_column) + 1] = True
        uses[above & stated & (uses == UNUSED)] = HEADER
