"""Reads a study's table under some settings, step by step as far as anyone asks."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import pandas as pd

from redoxlab.analysis.reading import findings_on
from redoxlab.analysis.row_changes import Rows
from redoxlab.analysis.suggestion import has_results
from redoxlab.description.measured import Measured, describe
from redoxlab.errors import StudyError
from redoxlab.findings import Finding
from redoxlab.models.validation.splits import make_splits
from redoxlab.pipelines.optimization.nodes import plan_of
from redoxlab.study import Study
from redoxlab.tables.cleaning.candidates import CandidateList, read_list
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.steps import clean_table
from redoxlab.tables.files.opening import TableFile, open_file
from redoxlab.tables.instruments.recordings import Recordings, read_recordings
from redoxlab.tables.layout.raw_table import RawTable
from redoxlab.tables.reshaping.cell_uses import SheetUses, uses_of_cells
from redoxlab.tables.reshaping.part import Part
from redoxlab.tables.reshaping.reading import read_with_parts

T = TypeVar("T")


def if_possible(step: Callable[[], T]) -> T | None:
    """Returns None in place of an error that is told elsewhere."""
    with suppress(StudyError):
        return step()
    return None


class OpenTable:
    """Reads a study's table on demand. Each part raises the error that a run would."""

    def __init__(self, study: Study, unsaved: Mapping[Path, bytes] | None = None) -> None:
        self.study, self.unsaved = study, unsaved or {}

    @cached_property
    def files(self) -> list[TableFile]:
        return [
            TableFile(path.name, self.unsaved[path]) if path in self.unsaved else open_file(path)
            for path in self.study.data.paths
        ]

    @cached_property
    def recordings(self) -> Recordings | None:
        """Returns an instrument's readings, which make no table."""
        return read_recordings(self.files, self.study)

    @property
    def raw(self) -> RawTable:
        return self._read[0]

    @cached_property
    def headers(self) -> set[str]:
        """Returns those of the long table, or none if there is no such table."""
        return if_possible(lambda: set[str]() if self.recordings else set(self.raw.frame)) or set()

    @cached_property
    def sheets(self) -> list[SheetUses]:
        """Returns every sheet of every file, even if the reading does not fit them."""
        read = None if self.unreadable or self.recordings else self._read
        table = if_possible(lambda: self.cleaned) if read else None
        unused = set(table.schema.named("unused", "result") if table else [])
        if table:  # a volume or a voltage that is no input still gives the energy
            unused -= {*table.apparatus.columns, *(m.column for m in table.schema.meters.values())}
        results = self.rows.results if read else []
        return uses_of_cells(self.files, self.study, read[1] if read else [], results, unused)

    @cached_property
    def rows(self) -> Rows:
        return Rows.of(self.raw, self.study, [file.name for file in self.files])

    @cached_property
    def unreadable(self) -> str:
        """Returns why the readings cannot be found, or nothing."""
        return _error_of(lambda: self.recordings or self.rows)

    @cached_property
    def has_results(self) -> bool:
        return bool(self.unreadable or self.recordings or has_results(self.raw, self.study))

    @cached_property
    def pending(self) -> pd.DataFrame:
        """Returns the places of the rows that wait for a result."""
        if self.unreadable or self.recordings:
            return pd.DataFrame(columns=["file"])
        return self.rows.places[~self.rows.is_measured]

    @cached_property
    def table(self) -> CleanTable:
        if self.recordings:
            raise StudyError(
                "An instrument's files get no model. Their cycles or curves need none."
            )
        return clean_table(self.raw, self.study, self.listed)

    @cached_property
    def cleaned(self) -> CleanTable:
        """Returns the table, even if it is too small or too alike for a model."""
        usual = if_possible(lambda: self.table)
        return usual or clean_table(self.raw, self.study, self.listed, to_model=False)

    @cached_property
    def measured(self) -> Measured:
        return describe(self.recordings or self.cleaned, self.study)

    @cached_property
    def findings(self) -> list[Finding]:
        """Returns as many as can be had, by the rows of the long table."""
        if self.unreadable:
            return []
        if self.recordings:
            return if_possible(lambda: self.measured.findings) or []
        found = if_possible(lambda: findings_on(self.cleaned, self.study))
        return self.raw.findings if found is None else found

    @cached_property
    def problem(self) -> str:
        """Returns what would stop a run before it trains, or nothing."""
        if self.unreadable or self.recordings:
            return self.unreadable or _error_of(lambda: self.measured)
        return _error_of(lambda: plan_of(self.table, self.study, self.listed))

    @cached_property
    def why_no_model(self) -> str:
        """Returns that problem, or else why the table is too small to test a model on."""
        study = self.study
        return self.problem or _error_of(
            lambda: make_splits(self.table, study.validation, study.seed)
        )

    @cached_property
    def listed(self) -> CandidateList | None:
        path = self.study.optimization.candidates
        file = open_file(path, "optimization.candidates") if path else None
        return read_list(file, self.study.data, list(self.raw.frame))

    @cached_property
    def factors(self) -> list[str]:
        """Returns the columns that were varied or, before any result, that are planned to be."""
        asked, table = self.study.optimization, if_possible(lambda: self.cleaned)
        planned = [name for name in self.raw.frame if name in asked.bounds | asked.categories]
        return list(table.inputs) if table else planned or self.conditions

    @cached_property
    def conditions(self) -> list[str]:
        """Returns the columns that tell one measurement from another."""
        table = if_possible(lambda: self.cleaned)
        known = [*table.inputs, *table.constants] if table else self.rows.filled
        return [name for name in known if name not in self.rows.results]

    @cached_property
    def _read(self) -> tuple[RawTable, list[Part]]:
        return read_with_parts(self.files, self.study, may_be_empty=True)


def _error_of(step: Callable[[], object]) -> str:
    try:
        step()
    except StudyError as error:
        return str(error)
    return ""
