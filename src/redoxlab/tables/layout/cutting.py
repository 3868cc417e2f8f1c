"""Cuts a sheet into blocks, at its empty columns, its headers and its titles."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from redoxlab.schema.headers import read_header
from redoxlab.schema.names import header_key
from redoxlab.tables.layout.blocks import Block
from redoxlab.tables.layout.captions import is_a_name, read_caption
from redoxlab.tables.layout.sheets import EMPTY, NUMBER, WORD, Sheet
from redoxlab.tables.layout.stated_cells import listed_conditions
from redoxlab.tables.layout.strips import ROWS_TO_TELL, Strip
from redoxlab.tables.layout.wording import as_a_unit, is_a_setting

_OF_ONE_TABLE = 0.9  # of the rows with numbers to the right of an empty column


def find_blocks(sheet: Sheet, expected: Collection[str]) -> list[Block]:
    """Returns them strip by strip, each from the top down. `expected` are names of columns."""
    keys, strips, stated = set(map(header_key, expected)), list[list[int]](), dict[int, str]()
    used = np.flatnonzero((sheet.kinds != EMPTY).any(axis=0))
    pieces = np.split(used, np.flatnonzero(np.diff(used) > 1) + 1) if len(used) else []
    for piece in map(np.ndarray.tolist, pieces):
        if strips and (listed := listed_conditions(sheet, piece, keys)):
            stated |= listed
        elif strips and _is_one_table(sheet, strips[-1], piece, keys):
            strips[-1] += piece
        else:
            strips.append(piece)
    whole = [block for columns in strips for block in Strip(sheet, columns, keys).blocks()]
    blocks = [_with_its_corner(part, keys) for block in whole for part in _side_by_side(block)]
    for earlier, block in pairwise(blocks):
        # A title that stands over several blocks is written once, above the first.
        spare = len(earlier.titles) - len(block.titles)
        block.titles = earlier.titles[: max(0, spare)] + block.titles
    for row, title in stated.items():
        gaps = [np.abs(np.array(block.header + block.rows) - row).min() for block in blocks]
        for nearest in np.flatnonzero(gaps == np.min(gaps)):
            blocks[nearest].titles.append(title)
    return blocks


def _is_one_table(sheet: Sheet, left: list[int], right: list[int], keys: set[str]) -> bool:
    """Tells more columns of one table from a table with labels of its own, or a short one."""
    left_rows, right_rows = (
        np.flatnonzero((sheet.kinds[:, n] != EMPTY).any(axis=1)) for n in (left, right)
    )
    is_a_word = sheet.kinds[:, right[0]] == WORD
    if ((sheet.cells[:, left[0]] == sheet.cells[:, right[0]]) & is_a_word).any():
        return False
    for row in np.flatnonzero(is_a_word)[:ROWS_TO_TELL]:
        found = [keys & {header_key(sheet.text(row, n)) for n in side} for side in (left, right)]
        if found[0] & found[1] and is_a_name(first := sheet.text(row, right[0])):
            return header_key(first) in keys
    # A run sheet may have few results so far.
    is_a_result = header_key(sheet.text(right_rows[0], right[0])) in keys
    is_long = is_a_result or right_rows[-1] >= left_rows[len(left_rows) // 2]
    numbers = np.flatnonzero((sheet.kinds[:, right] == NUMBER).any(axis=1))
    return bool(is_long and np.isin(numbers, left_rows).sum() >= _OF_ONE_TABLE * len(numbers))


def _side_by_side(block: Block) -> Iterator[Block]:
    """Cuts a block wherever its first header comes again, as the time does before each run."""
    sheet, columns = block.sheet, block.columns
    rows = [row for row in block.header if sheet.kinds[row, columns[0]] == WORD]
    rows = [row for row in rows if not as_a_unit(sheet.text(row, columns[0]))]
    texts = block.texts(rows[-1]) if rows else [""]
    starts = [n for n, text in enumerate(texts) if text == texts[0] != texts[n - 1] or n == 0]
    pieces = [columns[start:end] for start, end in pairwise([*starts, len(columns)])]
    is_regular = len(set(map(len, pieces[:-1]))) == 1 and len(pieces[0]) <= len(pieces[-1])
    is_a_label = not read_caption(texts[0]).mark or is_a_name(texts[0])
    if not (pieces[1:] and min(map(len, pieces)) > 1 and is_regular and is_a_label):
        yield block
        return
    for piece in pieces:
        strip = Strip(sheet, piece, set())
        part = Block(sheet, piece, footer=block.footer, is_a_section=block.is_a_section)
        part.rows = [row for row in block.rows if (sheet.kinds[row, piece] != EMPTY).any()]
        for row in block.header[::-1]:
            if (sheet.kinds[row, piece] != EMPTY).any():
                strip.take(part, row, part.rows)
        yield replace(part, titles=block.titles + part.titles, footnote=block.footnote)


def _with_its_corner(block: Block, keys: set[str]) -> Block:
    """Makes a title of a cell at the top left, if it cannot be the name of the column beneath."""
    sheet, first = block.sheet, block.columns[0]
    texts = [sheet.text(row, first) for row in block.header]
    beneath = [read_caption(cell) for cell in sheet.cells[block.rows[:ROWS_TO_TELL], first]]
    stated = {statement.dimension for caption in beneath for statement in caption.statements}
    for position, (row, text) in enumerate(zip(block.header, texts, strict=True)):
        is_named_lower = any(is_a_setting(read_header(lower)) for lower in texts[position + 1 :])
        states = {statement.dimension for statement in read_caption(text).statements}
        if (header_key(text) in keys and is_named_lower) or (states and stated - states):
            block = replace(block, titles=[*block.titles, text], corner=[*block.corner, row])
    return block
