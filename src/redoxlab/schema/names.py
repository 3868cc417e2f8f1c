"""Matches the column names that a user types to those in a table."""

import unicodedata
from collections.abc import Collection

from redoxlab.errors import StudyError, did_you_mean


def header_key(name: str) -> str:
    """Returns what is left of a name without its case, spacing and Unicode form."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def match_column(name: str, headers: Collection[str]) -> str | None:
    """Returns the header of that name, or else the only one that differs in form alone.

    So 't' and 'T' can coexist.
    """
    if name in headers:
        return name
    alike = [header for header in headers if header_key(header) == header_key(name)]
    return alike[0] if len(alike) == 1 else None


def find_column(name: str, headers: Collection[str], setting: str, noun: str = "column") -> str:
    header = match_column(name, headers)
    if header is None:
        raise StudyError(f"{setting}: there is no {noun} '{name}'. {did_you_mean(name, headers)}")
    return header
