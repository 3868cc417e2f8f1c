"""Recognises dates and clock times, in the usual spellings."""

import re
import warnings

import pandas as pd

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?"
    rf"|\d\d?[- ]{_MONTH}[- ,]+\d\d(?:\d\d)?|{_MONTH} \d\d?,? \d{{4}}"
)
DATE = re.compile(rf"(?i)(?:{_DAY})(?:,?[ T]\d.*)?")
CLOCK = re.compile(r"(?i)(?:(\d+) days?, )?(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?( ?[ap]m)?")
_SINCE_1970 = {"s": 1e9, "ms": 1e12}  # the least count of each, as of 2001


def looks_like_a_moment(text: str) -> bool:
    return bool(DATE.fullmatch(text) or CLOCK.fullmatch(text))


def moments(texts: pd.Series) -> pd.Series | None:
    """Returns the moments that most of these cells are, with NaT for the others.

    Of 03/04/26, the day comes first or the month does: whichever gives the shorter log.
    """
    numbers = pd.to_numeric(texts, errors="coerce")
    for unit, least in _SINCE_1970.items():
        if numbers.between(least, 3 * least).mean() > 0.5:
            return pd.to_datetime(numbers.where(numbers.between(least, 3 * least)), unit=unit)
    texts = texts.where(texts.str.fullmatch(DATE))
    if texts.notna().mean() <= 0.5:
        return None
    has_the_year_first = texts.str.match(r"\d{4}", na=True).all()
    with warnings.catch_warnings(action="ignore"):  # of each date that can only be read one way
        readings = [
            pd.to_datetime(texts, format="mixed", dayfirst=is_first, utc=True, errors="coerce")
            for is_first in ([False] if has_the_year_first else [True, False])
        ]
    return min(readings, key=lambda found: (-found.count(), found.diff().abs().sum()))
