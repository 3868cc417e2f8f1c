"""Run independent tasks on the local cores, with a progress bar."""

import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import joblib
from threadpoolctl import threadpool_limits
from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T] | None, label: str, total: int | None = None) -> tqdm:
    # A log file gets a line now and then; a terminal gets a moving bar.
    seconds = 0.2 if sys.stderr.isatty() else 10.0
    bar_format = "  {desc}: {percentage:3.0f}%|{bar:25}| {n_fmt}/{total_fmt} [{elapsed}]"
    return tqdm(items, label, total, mininterval=seconds, bar_format=bar_format)


def run_tasks(tasks: Sequence[Callable[[], T]], label: str, workers: int | None) -> list[T]:
    return list(progress(each_result(tasks, workers), label, len(tasks)))


def each_result(tasks: Sequence[Callable[[], T]], workers: int | None) -> Iterator[T]:
    """Results in the order of the tasks. `workers=None` uses every core.

    Each task gets one thread, so that sums run in the same order whatever the workers.
    """
    count = workers or joblib.cpu_count()
    if count == 1:
        with threadpool_limits(1):
            yield from (task() for task in tasks)
        return
    with joblib.parallel_config(
        "loky", inner_max_num_threads=1, initializer=_start_worker, initargs=(os.getpid(),)
    ):
        parallel = joblib.Parallel(count, return_as="generator", batch_size=1, max_nbytes=None)
        yield from parallel(joblib.delayed(task)() for task in tasks)


def _start_worker(parent: int) -> None:
    # Python 3.14 would warn in each worker while it compiles IPython, which CatBoost imports.
    warnings.filterwarnings("ignore", category=SyntaxWarning)
    _exit_with(parent)


def _exit_with(parent: int) -> None:
    """Idle workers would otherwise outlive a killed run by minutes."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    # On Windows a launcher stands between a worker and the run.
    if os.getppid() == parent:
        threading.Thread(target=watch, daemon=True).start()
