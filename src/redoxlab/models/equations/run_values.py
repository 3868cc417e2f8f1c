"""One value for each run. Its readings are not independent, so a test must not count them."""

import pandas as pd

from redoxlab.schema.groups import numbered
from redoxlab.tables.cleaning.clean_table import CleanTable

_SHARED = 0.9  # of the runs


def run_values(
    table: CleanTable, rows: pd.DataFrame, y: pd.Series
) -> tuple[pd.DataFrame, pd.Series]:
    """Each under its first row. Of curves, the rows must be those of one point on the axis."""
    if table.runs.method != "run column":
        return rows, y
    run = numbered(table.runs.number[y.index], rows)
    is_first = ~run.duplicated()
    return rows[is_first], y.groupby(run).transform("mean")[is_first]


def last_shared_point(table: CleanTable, rows: pd.DataFrame) -> float | None:
    """The furthest along the axis at which nearly every curve was sampled, but for its start."""
    run, position = table.runs.number[rows.index], rows[table.runs.axis]
    counts = run.groupby(position).nunique()
    shared = counts.index[(counts >= _SHARED * run.nunique()) & (counts.index > position.min())]
    return float(shared.max()) if len(shared) else None
