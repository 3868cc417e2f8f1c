"""Propose where a study's readings stand, for sheets of which the study does not say it."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from redoxlab.schema.headers import read_header
from redoxlab.schema.inference.evidence import is_at_levels
from redoxlab.schema.names import header_key
from redoxlab.study import Rectangle
from redoxlab.tables.cells.numbers import rough_number
from redoxlab.tables.layout.added_columns import added_earlier
from redoxlab.tables.layout.blocks import Block
from redoxlab.tables.layout.captions import read_caption, words_sought
from redoxlab.tables.layout.sheets import Sheet
from redoxlab.tables.quantities.worked_out import results_behind
from redoxlab.tables.reshaping.carrying_out import PLACE, carry_out
from redoxlab.tables.reshaping.readings import (
    NAMED,
    OF_AN_ANALYTE,
    OTHER,
    SILENT,
    Survey,
    no_such_readings,
)
from redoxlab.tables.reshaping.rectangles import Found, find_rectangles, ordinary
from redoxlab.tables.reshaping.titles import titled_conditions

_ENDINGS = ("csv", "tsv", "txt", "xlsx", "xlsm", "xls", "ods")


def without_ending(name: str) -> str:
    stem, _, ending = name.rpartition(".")
    return stem if ending.lower() in _ENDINGS else name


def found_in(
    blocks: Sequence[Block], targets: Sequence[str], apart: Collection[str], is_named: bool = True
) -> list[Found]:
    """Returns what each block of a sheet holds. With `is_named`, its sheet's name may say what."""
    found = []
    for block in (block for block in blocks if block.header):
        sheet = block.sheet
        headers = [text for row in block.header for text in block.texts(row)]
        wanted = results_behind(list(targets), headers)
        outer = [sheet.grid.sheet or without_ending(sheet.file.name)] * is_named
        found.append(find_rectangles(Survey(block, wanted, apart, outer), wanted))
    return [each for each in found if each]


def best_of(found: list[Found], target: str) -> list[Found]:
    """Returns the blocks of one file that hold readings. Means count only where nothing else does."""
    usable = [each for each in found if each.match > OTHER and (each.block.rows or len(found) == 1)]
    usable = usable or [each for each in found if each.match > OTHER]
    with_numbers = [each for each in usable if _has_numbers(each.block)] or usable
    usable = [each for each in with_numbers if not _is_a_statistic(each)] or with_numbers
    usable = [each for each in usable if not each.block.sheet.grid.hidden] or usable
    if not usable:
        return []
    named = [each for each in usable if each.match == NAMED]
    lead = (named or usable)[0]
    if lead.match == OF_AN_ANALYTE:
        analytes = [each for each in usable if each.match == OF_AN_ANALYTE]
        if len({header_key(each.quantity.analyte) for each in analytes}) > 1:
            raise no_such_readings(target, [each.quantity for each in analytes])
    # A block with no word for what it holds is of the last one that has, if it is laid out alike.
    usable = [
        each
        for n, each in enumerate(usable)
        if not any(_is_a_copy(each, other) for other in usable[:n])
    ]
    kept, follows_another = [], False
    for earlier, each in zip([None, *found], found, strict=False):
        follows_another &= earlier is not None and earlier.block.sheet is each.block.sheet
        is_silent = each.match == SILENT and (_is_alike(each, lead) or not named)
        if each in usable and (
            each.match == lead.match != SILENT or (is_silent and not follows_another)
        ):
            kept.append(each)
        follows_another = (
            follows_another if each.match == SILENT else each not in kept and bool(kept or named)
        )
    return kept


def _is_a_copy(one: Found, other: Found) -> bool:
    """Tells whether another sheet has the very same table, as one that a chart is drawn from may."""
    mine, theirs = (
        b.sheet.cells[b.header + b.rows][:, b.columns] for b in (one.block, other.block)
    )
    return one.block.sheet is not other.block.sheet and np.array_equal(mine, theirs)


def _has_numbers(block: Block) -> bool:
    """Tells a table of readings from a sheet that explains its columns."""
    return (
        bool(block.rows)
        and pd.Series(
            map(rough_number, block.sheet.cells[block.rows[:20]][:, block.columns].ravel())
        )
        .notna()
        .any()
    )


