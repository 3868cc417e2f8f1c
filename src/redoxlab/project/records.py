"""Keeps the record of a complete run. It is written last, so a run without one never counts."""

import hashlib
import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from redoxlab.errors import StudyError, did_you_mean

RECORD_FORMAT = 1
CARD = "model.json"  # in the folder of a stored model


class RunRecord(BaseModel, frozen=True):
    """Says what a run was given, and which version of each dataset belongs to it."""

    format: int = RECORD_FORMAT
    run_id: str
    pipelines: list[str]
    builds_on: str | None
    settings: dict[str, Any]
    data_sha256: str
    libraries: dict[str, str]
    datasets: dict[str, str]  # the version of each: this run's own, or one that it builds on
    files_sha256: str | None = None  # of all that it wrote. Release 0.2 kept none


def check_format(found: object, known: int, file: Path) -> None:
    if isinstance(found, int) and found > known:
        raise StudyError(f"{file} was written by a newer redoxlab (format {found}). Upgrade it.")


def versioned_path(entry: Mapping[str, Any], version: str) -> Path:
    """Returns where Kedro keeps a version of this catalog entry."""
    return Path(entry["filepath"], version, Path(entry["filepath"]).name)


def versions_of(study_dir: Path, run_id: str) -> list[Path]:
    """Returns the folders that a run wrote."""
    datasets = study_dir.glob("0[2-8]_*/*/")
    return sorted(dataset / run_id for dataset in datasets if (dataset / run_id).is_dir())


def files_checksum(study_dir: Path, run_id: str) -> str:
    """Returns one SHA-256 of the names and the contents of all that lies in a run's folders."""
    files = (
        f for folder in versions_of(study_dir, run_id) for f in folder.rglob("*") if f.is_file()
    )
    digest = hashlib.sha256()
    for name in sorted(file.relative_to(study_dir).as_posix() for file in files):
        digest.update(name.encode() + hashlib.sha256((study_dir / name).read_bytes()).digest())
    return digest.hexdigest()


def record_file(study_dir: Path, run_id: str) -> Path:
    return study_dir / "runs" / f"{run_id}.json"


def write_record(study_dir: Path, record: RunRecord) -> None:
    file = record_file(study_dir, record.run_id)
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(".draft")
    draft.write_text(record.model_dump_json(indent=2), encoding="utf-8")
    draft.replace(file)


def run_records(study_dir: Path, damaged: list[Path] | None = None) -> list[RunRecord]:
    """Returns the study's run records, oldest first.

    One that is damaged is an error, unless there is a list to put it in.
    """
    records = []
    for file in sorted((study_dir / "runs").glob("[0-9]*.json")):
        try:
            content = json.loads(file.read_bytes())
            check_format(content["format"], RECORD_FORMAT, file)
            records.append(RunRecord.model_validate(content))
        except (ValueError, KeyError, TypeError, ValidationError):
            if damaged is None:
                raise StudyError(
                    f"The run record {file} is damaged. Restore or delete it."
                ) from None
            damaged.append(file)
    return records


def last_run_with(
    study_dir: Path, datasets: Collection[str], damaged: list[Path] | None = None
) -> RunRecord | None:
    return _newest(run_records(study_dir, damaged), datasets)


def _newest(records: list[RunRecord], datasets: Collection[str]) -> RunRecord | None:
    """Returns the complete run with the newest of these datasets.

    A slow prediction may finish after a newer training run; its older model must not win.
    """
    return max(
        (record for record in records if set(datasets) <= set(record.datasets)),
        key=lambda record: (sorted(record.datasets[name] for name in datasets), record.run_id),
        default=None,
    )


def labelled_run(study_dir: Path, label: str, datasets: Collection[str]) -> RunRecord | None:
    records = run_records(study_dir)
    return _newest([r for r in records if r.settings.get("experiment") == label], datasets)


def named_run(study_dir: Path, name: str, setting: str) -> RunRecord:
    """Returns the run of the newest model under a label, or the run whose id begins so."""
    if labelled := labelled_run(study_dir, name, ["model"]):
        return labelled
    records = [record for record in run_records(study_dir) if "model" in record.datasets]
    # The label "2" must not pass for the year.
    matches = [record for record in records if "T" in name and record.run_id.startswith(name)]
    if len(matches) > 1:
        ids = ", ".join(record.run_id for record in matches)
        raise StudyError(f"{setting}: several runs begin with '{name}': {ids}.")
    if not matches:
        names = [record.settings.get("experiment") or record.run_id for record in records]
        raise StudyError(
            f"{setting}: this study has no run '{name}' with a model. {did_you_mean(name, names)}"
        )
    return matches[0]
