"""Holds back a change to a study's rows until the user has seen what it does."""

import secrets
from dataclasses import dataclass, field
from functools import cached_property

from redoxlab.analysis.row_changes import RowChanges
from redoxlab.project.history import Change
from redoxlab.project.joining import Choice, Joined
from redoxlab.project.open_table import OpenTable
from redoxlab.tables.files.opening import TableFile


@dataclass(frozen=True)
class DroppedFile:
    """Holds a file that the user dropped, and how it would join the study."""

    file: TableFile
    choice: Choice
    joined: Joined


@dataclass(frozen=True)
class Preview:
    """Holds a change that waits for the user's yes, with the table before and after it."""

    title: str
    based_on: str  # the study file as it was
    text: str  # and as it would be
    before: OpenTable
    after: OpenTable
    then: str  # the page to go on to
    brought: DroppedFile | None = None
    undoes: Change | None = None
    waiting: list[TableFile] = field(default_factory=list)  # that were dropped with it
    refusals: list[str] = field(default_factory=list)  # of files that were dropped before it
    key: str = field(default_factory=lambda: secrets.token_hex(4))

    @cached_property
    def changes(self) -> RowChanges | None:
        """Compares the rows before and after, or returns None where either makes no table."""
        if any(each.unreadable or each.recordings for each in (self.before, self.after)):
            return None
        headers = self.brought.joined.headers if self.brought else {}
        known = [*self.before.conditions, *self.after.conditions]
        conditions = [headers.get(name, name) for name in known]
        return RowChanges.between(self.before.rows.renamed(headers), self.after.rows, conditions)

    @property
    def summary(self) -> str:
        counts = self.changes.counts if self.changes else {}
        return ", ".join(
            f"{count} {kind.replace('s ', ' ', int(count == 1))}" for kind, count in counts.items()
        )
