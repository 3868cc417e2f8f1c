"""Serves all that the user takes away: run sheets, reports, tables and figures."""

from collections.abc import Callable
from urllib.parse import quote

from starlette.responses import FileResponse, Response

from redoxlab.analysis.frames import typed_batch
from redoxlab.app.figures import for_a_journal
from redoxlab.app.pages import decide, explore, measured, rounds
from redoxlab.app.picked_runs import next_runs
from redoxlab.app.visit import Visit
from redoxlab.errors import StudyError
from redoxlab.pipelines.description.nodes import draw, tabulate, write_pages
from redoxlab.pipelines.reporting.nodes import results_of
from redoxlab.project.round_files import next_round
from redoxlab.report.figures.drawing import jobs_of
from redoxlab.report.figures.rendering import Job
from redoxlab.report.tables.csv_file import csv_bytes
from redoxlab.report.tables.workbook import workbook_bytes
from redoxlab.study import parse_study

# The report runs its own scripts, but as a stranger to the app.
_REPORT_POLICY = (
    "sandbox allow-scripts allow-modals; default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'"
)


def download(visit: Visit) -> Response:
    opened, what = visit.opened, visit.text("what")
    stored, paths = opened.stored, {path.name: path for path in opened.study.data.paths}
    if what == "file" and (path := paths.get(visit.given.get("file", ""))):
        return FileResponse(path, filename=path.name)
    if what == "sheet" and (planned := next_runs(opened)):
        sheet = workbook_bytes(
            {"Next experiments": typed_batch(planned.sheet, opened.reading.table)}
        )
        return _as_file(f"round_{next_round(opened.study.data.paths)}.xlsx", sheet)
    if what == "measured":
        found, name = opened.reading.measured, visit.text("table")
        if name in (tables := tabulate(found)):
            return _as_file(f"{name}.csv", csv_bytes(tables[name]))
        return _as_file(
            "measured.docx", write_pages(found, opened.study, **draw(found))["document"]
        )
    if what in rounds.STORED_FILES and stored and stored.has(what):
        path, policy = stored.path(what), {"Content-Security-Policy": _REPORT_POLICY}
        name = f"{opened.study.study}_{path.name}"
        return FileResponse(path, headers=policy, filename=None if "open" in visit.given else name)
    raise StudyError("There is nothing to download yet. Run the study first.")


def figure(visit: Visit) -> Response:
    jobs = _FIGURES.get(visit.text("of"), _of_the_report)(visit)
    number = int(visit.number("number") or 1)
    return _as_file(*for_a_journal(jobs, visit.text("kind"), number, visit.text("width")))


def _of_the_report(visit: Visit) -> list[Job]:
    if (stored := visit.opened.stored) is None or not stored.has_explanations:
        raise StudyError("There is no report to take a figure from. Run the study first.")
    names = ("model", "comparisons", "explanations", "recommendations")
    model, comparisons, explanations, advice = map(stored.load, names)
    study = parse_study(stored.record.settings)
    return jobs_of(results_of(model, comparisons, explanations, advice, study))


_FIGURES: dict[str, Callable[[Visit], list[Job]]] = {
    "measured": measured.figures,
    "explore": explore.figures,
    "decide": decide.figures,
    "rounds": rounds.figures,
}


def _as_file(name: str, content: bytes) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{quote(name)}"'}
    return Response(content, headers=headers, media_type="application/octet-stream")
