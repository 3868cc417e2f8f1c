"""What the models expect of some settings, and what to count on if they err on the good side."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from redoxlab.models.fitted import TargetModel
from redoxlab.optimize.space.objectives import Constraint, Terms
from redoxlab.tables.quantities.electricity import Columns, Electricity

# Where the winning model and the Gaussian process differ, the truth is taken to lie halfway: a
# bump that only one of them has is likely to be noise.
WINNERS_WEIGHT = 0.5


def total(
    terms: Terms, columns: Columns, electricity: Electricity, wary: bool = False
) -> np.ndarray:
    """A weighted sum of columns and of quantities such as charge."""
    values = [
        weight * (columns[name] if name in columns else electricity.compute(name, columns, wary))
        for name, weight in terms.items()
    ]
    return sum(values[1:], values[0])


def meets(constraint: Constraint, columns: Columns, electricity: Electricity) -> np.ndarray:
    return constraint.holds({n: total({n: 1}, columns, electricity) for n in constraint.terms})


def numbers_of(rows: pd.DataFrame) -> dict[str, np.ndarray]:
    return {str(name): column.to_numpy() for name, column in rows.select_dtypes("number").items()}


@dataclass(frozen=True)
class Estimates:
    columns: dict[str, np.ndarray]  # the settings, and each target as predicted
    halfway: dict[str, np.ndarray]  # each target, between that and the Gaussian process
    doubts: dict[str, np.ndarray]  # each target's conservative low and conservative high
    electricity: Electricity
    by_an_equation: list[str]  # a design's optimum is its equation's: only constraints get margins

    def expected(self, terms: Terms) -> np.ndarray:
        return total(terms, self.columns, self.electricity)

    def consensus(self, terms: Terms, direction: int) -> np.ndarray:
        """Of the prediction and the halfway value, the one that lies less in `direction`."""
        both = direction * self.expected(terms), direction * self._halfway(terms)
        return direction * np.minimum(*both)

    def conservative(self, terms: Terms, direction: int) -> np.ndarray:
        """The halfway value less its margin."""
        doubts = {n: own for n, own in self.doubts.items() if n not in self.by_an_equation}
        margin = replace(self, doubts=doubts).margin(terms, direction)
        return self._halfway(terms) - direction * margin

    def margin(self, terms: Terms, direction: int) -> np.ndarray:
        """How far the sum may fall back from `direction`, if targets err independently."""
        columns, halfway = self.columns | self.halfway, self._halfway(terms)
        squares = np.zeros(len(halfway))
        for name, ends in self.doubts.items():
            either = total(terms, columns | {name: ends}, self.electricity, wary=True)
            squares += np.atleast_2d(direction * (halfway - either)).max(axis=0).clip(min=0) ** 2
        return np.sqrt(squares)

    def _halfway(self, terms: Terms) -> np.ndarray:
        return total(terms, self.columns | self.halfway, self.electricity, wary=True)


def estimate(
    rows: pd.DataFrame, targets: list[TargetModel], deviations: float, electricity: Electricity
) -> Estimates:
    columns, halfway, doubts = numbers_of(rows), {}, {}
    for target in targets:
        imputed = target.impute(rows)
        columns[target.name] = predicted = target.predict(imputed)
        if deviations and target.equation:
            margins = np.outer([-deviations, deviations], target.equation.standard_errors(imputed))
            margins *= target.per_point(imputed)
            doubts[target.name] = np.clip(predicted + margins, *target.limits)
        elif deviations and len(rows):
            band = target.posterior.band(imputed, deviations)
            band = np.clip(band + WINNERS_WEIGHT * (predicted - band[0]), *target.limits)
            halfway[target.name], doubts[target.name] = band[0], band[1:]
    by_an_equation = [target.name for target in targets if target.equation]
    return Estimates(columns, halfway, doubts, electricity, by_an_equation)
