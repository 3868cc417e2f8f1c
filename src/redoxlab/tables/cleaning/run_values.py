"""Gives one value for each run. Its readings are not independent, so a test must not count them."""

import pandas as pd

from redoxlab.schema.groups import numbered
from redoxlab.schema.runs import ON_SCHEDULE
from redoxlab.tables.cleaning.clean_table import CleanTable


def run_values(
    table: CleanTable, rows: pd.DataFrame, y: pd.Series
) -> tuple[pd.DataFrame, pd.Series]:
    """Returns each under its first row. Of curves, give the rows of one point on the axis."""
    if table.runs.method != "run column":
        return rows, y
    run = numbered(table.runs.number[y.index], rows)
    is_first = ~run.duplicated()
    return rows[is_first], y.groupby(run).transform("mean")[is_first]


def shared_points(table: CleanTable) -> list[float]:
    """Returns where on their axis nearly all curves were sampled, in order."""
    run = table.runs.number
    counts = run.groupby(table.inputs[table.runs.axis]).nunique()
    return counts.index[counts >= ON_SCHEDULE * run.nunique()].tolist()
