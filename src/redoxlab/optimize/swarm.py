"""Particle swarms in the unit cube. This is the only module that touches pyswarms."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from unittest import mock

import numpy as np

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
    costs: np.ndarray  # of those
    history: np.ndarray  # the best cost so far, by swarm and iteration; NaN once it has landed
    typical: np.ndarray  # likewise, the median of the particles' own best costs


def fly(
    cost: Callable[[np.ndarray, np.ndarray], np.ndarray],
    starts: np.ndarray,
    settings: Swarm,
    seed: int,
    hopeful: Callable[[np.ndarray], np.ndarray] | None = None,
) -> Flight:
    """Minimise with independent swarms that move in step, so that one call scores them all.

    `starts` has the shape (swarms, particles, dimensions). `cost` takes such positions of the
    swarms that still fly, and their numbers. From the best costs by iteration and swarm,
    `hopeful` tells which should go on.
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
    flying, flown = np.arange(len(swarms)), np.zeros(len(swarms))
    with seeded_globally(seed):
        while flying.size and len(history) < settings.iterations:
            costs = cost(np.array([swarms[number].position for number in flying]), flying)
            for number, current in zip(flying, costs, strict=True):
                swarm = swarms[number]
                swarm.current_cost = current
                swarm.pbest_pos, swarm.pbest_cost = backend.compute_pbest(swarm)
                swarm.best_pos, swarm.best_cost = star.compute_gbest(swarm)
                swarm.velocity = star.compute_velocity(swarm, (-limit, limit), clamp, cube)
                swarm.position = star.compute_position(swarm, cube, walls[number])
            history.append([swarm.best_cost for swarm in swarms])
            typical.append(np.median([swarm.pbest_cost for swarm in swarms], axis=1))
            flown[flying] += 1
            if hopeful:
                flying = flying[hopeful(np.array(history))[flying]]
    landed = np.arange(len(history)) >= flown[:, None]
    return Flight(
        np.array([swarm.best_pos for swarm in swarms]),
        np.array(history[-1]),
        *(np.where(landed, np.nan, np.transpose(costs)) for costs in (history, typical)),
    )
