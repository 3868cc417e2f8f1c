"""The points that a measured curve is drawn through."""

import pandas as pd

from redoxlab.models.fitted import TargetModel
from redoxlab.tables.physical import impossible_rows


def sound_rows(model: TargetModel) -> pd.Index:
    """Neither impossible nor a slip. What the three-sigma rule flags is mostly meant, and stays."""
    if model.cleaning.outliers == "slips":
        return model.training.y.index
    table, limits = model.table, model.training.limits
    y = table.targets[model.name].dropna()
    found = impossible_rows(
        table.inputs.loc[y.index], y, table.schema, table.runs, table.time, limits
    )
    return y.index.difference([row for finding in found for row in finding.rows])
