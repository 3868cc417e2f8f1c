"""The points that a measured curve is drawn through."""

import pandas as pd

from redoxlab.chemistry.limits import complete_removal
from redoxlab.models.fitted import TargetModel
from redoxlab.tables.physical import impossible_rows


def sound_rows(model: TargetModel) -> pd.Index:
    """Neither impossible nor a slip. What the three-sigma rule flags is mostly meant, and stays."""
    if model.cleaning.outliers == "slips":
        return model.training.y.index
    table, limits = model.table, model.training.limits
    y = table.targets[model.name].dropna()
    is_removal = bool(complete_removal(model.name, table.target_settings[model.name], limits))
    found = impossible_rows(table.inputs.loc[y.index], y, table.runs, limits, is_removal)
    return y.index.difference([row for finding in found for row in finding.rows])
