"""Finds how a prediction moves with an input: partial dependence, local effects, falls in time.

All three are read from one set of curves, along which a sample of the rows is moved.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from redoxlab.explain.sampling import MOST_LABELS, at_random
from redoxlab.models.fitted import TargetModel

_CURVE_POINTS, _CURVE_ROWS = 21, 100
_SURFACE_POINTS, _SURFACE_ROWS = 14, 24
CORRELATED = 0.5
_NEAREST_SHARE = 1 / 15  # of the rows, which speak for one step of a curve
_ROUNDING = 1e-9


@dataclass(frozen=True)
class LocalEffects:
    """Holds the accumulated local effects of an input that moves with another."""

    curve: pd.Series  # by the input's value, with a mean of zero over the rows
    partner: str  # the input that it moves with most
    correlation: float


@dataclass(frozen=True)
class TimeCourse:
    """Holds predicted curves along time, and how far any of them falls."""

    curves: int
    times: int
    falling: int  # curves that lie below an earlier point of their own somewhere
    largest_fall: float  # in points of removal


@dataclass(frozen=True)
class Dependence:
    """Holds the partial dependence of a target on one input."""

    mean: pd.Series  # by the input's value
    individual: np.ndarray  # a row for each value, a column for each sampled row
    local_effects: LocalEffects | None  # for a number that moves with another input
    time_course: TimeCourse | None  # for a removal along time


@dataclass(frozen=True)
class Surface:
    """Holds the mean prediction on a grid of two inputs."""

    x: pd.Series  # grid values, named after their input
    y: pd.Series
    z: np.ndarray  # a row for each y, a column for each x


def dependence_curves(model: TargetModel, names: list[str], seed: int) -> dict[str, Dependence]:
    rows, curves = at_random(model.inputs, _CURVE_ROWS, seed), {}
    for name in names:
        grid = grid_of(model, name, _CURVE_POINTS if name in model.scales else MOST_LABELS)
        individual = _predictions(model, grid.to_frame(), rows)
        is_along_time = name == model.table.time and (model.choice.clock or model.training.rising)
        curves[name] = Dependence(
            pd.Series(individual.mean(axis=1), pd.Index(grid)),
            individual,
            _local_effects(model, grid, rows[name], individual) if name in model.scales else None,
            _time_course(model, rows, individual) if is_along_time else None,
        )
    return curves


def response_surfaces(model: TargetModel, pairs: list[tuple[str, str]], seed: int) -> list[Surface]:
    grid = partial(grid_of, model, points=_SURFACE_POINTS)
    return [surface_over(model, grid(first), grid(second), seed) for first, second in pairs]


def surface_over(model: TargetModel, x: pd.Series, y: pd.Series, seed: int) -> Surface:
    rows = at_random(model.inputs, _SURFACE_ROWS, seed)
    means = _predictions(model, y.to_frame().merge(x, how="cross"), rows).mean(axis=1)
    return Surface(x, y, means.reshape(len(y), len(x)))


def grid_of(model: TargetModel, name: str, points: int) -> pd.Series:
    """Returns even steps over the measured range, or the most common labels."""
    if name not in model.scales:
        return pd.Series(model.inputs[name].value_counts().index[:points], name=name)
    values = model.scales[name].from_unit(np.linspace(0, 1, points))
    is_whole = model.table.schema[name].quantity == "count"
    return pd.Series(np.unique(values.round() if is_whole else values), name=name)


def _predictions(model: TargetModel, settings: pd.DataFrame, rows: pd.DataFrame) -> np.ndarray:
    """Returns a row of predictions for each setting, by the rough predictor unless time moves."""
    every_pair = settings.merge(rows.drop(columns=settings.columns), how="cross")
    every_pair = model.table.schema.with_properties(every_pair, *settings.columns)
    # Only along time does the rough predictor look different.
    predictor = model.predictor if model.table.time in settings else model.predictor.rough
    return predictor.unscaled.value(every_pair).reshape(len(settings), len(rows))


def _local_effects(
    model: TargetModel, grid: pd.Series, values: pd.Series, curves: np.ndarray
) -> LocalEffects | None:
    """Accumulates local effects (Apley and Zhu 2020), for an input that moves with another.

    Partial dependence would set such an input to values that its partner rules out. So each step
    is taken from the curves of the rows that really lie near it.
    """
    known, name = model.inputs, str(grid.name)
    ranks = known.select_dtypes("number").loc[:, lambda numbers: numbers.nunique() > 1].rank()
    if name not in ranks:
        return None
    ties = ranks.drop(columns=name).corrwith(ranks[name]).abs().to_dict()
    ties |= {label: _correlation_ratio(ranks[name], known[label]) for label in model.table.labels}
    if not ties or ties[partner := max(ties, key=ties.__getitem__)] < CORRELATED:
        return None
    edges, places = (model.scales[name].warp(numbers) for numbers in (grid, values))
    gaps = np.abs((edges[1:] + edges[:-1])[:, None] / 2 - places)
    is_near = gaps <= np.quantile(gaps, _NEAREST_SHARE, axis=1, keepdims=True)
    curve = np.append(0, np.diff(curves, axis=0).mean(axis=1, where=is_near).cumsum())
    centred = curve - np.interp(known[name], grid, curve).mean()
    return LocalEffects(pd.Series(centred, grid.to_numpy()), partner, ties[partner])


def _correlation_ratio(values: pd.Series, labels: pd.Series) -> float:
    """Returns the correlation ratio, adjusted for the count of labels: many explain anything."""
    spare = len(values) - labels.nunique()
    within = ((values - values.groupby(labels).transform("mean")) ** 2).sum()
    return float(np.sqrt(max(0, 1 - within / spare / values.var()))) if spare else 0.0


def _time_course(model: TargetModel, rows: pd.DataFrame, curves: np.ndarray) -> TimeCourse:
    removals = model.training.transform.to_modelled(rows, curves)
    falls = (np.maximum.accumulate(removals) - removals).max(axis=0)
    falls[falls < _ROUNDING * removals.max()] = 0.0
    return TimeCourse(len(rows), len(curves), int(np.count_nonzero(falls)), float(falls.max()))
