"""Find the best settings for every case of one target."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from redoxlab.models.fitted import TargetModel
from redoxlab.optimize.objective import Objective
from redoxlab.optimize.space import Case
from redoxlab.optimize.swarm import fly
from redoxlab.study import Optimization

_MOST_ANCHORS = 300


@dataclass(frozen=True)
class Solution:
    settings: pd.DataFrame  # a row for each case
    convergence: np.ndarray  # predictions by case, (best, median particle), restart and iteration


def find_optima(
    model: TargetModel,
    direction: int,
    cases: list[Case],
    time: str | None,
    settings: Optimization,
    seed: int,
) -> Solution:
    objective = Objective(model, direction, cases, time, reach=None)
    swarm, dimensions = settings.swarm, len(cases[0].dials)
    if dimensions == 0:
        return Solution(
            objective.rows(np.empty((len(cases), 1, 0))), np.empty((len(cases), 2, 0, 0))
        )
    generator = np.random.default_rng(seed)
    starts = generator.random((len(cases), swarm.restarts, swarm.particles, dimensions))
    if settings.region == "near_data":
        anchors = np.array([_anchors(model, direction, case) for case in cases])
        # Fixed inputs can put a whole case out of reach; it then stays as near as it can.
        closest = objective.distances(anchors).min(axis=1)
        usual = model.domain.search_reach
        reach = np.where(closest <= usual, usual, 1.1 * closest)
        objective = replace(objective, reach=reach)
        _start_at_anchors(starts, anchors, objective.cost(anchors))

    def cost(positions: np.ndarray) -> np.ndarray:
        by_case = positions.reshape(len(cases), -1, dimensions)
        return objective.cost(by_case).reshape(positions.shape[:2])

    flight = fly(cost, starts.reshape(-1, swarm.particles, dimensions), swarm, seed)
    history = flight.history.reshape(len(cases), swarm.restarts, -1)
    positions = flight.positions.reshape(len(cases), swarm.restarts, dimensions)
    best = _polish(objective, positions[np.arange(len(cases)), history[:, :, -1].argmin(axis=1)])
    progress = np.stack([history, flight.typical.reshape(history.shape)], axis=1)
    return Solution(objective.rows(best[:, None]), objective.predictions(progress))


def _anchors(model: TargetModel, direction: int, case: Case) -> np.ndarray:
    """The measured rows most like the case, best first, moved into its search space."""
    rows = model.training.inputs
    unlike = np.zeros(len(rows))
    for name, value in case.given.items():
        if scale := model.domain.scales.get(name):
            unlike += (scale.to_unit(rows[name]) - scale.to_unit(value)) ** 2
        else:
            unlike += (rows[name] != value).to_numpy()
    order = np.lexsort((-direction * model.training.y.to_numpy(), unlike))
    return case.units(rows.iloc[order[:_MOST_ANCHORS]])


def _start_at_anchors(starts: np.ndarray, anchors: np.ndarray, costs: np.ndarray) -> None:
    """Half of each swarm starts at the best measured rows: at random, all might be out of reach."""
    _, restarts, particles, _ = starts.shape
    ranks = np.arange(particles // 2) * restarts + np.arange(restarts)[:, None]
    for case, order in enumerate(costs.argsort(axis=1, kind="stable")):
        starts[case, :, : particles // 2] = anchors[case, order[ranks % len(order)]]


def _polish(objective: Objective, best: np.ndarray) -> np.ndarray:
    """Try each input at its bounds and at the nearest row's value: a swarm only nears those."""
    model, every_case = objective.model, np.arange(len(best))
    nearest = model.training.inputs.loc[model.domain.nearest(objective.rows(best[:, None]))[0]]
    measured = np.vstack([case.units(nearest.iloc[[i]]) for i, case in enumerate(objective.cases)])
    for dimension in range(best.shape[1]):
        trials = np.repeat(best[:, None], 4, axis=1)
        trials[:, 1, dimension] = 0.0
        trials[:, 2, dimension] = 1.0
        trials[:, 3, dimension] = measured[:, dimension]
        best = trials[every_case, objective.cost(trials).argmin(axis=1)]
    return best
