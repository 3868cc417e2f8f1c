"""One score for several objectives, from 0 to 1 (Derringer and Suich 1980)."""

import numpy as np

from redoxlab.errors import StudyError
from redoxlab.optimize.estimates import total
from redoxlab.optimize.space.objectives import Objective
from redoxlab.optimize.space.plan import Plan
from redoxlab.study import Desirability
from redoxlab.tables.quantities.electricity import numbers_of


def desirability(plan: Plan, objectives: list[Objective], values: np.ndarray) -> np.ndarray:
    """Returns the geometric mean of each objective's score. `values` has a row for each."""
    asked = [plan.desirability.get(each.name, Desirability()) for each in objectives]
    scores = []
    for objective, wish, row in zip(objectives, asked, values, strict=True):
        worsts, best = ends_of(plan, objective)
        shares = [(row - w) / (best - w) if best != w else np.ones(len(row)) for w in worsts]
        scores.append(np.min(shares, axis=0).clip(0, 1) ** (wish.weight * wish.importance))
    return np.prod(scores, axis=0) ** (1 / sum(wish.importance for wish in asked))


def ends_of(plan: Plan, objective: Objective) -> tuple[list[float], float]:
    """Returns the worst values and the best. Unless the study gives them, they were measured."""
    wish, setting = (
        plan.desirability.get(objective.name, Desirability()),
        f"optimization.desirability.{objective.name}",
    )
    values = total(objective.terms, numbers_of(plan.values.loc[plan.sound_rows]), plan.electricity)
    values = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    merits, aim = objective.merit(values), objective.aim
    worst = float(values[merits.argmin()]) if wish.worst is None else wish.worst
    if aim is not None:
        low, high = worst if isinstance(worst, tuple) else sorted([worst, 2 * aim - worst])
        if wish.best not in (None, aim) or (wish.worst is not None and not low < aim < high):
            raise StudyError(
                f"{setting}: the goal of {aim:g} is the best, and lies between the worst."
            )
        return [low, high], aim
    if isinstance(worst, tuple):
        raise StudyError(f"{setting}: only a goal that is a number has a worst on either side.")
    best = float(values[merits.argmax()]) if wish.best is None else wish.best
    if objective.direction * (best - worst) <= 0 and objective.name in plan.desirability:
        side = "above" if objective.direction > 0 else "below"
        raise StudyError(
            f"{setting}: the {objective.end} value is sought, so best ({best:g}) must be {side} "
            f"worst ({worst:g})."
        )
    return [worst], best
