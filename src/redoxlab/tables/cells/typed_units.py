"""Reads units that are typed beside the numbers of a column."""

import re
import unicodedata
from typing import NoReturn

import numpy as np
import pandas as pd

from redoxlab.chemistry.units import Values, convert, converts, unit_in_header
from redoxlab.errors import RowError
from redoxlab.findings import Finding, about_rows, quoted
from redoxlab.schema.headers import read_header

_ONE_UNIT = (
    r"(?:[kmµμunc]?(?:V|Ah?|Wh?|g|[Ll]|M|mol|m|s|S|Hz|Pa|Ω|ohms?)|dm|h|hrs?|hours?|d|days?|secs?"
    r"|min(?:ute)?s?|rpm|pp[mb]|bar|NTU|K|[°º][CF]?|℃|deg[CF]|(?:wt\.? ?)?%)(?:\^?[-−⁻]?[123¹²³])?"
)
UNIT = re.compile(rf"(?:1/)?{_ONE_UNIT}(?:[ /·.]+{_ONE_UNIT})*")


def in_unit(values: Values, unit: str, to: str) -> Values | None:
    """Converts the values to a unit, also where Pint knows neither but they are written alike."""
    one, other = (unicodedata.normalize("NFKC", text.replace("º", "°")) for text in (unit, to))
    return values if one == other else convert(values, unit, to)


def in_one_unit(
    values: pd.Series, units: pd.Series, stated: str | None
) -> tuple[pd.Series, str | None, list[Finding]]:
    """Returns the values in the column's own unit, and that unit if only the cells show it.

    `units` holds each number's typed unit, or "". `stated` comes from outside the header.
    """
    name, typed = str(values.name), units[units != ""]
    bare = values[units.index[units == ""]]
    if typed.empty:
        return values, stated, []
    usual = typed.mode().iloc[0]
    in_header = read_header(name).unit
    in_header = in_header if converts(in_header, usual) else unit_in_header(name, usual)
    column_unit = stated or in_header or _named_in(name, set(typed))
    fractions = bare[(bare > 0) & (bare <= 1)] if usual == "%" else bare[:0]
    if len(fractions):
        _refuse(name, fractions.index[0], f"'{fractions.iloc[0]:g}' among percentages")
    if column_unit is None and usual != "%" and (len(bare) or re.search(r"[(\[]", name)):
        _refuse(name, typed.index[0], f"'{values[typed.index[0]]:g} {typed.iloc[0]}'")
    unit = column_unit or usual
    converted = values.copy()
    for text, rows in typed.groupby(typed, sort=False).groups.items():
        numbers = in_unit(values[rows].to_numpy(), text, unit)
        if numbers is None:
            _refuse(name, rows[0], f"'{values[rows[0]]:g} {text}'")
        converted[rows] = [float(f"{number:.12g}") for number in numbers]
    other = typed[~np.isclose(converted[typed.index], values[typed.index], 1e-9, 0)]
    message = f"In '{name}', {quoted(other)} was converted to {unit}."
    findings = about_rows("unit_converted", message, other.index, name)
    if column_unit is None:
        message = f"In '{name}', the unit '{unit}' was taken off the numbers."
        findings += about_rows("unit_removed", message, typed.index.difference(other.index), name)
    return converted, stated or (None if column_unit else unit), findings


def _named_in(header: str, units: set[str]) -> str | None:
    """Returns a unit that the header spells out but Pint is not asked about, such as % or °C."""
    words = {*re.split(r"[\s()\[\],]+", header), *({"%"} & set(header))} - {""}
    return next((u for u in sorted(units) if any(in_unit(1.0, u, w) == 1 for w in words)), None)


def _refuse(name: str, row: int, what: str) -> NoReturn:
    raise RowError(
        f"'{name}',",
        [row],
        f": {what} may be in another unit than the rest of the column. Write all its numbers in "
        "one unit, without the unit.",
    )
