"""Recognise a designed experiment by where its runs lie."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from redoxlab.schema.groups import numbered
from redoxlab.schema.runs import CURVE_POINTS, curve_sizes
from redoxlab.study import DesignKind

Kind = Literal[DesignKind, "multilevel", "orthogonal_array", "one_at_a_time", "balanced"]

TITLES: dict[Kind, str] = {
    "factorial": "a two-level full factorial design",
    "fractional": "a two-level fractional factorial design",
    "plackett_burman": "a Plackett-Burman design",
    "definitive": "a definitive screening design",
    "central_composite": "a central composite design",
    "box_behnken": "a Box-Behnken design",
    "optimal": "a D-optimal design",
    "space_filling": "a space-filling design",
    "multilevel": "a full factorial design",
    "orthogonal_array": "an orthogonal array",
    "one_at_a_time": "a one-factor-at-a-time design",
    "balanced": "a response-surface design",
}
TWO_LEVELS: tuple[Kind, ...] = ("factorial", "fractional", "plackett_burman")
_SURFACES: tuple[Kind, ...] = ("central_composite", "box_behnken", "definitive")
FEWEST_RUNS, _MOST_RUNS = 5, 300
ON_SCHEDULE = 0.8  # the share of the curves that a sampling time must have
_MOST_LEVELS, _MOST_GRID_LEVELS = 7, 5
_COMPLETE = 0.8  # of a design's points: a run may have failed
_UNCORRELATED, _LOOSELY = 0.15, 0.35
_EVENLY = 0.6  # a label's rarest level against its commonest
_AT_THE_ENDS = 0.55  # of an optimal design's settings


@dataclass(frozen=True)
class Design:
    kind: Kind
    factors: list[str]
    coding: dict[str, tuple[float, float]]  # for each number, the values that count as -1 and 1
    further: tuple[int, ...]  # rows that were added later, as to confirm an optimum
    is_made_for_an_equation: bool  # so that another model has little more to find


def recognise(runs: pd.DataFrame, stated: pd.Series | None = None) -> Design | None:
    """`runs` has the settings of each. `stated` is the kind that a run sheet gives for its own."""
    runs = runs.loc[:, runs.nunique() > 1]
    if not (FEWEST_RUNS <= len(runs) <= _MOST_RUNS and runs.shape[1]):
        return None
    if stated is not None and len(own := stated.index.intersection(runs.index)) >= FEWEST_RUNS:
        return _design(stated[own[-1]], runs, runs.loc[own])
    whole = runs.dropna()
    if runs.shape[1] < 2 or len(whole) < max(FEWEST_RUNS, len(runs) - 1):
        return None
    if kind := _classical(whole) or _crossed(whole):
        return _design(kind, whole, whole)
    if whole[: len(whole) // 2].nunique().max() <= _MOST_GRID_LEVELS:
        for count in range(len(whole) - 1, max(7, len(whole) // 2), -1):
            kind = _classical(whole[:count])
            if kind in _SURFACES or (kind in TWO_LEVELS and 3 * count >= 2 * len(whole)):
                return _design(kind, whole, whole[:count])
    return _design("balanced", whole, whole) if _is_balanced(whole) else None


def is_a_factor(axis: str, rows: pd.DataFrame, stated: pd.Series | None, doubted: bool) -> bool:
    """Whether rows that line up along the axis are separate runs of a design.

    Three times at every setting may be either. With `doubted`, their order decides.
    """
    position, others = rows[axis], rows.drop(columns=axis)
    if others.shape[1] == 0:
        return False
    setting = numbered(others)
    sizes = curve_sizes(setting, position)
    long = sizes.index if position.min() == 0 else sizes.index[sizes > CURVE_POINTS]
    if setting.isin(long).mean() > 0.5 or not (design := recognise(rows, stated)):
        return False
    in_turn = (setting == setting.shift()) & (position > position.shift())
    is_classical = design.kind in _SURFACES
    return is_classical or not (doubted and in_turn.mean() > 0.6)


def _design(kind: Kind, runs: pd.DataFrame, planned: pd.DataFrame) -> Design:
    numbers = planned.select_dtypes("number")
    if kind == "central_composite":  # as the textbooks do, by its corners
        corners = numbers[_signs(numbers).all(axis=1)]
        numbers = corners if (corners.nunique() > 1).all() else numbers
    coding = {name: (float(own.min()), float(own.max())) for name, own in numbers.items()}
    further = tuple(map(int, runs.index.difference(planned.index)))
    is_dense = kind == "multilevel" and planned.select_dtypes("number").nunique().max() > 3
    suits = not (is_dense or kind == "space_filling" or 2 * len(further) > len(planned))
    factors = [str(name) for name in planned if planned[name].nunique() > 1]
    return Design(kind, factors, {n: coding[n] for n in factors if n in coding}, further, suits)


def _signs(numbers: pd.DataFrame) -> pd.DataFrame:
    """Of the numbers that have a middle level: below it, on it or above it."""
    signs = {}
    for name, column in numbers.items():
        if len(levels := np.unique(column)) > 2:
            middle = np.median(levels) if len(levels) % 2 else column.quantile(0.5, "nearest")
            signs[name] = np.sign(column - middle)
    return pd.DataFrame(signs, numbers.index)


def _classical(runs: pd.DataFrame) -> Kind | None:
    levels = runs.nunique()
    if levels.max() > _MOST_GRID_LEVELS or (levels > 1).sum() < 2:
        return None
    runs = runs.loc[:, levels > 1]
    signs = _signs(runs.select_dtypes("number"))
    count, moved = signs.shape[1], signs.abs().sum(axis=1)
    corners = runs[moved == count]
    if moved.isin([0, count]).all() and (corners.nunique() == 2).all() and count != 1:
        return _two_levels(corners) if levels.max() <= 3 else None
    if count < 2 or not (moved == 0).any() or _largest_correlation(signs) > _LOOSELY:
        return None
    others = (own.value_counts(normalize=True) for name, own in runs.items() if name not in signs)
    if any(shares.min() < _COMPLETE * shares.mean() for shares in others):
        return None
    distinct = signs.drop_duplicates()
    points = distinct.abs().sum(axis=1).value_counts().drop(0)
    if set(points.index) == {1, count} and (corners[signs.columns].nunique() == 2).all():
        is_a_grid = (
            count == 2 and levels[signs.columns].max() == 3 and runs.value_counts().nunique() == 1
        )
        stars = runs.loc[moved == 1, signs.columns].nunique().max()
        is_whole = points[1] >= 2 * count - 1 and points[count] > count and stars <= 3
        return "central_composite" if is_whole and not is_a_grid else None
    if count < 3 or levels[signs.columns].max() > 3:
        return None
    edges = {2: 2 * count * (count - 1), 3: 8 * count, 4: 12 * count}
    if len(points) == 1 and points.iloc[0] >= _COMPLETE * edges.get(points.index[0], math.inf):
        return "box_behnken"
    is_folded = len(distinct.merge(-distinct)) >= _COMPLETE * len(distinct)
    if set(points.index) <= {count - 1, count} and is_folded:
        return "definitive" if 2 * count - 1 <= points.get(count - 1, 0) <= 2 * count else None
    return None


def _two_levels(corners: pd.DataFrame) -> Kind | None:
    coded = corners.drop_duplicates().apply(lambda own: 2.0 * pd.factorize(own)[0] - 1)
    points, factors = coded.shape
    if points <= factors or _largest_correlation(coded) > (_LOOSELY if points >= 7 else 0.01):
        return None
    if points >= _COMPLETE * 2**factors:
        return "factorial"
    # In a regular fraction, a product of factors is either the same throughout or balanced.
    means = np.abs([np.prod(three, axis=0).mean() for three in combinations(coded.T.to_numpy(), 3)])
    is_regular = ((means < 0.18) | (means > 0.99)).all() and points not in (12, 20)
    return "fractional" if is_regular else "plackett_burman"


def _crossed(runs: pd.DataFrame) -> Kind | None:
    levels, distinct = runs.nunique(), runs.drop_duplicates()
    if (distinct != runs.mode().iloc[0]).sum(axis=1).max() == 1:
        return "one_at_a_time"
    if levels.max() > _MOST_GRID_LEVELS:
        return None
    if len(distinct) >= 0.9 * math.prod(levels):
        return "multilevel"
    pairs = (pd.crosstab(distinct[a], distinct[b]).to_numpy() for a, b in combinations(runs, 2))
    is_orthogonal = all(np.linalg.matrix_rank(counts) == 1 for counts in pairs)
    return "orthogonal_array" if is_orthogonal else None


def _is_balanced(runs: pd.DataFrame) -> bool:
    """Just enough runs for a quadratic, placed as an optimal or a Doehlert design places them."""
    numbers = runs.select_dtypes("number")
    count, levels = numbers.shape[1], numbers.nunique()
    terms = 1 + math.comb(count + 1, 2) + (levels > 2).sum()
    terms += (runs.select_dtypes(exclude="number").nunique() - 1).sum()
    if count < 2 or not (terms <= len(runs.drop_duplicates()) and len(runs) <= 2 * terms + 4):
        return False
    tried = (own.value_counts() for _, own in runs.select_dtypes(exclude="number").items())
    if any(len(own) > _MOST_GRID_LEVELS or own.min() < _EVENLY * own.max() for own in tried):
        return False
    tie = _largest_correlation(numbers)
    is_centred = (_signs(numbers) == 0).all(axis=1).sum() > 1 and levels.min() > 2
    at_the_ends = ((numbers == numbers.min()) | (numbers == numbers.max())).mean(axis=None)
    is_a_shell = is_centred and levels.max() <= _MOST_LEVELS and tie <= _UNCORRELATED
    return bool(is_a_shell or (at_the_ends >= _AT_THE_ENDS and tie <= _LOOSELY))


def _largest_correlation(numbers: pd.DataFrame) -> float:
    return float(np.abs(np.triu(numbers.corr().fillna(1), 1)).max())
