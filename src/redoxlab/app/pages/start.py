"""Shows the first screen, and asks which cells of a new table are results."""

import secrets
from pathlib import Path
from typing import Any

from starlette.responses import Response

from redoxlab.app.open_study import OpenStudy
from redoxlab.app.sheet_view import SheetView
from redoxlab.app.studies import listed_studies
from redoxlab.app.visit import Visit
from redoxlab.app.workspace import TABLES, examples, study_file_in, unused
from redoxlab.errors import StudyError
from redoxlab.project.first_look import FirstLook, first_draft
from redoxlab.project.open_table import if_possible

_FORM = ("encoding", "decimal")


def show(visit: Visit, errors: dict[str, str] | None = None) -> Response:
    running = {name for name, job in visit.shared.jobs.items() if job.is_running}
    studies = listed_studies(visit.workspace, running)
    return visit.show(
        "start", errors, studies=studies, examples=examples(), form=secrets.token_hex(4)
    )


def drop(visit: Visit) -> Response:
    try:
        tables = visit.tables
    except StudyError as error:
        return show(visit, {"tables": str(error)})
    folder = visit.workspace.new_folder(Path(tables[0].name).stem)
    # A file that was saved twice would count each measurement twice.
    by_length = sorted(tables, key=lambda table: len(table.name), reverse=True)
    distinct = {table.content: table for table in by_length}
    for table in distinct.values():
        unused(folder / table.name).write_bytes(table.content)
    copies = ", ".join(table.name for table in tables if distinct[table.content] is not table)
    return visit.go_to("results", folder=visit.workspace.name_of(folder), copies=copies)


def open_example(visit: Visit) -> Response:
    file = visit.workspace.copy_of_example(visit.text("example"))
    return visit.go_to("table", study=visit.workspace.name_of(file))


def ask_for_results(visit: Visit, errors: dict[str, str] | None = None) -> Response:
    paths, look = _dropped(visit), None
    try:
        look = FirstLook(paths, _form(visit), visit.given.getlist("target"))
    except StudyError as error:
        errors = errors or _beside_its_field(error)
    view = SheetView(look.sheets, visit.text("sheet"), 1) if look and look.sheets else None
    return visit.show("targets", errors, look=look, view=view)


def draft(visit: Visit) -> Response:
    """Writes the folder's one study. After Back or a second click, it changes that study."""
    if "look" in visit.given:
        return ask_for_results(visit)
    paths, cells = _dropped(visit), visit.text("cells")
    targets = [name.strip() for name in visit.given.getlist("target") if name.strip()]
    try:
        if not targets:
            raise StudyError(
                "Name what those cells hold." if cells else "Choose at least one result."
            )
        text = first_draft(paths, targets, _form(visit), is_pointed=bool(cells))
    except StudyError as error:
        return ask_for_results(visit, _beside_its_field(error))
    file = study_file_in(paths[0].parent)
    name = visit.workspace.name_of(file)
    if not file.exists():
        file.write_text(text, "utf-8")
    elif (opened := OpenStudy(visit.workspace, name)).text != text:
        title = f"Begin again, with the results {', '.join(targets)}"
        if not if_possible(lambda: opened.history.changes):
            opened.save(title, text, opened.if_it_read(text))
        elif opened.history.changes[0].before != text:
            return visit.of_study(name).show_first(title, text, opened.if_it_read(text), "table")
    if cells:
        return visit.go_to("readings", study=name, sheet=visit.text("sheet"), cells=cells)
    return visit.go_to("table", study=name)


def _dropped(visit: Visit) -> list[Path]:
    folder = visit.workspace.inside(visit.text("folder"), "The folder")
    paths = sorted(file for file in folder.iterdir() if file.suffix.lower() in TABLES)
    if not paths:
        raise StudyError(f"There is no table in {folder}.")
    return [visit.workspace.inside(path, "The table") for path in paths]


def _form(visit: Visit) -> dict[str, Any]:
    tabs = visit.given.getlist("tab")
    given = {name: visit.text(name) for name in _FORM} | {
        "sheet": tabs if tabs[1:] else "".join(tabs)
    }
    return {name: value for name, value in given.items() if value}


def _beside_its_field(error: StudyError) -> dict[str, str]:
    return {next((name for name in _FORM if f"data.{name}" in str(error)), "target"): str(error)}
