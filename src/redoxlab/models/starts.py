"""The time axis of a table, and the points at which all of its curves start alike."""

import pandas as pd

from redoxlab.tables.cleaning import CleanTable
from redoxlab.tables.runs import reads_like_time

NOISE = 0.05  # of the target's range
MOST_EXCEPTIONS = 0.1  # of the starting rows


def time_column(table: CleanTable) -> str | None:
    numbers = list(table.inputs.select_dtypes("number"))
    if table.runs.time:
        return table.runs.time if table.runs.time in numbers else None
    times = [name for name in numbers if reads_like_time(name)]
    return times[0] if len(times) == 1 else None


def common_starts(table: CleanTable, y: pd.Series) -> pd.Index:
    """The rows at time or sweep zero, if they agree, as a removal of 0 or a C/C₀ of 1 does."""
    axis = time_column(table) or table.runs.axis
    if axis is None:
        return y.index[:0]
    starts = y[table.inputs.loc[y.index, axis] == 0]
    if starts.empty or len(starts) == len(y):
        return y.index[:0]
    noise = NOISE * (y.quantile(0.99) - y.quantile(0.01))
    agree = ((starts - starts.median()).abs() > noise).mean() <= MOST_EXCEPTIONS
    return starts.index if agree else y.index[:0]
