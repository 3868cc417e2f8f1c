"""Describes a grid of cells as typed: a sheet of a workbook, or a text file under one delimiter."""

import re
from typing import Protocol

Cell = str | float  # "" is an empty cell
Rows = list[list[Cell]]  # from row 1 of the sheet

_FORMULA = re.compile(r"[=@]|[+-](?![\d.,]+([eE][+-]?\d+)?\s*%?$).")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\u00ad"))


class Grid(Protocol):
    """Gives the rows of one sheet or text file."""

    sheet: str | None
    hidden: bool
    is_windows_text: bool  # taken for Windows-1252, as which nearly any bytes can be read

    def head(self, count: int) -> Rows:
        """Returns the first rows, in which to look for the header."""

    def rows(self) -> Rows:
        """Returns all the rows. Only the grid that holds the table is held to the limits."""

    def out_of_sight(self) -> tuple[set[int], set[int]]:
        """Returns the rows and the columns, from 0, that are hidden or filtered out."""


def guard_formula(text: str) -> str:
    """Marks text that a spreadsheet would run as a formula. Reading takes the mark off again."""
    return f"'{text}" if _FORMULA.match(text.lstrip()) else text


def as_cell(value: object) -> Cell:
    if not isinstance(value, (str, bool)) and isinstance(value, (int, float)):
        return float(value)
    text = str(value)
    text = (text if text.isascii() else text.translate(_INVISIBLE)).strip()
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text


def filled(cells: list[Cell]) -> int:
    return sum(cell != "" for cell in cells)


def column_letters(position: int) -> str:
    """Returns a column's letters: 'A' for position 0, and 'AA' for 26."""
    before, last = divmod(position, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)
