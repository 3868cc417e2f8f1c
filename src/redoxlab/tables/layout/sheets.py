"""Holds a sheet of cells, with what kind each is, and the addresses by which a study names them."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.findings import Finding
from redoxlab.schema.inference.moments import looks_like_a_moment
from redoxlab.schema.names import header_key
from redoxlab.schema.words import cell_says
from redoxlab.tables.cells.numbers import cell_text, is_a_word, typed_unit
from redoxlab.tables.files.frames import FrameTable
from redoxlab.tables.files.grids import Cell, Grid, Rows, column_letters, filled
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.files.text_files import text_grids
from redoxlab.tables.files.workbooks import is_a_workbook, sheet_grids

# An amount has its unit with it, as "10 mA" has. A gap stands in for a number, as "n.d." does.
EMPTY, NUMBER, GAP, DITTO, AMOUNT, WORD = range(6)
FIRST_LOOK = 220  # rows, in which to tell whether a sheet holds the readings
_DITTO_MARKS = ('"', "''", '""', "“", "”", "„", "〃", ",,", '-"-', "-//-", "’’", "″")
_RANGE = re.compile(r"([A-Z]{1,3})?(\d+)?(:([A-Z]{1,3})?(\d+)?)?")


@dataclass(eq=False)
class Sheet:
    """Holds the cells of one sheet. Rows and columns count from 0."""

    file: TableFile
    grid: Grid
    rows: Rows
    place: str = ""  # its name in messages, where there are several
    prefix: str = ""  # of its cells' addresses, likewise
    findings: list[Finding] = field(default_factory=list)
    confirmed: Collection[str] = ()  # the addresses that the user has said are read rightly

    @cached_property
    def cells(self) -> np.ndarray:
        cells = np.full((len(self.rows), max(map(len, self.rows), default=0)), "", dtype=object)
        for number, row in enumerate(self.rows):
            cells[number, : len(row)] = row
        return cells

    @cached_property
    def kinds(self) -> np.ndarray:
        codes, distinct = pd.factorize(self.cells.ravel())
        kinds = np.array(list(map(_kind, distinct)), np.int8)[codes].reshape(self.cells.shape)
        # Under a header such as "10 min" stand bare numbers. In a column of amounts, each is one.
        are_values = (kinds == AMOUNT).sum(axis=0) > np.isin(kinds, (NUMBER, WORD)).sum(axis=0)
        return np.where((kinds == AMOUNT) & are_values, NUMBER, kinds)

    @cached_property
    def excluded(self) -> np.ndarray:
        return np.zeros(self.cells.shape, bool)

    @property
    def title(self) -> str:
        return self.file.name + f", sheet '{self.grid.sheet}'" * bool(self.grid.sheet)

    def address(self, cells: str) -> str:
        return self.prefix + cells

    def correct(self, row: int, column: int, cell: Cell) -> None:
        self.cells[row, column], self.kinds[row, column] = cell, _kind(cell)

    def text(self, row: int, column: int) -> str:
        return " ".join(cell_text(self.cells[row, column]).splitlines())


@dataclass(frozen=True)
class Span:
    """Holds a range of cells from 0, with None for an end that is left open."""

    top: int
    left: int
    bottom: int | None
    right: int | None

    @classmethod
    def of(cls, text: str, setting: str) -> "Span":
        """Reads a cell (C9), a range (B6:U15), an open one (B6:U, B6:), a row or a column."""
        match = _RANGE.fullmatch(text.replace("$", "").replace(" ", "").upper())
        if not (match and (match[1] or match[2])) or "0" in (match[2], match[5]):
            raise StudyError(
                f"{setting}: '{text}' is no cell, such as C9, or range, such as B6:U15."
            )
        last, end = (match[4], match[5]) if match[3] else (match[1], match[2])
        top, left = int(match[2] or 1) - 1, column_number(match[1] or "A")
        span = cls(top, left, int(end) - 1 if end else None, column_number(last) if last else None)
        if (span.bottom or top) < top or (span.right or left) < left:
            raise StudyError(f"{setting}: write '{text}' from its top left to its bottom right.")
        return span

    @property
    def slices(self) -> tuple[slice, slice]:
        ends = [None if end is None else end + 1 for end in (self.bottom, self.right)]
        return slice(self.top, ends[0]), slice(self.left, ends[1])

    def meets(self, other: "Span") -> bool:
        """Tells whether the two have a cell in common."""
        pairs = zip(self.slices, other.slices, strict=True)
        return all(a.start < (b.stop or np.inf) and b.start < (a.stop or np.inf) for a, b in pairs)

    def __str__(self) -> str:
        start, last = f"{column_letters(self.left)}{self.top + 1}", self.right
        end = ("" if last is None else column_letters(last)) + (
            "" if self.bottom is None else str(self.bottom + 1)
        )
        return start if end == start else f"{start}:{end}"


def without_ending(name: str) -> str:
    """Returns a file's name without the ending of a table."""
    stem, _, ending = name.rpartition(".")
    return stem if ending.lower() in ("csv", "tsv", "txt", "xlsx", "xlsm", "xls", "ods") else name


def column_number(letters: str) -> int:
    """Returns 0 for A, and 26 for AA."""
    return sum((ord(letter) - 64) * 26**n for n, letter in enumerate(letters.upper()[::-1])) - 1


def grids_of(
    file: TableFile, encoding: str | None, expected: Collection[str], section: str
) -> list[Grid]:
    """Returns a workbook's sheets, or a text file's one under the delimiter that suits it."""
    if isinstance(file, FrameTable):
        return [file]
    if is_a_workbook(file):
        return sheet_grids(file)
    keys = set(map(header_key, expected))
    grids = text_grids(file, encoding, section)
    # A comma comes last among equals, since it also stands in numbers and in headers.
    return [max(grids[::-1], key=lambda grid: _fit(grid.head(FIRST_LOOK), keys))]


def _fit(rows: Rows, keys: set[str]) -> tuple[int, int, int]:
    """Returns how many expected names are cells, how many rows are as wide as a header, and how
    many cells are numbers."""
    heads = [row for row in rows if any(is_a_word(cell) for cell in row[:20])]
    names = {header_key(cell) for row in heads for cell in row if isinstance(cell, str)}
    widths = Counter(len(row) for row in rows if filled(row))
    alike = max((widths[len(row)] * (len(row) > 1) for row in heads), default=0)
    numbers = sum(typed_unit(cell) is not None for row in rows[:30] for cell in row[:30])
    is_cut_short = bool(heads) and max(widths) > max(map(len, heads))
    return len(keys & names), alike, numbers * (not is_cut_short)


def _kind(cell: Cell) -> int:
    if (unit := typed_unit(cell)) is not None:
        return NUMBER if unit in ("", "%") else AMOUNT
    text = str(cell)
    if text in _DITTO_MARKS or cell_says(text) == "ditto":
        return DITTO
    if not is_a_word(text) or cell_says(text) == "open_circuit" or text == "∞":
        return GAP if text else EMPTY
    return NUMBER if looks_like_a_moment(text) else WORD
