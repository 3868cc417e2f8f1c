"""The record of a complete run. It is written last, so a run without one never counts."""

import json
import platform
from collections.abc import Collection
from importlib import metadata
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from redoxlab.errors import StudyError

RECORD_FORMAT = 1

_LIBRARIES = {
    *("redoxlab", "kedro", "kedro-datasets", "numpy", "scipy", "pandas", "scikit-learn"),
    *("lightgbm", "catboost", "xgboost", "xgboost-cpu", "shap", "pyswarms", "matplotlib"),
    *("optuna", "statsmodels"),
}


class RunRecord(BaseModel, frozen=True):
    format: int = RECORD_FORMAT
    run_id: str
    pipelines: list[str]
    builds_on: str | None
    settings: dict[str, Any]
    data_sha256: str
    libraries: dict[str, str]
    datasets: dict[str, str]  # the version of each: this run's own, or one that it builds on


def library_versions() -> dict[str, str]:
    found = {
        name: next(iter(metadata.distributions(name=name)), None) for name in sorted(_LIBRARIES)
    }
    versions = {name: package.version for name, package in found.items() if package}
    return {"python": platform.python_version(), **versions}


def check_format(found: object, known: int, file: Path) -> None:
    if isinstance(found, int) and found > known:
        raise StudyError(f"{file} was written by a newer redoxlab (format {found}). Upgrade it.")


def record_file(study_dir: Path, run_id: str) -> Path:
    return study_dir / "runs" / f"{run_id}.json"


def write_record(study_dir: Path, record: RunRecord) -> None:
    file = record_file(study_dir, record.run_id)
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(".draft")
    draft.write_text(record.model_dump_json(indent=2), encoding="utf-8")
    draft.replace(file)


def read_records(study_dir: Path) -> list[RunRecord]:
    """Oldest first."""
    records = []
    for file in sorted((study_dir / "runs").glob("[0-9]*.json")):
        try:
            content = json.loads(file.read_bytes())
            check_format(content["format"], RECORD_FORMAT, file)
            records.append(RunRecord.model_validate(content))
        except (ValueError, KeyError, TypeError, ValidationError):
            raise StudyError(f"The run record {file} is damaged. Restore or delete it.") from None
    return records


def last_run_with(study_dir: Path, datasets: Collection[str]) -> RunRecord | None:
    """The complete run with the newest of these datasets.

    A slow prediction may finish after a newer training run; its older model must not win.
    """
    return max(
        (record for record in read_records(study_dir) if set(datasets) <= set(record.datasets)),
        key=lambda record: (sorted(record.datasets[name] for name in datasets), record.run_id),
        default=None,
    )
