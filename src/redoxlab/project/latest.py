"""Keeps the folder `latest`: copies of one run's files, under plain names."""

import hashlib
import json
import shutil
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from filelock import FileLock

from redoxlab.findings import quoted
from redoxlab.project.datasets.figures import FIGURES, figure_files
from redoxlab.project.records import last_run_with, record_file, run_records
from redoxlab.project.run import Run
from redoxlab.project.stages import DESCRIPTION

_FOR_PEOPLE = (
    *("report", "workbook", "summary", "optima", "pareto", "next_experiments"),
    *("predictions", "prediction_findings", "findings", "metrics", "statistics", "long_table"),
    *("document", "conditions_table", "comparisons_table", "cycles_table", "scale_up_table"),
)
_REPORT = "report.html"
_PAUSES = (0.1, 0.3, 0.6, 1.0)  # in seconds
_LIST = ".files.json"  # the SHA-256 of each copy, which tells ours from the user's


def publish(run: Run) -> tuple[dict[str, Path], list[str]]:
    """Copies a complete run's files into `latest`, and returns their paths and any notes.

    A run on an older model, or on none, leaves the folder alone. A description takes it only
    while the study has no model.
    """
    paths = {name: run.path_of(name) for name in _FOR_PEOPLE if name in run.versions}
    files = {path.name: path for path in paths.values()}
    files["run.json"] = record_file(run.study_dir, run.run_id)
    for name in (name for name in run.versions if name.endswith(FIGURES)):
        for title, file in figure_files(run.path_of(name)).items():
            files[f"figures/{name.removesuffix(FIGURES)}_{title}"] = file
    if "journal" in run.versions:
        files |= {f"journal/{file.name}": file for file in run.path_of("journal").glob("*")}
    latest, damaged = run.study_dir / "latest", list[Path]()
    had_a_report = (latest / _REPORT).exists()
    try:
        with FileLock(run.study_dir / "runs" / ".lock"):
            newest = last_run_with(run.study_dir, ["model"], damaged)
            if newest.run_id != run.run_id if newest else run.stages != [DESCRIPTION]:
                kept = [f"{latest} keeps the newest model's files."]
                return paths, kept if latest.exists() else []
            tables = _tables_in(latest)
            names = {name: _apart_from(name, tables) for name in files}
            copies = {names[name]: file for name, file in files.items() if file.exists()}
            notes = replace_latest(run.study_dir, copies, tables)
    except OSError as error:
        held = quoted(file.name for file in latest.rglob("*") if _is_held_open(file))
        advice = f" Close {held}, and run the study again." * bool(held)
        return paths, [f"{latest} still holds an earlier run: {error.strerror}.{advice}"]
    notes += [f"The run record {file} is damaged. Restore or delete it." for file in damaged]
    if had_a_report and _REPORT not in files:
        notes.append(
            f"The report was taken out of {latest}, since it describes earlier results. It is kept "
            "under 08_reporting. For a new one, add reporting to --pipelines."
        )
    return {name: latest / names[path.name] for name, path in paths.items()}, notes


def _tables_in(latest: Path) -> set[str]:
    """Returns the files there that this run or an earlier one has read. They keep their names."""
    given = (
        record.settings.get("data", {}).get("path") for record in run_records(latest.parent, [])
    )
    paths = [
        Path(p)
        for setting in given
        for p in (setting if isinstance(setting, list) else [setting])
        if p
    ]
    return {path.name for path in paths if path.parent.parts[-2:] == latest.parts[-2:]}


def _apart_from(name: str, taken: Collection[str]) -> str:
    stem, ending = name.rsplit(".", 1)
    others = (f"{stem}_{number}.{ending}" for number in count(2))
    return next(other for other in others if other not in taken) if name in taken else name


def replace_latest(
    study_dir: Path, files: Mapping[str, Path], tables: Collection[str] = ()
) -> list[str]:
    """Swaps the whole folder, so that it never mixes two runs, and returns what to tell the user.

    People fill in next_experiments.csv where they find it, so all that they wrote is carried over.
    """
    latest, new, old = (study_dir / name for name in ("latest", ".latest-new", ".latest-old"))
    shutil.rmtree(new, ignore_errors=True)
    try:
        for name, file in files.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, new / name)
        (new / _LIST).write_text(json.dumps({name: _sha256(new / name) for name in files}))
    except BaseException:  # Ctrl-C too
        shutil.rmtree(new, ignore_errors=True)
        raise
    latest.mkdir(exist_ok=True)
    edited = _carry_over(old, latest, tables)  # from a run that was killed in the midst of this
    _rename(latest, old)
    try:
        _rename(new, latest)
    except OSError:
        _rename(old, latest)
        raise
    notes = []
    try:
        edited += _carry_over(old, latest, tables)
    except OSError as error:
        notes.append(
            f"Some of your files are still in {old} ({error.strerror}). The next run moves them."
        )
    return [f"A file that you edited is kept as {file}" for file in edited] + notes


def _rename(source: Path, target: Path) -> None:
    """Renames a path, and tries again after a pause if that is refused.

    On Windows an antivirus or OneDrive holds a new file for a moment.
    """
    for pause in _PAUSES:
        with suppress(PermissionError):
            source.rename(target)
            return
        time.sleep(pause)
    source.rename(target)


def _is_held_open(file: Path) -> bool:
    try:
        if file.is_file():
            file.open("r+b").close()
    except PermissionError:
        return True
    return False


def _carry_over(old: Path, latest: Path, tables: Collection[str]) -> list[Path]:
    if not old.exists():
        return []
    try:
        checksums = json.loads((old / _LIST).read_bytes())
    except (OSError, ValueError):
        checksums = {}
    checksums, edited = {name: checksums[name] for name in checksums if name not in tables}, []
    for file in sorted(old.rglob("*")):
        name = file.relative_to(old).as_posix()
        if name == _LIST or (file.is_dir() and not file.is_symlink()):
            continue
        if name in checksums and file.is_file() and checksums[name] == _sha256(file):
            continue
        place, taken = latest / name, name in checksums
        while taken or place.exists():
            place, taken = place.with_stem(f"{place.stem} (edited)"), False
        place.parent.mkdir(parents=True, exist_ok=True)
        _rename(file, place)
        edited += [place] * (place.name != file.name)
    shutil.rmtree(old)
    return edited


def _sha256(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()
