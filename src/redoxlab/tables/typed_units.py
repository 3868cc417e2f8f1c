"""Units that are typed beside the numbers of a column."""

import re
import unicodedata

import pandas as pd

from redoxlab.chemistry.units import conversion, unit_in_header
from redoxlab.errors import StudyError
from redoxlab.tables.findings import Finding, about_rows, quoted

_ONE_UNIT = (
    r"(?:[kmµμunc]?(?:V|Ah?|Wh?|g|[Ll]|M|mol|m|s|S|Hz|Pa|Ω|ohms?)|dm|h|hrs?|hours?|d|days?|secs?"
    r"|min(?:ute)?s?|rpm|pp[mb]|bar|NTU|K|[°º]C?|℃|(?:wt\.? ?)?%)(?:\^?[-−⁻]?[123¹²³])?"
)
UNIT = re.compile(rf"(?:1/)?{_ONE_UNIT}(?:[ /·.]+{_ONE_UNIT})*")


def factor_between(unit: str, to: str) -> float | None:
    one, other = (unicodedata.normalize("NFKC", text).replace("º", "°") for text in (unit, to))
    return 1.0 if one == other else conversion(unit, to)


def in_one_unit(
    values: pd.Series, units: pd.Series, stated: str | None
) -> tuple[pd.Series, str | None, list[Finding]]:
    """The values in the column's own unit, and that unit if only the cells show it.

    `units` holds each number's typed unit, or "". `stated` comes from outside the header.
    """
    name, typed = str(values.name), units[units != ""]
    bare = values[units.index[units == ""]]
    if typed.empty:
        return values, stated, []
    usual = typed.mode().iloc[0]
    own = stated or unit_in_header(name, usual) or _named_in(name, set(typed))
    fractions = bare[(bare > 0) & (bare <= 1)] if usual == "%" else bare[:0]
    if len(fractions):
        _refuse(name, fractions.index[0], f"'{fractions.iloc[0]:g}' among percentages")
    if own is None and usual != "%" and (len(bare) or re.search(r"[(\[]", name)):
        _refuse(name, typed.index[0], f"'{values[typed.index[0]]:g} {typed.iloc[0]}'")
    unit = own or usual
    factors = typed.map({text: factor_between(text, unit) for text in set(typed)}).astype(float)
    if factors.isna().any():
        row = factors.index[factors.isna()][0]
        _refuse(name, row, f"'{values[row]:g} {typed[row]}'")
    other = typed[(factors - 1).abs() > 1e-9]
    converted = values.copy()
    converted[other.index] = [float(f"{v:.12g}") for v in (values * factors)[other.index]]
    message = f"In '{name}', {quoted(other)} was converted to {unit}."
    findings = about_rows("unit_converted", message, other.index)
    if own is None:
        message = f"In '{name}', the unit '{unit}' was taken off the numbers."
        findings += about_rows("unit_removed", message, typed.index.difference(other.index))
    return converted, stated or (None if own else unit), findings


def _named_in(header: str, units: set[str]) -> str | None:
    """A unit that Pint is not asked about, such as % or °C, but which the header spells out."""
    words = {*re.split(r"[\s()\[\],]+", header), *({"%"} & set(header))} - {""}
    return next((u for u in sorted(units) if any(factor_between(u, w) == 1 for w in words)), None)


def _refuse(name: str, row: int, what: str) -> None:
    raise StudyError(
        f"'{name}', row {row}: {what} may be in another unit than the rest of the column. "
        "Write all its numbers in one unit, without the unit."
    )
