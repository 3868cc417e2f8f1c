"""Lists each reading of a rectangle with its conditions: the one operation behind every layout."""

from collections.abc import Collection

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.findings import about_rows
from redoxlab.schema.headers import read_header
from redoxlab.schema.inference.bookkeeping import UNNAMED
from redoxlab.tables.cells.numbers import cell_text
from redoxlab.tables.files.grids import column_letters
from redoxlab.tables.layout.column_names import column_names, header_of
from redoxlab.tables.layout.sheets import DITTO, column_number
from redoxlab.tables.reshaping.conditions import REPLICATE, conditions_of, unused
from redoxlab.tables.reshaping.continued import continued_right, filled_down
from redoxlab.tables.reshaping.other_rows import (
    check_widths,
    repeated_headers,
    rows_with_readings,
    without_statistics,
)
from redoxlab.tables.reshaping.part import COLUMN, HEADER, PART, ROW, Part, axis_among, misfit


def unpivoted(part: Part, expected: Collection[str], keeps_every_row: bool = False) -> Part:
    """Returns the part with its readings. The header of an ordinary table has `expected` names."""
    table, rows = part.table, rows_with_readings(part, keeps_every_row)
    if table.holds is None:
        _name_the_columns(part, rows, expected)
    cells = _cells(part, rows)
    if len(cells) and not keeps_every_row:
        cells = without_statistics(part, cells)
    if table.holds is None:
        frame = cells[list(part.names)].rename(columns=part.names)
        frame = frame.assign(**{ROW: cells.index, COLUMN: -1, HEADER: ""})
    else:
        frame = _readings(part, cells, table.holds)
    titled = pd.DataFrame(table.all, frame.index, dtype=object)
    if twice := titled.columns.intersection(frame.columns).tolist():
        raise misfit(part.sheet, f"'{twice[0]}' is under all, and in the cells too")
    part.frame = pd.concat([titled, frame.assign(**{PART: 0})], axis=1).reset_index(drop=True)
    return part


def _name_the_columns(part: Part, rows: list[int], expected: Collection[str]) -> None:
    sheet = part.sheet
    part.names, part.units, findings = column_names(
        sheet, part.header, rows, part.columns, expected
    )
    # A batch that was pasted beneath with its header brings columns of its own.
    for row in repeated_headers(part):
        unnamed = [column for column, name in part.names.items() if name.startswith(UNNAMED)]
        part.names |= {n: sheet.text(row, n) for n in unnamed if sheet.text(row, n)}
    check_widths(part, rows)
    beneath = [row + 1 for row in part.header[1:] if part.units]
    part.findings += findings + about_rows(
        "units_row", "The header goes on here, with units.", beneath
    )


def _cells(part: Part, rows: list[int]) -> pd.DataFrame:
    """Returns the labels and the readings by row and column, without those that are excluded."""
    sheet, table, beside = part.sheet, part.table, part.beside
    only = {column_number(letter): labels for letter, labels in table.only.items()}
    columns = list(dict.fromkeys([*beside, *only, *(part.columns if table.holds else [])]))
    if max(columns) >= sheet.cells.shape[1]:
        raise misfit(sheet, f"it has no column {column_letters(max(columns))}")
    once = [column for column in map(column_number, table.continues) if column in columns]
    headers = {column: read_header(beside[column][0]) for column in once if column in beside}
    papers = [n for n, header in headers.items() if header.says_only("source", "reference")]
    cells = pd.DataFrame(sheet.cells[rows][:, columns], rows, columns, object)
    is_a_ditto = pd.DataFrame(sheet.kinds[rows][:, columns] == DITTO, rows, columns)
    cells = filled_down(cells, is_a_ditto, once, papers)
    if (is_excluded := sheet.excluded[rows][:, columns]).any():
        cells = cells.mask(is_excluded, "")[~is_excluded.all(axis=1)]
    for column, labels in only.items():
        others = cells.index[~cells[column].map(cell_text).isin(labels)]
        part.rows, cells = sorted({*part.rows} - {*others}), cells.drop(others)
    return cells


def _readings(part: Part, cells: pd.DataFrame, holds: str) -> pd.DataFrame:
    """Returns a row for each cell of the rectangle, with the conditions of its row and column."""
    of_rows, of_columns = _of_the_rows(part, cells, holds), _of_the_columns(part, holds)
    names = pd.Index([*of_rows, *of_columns, holds])
    if names.has_duplicates:
        twice = names[names.duplicated()][0]
        raise StudyError(f"data.tables: '{twice}' is named twice for the cells {part.table.cells}.")
    # What holds for a whole run comes first.
    order = [*of_rows, *of_columns] if axis_among(part.above) else [*of_columns, *of_rows]
    readings = pd.Series(cells[part.columns].to_numpy().ravel(), dtype=object)
    return of_rows.merge(of_columns, how="cross")[order].assign(**{holds: readings})


def _of_the_rows(part: Part, cells: pd.DataFrame, holds: str) -> pd.DataFrame:
    pieces = [pd.DataFrame({ROW: cells.index}, cells.index)]
    for column, names in part.beside.items():
        part.names[column], unit = header_of(part.sheet, part.header, column)
        part.units |= {names[0]: unit} if unit and len(names) == 1 else {}
        is_as_typed = names == [part.names[column]]
        values = {
            c: [c] if is_as_typed else conditions_of(c, names, holds) for c in set(cells[column])
        }
        pieces.append(pd.DataFrame(map(values.get, cells[column]), cells.index, names, object))
    return pd.concat(pieces, axis=1)


def _of_the_columns(part: Part, holds: str) -> pd.DataFrame:
    sheet, above = part.sheet, {row - 1: names for row, names in part.table.above.items()}
    header = sorted({*part.header, *(row for row in above if row < min(part.rows, default=row))})
    across = list(range(min([*part.beside, max(0, part.columns[0] - 1)]), part.columns[-1] + 1))
    lines = {row: dict(zip(across, sheet.cells[row, across], strict=True)) for row in above}
    lines |= continued_right(sheet, header, across)
    for column in part.columns:
        texts = dict.fromkeys(cell_text(lines[row][column]) for row in header)
        part.names[column] = " ".join(filter(None, texts)) or column_letters(column)
    pieces = [pd.DataFrame({COLUMN: part.columns, HEADER: map(part.names.get, part.columns)})]
    for row, names in above.items():
        cells = ["" if sheet.excluded[row, n] else lines[row][n] for n in part.columns]
        values = [conditions_of(cell, names, holds) for cell in cells]
        pieces.append(pd.DataFrame(values, columns=names, dtype=object))
    frame = pd.concat(pieces, axis=1)
    if above and not any(read_header(name).says("replicate", "run") for name in part.above):
        # Columns under the same conditions are replicates.
        conditions = frame.drop(columns=[COLUMN, HEADER]).astype(str)
        count = conditions.groupby(list(conditions)).cumcount()
        if count.any():
            frame[unused(REPLICATE, [*frame, *part.names.values()])] = (count + 1.0).astype(object)
    return frame
