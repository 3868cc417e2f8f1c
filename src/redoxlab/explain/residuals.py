"""The errors on rows that the model had not seen, and whether a source is always off."""

from dataclasses import dataclass

import pandas as pd

from redoxlab.models.comparison import Comparison
from redoxlab.tables.cleaning import CleanTable


@dataclass(frozen=True)
class Residuals:
    rows: pd.DataFrame  # measured, predicted, residual and, if the study names it, source

    @property
    def by_source(self) -> pd.DataFrame | None:
        """From the source that is most overestimated to the one most underestimated."""
        if "source" not in self.rows:
            return None
        errors = self.rows["residual"].groupby(self.rows["source"])
        columns = {
            "rows": errors.size(),
            "mean residual": errors.mean(),
            "RMSE": errors.apply(lambda own: (own**2).mean() ** 0.5),
        }
        return pd.DataFrame(columns).sort_values("mean residual")


def residuals_of(table: CleanTable, comparison: Comparison) -> Residuals:
    predicted = comparison.held_out
    measured = table.targets.loc[predicted.index, comparison.target]
    columns = {"measured": measured, "predicted": predicted, "residual": measured - predicted}
    if table.source is not None:
        columns["source"] = table.source[predicted.index]
    return Residuals(pd.DataFrame(columns).rename_axis("row"))
