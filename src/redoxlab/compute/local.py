"""Runs tasks on this machine's cores, or on an executor that the caller brings."""

import atexit
import gc
import importlib
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, as_completed, wait
from contextlib import suppress
from itertools import islice
from typing import TypeVar

import loky
import psutil
from threadpoolctl import threadpool_limits

from redoxlab.errors import StudyError

T = TypeVar("T")

_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_IDLE_SECONDS = 300
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_ONE_AT_A_TIME = threading.RLock()


def on_local_cores(
    tasks: Sequence[Callable[[], T]], workers: int | None
) -> Iterator[tuple[int, T]]:
    """Yields each task's position and result, as it ends. `workers=None` uses every core."""
    count = workers or loky.cpu_count()
    if count == 1 or len(tasks) == 1:
        with _ONE_AT_A_TIME, threadpool_limits(1):
            yield from enumerate(task() for task in tasks)
        return
    pool, waiting = _pool(count), enumerate(tasks)
    running: dict[Future[T], int] = {}
    try:
        while True:
            running |= {pool.submit(t): n for n, t in islice(waiting, 2 * count - len(running))}
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    except loky.BrokenProcessPool:
        raise StudyError(
            "A worker process died, perhaps for lack of memory. Run again with fewer, such as "
            "compute.workers=1: finished fits are kept."
        ) from None
    finally:
        if running:
            pool.shutdown(kill_workers=True)


def on_executor(tasks: Sequence[Callable[[], T]], executor: Executor) -> Iterator[tuple[int, T]]:
    running = {executor.submit(run_alone, task): number for number, task in enumerate(tasks)}
    try:
        for future in as_completed(running):
            yield running.pop(future), future.result()
    finally:
        for future in running:
            future.cancel()


def run_alone(task: Callable[[], T]) -> T:
    """Runs a task on one thread, while no other runs in this process.

    The threads of one process would share NumPy's seed, the figure style and CatBoost's log.
    """
    with _ONE_AT_A_TIME, threadpool_limits(1):
        return task()


def warm_up(workers: int | None) -> None:
    """Lets the workers import the code while this process has other things to do."""
    count = workers or loky.cpu_count()
    for _ in range(count if count > 1 else 0):
        _pool(count).submit(_import, "redoxlab.report.figures.drawing")  # it imports nearly all


def collect_seldom() -> None:
    """Spares a process of our own most of Python's searches for garbage, also as it ends."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def _import(module: str) -> None:
    importlib.import_module(module)
    gc.freeze()  # or each collection would walk through all that the libraries hold


def _pool(count: int) -> loky.ProcessPoolExecutor:
    return loky.get_reusable_executor(
        count,
        timeout=_IDLE_SECONDS,
        initializer=_start_worker,
        initargs=(os.getpid(),),
        env=_ONE_THREAD,
    )


def _start_worker(parent: int) -> None:
    # A terminal sends Ctrl-C to every process. The run ends its workers itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Python 3.14 would warn in each worker while it compiles IPython, which CatBoost imports.
    warnings.filterwarnings("ignore", category=SyntaxWarning)
    # The run waits for its workers, which would spend a third of a second taking libraries apart.
    atexit.register(os._exit, 0)
    collect_seldom()
    _exit_with(parent)


def _exit_with(parent: int) -> None:
    """Ends this worker when the run ends. Idle workers would outlive a killed run by minutes."""

    def watch() -> None:
        # On Windows getppid() never changes, and a launcher stands between a worker and the run.
        with suppress(psutil.NoSuchProcess):
            run = psutil.Process(parent)
            while run.is_running() and run.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
