"""Fits an equation to some runs, with the statistics of ordinary least squares.

A selection of terms fits thousands of these, many with no spare degree of freedom, so it is plain
NumPy. The tests hold it to statsmodels.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import fdtrc, stdtrit

from redoxlab.designs.terms import Coded, Coding, Term, independent

_ROUNDING = 1e-20  # as a share of the total sum of squares
_MUCH_MISFIT = 0.02  # likewise. Very close repeats make the least misfit significant
_PLAINLY = 0.01  # as a p value


class SumOfSquares(NamedTuple):
    """Holds a sum of squares, and its degrees of freedom."""

    total: float
    df: float

    @property
    def mean(self) -> float:
        return self.total / self.df if self.df else np.nan

    def test(self, error: "SumOfSquares") -> tuple[float, float]:
        """Returns F and p, which are NaN where there is nothing to test or to test against."""
        if not (self.df and error.df and error.total):
            return np.nan, np.nan
        f = self.mean / error.mean
        return f, float(fdtrc(self.df, error.df, f))

    def margin(self, unscaled_variance: Any, coverage: float) -> Any:
        """Returns half the width of an interval, with this as the error."""
        return stdtrit(self.df, (1 + coverage) / 2) * np.sqrt(self.mean * unscaled_variance)

    def less(self, other: "SumOfSquares") -> "SumOfSquares":
        return SumOfSquares(max(0.0, self.total - other.total), self.df - other.df)


class Equation:
    """Holds an equation that is fitted to some runs by least squares.

    A column that the runs cannot tell from those before it is left out, as `aliased`.
    """

    def __init__(
        self, coding: Coding, terms: list[Term], coded: Coded, y: np.ndarray | None = None
    ) -> None:
        """Fits the terms to `y`.

        Without `y`, it only tells what the runs can estimate, and how well.
        """
        y = np.zeros(len(coded[coding.factors[0]])) if y is None else y
        self.coding, self.coded, self.y, self._asked = coding, coded, y, terms
        term_parts = [(term, part) for term in terms for part in coding.parts(term)]
        columns = coding.matrix(coded, terms)
        self._kept = np.array(independent(columns))
        self.owners = [term for (term, _), kept in zip(term_parts, self._kept, strict=True) if kept]
        self.parts = [part for (_, part), kept in zip(term_parts, self._kept, strict=True) if kept]
        self.aliased = [part for _, part in term_parts if part not in self.parts]
        self.terms, self.x = list(dict.fromkeys(self.owners)), columns[:, self._kept]
        q, r = np.linalg.qr(self.x)
        root = np.linalg.inv(r)
        self.coefficients, self.unscaled = root @ (q.T @ y), root @ root.T
        self._basis, self.squares_in_turn = q, (q.T @ y) ** 2
        self.leverage, self.residuals = (q**2).sum(axis=1), y - q @ (q.T @ y)
        self.total = SumOfSquares(float(((y - y.mean()) ** 2).sum()), len(y) - 1)
        left = float(self.residuals @ self.residuals)
        is_exact = left <= _ROUNDING * (self.total.total or y @ y)
        self.residual = SumOfSquares(0.0 if is_exact else left, len(y) - len(self.parts))

    def with_terms(self, terms: list[Term]) -> "Equation":
        return Equation(self.coding, terms, self.coded, self.y)

    def with_result(self, y: np.ndarray) -> "Equation":
        return Equation(self.coding, self._asked, self.coded, y)

    def residual_with(self, term: Term, most_inflation: float) -> SumOfSquares:
        """Returns the residual with one more term. An aliased one leaves no degree of freedom."""
        columns = self.coding.columns(self.coded, term)
        rest, sizes = np.linalg.qr(columns - self._basis @ (self._basis.T @ columns))
        spreads = len(columns) * columns.var(axis=0)
        if not spreads.all() or (most_inflation * sizes.diagonal() ** 2 < spreads).any():
            return SumOfSquares(0, 0)
        return self.residual.less(
            SumOfSquares(float(((self.y @ rest) ** 2).sum()), columns.shape[1])
        )

    def coefficient(self, term: Term) -> float:
        return float(self.coefficients[self.owners.index(term)])

    def on(self, runs: np.ndarray) -> "Equation":
        coded = {name: values[runs] for name, values in self.coded.items()}
        return Equation(self.coding, self._asked, coded, self.y[runs])

    def with_plain_labels(self) -> "Equation":
        """Returns the same surface, in which a label counts 1 if it is so and 0 if not."""
        coded = dict(self.coded)
        for name in self.coding.labels:
            middle, half = self.coding.middle_and_half(name)
            coded[name] = (coded[name] * half + middle).round(12)
        return Equation(replace(self.coding, is_centred=False), self._asked, coded, self.y)

    def matrix(self, coded: Coded) -> np.ndarray:
        return self.coding.matrix(coded, self._asked)[:, self._kept]

    def predict(self, rows: Any) -> np.ndarray:
        return self.matrix(self.coding.coded(rows)) @ self.coefficients

    def unscaled_variance(self, rows: Any) -> np.ndarray:
        """Returns that of the predicted mean, where one run's is 1."""
        x = self.matrix(self.coding.coded(rows))
        return ((x @ self.unscaled) * x).sum(axis=1)

    def lost_without(self, *terms: Term) -> SumOfSquares:
        """Returns the sum of squares of type III."""
        at = [position for position, owner in enumerate(self.owners) if owner in terms]
        sizes, unscaled = self.coefficients[at], self.unscaled[np.ix_(at, at)]
        return SumOfSquares(float(sizes @ np.linalg.solve(unscaled, sizes)), len(at))

    @property
    def effects(self) -> list[Term]:
        return [term for term in self.terms if term not in self.coding.base]

    @property
    def p(self) -> float:
        """Tests all the factors' terms together, with no credit for the blocks."""
        return self.lost_without(*self.effects).test(self.residual)[1]

    @cached_property
    def pure_error(self) -> SumOfSquares:
        """Returns the scatter among runs with the same settings in the same block."""
        settings = np.hstack(list(self.coded.values())).round(9) + 0.0
        same = np.unique(settings, axis=0, return_inverse=True)[1].ravel()
        means = np.bincount(same, self.y) / np.bincount(same)
        squares = float(((self.y - means[same]) ** 2).sum())
        return SumOfSquares(
            squares * (squares > _ROUNDING * self.total.total), len(same) - len(means)
        )

    @property
    def lack_of_fit_p(self) -> float:
        return self.residual.less(self.pure_error).test(self.pure_error)[1]

    @property
    def plainly_lacks_fit(self) -> bool:
        """Tells whether its residual is so much misfit that no test against it means anything."""
        misfit = self.residual.less(self.pure_error).total
        return self.lack_of_fit_p < _PLAINLY and misfit > _MUCH_MISFIT * self.total.total

    @property
    def r2(self) -> float:
        return 1 - self.residual.total / self.total.total

    @property
    def adjusted_r2(self) -> float:
        return 1 - self.residual.mean / self.total.mean

    @property
    def predicted_r2(self) -> float:
        """Returns 1 - PRESS / SST, or NaN if some run cannot be predicted from the others."""
        if self.leverage.max() > 1 - 1e-9:
            return np.nan
        return float(1 - ((self.residuals / (1 - self.leverage)) ** 2).sum() / self.total.total)
