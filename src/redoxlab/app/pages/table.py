"""Shows the sheets as they were read, their questions, and what each column was taken for."""

from starlette.responses import Response

from redoxlab.app.plain_words import as_a_question, first_sentence
from redoxlab.app.rig_form import channel_edits, channel_fields, rig_edits, rig_fields
from redoxlab.app.sheet_view import SheetView
from redoxlab.app.typed_text import FormError, number_in
from redoxlab.app.visit import Visit
from redoxlab.errors import StudyError
from redoxlab.findings import FAULTS
from redoxlab.project.column_edits import DECLARABLE, ColumnFields, column_edits, meaning_of
from redoxlab.project.open_table import if_possible
from redoxlab.project.study_edits import edited, edits_in
from redoxlab.report.text.findings import questions_among
from redoxlab.study import PhysicalRoles
from redoxlab.tables.cells.numbers import cell_text
from redoxlab.tables.layout.origins import Origins

_FIRST_READINGS = 8


def show(visit: Visit, errors: dict[str, str] | None = None) -> Response:
    opened = visit.opened
    reading = opened.reading
    if not reading.has_results:
        return visit.go_to("rounds")
    raw = None if reading.unreadable or reading.recordings else reading.raw
    table = if_possible(lambda: reading.cleaned) if raw else None
    faults = [finding for finding in reading.findings if finding.severity == "fault"]
    faults.sort(key=lambda finding: FAULTS.index(finding.kind))
    notes = [finding for finding in reading.findings if finding.severity == "note"]
    numbered = dict(enumerate([*questions_among(reading.findings), *faults, *notes], 1))
    sheets = if_possible(lambda: [] if reading.recordings else reading.sheets)
    view = SheetView(sheets, visit.text("sheet"), int(visit.number("row") or 1)) if sheets else None
    origins, columns = (
        raw.reshaping.origins if raw else Origins(),
        table.schema.columns if table else {},
    )
    return visit.show(
        "table",
        errors,
        opened=opened,
        table=table,
        origins=origins,
        repeated=reading.rows.repeated_files() if raw and opened.study.data.paths[1:] else {},
        way_out=as_a_question(reading.problem),
        numbered=numbered,
        view=view,
        marks=view.marks(numbered, origins) if view else {},
        first=raw.frame.head(_FIRST_READINGS).map(cell_text) if raw and origins.gathered else None,
        meanings={name: meaning_of(column, opened.study) for name, column in columns.items()},
        declarable=DECLARABLE,
        quantities=[(n, n.replace("_", " ").capitalize()) for n in PhysicalRoles.model_fields],
        rig=rig_fields(opened.study),
        channels=if_possible(lambda: channel_fields(reading)) or {},
    )


def save(visit: Visit) -> Response:
    """Saves every column and the rig together, so that no change waits for a Save of its own."""
    opened, errors, changed = visit.opened, dict[str, str](), list[str]()
    table, reading = if_possible(lambda: opened.reading.cleaned), opened.reading
    text = opened.text
    for name, column in table.schema.columns.items() if table else []:
        if f"role:{name}" not in visit.given:
            continue
        try:
            wanted, now = _meaning_given(visit, name), meaning_of(column, opened.study)
            settles = bool(column.question) and (wanted != now or visit.given.get("column") == name)
            if wanted != now or settles:
                # Each builds on the one before, since two may go into the same list.
                tried = edited(text, column_edits(column, reading.study, wanted, settles))
                text, reading, changed = (
                    tried,
                    opened.checked(opened.if_it_read(tried)),
                    [*changed, name],
                )
        except StudyError as error:
            errors[f"column:{name}"] = str(error)
    try:
        edits = rig_edits(reading.study, visit.given) | channel_edits(opened.reading, visit.given)
        if (tried := edited(text, edits)) != text:
            text, reading, changed = (
                tried,
                opened.checked(opened.if_it_read(tried)),
                [*changed, "the rig"],
            )
    except StudyError as error:
        errors["rig"] = str(error)
    if errors:
        return show(visit, errors)
    change = opened.save(f"Change {', '.join(changed)}", text, reading) if changed else None
    return visit.go_on("table", change)


def _meaning_given(visit: Visit, name: str) -> ColumnFields:
    texts = {field: visit.text(f"{field}:{name}") for field in ColumnFields._fields}
    aim = number_in(visit.text(f"aim:{name}"), name)
    if texts["goal"] == "aim" and aim is None:
        raise FormError({name: "Type the value to aim at."})
    texts |= {"goal": repr(aim)} if texts["goal"] == "aim" else {}
    return ColumnFields(holds_labels=bool(texts.pop("holds_labels")), **texts)


def answer(visit: Visit) -> Response:
    """Takes only a line that one of today's questions offers."""
    opened, line = visit.opened, visit.given.get("line")
    asked = opened.reading.findings + (opened.advice.findings if opened.advice else [])
    asked += [as_a_question(opened.reading.problem)]
    offered = {each.setting: (question, each) for question in asked for each in question.answers}
    if line not in offered:
        return visit.go_to("table")
    question, chosen = offered[line]
    try:
        edits = edits_in(chosen.filled_in(visit.text("value")), opened.text)
        title = f"Answer '{chosen.label}' to: {first_sentence(question.message)}"
        return visit.go_on("table", opened.edit(title, edits, may_stop_a_run=True))
    except StudyError as error:
        return show(visit, {f"line:{line}": str(error)})
