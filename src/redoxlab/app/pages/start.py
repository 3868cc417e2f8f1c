"""The first screen, and the one question that a new table raises: which columns are results?"""

from pathlib import Path
from typing import Any

from starlette.responses import Response

from redoxlab.app.visit import Visit
from redoxlab.app.workspace import TABLES, examples, study_file_in, unused
from redoxlab.errors import StudyError
from redoxlab.project.new_study import draft_study
from redoxlab.study import TableFormat, parse_study
from redoxlab.tables.cells.numbers import cell_text, holds_numbers
from redoxlab.tables.files.opening import open_file
from redoxlab.tables.files.workbooks import is_a_workbook, sheet_grids
from redoxlab.tables.reshaping.records import read_table

_FORM = ("sheet", "encoding", "decimal")
_PREVIEW_ROWS = 6


def show(visit: Visit, errors: dict[str, str] | None = None) -> Response:
    return visit.show("start", errors, studies=visit.workspace.studies(), examples=examples())


def drop(visit: Visit) -> Response:
    try:
        tables = visit.tables
    except StudyError as error:
        return show(visit, {"tables": str(error)})
    folder = visit.workspace.new_folder(Path(tables[0].name).stem)
    for table in tables:
        unused(folder / table.name).write_bytes(table.content)
    return visit.go_to("results", folder=visit.workspace.name_of(folder))


def open_example(visit: Visit) -> Response:
    file = visit.workspace.copy_of_example(visit.text("example"))
    return visit.go_to("table", study=visit.workspace.name_of(file))


def ask_for_results(visit: Visit, errors: dict[str, str] | None = None) -> Response:
    paths, cells, errors = _dropped(visit), None, errors or {}
    first, sheets, doubts = open_file(paths[0]), [], []
    try:
        grids = sheet_grids(first) if is_a_workbook(first) else []
        sheets = [grid.sheet for grid in grids]
        data = parse_study({"data": _form(visit), "targets": "any"}).data
        form = TableFormat(sheet=next(iter(data.sheets), None), encoding=data.encoding)
        raw = read_table(first, form, [])
        cells = raw.frame
        doubts = [own.message for own in raw.findings if own.kind == "encoding"]
    except StudyError as error:
        errors = errors or _beside_its_field(error)
    return visit.show(
        "results",
        errors,
        names=[path.name for path in paths],
        sheets=sheets,
        doubts=doubts,
        preview=None if cells is None else cells.head(_PREVIEW_ROWS).map(cell_text),
        numeric=[] if cells is None else [name for name in cells if holds_numbers(cells[name])],
    )


def draft(visit: Visit) -> Response:
    if "look" in visit.given:
        return ask_for_results(visit)
    paths = _dropped(visit)
    targets = [name.strip() for name in visit.given.getlist("target") if name.strip()]
    try:
        if not targets:
            raise StudyError("Choose at least one result.")
        text = draft_study(paths, targets, _form(visit), paths[0].parent).text
    except StudyError as error:
        return ask_for_results(visit, _beside_its_field(error))
    file = unused(study_file_in(paths[0].parent))
    file.write_text(text, "utf-8")
    return visit.go_to("table", study=visit.workspace.name_of(file))


def _dropped(visit: Visit) -> list[Path]:
    folder = visit.workspace.inside(visit.text("folder"), "folder")
    paths = sorted(own for own in folder.iterdir() if own.suffix.lower() in TABLES)
    if not paths:
        raise StudyError(f"There is no table in {folder}.")
    return [visit.workspace.inside(path, "data.path") for path in paths]


def _form(visit: Visit) -> dict[str, Any]:
    sheets = visit.given.getlist("sheet")
    given = {name: visit.text(name) for name in _FORM} | ({"sheet": sheets} if sheets[1:] else {})
    return {name: value for name, value in given.items() if value}


def _beside_its_field(error: StudyError) -> dict[str, str]:
    message = str(error).removeprefix("--target: ")
    return {next((name for name in _FORM if f"data.{name}" in message), "target"): message}
