"""Works a study through the app's forms, without a browser."""

import re
from itertools import count

from bs4 import BeautifulSoup

from redoxlab.project.open_table import OpenTable
from redoxlab.project.study_files import load_study
from redoxlab.project.yaml_text import load_yaml
from redoxlab.report.tables.workbook import workbook_bytes

NUMBERS = count()
A_SETTING_OR_COMMAND = re.compile(
    r"\b(data|columns|optimization|validation|modelling|cleaning|design|description)\.(?!csv|xlsx)"
    r"[a-z_]{3}|kedro|redoxlab (next|new|run|design)|\s--[a-z]|: \{|study file"
)


def content_of(table, name):
    """Returns a table as a file's bytes. A dict of frames is a workbook's sheets."""
    if isinstance(table, bytes):
        return table
    if name.endswith(".xlsx"):
        return workbook_bytes(table if isinstance(table, dict) else {"Sheet1": table})
    return table.to_csv(index=False).encode()


def errors_on(page):
    return " ".join(error.text for error in page.select(".error"))


def words_on(page):
    """Returns all that a reader can see or unfold, but for the part meant for a terminal."""
    copy = BeautifulSoup(str(page), "html.parser")
    for part in copy.select("#for-a-terminal"):
        part.decompose()
    return copy.get_text(" ")


class Screens:
    def __init__(self, app, name=""):
        self.app, self.name = app, name

    @classmethod
    def written(cls, app, table, settings):
        study = cls(app, f"lab/{next(NUMBERS)}/my.yml")
        study.file.parent.mkdir(parents=True)
        table.to_csv(study.file.with_name("my.csv"), index=False)
        study.file.write_text(f"data: {{path: my.csv}}\n{settings}\n")
        return study

    @classmethod
    def dropped(cls, app, tables, *targets, **fields):
        """Begins a study on the first screen, from tables by the names of their files."""
        study = cls(app)
        page = study.submit(study.upload("drop", tables), "form", target=targets, **fields)
        assert study.name, errors_on(page)
        return study

    @property
    def file(self):
        return self.app.root / self.name

    @property
    def settings(self):
        return load_yaml(self.file.read_bytes())

    @property
    def reading(self):
        return OpenTable(load_study(self.app.root / "conf", {}, {"study": str(self.file)})[0])

    def page(self, name, **query):
        return self.follow(self.app.ask(self.app.path(name, study=self.name, **query)))

    def follow(self, answer):
        status, text, headers = answer
        if status == 303:
            return self.follow(self.app.ask(headers["Location"].partition("#")[0]))
        assert status == 200, text
        page = BeautifulSoup(text, "html.parser")
        if check := page.select_one("nav a"):
            self.name = self.app.query_of(check["href"])["study"]
        assert not (found := A_SETTING_OR_COMMAND.search(words := words_on(page))), words[
            max(0, found.start() - 150) : found.end() + 100
        ]
        return page

    def submit(self, page, selector, **changes):
        """Sends a form as a browser would. `page` is one that is shown, or the name of one."""
        form, fields = (self.page(page) if isinstance(page, str) else page).select_one(selector), {}
        for field in form.select("input[name]:not([type=checkbox]), input[checked], select"):
            chosen = field.select_one("[selected]") or field.select_one("option") or field
            value = chosen.get("value", "on").replace("\n", "\r\n")
            fields.setdefault(field["name"], []).append(value)
        return self.follow(self.app.ask(form["action"], form=fields | changes))

    def upload(self, action, tables):
        files = {name: content_of(table, name) for name, table in tables.items()}
        return self.follow(self.app.upload(self.app.path(action, study=self.name), files))

    def preview(self, name, table):
        return self.upload("bring", {name: table})

    def confirm(self, preview):
        assert preview.select("#summary"), errors_on(preview)
        return self.submit(preview, "form[action^='/confirm']")

    def bring(self, name, table):
        """Takes what the app proposes, and returns its summary."""
        preview = self.preview(name, table)
        self.confirm(preview)
        return preview.select_one("#summary").text.removesuffix(". Nothing is saved yet.")

    def cells(self, action, cells, sheet="", **fields):
        page = self.page("table", sheet=sheet)
        return self.submit(page, "form[action^='/cells']", action=action, cells=cells, **fields)

    @property
    def changes(self):
        """Returns the numbers of the changes, the oldest first."""
        return [int(f["value"]) for f in self.page("changes").select("[name=change]")][::-1]

    def take_back(self, number):
        """Returns any error."""
        page = self.submit("changes", f"form:has([name=change][value='{number}'])")
        return errors_on(self.confirm(page) if page.select("#summary") else page)
