"""Partial dependence: the mean prediction when chosen inputs are set alike in every row."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from redoxlab.explain.sampling import MOST_LABELS, at_random
from redoxlab.models.fitted import TargetModel

_CURVE_POINTS, _CURVE_ROWS = 25, 100
_SURFACE_POINTS, _SURFACE_ROWS = 16, 50


@dataclass(frozen=True)
class Dependence:
    mean: pd.Series  # by the input's value
    individual: np.ndarray  # a row for each value, a column for each sampled row


@dataclass(frozen=True)
class Surface:
    x: pd.Series  # grid values, named after their input
    y: pd.Series
    z: np.ndarray  # a row for each y, a column for each x


def dependence_curves(model: TargetModel, names: list[str], seed: int) -> dict[str, Dependence]:
    rows, curves = at_random(model.inputs, _CURVE_ROWS, seed), {}
    for name in names:
        grid = grid_of(model, name, _CURVE_POINTS if name in model.scales else MOST_LABELS)
        individual = _predictions(model, grid.to_frame(), rows)
        curves[name] = Dependence(pd.Series(individual.mean(axis=1), pd.Index(grid)), individual)
    return curves


def response_surfaces(model: TargetModel, pairs: list[tuple[str, str]], seed: int) -> list[Surface]:
    grid = partial(grid_of, model, points=_SURFACE_POINTS)
    return [surface_over(model, grid(first), grid(second), seed) for first, second in pairs]


def surface_over(model: TargetModel, x: pd.Series, y: pd.Series, seed: int) -> Surface:
    settings = y.to_frame().merge(x, how="cross")
    rows = at_random(model.inputs, _SURFACE_ROWS, seed)
    means = _predictions(model, settings, rows).mean(axis=1)
    return Surface(x, y, means.reshape(len(y), len(x)))


def curves_along(model: TargetModel, name: str, points: int, rows: pd.DataFrame) -> np.ndarray:
    """Predictions with a row for each grid value of the input, and a column for each of `rows`."""
    return _predictions(model, grid_of(model, name, points).to_frame(), rows)


def grid_of(model: TargetModel, name: str, points: int) -> pd.Series:
    """Even steps over the measured range, or the most common labels."""
    if name not in model.scales:
        return pd.Series(model.inputs[name].value_counts().index[:points], name=name)
    values = model.scales[name].from_unit(np.linspace(0, 1, points))
    is_whole = model.table.schema[name].quantity == "count"
    return pd.Series(np.unique(values.round() if is_whole else values), name=name)


def _predictions(model: TargetModel, settings: pd.DataFrame, rows: pd.DataFrame) -> np.ndarray:
    every_pair = settings.merge(rows.drop(columns=settings.columns), how="cross")
    every_pair = model.table.schema.with_properties(every_pair, *settings.columns)
    return model.predict(every_pair).reshape(len(settings), len(rows))
