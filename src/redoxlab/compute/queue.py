"""Runs every task through one queue: from the cache if possible, and the longest first.

Each task gets one thread, so that sums run in the same order on any machine.
"""

import logging
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

from tqdm import tqdm

from redoxlab.compute.cache import MISSING, Cache, task_keys
from redoxlab.compute.local import on_executor, on_local_cores, warm_up
from redoxlab.errors import FitFailure
from redoxlab.study import Compute

T = TypeVar("T")
Progress = Callable[[str, int, int], object]  # a step's name, the work done, and all its work

_BAR = "  {desc}: {percentage:3.0f}%|{bar:25}| {n_fmt}/{total_fmt} [{elapsed}]"


@dataclass(frozen=True)
class TaskQueue:
    """Says where tasks run. That changes no number, so `running_on` sets it around the stages."""

    workers: int | None = 1
    scheduler: str | None = None
    cache: Cache | None = None
    executor: Executor | None = None
    progress: Progress | None = None

    @classmethod
    def of(cls, compute: Compute, output_dir: Path | None) -> Self:
        cache = output_dir and compute.cache_mb and Cache(output_dir / ".cache", compute.cache_mb)
        return cls(compute.workers, compute.scheduler, cache or None)

    def get_ready(self) -> None:
        """Checks the cluster before any work, or lets the local workers load the code meanwhile."""
        if self.scheduler:
            logging.getLogger(__name__).info("Tasks go to the Dask scheduler at %s", self.scheduler)
            list(self.start([partial(int)]))
        elif self.executor is None:
            warm_up(self.workers)

    def start(self, tasks: list[partial[T]]) -> Generator[tuple[int, T], None, None]:
        if self.executor:
            yield from on_executor(tasks, self.executor)
        elif tasks and self.scheduler:
            from redoxlab.compute.cluster import on_cluster  # slow to import

            yield from on_cluster(tasks, self.scheduler)
        elif tasks:
            yield from on_local_cores(tasks, self.workers)


_IN_THIS_PROCESS = TaskQueue()
_QUEUE = ContextVar("queue", default=_IN_THIS_PROCESS)


@contextmanager
def running_on(queue: TaskQueue) -> Iterator[None]:
    token = _QUEUE.set(queue)
    try:
        yield
    finally:
        _QUEUE.reset(token)


def off_the_cluster() -> TaskQueue:
    return replace(_QUEUE.get(), scheduler=None)


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each amount of work done. Only a terminal gets a bar."""
    tell, done = _QUEUE.get().progress, 0
    is_shown = tell is None and sys.stderr is not None and sys.stderr.isatty()

    def advance(amount: int) -> None:
        nonlocal done
        done += amount
        bar.update(amount)
        if tell:
            tell(label, done, total)

    with tqdm(desc=label, total=total, bar_format=_BAR, disable=not is_shown) as bar:
        yield advance


def attempt(function: Callable[..., T], *arguments: Any) -> T | FitFailure:
    """Returns the function's result, or a failure that does not end the run and is never cached."""
    try:
        return function(*arguments)
    except Exception as error:  # each library raises its own kinds
        return FitFailure.of(error)


def run_tasks(
    tasks: Sequence[partial[T]], label: str, efforts: Sequence[float] = (), cached: bool = True
) -> list[T]:
    """Runs the tasks, and returns their results in the same order."""
    if not tasks:
        return []
    results = {}
    with progress(label, len(tasks)) as advance, closing(each_result(tasks, efforts, cached)) as it:
        for position, result in it:
            results[position] = result
            advance(1)
    return [results[position] for position in range(len(tasks))]


def each_result(
    tasks: Sequence[partial[T]], efforts: Sequence[float] = (), cached: bool = True
) -> Generator[tuple[int, T], None, None]:
    """Yields each task's position and result as it ends. `efforts` guess how long each takes."""
    queue, undone = _QUEUE.get(), []
    cache = queue.cache if cached else None
    keys = task_keys(tasks) if cache else []
    for position in range(len(tasks)):
        if cache and (result := cache.get(keys[position])) is not MISSING:
            yield position, result
        else:
            undone.append(position)
    if efforts:
        undone.sort(key=lambda position: -efforts[position])
    try:
        with closing(queue.start([tasks[position] for position in undone])) as finished:
            for number, result in finished:
                if cache and not isinstance(result, FitFailure):
                    cache.put(keys[undone[number]], result)
                yield undone[number], result
    finally:
        if cache and undone:
            cache.trim()
