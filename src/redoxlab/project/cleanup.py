"""Which of a study's runs can go, and their deletion."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from redoxlab.project.records import RunRecord, last_run_with, record_file, run_records

_CLOCK_SECONDS = 2  # some disks keep times no finer
_LAYERS = "0[2-8]_*"


@dataclass(frozen=True)
class Spare:
    """A run that nothing needs."""

    record: Path
    versions: list[Path]

    @property
    def megabytes(self) -> float:
        files = (file for folder in self.versions for file in folder.rglob("*") if file.is_file())
        return sum(file.stat().st_size for file in files) / 1e6


def spare_runs(study_dir: Path) -> tuple[list[Spare], int]:
    """And how many are kept. Files with no record may be of a run that is under way, and stay."""
    records = run_records(study_dir)
    kept = {own.run_id for own in records if own.settings.get("experiment")}
    newest = [last_run_with(study_dir, [name]) for name in ("model", "report", "predictions")]
    kept |= {own.run_id for own in [*newest, *records[-1:]] if own}
    kept |= {own.run_id for own in records if _was_edited(study_dir, own)}
    while needed := _built_on([own for own in records if own.run_id in kept]) - kept:
        kept |= needed
    spare = [
        Spare(record_file(study_dir, own.run_id), _versions(study_dir, own))
        for own in records
        if own.run_id not in kept
    ]
    return spare, len(records) - len(spare)


def delete(runs: list[Spare]) -> None:
    """The newest first, and each one's record before its files, so that none is left half."""
    for run in reversed(runs):
        with FileLock(run.record.with_name(".lock")):
            run.record.unlink()
        for folder in run.versions:
            shutil.rmtree(folder)


def _built_on(records: list[RunRecord]) -> set[str]:
    return {run for own in records for run in [own.builds_on, *own.datasets.values()] if run}


def _versions(study_dir: Path, record: RunRecord) -> list[Path]:
    every = (
        version for dataset in study_dir.glob(f"{_LAYERS}/*/") for version in dataset.iterdir()
    )
    return [version for version in every if version.name == record.run_id]


def _was_edited(study_dir: Path, record: RunRecord) -> bool:
    """People fill in next_experiments.csv where they find it. The record was written last."""
    ended = record_file(study_dir, record.run_id).stat().st_mtime + _CLOCK_SECONDS
    files = (file for folder in _versions(study_dir, record) for file in folder.rglob("*"))
    return any(file.is_file() and file.stat().st_mtime > ended for file in files)
