"""The one queue: from the cache if possible, longest first, on local cores or on a cluster.

Each task gets one thread, so that sums run in the same order wherever it runs.
"""

import logging
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

from redoxlab.compute.cache import MISSING, Cache, task_keys
from redoxlab.compute.local import on_local_cores, warm_up
from redoxlab.compute.progress import progress
from redoxlab.errors import Setback
from redoxlab.study import Study

logger = logging.getLogger(__name__)

T = TypeVar("T")


def attempt(function: Callable[..., T], *arguments: Any) -> T | Setback:
    """For a task that may fail without ending the run. A setback is never cached."""
    try:
        return function(*arguments)
    except Exception as error:  # each library raises its own kinds
        return Setback.of(error)


def get_ready(study: Study, module: str) -> None:
    """Check the cluster before any work, or let the local workers import `module` meanwhile."""
    if address := study.compute.scheduler:
        logger.info("Tasks go to the Dask scheduler at %s", address)
        list(_start([partial(int)], study))
    else:
        warm_up(study.compute.workers, module)


def run_tasks(
    tasks: Sequence[partial[T]],
    label: str,
    study: Study,
    efforts: Sequence[float] | None = None,
    cached: bool = True,
) -> list[T]:
    """The results, in the order of the tasks."""
    if not tasks:
        return []
    with closing(each_result(tasks, study, efforts, cached)) as finished:
        results = dict(progress(finished, label, len(tasks)))
    return [results[position] for position in range(len(tasks))]


def each_result(
    tasks: Sequence[partial[T]],
    study: Study,
    efforts: Sequence[float] | None = None,
    cached: bool = True,
) -> Generator[tuple[int, T], None, None]:
    """Each task's position and result, as it ends. `efforts` guess how long each will take."""
    compute = study.compute
    cache = Cache(study.output_dir / ".cache", compute.cache_mb)
    keys = task_keys(tasks) if cached and compute.cache_mb else None
    undone = []
    for position in range(len(tasks)):
        if keys and (result := cache.get(keys[position])) is not MISSING:
            yield position, result
        else:
            undone.append(position)
    if efforts is not None:
        undone.sort(key=lambda position: -efforts[position])
    try:
        with closing(_start([tasks[position] for position in undone], study)) as finished:
            for number, result in finished:
                if keys and not isinstance(result, Setback):
                    cache.put(keys[undone[number]], result)
                yield undone[number], result
    finally:
        if keys and undone:
            cache.trim()


def _start(tasks: list[partial[T]], study: Study) -> Generator[tuple[int, T], None, None]:
    if tasks and study.compute.scheduler:
        from redoxlab.compute.cluster import on_cluster  # slow to import

        yield from on_cluster(tasks, study.compute.scheduler)
    elif tasks:
        yield from on_local_cores(tasks, study.compute.workers)
