"""Builds the points of the textbook designs, coded, and without their centre points."""

import numpy as np
import pandas as pd
import pydoe

from redoxlab.designs.kinds import SURFACES, TITLES, TWO_LEVELS
from redoxlab.designs.planning.arrays import orthogonal_array
from redoxlab.designs.planning.factors import Factors
from redoxlab.designs.planning.fractions import fraction, plackett_burman
from redoxlab.errors import StudyError
from redoxlab.findings import quoted
from redoxlab.study import DesignKind, Planning

_MOST_FOR_ALL_CORNERS = 8
_PLACKETT_BURMAN_RUNS = (8, 12, 16, 20, 24)
_CUBE_RUNS = {2: 4, 3: 8, 4: 16, 5: 16, 6: 32, 7: 64, 8: 64}  # the fewest with no two pairs aliased
# Box and Behnken (1960) vary these triples of factors. pyDOE would vary all pairs, in more runs.
_TRIPLES = {
    6: ["013", "124", "235", "034", "145", "025"],
    7: ["345", "056", "146", "013", "236", "024", "125"],
}


def points_of(
    kind: DesignKind, factors: Factors, asked: Planning, budget: int | None
) -> pd.DataFrame:
    """Returns the coded points. A fraction or an array is as large as the `budget` allows."""
    numbers, names = factors.numbers, [*factors.numbers, *factors.switches]
    is_screening = kind in ("fractional", "plackett_burman", "definitive")
    if is_screening and (many := [name for name in factors.labels if name not in names]):
        raise _unsuited(kind, f"takes two labels for a factor, and {quoted(many)} has more")
    if kind in SURFACES and factors.flat:
        raise _unsuited(
            kind, f"needs a middle level, and the step of {quoted(factors.flat)} has none"
        )
    if kind == "factorial":
        _check_count(kind, len(factors.names), 1, _MOST_FOR_ALL_CORNERS, "factors")
        return factors.crossed(pd.DataFrame(index=[0]))
    if kind == "orthogonal_array":
        _check_count(kind, len(factors.names), 2, 23, "factors")
        return orthogonal_array(factors, asked.levels, budget)
    if kind == "fractional":
        _check_count(kind, len(names), 3, 15, "factors")
        return pd.DataFrame(_fraction(len(names), budget), columns=names)
    if kind == "plackett_burman":
        _check_count(kind, len(names), 3, 23, "factors")
        sizes = [
            size for size in _PLACKETT_BURMAN_RUNS if len(names) < size <= max(12, 2 ** len(names))
        ]
        fitting = [size for size in sizes if size <= (budget or 12)]
        return pd.DataFrame(plackett_burman(len(names), max(fitting or sizes[:1])), columns=names)
    if kind == "definitive":
        _check_count(kind, len(numbers), 3, 22)
        # Two columns that no factor uses cost four runs, and show the scatter.
        longer = 2 * (len(names) + len(names) % 2) + 5 + bool(factors.labels)
        spare = 2 * (len(names) > 4 and (budget >= longer if budget else asked.kind is None))
        points = pydoe.definitive_screening_design(
            len(numbers), len(factors.switches), min_13=True, n_fake_factors=spare
        )
        return pd.DataFrame(points[points[:, : len(numbers)].any(axis=1)], columns=names)
    if kind == "box_behnken":
        _check_count(kind, len(numbers), 3, 7)
        return factors.crossed(pd.DataFrame(_box_behnken(len(numbers)), columns=numbers))
    _check_count(kind, len(numbers), 2, 8)
    return factors.crossed(pd.DataFrame(_composite(len(numbers), asked), columns=numbers))


def usual_centres(kind: DesignKind, factors: Factors, points: int) -> int:
    count = len(factors.numbers)
    if kind == "central_composite":
        return 5 if count == 2 else 6
    if kind == "box_behnken":
        return 3 if count <= 4 else 6
    if kind == "definitive":
        return 1 + bool(factors.labels)
    # In a small two-level design, nothing else would show the scatter.
    return 3 * (kind in TWO_LEVELS and points < 8 and count > 0 and not factors.flat)


def star(count: int, distance: float | np.ndarray) -> np.ndarray:
    return np.vstack([-np.eye(count), np.eye(count)]) * distance


def _composite(count: int, asked: Planning) -> np.ndarray:
    """Returns the rotatable design, unless its star points are to lie on the faces."""
    corners = fraction(count, _CUBE_RUNS[count])
    distance = 1.0 if asked.star_points == "face" else len(corners) ** 0.25
    points = np.vstack([corners, star(count, distance)])
    return points if asked.star_points == "outside" else points / distance


def _box_behnken(count: int) -> np.ndarray:
    if count not in _TRIPLES:
        return pydoe.bbdesign(count, center=0)
    points = np.zeros((count, 8, count))
    for square, triple in zip(points, _TRIPLES[count], strict=True):
        square[:, list(map(int, triple))] = pydoe.ff2n(3)
    return points.reshape(-1, count)


def _fraction(count: int, budget: int | None) -> np.ndarray:
    """Returns the largest within the budget or, with none, the smallest of resolution IV."""
    fewest, clear = (
        2 ** count.bit_length(),
        min(2 ** (2 * count - 1).bit_length(), 2 ** (count - 1)),
    )
    runs = max(fewest, min(2 ** (budget.bit_length() - 1), 2**count)) if budget else clear
    return fraction(count, runs)


def _check_count(
    kind: DesignKind, count: int, least: int, most: int, what: str = "numeric factors"
) -> None:
    if not least <= count <= most:
        raise _unsuited(kind, f"takes {least} to {most} {what}, and the study has {count}")


def _unsuited(kind: DesignKind, why: str) -> StudyError:
    return StudyError(f"design.kind: {TITLES[kind]} {why}. Name no kind, and one is chosen.")
