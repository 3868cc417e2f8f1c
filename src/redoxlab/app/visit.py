"""One request, with what every page needs to answer it."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

import jinja2
from starlette.datastructures import ImmutableMultiDict
from starlette.responses import HTMLResponse, RedirectResponse, Response

from redoxlab.app.jobs import Job, kedro_command
from redoxlab.app.open_study import OpenStudy
from redoxlab.app.workspace import TABLES, Workspace, dropped_table
from redoxlab.errors import StudyError
from redoxlab.report.page import page_environment
from redoxlab.tables.files.opening import TableFile

_LARGEST = 1e30  # as in a table
_TEMPLATES = page_environment(jinja2.PackageLoader("redoxlab.app"))
_TEMPLATES.filters["options"] = lambda names: [(name, name) for name in names]


class FieldError(StudyError):
    """One that belongs beside a certain field."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


def number_in(text: str, field_name: str) -> float | None:
    """None for a blank."""
    with suppress(ValueError):
        if not text.strip() or abs(float(text)) < _LARGEST:
            return float(text) if text.strip() else None
    raise FieldError(field_name, f"'{text}' is not a number.")


@dataclass
class Shared:
    """What outlasts a request. All else is on the disk."""

    workspace: Workspace
    token: str
    jobs: dict[str, Job] = field(default_factory=dict)  # the newest of each study
    last_opened: OpenStudy | None = None


@dataclass
class Visit:
    shared: Shared
    page: str
    given: ImmutableMultiDict[str, str]  # in the address, or in a form
    uploads: list[tuple[str, bytes]]

    @property
    def workspace(self) -> Workspace:
        return self.shared.workspace

    @cached_property
    def opened(self) -> OpenStudy:
        last, name = self.shared.last_opened, self.text("study")
        if not (last and last.name == name and last.is_current):
            last = self.shared.last_opened = OpenStudy(self.workspace, name)
        return last

    @property
    def if_opened(self) -> dict[str, OpenStudy]:
        """For a page that is shown whether or not the study could be opened."""
        return {"opened": self.opened} if "opened" in vars(self) else {}

    @property
    def job(self) -> Job | None:
        return self.shared.jobs.get(self.text("study"))

    @property
    def tables(self) -> list[TableFile]:
        if not self.uploads:
            raise StudyError("Choose a file first.")
        return [dropped_table(*upload) for upload in self.uploads]

    def text(self, name: str) -> str:
        return self.given.get(name, "").strip()

    def number(self, name: str) -> float | None:
        return number_in(self.text(name), name)

    def start(self, stages: tuple[str, ...] = ()) -> None:
        name = self.opened.name
        if not ((job := self.shared.jobs.get(name)) and job.is_running):
            self.shared.jobs[name] = Job(self.workspace.root, name, stages)

    def link(self, page: str, /, **query: object) -> str:
        known = {"token": self.shared.token, "study": self.text("study")} | query
        return f"/{page}?{urlencode({name: own for name, own in known.items() if own != ''})}"

    def go_to(self, page: str, anchor: str = "", **query: object) -> Response:
        return RedirectResponse(self.link(page, **query) + f"#{anchor}" * bool(anchor), 303)

    def show(self, template: str, errors: dict[str, str] | None = None, **values: Any) -> Response:
        """`errors` are by the name of the field beside which they stand."""
        shared = {"visit": self, "link": self.link, "given": self.given, "errors": errors or {}}
        shared |= {"endings": ",".join(TABLES), "command": kedro_command(self.text("study"))}
        return HTMLResponse(_TEMPLATES.get_template(f"{template}.jinja").render(shared | values))
