"""Rows of totals and averages, which are no experiments."""

import re

import numpy as np
import pandas as pd

from redoxlab.tables.grids import Cell
from redoxlab.tables.labels import label_texts
from redoxlab.tables.numbers import cell_text, possible_values

_WORD = re.compile(
    r"((grand |sub|overall )?(totals?|sum|mean|average|avg)|median|min(imum)?|max(imum)?"
    r"|sd|std|stdev|standard)\.?( ?(values?|dev(iation)?|error))?[.:]?",
    re.IGNORECASE,
)
_RARE = 0.1  # of the rows
_LONGEST_BLOCK = 100
_FEWEST_ABOVE, _MOST_UNMARKED = 4, 3


def summary_rows(cells: pd.DataFrame) -> pd.Index:
    """Those that say so, unless the word is a label like any other, and last rows that add up."""
    filled = (cells != "").to_numpy()
    first = label_texts(pd.Series(cells.to_numpy()[range(len(cells)), filled.argmax(axis=1)]))
    exact = first.str.fullmatch(_WORD).to_numpy()
    begins = first.str.match(rf"(?i:{_WORD.pattern})(?!\w)").to_numpy()
    rare = (first.map(first.value_counts()) <= max(1, _RARE * len(cells))).to_numpy()
    counts = pd.Series(filled.sum(axis=1))
    sparse = (counts < counts[~begins].median()).to_numpy()
    found, start = np.zeros(len(cells), bool), 0
    for position in np.flatnonzero(begins).tolist():
        signs = int(exact[position]) + int(rare[position]) + int(sparse[position])
        block = cells.iloc[max(start, position - _LONGEST_BLOCK) : position]
        found[position] = position > 0 and (signs > 1 or _adds_up(cells.iloc[position], block))
        start = position + 1 if found[position] else start
    for position in np.flatnonzero(~found)[_FEWEST_ABOVE:][-_MOST_UNMARKED:]:
        found[position] = _adds_up(cells.iloc[position], cells.iloc[:position][~found[:position]])
    return cells.index[found]


def _adds_up(row: pd.Series, above: pd.DataFrame) -> bool:
    """Whether each of the row's numbers is its column's sum, or each is the mean."""
    verdicts = []
    for name, cell in row.items():
        if np.isnan(value := _number(cell)):
            continue
        column = above[name].map(_number).astype(float).dropna()
        if len(column) < 2:
            return False
        decimals = len(re.split(r"[.,]", f"{cell_text(cell)}.")[1])
        # A whole number must be exact: the centre of a design is near the mean of every column.
        slack = max(0.51 * 10.0**-decimals * (decimals > 0), 1e-9 * abs(value))
        is_sum = value > column.max() and abs(value - column.sum()) <= slack
        verdicts.append((is_sum, abs(value - column.mean()) <= slack, column.nunique() > 1))
        if not (verdicts[-1][0] or verdicts[-1][1]):
            return False
    sums, means, varied = zip(*verdicts, strict=True) if verdicts else ([], [], [])
    return any(varied) and (all(sums) or (all(means) and len(means) > 1))


def _number(cell: Cell) -> float:
    return cell if isinstance(cell, float) else next(iter(possible_values(cell)), np.nan)
