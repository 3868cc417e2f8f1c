"""Holds the sentences and number formats that the terminal and the page share."""

import math
from collections.abc import Sequence

SIMULATED = "This table is simulated. Its numbers are no measurements and reproduce no paper."
SOURCE_PROXY = (
    "Mostly stands for its source: the effect may be any other difference between sources."
)


def number_text(value: float | None, digits: int = 3) -> str:
    """Rounds to significant digits, but never within the whole number: 1484, not 1.48e+03."""
    if value is None or math.isnan(value):
        return "–"
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e9 else f"{value:.{digits}g}"


def with_units(text: str, unit: str) -> str:
    return f"{text} {unit}" if unit else text


def difference_text(value: float | None, unit: str) -> str:
    """Returns a difference with its unit.

    Two percentages differ by points: an error of "5 %" would be read as a relative one.
    """
    return with_units(number_text(value), "percentage points" if unit == "%" else unit)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def joined_with_and(items: Sequence[str]) -> str:
    """Joins texts as 'a, b and c'."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def error_text(value: float | None, size: float) -> str:
    """Rounds an error to the decimals that give `size` four digits, so that a column lines up."""
    decimals = max(0, 3 - math.floor(math.log10(size))) if size > 0 else 3
    if value is None or decimals > 7:
        return number_text(value)
    return f"{value:.{decimals}f}"


def r2_text(value: float | None) -> str:
    return "–" if value is None or math.isnan(value) else f"{value:.3f}"
