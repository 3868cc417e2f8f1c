"""Writes the run sheet of a study file, at its `data.path`."""

from itertools import count
from pathlib import Path

from kedro.io.core import generate_timestamp

from redoxlab.analysis.planning import Design
from redoxlab.errors import StudyError
from redoxlab.study import Study
from redoxlab.tables.files.opening import open_file


def write_run_sheet(study: Study, study_dir: Path) -> list[str]:
    """Writes the run sheet, and returns the lines for the terminal.

    Runs that are added go into a copy of the table.
    """
    path, adds = study.data.path, study.design.add is not None
    if not isinstance(path, Path):
        raise StudyError("data.path must name one run sheet, such as runs.xlsx.")
    if path.exists() and not adds:
        raise StudyError(
            f"data.path: {path} exists, and is never replaced. Name a new file or, for more runs, "
            "give design.add: star_points, fold_over or optimal."
        )
    design = Design(study, open_file(path, "data.path") if adds else None)
    then = "Fill in its results, in the order of its rows, and run the study."
    if adds:
        suffix = ".csv" if path.suffix.lower() == ".csv" else ".xlsx"
        names = (path.with_name(f"{path.stem}_{number}{suffix}") for number in count(2))
        path = next(name for name in names if not name.exists())
        then = f"It has your rows, and the new ones below. Set data.path to {path.name}. {then}"
    figure = design.save_figure(study_dir / "design" / generate_timestamp() / "points.png")
    figure.with_name("design.txt").write_text(f"{design!r}\n", encoding="utf-8")
    return [repr(design), "", f"Its points: {figure}", f"Run sheet: {design.save(path)}", then]


def save_with_outlook(design: Design, sheet: Path) -> None:
    """Writes a run sheet, and beside it what its design can show."""
    outlook_beside(design.save(sheet)).write_text(f"{design!r}\n", encoding="utf-8")


def outlook_beside(sheet: Path) -> Path:
    return sheet.with_name(f"{sheet.name}.outlook")
