"""Takes goals and limits, and shows advice from the model that is already trained."""

from dataclasses import replace

import numpy as np
from starlette.datastructures import ImmutableMultiDict
from starlette.responses import Response

from redoxlab.app.figures import on_screen
from redoxlab.app.goals_form import GoalsForm
from redoxlab.app.jobs import WITHOUT_TRAINING
from redoxlab.app.picked_runs import next_runs, picked_points, set_picked
from redoxlab.app.typed_text import FormError
from redoxlab.app.visit import Visit
from redoxlab.errors import StudyError
from redoxlab.pipelines.optimization.nodes import plan_of
from redoxlab.project.open_table import if_possible
from redoxlab.report.figures.optimization import front_charts
from redoxlab.report.figures.rendering import Job
from redoxlab.report.text.best_conditions import Advice, CaseAdvice, best_conditions
from redoxlab.schema.columns import setting_text


def show(visit: Visit, errors: dict[str, str] | None = None) -> Response:
    opened = visit.opened
    reading = opened.reading
    if not (table := if_possible(lambda: reading.table if reading.has_results else None)):
        return visit.show("untrained", opened=opened)
    form, found = GoalsForm(opened.study, table), {}
    is_running = bool(visit.job and visit.job.is_running)
    if opened.stored and not is_running and (made := opened.advice):
        best = _chosen_cases(visit)
        found = {
            "made": made,
            "model": opened.stored.load("model"),
            "best": best,
            "points": np.flatnonzero(made.front.case == best[0][1].number) if made.front else [],
            "picked": picked_points(opened),
            "planned": next_runs(opened),
            "pictures": on_screen(figures(visit)),
        }
    return visit.show(
        "decide",
        errors,
        opened=opened,
        form=form,
        values={name: visit.given.getlist(name) for name in form.values} if errors else form.values,
        limits=if_possible(lambda: plan_of(table, opened.study, reading.listed).demands),
        is_running=is_running,
        is_trained=opened.has_current("modelling"),
        **found,
    )


def figures(visit: Visit) -> list[Job]:
    made, table = visit.opened.advice, visit.opened.reading.table
    if not (made and made.front):
        return []
    labels = {name: table.with_unit(name) for name in table.frame}
    return [("front", front_charts, made.front, labels, _chosen_cases(visit)[0][1].number)]


def _chosen_cases(visit: Visit) -> list[tuple[Advice, CaseAdvice]]:
    stored, made, name = visit.opened.stored, visit.opened.advice, visit.text("case")
    every = (
        best_conditions(stored.load("model"), made, stored.ranked_inputs) if stored and made else []
    )
    return [(a, next((case for case in a.cases if case.name == name), a.usual)) for a in every]


def keep_to_a_case(visit: Visit) -> Response:
    """Holds the case that the list shows, as if its values were typed under "Hold at"."""
    values = GoalsForm(visit.opened.study, visit.opened.reading.table).values
    for _, case in _chosen_cases(visit)[:1]:
        values |= {f"fixed:{name}": [setting_text(value)] for name, value in case.context.items()}
    fields = [(name, value) for name in values for value in values[name]]
    return ask(replace(visit, given=ImmutableMultiDict(visit.given.multi_items() + fields)))


def pick(visit: Visit) -> Response:
    made, point = visit.opened.advice, int(visit.number("point") or 0)
    if made and made.front and 0 <= point < len(made.front.case):
        set_picked(visit.opened, point, is_picked="off" not in visit.given)
    return visit.go_to("decide", f"point-{point}", case=visit.text("case"))


def ask(visit: Visit) -> Response:
    opened = visit.opened
    form = GoalsForm(opened.study, opened.reading.table)
    try:
        edits = form.edits(visit)
        change = opened.edit(f"Change the goals or limits of {form.names_in(edits)}", edits)
    except StudyError as error:
        messages = (
            error.messages
            if isinstance(error, FormError)
            else {form.field_of(str(error)): str(error)}
        )
        return show(
            visit, {field.partition(":")[2] or field: text for field, text in messages.items()}
        )
    if not opened.has_current("modelling"):
        return visit.go_on("run", change)
    visit.start(WITHOUT_TRAINING)
    return visit.go_on("decide", change)
