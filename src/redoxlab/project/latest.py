"""The folder `latest`: copies of one run's files, under plain names."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock

from redoxlab.project.datasets.figures import FIGURES, FORMATS
from redoxlab.project.records import last_run_with, record_file
from redoxlab.project.run import Run

_FOR_PEOPLE = (
    *("report", "workbook", "summary", "optima", "pareto", "next_experiments"),
    *("predictions", "prediction_findings", "findings", "metrics", "statistics", "long_table"),
)
_LIST = ".files.json"  # the SHA-256 of each copy, which tells ours from the user's


def publish(run: Run) -> tuple[dict[str, Path], list[str]]:
    """Where to find each of a complete run's files, and anything to tell the user about that.

    A run on an older model, or on none, leaves the folder alone.
    """
    paths = {name: run.path_of(name) for name in _FOR_PEOPLE if name in run.versions}
    files = {path.name: path for path in paths.values()}
    files["run.json"] = record_file(run.study_dir, run.run_id)
    for name in (name for name in run.versions if name.endswith(FIGURES)):
        for file in (file for kind in FORMATS for file in run.path_of(name).glob(f"*.{kind}")):
            files[f"figures/{name.removesuffix(FIGURES)}_{file.name}"] = file
    latest = run.study_dir / "latest"
    try:
        with FileLock(run.study_dir / "runs" / ".lock"):
            newest = last_run_with(run.study_dir, ["model"])
            if newest is None or newest.run_id != run.run_id:
                kept = [f"{latest} keeps the newest model's files."]
                return paths, kept if latest.exists() else []
            edited = replace_latest(run.study_dir, {n: f for n, f in files.items() if f.exists()})
    except OSError as error:  # as on Windows, while a spreadsheet has one of the files open
        return paths, [f"{latest} still holds an earlier run: {error.strerror}."]
    notes = [f"A file that you edited is kept as {file}" for file in edited]
    return {name: latest / path.name for name, path in paths.items()}, notes


def replace_latest(study_dir: Path, files: Mapping[str, Path]) -> list[Path]:
    """Swap the whole folder, so that it never mixes two runs. Returns the edited files' new paths.

    People fill in next_experiments.csv where they find it, so all that they wrote is carried over.
    """
    latest, new, old = (study_dir / name for name in ("latest", ".latest-new", ".latest-old"))
    shutil.rmtree(new, ignore_errors=True)
    for name, file in files.items():
        (new / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, new / name)
    (new / _LIST).write_text(json.dumps({name: _sha256(new / name) for name in files}))
    latest.mkdir(exist_ok=True)
    edited = _carry_over(old, latest)  # from a run that was killed in the midst of this
    latest.rename(old)
    new.rename(latest)
    return edited + _carry_over(old, latest)


def _carry_over(old: Path, latest: Path) -> list[Path]:
    if not old.exists():
        return []
    try:
        ours = json.loads((old / _LIST).read_bytes())
    except (OSError, ValueError):
        ours = {}
    edited = []
    for file in sorted(old.rglob("*")):
        name = file.relative_to(old).as_posix()
        if name == _LIST or (file.is_dir() and not file.is_symlink()):
            continue
        if name in ours and file.is_file() and ours[name] == _sha256(file):
            continue
        place, taken = latest / name, name in ours
        while taken or place.exists():
            place, taken = place.with_stem(f"{place.stem} (edited)"), False
        place.parent.mkdir(parents=True, exist_ok=True)
        file.rename(place)
        edited += [place] * (place.name != file.name)
    shutil.rmtree(old)
    return edited


def _sha256(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()
