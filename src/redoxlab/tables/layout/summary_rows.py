"""Finds rows of totals and averages, which are no experiments.

A word alone drops no row: SD is a drug, Standard an anode, and Total nitrogen an analyte.
"""

import math
import re
from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from redoxlab.schema.words import begins_like_a_summary, cell_says
from redoxlab.tables.cells.numbers import cell_text, holds_numbers, is_a_word, rough_number
from redoxlab.tables.files.grids import Cell

_SAMPLE_ROWS = 200
_LONGEST_BLOCK = 100
_FEWEST_ABOVE, _MOST_UNMARKED = 4, 8
_USUALLY = 0.7  # of the rows fill a column that is a condition or a result
_STATISTICS: dict[str, Callable[[np.ndarray], float]] = {
    "sum": np.sum,
    "mean": np.mean,
    "median": np.median,
    "lowest": np.min,
    "highest": np.max,
    "sample deviation": lambda values: np.std(values, ddof=1),
    "deviation": np.std,
    "standard error": lambda values: np.std(values, ddof=1) / math.sqrt(len(values)),
}


def summary_rows(cells: pd.DataFrame) -> tuple[pd.Index, list[int]]:
    """Returns the rows that are summaries, and a last one that may be.

    They say so and lack conditions or match the rows above, or they end the table and add it up.
    """
    sheet = _SummarySearch(cells)
    found, start, previous = np.zeros(len(cells), bool), 0, slice(0)
    for position in np.flatnonzero(sheet.marked).tolist():
        # A deviation under a mean is of the same rows as that mean.
        if position > start:
            previous = slice(max(start, position - _LONGEST_BLOCK), position)
        found[position] = position > 0 and sheet.is_a_marked_summary(position, previous, found)
        start = position + 1 if found[position] else start
    found = sheet.by_their_word(found)
    found[0] = sheet.marked[0] and sheet.heads_the_table()
    doubtful = []
    for position in np.flatnonzero(~found)[_FEWEST_ABOVE:][-_MOST_UNMARKED:].tolist():
        above = np.flatnonzero(~found[:position])
        matches = sheet.statistics_of(position, above, exactly=True)
        is_apart = found[position - 1] or sheet.is_unlike_a_run(position, above)
        is_stray = sheet.has_a_stray_word(position)
        is_named = is_stray and sheet.lacks_conditions(position)
        is_in_the_footer = (
            is_stray and found[position - 1] and len(cells) - position <= _MOST_UNMARKED
        )
        adds_up = "sum" in matches or ("mean" in matches and is_apart) or (matches and is_named)
        if adds_up or (is_in_the_footer and sheet.only_strays_follow(position)):
            found[position] = True
        elif "mean" in matches and position == len(cells) - 1:
            doubtful.append(cells.index[position])
    return cells.index[found], doubtful


