"""The runs that pin an equation's coefficients down best (D-optimality), by Fedorov's exchange.

pyDOE's own takes neither labels nor runs that were already made.
"""

import math
from itertools import product

import numpy as np
import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.models.equations.terms import Coding, Term, independent
from redoxlab.optimize.designs.factors import Factors

SPARE_RUNS = 6
_MOST_CANDIDATES = 7000
_FINE = np.linspace(-1, 1, 21)
_WORTH_ODD_LEVELS = 0.01  # as a gain in D-efficiency
_EFFORT, _STARTS = 1e9, (4, 60)
_RIDGE = 1e-6  # lets an exchange start from runs that cannot fit the equation
_ROUNDS = 6


class OptimalDesign:
    def __init__(self, factors: Factors, seed: int) -> None:
        self._factors, self._generator = factors, np.random.default_rng(seed)
        self._round = self._allowed(self._grid(3))
        levels = next((n for n in (21, 11, 5) if self._size(n) <= _MOST_CANDIDATES), 21)
        pools = [self._round, self._allowed(self._grid(levels))]
        if factors.space.constraints:  # the grids may miss a narrow region
            pools.append(factors.space.sample(_MOST_CANDIDATES // 10, seed))
        self._fine = pd.concat([own for own in pools if len(own)]).drop_duplicates()
        self.coding = Coding.of(self._fine[factors.names], {})
        if not self.coding.factors:
            raise StudyError("optimization.constraints: they leave only one setting.")

    def orders(self) -> dict[str, list[Term]]:
        """The equations that it can be planned for, the richest first."""
        own = self.coding
        pairs = [*own.linear, *own.pairs()]
        return {"quadratic": own.quadratic(), "two-factor": pairs, "linear": own.linear}

    def size_of(self, terms: list[Term], rows: pd.DataFrame | None = None) -> int:
        """How many of its coefficients the rows can tell apart, or any rows could."""
        return sum(independent(self._matrix(self._fine if rows is None else rows, terms)))

    def fits_in(self, terms: list[Term], most: int) -> bool:
        """Whether its size is at most that. With many labels, its first terms settle it sooner."""
        ends = [2**n for n in range((len(terms) - 1).bit_length() + 1)]
        return all(self.size_of(terms[:end]) <= most for end in ends)

    def runs(
        self, count: int, terms: list[Term], given: pd.DataFrame, in_a_new_block: bool = False
    ) -> pd.DataFrame:
        """So many more than those `given`. They keep to three levels if that costs little."""
        made = self._matrix(given, terms)
        if in_a_new_block:  # with a level of its own, the old runs say nothing of the intercept
            made -= made.mean(axis=0)
        known = made.T @ made + _RIDGE * np.eye(made.shape[1])
        plain, worth = self._best_of(self._round, count, terms, known)
        rows, more = self._best_of(self._fine, count, terms, known)
        rows, more = (plain, worth) if worth > more else (rows, more)
        for _ in range(_ROUNDS):
            pool = pd.concat([rows, self._allowed(self._moves(rows))])
            chosen, more = _exchange(self._matrix(pool, terms), np.arange(count), known)
            rows = pool.iloc[chosen]
        is_worth_it = (more - worth) / len(known) > _WORTH_ODD_LEVELS
        return (rows if is_worth_it else plain).reset_index(drop=True)

    def _best_of(
        self, pool: pd.DataFrame, count: int, terms: list[Term], known: np.ndarray
    ) -> tuple[pd.DataFrame, float]:
        if pool.empty:
            return pool, -np.inf
        x = self._matrix(pool, terms)
        starts = int(np.clip(_EFFORT / (x.size * count * (count + len(known))), *_STARTS))
        each = (
            _exchange(x, self._generator.integers(len(x), size=count), known) for _ in range(starts)
        )
        chosen, worth = max(each, key=lambda own: own[1])
        return pool.iloc[chosen], worth

    def _matrix(self, rows: pd.DataFrame, terms: list[Term]) -> np.ndarray:
        return self.coding.matrix(self.coding.coded(rows), terms)

    def _size(self, levels: int) -> int:
        labels = math.prod(map(len, self._factors.labels.values()))
        return labels * levels ** len(self._factors.numbers)

    def _grid(self, levels: int) -> pd.DataFrame:
        """Or a sample of it."""
        factors = self._factors
        sides = dict.fromkeys(factors.numbers, np.linspace(-1, 1, levels))
        sides |= {name: factors.levels(name) for name in factors.labels}
        if self._size(levels) <= _MOST_CANDIDATES:
            return pd.DataFrame(product(*sides.values()), columns=list(sides))
        return pd.DataFrame(
            {n: self._generator.choice(own, _MOST_CANDIDATES) for n, own in sides.items()}
        )

    def _moves(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Each run, with one number at each fine level in turn."""
        coded = self._factors.coded(rows).drop_duplicates()
        moves = [coded.assign(**{n: level}) for n in self._factors.numbers for level in _FINE]
        return pd.concat([coded, *moves])

    def _allowed(self, coded: pd.DataFrame) -> pd.DataFrame:
        rows = self._factors.rows(coded)
        return rows[self._factors.space.allows(rows)].drop_duplicates()


def _exchange(x: np.ndarray, chosen: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, float]:
    """Swap a run for a candidate as long as that raises the determinant. Also its logarithm."""
    for _ in range(10 * len(chosen)):
        weighed = x @ np.linalg.inv(known + x[chosen].T @ x[chosen])
        variance = (weighed * x).sum(axis=1)
        own = variance[chosen, None]
        gains = variance - own - own * variance + (weighed[chosen] @ x.T) ** 2
        if gains.max() < 1e-6:
            break
        run, candidate = np.unravel_index(gains.argmax(), gains.shape)
        chosen[run] = candidate
    return chosen, float(np.linalg.slogdet(known + x[chosen].T @ x[chosen])[1])
