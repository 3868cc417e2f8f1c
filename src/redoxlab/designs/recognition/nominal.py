"""Finds the levels that a table's runs were meant to have."""

import numpy as np
import pandas as pd

_MOST_OFF, _USUALLY_OFF = 0.11, 0.03  # as shares of a column's range


def at_nominal_levels(runs: pd.DataFrame) -> pd.DataFrame:
    """Moves each number to a commoner one close by. A setting that was repeated is meant."""
    meant, is_repeated = runs.copy(), runs.duplicated(keep=False)
    for name, column in runs.select_dtypes("number").items():
        span, levels = np.ptp(column), list[float]()
        counts = column[~runs.duplicated()].value_counts().sort_index()
        for value in counts.sort_values(ascending=False, kind="stable").index:
            if all(abs(value - level) > _MOST_OFF * span for level in levels):
                levels.append(value)
        nearest = np.abs(column.to_numpy()[:, None] - levels).argmin(axis=1)
        # Where most runs hit their level exactly, a repeated setting beside it was meant.
        usual = column.groupby(nearest).transform(_usual)
        is_meant = is_repeated & (
            column.groupby(nearest).transform(lambda v: (v == _usual(v)).mean()) >= 0.5
        )
        moved = usual.mask(is_meant, column)
        # Numbers that fill their range would all find a level, and mean none.
        if (moved - column).abs().mean() <= _USUALLY_OFF * span:
            meant[name] = moved
    return meant


def _usual(values: pd.Series) -> float:
    commonest = values.mode()
    return float(commonest.iloc[(len(commonest) - 1) // 2])
