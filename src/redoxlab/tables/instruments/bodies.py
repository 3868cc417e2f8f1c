"""Finds the columns of numbers in an instrument's file, under whatever it writes above them."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from redoxlab.schema.headers import Header, read_header

_MOST_SEARCHED = 2_000_000  # characters. A header lies no further down
_DELIMITERS = "\t;,"
_NUMBERS = re.compile(r"(?i)(?=.*\d)(?:[\s\d.,;:/+\-\"etz]|[ap]m|nan|ol|over)+")
_FEWEST_LINES = 5


@dataclass(frozen=True)
class Body:
    """Says where the numbers of an instrument's file begin, and how they are written."""

    text: str
    start: int  # where its first line of numbers begins
    delimiter: str
    headers: list[Header]
    has_decimal_commas: bool

    def read(self) -> pd.DataFrame:
        """Returns its cells by the column's position. A line of another length is skipped."""
        lines = io.BytesIO(self.text.encode())
        lines.seek(len(self.text[: self.start].encode()))
        return pd.read_csv(
            lines,
            sep=self.delimiter,
            header=None,
            names=range(len(self.headers)),
            usecols=range(len(self.headers)),
            decimal="," if self.has_decimal_commas else ".",
            skipinitialspace=True,
            on_bad_lines="skip",
            low_memory=False,
        )


def bodies_in(text: str) -> Iterator[Body]:
    """Yields each run of numeric lines that has a header, and maybe a line of units, above it."""
    lines = [m for m in re.finditer(r"[^\r\n]+", text[:_MOST_SEARCHED]) if m[0].strip(" \t;,")]
    is_numeric = [_is_a_reading(line[0]) for line in lines]
    for at in range(1, len(lines) - _FEWEST_LINES):
        if is_numeric[at - 1] or not all(is_numeric[at : at + _FEWEST_LINES]):
            continue
        first, above = lines[at][0], [line[0] for line in lines[max(0, at - 2) : at]]
        if delimiter := next(
            (mark for mark in _DELIMITERS if mark in first.strip() and mark in above[-1]), None
        ):
            *higher, last = (
                [cell.strip(' "\ufeff') for cell in line.rstrip(f" {delimiter}").split(delimiter)]
                for line in above
            )
            headers = [read_header(name) for name in last]
            if higher and len(higher[0]) >= len(last):
                # A unit may run on, as in "V vs. Ref."
                units = [
                    *(cell.strip("()[]").partition(" ")[0] for cell in last),
                    *[""] * len(higher[0]),
                ]
                with_units = [
                    read_header(name, unit) for name, unit in zip(higher[0], units, strict=False)
                ]
                headers = max(
                    headers, with_units, key=lambda option: sum(bool(h.dimension) for h in option)
                )
            sample = "".join(line[0] for line in lines[at : at + 200])
            yield Body(
                text, lines[at].start(), delimiter, headers, delimiter != "," and "," in sample
            )


def _is_a_reading(line: str) -> bool:
    """Tells a line that begins with a number and is mostly numbers, beside any flags or alarms."""
    if _NUMBERS.fullmatch(line):
        return True
    cells = filter(None, re.split(f"[{_DELIMITERS}]", line.strip()))
    is_a_number = [bool(_NUMBERS.fullmatch(cell)) for cell in cells]
    return any(is_a_number[:1]) and 2 * sum(is_a_number) >= len(is_a_number)


def numbers_in(column: pd.Series, has_decimal_commas: bool) -> pd.Series:
    """Returns the numbers of a column in which the instrument also wrote words, such as OVER."""
    if column.dtype.kind not in "fiu" and has_decimal_commas:
        column = column.astype(str).str.replace(",", ".")
    return pd.to_numeric(column, errors="coerce").astype(float)
