"""Find the table in a file. Cells stay as they were typed; `cleaning` gives them types."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.study import TableFormat
from redoxlab.tables.files import TableFile
from redoxlab.tables.findings import quoted
from redoxlab.tables.grids import Cell, Grid, read_grids
from redoxlab.tables.names import header_key
from redoxlab.tables.numbers import cell_text

UNNAMED = "(unnamed column"
_DEEPEST_HEADER = 200


@dataclass(frozen=True)
class RawTable:
    frame: pd.DataFrame  # cells as typed, indexed by the row number that a spreadsheet shows
    file_name: str
    sha256: str
    sheet: str | None


@dataclass(frozen=True)
class _Header:
    grid: Grid
    position: int
    matches: int
    width: int


def read_table(
    file: TableFile, form: TableFormat, expected: Collection[str], section: str = "data"
) -> RawTable:
    """Read the table whose header row holds most of the `expected` column names."""
    header = _find_header(file, read_grids(file, form, section), expected, section)
    grid = header.grid
    if grid.fault:
        raise StudyError(f"{file.name}: {grid.fault}.")
    names = [" ".join(cell_text(cell).splitlines()) for cell in grid.rows[header.position]]
    below = enumerate(grid.rows[header.position + 1 :], start=header.position + 2)
    rows = {number: row for number, row in below if _filled(row)}
    if not rows:
        raise StudyError(f"{file.name} has no rows below its header.")
    for number, row in rows.items():
        if _filled(row[len(names) :]):
            raise StudyError(
                f"{file.name}: row {number} has more cells than the header. "
                "A comma inside a number or a label needs quotation marks around the cell."
            )
    repeated = [name for name, count in Counter(names).items() if name and count > 1]
    if repeated:
        raise StudyError(f"{file.name}: the header {quoted(repeated)} is repeated. Rename one.")
    columns = {}
    for position, name in enumerate(names):
        cells = [row[position] if position < len(row) else "" for row in rows.values()]
        if name or _filled(cells):
            columns[name or f"{UNNAMED} {position + 1})"] = cells
    frame = pd.DataFrame(columns, index=pd.Index(rows, name="row"), dtype=object)
    return RawTable(frame, file.name, file.sha256, grid.sheet)


def _filled(cells: list[Cell]) -> int:
    return sum(cell != "" for cell in cells)


def _find_header(
    file: TableFile, grids: list[Grid], expected: Collection[str], section: str
) -> _Header:
    keys = {header_key(name) for name in expected}
    candidates = [
        _Header(grid, position, len(keys & {header_key(cell_text(c)) for c in row}), _filled(row))
        for grid in grids
        for position, row in enumerate(grid.rows[:_DEEPEST_HEADER])
        if _filled(row)
    ]
    if not candidates:
        raise StudyError(f"{file.name} is empty.")
    # With no match the widest row is taken, so that the caller can suggest a name from it.
    best = max(candidates, key=lambda header: (header.matches, header.width))
    rivals = {h.grid.sheet: None for h in candidates if h.matches == best.matches and h.width > 1}
    if best.matches and len(rivals) > 1:
        raise StudyError(
            f"{file.name}: the sheets {quoted(rivals)} all have the columns asked for. "
            f"Choose one with {section}.sheet."
        )
    return best
