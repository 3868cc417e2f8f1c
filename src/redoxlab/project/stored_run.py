"""Loads the newest results of a study, as its run store holds them."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from kedro.io import DataCatalog, DatasetError

from redoxlab.compute.environment import library_versions
from redoxlab.errors import StudyError, first_line
from redoxlab.explain.explanation import ranked_inputs
from redoxlab.optimize.recommend import Recommendations
from redoxlab.project.datasets.figures import FIGURES, figure_titles
from redoxlab.project.records import RunRecord, versioned_path
from redoxlab.project.stages import changes
from redoxlab.study import Study, parse_study
from redoxlab.tables.cleaning.candidates import CandidateList
from redoxlab.tables.cleaning.clean_table import CleanTable


class StoredRun:
    """Loads the datasets of one complete run when they are asked for."""

    def __init__(self, record: RunRecord, entries: dict[str, Any]) -> None:
        """Takes a run's record, and the catalog's `entries`."""
        self.record, self._entries = record, entries
        self.load = cache(self._load)

    def has(self, name: str) -> bool:
        return name in self.record.datasets and self.path(name).exists()

    def path(self, name: str) -> Path:
        pattern, kind = self._entries.get("{kind}" + FIGURES, {}), name.removesuffix(FIGURES)
        entry = self._entries.get(name) or {"filepath": pattern["filepath"].replace("{kind}", kind)}
        return versioned_path(entry, self.record.datasets[name])

    def figure_titles(self, kind: str) -> list[str]:
        name = kind + FIGURES
        return figure_titles(self.path(name)) if self.has(name) else []

    @property
    def has_explanations(self) -> bool:
        return self._pickled("explanations") is not None

    @property
    def advice(self) -> Recommendations | None:
        return self._pickled("recommendations")

    @property
    def ranked_inputs(self) -> list[str]:
        """Returns the inputs, with the most important first if that is known."""
        explanations = self._pickled("explanations")
        return ranked_inputs(explanations) if explanations else self.load("model").inputs

    def holds_for(self, stage: str, study: Study, table: CleanTable) -> bool:
        """Tells whether that stage would start from the same table and settings today."""
        return (
            self.record.data_sha256 == table.sha256
            and self._is_of_this_release
            and not changes(stage, parse_study(self.record.settings), study)
            and self.load("model").inputs == list(table.inputs)
        )

    def chose_among(self, listed: CandidateList | None) -> bool:
        """Tells whether the run's candidates were these. Its record has only their file's name."""
        if listed is None:
            return True
        plan = self._pickled("search_space")
        return bool(plan and plan.candidates and plan.candidates.listed.cells.equals(listed.cells))

    @property
    def _is_of_this_release(self) -> bool:
        return self.record.libraries.get("redoxlab") == library_versions().get("redoxlab")

    def _pickled(self, name: str) -> Any:
        """Returns a pickled dataset, or None if it is missing, damaged or of another release.

        Unlike the model, such a dataset does not outlast an upgrade.
        """
        with suppress(StudyError):
            return self.load(name) if self._is_of_this_release and self.has(name) else None
        return None

    def _load(self, name: str) -> Any:
        version = {name: self.record.datasets[name]}
        try:
            return DataCatalog.from_config({name: self._entries[name]}, None, version).load(name)
        except DatasetError as error:
            cause = error.__cause__
            raise StudyError(
                str(cause)
                if isinstance(cause, StudyError)
                else f"{self.path(name)} does not load ({first_line(cause or error)}). Run again."
            ) from None
