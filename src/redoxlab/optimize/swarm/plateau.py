"""Where more treatment adds nothing, prefer the shortest time and the least charge."""

from dataclasses import replace

import numpy as np

from redoxlab.optimize.problem import THIN_MARGIN, Problem, Scored
from redoxlab.optimize.swarm.search import minimise, ranked

# On a peak, a little can always be saved for a little less. Only a plateau saves this share.
WORTHWHILE = 0.25
_PROMISING = 0.1  # saved by one input alone
_TURNED_DOWN = np.linspace(0, 1, 25)


def least_effort(problem: Problem, best: np.ndarray) -> np.ndarray:
    """For each case `best`, or a point that is as good for much less time or charge."""
    plan = problem.plan
    efforts = plan.schema.only("time"), plan.schema.drive
    sides = [side for side, name in enumerate(problem.cases[0].parameters) if name in efforts]
    if not (sides and plan.choices.near_data and problem.objectives[0].name in plan.table.targets):
        return best
    lower = np.repeat(best[:, None], len(sides) * len(_TURNED_DOWN), axis=1)
    for side, part in zip(sides, np.split(lower, len(sides), axis=1), strict=True):
        part[:, :, side] *= _TURNED_DOWN
    level = np.flatnonzero(_Bargain(problem, best).savings(lower).max(axis=1) >= _PROMISING)
    if not level.size:
        return best
    problem, bargain = problem.only(level), _Bargain(problem.only(level), best[level])
    starts = np.concatenate([lower[level], problem.anchors], axis=1)
    swarm = plan.settings.swarm.model_copy(update={"restarts": 1})
    frugal, _ = minimise(problem, bargain.cost, starts, swarm)
    chosen = best.copy()
    chosen[level] = np.where(bargain.savings(frugal[:, None]) >= WORTHWHILE, frugal, best[level])
    return chosen


class _Bargain:
    """Compares points with each case's best one, in their effort and in their result."""

    def __init__(self, problem: Problem, best: np.ndarray) -> None:
        self._problem, (self._objective,) = problem, problem.objectives
        scored = problem.score(best[:, None])
        self._tolerance = problem.as_good
        self._floor = self._objective.direction * scored.conservative[0] - self._tolerance
        efforts = efforts_of(self._problem, scored)
        self._usual = np.where(efforts > 0, efforts, 1e-12)

    def cost(self, units: np.ndarray, cases: np.ndarray) -> np.ndarray:
        scored = self._judged(units, cases)
        shares = efforts_of(self._problem, scored) / self._usual[:, cases]
        return ranked(self._problem, scored, np.sqrt(shares.prod(axis=0)))

    def savings(self, units: np.ndarray) -> np.ndarray:
        """The share of the time or of the charge that is saved; none where it is not as good."""
        scored = self._judged(units, np.arange(len(units)))
        return (1 - (efforts_of(self._problem, scored) / self._usual).min(axis=0)) * (
            scored.fault == 0
        )

    def _judged(self, units: np.ndarray, cases: np.ndarray) -> Scored:
        scored = self._problem.only(cases).score(units)
        short = self._floor[cases] - self._objective.direction * scored.conservative[0]
        fault = np.where(
            short > 0, THIN_MARGIN + short / (self._tolerance[cases] + np.abs(short)), 0
        )
        return replace(scored, fault=np.maximum(scored.fault, fault))


def efforts_of(problem: Problem, scored: Scored) -> np.ndarray:
    """Time and charge, in any unit."""
    schema, shape = problem.plan.schema, scored.fault.shape
    time, current = (
        scored.rows[name].abs().fillna(1).to_numpy().reshape(shape) if name else np.ones(shape)
        for name in (schema.only("time"), schema.drive)
    )
    return np.array([time, time * current])
