"""Reads CSV and its kin, as a grid for each possible delimiter."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from bs4 import UnicodeDammit

from redoxlab.errors import StudyError
from redoxlab.tables.files.grids import Grid, Rows, as_cell
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.files.size_limits import check_extent

_DELIMITERS = ",;\t|"


def decoded(file: TableFile, encoding: str | None) -> tuple[str, str | None]:
    """Returns the text, and the encoding that it was read in. That is None if none fits."""
    # This tries a byte-order mark and then each encoding in turn. A statistical detector such as
    # charset_normalizer takes UTF-8 with a few subscripts (Na₂SO₄) for Windows-1252.
    choices = [encoding.lower()] if encoding else ["utf-8", "cp1252"]
    found = UnicodeDammit(file.content, user_encodings=choices)
    text, used = found.unicode_markup or "", found.original_encoding
    is_text = used in (*choices, "utf-8", "utf-16le", "utf-16be") and "\0" not in text
    return text, used if is_text else None


def text_grids(file: TableFile, encoding: str | None, section: str) -> list[Grid]:
    text, used = decoded(file, encoding)
    if used is None:
        raise StudyError(
            f"{file.name} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            f"Save it as CSV UTF-8 or xlsx, or set {section}.encoding."
        )
    is_windows_text = not encoding and used == "cp1252"
    return [_Delimited(file.name, text, delimiter, is_windows_text) for delimiter in _DELIMITERS]


@dataclass
class _Delimited:
    name: str
    text: str
    delimiter: str
    is_windows_text: bool
    sheet: str | None = None
    hidden: bool = False

    def head(self, count: int) -> Rows:
        rows: Rows = []
        with suppress(csv.Error):  # another delimiter may be the right one
            for record in islice(self._records(), count):
                rows.append([as_cell(value) for value in record])
        return rows

    def rows(self) -> Rows:
        # A first pass refuses a huge file before any of it is kept.
        number = height = width = 0
        try:
            for number, record in enumerate(self._records(), 1):
                if any(record):
                    height = number
                    if len(record) > width:
                        width = max(width, *(n for n, value in enumerate(record, 1) if value))
        except csv.Error as error:
            raise StudyError(
                f"{self.name}: row {number + 1} has a stray quotation mark ({error})."
            ) from None
        check_extent(height, width, self.name)
        records = islice(self._records(), height)
        return [[as_cell(value) for value in record[:width]] for record in records]

    def out_of_sight(self) -> tuple[set[int], set[int]]:
        return set(), set()

    def _records(self) -> Iterator[list[str]]:
        # Without `strict`, one unclosed quote would swallow the rest of the file.
        lines = io.StringIO(self.text, newline="")
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
