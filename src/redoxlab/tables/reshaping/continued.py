"""Fills in cells that stand for another: ditto marks, and blanks under a label written once."""

import numpy as np
import pandas as pd

from redoxlab.schema.headers import read_header
from redoxlab.schema.words import cell_says
from redoxlab.tables.cells.numbers import rough_number
from redoxlab.tables.files.grids import Cell
from redoxlab.tables.layout.sheets import EMPTY, WORD, Sheet

_MOSTLY = 0.75


def continued_right(
    sheet: Sheet, header: list[int], columns: list[int]
) -> dict[int, dict[int, Cell]]:
    """Returns the cells of each header row, with a blank as the cell to its left.

    A span ends with the one above it. In the lowest row, only spans of one width count.
    """
    filled, starts = {}, np.arange(len(columns)) == 0
    for position, row in enumerate(header):
        cells, is_written = sheet.cells[row, columns], sheet.kinds[row, columns] != EMPTY
        goes_on = (sheet.kinds[header[position + 1 :]][:, columns] != EMPTY).any(axis=0)
        widths = np.diff([*np.flatnonzero(is_written), len(columns)])
        if not goes_on.any() and len(spans := widths[widths > 1]) > 1 and np.ptp(spans) == 0:
            goes_on = np.ones(len(columns), bool)
        is_a_start = is_written | starts | ~goes_on
        cells = cells[np.maximum.accumulate(np.where(is_a_start, np.arange(len(columns)), 0))]
        starts[1:] |= cells[1:] != cells[:-1]
        filled[row] = dict(zip(columns, cells, strict=True))
    return filled


def written_once(sheet: Sheet, rows: list[int], labels: list[int]) -> list[int]:
    """Returns the columns whose value is typed only on the first row of each group.

    A condition that some papers did not report has its blanks at random, and is not among them.
    """
    rows = [row for row in rows if not _is_a_total(sheet.cells[row, labels[0]])] if labels else []
    is_written = sheet.kinds[rows][:, labels] != EMPTY
    shares = is_written.mean(axis=0) if rows else np.ones(len(labels))
    whole = [column for column, share in zip(labels, shares, strict=True) if share > _MOSTLY]
    found: list[int] = []
    for position in np.flatnonzero(shares <= _MOSTLY).tolist():
        column, starts = labels[position], np.flatnonzero(is_written[:, position])
        sizes = np.diff([*starts, len(rows)])
        if len(starts) < 2 or starts[0] > 0 or (sizes > 1).mean() < _MOSTLY:
            continue
        values = sheet.cells[rows, column][starts]
        is_anew = is_written[starts][:, np.isin(labels, found)].any(axis=1)
        never_repeats = ((values[1:] != values[:-1]) | is_anew[1:]).all()
        are_words = (sheet.kinds[rows, column][starts] == WORD).all()
        is_outer = are_words and column < max(whole, default=0)
        others = [other for other in labels if other != column][:50]
        restarts = any(_restarts(sheet.cells[rows, other], starts) for other in others)
        if np.ptp(sizes) == 0 or (never_repeats and (is_outer or restarts)):
            found.append(column)
    return sorted({*found, *_typed_with_the_paper(sheet, rows, labels)})


def _typed_with_the_paper(sheet: Sheet, rows: list[int], labels: list[int]) -> list[int]:
    """Returns the columns of words that are typed just where the reference is, and that one too.

    So a paper's cathode and substrate go on beneath, though the next paper has the same.
    """
    above = {n: sheet.text(rows[0] - 1, n) for n in labels if rows and rows[0]}
    papers = [n for n, text in above.items() if read_header(text).says_only("source", "reference")]
    kinds = sheet.kinds[rows][:, papers[:1]]
    if not papers or kinds[0, 0] != WORD or (kinds != EMPTY).mean() > _MOSTLY:
        return []
    return [n for n in labels if (sheet.kinds[rows, n] == kinds[:, 0]).all()]


def _is_a_total(cell: Cell) -> bool:
    return isinstance(cell, str) and cell[:1].isalpha() and cell_says(cell) == "summary"


def _restarts(cells: np.ndarray, starts: np.ndarray) -> bool:
    """Tells whether a column begins anew at most of these rows, as the time does with each run."""
    values = pd.Series(map(rough_number, cells)).ffill()
    is_anew = (values.diff() < 0) | ((cells == cells[0]) & (cells != np.roll(cells, 1)))
    return bool(is_anew[starts[1:]].mean() >= _MOSTLY)


def filled_down(
    cells: pd.DataFrame, is_a_ditto: pd.DataFrame, once: list[int], papers: list[int]
) -> pd.DataFrame:
    """Returns the cells with each ditto mark, and each blank of the columns `once`, as that above.

    What one of the `papers` reported is not carried into the next, nor anything into a total.
    """
    paper = (cells[papers] != "").any(axis=1).cumsum()
    is_a_total = cells[once[:1]].map(_is_a_total).any(axis=1)
    cells = cells.copy()
    for column in cells.columns[is_a_ditto.any() | cells.columns.isin(once)]:
        is_open = is_a_ditto[column] | ((cells[column] == "") & (column in once) & ~is_a_total)
        known = cells[column].mask(is_open | is_a_total)
        above = known.ffill().where(is_a_ditto[column], known.groupby(paper).ffill())
        cells[column] = cells[column].mask(is_open, above.fillna(""))
    return cells
