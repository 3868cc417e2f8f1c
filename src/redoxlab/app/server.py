"""Serves each page of the app at its address."""

import logging
import mimetypes
import secrets
import socket
import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import ImmutableMultiDict
from starlette.formparsers import MultiPartParser
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from redoxlab.app.guard import HOST, Guard
from redoxlab.app.pages import (
    cells,
    changes,
    decide,
    design,
    downloads,
    explore,
    measured,
    rounds,
    run,
    start,
    table,
)
from redoxlab.app.visit import AppState, Visit
from redoxlab.app.workspace import Workspace
from redoxlab.errors import StudyError, first_line
from redoxlab.tables.files.size_limits import MOST_FILE_BYTES

Page = Callable[[Visit], Response]

_GET: dict[str, Page] = {
    "": start.show,
    "results": start.ask_for_results,
    "design": design.show,
    "table": table.show,
    "run": run.show,
    "progress": run.progress,
    "explore": explore.show,
    "prediction": explore.prediction,
    "decide": decide.show,
    "rounds": rounds.show,
    "readings": cells.ask_for_conditions,
    "measured": measured.show,
    "slices": explore.slices,
    "changes": changes.show,
    "preview": changes.preview,
    "download": downloads.download,
    "figure": downloads.figure,
}
_POST: dict[str, Page] = {
    "drop": start.drop,
    "example": start.open_example,
    "results": start.draft,
    "design": design.plan,
    "columns": table.save,
    "cells": cells.change,
    "readings": cells.point,
    "measured": measured.save,
    "answer": table.answer,
    "run": run.start,
    "cancel": run.cancel,
    "decide": decide.ask,
    "case": decide.keep_to_a_case,
    "pick": decide.pick,
    "bring": changes.bring,
    "choose": changes.choose,
    "confirm": changes.confirm,
    "take_out": changes.take_out,
    "take_back": changes.take_back,
    "rename": changes.rename,
    "put_away": changes.put_away,
}
_NEVER_WAIT = (run.progress, run.cancel)
_ONE_AT_A_TIME = threading.Lock()  # pages share the open study, and matplotlib's style
_MOST_FIELDS = 50_000
MultiPartParser.spool_max_size = MOST_FILE_BYTES  # or an upload would pass through the temp folder


def serve(root: Path, port: int, when_ready: Callable[[str], object]) -> None:
    """Serves the app until Ctrl-C. `when_ready` is given the address."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise StudyError(f"--port: cannot use {port} ({error.strerror}). Try another.") from None
    shared, port = AppState(Workspace(root), secrets.token_urlsafe(24)), listener.getsockname()[1]
    for ending, kind in {".js": "text/javascript", ".css": "text/css"}.items():
        mimetypes.add_type(kind, ending)  # the Windows registry often has them as plain text
    routes = [
        *(_route(shared, name, page, "GET") for name, page in _GET.items()),
        *(_route(shared, name, page, "POST") for name, page in _POST.items()),
        Mount("/static", StaticFiles(packages=[("redoxlab.app", "static")])),
        Mount("/report", StaticFiles(packages=[("redoxlab.report", "templates")])),
    ]
    app = Guard(Starlette(routes=routes), port, shared.token)
    config = uvicorn.Config(app, lifespan="off", ws="none", proxy_headers=False, log_level="error")
    when_ready(f"http://{HOST}:{port}/?token={shared.token}")
    try:
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
    finally:
        for job in shared.jobs.values():
            job.cancel()


def _route(shared: AppState, name: str, page: Page, method: str) -> Route:
    async def endpoint(request: Request) -> Response:
        given, uploads = request.query_params.multi_items(), []
        async with request.form(max_fields=_MOST_FIELDS) as form:
            for field, value in form.multi_items():
                if isinstance(value, str):
                    given.append((field, value.replace("\r\n", "\n")))  # as a form sends it
                elif value.filename:
                    uploads.append((value.filename, await value.read()))
        visit = Visit(shared, name, ImmutableMultiDict(given), uploads)
        return await run_in_threadpool(_answer, page, visit)

    return Route(f"/{name}", endpoint, methods=[method])


def _answer(page: Page, visit: Visit) -> Response:
    with nullcontext() if page in _NEVER_WAIT else _ONE_AT_A_TIME:
        try:
            return page(visit)
        except StudyError as error:
            return visit.show("problem", None, problem=str(error), **visit.if_opened)
        except OSError as error:
            place = error.filename or "the workspace"
            return visit.show("problem", problem=f"Cannot use {place}: {error.strerror}.")
        except Exception as error:  # the page keeps its links, and the terminal gets the rest
            logging.getLogger(__name__).exception("The page '%s' failed.", visit.page)
            answer = visit.show("problem", problem=f"redoxlab failed: {first_line(error)}")
            answer.status_code = 500
            return answer
