"""Names the conditions that the header rows and the label columns give to some readings."""

import numpy as np

from redoxlab.chemistry.units import with_unit
from redoxlab.schema.headers import read_header
from redoxlab.schema.inference.bookkeeping import UNNAMED
from redoxlab.schema.inference.logs import OUTPUTS
from redoxlab.schema.inference.moments import looks_like_a_moment
from redoxlab.tables.cells.numbers import possible_values
from redoxlab.tables.files.grids import column_letters
from redoxlab.tables.layout.added_columns import ADDED_MARK
from redoxlab.tables.layout.captions import Caption, is_a_name, read_caption
from redoxlab.tables.layout.sheets import NUMBER
from redoxlab.tables.layout.wording import is_a_kind, is_a_setting
from redoxlab.tables.reshaping.captioned import Captioned
from redoxlab.tables.reshaping.conditions import (
    CONDITION,
    REPLICATE,
    RUN,
    SERIES,
    TIME,
    amount_named,
    are_replicates,
    count_from_one,
    labels_in,
    noun_for,
    stated_names,
    unused,
    with_its_unit,
)
from redoxlab.tables.reshaping.readings import Readings

_AGREE = 0.4  # replicates differ by less than this share of the results' scatter
_CLEARLY = 4  # standard errors, by which one column is always the higher
_FIRST_ROWS = 10  # among which a row may still give a condition


def conditions_above(table: Captioned, readings: Readings) -> dict[int, list[str]]:
    """Returns the conditions that each header row gives."""
    above, hints, taken = dict[int, list[str]](), table.titles, list[str]()
    for row in table.lines:
        captions = [table.caption(row, column) for column in readings.columns]
        texts = {caption.text for caption in captions}
        given = table.row_name(row, readings.columns[0]) if any(texts) else ""
        if given or len(texts) > 1:
            for name in names_in(table, captions, hints, given, readings):
                taken.append(unused(name, taken))
                above.setdefault(row, []).append(taken[-1])
        elif any(texts):
            hints = [*hints, captions[0]]
    return above


def spanning_headers(table: Captioned, readings: Readings) -> list[str]:
    """Returns the headers that stand over all the readings, and so are as good as titles."""
    spanning = []
    for row in table.lines:
        text, *others = {table.caption(row, column).text for column in readings.columns}
        if text and not (others or table.row_name(row, readings.columns[0])):
            spanning.append(text)
    return spanning


def named_rows(table: Captioned, readings: Readings) -> dict[int, str]:
    """Returns the rows among the readings that give a condition of each column, by its name."""
    block, first, units = table.block, table.block.columns[0], table.unit_column(table.naming)
    has_more_labels = any(n < readings.columns[0] and n != units for n in block.columns[1:])
    if has_more_labels or not (readings.columns[1:] or readings.labels):
        return {}
    rows = block.rows if table.naming is not None else block.rows[:_FIRST_ROWS]
    texts, named = [table.sheet.text(row, first) for row in rows], {}
    for row in rows + block.footer:
        caption = read_caption(text := table.sheet.text(row, first), table.sought)
        if not text or texts.count(text) > 1 or text in readings.labels:
            continue
        is_plain = not (caption.statistic or caption.statements or caption.mark)
        is_set = (caption.setting and not table.naming) or (
            read_header(text).quantity == "cell_voltage"
        )
        if (table.naming is not None and row in rows and is_plain) or (is_set and is_a_name(text)):
            unit = table.sheet.text(row, first + 1).strip("-–()[]") if units == first + 1 else ""
            named[row] = with_unit(text, unit)
    return named


def rows_of(table: Captioned, readings: Readings) -> list[int]:
    """Returns the rows that hold these readings."""
    if (naming := table.naming) is not None:
        return [row for row in table.block.rows if table.sheet.text(row, naming) in readings.labels]
    named = named_rows(table, readings)
    return [row for row in table.block.rows if row not in named]


def is_one_curve(table: Captioned, readings: Readings, target: str = "") -> bool:
    """Tells whether an axis stands beside the readings, and never comes back."""
    rows = rows_of(table, readings)
    # Beside other results, a current is as often one condition among others.
    is_of_a_cell = read_header(target or "V", readings.quantity.unit).quantity in OUTPUTS
    for column in (n for n in table.block.columns if n < readings.columns[0]):
        header, cells = read_header(table.names[column]), table.sheet.cells[rows, column]
        is_a_date = header.says("date") or any(looks_like_a_moment(str(c)) for c in cells[:1])
        is_swept = header.is_an_axis and (header.quantity in ("duration", "load") or is_of_a_cell)
        if is_a_date or (is_swept and len(set(cells)) == len(cells) > 2):
            return True
    return False


