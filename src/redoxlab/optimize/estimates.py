"""What the models expect of some settings, and what to count on if they err on the good side."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from redoxlab.models.predictor import Predictor
from redoxlab.optimize.space.objectives import Constraint, Terms
from redoxlab.tables.quantities.electricity import Columns, Electricity


def total(
    terms: Terms, columns: Columns, electricity: Electricity, wary: bool = False
) -> np.ndarray:
    """Returns a weighted sum of columns and of quantities such as charge."""
    values = [
        weight * (columns[name] if name in columns else electricity.compute(name, columns, wary))
        for name, weight in terms.items()
    ]
    return sum(values[1:], values[0])


def meets(constraint: Constraint, columns: Columns, electricity: Electricity) -> np.ndarray:
    return constraint.holds({n: total({n: 1}, columns, electricity) for n in constraint.terms})


def numbers_of(rows: pd.DataFrame) -> dict[str, np.ndarray]:
    return {str(n): column.to_numpy() for n, column in rows.items() if column.dtype.kind in "fiu"}


@dataclass(frozen=True)
class Estimates:
    columns: dict[str, np.ndarray]  # the settings, and each target as predicted
    ends: dict[str, np.ndarray]  # each target's conservative low and conservative high
    electricity: Electricity

    def expected(self, terms: Terms) -> np.ndarray:
        return total(terms, self.columns, self.electricity)

    def conservative(
        self, terms: Terms, direction: int, doubted: list[str], times: float = 1
    ) -> np.ndarray:
        """Takes the sum back from `direction`, as far as the `doubted` targets may err apart."""
        centre = total(terms, self.columns, self.electricity, wary=True)
        squares = np.zeros(len(centre))
        for name in doubted:
            either = total(terms, self.columns | {name: self.ends[name]}, self.electricity, True)
            squares += np.atleast_2d(direction * (centre - either)).max(axis=0).clip(min=0) ** 2
        return centre - direction * times * np.sqrt(squares)


def estimate(
    rows: pd.DataFrame, predictors: list[Predictor], deviations: float, electricity: Electricity
) -> Estimates:
    columns, ends, shares = numbers_of(rows), {}, ndtr([0, -deviations, deviations])
    for predictor in predictors:
        band = predictor.quantiles(predictor.impute(rows), shares, of_the_mean=True)
        columns[predictor.name], ends[predictor.name] = band[0], band[1:]
    return Estimates(columns, ends, electricity)
