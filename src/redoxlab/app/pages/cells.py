"""Leaves out, corrects or takes for readings the cells at which the user points."""

from starlette.responses import Response

from redoxlab.app.pages import table
from redoxlab.app.typed_text import FormError, number_in
from redoxlab.app.visit import Visit
from redoxlab.errors import StudyError
from redoxlab.project.data_edits import (
    correcting,
    excluding,
    multiplying,
    pointing,
    restoring,
    table_edits,
)
from redoxlab.project.study_edits import Edits
from redoxlab.study import Rectangle
from redoxlab.tables.files.grids import column_letters
from redoxlab.tables.layout.sheets import Span
from redoxlab.tables.reshaping.cell_uses import SheetUses
from redoxlab.tables.reshaping.pointed import header_at, labels_around, readings_at


def change(visit: Visit) -> Response:
    reading, cells, action = visit.opened.reading, visit.text("cells").upper(), visit.text("action")
    try:
        if action == "afresh":
            return _shown_first(visit, "Look for the readings afresh", table_edits([]))
        shown = _sheet(visit)
        if not cells:
            raise StudyError("Click a cell or a row's number first, or drag over several cells.")
        span, where = Span.of(cells, "data"), f"{'row ' * cells.isdecimal()}{cells}"
        where += f" of {shown.name.replace('!', ', ')}" * (len(reading.sheets) > 1)
        if action == "readings":
            return visit.go_to("readings", sheet=shown.name, cells=cells)
        if action == "header":
            edits = pointing(reading, shown, header_at(shown.sheet, span))
            return _shown_first(visit, f"Take {where} for the header", edits)
        if not shown.parts:
            raise StudyError("Nothing on this sheet is read. Point at its readings first.")
        if action == "correct":
            value = _corrected(visit.text("value"))
            title, edits = (
                f"Read {where} as {visit.text('value')}",
                correcting(reading, shown, cells, value),
            )
        elif action == "multiply":
            if (factor := visit.number("multiplier")) is None:
                raise StudyError("Type the number to multiply by, such as 100.")
            title = f"Multiply {where} by {factor:g}"
            edits = multiplying(reading, shown, cells, factor)
        elif action == "restore":
            title, edits = f"Use {where} as typed", restoring(reading, shown, cells)
        else:
            title, edits = f"Leave out {where}", excluding(reading, shown, cells)
        made = visit.opened.edit(title, edits, may_stop_a_run=True)
    except StudyError as error:
        return table.show(visit, {"cells": str(error)})
    return visit.go_on("table", made, "sheet", sheet=shown.name, row=span.top + 1)


def ask_for_conditions(visit: Visit, errors: dict[str, str] | None = None) -> Response:
    shown, span = _sheet(visit), Span.of(visit.text("cells"), "data")
    above, beside = labels_around(shown, span)
    return visit.show(
        "readings", errors, opened=visit.opened, shown=shown, above=above, beside=beside
    )


def point(visit: Visit) -> Response:
    shown, span = _sheet(visit), Span.of(visit.text("cells"), "data")
    above = {n + 1: visit.text(f"above:{n + 1}") for n in range(span.top)}
    beside = {n: visit.text(f"beside:{n}") for n in map(column_letters, range(shown.uses.shape[1]))}
    try:
        if not visit.text("holds"):
            raise StudyError("Say what the cells hold.")
        found = readings_at(shown.sheet, span, visit.text("holds"), above, beside)
        edits = pointing(visit.opened.reading, shown, found) | _target_for(visit, found)
        return _shown_first(visit, f"Take {span} for readings of {found.holds}", edits)
    except StudyError as error:
        return ask_for_conditions(visit, {"readings": str(error)})


def _target_for(visit: Visit, found: Rectangle) -> Edits:
    """Makes the readings the study's result, where it had none that could be found."""
    study = visit.opened.study
    is_new = visit.opened.reading.unreadable and found.holds not in study.targets
    return {("targets",): {found.holds: {}}} if is_new else {}


def _shown_first(visit: Visit, title: str, edits: Edits) -> Response:
    return visit.show_first(title, *visit.opened.fitted(edits), "table")


def _sheet(visit: Visit) -> SheetUses:
    by_name = {each.name: each for each in visit.opened.reading.sheets}
    if (name := visit.given.get("sheet", "")) not in by_name:
        raise StudyError("The study no longer has that sheet.")
    return by_name[name]


def _corrected(text: str) -> float | str:
    """Returns a number as such, whatever its decimal mark, and anything else as typed."""
    try:
        number = number_in(text, "cells")
    except FormError:
        if text.strip("0123456789,-"):
            return text
        raise
    if number is None:
        raise StudyError("Type the right value. To leave the cell blank, leave it out.")
    return number
