"""Finds the factorial, fraction or orthogonal array among some points."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from redoxlab.designs.kinds import FEWEST_RUNS, Kind

DesignProposal = tuple[Kind, np.ndarray]  # with whether each point belongs to it

COMPLETE = 0.8  # of a design's points: a run may have failed
LOOSELY = 0.35  # the correlation that such a failure may leave
_FILLED = 0.88  # of a grid with more levels, where a few rows fill much of it by chance
_MOSTLY_FILLED = 0.7
_MOST_LEVELS, _MOST_ADDED = 5, 12


def grid_among(points: np.ndarray) -> DesignProposal | None:
    """Returns the kind of grid that the points form, and which of them belong to it, or None.

    The `points` are distinct, and their levels are numbered. At most a third of them were added.
    """
    stages = [(kept, _renumbered(points[kept])) for kept in _peeled(points)]
    stages = [(kept, levels) for kept, levels in stages if levels.max(axis=0).min() > 0]
    whole = _renumbered(points)
    for kept, levels in stages:
        if levels.max() < _MOST_LEVELS and (kind := _kind(levels)):
            # A well-filled grid holds an array by chance, and can show much more than that.
            is_a_grid = (~kept).sum() > 2 and _filled(whole) >= _MOSTLY_FILLED and whole.max() > 1
            return ("multilevel", np.ones(len(points), bool)) if is_a_grid else (kind, kept)
    for kept, levels in stages:
        if levels.max() == 1 and _is_nearly_orthogonal(levels):
            return _fraction(levels), kept
    return None


def _peeled(points: np.ndarray) -> Iterator[np.ndarray]:
    """Yields all points, and then drops the one that most ties the factors, again and again."""
    kept, marks = np.ones(len(points), bool), _marks(points)
    most = min(len(points) // 3, len(points) - FEWEST_RUNS, _MOST_ADDED)
    yield kept
    if points.max() >= _MOST_LEVELS + most:
        return
    for _ in range(most):
        rest = marks[kept]
        together = rest.T @ rest
        ties = [_ties(together - np.outer(point, point)) for point in rest]
        kept = kept.copy()
        kept[np.flatnonzero(kept)[np.argmin(ties)]] = False
        yield kept


def _marks(levels: np.ndarray) -> np.ndarray:
    return np.hstack([np.eye(column.max() + 1)[column] for column in levels.T])


def _ties(together: np.ndarray) -> float:
    """Returns Pearson's φ² summed over all pairs of factors, plus a constant."""
    counts = together.diagonal()
    weights = 1 / np.where(counts > 0, counts, np.inf)
    return float(weights @ together**2 @ weights - np.count_nonzero(counts))


def is_orthogonal(levels: np.ndarray) -> bool:
    marks, factors = _marks(_renumbered(levels)), levels.shape[1]
    return math.isclose(_ties(marks.T @ marks), factors * (factors - 1))


def _renumbered(points: np.ndarray) -> np.ndarray:
    return np.column_stack([np.unique(column, return_inverse=True)[1] for column in points.T])


def _filled(levels: np.ndarray) -> float:
    """Returns the share of all combinations of the levels that these points have."""
    return len(levels) / math.prod(map(int, levels.max(axis=0) + 1))


def _kind(levels: np.ndarray) -> Kind | None:
    has_two = levels.max() == 1
    if _filled(levels) >= (COMPLETE if has_two else _FILLED):
        return "factorial" if has_two else "multilevel"
    # A run that failed had the level of each factor that is now rarest.
    failed = [np.bincount(column).argmin() for column in levels.T]
    is_one_short = len(levels) > FEWEST_RUNS and is_orthogonal(np.vstack([levels, failed]))
    if not (is_orthogonal(levels) or is_one_short):
        return None
    return _fraction(levels) if has_two else "orthogonal_array"


def _is_nearly_orthogonal(levels: np.ndarray) -> bool:
    is_large = len(levels) > max(2 * FEWEST_RUNS, levels.shape[1])
    return is_large and largest_correlation(levels) <= LOOSELY


def _fraction(levels: np.ndarray) -> Kind:
    """Tells the two kinds apart: in a regular one, a product of factors is constant or balanced."""
    products = np.array([np.prod(three, axis=0) for three in combinations(2 * levels.T - 1, 3)])
    means = np.abs(products.mean(axis=1))
    is_regular = ((means < 0.18) | (means > 0.99)).all() and len(levels) not in (12, 20)
    return "fractional" if is_regular else "plackett_burman"


def largest_correlation(points: np.ndarray) -> float:
    if not np.ptp(points, axis=0).all():
        return 1.0
    return float(np.abs(np.triu(np.corrcoef(points.T), 1)).max())
