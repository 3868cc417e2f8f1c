"""Reads columns whose cells need another column or their header: units and clock times."""

import re

import pandas as pd

from redoxlab.chemistry.units import dimension_of
from redoxlab.schema.headers import read_header
from redoxlab.schema.inference.moments import CLOCK
from redoxlab.schema.words import standard_unit
from redoxlab.tables.cells.numbers import cell_text, holds_numbers, typed_unit
from redoxlab.tables.cells.typed_units import UNIT
from redoxlab.tables.files.grids import Cell

_ROWS_TO_TELL = 50
_CLOCK_FORM = re.compile(r"(?i)\b(h+|m+):(mm|ss)\b")


def with_typed_columns(
    frame: pd.DataFrame, units: dict[str, str]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Returns the cells with columns of units joined to their numbers, and clocks in minutes."""
    names, units = [str(name) for name in frame], dict(units)
    is_dated = any(read_header(name).says("date") for name in names)
    for position, name in enumerate(names):
        texts = {
            cell for cell in frame[name].iloc[:_ROWS_TO_TELL] if isinstance(cell, str) and cell
        }
        if not texts or typed_unit(next(iter(texts))) is not None:
            continue
        if all(map(CLOCK.fullmatch, texts)):
            if (minutes := _minutes(frame[name], units.get(name, ""), is_dated)) is not None:
                frame, units[name] = frame.assign(**{name: minutes}), "min"
        elif (all(map(_is_a_unit, texts - {"-"})) and max(map(len, texts)) > 1) or (
            read_header(name).is_about("units") and any(map(_is_a_unit, texts))
        ):
            near = [
                n
                for n in [*names[:position][-1:], *names[position + 1 : position + 2]]
                if n in frame
            ]
            if neighbour := next(
                (n for n in near if holds_numbers(frame[n]) and not read_header(n).unit), None
            ):
                pairs = zip(frame[neighbour], frame[name], strict=True)
                joined = [
                    f"{cell_text(c)} {u}" if typed_unit(c) == "" and _is_a_unit(u) else c
                    for c, u in pairs
                ]
                frame = frame.drop(columns=name).assign(
                    **{neighbour: pd.Series(joined, frame.index, object)}
                )
    return frame, units


def _is_a_unit(cell: Cell) -> bool:
    unit = standard_unit(str(cell))
    return bool(UNIT.fullmatch(unit) and dimension_of(unit))


def _minutes(cells: pd.Series, beneath: str, is_dated: bool) -> pd.Series | None:
    """Returns durations such as 1:30, if the header or the cells show how they are written."""
    name = str(cells.name)
    form, parts = (
        _CLOCK_FORM.search(f"{name} {beneath}"),
        cells.astype(str).str.extract(f"^{CLOCK.pattern.removeprefix('(?i)')}$"),
    )
    days, first, second, third = (parts[n].astype(float) for n in range(4))
    is_short = form is not None and form[1].lower()[0] == "m"
    minutes = (
        first + second / 60
        if is_short
        else 1440 * days.fillna(0) + 60 * first + second + third.fillna(0) / 60
    )
    # A time of day does not start from zero, and 1:30 alone may be of hours or of minutes.
    is_plain = form or (third.notna().any() and minutes.min() == 0 and not is_dated)
    if not is_plain or read_header(name).quantity != "duration" or parts[4].notna().any():
        return None
    return minutes.round(9).astype(object).fillna(cells)
