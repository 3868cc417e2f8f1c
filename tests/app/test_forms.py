"""What the forms write to a study, and what the pages then show."""

import shutil
import time
from itertools import count

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from redoxlab.project.yaml_text import load_yaml
from tests.helpers import PROJECT, J, scattered, treatments
from tests.served import quick_workspace, served

pytestmark = pytest.mark.slow

TABLE = treatments(50).assign(Foo=lambda rows: 100 - rows["y"], Anode=["Pt", "Ti/SnO2\nSb"] * 25)
NUMBERS = count()


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with served(quick_workspace(tmp_path_factory.mktemp("workspace"))) as running:
        yield running


class Study:
    def __init__(self, app, settings="", table=TABLE):
        self.app, self.name = app, f"lab/{next(NUMBERS)}/my.yml"
        self.file = app.root / self.name
        self.file.parent.mkdir(parents=True)
        table.to_csv(self.file.with_name("my.csv"), index=False)
        targets = "targets: {y: {goal: maximize, kind: removal}, Foo: {goal: minimize}}"
        self.file.write_text(f"data: {{path: my.csv}}\n{targets}\n{settings}\n")

    @property
    def settings(self):
        return load_yaml(self.file.read_bytes())

    def page(self, name, answer=None):
        status, text, _ = answer or self.app.ask(self.app.path(name, study=self.name))
        assert status in (200, 303), text
        return BeautifulSoup(text, "html.parser")

    def submit(self, page, form, **changes):
        """As a browser would. Gives the error that is shown, or ""."""
        own, fields = self.page(page).select_one(form), {}
        for field in own.select("input[name]:not([type=checkbox]), input[checked], select"):
            chosen = field.select_one("[selected]") or field.select_one("option") or field
            value = chosen.get("value", "on").replace("\n", "\r\n")
            fields.setdefault(field["name"], []).append(value)
        shown = self.page("", self.app.ask(own["action"], form=fields | changes))
        return "".join(error.text for error in shown.select(".error"))

    def decide(self, **changes):
        return self.submit("decide", "#wishes form", **changes)

    def column(self, name, **changes):
        return self.submit("table", f".column form:has([value='{name}'][name=column])", **changes)

    def bring(self, frame):
        content = frame.to_csv(index=False).encode()
        return self.page(
            "", self.app.upload(self.app.path("rounds", study=self.name), "my.csv", content)
        )

    def rounds(self):
        rows = self.page("rounds").select_one("#rounds table").select("tr:has(td)")
        return [[cell.text for cell in row.select("td")[1:4]] for row in rows if "Dye" in row.text]


def test_a_form_that_was_not_touched_changes_nothing(app):
    study = Study(
        app,
        """optimization:
  bounds: {ph: [4, 8.5]}  # spelt my way
  fixed: {pollutant: phenol}
  constraints: [{terms: {y: 1}, min: 20}, {terms: {pH: 2, y: 1}, max: 500}]""",
    )
    before = study.file.read_bytes()
    assert study.decide() == study.column("pH") == study.column("y") == ""
    assert study.file.read_bytes() == before
    assert study.decide(**{"high:pH": "7", "least:y": "30"}) == ""
    asked = study.settings["optimization"]
    assert asked["bounds"] == {"ph": [4, 7]}
    assert [own.get("min") for own in asked["constraints"]] == [None, 30]


def test_a_goal_is_the_same_on_every_screen_and_others_stay(app):
    study = Study(app, "optimization: {objectives: {y: maximize}}")
    assert study.decide(**{"goal:y": "none"}) == "Keep at least one goal."
    assert study.column("y", goal="minimize") == ""
    assert study.settings["optimization"]["objectives"] == {"y": "minimize"}
    assert study.settings["targets"]["Foo"] == {"goal": "minimize"}
    lowest = TABLE.query("Pollutant == 'Dye'")["y"].min()
    assert float(study.rounds()[0][2]) == pytest.approx(lowest, abs=0.01)


@pytest.mark.parametrize(
    ("settings", "column", "change", "message"),
    [
        ("optimization: {bounds: {pH: [4, 8]}}", "pH", {"role": "unused"}, "Clear them under"),
        ("", "Pollutant", {"holds_labels": ""}, "it can only hold labels"),
        (
            "columns: {roles: {flow: {value: 2, unit: mL/min}}}",
            J,
            {"measures": "flow", "unit": "L/h"},
            "gives 2 mL/min for columns.roles.flow",
        ),
    ],
)
def test_a_change_that_would_lose_a_setting_or_do_nothing_is_refused(
    app, settings, column, change, message
):
    study = Study(app, settings)
    before = study.file.read_bytes()
    assert message in study.column(column, **change)
    assert study.file.read_bytes() == before