def conditions_beside(
    table: Captioned, labels: list[int], held: str, above: list[str]
) -> dict[str, list[str]]:
    """Returns the conditions in each column of labels, under names that are not yet taken."""
    beside, taken = dict[str, list[str]](), [held, *above]
    for column in labels:
        name, letter = table.names[column].partition("\\")[0].strip(), column_letters(column)
        names = [name or f"{UNNAMED} {letter})"]
        if column == table.block.columns[0] and not (name and table.heads_its_column(column)):
            names = _names_in_labels(table, column) or names
        suffix = (
            ADDED_MARK
            if table.added_columns
            else " mean"
            if names[0] == held
            else f" (column {letter})"
        )
        beside[letter] = [name + suffix if name in taken else name for name in names]
        taken += beside[letter]
    return beside


def _names_in_labels(table: Captioned, column: int) -> list[str]:
    """Returns the conditions in a column that has no header of its own."""
    cells = dict.fromkeys(table.sheet.cells[table.block.rows, column])
    captions = [read_caption(cell, table.sought) for cell in cells if cell != ""]
    captions = [caption for caption in captions if not (caption.statistic or caption.setting)]
    are_numbers = (table.sheet.kinds[table.block.rows, column] == NUMBER).all()
    names = names_in(table, captions, table.titles if are_numbers else []) if captions else []
    return [CONDITION] if names in (["Material"], ["Pollutant"]) else names


def names_in(
    table: Captioned,
    captions: list[Caption],
    hints: list[Caption],
    given: str = "",
    readings: Readings | None = None,
) -> list[str]:
    """Returns the conditions in a line of captions.

    `given` is the name that stands beside the line, and `hints` are the captions over it.
    """
    stated = stated_names(captions)
    if given and not (stated and stated[1:]):
        return [with_its_unit(given, stated[0]) if stated else given]
    kind = next((hint.text.capitalize() for hint in hints[::-1] if is_a_kind(hint.text)), "")
    if stated is None:
        return [kind or CONDITION]
    if all(caption.is_bare for caption in captions):
        settings = [hint.setting or hint.text for hint in hints[::-1] if not hint.statements]
        if setting := next((text for text in settings if is_a_setting(read_header(text))), None):
            return ["T" + setting[1:] if setting.startswith("time") else setting]
    if amount := amount_named(captions):
        return [*stated, amount]
    marks = [_counted(table, captions, readings)] if len({c.mark for c in captions}) > 1 else []
    nouns = [noun_for(levels) for levels in labels_in(captions, stated)]
    nouns = nouns or [None] * (marks == [CONDITION])
    names = [(kind if kind and noun in (None, CONDITION) else noun) or CONDITION for noun in nouns]
    return names + stated + [name for name in marks if not nouns or name in (REPLICATE, RUN)]


def _counted(table: Captioned, captions: list[Caption], readings: Readings | None) -> str:
    """Returns what the numbers at the ends of these captions count."""
    if are_replicates(captions):
        return REPLICATE
    is_said = all(read_header(c.marked).says("run", "counter", "number") for c in captions)
    if any(caption.label or caption.statements or not caption.mark for caption in captions):
        return RUN if is_said else CONDITION
    if count_from_one(captions) or is_said:
        if readings is None or readings.labels or is_one_curve(table, readings):
            return RUN
        return REPLICATE if is_said or _agree(table, readings.columns) else SERIES
    numbers = [next(iter(possible_values(caption.mark)), np.nan) for caption in captions]
    is_a_schedule = captions[0].marked in ("", "t") and 1 < numbers[0] <= np.diff(numbers).min()
    return TIME if (numbers[0] == 0 or is_a_schedule) and len(set(numbers)) > 2 else SERIES


def _agree(table: Captioned, columns: list[int]) -> bool:
    """Tells replicates from different results, which Y1 and Y2 are as often."""
    values = table.values(columns)
    gaps = values.sub(values.mean(axis=1), axis=0)
    is_offset = (gaps.mean().abs() > _CLEARLY * gaps.sem()).any()
    return bool(values.std(axis=1).median() < _AGREE * values.mean(axis=1).std() and not is_offset)
