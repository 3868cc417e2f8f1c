"""The table as it was read, its findings, and what each column was taken for."""

import math
from collections import defaultdict

from starlette.responses import Response

from redoxlab.app.visit import Visit
from redoxlab.errors import StudyError
from redoxlab.findings import FAULTS, Finding
from redoxlab.project.column_edits import DECLARABLE, Meaning, column_edits, meaning_of
from redoxlab.project.study_edits import edits_in
from redoxlab.report.text.findings import questions_among
from redoxlab.study import PhysicalRoles
from redoxlab.tables.cells.numbers import cell_text

_CELLS_A_PAGE, _MOST_ROWS_A_PAGE = 6000, 100


def show(visit: Visit, errors: dict[str, str] | None = None) -> Response:
    opened = visit.opened
    reading = opened.reading
    if not reading.has_results:
        return visit.go_to("rounds")
    table, cells = reading.table, reading.raw.frame
    questions = questions_among(reading.findings)
    faults = [own for own in reading.findings if own.severity == "fault"]
    faults.sort(key=lambda own: FAULTS.index(own.kind))
    notes = [own for own in reading.findings if own.severity == "note"]
    numbered = dict(enumerate([*questions, *faults, *notes], 1))
    if only := numbered.get(int(visit.number("finding") or 0)):
        cells = cells[cells.index.isin(only.rows)]
    size = min(_MOST_ROWS_A_PAGE, _CELLS_A_PAGE // cells.shape[1] + 1)
    pages = max(1, math.ceil(len(cells) / size))
    page = min(max(1, int(visit.number("page") or 1)), pages)
    return visit.show(
        "table",
        errors,
        opened=opened,
        table=table,
        problem=reading.problem,
        numbered=numbered,
        only=only,
        cells=cells.iloc[(page - 1) * size : page * size].map(cell_text),
        marks=_marks(numbered, list(cells)),
        page=page,
        pages=pages,
        meanings={
            name: meaning_of(own, opened.study) for name, own in table.schema.columns.items()
        },
        declarable=DECLARABLE,
        quantities=[(n, n.replace("_", " ").capitalize()) for n in PhysicalRoles.model_fields],
    )


def _marks(numbered: dict[int, Finding], headers: list[str]) -> dict[tuple[int, str], list[int]]:
    """The findings by row and column. Row 0 is the header, and the column "" the row's number."""
    marks = defaultdict(list)
    for number, finding in numbered.items():
        columns = [name for name in finding.columns if name in headers]
        for row in finding.rows or [0] * bool(columns):
            for name in columns or [""]:
                marks[row, name].append(number)
    return dict(marks)


def change_column(visit: Visit) -> Response:
    opened, name = visit.opened, visit.given.get("column", "")
    columns = opened.reading.table.schema.columns
    if name not in columns:
        raise StudyError(f"The table no longer has a column '{name}'.")
    column, texts = columns[name], {field: visit.text(field) for field in Meaning._fields}
    holds_labels = bool(texts.pop("holds_labels"))
    wanted = Meaning(holds_labels=holds_labels, **texts)
    try:
        opened.edit(column_edits(column, opened.study, wanted, settles=bool(column.question)))
    except StudyError as error:
        return show(visit, {f"column:{name}": str(error)})
    return visit.go_to("table", f"column-{list(columns).index(name)}", changed=name)


def answer(visit: Visit) -> Response:
    """Only a line that one of today's questions offers is taken."""
    opened, line = visit.opened, visit.given.get("line")
    asked = opened.reading.findings + (opened.advice.findings if opened.advice else [])
    offered = {answer.setting: answer for question in asked for answer in question.answers}
    try:
        if chosen := offered.get(str(line)):
            opened.edit(edits_in(chosen.filled_in(visit.text("value")), opened.text))
    except StudyError as error:
        return show(visit, {f"line:{line}": str(error)})
    return visit.go_to("table")
