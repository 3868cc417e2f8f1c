import os
from functools import partial

import pytest

from redoxlab.compute.queue import run_tasks


@pytest.mark.parametrize("workers", [1, 2])
def test_results_keep_the_order_of_the_tasks(workers):
    assert run_tasks([partial(pow, n, 2) for n in range(9)], "", workers) == [
        n**2 for n in range(9)
    ]


def test_workers_are_other_processes():
    assert os.getpid() not in run_tasks([os.getpid] * 4, "", 2)


def test_progress_is_shown(capsys):
    run_tasks([int] * 3, "Tuning", 1)
    assert "Tuning: 100%" in capsys.readouterr().err
