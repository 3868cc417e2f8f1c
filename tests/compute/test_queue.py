import os
from functools import partial

import pytest

from redoxlab.compute.queue import each_result, run_tasks
from redoxlab.errors import StudyError
from tests.helpers import study_of, thread_pools


def on(workers):
    return study_of(compute={"workers": workers})


@pytest.mark.parametrize("workers", [1, 2])
def test_results_keep_the_order_of_the_tasks(workers):
    tasks = [partial(pow, n, 2) for n in range(9)]
    assert run_tasks(tasks, "", on(workers), efforts=range(9)) == [n**2 for n in range(9)]


def test_the_longest_task_starts_first():
    started = each_result([partial(int)] * 3, on(1), efforts=[1, 9, 5])
    assert [position for position, _ in started] == [1, 2, 0]


def test_workers_are_other_processes():
    assert os.getpid() not in run_tasks([partial(os.getpid)] * 4, "", on(2))


@pytest.mark.parametrize("workers", [1, 2])
def test_a_task_has_one_thread(workers):
    for pools in run_tasks([partial(thread_pools)] * 2, "", on(workers)):
        assert {pool["num_threads"] for pool in pools} == {1}


def test_a_dead_worker_gets_a_message_and_the_next_queue_works():
    with pytest.raises(StudyError, match="A worker process died"):
        run_tasks([partial(os._exit, 1)] * 2, "", on(2))
    assert run_tasks([partial(int)] * 2, "", on(2)) == [0, 0]


def test_progress_is_shown(capsys):
    run_tasks([partial(int)] * 3, "Tuning", on(1))
    assert "Tuning: 100%" in capsys.readouterr().err
