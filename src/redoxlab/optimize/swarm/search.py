"""Find the best settings for every case of one objective."""

from collections.abc import Callable
from functools import partial

import numpy as np

from redoxlab.optimize.problem import BREAKS_A_CONSTRAINT, Problem, Scored
from redoxlab.optimize.swarm.particles import run_swarms
from redoxlab.study import Swarm

# From (cases, points, dimensions), and the positions of those cases, to (cases, points).
Cost = Callable[[np.ndarray, np.ndarray], np.ndarray]

_GRADE = 100.0  # what a grade of fault costs: over twice the merit of any point
# A tree model is flat between its splits. Of settings that it cannot tell apart, take the one
# nearest to a measured row.
_TIE_BREAK = 1e-5
_NEGLIGIBLE = 1e-3
_MANY_CASES = 10
_PACE_ITERATIONS, _LOOK_AHEAD = 10, 2
_NUDGES = np.outer([-1, 1], [0.001, 0.004, 0.015, 0.05]).ravel()


def ranked(problem: Problem, scored: Scored, badness: np.ndarray) -> np.ndarray:
    """One number that orders points by their fault and then by `badness`.

    Within a thin margin both count, so that a hair of safety is not bought at any price.
    """
    merit = np.arcsinh(badness) + _TIE_BREAK * scored.distance * problem.plan.choices.near_data
    return _GRADE * scored.fault + np.where(scored.fault < BREAKS_A_CONSTRAINT, merit, _GRADE / 2)


def best_points(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """Each case's point, and its estimates by (best, median particle), restart and iteration."""

    def cost(units: np.ndarray, cases: np.ndarray) -> np.ndarray:
        return cost_of(problem, problem.only(cases).score(units))

    units, costs = minimise(problem, cost, problem.anchors, problem.plan.settings.swarm)
    return units, np.sinh(np.where(costs < _GRADE / 2, costs, np.nan)) * _unit_of_cost(problem)


def cost_of(problem: Problem, scored: Scored) -> np.ndarray:
    return ranked(problem, scored, scored.conservative[0] / _unit_of_cost(problem))


def _unit_of_cost(problem: Problem) -> float:
    (objective,) = problem.objectives
    # Charge and energy span decades, and the least of them may be tiny beside the usual.
    is_computed = problem.plan.is_computed(objective.name)
    return -objective.direction * problem.size_of(objective.terms) * (1e-6 if is_computed else 1)


def minimise(
    problem: Problem, cost: Cost, anchors: np.ndarray, swarm: Swarm
) -> tuple[np.ndarray, np.ndarray]:
    """The best point of each case, and the costs on the way there."""
    count, _, dimensions = anchors.shape
    if dimensions == 0:
        return np.empty((count, 0)), np.empty((count, 2, 0, 0))
    seed = problem.plan.seed
    starts = np.random.default_rng(seed).random(
        (count, swarm.restarts, swarm.particles, dimensions)
    )
    if problem.plan.choices.near_data:
        _start_at_anchors(starts, anchors, cost(anchors, np.arange(count)))

    def by_swarm(positions: np.ndarray, swarms: np.ndarray) -> np.ndarray:
        return cost(positions, swarms // swarm.restarts)

    # A few cases are quick. And along a constraint's edge, a swarm stalls and then gains again.
    may_stop = problem.all_cases >= _MANY_CASES and not problem.plan.constraints
    goes_on = partial(_may_yet_lead, restarts=swarm.restarts) if may_stop else None
    starts = starts.reshape(-1, swarm.particles, dimensions)
    result = run_swarms(by_swarm, starts, swarm, seed, goes_on)
    positions = result.positions.reshape(count, swarm.restarts, dimensions)
    leaders = result.costs.reshape(count, swarm.restarts).argmin(axis=1)
    best = _polish(problem, cost, positions[np.arange(count), leaders])
    courses = [own.reshape(count, swarm.restarts, -1) for own in (result.history, result.typical)]
    return best, np.stack(courses, axis=1)


def _may_yet_lead(history: np.ndarray, restarts: int) -> np.ndarray:
    """Which swarms, going on at their recent pace, would better the best of their case."""
    now = history[-1]
    if len(history) <= _PACE_ITERATIONS:
        return np.ones(len(now), bool)
    reach = now - _LOOK_AHEAD * (history[-1 - _PACE_ITERATIONS] - now)
    best = np.repeat(now.reshape(-1, restarts).min(axis=1), restarts)
    # No case is given up on while it breaks a constraint.
    return (reach < best - _NEGLIGIBLE) | (best >= _GRADE / 2)


def _start_at_anchors(starts: np.ndarray, anchors: np.ndarray, costs: np.ndarray) -> None:
    """Half of each swarm starts at the best measured rows: at random, all might be out of reach."""
    _, restarts, particles, _ = starts.shape
    ranks = np.arange(particles // 2) * restarts + np.arange(restarts)[:, None]
    for case, order in enumerate(costs.argsort(axis=1, kind="stable")):
        starts[case, :, : particles // 2] = anchors[case, order[ranks % len(order)]]


def _polish(problem: Problem, cost: Cost, best: np.ndarray) -> np.ndarray:
    """Try each input nudged, and at its bounds and the nearest row's value, which a swarm nears."""
    guide, every_case = problem.guides[0], np.arange(len(best))
    nearest = guide.inputs.loc[guide.nearest(problem.space.rows(best[:, None]))[0]]
    measured = np.vstack([case.units(nearest.iloc[[i]]) for i, case in enumerate(problem.cases)])
    for side in range(best.shape[1]):
        now = best[:, side]
        tried = [now, measured[:, side], 0 * now, 0 * now + 1, *(now + _NUDGES[:, None])]
        trials = np.repeat(best[:, None], len(tried), axis=1)
        trials[:, :, side] = np.clip(tried, 0, 1).T
        best = trials[every_case, cost(trials, every_case).argmin(axis=1)]
    return best
