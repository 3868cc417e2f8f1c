"""Describes a table as the eye finds it on a sheet."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from redoxlab.tables.layout.sheets import AMOUNT, NUMBER, WORD, Sheet


@dataclass(eq=False)
class Block:
    """Holds where one table stands on a sheet. Its rows and columns are the sheet's, from 0."""

    sheet: Sheet
    columns: list[int]
    titles: list[str] = field(default_factory=list)  # from the farthest to the nearest
    footnote: str = ""  # that states its conditions
    header: list[int] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)
    footer: list[int] = field(default_factory=list)  # rows with a name, such as "k (1/min)"
    corner: list[int] = field(default_factory=list)  # header rows whose first cell is a title
    is_a_section: bool = False  # of the block above, whose header it shares

    def texts(self, row: int) -> list[str]:
        return [self.sheet.text(row, column) for column in self.columns]

    def header_over(self, column: int) -> list[int]:
        """Returns the rows that name a column."""
        return [row for row in self.header if column != self.columns[0] or row not in self.corner]

    @cached_property
    def numeric(self) -> list[int]:
        """Returns the columns that hold numbers, or nothing yet."""
        is_numeric = are_numeric(self.sheet.kinds[self.rows][:, self.columns], or_empty=True)
        return np.array(self.columns)[is_numeric].tolist()


def are_numeric(kinds: np.ndarray, or_empty: bool = False) -> np.ndarray:
    """Tells for each column whether it has more numbers than words."""
    numbers = np.isin(kinds, (NUMBER, AMOUNT)).sum(axis=0)
    words = (kinds == WORD).sum(axis=0)
    return numbers >= words if or_empty else numbers > words
