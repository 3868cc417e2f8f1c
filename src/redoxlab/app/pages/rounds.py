"""Offers the run sheet and the results, and shows what each round gained."""

import pandas as pd
from starlette.responses import Response

from redoxlab.analysis.rounds import best_by_round
from redoxlab.app.figures import on_screen
from redoxlab.app.open_study import OpenStudy
from redoxlab.app.picked_runs import next_runs
from redoxlab.app.visit import Visit
from redoxlab.project.open_table import if_possible
from redoxlab.project.round_files import rounds_of_the_rows
from redoxlab.project.run_sheet import outlook_beside
from redoxlab.report.figures.drawing import KINDS
from redoxlab.report.figures.rendering import Job
from redoxlab.report.figures.slices import rounds_charts

STORED_FILES = {
    "report": "the report",
    "document": "the Word file",
    "workbook": "the workbook",
    "optima": "optima.csv",
    "pareto": "pareto.csv",
    "metrics": "metrics.csv",
    "long_table": "long_table.csv",
}


def show(visit: Visit) -> Response:
    opened = visit.opened
    reading, stored, lines = opened.reading, opened.stored, _best_by_round(opened)
    if reading.unreadable:
        return visit.go_to("table")
    waiting = reading.pending
    runs = reading.rows.cells.loc[waiting.index] if len(waiting) else pd.DataFrame()
    can_redraw = stored and stored.has_explanations
    return visit.show(
        "rounds",
        opened=opened,
        table=None if reading.why_no_model else reading.table,
        waiting=runs.loc[:, (runs != "").any()],
        sheets=list(waiting["file"].unique()),
        outlook="" if reading.has_results else _outlook(opened),
        lines=lines,
        pictures=on_screen(_jobs(opened, lines)),
        made=opened.advice,
        planned=next_runs(opened),
        files={name: text for name, text in STORED_FILES.items() if stored and stored.has(name)},
        titles={kind: stored.figure_titles(kind) for kind in KINDS}
        if stored and can_redraw
        else {},
        is_current=opened.has_current("reporting"),
    )


def figures(visit: Visit) -> list[Job]:
    return _jobs(visit.opened, _best_by_round(visit.opened))


def _jobs(opened: OpenStudy, lines: pd.DataFrame) -> list[Job]:
    names = {name: opened.reading.cleaned.with_unit(name) for name in lines.get("target", [])}
    return [("rounds", rounds_charts, lines, names)] if names else []


def _best_by_round(opened: OpenStudy) -> pd.DataFrame:
    reading = opened.reading
    if not (table := if_possible(lambda: None if reading.recordings else reading.cleaned)):
        return pd.DataFrame()
    return best_by_round(table, opened.study, rounds_of_the_rows(table, opened.study.data.paths))


def _outlook(opened: OpenStudy) -> str:
    """Returns what the design can show. `redoxlab design` keeps that among the study's outputs."""
    beside = outlook_beside(opened.study.data.paths[0])
    file = (
        beside if beside.exists() else max(opened.folder.glob("design/*/design.txt"), default=None)
    )
    return file.read_text("utf-8") if file else ""
