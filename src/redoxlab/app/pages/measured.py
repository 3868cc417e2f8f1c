"""Shows what was measured, before any model, in tables, tests and figures."""

from functools import lru_cache

from starlette.responses import Response

from redoxlab.app.figures import Numbered, on_screen
from redoxlab.app.rig_form import description_edits, description_fields
from redoxlab.app.typed_text import FormError
from redoxlab.app.visit import Visit
from redoxlab.errors import StudyError
from redoxlab.pipelines.description.nodes import tabulate
from redoxlab.project.open_table import OpenTable
from redoxlab.report.document import measured_passages
from redoxlab.report.figures.measured import measured_jobs
from redoxlab.report.figures.rendering import Job
from redoxlab.report.text.findings import questions_among
from redoxlab.report.text.measured import passages


def show(visit: Visit, errors: dict[str, str] | None = None) -> Response:
    opened = visit.opened
    reading, study = opened.reading, opened.study
    if not reading.has_results:
        return visit.go_to("rounds")
    shown: dict[str, object] = {
        "typed": visit.given if errors else description_fields(study.description)
    }
    try:
        measured = reading.measured
    except StudyError as error:
        return visit.show("measured", errors, opened=opened, problem=str(error), **shown)
    return visit.show(
        "measured",
        errors,
        opened=opened,
        measured=measured,
        passages=measured_passages(measured, study) or passages(measured, study.description),
        pictures=_pictures(reading),
        tables=[name for name, frame in tabulate(measured).items() if len(frame)],
        questions=questions_among(reading.findings),
        **shown,
    )


def figures(visit: Visit) -> list[Job]:
    return measured_jobs(visit.opened.reading.measured, {})


@lru_cache(1)
def _pictures(reading: OpenTable) -> Numbered:
    return on_screen(measured_jobs(reading.measured, {}))


def save(visit: Visit) -> Response:
    opened = visit.opened
    try:
        edits = description_edits(opened.study.description, visit.given)
        _ = opened.trial(edits, {}).measured  # which refuses a formula that it cannot read
        return visit.go_on("measured", opened.edit("Change the price, formula or scale-up", edits))
    except StudyError as error:
        return show(
            visit, error.messages if isinstance(error, FormError) else {"extras": str(error)}
        )
