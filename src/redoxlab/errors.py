"""Defines the error that a user can put right, shown as a message with no traceback."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

_MOST_CHOICES_LISTED = 20


class StudyError(Exception):
    """Says that a setting or a file is wrong. The message names it and says what to do."""


class NoModel(StudyError):
    """Says that the table cannot be modelled, and yet what it measured may be described."""


class WrongKind(StudyError):
    """Says that a target's column does not behave as its `kind` says."""

    def __init__(self, target: str, reason: str) -> None:
        super().__init__(target, reason)
        self.target, self.reason = target, reason

    def __str__(self) -> str:
        return f"targets.{self.target}.kind: {self.reason}"


class RowError(StudyError):
    """Names the rows at fault, so that it can be told again by their place in the user's sheet."""

    def __init__(self, before: str, rows: Iterable[int], after: str) -> None:
        self.before, self.rows, self.after = before, [int(row) for row in rows], after
        super().__init__(before, self.rows, after)

    def __str__(self) -> str:
        return self.told(rows_text(self.rows, 20))

    def told(self, place: str) -> str:
        return f"{self.before} row{'s' * (len(self.rows) > 1)} {place}{self.after}"


class Unsupported(ValueError):
    """Says that a model does not suit the table and steps aside. The message says why."""


@dataclass(frozen=True)
class FitFailure:
    """Records why a model has no result, where the run goes on without it."""

    reason: str
    unsuited: bool  # it does not suit the table, as against failed

    @classmethod
    def of(cls, error: Exception) -> Self:
        unsuited = isinstance(error, Unsupported)
        return cls(str(error) if unsuited else first_line(error), unsuited)


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """Returns a sentence with the choice nearest to `name`, or with the choices if none is near."""
    by_lower = {choice.lower(): choice for choice in choices}
    if not by_lower:
        return ""
    near = difflib.get_close_matches(name.lower(), by_lower, n=1)
    near = near or [choice for choice in by_lower if choice.startswith(name.lower())]
    if near:
        return f"Did you mean '{by_lower[near[0]]}'?"
    listed = ", ".join(f"'{choice}'" for choice in list(by_lower.values())[:_MOST_CHOICES_LISTED])
    return f"Choose from {listed}{', ...' if len(by_lower) > _MOST_CHOICES_LISTED else '.'}"


def first_line(error: BaseException) -> str:
    """Returns a library's error, cut to one line."""
    lines = str(error).strip().splitlines()
    return f"{type(error).__name__}: {lines[0]}" if lines else type(error).__name__


def rows_text(rows: Sequence[int], most: int | None = None) -> str:
    """Returns '2-5, 9' for rows 2, 3, 4, 5 and 9."""
    spans = [
        [row for _, row in span] for _, span in groupby(enumerate(rows), lambda p: p[1] - p[0])
    ]
    parts = [f"{span[0]}" if len(span) == 1 else f"{span[0]}–{span[-1]}" for span in spans]
    if most is not None and len(parts) > most:
        return f"{', '.join(parts[:most])}, … ({len(rows)} rows)"
    return ", ".join(parts)
