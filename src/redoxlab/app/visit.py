"""Holds one request, with what every page needs to answer it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

import jinja2
from starlette.datastructures import ImmutableMultiDict
from starlette.responses import HTMLResponse, RedirectResponse, Response

from redoxlab.app.jobs import Job, kedro_command
from redoxlab.app.open_study import OpenStudy
from redoxlab.app.plain_words import plain
from redoxlab.app.previews import Preview
from redoxlab.app.typed_text import number_in
from redoxlab.app.workspace import TABLES, Workspace, dropped_table
from redoxlab.errors import StudyError
from redoxlab.project.history import Change
from redoxlab.project.open_table import OpenTable
from redoxlab.report.page import page_environment
from redoxlab.tables.files.opening import TableFile

_TEMPLATES = page_environment(jinja2.PackageLoader("redoxlab.app"))
_TEMPLATES.filters["options"] = lambda names: [(name, name) for name in names]
_TEMPLATES.filters["plain"] = jinja2.pass_context(
    lambda page, message: plain(message, page.get("screen", ""))
)
_SCREENS = {"table": "Check", "decide": "Decide"}  # to which a message may refer


@dataclass
class AppState:
    """Holds what outlasts a request. All else is on the disk."""

    workspace: Workspace
    token: str
    jobs: dict[str, Job] = field(default_factory=dict)  # the newest of each study
    previews: dict[str, Preview] = field(default_factory=dict)  # likewise
    begun: dict[str, str] = field(default_factory=dict)  # the study of each form of a design
    last_opened: OpenStudy | None = None


@dataclass
class Visit:
    """Gives a page its request's fields and files, and the state of the app."""

    shared: AppState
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
        """Returns the study by its name in a template, or nothing if it could not be opened."""
        return {"opened": self.opened} if "opened" in vars(self) else {}

    @property
    def job(self) -> Job | None:
        return self.shared.jobs.get(self.text("study"))

    @property
    def preview(self) -> Preview | None:
        """Returns the change that the user was shown, unless the study has moved on since."""
        opened = self.opened
        shown = self.shared.previews.get(opened.name)
        is_current = shown and (shown.key, shown.based_on) == (self.text("key"), opened.text)
        return shown if is_current else None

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
        return f"/{page}?{urlencode({name: value for name, value in known.items() if value != ''})}"

    def go_to(self, page: str, anchor: str = "", **query: object) -> Response:
        return RedirectResponse(self.link(page, **query) + f"#{anchor}" * bool(anchor), 303)

    def go_on(
        self, page: str, change: Change | None, anchor: str = "", **query: object
    ) -> Response:
        """Goes to a page that says what was saved, and offers to take it back."""
        return self.go_to(page, anchor, saved=change.number if change else "", **query)

    def of_study(self, name: str) -> "Visit":
        return replace(self, given=ImmutableMultiDict([("study", name)]))

    def show_first(
        self, title: str, text: str, after: OpenTable, then: str, **more: Any
    ) -> Response:
        """Shows what this text of the study file would do to its rows, and saves nothing yet."""
        opened = self.opened
        if after.unreadable and not (opened.reading.unreadable or more.get("undoes")):
            raise StudyError(after.unreadable)
        preview = Preview(title, opened.text, text, opened.reading, after, then, **more)
        self.shared.previews[opened.name] = preview
        return self.go_to("preview", key=preview.key)

    def show(self, template: str, errors: dict[str, str] | None = None, **values: Any) -> Response:
        """Renders a page. Each of the `errors` stands beside the field of its name."""
        shared = {"visit": self, "link": self.link, "given": self.given, "errors": errors or {}}
        shared |= {"screen": _SCREENS.get(template, "")}
        shared |= {"endings": ",".join(TABLES), "command": kedro_command(self.text("study"))}
        return HTMLResponse(_TEMPLATES.get_template(f"{template}.jinja").render(shared | values))
