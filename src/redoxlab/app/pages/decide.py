"""Set goals and limits, and get advice from the model that is already trained."""

from dataclasses import replace

from starlette.datastructures import ImmutableMultiDict
from starlette.responses import Response

from redoxlab.app.jobs import WITHOUT_TRAINING, kedro_command
from redoxlab.app.visit import FieldError, Visit
from redoxlab.app.wishes import Wishes
from redoxlab.errors import StudyError
from redoxlab.report.figures.optimization import front_charts
from redoxlab.report.figures.style import styled
from redoxlab.report.text.best_conditions import best_conditions


def show(visit: Visit, errors: dict[str, str] | None = None) -> Response:
    opened = visit.opened
    if not opened.reading.has_results:
        return visit.show("untrained", opened=opened)
    wishes, stored, found = Wishes(opened.study, opened.reading.table), opened.stored, {}
    is_running = bool(visit.job and visit.job.is_running)
    if stored and not is_running and (made := opened.advice):
        model = stored.load("model")
        best = [
            (own, next((c for c in own.cases if c.name == visit.text("case")), own.usual))
            for own in best_conditions(model, made, stored.ranked_inputs)
        ]
        labels = {name: model.table.with_unit(name) for name in model.table.frame}
        with styled():
            charts = front_charts(made.front, labels, best[0][1].number) if made.front else []
            pictures = [chart.on_screen() for chart in charts]
        found = {"made": made, "model": model, "best": best, "pictures": pictures}
    return visit.show(
        "decide",
        errors,
        opened=opened,
        wishes=wishes,
        values={name: visit.given.getlist(name) for name in wishes.values}
        if errors
        else wishes.values,
        is_running=is_running,
        is_trained=opened.has_current("modelling"),
        rerun=kedro_command(opened.name, WITHOUT_TRAINING),
        **found,
    )


def keep_to_a_case(visit: Visit) -> Response:
    """As the form would, with the case's values typed under "Hold at"."""
    values = Wishes(visit.opened.study, visit.opened.reading.table).values
    others = [(name, own) for name in values if name not in visit.given for own in values[name]]
    return ask(replace(visit, given=ImmutableMultiDict(visit.given.multi_items() + others)))


def ask(visit: Visit) -> Response:
    opened = visit.opened
    wishes = Wishes(opened.study, opened.reading.table)
    try:
        opened.edit(wishes.edits(visit))
    except StudyError as error:
        field = error.name if isinstance(error, FieldError) else wishes.field_of(str(error))
        return show(visit, {field.partition(":")[2] or field: str(error)})
    if not opened.has_current("modelling"):
        return visit.go_to("run")
    visit.start(WITHOUT_TRAINING)
    return visit.go_to("decide")