class _SummarySearch:
    def __init__(self, cells: pd.DataFrame) -> None:
        self._cells, self._filled = cells.to_numpy(), (cells != "").to_numpy()
        self._first = self._filled.argmax(axis=1)
        self._numeric = np.array(
            [holds_numbers(column[:_SAMPLE_ROWS]) for _, column in cells.items()]
        )
        words = [cell for cell in pd.unique(self._cells.ravel()) if is_a_word(cell)]
        exact = [word for word in words if cell_says(word) == "summary"]
        begins = [word for word in words if begins_like_a_summary(word)]
        firsts = pd.Series(self._cells[range(len(cells)), self._first], dtype=object)
        self._says = cells.isin(exact).to_numpy().copy()
        self._says[range(len(cells)), self._first] = firsts.isin(begins)
        self._is_exact = cells.isin(exact).to_numpy().any(axis=1)
        self._numbers = cache(lambda n: np.array([rough_number(c) for c in self._cells[:, n]]))
        self.marked = self._says.any(axis=1)
        ordinary = self._filled[~self.marked] if not self.marked.all() else self._filled
        self._usual = ordinary.mean(axis=0) >= _USUALLY

    def is_a_marked_summary(self, position: int, block: slice, found: np.ndarray) -> bool:
        column = int(self._says[position].argmax())
        is_at_the_end = len(found) - position <= _MOST_UNMARKED and self.only_strays_follow(
            position
        )
        if self._numeric[column]:
            # "max" among the stirring speeds is a setting, in a row that is otherwise whole.
            is_a_footer = is_at_the_end and self._counts_rows(column)
            if column == self._first[position] and (self._blanks(position) or is_a_footer):
                return True
        elif (
            column == self._first[position]
            and self.lacks_conditions(position)
            and (self._is_exact[position] or is_at_the_end)
        ):
            alike = self._cells[:, column] == self._cells[position, column]
            if not self._filled[alike][:, self._usual].all(axis=1).any():
                return True
        nearest = np.arange(max(0, position - 3), position)
        blocks = [np.arange(block.start or 0, block.stop), nearest, nearest[-2:]]
        blocks += (
            [np.flatnonzero(~found[:position])] if len(found) - position <= _MOST_UNMARKED else []
        )
        return any(self.statistics_of(position, rows, exactly=False) for rows in blocks)

    def heads_the_table(self) -> bool:
        is_a_label = not self._numeric[self._says[0].argmax()]
        return bool(self.statistics_of(0, np.flatnonzero(~self.marked), exactly=is_a_label))

    def only_strays_follow(self, position: int) -> bool:
        """Tells whether the rows from here on each have a name of their own and lack a condition.

        Those of a footer do.
        """
        rest = range(position, len(self._cells))
        return all(
            self.has_a_stray_word(n)
            and (self._blanks(n) or self.marked[n] or self._numeric[self._first[n]])
            for n in rest
        )

    def by_their_word(self, found: np.ndarray) -> np.ndarray:
        """Judges whole rows as most with their word were: one may match, or fail to, by chance."""
        whole = self.marked & self._filled[:, self._usual].all(axis=1)
        words = self._cells[whole, self._says[whole].argmax(axis=1)]
        agreed = found.copy()
        agreed[whole] = pd.Series(found[whole]).groupby(words).transform("mean") > 0.5
        return agreed

    def lacks_conditions(self, position: int) -> bool:
        usual = np.delete(self._usual, self._first[position]).sum()
        return 2 * self._blanks(position) >= max(1, usual)

    def has_a_stray_word(self, position: int) -> bool:
        """Tells whether a row's first cell is text that no other row has."""
        column = self._first[position]
        cell = self._cells[position, column]
        return is_a_word(cell) and (self._cells[:, column] == cell).sum() == 1

    def is_unlike_a_run(self, position: int, above: np.ndarray) -> bool:
        """Tells whether a row has blanks, a word among numbers, or more decimals than any above."""
        row = self._cells[position]
        if self._blanks(position) or any(map(is_a_word, row[self._numeric])):
            return True
        return any(
            all(_decimals(row[n]) > 1 + _decimals(c) for c in self._cells[above[-_SAMPLE_ROWS:], n])
            for n in np.flatnonzero(self._numeric)
        )

    def statistics_of(self, position: int, rows: np.ndarray, exactly: bool) -> set[str]:
        """Returns the statistics that every number in the row is, of its column in these rows.

        A whole number may be rounded, unless `exactly`: a design's centre is near every mean.
        """
        matches, telling = set(_STATISTICS), False
        for n, cell in enumerate(self._cells[position]):
            if np.isnan(value := rough_number(cell)):
                continue
            column = self._numbers(n)[rows]
            column = column[~np.isnan(column)]
            if len(column) < 2:
                return set()
            if np.ptp(column) == 0 and value == column[0]:
                continue  # the replicates' own condition
            decimals = _decimals(cell)
            slack = max(0.51 * 10.0**-decimals * (decimals > 0 or not exactly), 1e-9 * abs(value))
            matches = {m for m in matches if abs(_STATISTICS[m](column) - value) <= slack}
            matches -= {"sum"} if value <= column.max() else set()
            telling |= np.ptp(column) > 4 * slack
            if not matches:
                return set()
        return matches if telling else set()

    def _counts_rows(self, column: int) -> bool:
        return pd.Series(self._numbers(column)).dropna().is_monotonic_increasing

    def _blanks(self, position: int) -> int:
        return int((self._usual & ~self._filled[position]).sum())


def _decimals(cell: Cell) -> int:
    """Returns the decimal place of the last digit, so 13 for 2.3358e-09."""
    digits, _, power = cell_text(cell).lower().partition("e")
    fraction = re.split(r"[.,]", f"{digits}.")[1]
    return sum(map(str.isdigit, fraction)) - (int(power) if re.fullmatch(r"[+-]?\d+", power) else 0)
