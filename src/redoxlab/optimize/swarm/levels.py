"""Put each setting on a level that the lab has used, unless it gains by lying between two."""

import numpy as np
import pandas as pd

from redoxlab.optimize.problem import BREAKS_A_CONSTRAINT, Problem
from redoxlab.optimize.space.parameters import NumericParameter
from redoxlab.optimize.swarm.plateau import WORTHWHILE, efforts_of

_EACH_WAY = 2  # levels that are tried


def on_levels(problem: Problem, best: np.ndarray) -> np.ndarray:
    """100 mM, and not 98.7. All the moves together cost no more than a negligible gain."""
    if not problem.plan.choices.near_data:
        return best
    (objective,), start = problem.objectives, problem.score(best[:, None])
    floor = objective.direction * start.expected[0] - problem.negligible(start.expected[0])
    most_effort = efforts_of(problem, start) / (1 - WORTHWHILE)
    # Within a thin margin, no safety is given away.
    worst_fault = np.where(start.fault < BREAKS_A_CONSTRAINT, start.fault, -1)
    for side, (name, parameter) in enumerate(problem.cases[0].parameters.items()):
        if not (isinstance(parameter, NumericParameter) and len(levels := _levels(problem, name))):
            continue
        trials = np.repeat(best[:, None], 2 * _EACH_WAY, axis=1)
        for own, case in zip(trials, problem.cases, strict=True):
            units = np.unique(case.parameters[name].to_unit(pd.Series(levels)))
            around = np.searchsorted(units, own[0, side]) + np.arange(-_EACH_WAY, _EACH_WAY)
            own[:, side] = units[around.clip(0, len(units) - 1)]
        scored = problem.score(trials)
        is_as_good = (
            (objective.direction * scored.expected[0] >= floor)
            & (scored.fault <= worst_fault)
            & (efforts_of(problem, scored) <= most_effort).all(axis=0)
        )
        moves = np.where(is_as_good, np.abs(trials[:, :, side] - best[:, [side]]), np.inf)
        nearest = trials[np.arange(len(best)), moves.argmin(axis=1)]
        best = np.where(is_as_good.any(axis=1, keepdims=True), nearest, best)
    return best


def _levels(problem: Problem, name: str) -> np.ndarray:
    """The values that several runs share, if most rows have such a value."""
    table = problem.plan.table
    values = table.inputs.loc[problem.measured.index, name].dropna()
    is_shared = table.runs.number[values.index].groupby(values).transform("nunique") > 1
    return values[is_shared].unique() if is_shared.mean() > 0.5 else np.empty(0)
