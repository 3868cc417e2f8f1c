"""Writes down a block's readings as rectangles, each with the rows and columns that label it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from redoxlab.chemistry.units import with_unit
from redoxlab.schema.headers import read_header
from redoxlab.schema.names import header_key
from redoxlab.study import Rectangle
from redoxlab.tables.files.grids import column_letters
from redoxlab.tables.layout.blocks import Block
from redoxlab.tables.layout.captions import Measurand, read_caption
from redoxlab.tables.layout.sheets import EMPTY, Span
from redoxlab.tables.layout.statements import NOUNS
from redoxlab.tables.layout.wording import is_sought
from redoxlab.tables.reshaping.captioned import Captioned
from redoxlab.tables.reshaping.conditions import MEASURED, REPLICATE, RUN, UNKNOWN_RESULT, unused
from redoxlab.tables.reshaping.continued import written_once
from redoxlab.tables.reshaping.headings import (
    conditions_above,
    conditions_beside,
    is_one_curve,
    named_rows,
    names_in,
    rows_of,
    spanning_headers,
)
from redoxlab.tables.reshaping.matching import (
    NAMED,
    OF_AN_ANALYTE,
    OTHER,
    SILENT,
    match_of,
    no_such_readings,
)
from redoxlab.tables.reshaping.readings import Readings, families_in, readings_of
from redoxlab.tables.reshaping.spread import goes_with, is_another_spread, is_spread

_NEARLY = 0.06  # of where curves start
_NO_LABELS = ("removal", "final", "remaining", "notes", "error", "fit")  # so a blank is a gap


@dataclass(eq=False)
class BlockProposal:
    """Says what one block holds of the targets."""

    block: Block
    tables: list[Rectangle]
    match: int
    quantity: Measurand = field(default_factory=Measurand)
    titles: list[str] = field(default_factory=list)  # with the headers that span all its readings
    is_spread: bool = False  # of another quantity: whether it looks like a wide sheet's readings


def ordinary(block: Block, match: int = NAMED) -> BlockProposal:
    """Returns the block as a table with a header over each column."""
    sheet, top = block.sheet, block.header[-1] + 1
    is_under_a_title = (sheet.kinds[top : top + 1, block.columns[1:]] != EMPTY).any()
    if block.rows and (block.is_a_section or block.rows[0] < top or is_under_a_title):
        top = block.rows[0]
    is_last = not (sheet.kinds[block.rows, block.columns[-1] + 1 :] != EMPTY).any()
    names = {n: " ".join(sheet.text(row, n) for row in block.header) for n in block.columns[:-1]}
    labels = [column for column, name in names.items() if not read_header(name).says(*_NO_LABELS)]
    table = Rectangle(
        cells=str(Span(top, block.columns[0], None, None if is_last else block.columns[-1])),
        header=[row + 1 for row in block.header],
        continues=list(map(column_letters, written_once(sheet, block.rows, labels))),
    )
    return BlockProposal(block, [table], match, titles=block.titles)


def find_rectangles(table: Captioned, targets: Sequence[str]) -> BlockProposal | None:
    """Returns the best that the block has for the targets, even if that is another quantity."""
    block, families = table.block, families_in(table)
    chosen = {t: found for t in targets if (found := readings_of(table, t, families))}
    places = [readings.place for readings in chosen.values() if readings.match > OTHER]
    spread = {
        target: readings
        for target, readings in chosen.items()
        if places.count(readings.place) == 1 and is_spread(table, target, readings)
    }
    if not spread:
        if any(table.exact.values()):
            return ordinary(block)
        if not (
            other := max(chosen.values(), key=lambda readings: len(readings.columns), default=None)
        ):
            return None
        return BlockProposal(
            block, [], OTHER, other.quantity, is_spread=is_another_spread(table, other)
        )
    target, first = next(iter(spread.items()))
    is_one_column = not (first.columns[1:] or first.labels)
    if is_one_column and not is_sought(table.quantity(first.columns[0]).words, table.sought):
        return ordinary(block, SILENT)  # in other words, it serves beside a block that has the name
    rivals = [f.quantity for f in families if match_of(f.quantity, target) == OF_AN_ANALYTE]
    if first.match == OF_AN_ANALYTE and rivals[1:]:
        raise no_such_readings(target, rivals)
    held = {_name_for(table, target, readings): readings for target, readings in spread.items()}
    taken = [readings.place for readings in spread.values()]
    for family in families:
        if family.place not in taken and goes_with(table, family, first):
            held[unused(family.quantity.name, held)] = family
    titles = block.titles + spanning_headers(table, first)
    return BlockProposal(block, _rectangles(table, held), first.match, first.quantity, titles)


def _name_for(table: Captioned, target: str, readings: Readings) -> str:
    """Returns the target's name, unless the sheet says more or the target is one of the columns."""
    quantity, caption = readings.quantity, read_caption(target, table.sought)
    is_one_of_them = len(table.exact[target]) == 1 and (caption.tells_apart or not quantity.words)
    if is_one_of_them or caption.statements:
        return quantity.name if quantity.words else _shown_by_values(table, readings)
    if not quantity.unit or quantity.unit == read_header(target).unit:
        return target
    wanted = caption.measurand.words
    is_the_same = header_key(wanted) == header_key(quantity.words)
    return with_unit(quantity.words if is_the_same else wanted or target, quantity.unit)


