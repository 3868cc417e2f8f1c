"""Gives a trained model's say in a batch: its optimum, its limits, and which runs have a chance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.models.predictor import Predictor
from redoxlab.models.uncertainty.held_out import NORMAL_REACH
from redoxlab.optimize.estimates import estimate, meets, total
from redoxlab.optimize.evidence import qualified_rows
from redoxlab.optimize.space.objectives import Objective, SumLimit, names_in
from redoxlab.optimize.space.plan import Plan
from redoxlab.optimize.space.search_space import Case
from redoxlab.tables.quantities.electricity import numbers_of

_MOST_RIVALS = 200


@dataclass(frozen=True)
class Advisor:
    """Judges proposed runs by the trained model."""

    plan: Plan
    predictors: dict[str, Predictor]  # of the targets that can be predicted
    objectives: list[Objective]  # none if the batch only explores
    limits: list[SumLimit]  # on those targets
    advised: pd.DataFrame  # the optima and the front, which meet the limits
    to_confirm: pd.DataFrame  # the optimum that the report leads with, unless it was run

    def passes(self, rows: pd.DataFrame) -> np.ndarray:
        """Tells which rows the model expects to meet every limit."""
        plan, predictors = self.plan, self._behind([], self.limits)
        columns = numbers_of(rows) | {
            predictor.name: predictor.value(rows) for predictor in predictors
        }
        met = [meets(limit, columns, plan.electricity) for limit in self.limits]
        return np.logical_and.reduce([np.ones(len(rows), bool), *met])

    def bar(self, case: Case) -> np.ndarray:
        """Returns the merits to beat, by objective and measured row. A freak reading is none."""
        rows = qualified_rows(self.plan, list(self.predictors.values()), case)
        columns, electricity = numbers_of(rows), self.plan.electricity
        read = np.array([o.merit(total(o.terms, columns, electricity)) for o in self.objectives])
        best = np.argsort(-read[0], kind="stable")[:_MOST_RIVALS]
        best = best[np.isfinite(read[:, best]).all(axis=0)]
        return np.minimum(
            read[:, best], self._merits_at_best(rows.iloc[best][list(self.plan.conditions)])
        )

    def have_a_chance(self, rows: pd.DataFrame, bar: np.ndarray) -> np.ndarray:
        """Tells which rows no measured one beats even at the good end of their interval."""
        is_beaten = np.all(bar[:, None, :] > self._merits_at_best(rows)[:, :, None], axis=0)
        return ~np.any(is_beaten, axis=1)

    def _merits_at_best(self, rows: pd.DataFrame) -> np.ndarray:
        predictors = self._behind(self.objectives, [])
        estimates = estimate(rows, predictors, NORMAL_REACH, self.plan.electricity)
        names = [predictor.name for predictor in predictors]
        return np.array([o.merit(estimates.at_best(o, names)) for o in self.objectives])

    def _behind(self, objectives: list[Objective], limits: list[SumLimit]) -> list[Predictor]:
        return [self.predictors[n] for n in self.plan.targets_behind(names_in(objectives, limits))]
