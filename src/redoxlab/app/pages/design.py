"""From factors and ranges to a study file and its run sheet."""

from typing import Any, get_args

from starlette.responses import Response

from redoxlab.analysis.planning import Design
from redoxlab.app.open_study import OpenStudy
from redoxlab.app.visit import FieldError, Visit
from redoxlab.app.workspace import study_file_in
from redoxlab.designs.kinds import TITLES
from redoxlab.errors import StudyError
from redoxlab.project.run_sheet import write_run_sheet
from redoxlab.project.study_edits import study_text
from redoxlab.study import DesignKind, parse_study

_FIRST_FACTORS, _MOST_FACTORS, _RESULTS = 4, 40, 3
_NUMBERS = ("runs", "centre_points", "replicates", "blocks", "scatter")


def show(visit: Visit, errors: dict[str, str] | None = None, more: int = 0) -> Response:
    count = max(_FIRST_FACTORS, sum(f"name:{n}" in visit.given for n in range(_MOST_FACTORS)))
    kinds = {kind: TITLES[kind].removeprefix("a ") for kind in get_args(DesignKind)}
    factors = min(count + more, _MOST_FACTORS)
    return visit.show("design", errors, factors=factors, results=_RESULTS, kinds=kinds)


def plan(visit: Visit) -> Response:
    if "more" in visit.given:
        return show(visit, more=2)
    try:
        settings = {name: own for name, own in _settings(visit).items() if own}
        Design(parse_study(settings), None)
    except StudyError as error:
        return show(visit, {_field_of(error, visit): str(error)})
    file = study_file_in(visit.workspace.new_folder(visit.text("title") or "design"))
    file.write_text("# A redoxlab study, begun as a design.\n" + study_text(settings), "utf-8")
    opened = OpenStudy(visit.workspace, str(file))
    write_run_sheet(opened.study, opened.folder)
    return visit.go_to("rounds", study=opened.name)


def _settings(visit: Visit) -> dict[str, Any]:
    targets = _targets(visit)
    asked: dict[str, dict[str, Any]] = {"bounds": {}, "steps": {}, "categories": {}}
    for number in range(_MOST_FACTORS):
        field, name = f"name:{number}", visit.text(f"name:{number}")
        low, high, step = (visit.number(f"{part}:{number}") for part in ("low", "high", "step"))
        labels = [own.strip() for own in visit.text(f"labels:{number}").split(";") if own.strip()]
        has_numbers = (low, high, step) != (None, None, None)
        if not (name or labels or has_numbers):
            continue
        if not name or name in asked["bounds"] | asked["categories"]:
            raise FieldError(field, "Give each factor a name of its own.")
        if has_numbers == bool(labels) or (has_numbers and None in (low, high)):
            raise FieldError(
                field, f"Give '{name}' either a lowest and a highest value, or labels."
            )
        asked["categories" if labels else "bounds"][name] = labels or [low, high]
        asked["steps"] |= {} if step is None else {name: step}
    design: dict[str, Any] = {name: visit.number(name) for name in _NUMBERS}
    design["kind"] = visit.text("kind") or None
    design["times"] = _sampling_times(visit.text("times")) or None
    return {
        "title": visit.text("title"),
        "data": {"path": "runs.xlsx"},
        "targets": targets,
        "optimization": {name: own for name, own in asked.items() if own},
        "design": {name: own for name, own in design.items() if own is not None},
    }


def _targets(visit: Visit) -> dict[str, dict[str, str]]:
    named = [number for number in range(_RESULTS) if visit.text(f"result:{number}")]
    targets = {visit.text(f"result:{n}"): {"goal": visit.text(f"goal:{n}")} for n in named}
    if not targets or len(targets) < len(named):
        raise FieldError("result", "Name each result that you will measure, once.")
    return targets


def _sampling_times(text: str) -> list[float]:
    try:
        return [float(own) for own in text.split(";") if own.strip()]
    except ValueError:
        raise FieldError("times", "Write the sampling times as in 0; 7.5; 15; 30.") from None


def _field_of(error: StudyError, visit: Visit) -> str:
    if isinstance(error, FieldError):
        return error.name
    message = str(error)
    for number in range(_MOST_FACTORS):
        name = visit.text(f"name:{number}")
        if name and (f".{name}:" in message or f"'{name}'" in message):
            return f"name:{number}"
    return next(
        (name for name in (*_NUMBERS, "times") if message.startswith(f"design.{name}")), "kind"
    )
