"""Describes what the table holds: summary statistics, missing values and correlations."""

import pandas as pd

from redoxlab.schema.columns import BLANK
from redoxlab.tables.cleaning.clean_table import CleanTable

CORRELATIONS = ("Pearson", "Spearman")
_NUMERIC = ["mean", "std", "min", "25%", "50%", "75%", "max"]
_COLUMNS = ["column", "role", "values", "missing", "distinct", *_NUMERIC, "most common"]


def describe_table(table: CleanTable) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Returns a row of statistics for each column, and the correlations by method and column."""
    frame = table.frame
    rows = []
    coded = frame.copy()
    for name, column in frame.items():
        numeric = pd.api.types.is_float_dtype(column)
        known = column.dropna() if numeric else column[column != BLANK]
        row = {
            "column": name,
            "role": "target" if name in table.targets else "input",
            "values": len(known),
            "missing": len(column) - len(known),
            "distinct": known.nunique(),
        }
        if numeric:
            row |= known.describe()[_NUMERIC].to_dict()
        else:
            row["most common"] = known.mode().get(0)
            coded[name] = pd.Series(pd.factorize(known, sort=True)[0], known.index, dtype=float)
        rows.append(row)
    statistics = pd.DataFrame(rows, columns=_COLUMNS).rename(
        columns={"std": "std. dev.", "50%": "median"}
    )
    return statistics, pd.concat({method: coded.corr(method.lower()) for method in CORRELATIONS})
