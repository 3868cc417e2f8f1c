import subprocess
import sys

import numpy as np
import pytest

from redoxlab.optimize.particles import run_swarms
from redoxlab.study import Swarm

STARTS = np.random.default_rng(0).random((2, 30, 8))


def path_of(settings, seed=0):
    visited = []

    def cost(positions, _):
        visited.append(positions)
        return ((positions - 0.3) ** 2).sum(axis=2)

    run_swarms(cost, STARTS, settings, seed)
    return np.array(visited)


def test_it_finds_an_optimum_in_a_corner_and_one_inside():
    goals = np.array([[1.0, 0.0] * 4, [0.3] * 8])
    flight = run_swarms(
        lambda x, _: np.abs(x - goals[:, None]).sum(axis=2), STARTS, Swarm(iterations=150), 0
    )
    assert flight.positions == pytest.approx(goals, abs=0.01)
    assert (np.diff(flight.history) <= 0).all()


def test_a_swarm_that_has_landed_is_not_scored_again():
    asked = []

    def cost(positions, swarms):
        asked.append(list(swarms))
        return positions.sum(axis=2)

    flight = run_swarms(
        cost, STARTS, Swarm(iterations=9), 0, lambda costs: len(costs) < np.array([2, 4])
    )
    assert asked == [[0, 1], [0, 1], [1], [1]]
    assert np.isnan(flight.history).sum(axis=1).tolist() == [2, 0]
    assert flight.costs == pytest.approx(flight.positions.sum(axis=1))


def test_the_velocity_limit_and_the_walls_hold():
    path = path_of(Swarm(iterations=20, velocity_limit=0.05))
    assert path.shape == (20, 2, 30, 8)
    assert np.abs(np.diff(path, axis=0)).max() == pytest.approx(0.05)
    assert 0 <= path.min() <= path.max() <= 1


def test_constriction_scales_the_whole_velocity():
    constricted = path_of(Swarm(iterations=5, c1=2, c2=3, w=1, constriction=0.5))
    assert np.array_equal(constricted, path_of(Swarm(iterations=5, c1=1, c2=1.5, w=0.5)))


@pytest.mark.parametrize("change", [{"c1": 0.5}, {"c2": 0.3}, {"w": 0.9}])
def test_each_setting_steers_the_swarm(change):
    assert not np.array_equal(path_of(Swarm(iterations=5)), path_of(Swarm(iterations=5, **change)))


def test_it_is_seeded():
    settings = Swarm(iterations=5)
    assert np.array_equal(path_of(settings, 1), path_of(settings, 1))
    assert not np.array_equal(path_of(settings, 1), path_of(settings, 2))


def test_pyswarms_writes_no_log_and_leaves_logging_alone(tmp_path):
    script = (
        "import logging, numpy; from redoxlab.optimize.particles import run_swarms, Swarm;"
        "run_swarms(lambda x, _: x.sum(axis=2), numpy.zeros((1, 3, 2)), Swarm(iterations=2), 0);"
        "assert logging.root.handlers == []"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert list(tmp_path.iterdir()) == []
