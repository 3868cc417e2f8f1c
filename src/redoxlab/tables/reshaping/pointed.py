"""Finds the rectangle that a user means by pointing at some cells."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from redoxlab.errors import StudyError
from redoxlab.study import Rectangle
from redoxlab.tables.files.grids import column_letters
from redoxlab.tables.layout.captions import read_caption
from redoxlab.tables.layout.sheets import EMPTY, Sheet, Span
from redoxlab.tables.reshaping.cell_uses import SheetUses
from redoxlab.tables.reshaping.conditions import stated_names
from redoxlab.tables.reshaping.continued import written_once

_MOST_HEADER_ROWS = 5


class LabelLine(NamedTuple):
    """Holds a row above some readings, or a column beside them."""

    texts: list[str]
    name: str  # a guess at the condition that they give


def labels_around(
    shown: SheetUses, span: Span
) -> tuple[dict[int, LabelLine], dict[str, LabelLine]]:
    """Returns the rows by their numbers and the columns by their letters, if they hold anything."""
    sheet, (rows, columns) = shown.sheet, _extent(shown.sheet, span)
    header = range(max(0, span.top - _MOST_HEADER_ROWS), span.top)
    known = [part.table for part in shown.parts if part.table.holds and span.left in part.columns]
    above, beside = dict[int, LabelLine](), dict[str, LabelLine]()
    for row in header:
        if texts := list(dict.fromkeys(filter(None, (sheet.text(row, n) for n in columns)))):
            stated = stated_names(list(map(read_caption, texts))) if texts[1:] else None
            names = next((table.above.get(row + 1) for table in known), None) or stated
            above[row + 1] = LabelLine(texts, "; ".join(names or []))
    for column in (n for n in range(sheet.cells.shape[1]) if n not in columns):
        if texts := list(dict.fromkeys(filter(None, (sheet.text(n, column) for n in rows)))):
            heading = next(filter(None, (sheet.text(n, column) for n in reversed(header))), "")
            beside[column_letters(column)] = LabelLine(texts, heading * (column < span.left))
    return above, beside


def readings_at(
    sheet: Sheet, span: Span, holds: str, above: Mapping[int, str], beside: Mapping[str, str]
) -> Rectangle:
    """Takes the name of the condition in each row and column. Several stand between semicolons."""
    rows, columns = _extent(sheet, span)
    is_last = not (sheet.kinds[rows.stop : rows.stop + 1, columns] != EMPTY).any()
    # With an open end, it takes the rows that are added later.
    cells = replace(span, bottom=None if is_last else rows[-1], right=columns[-1])
    named = [n for n in range(span.left) if beside.get(column_letters(n))]
    return Rectangle(
        cells=str(cells),
        holds=holds,
        above={row: _names(text) for row, text in above.items() if text},
        beside={letters: _names(text) for letters, text in beside.items() if text},
        continues=list(map(column_letters, written_once(sheet, list(rows), named))),
    )


def header_at(sheet: Sheet, span: Span) -> Rectangle:
    """Returns the ordinary table whose columns these cells name."""
    rows, columns = _extent(sheet, span)
    if len(rows) > _MOST_HEADER_ROWS:
        raise StudyError("Choose the cells of the header alone.")
    right = columns[-1] if span.right is not None and columns[1:] else None
    return Rectangle(
        cells=str(Span(rows.stop, span.left, None, right)), header=[n + 1 for n in rows]
    )


def _extent(sheet: Sheet, span: Span) -> tuple[range, range]:
    rows, columns = (range(n)[part] for n, part in zip(sheet.cells.shape, span.slices, strict=True))
    if not (rows and columns):
        raise StudyError(f"{sheet.title} ends before {span}.")
    return rows, columns


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(";") if name.strip()]
