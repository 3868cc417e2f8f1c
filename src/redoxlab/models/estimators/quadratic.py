"""The second-order polynomial of response-surface methodology."""

from collections.abc import Sequence
from itertools import combinations
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from redoxlab.errors import Unsupported

Term = tuple[int, ...]  # the encoded columns that are multiplied; none for the intercept

_SPARE_ROWS = 2
_MOST_TERMS = 500


class Quadratic(RegressorMixin, BaseEstimator):
    """Numbers enter coded to -1..1, with products and squares. A label shifts the surface.

    Takes numbers first and then one-hot labels; `label_columns` counts the user's columns.
    """

    def __init__(self, label_columns: Sequence[int] = ()) -> None:
        self.label_columns = label_columns

    def fit(self, x: np.ndarray, y: np.ndarray) -> Self:
        x, y = validate_data(self, x, y, dtype=float, y_numeric=True, ensure_min_samples=2)
        self.numbers_ = numbers = min(self.label_columns, default=x.shape[1])
        is_number = np.arange(x.shape[1]) < numbers
        low, high = x.min(axis=0), x.max(axis=0)
        self.centres_ = np.where(is_number, (low + high) / 2, 0.0)
        self.half_ranges_ = np.where(is_number & (high > low), (high - low) / 2, 1.0)
        levels = [len(np.unique(column)) for column in x.T[:numbers]]
        factors = [column for column in range(numbers) if levels[column] > 1]
        terms: list[Term] = [
            (),
            *((column,) for column in factors),
            # Backwards, so that the first label is the one left out as the reference.
            *((column,) for column in reversed(range(numbers, x.shape[1]))),
            *combinations(factors, 2),
            *((column, column) for column in factors if levels[column] > 2),
        ]
        count = len(terms) - len(self.label_columns)
        if count > _MOST_TERMS:
            raise Unsupported(f"it would have {count} terms, and may have {_MOST_TERMS}.")
        if len(y) < count + _SPARE_ROWS:
            raise Unsupported(
                f"its {count} terms need {count + _SPARE_ROWS} training rows in every fold, "
                f"and one has {len(y)}."
            )
        told_apart = independent(self._columns(x, terms))
        self.terms_ = [term for term, kept in zip(terms, told_apart, strict=True) if kept]
        self.aliased_ = [term for term in terms if term not in self.terms_]
        self.coefficients_ = np.linalg.lstsq(self.design(x), y)[0]
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        return self.design(validate_data(self, x, reset=False)) @ self.coefficients_

    def design(self, x: np.ndarray) -> np.ndarray:
        """A column for each of `terms_`."""
        return self._columns(x, self.terms_)

    def _columns(self, x: np.ndarray, terms: list[Term]) -> np.ndarray:
        coded = (x - self.centres_) / self.half_ranges_
        return np.column_stack([coded[:, list(term)].prod(axis=1) for term in terms])


def independent(columns: np.ndarray) -> list[bool]:
    """Which columns are no combination of those before them."""
    basis = np.empty((len(columns), 0))
    kept = []
    for column in columns.T:
        rest = column - basis @ (basis.T @ column)
        rest -= basis @ (basis.T @ rest)  # a second pass takes out the first one's rounding
        size = np.linalg.norm(rest)
        kept.append(bool(size > 1e-7 * np.linalg.norm(column)))
        if kept[-1]:
            basis = np.column_stack([basis, rest / size])
    return kept
