"""How the prediction moves with an input: partial dependence, local effects, falls with time."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from redoxlab.explain.sampling import MOST_LABELS, at_random
from redoxlab.models.fitted import TargetModel

_CURVE_POINTS, _CURVE_ROWS = 25, 100
_SURFACE_POINTS, _SURFACE_ROWS = 16, 50
CORRELATED = 0.5
_BINS, _MOST_ROWS = 20, 1000
_TIMES, _CONDITIONS = 40, 200
_ROUNDING = 1e-9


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


@dataclass(frozen=True)
class LocalEffects:
    curve: pd.Series  # by the input's value, with a mean of zero over the rows
    partner: str  # the input that it moves with most
    correlation: float


def local_effects(model: TargetModel, names: list[str], seed: int) -> dict[str, LocalEffects]:
    """Accumulated local effects (Apley and Zhu 2020), for inputs that move with another.

    Partial dependence would set such an input to values that its partner rules out.
    """
    rows = at_random(model.inputs, _MOST_ROWS, seed)
    ranks = rows.select_dtypes("number").loc[:, lambda numbers: numbers.nunique() > 1].rank()
    found = {}
    for name in filter(ranks.columns.__contains__, names):
        ties = ranks.drop(columns=name).corrwith(ranks[name]).abs().to_dict()
        ties |= {own: _correlation_ratio(ranks[name], rows[own]) for own in model.table.labels}
        if ties and ties[partner := max(ties, key=ties.__getitem__)] >= CORRELATED:
            found[name] = LocalEffects(_accumulate(model, rows, name), partner, ties[partner])
    return found


def _correlation_ratio(values: pd.Series, labels: pd.Series) -> float:
    """Adjusted for the number of labels, since many would explain anything."""
    spare = len(values) - labels.nunique()
    within = ((values - values.groupby(labels).transform("mean")) ** 2).sum()
    return float(np.sqrt(max(0, 1 - within / spare / values.var()))) if spare else 0.0


def _accumulate(model: TargetModel, rows: pd.DataFrame, name: str) -> pd.Series:
    values = rows[name].to_numpy()
    edges = np.unique(np.quantile(values, np.linspace(0, 1, _BINS + 1), method="nearest"))
    upper = np.maximum(np.searchsorted(edges, values), 1)
    high, low = (model.predict(rows.assign(**{name: edges[at]})) for at in (upper, upper - 1))
    steps = pd.Series(high - low).groupby(upper).mean()
    curve = np.concatenate([[0.0], steps.cumsum()])
    return pd.Series(curve - np.interp(values, edges, curve).mean(), edges)


@dataclass(frozen=True)
class TimeCourse:
    curves: int
    times: int
    falling: int  # curves that lie below an earlier point of their own somewhere
    largest_fall: float  # in the target's units


def check_time_course(model: TargetModel, seed: int) -> TimeCourse | None:
    """Predict a grid over the measured times, for a sample of the measured conditions."""
    known, time = model.inputs, model.table.time
    start = model.training.start
    complete = 100 if start else model.table.schema[model.name].complete_removal
    if not (time and complete and (model.choice.clock or model.training.rising)):
        return None
    conditions = known[~known.assign(**{time: 0.0}).duplicated()]
    rows = at_random(conditions, _CONDITIONS, seed)
    curves = curves_along(model, time, _TIMES, rows)
    curves = model.as_modelled(rows, curves)
    falls = (np.maximum.accumulate(curves) - curves).max(axis=0)
    falls[falls < _ROUNDING * complete] = 0.0
    return TimeCourse(len(rows), len(curves), int(np.count_nonzero(falls)), float(falls.max()))
