import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from redoxlab.compute.queue import TaskQueue, each_result, run_tasks, running_on
from redoxlab.errors import StudyError
from tests.helpers import thread_pools


def on(queue, tasks, **options):
    with running_on(queue):
        return run_tasks(tasks, "Tuning", **options)


@pytest.fixture(params=["one process", "two workers", "the caller's threads"])
def queue(request):
    with ThreadPoolExecutor(2) as threads:
        yield {
            "one process": TaskQueue(),
            "two workers": TaskQueue(workers=2),
            "the caller's threads": TaskQueue(executor=threads),
        }[request.param]


def test_results_keep_the_order_of_the_tasks(queue):
    tasks = [partial(pow, n, 2) for n in range(9)]
    assert on(queue, tasks, efforts=range(9)) == [n**2 for n in range(9)]


@pytest.mark.slow
def test_a_task_has_one_thread(queue):
    for pools in on(queue, [partial(thread_pools)] * 2):
        assert {pool["num_threads"] for pool in pools} == {1}


def test_the_longest_task_starts_first():
    started = each_result([partial(int)] * 3, efforts=[1, 9, 5])
    assert [position for position, _ in started] == [1, 2, 0]


def test_workers_are_other_processes():
    assert os.getpid() not in on(TaskQueue(workers=2), [partial(os.getpid)] * 4)


def test_a_dead_worker_gets_a_message_and_the_next_queue_works():
    with pytest.raises(StudyError, match="A worker process died"):
        on(TaskQueue(workers=2), [partial(os._exit, 1)] * 2)
    assert on(TaskQueue(workers=2), [partial(int)] * 2) == [0, 0]


@pytest.mark.parametrize("is_a_terminal", [True, False])
def test_only_a_terminal_gets_a_bar(is_a_terminal, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_a_terminal)
    on(TaskQueue(), [partial(int)] * 3)
    printed = capsys.readouterr().err
    assert "Tuning: 100%" in printed if is_a_terminal else printed == ""


def test_a_callback_is_told_in_place_of_the_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    told = []
    on(TaskQueue(progress=lambda *said: told.append(said)), [partial(int)] * 2)
    assert (told, capsys.readouterr().err) == ([("Tuning", 1, 2), ("Tuning", 2, 2)], "")
