"""Points spread over each case's cube, and gathered round the data and the optima."""

import numpy as np
from scipy.stats import qmc

from redoxlab.optimize.problem import Problem

_IN_ALL, _FEWEST = 1500, 200  # for a single case, and for each of many
_SCATTERS = [0.03, 0.08, 0.2]
_MOST_CENTRES = 100


def candidates(problem: Problem, optima: np.ndarray) -> np.ndarray:
    """`optima` and the result have the shape (cases, points, dimensions)."""
    cases, _, dimensions = problem.anchors.shape
    if dimensions == 0:
        return problem.anchors[:, :1]
    count = max(_FEWEST, _IN_ALL // cases) // 3
    generator = np.random.default_rng(problem.plan.study.seed)

    def around(centres: np.ndarray) -> np.ndarray:
        # The first centres are the most like the case, and get the most points.
        chosen = centres[:, (centres.shape[1] * generator.random(count) ** 2).astype(int)]
        moves = generator.normal(size=chosen.shape) * generator.choice(_SCATTERS, (cases, count, 1))
        # Among clustered rows, a point that moves in many inputs at once is out of reach.
        moving = generator.random(chosen.shape) < max(0.3, 3 / dimensions)
        return np.clip(chosen + moves * moving, 0, 1)

    spread = qmc.Halton(dimensions, rng=generator).random(count)
    measured = problem.anchors[:, :_MOST_CENTRES]
    parts = [optima, np.repeat(spread[None], cases, axis=0), around(measured)]
    return np.concatenate([*parts, around(optima if optima.size else measured)], axis=1)
