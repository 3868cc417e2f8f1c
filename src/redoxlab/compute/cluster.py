"""Runs tasks on a Dask cluster. joblib's Dask backend is not used: it hangs on a lost worker."""

import logging
import pickle
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import dask
import distributed

from redoxlab.compute.environment import differences, environment
from redoxlab.compute.local import run_alone
from redoxlab.errors import StudyError, first_line

T = TypeVar("T")

PATIENCE_SECONDS = 10  # with a silent scheduler, or with no worker
_QUEUED_BY_WORKER = 2
_KEPT = "Finished fits are kept, so the next run resumes."
_LARGE_TASKS_ARE_MEANT = {"distributed.admin.large-graph-warning-threshold": "2GB"}


def on_cluster(tasks: Sequence[Callable[[], T]], address: str) -> Iterator[tuple[int, T]]:
    """Yields each task's position and result, as it ends."""
    waiting, left = enumerate(tasks), len(tasks)
    running: dict[distributed.Future, int] = {}
    with _connected(address) as client:
        while left:
            free_slots = max(0, _QUEUED_BY_WORKER * _count_workers(client) - len(running))
            for position, task in islice(waiting, free_slots):
                parcel = pickle.dumps(_Parcel(pickle.dumps(task), environment()))
                running[client.submit(pickle.loads, parcel, pure=False)] = position
            try:
                done = distributed.wait(list(running), 1, "FIRST_COMPLETED").done
            except TimeoutError:
                continue
            for future in done:
                yield running.pop(future), pickle.loads(_result(future))
                left -= 1


@contextmanager
def _connected(address: str) -> Iterator[distributed.Client]:
    # These log each fault at length, and then raise it.
    for name in ("distributed", "distributed.client", "tornado"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings():
            # Each task checks the versions that matter.
            warnings.simplefilter("ignore", distributed.versions.VersionMismatchWarning)
            client = distributed.Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise StudyError(
            f"compute.scheduler: no Dask scheduler answers at {address} ({first_line(error)}). "
            "Start one there, or leave the setting out to use this machine."
        ) from None
    try:
        with dask.config.set(_LARGE_TASKS_ARE_MEANT), client.as_current():
            yield client
    except (OSError, CancelledError, distributed.client.ClosedClientError):
        raise StudyError(
            f"compute.scheduler: the scheduler at {address} was lost. {_KEPT}"
        ) from None
    finally:
        with suppress(TimeoutError):
            client.close(timeout=2)


def _count_workers(client: distributed.Client) -> int:
    """Returns the number of workers, and waits a little if there is none: one may be restarting."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while client.status == "running":
        if workers := client.nthreads(callback_timeout=PATIENCE_SECONDS):
            return len(workers)
        if time.monotonic() > deadline:
            raise StudyError(
                f"compute.scheduler: the scheduler has had no workers for {PATIENCE_SECONDS} s. "
                f"Start some with 'dask worker'. {_KEPT}"
            )
        time.sleep(0.2)
    raise ConnectionError


def _result(future: distributed.Future) -> bytes:
    try:
        return future.result()
    except distributed.KilledWorker:
        raise StudyError(
            f"compute.scheduler: a task killed each worker that tried it, perhaps for lack of "
            f"memory. {_KEPT}"
        ) from None
    except (ImportError, AttributeError) as error:
        raise StudyError(
            "compute.scheduler: a worker lacks redoxlab, this version of it, or one of its "
            f"libraries ({first_line(error)}). Install the same on every worker."
        ) from None


@dataclass(frozen=True)
class _Parcel:
    """Runs its task when unpickled, so Dask sees only bytes and a function that any Python has.

    The scheduler then needs no redoxlab, and a worker without it fails the task, not itself.
    """

    task: bytes
    environment: dict[str, str]

    def __reduce__(self) -> tuple[Any, ...]:
        return _run, (self.task, self.environment)


def _run(task: bytes, wanted: dict[str, str]) -> bytes:
    if unlike := differences(wanted):
        raise StudyError(
            f"compute.scheduler: a worker would give other numbers. This run has {unlike} as on "
            "the worker. Install the same versions on every worker."
        )
    return pickle.dumps(run_alone(pickle.loads(task)))
