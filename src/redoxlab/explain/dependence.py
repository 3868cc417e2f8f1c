"""Partial dependence: the mean prediction when chosen inputs are set alike in every row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.models.fitted import TargetModel

_CURVE_POINTS, _CURVE_ROWS = 25, 100
_SURFACE_POINTS, _SURFACE_ROWS = 16, 50


@dataclass(frozen=True)
class Surface:
    x: pd.Series  # grid values, named after their input
    y: pd.Series
    z: np.ndarray  # a row for each y, a column for each x


def dependence_curve(model: TargetModel, name: str, seed: int) -> pd.Series:
    if name in model.domain.labels:
        grid = pd.Series(model.domain.labels[name], name=name)
    else:
        grid = _grid(model, name, _CURVE_POINTS)
    means = _mean_predictions(model, grid.to_frame(), _CURVE_ROWS, seed)
    return pd.Series(means, pd.Index(grid), name=model.name)


def response_surface(model: TargetModel, first: str, second: str, seed: int) -> Surface:
    x, y = _grid(model, first, _SURFACE_POINTS), _grid(model, second, _SURFACE_POINTS)
    settings = pd.DataFrame({first: np.tile(x, len(y)), second: np.repeat(y.to_numpy(), len(x))})
    means = _mean_predictions(model, settings, _SURFACE_ROWS, seed)
    return Surface(x, y, means.reshape(len(y), len(x)))


def curves_along(model: TargetModel, name: str, points: int, rows: pd.DataFrame) -> np.ndarray:
    """Predictions with a row for each grid value of the input, and a column for each of `rows`."""
    return _predictions(model, _grid(model, name, points).to_frame(), rows)


def _grid(model: TargetModel, name: str, points: int) -> pd.Series:
    units = np.linspace(0, 1, points)
    return pd.Series(np.unique(model.domain.scales[name].from_unit(units)), name=name)


def _mean_predictions(
    model: TargetModel, settings: pd.DataFrame, most_rows: int, seed: int
) -> np.ndarray:
    known = model.training.inputs
    rows = known.sample(min(most_rows, len(known)), random_state=seed)
    return _predictions(model, settings, rows).mean(axis=1)


def _predictions(model: TargetModel, settings: pd.DataFrame, rows: pd.DataFrame) -> np.ndarray:
    every_pair = settings.merge(rows.drop(columns=settings.columns), how="cross")
    return model.predict(every_pair).reshape(len(settings), len(rows))
