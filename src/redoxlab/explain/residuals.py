"""Finds the errors on rows that the model had not seen, and whether a source is always off."""

import pandas as pd

from redoxlab.models.search.comparison import Comparison
from redoxlab.tables.cleaning.clean_table import CleanTable


def find_residuals(table: CleanTable, comparisons: dict[str, Comparison]) -> pd.DataFrame:
    """Returns by target and row the measured and predicted value, the residual and any source."""
    parts = {}
    for name, comparison in comparisons.items():
        predicted = comparison.held_out
        measured = table.targets.loc[predicted.index, name]
        columns = {"measured": measured, "predicted": predicted, "residual": measured - predicted}
        sources = {} if table.source is None else {"source": table.source[predicted.index]}
        parts[name] = pd.DataFrame(columns | sources)
    return pd.concat(parts, names=["target", "row"]).reset_index()


def by_source(residuals: pd.DataFrame) -> pd.DataFrame:
    """Sums up one target's residuals by source, from the most overestimated to the least."""
    errors = residuals["residual"].groupby(residuals["source"])
    columns = {
        "rows": errors.size(),
        "mean residual": errors.mean(),
        "RMSE": errors.apply(lambda residual: (residual**2).mean() ** 0.5),
    }
    return pd.DataFrame(columns).sort_values("mean residual")
