"""What the table holds: summary statistics, missing values and correlations."""

from dataclasses import dataclass

import pandas as pd

from redoxlab.schema.columns import BLANK
from redoxlab.tables.cleaning import CleanTable

_NUMERIC = ["mean", "std", "min", "25%", "50%", "75%", "max"]
_COLUMNS = ["column", "role", "values", "missing", "distinct", *_NUMERIC, "most common"]


@dataclass(frozen=True)
class Description:
    frame: pd.DataFrame  # summary statistics, a row for each column
    correlations: dict[str, pd.DataFrame]  # by method


def describe_table(table: CleanTable) -> Description:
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
    return Description(statistics, {m: coded.corr(m.lower()) for m in ("Pearson", "Spearman")})
