"""Runs particle swarms in the unit cube. This is the only module that touches pyswarms."""

# ruff: noqa: NPY002
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from unittest import mock

import numpy as np

from redoxlab.study import Swarm


@contextmanager
def _logging_left_alone() -> Iterator[None]:
    """Keeps pyswarms from taking over logging and writing report.log.

    It would do both on import, and in each constructor.
    """
    with mock.patch("logging.config.dictConfig"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*invalid escape sequence")
        yield


@contextmanager
def _seeded_globally(seed: int) -> Iterator[None]:
    """Seeds NumPy's global generator, from which pyswarms draws, and restores it afterwards."""
    state = np.random.get_state()
    np.random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(state)


with _logging_left_alone():
    from pyswarms import backend
    from pyswarms.backend.handlers import BoundaryHandler, VelocityHandler
    from pyswarms.backend.topology import Star


@dataclass(frozen=True)
class SwarmResult:
    """Holds where each swarm ended, and how it got there."""

    positions: np.ndarray  # the best of each swarm
    costs: np.ndarray  # of those
    history: np.ndarray  # the best cost so far, by swarm and iteration; NaN once it has stopped
    typical: np.ndarray  # likewise, the median of the particles' own best costs


def run_swarms(
    cost: Callable[[np.ndarray, np.ndarray], np.ndarray],
    starts: np.ndarray,
    settings: Swarm,
    seed: int,
    goes_on: Callable[[np.ndarray], np.ndarray] | None = None,
) -> SwarmResult:
    """Minimises with independent swarms that move in step, so that one call scores them all.

    `starts` has the shape (swarms, particles, dimensions). `cost` takes such positions of the
    swarms that still move, and their numbers. From the best costs by iteration and swarm,
    `goes_on` tells which are still worth moving.
    Each velocity becomes K (w v + c1 r1 (own best - x) + c2 r2 (swarm's best - x)).
    """
    factor, limit = settings.constriction_factor, settings.velocity_limit
    options = {name: factor * getattr(settings, name) for name in ("c1", "c2", "w")}
    cube = (np.zeros(starts.shape[2]), np.ones(starts.shape[2]))
    velocities = np.random.default_rng(seed).uniform(-limit, limit, starts.shape)
    swarms = [
        backend.Swarm(
            position, velocity, options=options, pbest_cost=np.full(len(position), np.inf)
        )
        for position, velocity in zip(starts, velocities, strict=True)
    ]
    with _logging_left_alone():
        star, clamp = Star(), VelocityHandler("unmodified")
        # The default rule wraps a particle round to the far side, away from an optimum on a bound.
        walls = [BoundaryHandler("intermediate") for _ in swarms]
    for wall, swarm in zip(walls, swarms, strict=True):
        wall.memory = swarm.position

    history: list[list[float]] = []
    typical = []
    moving, moves = np.arange(len(swarms)), np.zeros(len(swarms))
    with _seeded_globally(seed):
        while moving.size and len(history) < settings.iterations:
            costs = cost(np.array([swarms[number].position for number in moving]), moving)
            for number, current in zip(moving, costs, strict=True):
                swarm = swarms[number]
                swarm.current_cost = current
                swarm.pbest_pos, swarm.pbest_cost = backend.compute_pbest(swarm)
                swarm.best_pos, swarm.best_cost = star.compute_gbest(swarm)
                swarm.velocity = star.compute_velocity(swarm, (-limit, limit), clamp, cube)
                swarm.position = star.compute_position(swarm, cube, walls[number])
            history.append([swarm.best_cost for swarm in swarms])
            typical.append(np.median([swarm.pbest_cost for swarm in swarms], axis=1))
            moves[moving] += 1
            if goes_on:
                moving = moving[goes_on(np.array(history))[moving]]
    stopped = np.arange(len(history)) >= moves[:, None]
    return SwarmResult(
        np.array([swarm.best_pos for swarm in swarms]),
        np.array(history[-1]),
        *(np.where(stopped, np.nan, np.transpose(costs)) for costs in (history, typical)),
    )
