"""Take the run sheet to the bench, see what each round gained, and take the results away."""

from starlette.responses import FileResponse, Response

from redoxlab.analysis.frames import typed_batch
from redoxlab.analysis.rounds import best_by_round
from redoxlab.app.visit import Visit
from redoxlab.errors import StudyError
from redoxlab.project.round_files import next_round, rounds_of_the_rows
from redoxlab.report.figures.slices import rounds_chart
from redoxlab.report.figures.style import styled
from redoxlab.report.tables.workbook import workbook_bytes
from redoxlab.tables.cells.numbers import cell_text

# The report runs its own scripts, but as a stranger to the app.
_REPORT_POLICY = (
    "sandbox allow-scripts allow-modals; default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'"
)


def show(visit: Visit, errors: dict[str, str] | None = None) -> Response:
    opened = visit.opened
    if errors and opened.reading.problem and opened.reading.has_results:
        return visit.show("problem", errors, opened=opened, problem=opened.reading.problem)
    if not opened.reading.has_results:
        planned = max(opened.folder.glob("design/*/design.txt"), default=None)
        return visit.show(
            "run_sheet",
            errors,
            opened=opened,
            runs=opened.reading.raw.frame.map(cell_text),
            outlook=planned.read_text("utf-8") if planned else "",
        )
    table, stored = opened.reading.table, opened.stored
    lines = best_by_round(table, opened.study, rounds_of_the_rows(table, opened.study.data.paths))
    with styled():
        pictures = [
            rounds_chart(table.with_unit(name), own).on_screen()
            for name, own in lines.groupby("target", sort=False)
            if own["round"].nunique() > 1
        ]
    return visit.show(
        "rounds",
        errors,
        opened=opened,
        table=table,
        lines=lines,
        pictures=pictures,
        made=opened.advice,
        is_reported=stored and stored.has("report"),
        is_current=opened.has_current("reporting"),
    )


def download(visit: Visit) -> Response:
    opened, what = visit.opened, visit.text("what")
    stored = opened.stored
    if what == "sheet" and not opened.reading.has_results:
        return FileResponse(path := opened.study.data.paths[0], filename=path.name)
    if what == "sheet" and (made := opened.advice):
        batch = typed_batch(made.batch_frame, opened.reading.table)
        name = f"round_{next_round(opened.study.data.paths)}.xlsx"
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        content = workbook_bytes({"Next experiments": batch})
        return Response(content, headers=headers, media_type="application/octet-stream")
    if what in ("report", "workbook") and stored and stored.has(what):
        path, policy = stored.path(what), {"Content-Security-Policy": _REPORT_POLICY}
        name = f"{opened.study.study}_{path.name}"
        return FileResponse(path, headers=policy, filename=None if "open" in visit.given else name)
    raise StudyError("There is nothing to download yet. Run the study first.")
