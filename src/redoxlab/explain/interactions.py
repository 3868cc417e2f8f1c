"""Finds which pairs of inputs act together, so that the effect of one depends on the other."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from redoxlab.explain.dependence import Surface, grid_of, surface_over
from redoxlab.models.fitted import TargetModel

_PAIRS_OF_ROWS = 300
_SHOWN, _POINTS, _LEVELS = 3, 12, 4
_NEGLIGIBLE = 0.01  # of the predictions' spread


@dataclass(frozen=True)
class Interactions:
    """Holds how strongly each pair of inputs acts together."""

    strengths: pd.DataFrame  # first, second and strength, the strongest first
    slices: list[Surface]  # of the strongest pairs: along one input, at a few levels of the other


def find_interactions(model: TargetModel, names: list[str], seed: int) -> Interactions:
    """Ranks pairs of inputs by the standard deviation of all that they do beyond adding up.

    Swap one input, the other, and both, between two random rows. The second difference of the
    predictions is zero where the two add up, and its mean square is four times the variance of
    every interaction that holds both (Liu and Owen 2006).
    """
    known, generator = model.inputs, np.random.default_rng(seed)
    start, other = (
        known.iloc[generator.integers(len(known), size=_PAIRS_OF_ROWS)].reset_index(drop=True)
        for _ in range(2)
    )
    pairs = list(combinations(names, 2))
    swaps = [(), *((name,) for name in names), *pairs]
    rows = pd.concat([start.assign(**{name: other[name] for name in swap}) for swap in swaps])
    rows = model.table.schema.with_properties(rows, *names)
    predicted = dict(
        zip(swaps, model.predictor.rough.unscaled.value(rows).reshape(len(swaps), -1), strict=True)
    )
    lines = []
    for first, second in pairs:
        joint = (
            predicted[first, second] - predicted[(first,)] - predicted[(second,)] + predicted[()]
        )
        strength = float(np.sqrt(np.mean(joint**2)) / 2)
        if strength > _NEGLIGIBLE * predicted[()].std():
            lines.append((first, second, strength))
    lines.sort(key=lambda line: -line[2])
    slices = [_slices(model, first, second, seed) for first, second, _ in lines[:_SHOWN]]
    return Interactions(pd.DataFrame(lines, columns=["first", "second", "strength"]), slices)


def _slices(model: TargetModel, first: str, second: str, seed: int) -> Surface:
    along, at = sorted([first, second], key=lambda name: name not in model.scales)
    levels = grid_of(model, at, _LEVELS)
    if at in model.scales:
        measured = model.inputs[at].quantile([0.15, 0.5, 0.85], interpolation="nearest")
        levels = measured.drop_duplicates() if measured.nunique() > 1 else grid_of(model, at, 2)
    points = _POINTS if along in model.scales else _LEVELS
    return surface_over(model, grid_of(model, along, points), levels.reset_index(drop=True), seed)