def _shown_by_values(table: Captioned, readings: Readings) -> str:
    """Names columns that have no word for what they hold, by their unit or their start."""
    unit, values = readings.quantity.unit, table.values(readings.columns)
    if (dimension := read_header("x", unit).dimension) in ("voltage", "current"):
        return with_unit(NOUNS[dimension], unit)
    curves = values if is_one_curve(table, readings) else values.T
    for whole, name in [(1, "C/C0"), (100, "C/C0 (%)")] if unit in ("", "%") else []:
        starts_whole = np.isclose(curves.iloc[0], whole, rtol=_NEARLY).mean() > 0.9
        if starts_whole and curves.ffill().iloc[-1].median() < whole:
            return name
    return with_unit(UNKNOWN_RESULT, unit)


def _rectangles(table: Captioned, held: dict[str, Readings]) -> list[Rectangle]:
    """Returns one for each quantity. They share their columns of labels."""
    (target, first), labels = next(iter(held.items())), _label_columns(table, held)
    above = [name for names in conditions_above(table, first).values() for name in names]
    beside = conditions_beside(table, labels, target, above)
    once = written_once(table.sheet, table.block.rows, [n for n in labels if n < first.columns[0]])
    rectangles = []
    for holds, readings in held.items():
        rows = conditions_above(table, readings)
        rows |= {row: [name] for row, name in named_rows(table, readings).items()}
        cells, only = _range_of(table, readings)
        rectangle = Rectangle(
            cells=cells,
            holds=MEASURED + holds if any(holds in names for names in beside.values()) else holds,
            beside=beside | _conditions_in_names(table, readings),
            above={row + 1: names for row, names in sorted(rows.items())},
            only=only,
            continues=list(map(column_letters, once)),
        )
        rectangles.append(rectangle)
    return rectangles


def _label_columns(table: Captioned, held: dict[str, Readings]) -> list[int]:
    """Returns the columns that hold no readings or statistics, and are filled or wait to be."""
    read = {column for readings in held.values() for column in readings.columns}
    taken, block = {*read, table.naming, table.unit_column(table.naming)}, table.block
    statistics = {n for n in block.numeric if table.statistic(n) and n not in table.added_columns}
    # A first column with no cells only holds the names of the header rows.
    headed = {n for n in block.columns[bool(block.rows) :] if table.names[n]}
    filled = [n for n in block.columns if n in headed or not table.is_blank(n)]
    return [column for column in filled if column not in taken | statistics]


def _conditions_in_names(table: Captioned, readings: Readings) -> dict[str, list[str]]:
    """Returns what else the column that names the quantities gives, as "COD rep 2" does."""
    captions = [read_caption(text, table.sought) for text in readings.labels]
    names = names_in(table, captions, table.titles) if captions[1:] else []
    if table.naming is None or not names:
        return {}
    return {column_letters(table.naming): [REPLICATE if name == RUN else name for name in names]}


def _range_of(table: Captioned, readings: Readings) -> tuple[str, dict[str, list[str]]]:
    """Returns their cells, and the labels of the rows to take there if not all are theirs."""
    block, rows, only = table.block, rows_of(table, readings), {}
    top, bottom = rows[0] if rows else block.header[-1] + 1, None
    if table.naming == block.columns[0] and len(rows) == len(readings.labels) == rows[-1] - top + 1:
        bottom = rows[-1]  # a row that is added beneath is of another quantity
    elif table.naming is not None:
        top, only = block.rows[0], {column_letters(table.naming): readings.labels}
    runs = groupby(enumerate(readings.columns), lambda pair: pair[1] - pair[0])
    spans = [[column for _, column in run] for _, run in runs]
    return ", ".join(str(Span(top, span[0], bottom, span[-1])) for span in spans), only
