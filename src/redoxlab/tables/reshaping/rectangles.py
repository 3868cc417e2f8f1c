"""Write down a block's readings as rectangles, each with the rows and columns that label it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np

from redoxlab.chemistry.units import with_unit
from redoxlab.schema.headers import read_header
from redoxlab.schema.inference.bookkeeping import UNNAMED
from redoxlab.schema.inference.logs import OUTPUTS
from redoxlab.schema.inference.moments import looks_like_a_moment
from redoxlab.schema.names import header_key
from redoxlab.study import Rectangle
from redoxlab.tables.cells.numbers import possible_values
from redoxlab.tables.files.grids import column_letters
from redoxlab.tables.layout.added_columns import OURS
from redoxlab.tables.layout.blocks import Block
from redoxlab.tables.layout.captions import (
    NOUNS,
    Caption,
    Quantity,
    is_a_kind,
    is_a_name,
    is_a_setting,
    quantity_in,
    read_caption,
)
from redoxlab.tables.layout.sheets import EMPTY, NUMBER, Span
from redoxlab.tables.reshaping.conditions import (
    CONDITION,
    MEASURED,
    REPLICATE,
    RUN,
    SERIES,
    TIME,
    UNKNOWN_RESULT,
    are_replicates,
    count_from_one,
    labels_in,
    noun_for,
    stated_names,
    unused,
    with_its_unit,
)
from redoxlab.tables.reshaping.continued import written_once
from redoxlab.tables.reshaping.readings import (
    NAMED,
    OF_AN_ANALYTE,
    OTHER,
    SILENT,
    Readings,
    Survey,
    match_of,
    no_such_readings,
)

_AGREE = 0.4  # replicates differ by less than this share of the results' scatter
_CLEARLY = 4  # standard errors, by which one column is always the higher
_NEARLY = 0.06  # of where curves start


@dataclass(eq=False)
class Found:
    """What one block holds of the targets."""

    block: Block
    tables: list[Rectangle]
    match: int
    quantity: Quantity = Quantity()
    titles: list[str] = field(default_factory=list)  # with the headers that span all its readings
    is_spread: bool = False  # of another quantity: whether it looks like a wide sheet's readings


def ordinary(block: Block, match: int = NAMED) -> Found:
    """Returns the block as a table with a header over each column."""
    sheet, top = block.sheet, block.rows[0] if block.rows else block.header[-1] + 1
    top = (
        top
        if block.is_a_section or (block.rows and top < block.header[-1])
        else block.header[-1] + 1
    )
    is_last = not (sheet.kinds[block.rows, block.columns[-1] + 1 :] != EMPTY).any()
    table = Rectangle(
        cells=str(Span(top, block.columns[0], None, None if is_last else block.columns[-1])),
        header=[row + 1 for row in block.header],
        continues=list(map(column_letters, written_once(sheet, block.rows, _labels(block)))),
    )
    return Found(block, [table], match, titles=block.titles)


def _labels(block: Block) -> list[int]:
    """Returns the columns of an ordinary table in which a blank may be more than a gap."""
    names = {n: " ".join(block.sheet.text(row, n) for row in block.header) for n in block.columns}
    results = ("removal", "final", "remaining", "notes", "error", "fit")
    return [n for n in block.columns[:-1] if not read_header(names[n]).says(*results)]


def find_rectangles(survey: Survey, targets: Sequence[str]) -> Found | None:
    """Returns the best that the block has for the targets, even if that is another quantity."""
    block, families = survey.block, survey.families()
    chosen = {t: own for t in targets if (own := survey.readings_of(t, families)) is not None}
    writer = _Writer(survey)
    places = [(own.columns, own.labels) for own in chosen.values() if own.match > OTHER]
    spread = {
        target: own
        for target, own in chosen.items()
        if places.count((own.columns, own.labels)) == 1 and writer.is_spread(target, own)
    }
    if not spread:
        if any(survey.exact.values()):
            return ordinary(block)
        other = max(chosen.values(), key=lambda own: len(own.columns), default=None)
        return other and Found(block, [], OTHER, other.quantity, is_spread=writer.is_wide(other))
    target, first = next(iter(spread.items()))
    worded = survey.quantity(first.columns[0]).words * (len(first.columns) == 1)
    if worded and not survey.sought >= set(worded.casefold().split()) and not first.labels:
        return ordinary(block, SILENT)  # in other words, it serves beside a block that has the name
    if first.match == OF_AN_ANALYTE:
        rivals = [own.quantity for own in families if match_of(own.quantity, target) == first.match]
        if rivals[1:]:
            raise no_such_readings(target, rivals)
    held = {writer.name_for(target, own): own for target, own in spread.items()}
    taken = [(own.columns, own.labels) for own in spread.values()]
    for family in families:
        if (family.columns, family.labels) not in taken and writer.goes_with(family, first):
            held[unused(family.quantity.name, held)] = family
    tables = writer.rectangles(held)
    return Found(block, tables, first.match, first.quantity, block.titles + writer.spanning(first))


class _Writer:
    def __init__(self, survey: Survey) -> None:
        self._survey, self._block, self._sheet = survey, survey.block, survey.sheet

    def is_spread(self, target: str, readings: Readings) -> bool:
        """Tells whether these cells are the target's, and need more than a header to be read."""
        survey, columns, above = self._survey, readings.columns, self._above(readings)
        names, exact = [name for line in above.values() for name in line], survey.exact[target]
        if readings.match == OTHER or (exact and not columns[1:]):
            return len(exact) > len(columns) and readings.match != OTHER
        if exact[1:] or (not exact and readings.match > SILENT):
            return bool(names or not exact)
        captions = survey.captions(exact[0] if exact else columns[0])
        is_numbered = any(survey.caption(row, columns[0]).is_bare for row in above)
        is_numbered &= not {SERIES, RUN} >= set(names)
        is_stated = (
            any(each.statements for each in captions)
            or is_numbered
            or bool({REPLICATE, TIME} & set(names))
        )
        is_of_curves = self._is_one_curve(readings, target)
        if exact:
            is_one_of_them = any(each.statements or each.mark or each.label for each in captions)
            return (
                bool(names)
                and is_one_of_them
                and (is_stated or (is_of_curves and survey.go_together(columns)))
            )
        header = read_header(target)
        is_a_result = header.quantity or header.says("remaining") or header.is_about("absorbance")
        if not columns[1:]:
            is_a_run = self._are_things(readings) or any(c.statements or c.mark for c in captions)
            return bool(is_a_result and is_of_curves and is_a_run)
        are_alike = self._are_things(readings) or survey.go_together(columns)
        return bool(names and (is_stated or (is_a_result and are_alike)))

    def is_wide(self, readings: Readings) -> bool:
        """Tells whether several columns are plainly one quantity, under conditions of their own."""
        is_said = readings.match == OTHER and readings.columns[1:] and self._above(readings)
        captions = [each for n in readings.columns for each in self._survey.captions(n)]
        return bool(is_said) and (
            any(each.statements for each in captions)
            or (self._are_things(readings) and self._is_one_curve(readings))
        )

    def _are_things(self, readings: Readings) -> bool:
        return noun_for([self._survey.headers[n][0] for n in readings.columns]) is not None

    def _is_one_curve(self, readings: Readings, target: str = "") -> bool:
        """Tells whether an axis stands beside the readings, and never comes back."""
        rows, sheet = self._rows(readings), self._sheet
        for column in (n for n in self._block.columns if n < readings.columns[0]):
            header, cells = read_header(self._survey.headers[column][0]), sheet.cells[rows, column]
            is_a_date = header.says("date") or any(looks_like_a_moment(str(c)) for c in cells[:1])
            # A current is as often one condition among others.
            of_a_cell = read_header(target or "V", readings.quantity.unit).quantity in OUTPUTS
            is_swept = header.is_an_axis and (header.quantity in ("duration", "load") or of_a_cell)
            if is_a_date or (is_swept and len(set(cells)) == len(cells) > 2):
                return True
        return False

    def goes_with(self, family: Readings, first: Readings) -> bool:
        """Tells whether another quantity was read under the same conditions as the target."""
        if family.labels:
            return not self._is_a_named_row(family)
        theirs, ours = (list(self._above(each).values()) for each in (family, first))
        return bool(family.quantity.words and family.columns[1:] and theirs) and theirs == ours

    def _is_a_named_row(self, family: Readings) -> bool:
        return len(self._rows(family)) == 1 and self._survey.naming == self._block.columns[0]

    def name_for(self, target: str, readings: Readings) -> str:
        """Returns the target's own name, unless the sheet says more or the target is one column."""
        quantity, caption = readings.quantity, read_caption(target, self._survey.sought)
        is_one_column = len(self._survey.exact[target]) == 1 and (
            caption.statements or caption.mark or caption.label or not quantity.words
        )
        if not (is_one_column or caption.statements):
            wanted = quantity_in(caption)
            if not quantity.unit or quantity.unit == read_header(target).unit:
                return target
            same = header_key(wanted.words) == header_key(quantity.words)
            return with_unit(quantity.words if same else wanted.words or target, quantity.unit)
        if quantity.words:
            return quantity.name
        return self._shown_by_values(readings)

    def _shown_by_values(self, readings: Readings) -> str:
        """Names columns that have no word for what they hold, by their unit or their start."""
        unit, values = readings.quantity.unit, self._survey.values(readings.columns)
        if (dimension := read_header("x", unit).dimension) in ("voltage", "current"):
            return with_unit(NOUNS[dimension], unit)
        curves = values if self._is_one_curve(readings) else values.T
        for whole, name in [(1, "C/C0"), (100, "C/C0 (%)")] * (unit in ("", "%")):
            starts_whole = np.isclose(curves.iloc[0], whole, rtol=_NEARLY).mean() > 0.9
            if starts_whole and curves.ffill().iloc[-1].median() < whole:
                return name
        return with_unit(UNKNOWN_RESULT, unit)

    def _rows(self, readings: Readings) -> list[int]:
        naming = self._survey.naming
        if naming is not None:
            return [r for r in self._block.rows if self._sheet.text(r, naming) in readings.labels]
        named = self._named_rows(readings)
        return [row for row in self._block.rows if row not in named]

    def _named_rows(self, readings: Readings) -> dict[int, str]:
        """Returns the rows among the readings that give a condition of each column, by its name."""
        block, survey, stub = self._block, self._survey, self._block.columns[0]
        others = [n for n in block.columns[1:] if n < readings.columns[0]]
        others = [
            n for n in others if survey.naming is None or n != survey.unit_column(survey.naming)
        ]
        if others or not (readings.columns[1:] or readings.labels):
            return {}
        rows = block.rows if survey.naming is not None else block.rows[:10]
        texts, named = [self._sheet.text(row, stub) for row in rows], {}
        for row, text in [
            *zip(rows, texts, strict=True),
            *((r, self._sheet.text(r, stub)) for r in block.footer),
        ]:
            caption = read_caption(text, survey.sought)
            is_its_own = survey.naming is not None and text not in readings.labels and row in rows
            is_its_own = is_its_own and not (
                caption.statistic or caption.statements or caption.mark
            )
            is_set = (is_a_name(text) and not survey.naming and bool(caption.setting)) or (
                is_a_name(text)
                and read_header(text).quantity == "cell_voltage"
                and text not in readings.labels
            )
            if texts.count(text) <= 1 and text and (is_its_own or is_set):
                unit = survey.unit_column(stub) if survey.naming is not None else None
                named[row] = with_unit(
                    text, "" if unit is None else self._sheet.text(row, unit).strip("-–()[]")
                )
        return named

    def _lines(self, readings: Readings) -> dict[int, list[Caption]]:
        survey = self._survey
        return {row: [survey.caption(row, n) for n in readings.columns] for row in survey.lines}

    def spanning(self, readings: Readings) -> list[str]:
        """Returns the headers that stand over all the readings, and so are as good as titles."""
        spanning = []
        for row, captions in self._lines(readings).items():
            if len({caption.text for caption in captions}) == 1 and captions[0].text:
                name = self._survey.row_name(row, readings.columns[0])
                spanning += [] if name else [captions[0].text]
        return spanning

    def _above(self, readings: Readings) -> dict[int, list[str]]:
        """Returns the conditions that each header row gives."""
        above, hints = dict[int, list[str]](), self._survey.titles
        for row, captions in self._lines(readings).items():
            given = self._survey.row_name(row, readings.columns[0])
            given *= any(caption.text for caption in captions)
            if given or len({caption.text for caption in captions}) > 1:
                names = self._names(captions, given, hints, readings)
                taken = [name for line in above.values() for name in line]
                for name in names:
                    taken.append(unused(name, taken))
                    above.setdefault(row, []).append(taken[-1])
            elif captions[0].text:
                hints = [*hints, captions[0]]
        return above

    def _names(
        self, captions: list[Caption], given: str, hints: list[Caption], readings: Readings | None
    ) -> list[str]:
        """Returns the conditions in a line of captions. `given` is the line's own name, if any."""
        stated = stated_names(captions)
        if given and not (stated and stated[1:]):
            return [with_its_unit(given, stated[0]) if stated else given]
        kind = next((c.text.capitalize() for c in hints[::-1] if is_a_kind(c.text)), "")
        if stated is None:
            return [kind or CONDITION]
        if all(caption.is_bare for caption in captions):
            settings = [each.setting or each.text for each in hints[::-1] if not each.statements]
            if setting := next((s for s in settings if is_a_setting(read_header(s))), None):
                return [
                    setting[:1].upper() + setting[1:] if setting.startswith("time") else setting
                ]
        labels = labels_in(captions, stated)
        marks = self._marks(captions, readings) if len({c.mark for c in captions}) > 1 else []
        nouns = [noun_for(levels) for levels in labels] or [None] * (marks == [CONDITION])
        names = [
            (kind if kind and noun in (None, CONDITION) else noun) or CONDITION for noun in nouns
        ]
        return names + stated + [name for name in marks if not nouns or name in (REPLICATE, RUN)]

    def _marks(self, captions: list[Caption], readings: Readings | None) -> list[str]:
        """Returns what the numbers at the ends of these captions count."""
        if are_replicates(captions):
            return [REPLICATE]
        is_said = all(read_header(c.marked).says("run", "counter", "number") for c in captions)
        if any(caption.label or caption.statements or not caption.mark for caption in captions):
            return [RUN if is_said else CONDITION]
        if count_from_one(captions) or is_said:
            if readings is None or readings.labels or self._is_one_curve(readings):
                return [RUN]
            return [REPLICATE if is_said or self._agree(readings.columns) else SERIES]
        numbers = [next(iter(possible_values(caption.mark)), np.nan) for caption in captions]
        is_a_schedule = numbers[0] == 0 or 1 < numbers[0] <= np.diff(numbers).min()
        are_times = (
            is_a_schedule and len(set(numbers)) > 2 and (np.diff(sorted(set(numbers))) > 0).all()
        )
        return [
            TIME if are_times and (numbers[0] == 0 or captions[0].marked in ("", "t")) else SERIES
        ]

    def _agree(self, columns: list[int]) -> bool:
        """Tells replicates from different results, which Y1 and Y2 are as often."""
        values = self._survey.values(columns)
        gaps = values.sub(values.mean(axis=1), axis=0)
        is_offset = (gaps.mean().abs() > _CLEARLY * gaps.sem()).any()
        return bool(
            values.std(axis=1).median() < _AGREE * values.mean(axis=1).std() and not is_offset
        )

    def rectangles(self, held: dict[str, Readings]) -> list[Rectangle]:
        survey, sheet, block = self._survey, self._sheet, self._block
        read = {column for readings in held.values() for column in readings.columns}
        if survey.naming is not None:
            read |= {survey.naming, survey.unit_column(survey.naming) or survey.naming}
        labels = [
            column
            for column in block.columns
            if column not in read
            and (
                column in survey.ours or not (survey.statistic(column) and column in block.numeric)
            )
            and ((sheet.kinds[block.rows, column] != EMPTY).any() or survey.headers[column][0])
        ]
        first = next(iter(held.values()))
        conditions = [name for line in self._above(first).values() for name in line]
        beside = self._beside(labels, [*held][:1], conditions)
        taken = [name for names in beside.values() for name in names]
        once = written_once(sheet, block.rows, [n for n in labels if n < first.columns[0]])
        tables = []
        for holds, readings in held.items():
            above = self._above(readings) | {r: [n] for r, n in self._named_rows(readings).items()}
            table: dict[str, Any] = {
                "holds": MEASURED + holds if holds in taken else holds,
                "beside": dict(beside),
                "above": {row + 1: names for row, names in sorted(above.items())},
                "continues": list(map(column_letters, once)),
            }
            tables.append(Rectangle(**self._with_its_rows(table, readings)))
        return tables

    def _with_its_rows(self, table: dict[str, Any], readings: Readings) -> dict[str, Any]:
        block, naming, rows = self._block, self._survey.naming, self._rows(readings)
        top, bottom = rows[0] if rows else block.header[-1] + 1, None
        if naming is not None:
            letter, captions = (
                column_letters(naming),
                [read_caption(t, self._survey.sought) for t in readings.labels],
            )
            if len(captions) > 1 and (
                names := self._names(captions, "", self._survey.titles, None)
            ):
                table["beside"] |= {letter: [REPLICATE if name == RUN else name for name in names]}
            top, table["only"] = block.rows[0], {letter: readings.labels}
            if naming == block.columns[0] and rows == [
                r for r in block.rows if rows[0] <= r <= rows[-1]
            ]:
                top, bottom, table["only"] = (
                    rows[0],
                    None if rows[-1] == block.rows[-1] else rows[-1],
                    {},
                )
        runs = groupby(enumerate(readings.columns), lambda pair: pair[1] - pair[0])
        spans = [[column for _, column in run] for _, run in runs]
        return table | {"cells": ", ".join(str(Span(top, n[0], bottom, n[-1])) for n in spans)}

    def _beside(
        self, labels: list[int], held: list[str], conditions: list[str]
    ) -> dict[str, list[str]]:
        survey, beside = self._survey, dict[str, list[str]]()
        for column in labels:
            name, letter = (
                survey.headers[column][0].partition("\\")[0].strip(),
                column_letters(column),
            )
            names = [name or f"{UNNAMED} {letter})"]
            if column == self._block.columns[0] and not (name and survey.heads_its_column(column)):
                cells = dict.fromkeys(self._sheet.cells[self._block.rows, column])
                captions = [read_caption(cell, survey.sought) for cell in cells if cell != ""]
                captions = [each for each in captions if not (each.statistic or each.setting)]
                are_numbers = (self._sheet.kinds[self._block.rows, column] == NUMBER).all()
                names = (
                    captions and self._names(captions, "", survey.titles * bool(are_numbers), None)
                ) or names
                names = [CONDITION] if names in (["Material"], ["Pollutant"]) else names
            taken = [*held, *conditions, *(name for own in beside.values() for name in own)]
            suffix = OURS if survey.ours else " mean" if names[0] in held else f" (column {letter})"
            beside[letter] = [name + suffix if name in taken else name for name in names]
        return beside