def test_one_growing_table_keeps_its_rounds_and_a_correction_is_asked_about(app):
    study = Study(app, table=TABLE[:30])
    for rows in (40, 50):
        study.bring(TABLE[:rows])
    assert study.settings["data"]["path"] == "round_3.csv"
    dye = TABLE.query("Pollutant == 'Dye'")
    sizes = dye.groupby(pd.cut(dye.index, [-1, 29, 39, 49], labels=False)).size()
    expected = [[str(number + 1), str(size)] for number, size in sizes.items()]
    assert [line[:2] for line in study.rounds()] == expected

    asked = study.bring(TABLE.assign(**{J: 2 * TABLE[J]}))
    assert "Of the 50 measured rows in round_3.csv, it changes or lacks 50" in asked.text
    assert study.settings["data"]["path"] == "round_3.csv"
    app.ask(asked.select_one("form")["action"], form={"name": "my.csv", "replaces": ""})
    assert study.settings["data"]["path"] == "round_3_2.csv"
    assert [line[:2] for line in study.rounds()] == expected
    assert len(pd.read_csv(study.file.with_name("my.csv"))) == 30


def test_a_table_that_cannot_be_read_can_be_brought_back_mended(app):
    study = Study(app, "columns: {time: Minutes}")
    assert "there is no column 'Minutes'" in study.page("table").select_one(".error").text
    asked = study.bring(TABLE.rename(columns={"Time (min)": "Minutes"}))
    app.ask(asked.select_one("form")["action"], form={"name": "my.csv", "replaces": ""})
    assert study.page("table").h1.text == "Check the table"


def test_to_plan_for_one_case_holds_it_and_changes_nothing_else(app):
    study = Study(app, "optimization: {bounds: {pH: [4, 8]}}")
    case = {"fixed:Pollutant": "Dye", "fixed:Initial conc (mg/L)": "20.0"}
    study.page("", app.ask(app.path("case", study=study.name), form=case))
    assert study.settings["optimization"] == {
        "bounds": {"pH": [4, 8]},
        "fixed": {"Pollutant": "Dye", "Initial conc (mg/L)": 20},
    }


def test_a_run_shows_its_stages_and_its_advice_goes_when_the_candidates_change(app):
    table = scattered(lambda a, b: 5 * a + b + 10, 30).assign(Foo=lambda rows: rows["a"] ** 2)
    study = Study(app, "optimization: {candidates: list.csv}", table)
    listed = study.file.with_name("list.csv")
    listed.write_text("a,b\n1,1\n5,5\n9,9\n")
    app.ask(app.path("run", study=study.name), form={})
    seen = []
    while bars := study.page("progress").select("progress"):
        seen.append([float(bar["value"]) / float(bar["max"]) for bar in bars])
        time.sleep(0.1)
    assert (np.diff(seen, axis=0) >= 0).all()
    assert (seen[0][1], seen[-1][1]) == (0, 1)
    assert study.page("decide").select("#best")
    listed.write_text("a,b\n2,2\n4,4.5\n")
    assert not study.page("decide").select("#best")
    assert study.page("run").select("#scores")


@pytest.mark.parametrize("stored", ["format_1", "format_2"])
def test_a_study_that_an_earlier_release_stored_can_be_explored(app, stored):
    folder = shutil.copytree(PROJECT / "tests/project" / stored, app.root / stored)
    name, expected = f"{stored}/study.yml", pd.read_csv(folder / "expected.csv")
    assert name in app.ask(app.path(""))[1]
    for page in ("table", "run", "decide", "rounds"):
        status, text, _ = app.ask(app.path(page, study=name))
        assert (status, 'class="error"' in text) == (200, False)
    page = BeautifulSoup(app.ask(app.path("explore", study=name, start="Row 4"))[1], "html.parser")
    shown = float(page.select_one(".predicted").text)
    assert shown == pytest.approx(expected["y predicted"][2], abs=0.02)


def test_a_design_takes_several_results_each_with_its_goal(app):
    form = {"title": "Two", "name:0": "pH", "low:0": "3", "high:0": "9"}
    form |= {"name:1": "Dose (g/L)", "low:1": "1", "high:1": "2"}
    form |= {"result:0": "Removal (%)", "goal:0": "maximize", "goal:1": "maximize"}
    twice = app.ask(app.path("design"), form=form | {"result:2": "Removal (%)"})
    assert "Name each result that you will measure, once." in twice[1]
    app.ask(app.path("design"), form=form | {"result:2": "Sludge (g)", "goal:2": "minimize"})
    targets = load_yaml((app.root / "lab/Two/Two.yml").read_bytes())["targets"]
    assert targets == {"Removal (%)": {"goal": "maximize"}, "Sludge (g)": {"goal": "minimize"}}
    assert list(pd.read_excel(app.root / "lab/Two/runs.xlsx", engine="calamine"))[-2:] == [*targets]


def test_a_limit_on_one_side_does_not_end_at_a_slip(app):
    study = Study(app, table=TABLE.assign(**{J: TABLE[J].mask(TABLE.index == 7, 300)}))
    assert not study.decide(**{f"low:{J}": "10"})
    assert study.settings["optimization"]["bounds"] == {J: [10, TABLE[J].drop(7).max()]}
