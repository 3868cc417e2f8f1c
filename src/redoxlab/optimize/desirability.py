"""One score for several objectives, from 0 to 1 (Derringer and Suich 1980)."""

import numpy as np

from redoxlab.errors import StudyError
from redoxlab.optimize.estimates import total
from redoxlab.optimize.space.objectives import Objective
from redoxlab.optimize.space.plan import Plan
from redoxlab.study import Desirability
from redoxlab.tables.quantities.electricity import numbers_of


def desirability(plan: Plan, objectives: list[Objective], values: np.ndarray) -> np.ndarray:
    """The geometric mean of each objective's own. `values` has a row for each."""
    asked = [plan.desirability.get(own.name, Desirability()) for own in objectives]
    each = []
    for objective, own, row in zip(objectives, asked, values, strict=True):
        worst, best = ends_of(plan, objective)
        share = (row - worst) / (best - worst) if best != worst else np.ones(len(row))
        each.append(share.clip(0, 1) ** (own.weight * own.importance))
    return np.prod(each, axis=0) ** (1 / sum(own.importance for own in asked))


def ends_of(plan: Plan, objective: Objective) -> tuple[float, float]:
    """The worst and the best value. Unless the study gives them, those that were measured."""
    own, direction = plan.desirability.get(objective.name, Desirability()), objective.direction
    merits = direction * total(
        objective.terms, numbers_of(plan.values.loc[plan.sound_rows]), plan.electricity
    )
    merits = merits[np.isfinite(merits)] if np.isfinite(merits).any() else np.zeros(1)
    worst = direction * merits.min() if own.worst is None else own.worst
    best = direction * merits.max() if own.best is None else own.best
    if direction * (best - worst) <= 0 and objective.name in plan.desirability:
        raise StudyError(
            f"optimization.desirability.{objective.name}: the {objective.end} value is sought, so "
            f"best ({best:g}) must be {'above' if direction > 0 else 'below'} worst ({worst:g})."
        )
    return float(worst), float(best)
