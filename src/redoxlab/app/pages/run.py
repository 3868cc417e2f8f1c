"""Starts a run, follows it, and cancels it."""

from starlette.responses import Response

from redoxlab.app.visit import Visit
from redoxlab.report.text.terminal import result_lines


def show(visit: Visit) -> Response:
    opened = visit.opened
    if not opened.reading.has_results:
        return visit.go_to("rounds")
    is_running = bool(visit.job and visit.job.is_running)
    stored = opened.stored if not is_running and opened.has_current("modelling") else None
    return visit.show(
        "run",
        opened=opened,
        is_running=is_running,
        stored=stored,
        scores=result_lines(stored.load("model")) if stored else [],
    )


def progress(visit: Visit) -> Response:
    return visit.show("progress")


def start(visit: Visit) -> Response:
    visit.start()
    return visit.go_to("run")


def cancel(visit: Visit) -> Response:
    if visit.job:
        visit.job.cancel()
    return visit.go_to("run" if visit.job is None or visit.job.trains else "decide")
