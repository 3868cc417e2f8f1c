"""Finds each case's best point: swarms screen with a rough model, and the real one decides."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from redoxlab.optimize.particles import run_swarms
from redoxlab.optimize.problem import BREAKS_A_CONSTRAINT, Problem, Scored
from redoxlab.study import Swarm

# From a problem, its points by (case, point, dimension) and those cases' positions, to their costs.
Cost = Callable[[Problem, np.ndarray, np.ndarray], np.ndarray]

_GRADE = 100.0  # what a grade of fault costs: over twice the merit of any point
# A tree model is flat between its splits. Of settings that it cannot tell apart, take the one
# nearest to a measured row.
_TIE_BREAK = 1e-5
_NEGLIGIBLE = 5e-3  # of the objective's spread: half of the gain that would move a setting
_MANY_CASES = 10
_PACE_ITERATIONS, _LOOK_AHEAD = 6, 2
_NUDGES = np.outer([-1, 1], [0.001, 0.004, 0.015, 0.05]).ravel()


def ranked(problem: Problem, scored: Scored, badness: np.ndarray) -> np.ndarray:
    """Returns one number that orders points by their fault and then by `badness`.

    Within a thin margin both count, so that a hair of safety is not bought at any price.
    """
    merit = np.arcsinh(badness) + _TIE_BREAK * scored.distance * problem.plan.choices.near_data
    return _GRADE * scored.fault + np.where(scored.fault < BREAKS_A_CONSTRAINT, merit, _GRADE / 2)


def best_points(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """Returns each case's point, and its estimates by (best, median), restart and iteration."""

    def cost(whole: Problem, units: np.ndarray, cases: np.ndarray) -> np.ndarray:
        return cost_of(whole, whole.only(cases).score(units))

    units, costs = minimise(problem, cost, problem.anchors, problem.plan.settings.swarm)
    objective, costs = problem.objectives[0], np.where(costs < _GRADE / 2, costs, np.nan)
    merits = -np.sinh(costs) * _unit_of_cost(problem)
    return units, objective.direction * merits + (objective.aim or 0)


def cost_of(problem: Problem, scored: Scored) -> np.ndarray:
    merits = problem.objectives[0].merit(scored.conservative[0])
    return ranked(problem, scored, -merits / _unit_of_cost(problem))


def _unit_of_cost(problem: Problem) -> float:
    (objective,) = problem.objectives
    # Charge and energy span decades, and the least of them may be tiny beside the usual.
    is_computed = problem.plan.is_computed(objective.name)
    return problem.plan.spread(objective.terms) * (1e-6 if is_computed else 1)


def minimise(
    problem: Problem, cost: Cost, anchors: np.ndarray, swarm: Swarm
) -> tuple[np.ndarray, np.ndarray]:
    """Returns the best point of each case, and the costs on the way there."""
    count, _, dimensions = anchors.shape
    if dimensions == 0:
        return np.empty((count, 0)), np.empty((count, 2, 0, 0))
    seed, rough, cases = problem.plan.seed, problem.rough, np.arange(count)
    starts = np.random.default_rng(seed).random(
        (count, swarm.restarts, swarm.particles, dimensions)
    )
    if problem.plan.choices.near_data:
        # Half of each swarm starts at the best measured rows: at random, all might be out of reach.
        half, order = swarm.particles // 2, cost(rough, anchors, cases).argsort(kind="stable")
        ranks = np.arange(half * swarm.restarts).reshape(half, -1).T % order.shape[1]
        starts[:, :, :half] = anchors[cases[:, None, None], order[:, ranks]]

    # A few cases are quick. And along a constraint's edge, a swarm stalls and then gains again.
    may_stop = problem.all_cases >= _MANY_CASES and not problem.plan.constraints
    result = run_swarms(
        lambda positions, swarms: cost(rough, positions, swarms // swarm.restarts),
        starts.reshape(-1, swarm.particles, dimensions),
        swarm,
        seed,
        partial(_may_yet_lead, restarts=swarm.restarts) if may_stop else None,
    )
    finalists = np.hstack([result.positions.reshape(count, -1, dimensions), starts[:, :, 0]])
    best = _polish(problem, partial(cost, problem), finalists)
    courses = [
        course.reshape(count, swarm.restarts, -1) for course in (result.history, result.typical)
    ]
    return best, np.stack(courses, axis=1)


def along(points: np.ndarray, side: int, values: np.ndarray) -> np.ndarray:
    """Returns each case's point with one side at each of its `values`, by (case, value, side)."""
    trials = np.repeat(points[:, None], values.shape[-1], axis=1)
    trials[:, :, side] = values.clip(0, 1)
    return trials


def _may_yet_lead(history: np.ndarray, restarts: int) -> np.ndarray:
    """Tells which swarms, going on at their recent pace, would better the best of their case."""
    now = history[-1]
    if len(history) <= _PACE_ITERATIONS:
        return np.ones(len(now), bool)
    reach = now - _LOOK_AHEAD * (history[-1 - _PACE_ITERATIONS] - now)
    best = np.repeat(now.reshape(-1, restarts).min(axis=1), restarts)
    # No case is given up on while it breaks a constraint.
    return (reach < best - _NEGLIGIBLE) | (best >= _GRADE / 2)


def _polish(
    problem: Problem, cost: Callable[[np.ndarray, np.ndarray], np.ndarray], finalists: np.ndarray
) -> np.ndarray:
    """Tries each input of the best finalist nudged, at its bounds and as in the nearest row."""
    guide, cases = problem.guides[0], np.arange(len(finalists))
    best = finalists[cases, cost(finalists, cases).argmin(axis=1)]
    rows = [row for row, *_ in guide.neighbours(problem.space.rows(best[:, None]), 1)]
    nearest = guide.impute(problem.plan.on_its_rig(pd.Index(rows)))
    measured = np.vstack([case.units(nearest.iloc[[n]]) for n, case in enumerate(problem.cases)])
    for side in range(best.shape[1]):
        now = best[:, [side]]
        tried = np.hstack([now, measured[:, [side]], 0 * now, 0 * now + 1, now + _NUDGES])
        trials = along(best, side, tried)
        best = trials[cases, cost(trials, cases).argmin(axis=1)]
    return best
