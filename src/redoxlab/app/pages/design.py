"""Makes a study and its run sheet from factors and ranges, or plans that study anew."""

from dataclasses import replace
from typing import Any, get_args

from starlette.datastructures import ImmutableMultiDict
from starlette.responses import Response

from redoxlab.analysis.planning import Design
from redoxlab.app.design_form import MOST_FACTORS, NUMBERS, RESULTS, DesignForm, fields_of
from redoxlab.app.open_study import OpenStudy
from redoxlab.app.visit import Visit
from redoxlab.app.workspace import study_file_in, unused
from redoxlab.designs.kinds import TITLES
from redoxlab.errors import StudyError
from redoxlab.project.run_sheet import save_with_outlook
from redoxlab.project.study_edits import Edits, study_text
from redoxlab.study import DesignKind, parse_study

_FIRST_FACTORS, _SHEET = 4, "runs.xlsx"


def show(visit: Visit, errors: dict[str, str] | None = None, more: int = 0) -> Response:
    if (planned := _planned(visit)) and "title" not in visit.given:
        fields = [*visit.given.multi_items(), *fields_of(planned.study).items()]
        visit = replace(visit, given=ImmutableMultiDict(fields))
    count = max(_FIRST_FACTORS, sum(f"name:{n}" in visit.given for n in range(MOST_FACTORS)))
    kinds = {kind: TITLES[kind].removeprefix("a ") for kind in get_args(DesignKind)}
    factors = min(count + more, MOST_FACTORS)
    return visit.show(
        "design", errors, factors=factors, results=RESULTS, kinds=kinds, planned=planned
    )


def plan(visit: Visit) -> Response:
    if "more" in visit.given:
        return show(visit, more=2)
    form, planned = DesignForm(visit.given), _planned(visit)
    if form.errors:
        return show(visit, form.errors)
    settings = {name: entries for name, entries in form.settings.items() if entries}
    try:
        if planned:
            return _plan_again(visit, planned, form.settings)
        design = Design(parse_study(settings), None)
    except StudyError as error:
        message = str(error)
        named = (name for name in (*NUMBERS, "times") if message.startswith(f"design.{name}"))
        return show(visit, {next(named, "kind"): message})
    file = study_file_in(visit.workspace.new_folder(visit.text("title") or "design"))
    save_with_outlook(design, file.with_name(_SHEET))
    text = study_text({"data": {"path": _SHEET}} | settings)
    file.write_text(f"# A redoxlab study, begun as a design.\n{text}", "utf-8")
    visit.shared.begun[visit.text("form")] = name = visit.workspace.name_of(file)
    return visit.go_to("rounds", study=name)


def _planned(visit: Visit) -> OpenStudy | None:
    """Returns the study to plan again: one that is named, or that this very form has begun."""
    name = visit.text("study") or (
        visit.text("form") and visit.shared.begun.get(visit.text("form"))
    )
    opened = OpenStudy(visit.workspace, name) if name else None
    if opened and opened.reading.has_results:
        raise StudyError("This study has results, so its plan stays. Begin a new one instead.")
    return opened


def _plan_again(visit: Visit, planned: OpenStudy, settings: dict[str, Any]) -> Response:
    """Writes another sheet, since the earlier one may be at the bench."""
    edits: Edits = {("title",): settings["title"] or None, ("targets",): settings["targets"]}
    edits |= {("design", n): settings["design"].get(n) for n in (*NUMBERS, "kind", "times")}
    edits |= {
        ("optimization", n): settings["optimization"].get(n)
        for n in ("bounds", "steps", "categories")
    }
    change, study = None, planned.trial(edits, {}).study
    if study != planned.study:
        sheet = unused(planned.file.with_name(_SHEET))
        save_with_outlook(Design(study, None), sheet)
        change = planned.edit("Change the plan", edits | {("data", "path"): sheet.name}, True)
    return visit.go_on("rounds", change, study=planned.name)
