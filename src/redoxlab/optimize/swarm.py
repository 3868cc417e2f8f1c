"""Particle swarms in the unit cube. This is the only module that touches pyswarms."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from unittest import mock

import numpy as np

from redoxlab.compute.queue import progress
from redoxlab.compute.randomness import seeded_globally
from redoxlab.study import Swarm


@contextmanager
def _logging_left_alone() -> Iterator[None]:
    """On import, and in each constructor, pyswarms would take over logging and write report.log."""
    with mock.patch("logging.config.dictConfig"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*invalid escape sequence")
        yield


with _logging_left_alone():
    from pyswarms import backend
    from pyswarms.backend.handlers import BoundaryHandler, VelocityHandler
    from pyswarms.backend.topology import Star


@dataclass(frozen=True)
class Flight:
    positions: np.ndarray  # the best of each swarm
    history: np.ndarray  # the best cost so far: a row for each swarm, a column for each iteration
    typical: np.ndarray  # likewise, the median of the particles' own best costs


def fly(
    cost: Callable[[np.ndarray], np.ndarray], starts: np.ndarray, settings: Swarm, seed: int
) -> Flight:
    """Minimise with independent swarms that move in step, so that one call scores them all.

    `starts` and the argument of `cost` have the shape (swarms, particles, dimensions).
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

    history, typical = [], []
    with seeded_globally(seed):
        for _ in progress(range(settings.iterations), "Swarm"):
            costs = cost(np.array([swarm.position for swarm in swarms]))
            for swarm, wall, current in zip(swarms, walls, costs, strict=True):
                swarm.current_cost = current
                swarm.pbest_pos, swarm.pbest_cost = backend.compute_pbest(swarm)
                swarm.best_pos, swarm.best_cost = star.compute_gbest(swarm)
                swarm.velocity = star.compute_velocity(swarm, (-limit, limit), clamp, cube)
                swarm.position = star.compute_position(swarm, cube, wall)
            history.append([swarm.best_cost for swarm in swarms])
            typical.append(np.median([swarm.pbest_cost for swarm in swarms], axis=1))
    positions = np.array([swarm.best_pos for swarm in swarms])
    return Flight(positions, np.array(history).T, np.array(typical).T)
