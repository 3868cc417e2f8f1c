"""Gives several objectives one score from 0 to 1 (Derringer and Suich 1980)."""

import numpy as np

from redoxlab.errors import StudyError
from redoxlab.optimize.estimates import total
from redoxlab.optimize.space.objectives import Objective
from redoxlab.optimize.space.plan import Plan
from redoxlab.study import Desirability
from redoxlab.tables.quantities.electricity import numbers_of


def desirability(plan: Plan, objectives: list[Objective], values: np.ndarray) -> np.ndarray:
    """Returns the geometric mean of each objective's score. `values` has a row for each."""
    asked = [plan.desirability.get(sought.name, Desirability()) for sought in objectives]
    scores = []
    for objective, settings, row in zip(objectives, asked, values, strict=True):
        worsts, best = ends_of(plan, objective)
        shares = [(row - w) / (best - w) if best != w else np.ones(len(row)) for w in worsts]
        scores.append(np.min(shares, axis=0).clip(0, 1) ** (settings.weight * settings.importance))
    return np.prod(scores, axis=0) ** (1 / sum(settings.importance for settings in asked))


def ends_of(plan: Plan, objective: Objective) -> tuple[list[float], float]:
    """Returns the worst values and the best. Unless the study gives them, they were measured."""
    asked, setting = (
        plan.desirability.get(objective.name, Desirability()),
        f"optimization.desirability.{objective.name}",
    )
    values = total(objective.terms, numbers_of(plan.values.loc[plan.sound_rows]), plan.electricity)
    values = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    merits, aim = objective.merit(values), objective.aim
    worst = float(values[merits.argmin()]) if asked.worst is None else asked.worst
    if aim is not None:
        low, high = worst if isinstance(worst, tuple) else sorted([worst, 2 * aim - worst])
        if asked.best not in (None, aim) or (asked.worst is not None and not low < aim < high):
            raise StudyError(
                f"{setting}: the goal of {aim:g} is the best, and lies between the worst."
            )
        return [low, high], aim
    if isinstance(worst, tuple):
        raise StudyError(f"{setting}: only a goal that is a number has a worst on either side.")
    best = float(values[merits.argmax()]) if asked.best is None else asked.best
    if objective.direction * (best - worst) <= 0 and objective.name in plan.desirability:
        side = "above" if objective.direction > 0 else "below"
        raise StudyError(
            f"{setting}: the {objective.end} value is sought, so best ({best:g}) must be {side} "
            f"worst ({worst:g})."
        )
    return [worst], best
