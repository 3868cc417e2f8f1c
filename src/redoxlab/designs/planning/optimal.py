"""Finds the runs that pin an equation's coefficients down best (D-optimality).

It works by coordinate exchange. pyDOE's own takes neither labels nor runs that were already made.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from redoxlab.designs.planning.factors import Factors
from redoxlab.designs.support import SPARE_FOR_LABELS
from redoxlab.designs.terms import Coding, Term, independent
from redoxlab.errors import StudyError

SPARE_RUNS = 6
_MOST_CANDIDATES = 3000
_MOST_SHARED = 400  # of those, which any run may jump to
_FINE = 0.1  # the least move off the three levels, coded
_WORTH_ODD_LEVELS = 0.01  # as a gain in D-efficiency
_WORTH_A_PASS = 3e-4  # likewise
_EFFORT, _MOST_STARTS = 1.5e6, 40  # the first in cells of all starts' moves
_RIDGE = 1e-6  # lets an exchange start from runs that cannot fit the equation

Moves = Callable[[np.ndarray, float], list[np.ndarray]]  # from a number's values and its step


def _to_other_levels(values: np.ndarray, step: float) -> list[np.ndarray]:
    return [(values.round() + turn) % 3 - 1 for turn in (0, 2)]


def _by_a_step(values: np.ndarray, step: float) -> list[np.ndarray]:
    return [(values + side * max(step, _FINE)).clip(-1, 1) for side in (-1, 1)]


@dataclass(frozen=True)
class _Goal:
    terms: list[Term]
    known: np.ndarray  # the information of the runs that were made


class OptimalDesign:
    """Searches for a D-optimal design.

    Its points are coded, and indexed by (start, run, factor).
    """

    def __init__(self, factors: Factors, seed: int) -> None:
        self._factors, self._generator = factors, np.random.default_rng(seed)
        self._free = [*factors.numbers, *factors.labels]
        self._round = self._grid(3)
        levels = next((n for n in (21, 11, 5) if self._size(n) <= _MOST_CANDIDATES), 21)
        pools = [self._round, self._grid(levels)]
        if factors.is_constrained:  # the grids may miss a narrow region
            pools.append(factors.coded(factors.sample(_MOST_SHARED, seed))[self._free].to_numpy())
        self._fine = np.unique(np.vstack(pools), axis=0)
        self._any_rows = self._rows(self._fine)
        self.coding = Coding.of(self._any_rows[factors.names], {})
        if not self.coding.factors:
            raise StudyError("optimization.constraints: they leave only one setting.")

    def size_of(self, terms: list[Term], rows: pd.DataFrame | None = None) -> int:
        """Counts the coefficients that the rows can tell apart, or that any rows could."""
        return sum(independent(self._matrix(self._any_rows if rows is None else rows, terms)))

    def richest(self, count: int) -> list[Term] | None:
        """Returns the equation that the analysis will fit to so many runs, or None if too few."""
        coding, crossed = self.coding, self.coding.quadratic(with_labels=True)
        if self._factors.labels and coding.size(crossed) + SPARE_FOR_LABELS <= count:
            return crossed
        orders = coding.quadratic(), [*coding.linear, *coding.pairs()], coding.linear
        return next((terms for terms in orders if self.size_of(terms) <= count), None)

    def runs(
        self, count: int, terms: list[Term], given: pd.DataFrame, block: pd.Series | None = None
    ) -> pd.DataFrame:
        """Returns so many more than those `given`, at three levels if that costs little.

        If those have a `block`, the new ones form another.
        """
        made = pd.DataFrame(self._matrix(given, terms))
        if block is not None:  # a block has a level of its own, and says nothing of the intercept
            made -= made.groupby(block.to_numpy()).transform("mean")
        goal = _Goal(terms, (made.T @ made).to_numpy() + _RIDGE * np.eye(made.shape[1]))
        starts = int(
            np.clip(_EFFORT / (2 * count * len(self._free) * made.shape[1]), 1, _MOST_STARTS)
        )
        pool = self._round if len(self._round) else self._fine
        points = self._generator.choice(pool, (starts, count))
        plain, worth = self._exchanged(points, goal, _to_other_levels, pool)
        fine, more = self._exchanged(plain[: 1 + starts // 4], goal, _by_a_step, self._fine)
        return self._rows((fine if more - worth > _WORTH_ODD_LEVELS else plain)[0])

    def _exchanged(
        self, points: np.ndarray, goal: _Goal, moves: Moves, pool: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """Returns the improved starts, best first, and the logarithm of the best's D-efficiency."""
        points, worth, size = points.copy(), np.full(len(points), -np.inf), len(goal.known)
        # Moves of one factor cannot follow a constraint, and a small grid is cheap to search.
        count = _MOST_SHARED * (self._factors.is_constrained or len(pool) <= _MOST_SHARED)
        while True:
            x = self._terms_at(points, goal.terms)[0]
            information = goal.known + x.mT @ x
            before, worth = worth, np.linalg.slogdet(information)[1] / size
            if (worth - before).max() < _WORTH_A_PASS:
                return points[np.argsort(-worth, kind="stable")], float(worth.max())
            shared = self._generator.permutation(pool)[:count]
            moved = self._moved(points, moves)
            candidates, is_allowed = self._terms_at(moved, goal.terms)
            others = self._terms_at(shared, goal.terms)[0] if count else np.empty((0, size))
            inverse = np.linalg.inv(information)
            for run in range(points.shape[1]):
                options = np.hstack(
                    [
                        candidates[:, run] * is_allowed[:, run, :, None],
                        np.tile(others, (len(x), 1, 1)),
                    ]
                )
                for start, choice in _swap_best(inverse, x[:, run], options):
                    points[start, run] = np.vstack([moved[start, run], shared])[choice]

    def _moved(self, points: np.ndarray, moves: Moves) -> np.ndarray:
        """Returns each run with one factor changed, by (start, run, move, factor)."""
        factors, moved = self._factors, []
        for at, name in enumerate(self._free):
            is_a_label = name in factors.labels
            for value in (
                factors.levels(name) if is_a_label else moves(points[..., at], factors.steps[name])
            ):
                moved.append(points.copy())
                moved[-1][..., at] = value
        return np.stack(moved, axis=2)

    def _terms_at(self, points: np.ndarray, terms: list[Term]) -> tuple[np.ndarray, np.ndarray]:
        """Returns the columns of the terms, and which points meet the constraints."""
        rows, shape = self._rows(points), points.shape[:-1]
        return self._matrix(rows, terms).reshape(*shape, -1), self._factors.allows(rows).reshape(
            shape
        )

    def _rows(self, points: np.ndarray) -> pd.DataFrame:
        flat = points.reshape(-1, len(self._free))
        return self._factors.rows(pd.DataFrame(flat, columns=self._free))

    def _matrix(self, rows: pd.DataFrame, terms: list[Term]) -> np.ndarray:
        return self.coding.matrix(self.coding.coded(rows), terms)

    def _size(self, levels: int) -> int:
        labels = math.prod(map(len, self._factors.labels.values()))
        return labels * levels ** len(self._factors.numbers)

    def _grid(self, levels: int) -> np.ndarray:
        """Returns the allowed points of a grid or, if that is large, of a sample of it."""
        factors = self._factors
        sides = [np.linspace(-1, 1, levels)] * len(factors.numbers)
        sides += [factors.levels(name) for name in factors.labels]
        if self._size(levels) <= _MOST_CANDIDATES:
            grid = np.array(list(product(*sides)))
        else:
            grid = np.column_stack([self._generator.choice(s, _MOST_CANDIDATES) for s in sides])
        return grid[factors.allows(self._rows(grid))]


def _swap_best(
    inverse: np.ndarray, run: np.ndarray, candidates: np.ndarray
) -> list[tuple[int, int]]:
    """Swaps the run of each start for the candidate that raises the determinant most, if one does.

    It updates the inverse of each start's information in place, and returns the swaps.
    """
    weighed = candidates @ inverse
    variance, shared = (weighed * candidates).sum(axis=2), (weighed @ run[..., None])[..., 0]
    leverage = (run[:, None] @ inverse @ run[..., None])[:, 0]
    gains = variance - leverage - leverage * variance + shared**2
    starts = np.flatnonzero(gains.max(axis=1) > 1e-6)
    choices = gains[starts].argmax(axis=1)
    for sign, rows in [(1, candidates[starts, choices]), (-1, run[starts])]:
        pull = inverse[starts] @ rows[..., None]
        inverse[starts] -= pull * (pull.mT / (sign + rows[:, None] @ pull))
    return list(zip(starts, choices, strict=True))
