"""The heading of a wide sheet, which may take two rows or stand under each run's conditions."""

from itertools import groupby, pairwise

import numpy as np

from redoxlab.schema.wide_headers import (
    as_a_condition,
    is_an_axis,
    mark_in,
    statistic_in,
    time_in,
    times_are_in,
)
from redoxlab.tables.cells.numbers import cell_text, is_a_word, rough_number
from redoxlab.tables.cells.typed_units import UNIT
from redoxlab.tables.files.grids import Cell, Rows, filled

_DEEPEST, _SAMPLES = 60, 3


def wide_row(rows: Rows) -> int | None:
    """The first that has times across it, or that heads a column of times beside several others."""
    for position, row in enumerate(rows[:_DEEPEST]):
        has_a_title = any(map(is_a_word, row)) and position + 1 < len(rows)
        titles = (
            has_a_title and (on_its_side(rows, position) or in_one_row(row, rows[position + 1]))
        ) or row
        timed = {own for cell in titles if isinstance(cell, str) and (own := time_in(cell))}
        if len({own.rest for own in timed}) < len(timed):
            return position
        first = next((n for n, cell in enumerate(row) if cell != ""), None)
        if first is not None and _heads_an_axis(row[first]):
            below = [
                other for other in rows[position + 1 : position + 2 * _SAMPLES] if other[first:]
            ]
            samples = [not np.isnan(rough_number(other[first])) for other in below]
            # "Current (mA), 10, 20" is a row of conditions, and the time's header follows it.
            is_last = not any(_heads_an_axis(own[first]) for own in below)
            if is_last and sum(samples) >= _SAMPLES and filled(below[-1]) > 1:
                return position
    return None


def _heads_an_axis(cell: Cell) -> bool:
    return is_a_word(cell) and is_an_axis(str(cell)) and not UNIT.fullmatch(str(cell).strip("()[]"))


def with_names_from_above(rows: Rows, position: int) -> list[Cell]:
    """Under rows such as "Run, 1, 2, 3" and "pH, 3, 5, 7", the header may name only the time."""
    titles, top = rows[position], position
    while top and filled(rows[top - 1]) > 2 and is_a_word(_first(rows[top - 1])):
        top -= 1
    named = [title for title in titles if title != ""]
    if top == position or not is_an_axis(str(named[0])) or len(set(named[1:])) > 1:
        return titles
    label, axis = _first(rows[top]), titles.index(named[0])
    return [
        title
        if n <= axis or cell == ""
        else " ".join(map(cell_text, [*[label] * (not is_a_word(cell)), cell, title])).strip()
        for n, (title, cell) in enumerate(
            zip(_padded(titles, rows[top]), _padded(rows[top], titles), strict=True)
        )
    ]


def on_its_side(rows: Rows, position: int) -> list[Cell] | None:
    """The titles of "Time (min), 0, 10, 20", where each row below is a run under its name."""
    (first, *rest), below = rows[position], rows[position + 1 : position + _SAMPLES]
    times = [cell for cell in rest if cell != ""]
    are_named = below and all(row and is_a_word(row[0]) for row in below)
    if not (are_named and times[2:] and is_a_word(first) and (timed := times_are_in(str(first)))):
        return None
    if not (np.diff(list(map(rough_number, times))) > 0).all():
        return None
    return ["Condition", *(f"{cell_text(cell)} {timed[1]}" * (cell != "") for cell in rest)]


def in_one_row(upper: list[Cell], lower: list[Cell]) -> list[Cell] | None:
    """Two rows joined, if the lower has times or replicates under the titles of the upper."""
    upper, lower = _padded(upper, lower), _padded(lower, upper)
    starts = [n for n, cell in enumerate(upper) if n == 0 or cell not in ("", upper[n - 1])]
    titles: list[Cell] = []
    groups = 0
    for start, end in pairwise([*starts, len(upper)]):
        title, below = upper[start], lower[start:end]
        parts = (
            [*next(own for _, own in groupby(below, _is_a_part))] if _is_a_part(below[0]) else []
        )
        joined = _under(cell_text(title), parts) if title != "" and len(parts) > 1 else []
        rest = below[len(joined) :]
        if any(cell != "" and not is_a_word(cell) for cell in rest):
            return None  # the lower row is the first of the table
        groups += 2 * bool(joined) - bool(
            joined
            and all(_is_a_statistic(p) or len(str(p)) == 1 == str(p).isalpha() for p in parts)
        )
        titles += joined + [_with_unit(upper[n], lower[n]) for n in range(start + len(joined), end)]
    # A lone "mean, SD" or "a, b" is an ordinary header of two rows.
    return titles if groups > 1 else None


def _under(title: str, parts: list[Cell]) -> list[Cell]:
    texts, numbers = list(map(cell_text, parts)), list(map(rough_number, parts))
    if any(is_a_word(cell) or time_in(cell_text(cell)) for cell in parts):
        texts = [f"rep {text}" if text.isdecimal() else text for text in texts]
        return [f"{title} {text}" for text in texts]
    if not (np.diff(numbers) > 0).all():
        return []
    if timed := times_are_in(title):
        return [f"{timed[0]} {text} {timed[1]}".strip() for text in texts]
    if as_a_condition(title, ""):
        return [str(as_a_condition(title, text)) for text in texts]
    counts = numbers == list(range(1, len(numbers) + 1))
    return [f"{title} {'rep ' if counts else 't='}{text}" for text in texts]


def _is_a_part(cell: Cell) -> bool:
    """A number, a time, a replicate or their mean, and nothing more."""
    text = cell_text(cell)
    timed, marked = time_in(text), mark_in(text)
    is_bare = not np.isnan(rough_number(cell)) and not any(map(str.isalpha, text))
    return bool(
        is_bare or (timed and not timed.rest) or (marked and not marked.rest)
    ) or _is_a_statistic(cell)


def _is_a_statistic(cell: Cell) -> bool:
    return is_a_word(cell) and len(str(cell).split()) < 3 and bool(statistic_in(str(cell)))


def _with_unit(title: Cell, below: Cell) -> Cell:
    if below in ("", title) or title == "":
        return title or below
    return f"{cell_text(title)} ({cell_text(below).strip('()[]')})"


def _first(row: list[Cell]) -> Cell:
    return next(cell for cell in row if cell != "")


def _padded(row: list[Cell], other: list[Cell]) -> list[Cell]:
    return row + [""] * (len(other) - len(row))
