"""A DataFrame as a grid of cells, so that it is read just as a file with those cells would be."""

import datetime
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from redoxlab.tables.files.grids import Cell, Rows, as_cell
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.files.size_limits import check_extent

FIRST_ROW = 2  # as in a spreadsheet, where the header is row 1


@dataclass
class FrameTable(TableFile):
    """It is its own `Grid`. Its `content` only serves as a checksum."""

    cells: Rows
    sheet: str | None = None
    hidden: bool = False
    is_windows_text: bool = False

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        """An index with a name is a column, as it would be in a saved file."""
        check_extent(len(frame), frame.shape[1], "The DataFrame")
        named = [name for name in frame.index.names if name is not None and name not in frame]
        frame = frame.reset_index(named) if named else frame
        header = [
            as_cell(" ".join(map(str, name)) if isinstance(name, tuple) else name) for name in frame
        ]
        columns = [list(map(_cell, column.array)) for _, column in frame.items()]
        cells = [header, *map(list, zip(*columns, strict=True))]
        return cls("DataFrame", repr(cells).encode(), cells)

    def head(self, count: int) -> Rows:
        return self.rows()[:count]

    def rows(self) -> Rows:
        return [list(row) for row in self.cells]

    def out_of_sight(self) -> tuple[set[int], set[int]]:
        return set(), set()


def _cell(value: object) -> Cell:
    if pd.isna(value) is True:
        return ""
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds() / 60:.10e} min"
    if isinstance(value, float | np.floating | np.integer):
        # By its text, or 0.1 in single precision would be 0.10000000149.
        return float(str(value)) if np.isfinite(value) else str(value)
    return as_cell(value)
