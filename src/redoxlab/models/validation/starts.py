"""Finds the points at which all curves of a table start alike."""

import numpy as np
import pandas as pd

from redoxlab.tables.cleaning.clean_table import CleanTable

NOISE = 0.05  # of the target's range
MOST_EXCEPTIONS = 0.1  # of the starting rows


def common_starts(table: CleanTable, y: pd.Series) -> pd.Index:
    """Returns the rows at time or sweep zero if they agree, as a removal of 0 or C/C₀ of 1 does."""
    axis = table.time or table.runs.axis
    if axis is None:
        return y.index[:0]
    position = table.inputs.loc[y.index, axis]
    is_dark = axis == table.runs.time and -np.inf < table.schema[axis].limits[0] < 0
    starts = y[position == (position.min() if is_dark else 0)]
    if starts.empty or len(starts) == len(y):
        return y.index[:0]
    noise = NOISE * (y.quantile(0.99) - y.quantile(0.01))
    agree = ((starts - starts.median()).abs() > noise).mean() <= MOST_EXCEPTIONS
    return starts.index if agree else y.index[:0]
