"""Tracks one run of some pipelines: what it builds on, which versions it reads, and its record."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from kedro.framework.project import pipelines
from kedro.io import DataCatalog, Version
from kedro.pipeline import Pipeline

from redoxlab.compute.environment import library_versions
from redoxlab.errors import StudyError
from redoxlab.project.records import (
    RunRecord,
    files_checksum,
    labelled_run,
    last_run_with,
    named_run,
    record_file,
    versioned_path,
    write_record,
)
from redoxlab.project.stages import DESCRIPTION, SETTINGS_BEHIND, changes
from redoxlab.study import Study, parse_study
from redoxlab.tables.files.opening import checksum, open_file


class Run:
    """Pins the version of each dataset that one run reads and writes, and records the run.

    Left alone, each versioned dataset would load its own latest file, from whichever run.
    """

    def __init__(
        self, run_id: str, study: Study, study_dir: Path, pipeline: Pipeline, catalog: DataCatalog
    ) -> None:
        self.run_id, self.study, self.study_dir, self.catalog = run_id, study, study_dir, catalog
        self._stage_of = {
            name: stage for stage in SETTINGS_BEHIND for name in pipelines[stage].all_outputs()
        }
        self.written = self._versioned(pipeline.all_outputs())
        self._needed = self._versioned(pipeline.inputs())
        ran = {self._stage_of[name] for name in self.written}
        self.stages = [stage for stage in SETTINGS_BEHIND if stage in ran]
        if "measurements" in pipeline.all_outputs():
            self.stages = [DESCRIPTION]
        self._base = self._find_base()
        if self._base and self.stages == ["prediction"]:
            # To predict changes nothing else, so the record keeps the settings behind the rest.
            for_prediction = {
                name: getattr(study, name) for name in ("prediction", "compute", "output_dir")
            }
            self.study = parse_study(self._base.settings).model_copy(update=for_prediction)
        self.versions = self._inherited() | dict.fromkeys(self.written, run_id)
        for name, version in self.versions.items():
            # Kedro has no public way to pin a load version once the catalog exists.
            setattr(catalog[name], "_version", Version(version, run_id))  # noqa: B010
        for name in self._needed:
            if not catalog.exists(name):
                raise StudyError(f"{self.path_of(name)} has been deleted. Run every stage again.")

    def path_of(self, name: str) -> Path:
        return versioned_path(self._entry(name), self.versions[name])

    def complete(self) -> None:
        if not self.written:
            return
        record = RunRecord(
            run_id=self.run_id,
            pipelines=self.stages,
            builds_on=self._base.run_id if self._base else None,
            settings=self.study.model_dump(mode="json"),
            data_sha256=(
                self._base.data_sha256
                if self._base and "raw_table" not in self.written
                else self.catalog.load(
                    "raw_table" if "raw_table" in self.written else "measured"
                ).sha256
            ),
            libraries=library_versions(),
            datasets=dict(sorted(self.versions.items())),
            files_sha256=files_checksum(self.study_dir, self.run_id),
        )
        write_record(self.study_dir, record)

    def discard(self) -> None:
        """Removes what a failed run wrote, so that nobody takes it for a result."""
        if record_file(self.study_dir, self.run_id).exists():
            return
        record_file(self.study_dir, self.run_id).with_suffix(".draft").unlink(missing_ok=True)
        for name in self.written:
            version = self.path_of(name).parent
            shutil.rmtree(version, ignore_errors=True)
            # An empty folder named metrics.csv would pass for a file.
            for folder in (f for f in version.parents if f.is_relative_to(self.study_dir)):
                with suppress(OSError):
                    folder.rmdir()

    def _versioned(self, names: set[str]) -> set[str]:
        return {name for name in names if self._entry(name).get("versioned")}

    def _entry(self, name: str) -> dict[str, Any]:
        return self.catalog.config_resolver.resolve_pattern(name)

    def _find_base(self) -> RunRecord | None:
        study = self.study
        if self.stages == ["prediction"] and (name := study.prediction.run or study.experiment):
            setting = "prediction.run" if study.prediction.run else "experiment"
            return named_run(self.study_dir, name, setting)
        if study.prediction.run and "prediction" in self.stages:
            raise StudyError(
                "prediction.run names a finished run: use --pipelines prediction alone."
            )
        return self._last_alike() if self._needed else None

    def _last_alike(self) -> RunRecord:
        stages = [s for s in SETTINGS_BEHIND if s in {self._stage_of[n] for n in self._needed}]
        label = self.study.experiment
        base = labelled_run(self.study_dir, label, self._needed) if label else None
        base = base or last_run_with(self.study_dir, self._needed)
        if base is None:
            raise StudyError(
                f"The study '{self.study.study}' has no complete run of {' and '.join(stages)} "
                f"under {self.study.output_dir} to build on. Run it without --pipelines first."
            )
        before = parse_study(base.settings)
        changed = [change for stage in stages for change in changes(stage, before, self.study)]
        if self._table_hash(before, base) != base.data_sha256:
            changed.append("the table (data.path) has other contents")
        if changed:
            advice = "Give that run's settings again, or run without --pipelines."
            if self.stages == ["prediction"]:
                advice += f" To use its model as it is, add prediction.run={base.run_id}."
            why = "; ".join(dict.fromkeys(changed))
            raise StudyError(f"Cannot build on the run {base.run_id}: {why}. {advice}")
        release = base.libraries.get("redoxlab")
        if self._needed != {"model"} and release != library_versions().get("redoxlab"):
            raise StudyError(
                f"The run {base.run_id} was made by redoxlab {release}. Its model still serves "
                "for prediction; for other stages, run without --pipelines."
            )
        return base

    def _table_hash(self, before: Study, base: RunRecord) -> str:
        data = self.study.data
        if data.path is None and data.download:
            return data.download.sha256
        is_gone = data.path == before.data.path and not all(map(Path.exists, data.paths))
        if data.path is None or is_gone:
            return base.data_sha256  # the run holds its own copy
        return checksum([open_file(path) for path in data.paths])

    def _inherited(self) -> dict[str, str]:
        """Returns the base run's datasets that still hold.

        Those have the same settings behind them, and nothing upstream of them was redone.
        """
        if self._base is None:
            return {}
        everything = sum((pipelines[stage] for stage in SETTINGS_BEHIND), Pipeline([]))
        redone = self.written & everything.all_inputs()
        outdated = everything.from_inputs(*redone).all_outputs() if redone else set()
        if stale := sorted({self._stage_of[name] for name in self._needed & outdated}):
            raise StudyError(f"These stages cannot run together without {' and '.join(stale)}.")
        before = parse_study(self._base.settings)
        unchanged = {stage for stage in SETTINGS_BEHIND if not changes(stage, before, self.study)}
        return {
            name: version
            for name, version in self._base.datasets.items()
            if name not in outdated and self._stage_of.get(name) in unchanged
        }
