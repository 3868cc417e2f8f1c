"""Shows the model around one set of conditions: along one or two inputs, and its nearest runs."""

import pandas as pd

from redoxlab.explain.dependence import grid_of
from redoxlab.explain.sampling import MOST_LABELS
from redoxlab.models.fitted import FittedModel

_ALONG_A_CURVE, _ALONG_A_SIDE = 40, 16
_NEAREST = 4


def slice_through(model: FittedModel, point: pd.DataFrame, moved: list[str]) -> pd.DataFrame:
    """Returns the moved inputs and the predictions, on a grid that spans the rows and the point."""
    guide, grid = next(iter(model.targets.values())), pd.DataFrame(index=[0])
    for name in moved:
        count = _ALONG_A_SIDE if moved[1:] else _ALONG_A_CURVE
        values = grid_of(guide, name, count if name in guide.scales else MOST_LABELS)
        values = pd.concat([values, point[name].dropna()]).drop_duplicates().sort_values()
        grid = grid.merge(values.to_frame(), how="cross")
    rows = grid.merge(point.drop(columns=moved), how="cross")
    return grid.join(model.predict(model.table.schema.with_properties(rows, *moved)))


def nearest_runs(model: FittedModel, point: pd.DataFrame) -> pd.DataFrame:
    """Returns the nearest row of each of the nearest runs, with its inputs and its results."""
    guide, table = next(iter(model.targets.values())).predictor, model.table
    rows = pd.Index(guide.neighbours(point, None)[0])
    return table.frame.loc[rows[~table.runs.number[rows].duplicated()][:_NEAREST]]


def measured_on(model: FittedModel, point: pd.DataFrame, moved: list[str]) -> pd.DataFrame:
    """Returns the rows in the slice, which differ from the point in the moved inputs alone."""
    schema, rows = model.table.schema, model.table.frame.loc[model.trained_on]
    rows = model.table.apparatus.completed(rows)
    following = [column.name for name in moved for column in schema.properties_of(name)]
    held = point.iloc[0].drop([*moved, *following]).dropna()
    return rows[(rows[held.index] == held).all(axis=1)]
