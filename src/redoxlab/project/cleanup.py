"""Finds which of a study's runs can go, and deletes them."""

import shutil
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from redoxlab.project.records import (
    RunRecord,
    files_checksum,
    last_run_with,
    record_file,
    run_records,
    versions_of,
)


@dataclass(frozen=True)
class UnneededRun:
    """Holds the files of a run that nothing needs."""

    record: Path
    versions: list[Path]

    @property
    def megabytes(self) -> float:
        files = (file for folder in self.versions for file in folder.rglob("*") if file.is_file())
        return sum(file.stat().st_size for file in files) / 1e6


def spare_runs(study_dir: Path, tables: Collection[Path] = ()) -> tuple[list[UnneededRun], int]:
    """Returns the runs that nothing needs, and how many are kept.

    A run stays if it holds one of the study's `tables`. Files with no record may be of a run that
    is under way, and stay too.
    """
    records = run_records(study_dir)
    kept = {record.run_id for record in records if record.settings.get("experiment")}
    newest = [last_run_with(study_dir, [name]) for name in ("model", "report", "predictions")]
    kept |= {record.run_id for record in [*newest, *records[-1:]] if record}
    kept |= {table.parent.name for table in tables}
    # People fill in next_experiments.csv where they find it.
    kept |= {r.run_id for r in records if r.files_sha256 != files_checksum(study_dir, r.run_id)}
    while needed := _built_on([record for record in records if record.run_id in kept]) - kept:
        kept |= needed
    spare = [
        UnneededRun(record_file(study_dir, record.run_id), versions_of(study_dir, record.run_id))
        for record in records
        if record.run_id not in kept
    ]
    return spare, len(records) - len(spare)


def delete(runs: list[UnneededRun]) -> None:
    """Deletes the runs, newest first and each record before its files, so none is left half."""
    for run in reversed(runs):
        with FileLock(run.record.with_name(".lock")):
            run.record.unlink()
        for folder in run.versions:
            shutil.rmtree(folder)


def _built_on(records: list[RunRecord]) -> set[str]:
    return {
        run for record in records for run in [record.builds_on, *record.datasets.values()] if run
    }
