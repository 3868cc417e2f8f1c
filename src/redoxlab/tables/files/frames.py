"""Turns a DataFrame into a grid of cells, so that it is read just as a file with them would be."""

import datetime
import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from redoxlab.tables.cells.numbers import cell_text
from redoxlab.tables.files.grids import Cell, Rows, as_cell
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.files.size_limits import check_extent

_UNNAMED = re.compile(r"Unnamed: \d+(_level_\d+)?")
FIRST_ROW = 2  # as in a spreadsheet, where the header is row 1


@dataclass
class FrameTable(TableFile):
    """Holds a DataFrame's cells, and is its own `Grid`. Its `content` only serves as a checksum."""

    cells: Rows
    categorical: list[str]  # by their dtype, even if their labels are numbers
    sheet: str | None = None
    hidden: bool = False
    is_windows_text: bool = False

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        """Takes the cells of a DataFrame.

        An index with a name is a column, as it would be in a saved file.
        """
        check_extent(len(frame), frame.shape[1], "The DataFrame")
        named = [n for n, level in enumerate(frame.index.names) if level not in (None, *frame)]
        frame = frame.reset_index(named, allow_duplicates=True) if named else frame
        header = [_title(name) for name in frame]
        columns = [list(map(_cell, column.array)) for _, column in frame.items()]
        cells: Rows = [[*header], *map(list, zip(*columns, strict=True))]
        labels = [
            title for title, kind in zip(header, frame.dtypes, strict=True) if kind == "category"
        ]
        return cls("DataFrame", repr(cells).encode(), cells, labels)

    def head(self, count: int) -> Rows:
        return self.rows()[:count]

    def rows(self) -> Rows:
        return [list(row) for row in self.cells]

    def out_of_sight(self) -> tuple[set[int], set[int]]:
        return set(), set()


def _title(name: object) -> str:
    """Returns a column's header as text, without the "Unnamed: 3" that pandas puts for none."""
    parts = [as_cell(part) for part in (name if isinstance(name, tuple) else [name])]
    return " ".join(text for text in map(cell_text, parts) if not _UNNAMED.fullmatch(text)).strip()


def _cell(value: object) -> Cell:
    if pd.isna(value) is True:
        return ""
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds() / 60:.10e} min"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    if isinstance(value, float | np.floating | np.integer):
        # By its text, or 0.1 in single precision would be 0.10000000149.
        return float(str(value)) if np.isfinite(value) else str(value)
    return as_cell(value)
