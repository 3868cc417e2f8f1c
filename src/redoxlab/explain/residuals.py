"""The errors on rows that the model had not seen, and whether a source is always off."""

import pandas as pd

from redoxlab.models.search.comparison import Comparison
from redoxlab.tables.cleaning.clean_table import CleanTable


def find_residuals(table: CleanTable, comparisons: dict[str, Comparison]) -> pd.DataFrame:
    """By target and row: measured, predicted, residual and, if the table has one, source."""
    parts = {}
    for name, comparison in comparisons.items():
        predicted = comparison.held_out
        measured = table.targets.loc[predicted.index, name]
        columns = {"measured": measured, "predicted": predicted, "residual": measured - predicted}
        sources = {} if table.source is None else {"source": table.source[predicted.index]}
        parts[name] = pd.DataFrame(columns | sources)
    return pd.concat(parts, names=["target", "row"]).reset_index()


def by_source(residuals: pd.DataFrame) -> pd.DataFrame:
    """Of one target, from the source that is most overestimated to the one most underestimated."""
    errors = residuals["residual"].groupby(residuals["source"])
    columns = {
        "rows": errors.size(),
        "mean residual": errors.mean(),
        "RMSE": errors.apply(lambda own: (own**2).mean() ** 0.5),
    }
    return pd.DataFrame(columns).sort_values("mean residual")