def _is_a_statistic(found: Found) -> bool:
    titles = [found.block.sheet.grid.sheet or "", *found.block.titles]
    words = (title.removesuffix("s") for title in titles if len(title.split()) <= 4)
    return any(read_caption(title).statistic for title in words)


def _is_alike(one: Found, other: Found) -> bool:
    """Tells whether two blocks have the same labels beside them."""
    names = [
        [read_header(n).quantity or n for names in each.tables[0].beside.values() for n in names]
        for each in (one, other)
    ]
    return names[0] == names[1]


def likeliest_table(blocks: Sequence[Block], expected: Collection[str]) -> list[Found]:
    """Returns, as ordinary tables, the blocks whose header has most of the expected names."""
    keys = set(map(header_key, expected))

    def standing(block: Block) -> tuple[int, bool, bool]:
        texts = {header_key(text) for row in block.header for text in block.texts(row)}
        return len(keys & texts), _has_numbers(block), not block.sheet.grid.hidden

    blocks = [block for block in blocks if block.header]
    best = max(blocks, key=lambda block: (standing(block), len(block.rows) * len(block.columns)))
    alike = [b for b in blocks if b is best or (standing(b) == standing(best) and standing(b)[0])]
    return [ordinary(block) for block in alike]


def with_titles(
    found: list[Found],
    targets: Sequence[str],
    expected: Collection[str],
    blocks: dict[Sheet, list[Block]],
) -> list[tuple[Sheet, Rectangle]]:
    """Returns the rectangles of these blocks, each with the conditions that its titles give."""
    sought = words_sought(targets)
    if len(found) == 1 and not found[0].titles:
        return [(found[0].block.sheet, table) for table in found[0].tables]
    frames, is_a_batch = [], []
    for each in found:
        sheet, table = each.block.sheet, each.tables[0]
        frame = carry_out(table, sheet, blocks[sheet], [], expected).frame
        is_a_batch.append(bool(added_earlier(frame, targets)) and each is not found[0])
        frames.append(_conditions_of(frame, [table.holds or "", *targets]))
    own = [n for n, is_added in enumerate(is_a_batch) if not is_added]
    names = [
        [without_ending(f.block.sheet.file.name), f.block.sheet.grid.sheet or ""] for f in found
    ]
    conditions = titled_conditions(
        [names[n] for n in own],
        [_titles_of(found[n], found) for n in own],
        [frames[n] for n in own],
        sought,
    )
    given = dict(zip(own, conditions, strict=True))
    tables: list[tuple[Sheet, Rectangle]] = []
    for n, each in enumerate(found):
        if each.block.is_a_section and n and given.get(n) == given.get(n - 1):
            continue  # the line above it was a note, and the open range above takes these rows too
        tables += [
            (each.block.sheet, t.model_copy(update={"all": given.get(n, {})})) for t in each.tables
        ]
    return tables


def _titles_of(found: Found, among: list[Found]) -> list[str]:
    """Returns its titles. A line among the rows of one table is a note, unless the first has one."""
    first = next(
        each
        for each in among
        if each.block.header == found.block.header
        and each.block.sheet is found.block.sheet
        and each.block.columns == found.block.columns
    )
    has_its_own = (
        first.block.rows and first.block.rows[0] > first.block.header[-1] + 1 and first.block.titles
    )
    is_stated = any(read_caption(title).statements for title in first.block.titles[-1:])
    return (
        found.titles if has_its_own or is_stated or not found.block.is_a_section else first.titles
    )


def _conditions_of(frame: pd.DataFrame, results: Collection[str]) -> pd.DataFrame:
    """Returns the columns that may be set, as against those that are measured or count rows."""
    frame, keys = frame.drop(columns=PLACE), set(map(header_key, results))
    kept = {}
    for name, cells in frame.items():
        header, numbers = read_header(str(name)), cells.map(rough_number).astype(float)
        is_set = header.is_an_axis or numbers.isna().mean() > 0.5 or is_at_levels(numbers)
        is_kept = not header.says("run", "number", "counter", "notes", "date", "records")
        if is_set and is_kept and header_key(str(name)) not in keys:
            kept[name] = numbers.astype(object).fillna(cells)
    return pd.DataFrame(kept, frame.index)
