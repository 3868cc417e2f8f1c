"""How far each setting may move, with the others held, and be nearly as good."""

import numpy as np

from redoxlab.optimize.dials import NumberDial
from redoxlab.optimize.problem import Problem

Leeway = dict[str, tuple[float, float] | list[str]]

TARGET_TOLERANCE = 0.02  # of the target's measured range
COST_TOLERANCE = 0.05  # of the optimum's own charge, energy or input
_OFFSETS = np.concatenate([[0.002, 0.005], np.arange(0.01, 0.1, 0.01), np.arange(0.1, 1.01, 0.05)])


def find_leeway(problem: Problem, best: np.ndarray) -> list[Leeway]:
    """Nearly as good: predicted within the tolerance, as safe in its limits, and near the data."""
    (aim,), middle = problem.aims, len(_OFFSETS)
    at_best = problem.score(best[:, None])
    optimum = at_best.expected[0]
    tolerance = COST_TOLERANCE * np.abs(optimum)
    if aim.name in problem.plan.table.targets:
        tolerance = TARGET_TOLERANCE * np.ptp(problem.measured[aim.name].dropna())
    found: list[Leeway] = [{} for _ in best]
    for dimension, (name, dial) in enumerate(problem.cases[0].dials.items()):
        if isinstance(dial, NumberDial):
            along = np.clip(best[:, [dimension]] + [*-_OFFSETS[::-1], 0, *_OFFSETS], 0, 1)
        else:
            along = (np.arange(len(dial.labels))[None] + 0.5) / len(dial.labels)
        trials = np.repeat(best[:, None], along.shape[1], axis=1)
        trials[:, :, dimension] = along
        scored = problem.score(trials)
        loss = aim.direction * (optimum - scored.expected[0])
        good = (scored.fault < np.floor(at_best.fault) + 1) & (loss <= tolerance)
        values = scored.rows[name].to_numpy().reshape(good.shape)
        for leeway, tried, is_good in zip(found, values, good, strict=True):
            if isinstance(dial, NumberDial):
                below, above = (
                    np.cumprod(side).sum()
                    for side in (is_good[:middle][::-1], is_good[middle + 1 :])
                )
                leeway[name] = (float(tried[middle - below]), float(tried[middle + above]))
            else:
                leeway[name] = list(tried[is_good])
    return [{name: own[name] for name in problem.space.parts if name in own} for own in found]


def leeway_text(leeway: tuple[float, float] | list[str]) -> str:
    if isinstance(leeway, list):
        return " or ".join(leeway)
    return " to ".join(dict.fromkeys(f"{end:.10g}" for end in leeway))
