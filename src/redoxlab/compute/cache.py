"""Keeps finished tasks on disk, by all that they were given. The least recently used go first."""

import os
import pickle
import uuid
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import joblib

from redoxlab.compute.environment import environment

MISSING = object()
_LEAST_BYTES = 50_000  # that an entry counts as, which also bounds their number


def task_keys(tasks: Sequence[partial[Any]]) -> list[str]:
    """Returns each task's key in the cache: a hash of the software, its function and arguments.

    An argument whose pickle is large or varies stands in by its own `fingerprint`.
    """
    known: dict[int, str] = {}

    def digest(part: object) -> str:
        if id(part) not in known:
            has_fingerprint = isinstance(getattr(type(part), "fingerprint", None), property)
            known[id(part)] = joblib.hash(part.fingerprint if has_fingerprint else part, "sha1")  # type: ignore[attr-defined]
        return known[id(part)]

    return [
        joblib.hash([*map(digest, (environment(), task.func, *task.args)), task.keywords], "sha1")
        for task in tasks
    ]


class Cache:
    """Stores results in files. It only saves time, so it skips one it cannot read or write."""

    def __init__(self, folder: Path, megabytes: float) -> None:
        self._folder, self._limit = folder, megabytes * 1e6

    def get(self, key: str) -> Any:
        file = self._folder / f"{key}.task"
        try:
            result = pickle.loads(file.read_bytes())
            os.utime(file)
        except Exception:  # a damaged pickle can raise anything
            return MISSING
        return result

    def put(self, key: str, result: object) -> None:
        content = pickle.dumps(result, pickle.HIGHEST_PROTOCOL)
        if len(content) > self._limit / 2:
            return
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            # Under a name that no key has, a draft that is cut short is never read, and ages out.
            draft = self._folder / f"draft-{uuid.uuid4().hex}.task"
            try:
                draft.write_bytes(content)
                draft.replace(self._folder / f"{key}.task")
            finally:
                draft.unlink(missing_ok=True)

    def trim(self) -> None:
        entries = []
        for file in self._folder.glob("*.task"):
            with suppress(OSError):  # another run may be trimming too
                status = file.stat()
                entries.append((status.st_mtime_ns, max(status.st_size, _LEAST_BYTES), file))
        bytes_left = self._limit
        for _, size, file in sorted(entries, reverse=True):
            bytes_left -= size
            if bytes_left < 0:
                with suppress(OSError):
                    file.unlink()
