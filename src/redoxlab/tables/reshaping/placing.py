"""Finds the rows and columns of a rectangle whose range may have open ends."""

from collections.abc import Sequence

from redoxlab.errors import StudyError
from redoxlab.study import Rectangle
from redoxlab.tables.layout.blocks import Block
from redoxlab.tables.layout.sheets import AMOUNT, Sheet, Span
from redoxlab.tables.reshaping.part import Part, misfit


def placed(
    table: Rectangle, sheet: Sheet, blocks: Sequence[Block], others: Sequence[Rectangle]
) -> Part:
    """Returns it unread. An open range ends with its block, or where one of the `others` begins."""
    spans, (height, width) = _spans(table), sheet.cells.shape
    top, left = spans[0].top, spans[0].left
    letters = [*table.beside, *table.only, *table.continues]
    if strays := [letter for letter in letters if not (letter.isascii() and letter.isalpha())]:
        raise StudyError(f"data.tables: '{strays[0]}' is not the letter of a column.")
    if max(top, *table.above, *table.header, 0) > height or spans[-1].left >= width:
        raise misfit(sheet, f"it ends before the cells that go with {table.cells}")
    lined_up = [block for block in blocks if block.columns[0] <= left <= block.columns[-1]]
    onward = [block for block in lined_up if max(block.rows or [block.header[-1] + 1]) >= top]
    block = onward[0] if onward else Block(sheet, list(range(width)))
    starts = {_spans(other)[0].top for other in others if _spans(other)[0].left == left}
    bottom = _bottom(onward, {start for start in starts if start > top}, height)
    rows, columns = set[int](), set[int]()
    for span in spans:
        last_row = bottom if span.bottom is None else min(span.bottom, height - 1)
        last_column = block.columns[-1] if span.right is None else min(span.right, width - 1)
        rows.update(range(span.top, last_row + 1))
        columns.update(range(span.left, last_column + 1))
    header = [row - 1 for row in table.header] or [row for row in block.header if row < top]
    part = Part(table, sheet, sorted(rows), sorted(columns), header or [top - 1] * (top > 0))
    if table.holds is None and not (sheet.kinds[part.header][:, part.columns] >= AMOUNT).any():
        raise misfit(sheet, f"there is no header over {table.cells}")
    return part


def _spans(table: Rectangle) -> list[Span]:
    return [Span.of(text, "data.tables") for text in table.cells.split(",")]


def _bottom(onward: Sequence[Block], starts: set[int], height: int) -> int:
    """Returns the last row of the first block, and of the blocks that go on under its header."""
    bottom = height - 1
    for block, following in zip(onward, [*onward[1:], None], strict=False):
        is_ended = following and not (following.is_a_section and starts.isdisjoint(following.rows))
        if block.footer or is_ended:
            bottom = max(block.rows or block.header)
            break
    return min([bottom, *(start - 1 for start in starts)])
