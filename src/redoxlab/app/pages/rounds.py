"""Take the run sheet to the bench, bring it back, and take the results away."""

import os
import re
from dataclasses import replace
from pathlib import Path

from starlette.responses import FileResponse, Response

from redoxlab.analysis.frames import typed_batch
from redoxlab.analysis.rounds import best_by_round, superseded_by
from redoxlab.app.open_study import OpenStudy
from redoxlab.app.visit import Visit
from redoxlab.app.workspace import unused
from redoxlab.errors import StudyError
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
    rounds = {path.name: _round_of(path) for path in opened.study.data.paths}
    lines = best_by_round(table, opened.study, rounds)
    with styled():
        pictures = [
            rounds_chart(table.with_unit(name), own).on_screen()
            for name, own in lines.groupby("target", sort=False)
            if own["round"].nunique() > 1
        ]
    is_advised = stored and stored.has("recommendations") and opened.has_current("optimization")
    return visit.show(
        "rounds",
        errors,
        opened=opened,
        table=table,
        rounds=rounds,
        lines=lines,
        pictures=pictures,
        made=stored.load("recommendations") if stored and is_advised else None,
        is_reported=stored and stored.has("report"),
        is_current=opened.has_current("reporting"),
    )


def download(visit: Visit) -> Response:
    opened, what = visit.opened, visit.text("what")
    stored = opened.stored
    if what == "sheet" and not opened.reading.has_results:
        return FileResponse(path := opened.study.data.paths[0], filename=path.name)
    if what == "sheet" and stored and stored.has("recommendations"):
        batch = typed_batch(stored.load("recommendations").batch_frame, stored.load("model").table)
        name = f"round_{_next_round(opened)}.xlsx"
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        content = workbook_bytes({"Next experiments": batch})
        return Response(content, headers=headers, media_type="application/octet-stream")
    if what in ("report", "workbook") and stored and stored.has(what):
        path, policy = stored.path(what), {"Content-Security-Policy": _REPORT_POLICY}
        name = f"{opened.study.study}_{path.name}"
        return FileResponse(path, headers=policy, filename=None if "open" in visit.given else name)
    raise StudyError("There is nothing to download yet. Run the study first.")


def bring_back(visit: Visit) -> Response:
    """It becomes one more file of `data.path`. A file that it repeats is left out, but is kept."""
    opened = visit.opened
    study, paths = opened.study, opened.study.data.paths
    try:
        new = visit.tables[0]
        new = replace(new, name=unused(opened.file.with_name(new.name)).name)
        if new.name in [path.name for path in paths]:
            new = replace(new, name=f"new {new.name}")
        older = superseded_by(new, opened.reading.files, study)
        rounds = [_round_of(path) for path in paths if path.name in older]
        number = min(rounds, default=_next_round(opened))
        file = unused(opened.file.with_name(f"round_{number}{Path(new.name).suffix}"))
        kept = sorted([*(path for path in paths if path.name not in older), file], key=_round_of)
        routes = [Path(os.path.relpath(path, opened.file.parent)).as_posix() for path in kept]
        file.write_bytes(new.content)
        try:
            opened.edit({("data", "path"): routes if routes[1:] else routes[0]})
        except StudyError as error:
            file.unlink()
            raise StudyError(str(error).replace(file.name, new.name)) from None
    except StudyError as error:
        return show(visit, {"tables": str(error)})
    replaced, differing = ", ".join(older), sum(older.values()) or ""
    return visit.go_to("rounds", added=file.name, replaced=replaced, differing=differing)


def _round_of(path: Path) -> int:
    named = re.match(r"round_(\d+)", path.name)
    return int(named[1]) if named else 1


def _next_round(opened: OpenStudy) -> int:
    return 1 + max(map(_round_of, opened.study.data.paths))
