"""Finds the labels that do not apply beside another, as a single chamber has no membrane."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from redoxlab.optimize.space.followers import Rows
from redoxlab.schema.columns import BLANK

_BY_CHANCE = 1e-3  # that so many studies only happened not to report it
_FEWEST_STUDIES = 3


@dataclass(frozen=True)
class LeftBlank:
    """Leaves a label blank wherever the `key` has one of these levels."""

    name: str
    key: str
    levels: list[str]

    def values(self, rows: Rows, case: np.ndarray) -> Rows:
        return {self.name: np.where(np.isin(rows[self.key], self.levels), BLANK, rows[self.name])}


def left_blank(labels: pd.DataFrame, chosen: list[str], study: pd.Series) -> list[LeftBlank]:
    """Returns a rule for each `chosen` label that some level of another is never given with.

    `study` has the paper or else the run of each row, since the rows of one share their blanks.
    """
    found = []
    for name, key in product((n for n in chosen if (labels[n] == BLANK).any()), labels):
        is_blank = (labels[name] == BLANK).groupby([labels[key], study[labels.index]]).all()
        counts = is_blank.groupby(level=0).agg(["sum", "size"])
        elsewhere = (is_blank.sum() - counts["sum"] + 1) / (len(is_blank) - counts["size"] + 2)
        is_always = (counts["sum"] == counts["size"]) & (counts["size"] >= _FEWEST_STUDIES)
        levels = counts.index[is_always & (elsewhere ** counts["size"] < _BY_CHANCE)]
        if named := [level for level in levels if level != BLANK]:
            found.append(LeftBlank(name, key, named))
    return found
