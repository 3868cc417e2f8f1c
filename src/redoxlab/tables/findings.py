"""What was dropped, changed or noticed in a table, and where."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    rows: tuple[int, ...] = ()  # numbered as the user's spreadsheet shows them


def about_rows(kind: str, message: str, rows: Iterable[int]) -> list[Finding]:
    """One finding, or none if it concerns no row."""
    numbers = tuple(sorted({int(row) for row in rows}))
    return [Finding(kind, message, numbers)] if numbers else []


def listed(texts: Iterable[str], most: int = 4) -> str:
    """The first few distinct texts, for a message."""
    distinct = list(dict.fromkeys(texts))
    return ", ".join(distinct[:most]) + (", ..." if len(distinct) > most else "")


def quoted(values: Iterable[object], most: int = 4) -> str:
    return listed((f"'{value}'" for value in values), most)
