"""Recognises a designed experiment by where its runs lie, in whatever order they stand."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from redoxlab.designs.kinds import FEWEST_RUNS, GRIDS, SURFACES, TWO_LEVELS, Kind, RecognisedDesign
from redoxlab.designs.recognition.centred import centred_among
from redoxlab.designs.recognition.grids import (
    LOOSELY,
    DesignProposal,
    grid_among,
    is_orthogonal,
    largest_correlation,
)
from redoxlab.designs.recognition.mixtures import mixture_among, parts_among
from redoxlab.designs.recognition.nominal import at_nominal_levels
from redoxlab.study import MOST_RUNS

_MOST_LEVELS, _MOST_LABELS = 7, 5
_OFF_CENTRE = 0.17  # of a range: 45 is the nearest step to the middle of 25 and 55
_WIDE = 20  # as a ratio of levels. A narrower range is analysed as the textbooks do
_UNCORRELATED = 0.15
_EVENLY = 0.6  # a label's rarest level against its commonest
_AT_THE_ENDS = 0.55  # of an optimal design's settings
_MOST_FOR_AN_EQUATION = 3  # levels of a grid
_MOST_BLENDS = 3  # for each term of the special cubic. More can show a shape that it cannot follow


def recognise(runs: pd.DataFrame, stated: pd.Series | None = None) -> RecognisedDesign | None:
    """Returns the design that the settings of the runs form, or None.

    `stated` is the kind that a run sheet gives for its own runs.
    """
    runs = runs.loc[:, runs.nunique() > 1]
    if not (FEWEST_RUNS <= len(runs) <= MOST_RUNS and runs.shape[1]):
        return None
    whole = runs.dropna()
    parts = parts_among(whole)
    if stated is not None and len(rows := stated.index.intersection(runs.index)) >= FEWEST_RUNS:
        return _design(stated[rows[-1]], runs, runs.index.isin(rows), parts)
    if runs.shape[1] < 2 or len(whole) < max(FEWEST_RUNS, len(runs) - 1):
        return None
    if parts:
        found = mixture_among(whole[parts].to_numpy(float))
        if found and found[1].mean() > 0.5:
            return _design(found[0], whole, found[1], parts)
    designs = list(_textbook_designs(whole))
    if all(design.further for design in designs):
        meant = at_nominal_levels(whole)
        designs += [] if meant.equals(whole) else _textbook_designs(meant)
    best = min(designs, key=lambda design: len(design.further), default=None)
    # A Doehlert or an optimal design may hold a factorial, with several points beside it.
    if best and (
        best.kind not in TWO_LEVELS or len(whole.loc[list(best.further)].drop_duplicates()) < 2
    ):
        return best
    distinct = whole.drop_duplicates()
    new_levels = np.sum([whole[n].map(distinct[n].value_counts()) == 1 for n in whole], axis=0)
    for is_planned in (new_levels < 2, np.ones(len(whole), bool)):
        if is_planned.mean() > 0.7 and _is_balanced(whole[is_planned]):
            return _design("balanced", whole, is_planned, parts)
    return best


def as_stated(kind: Kind, runs: pd.DataFrame) -> RecognisedDesign:
    """Returns a design of this kind that has all the runs."""
    runs = runs.loc[:, runs.nunique() > 1]
    return _design(kind, runs, np.ones(len(runs), bool), parts_among(runs))


def _textbook_designs(runs: pd.DataFrame) -> Iterator[RecognisedDesign]:
    levels = np.column_stack([pd.factorize(runs[name], sort=True)[0] for name in runs])
    points, point, repeats = np.unique(levels, axis=0, return_inverse=True, return_counts=True)
    usual = [np.bincount(column).argmax() for column in levels.T]
    if len(runs) > FEWEST_RUNS and (points != usual).sum(axis=1).max() == 1:
        yield _design("one_at_a_time", runs, np.ones(len(runs), bool))
        return
    is_a_number = runs.columns.isin(runs.select_dtypes("number"))
    found: list[DesignProposal] = list(centred_among(points, repeats, is_a_number))
    if grid := grid_among(points):
        # Three levels of two factors are a composite design only if its centre is repeated.
        if grid[0] == "multilevel" and repeats.max() > repeats.min():
            found.append(grid)
        else:
            is_an_array = grid[0] == "orthogonal_array"
            found = [grid, *(f for f in found if not (is_an_array and f[0] == "central_composite"))]
    for kind, is_planned in found:
        if is_planned.mean() > (0.5 if kind in SURFACES else 0.66):
            is_extra = _is_an_extra_repeat(points, is_planned, is_a_number, point.ravel())
            is_in_design = is_planned[point.ravel()]
            # A few columns of a Plackett-Burman design repeat some points, and need those repeats.
            is_extra &= not is_orthogonal(levels[is_in_design])
            if kind in TWO_LEVELS:
                is_in_design &= ~_is_off_centre(runs.loc[:, is_a_number], is_in_design)
            yield _design(kind, runs, is_in_design & ~is_extra)


def _is_off_centre(numbers: pd.DataFrame, is_planned: np.ndarray) -> np.ndarray:
    """Tells which runs lie between the corners, but far from their middle on either scale."""
    low, high = numbers[is_planned].min(), numbers[is_planned].max()
    shares = (numbers - low) / (high - low)
    logarithms = np.log(numbers.where(numbers > 0) / low.where(low > 0)) / np.log(
        high.where(low > 0) / low.where(low > 0)
    )
    is_fine = (
        shares.isin([0, 1])
        | ((shares - 0.5).abs() <= _OFF_CENTRE)
        | ((logarithms - 0.5).abs() <= _OFF_CENTRE / 3)
    )
    return ~is_fine.all(axis=1).to_numpy()


def _is_an_extra_repeat(
    points: np.ndarray, is_planned: np.ndarray, is_a_number: np.ndarray, point: np.ndarray
) -> np.ndarray:
    """Tells which runs repeat a point more often than the design does. Only its centre may."""
    numbers = points[:, is_a_number]
    low, high = numbers[is_planned].min(axis=0), numbers[is_planned].max(axis=0)
    has_a_middle = np.array([len(set(column)) > 2 for column in numbers[is_planned].T], bool)
    middle = np.median(numbers[is_planned], axis=0)
    is_centre = ((numbers == middle) & (low < middle) & (middle < high))[:, has_a_middle].all(1)
    is_centre &= has_a_middle.any()
    usual = np.quantile(np.bincount(point)[is_planned & ~is_centre], 0.75, method="lower")
    return (pd.Series(point).groupby(point).cumcount().to_numpy() >= usual) & ~is_centre[point]


def _design(
    kind: Kind, runs: pd.DataFrame, is_planned: np.ndarray, parts: list[str] | None = None
) -> RecognisedDesign:
    planned = runs[is_planned]
    factors = [str(name) for name in planned if planned[name].nunique() > 1]
    numbers = cube = planned[factors].select_dtypes("number")
    if kind == "central_composite":  # as the textbooks do, it is coded by its corners
        curved = numbers.loc[:, numbers.nunique() > 2]
        centre = curved.drop_duplicates().quantile(0.5, interpolation="nearest")
        corners = numbers[(curved != centre).all(axis=1)]
        cube = corners if (corners.nunique() > 1).all() else numbers
    points = len(planned.drop_duplicates())
    is_dense = kind == "multilevel" and numbers.nunique().max() > _MOST_FOR_AN_EQUATION
    if parts:
        cubic = sum(math.comb(len(parts), order) for order in (1, 2, 3))
        is_dense = len(planned[parts].drop_duplicates()) > _MOST_BLENDS * cubic
    is_outgrown = 2 * len(runs.drop_duplicates()) > 3 * points
    has_levels = kind in (*GRIDS, *SURFACES)
    return RecognisedDesign(
        kind,
        factors,
        {name: (float(values.min()), float(values.max())) for name, values in cube.items()},
        tuple(map(int, runs.index[~is_planned])),
        not (is_dense or is_outgrown or kind == "space_filling"),
        {n: np.unique(values.dropna()).tolist() for n, values in numbers.items() if has_levels},
        tuple(parts or ()),
        logarithmic=tuple(n for n, values in numbers.items() if _is_logarithmic(values.dropna())),
    )


def _is_logarithmic(values: pd.Series) -> bool:
    """Tells whether the levels, such as 0.1, 1 and 10, lie evenly on a log scale alone."""
    levels = np.unique(values)
    if len(levels) < 3 or levels[0] <= 0 or levels[-1] < _WIDE * levels[0]:
        return False
    plain, logged = (
        abs((scaled.mean() - scaled[0]) / np.ptp(scaled) - 0.5)
        for scaled in (levels, np.log(levels))
    )
    return bool(logged < plain / 3)


def _is_balanced(runs: pd.DataFrame) -> bool:
    """Tells whether just enough runs for a quadratic lie as in an optimal or a Doehlert design."""
    numbers, labels = runs.select_dtypes("number"), runs.select_dtypes(exclude="number")
    count, levels = numbers.shape[1], numbers.nunique()
    terms = 1 + math.comb(count + 1, 2) + (levels > 2).sum() + (labels.nunique() - 1).sum()
    if count < 2 or not (terms <= len(runs.drop_duplicates()) and len(runs) <= 2 * terms + 4):
        return False
    tried = (column.value_counts() for _, column in labels.items())
    if any(len(counts) > _MOST_LABELS or counts.min() < _EVENLY * counts.max() for counts in tried):
        return False
    coded = 2 * (numbers.rank(method="dense") - 1) / (levels - 1) - 1  # on any scale
    if coded.mean().abs().max() > LOOSELY:  # the runs of a campaign crowd towards the better end
        return False
    tie = largest_correlation(numbers.to_numpy(float))
    is_centred = (numbers == numbers.median()).all(axis=1).any() and levels.min() > 2
    at_the_ends = coded.abs().eq(1).mean(axis=None)
    is_a_shell = is_centred and levels.max() <= _MOST_LEVELS and tie <= _UNCORRELATED
    return bool(is_a_shell or (at_the_ends >= _AT_THE_ENDS and tie <= LOOSELY))
