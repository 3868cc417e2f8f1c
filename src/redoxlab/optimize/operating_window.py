"""Finds the operating window: how far each setting may move alone and be nearly as good."""

import numpy as np
import pandas as pd

from redoxlab.optimize.problem import Problem
from redoxlab.optimize.search import along
from redoxlab.optimize.space.parameters import NumericParameter

OperatingWindow = dict[str, tuple[float, float] | list[str]]

TARGET_TOLERANCE = 0.02  # of the target's measured range
COST_TOLERANCE = 0.05  # of the optimum's own charge, energy or input
_OFFSETS = np.geomspace(0.004, 1, 20)


def find_windows(problem: Problem, optima: list[pd.DataFrame]) -> list[OperatingWindow]:
    """Returns for each optimum how far each setting may move alone and be nearly as good.

    That is within the tolerance, as safe in its constraints, and near the data.
    """
    (objective,), middle = problem.objectives, len(_OFFSETS)
    best = problem.space.units(optima)[:, 0]
    at_best = problem.judge(optima)
    optimum = at_best.expected[0]
    tolerance = COST_TOLERANCE * np.abs(optimum)
    if objective.name in problem.plan.table.targets:
        tolerance = TARGET_TOLERANCE * problem.yardsticks[0]
    found: list[OperatingWindow] = [{} for _ in best]
    for dimension, (name, parameter) in enumerate(problem.cases[0].parameters.items()):
        if isinstance(parameter, NumericParameter):
            units = best[:, [dimension]] + [*-_OFFSETS[::-1], 0, *_OFFSETS]
        else:
            units = parameter.to_unit(pd.Series(parameter.labels))
        scored = problem.score(along(best, dimension, units))
        loss = objective.merit(optimum) - objective.merit(scored.expected[0])
        good = (scored.fault < np.floor(at_best.fault) + 1) & (loss <= tolerance)
        values = scored.rows[name].to_numpy().reshape(good.shape)
        for window, tried, is_good, best_value in zip(
            found, values, good, at_best.rows[name], strict=True
        ):
            if isinstance(parameter, NumericParameter):
                below, above = (
                    np.cumprod(side).sum()
                    for side in (is_good[:middle][::-1], is_good[middle + 1 :])
                )
                within = [best_value, *tried[middle - below : middle], *tried[middle + 1 :][:above]]
                window[name] = (float(min(within)), float(max(within)))
            else:
                window[name] = list(tried[is_good | (tried == best_value)])
    return [
        {name: windows[name] for name in problem.space.parts if name in windows}
        for windows in found
    ]


def window_text(window: tuple[float, float] | list[str]) -> str:
    if isinstance(window, list):
        return " or ".join(window)
    return " to ".join(dict.fromkeys(f"{end:.10g}" for end in window))
