"""Estimates what some settings give, and what to count on if the models err on the good side."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from redoxlab.models.forecast import Forecast
from redoxlab.models.predictor import Predictor
from redoxlab.optimize.space.objectives import Objective, SumLimit, Terms
from redoxlab.tables.quantities.electricity import Columns, Electricity, numbers_of


def total(
    terms: Terms, columns: Columns, electricity: Electricity, wary: bool = False
) -> np.ndarray:
    """Returns a weighted sum of columns and of quantities such as charge."""
    values = [
        weight * (columns[name] if name in columns else electricity.compute(name, columns, wary))
        for name, weight in terms.items()
    ]
    return sum(values[1:], values[0])


def meets(constraint: SumLimit, columns: Columns, electricity: Electricity) -> np.ndarray:
    return constraint.holds({n: total({n: 1}, columns, electricity) for n in constraint.terms})


@dataclass(frozen=True)
class Estimates:
    """Holds the forecasts of every target at some settings."""

    columns: dict[str, np.ndarray]  # the settings, and each target as predicted
    forecasts: dict[str, Forecast]
    deviations: float  # how far a conservative estimate lies from the prediction
    electricity: Electricity

    def expected(self, terms: Terms) -> np.ndarray:
        return total(terms, self.columns, self.electricity)

    def conservative(
        self, terms: Terms, direction: int, doubted: list[str], of_a_run: bool = False
    ) -> np.ndarray:
        """Takes the sum back from `direction`, as far as the `doubted` targets may err apart.

        That is by the doubt of their mean or, `of_a_run`, by the scatter of a new measurement too.
        """
        centre = total(terms, self.columns, self.electricity, wary=True)
        squares, shares = np.zeros(len(centre)), ndtr([-self.deviations, self.deviations])
        for name in doubted if self.deviations else []:
            ends = self.forecasts[name].quantiles(shares, of_the_mean=not of_a_run)
            either = total(terms, self.columns | {name: ends}, self.electricity, wary=True)
            squares += np.atleast_2d(direction * (centre - either)).max(axis=0).clip(min=0) ** 2
        return centre - direction * np.sqrt(squares)

    def at_worst(self, objective: Objective, doubted: list[str], of_a_run: bool) -> np.ndarray:
        if objective.aim is None:
            return self.conservative(objective.terms, objective.direction, doubted, of_a_run)
        low, high = (self.conservative(objective.terms, s, doubted, of_a_run) for s in (1, -1))
        return np.where(objective.merit(low) < objective.merit(high), low, high)

    def at_best(self, objective: Objective, doubted: list[str]) -> np.ndarray:
        """Returns the best that a new run may give."""
        low, high = (self.conservative(objective.terms, side, doubted, True) for side in (1, -1))
        wanted = objective.direction * np.inf if objective.aim is None else objective.aim
        return np.clip(wanted, low, high)


def estimate(
    rows: pd.DataFrame, predictors: list[Predictor], deviations: float, electricity: Electricity
) -> Estimates:
    # Advice for another rig states its assumptions, and is not hedged against them.
    forecasts = {
        predictor.name: replace(predictor.forecast(rows, is_bare=not deviations), assumed=0.0)
        for predictor in predictors
    }
    columns = numbers_of(rows) | {name: forecast.value for name, forecast in forecasts.items()}
    return Estimates(columns, forecasts, deviations, electricity)
