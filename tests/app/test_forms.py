"""Tests what the forms write to a study, and what the pages then show."""

import io
import shutil
import time
import zipfile
from string import ascii_uppercase

import docx
import numpy as np
import pandas as pd
import pytest

from redoxlab.app.workspace import examples
from tests.helpers import AREA, PROJECT, TIME, VOLUME, J, curves, scattered, treatments
from tests.screens import Screens, errors_on
from tests.served import quick_workspace, served

pytestmark = pytest.mark.slow

TABLE = treatments(50).assign(Foo=lambda rows: 100 - rows["y"], Anode=["Pt", "Ti/SnO2\nSb"] * 25)
TARGETS = "targets: {y: {goal: maximize, kind: removal}, Foo: {goal: minimize}}"
LAB = PROJECT / "tests/description/simulated"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with served(quick_workspace(tmp_path_factory.mktemp("workspace"))) as running:
        yield running


class Study(Screens):
    @classmethod
    def of(cls, app, settings="", table=TABLE):
        return cls.written(app, table, f"{TARGETS}\n{settings}")

    def decide(self, **changes):
        return errors_on(self.submit("decide", "#goals form", **changes))

    def column(self, name, **changes):
        named = {f"{field}:{name}": value for field, value in changes.items()}
        return errors_on(self.submit("table", "#columns", column=name, **named))

    def rounds(self):
        rows = self.page("rounds").select_one("#rounds table").select("tr:has(td)")
        return [[cell.text for cell in row.select("td")[1:4]] for row in rows if "Dye" in row.text]

    def run(self):
        self.submit("run", "form[action^='/run']")
        self.wait()

    def wait(self):
        while self.page("progress").select("progress"):
            time.sleep(0.2)


def test_a_form_that_was_not_touched_changes_nothing(app):
    study = Study.of(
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
    assert [each.get("min") for each in asked["constraints"]] == [None, 30]


def test_a_goal_is_the_same_on_every_screen_and_others_stay(app):
    study = Study.of(app, "optimization: {objectives: {y: maximize}}")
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
            "flow is given as 2 mL/min",
        ),
    ],
)
def test_a_change_that_would_lose_a_setting_or_do_nothing_is_refused(
    app, settings, column, change, message
):
    study = Study.of(app, settings)
    before = study.file.read_bytes()
    assert message in study.column(column, **change)
    assert study.file.read_bytes() == before


def test_one_save_keeps_the_changes_of_every_column_and_the_rig(app):
    study = Study.of(app)
    changes = {"role:Anode": "unused", "role:pH": "unused", "rig:cell_voltage": "4,5"}
    assert errors_on(study.submit("table", "#columns", column="pH", **changes)) == ""
    columns = study.settings["columns"]
    assert sorted(columns["ignore"]) == ["Anode", "pH"]
    assert columns["roles"]["cell_voltage"] == {"value": 4.5, "unit": "V"}
    refused = study.submit("table", "#columns", **{f"unit:{J}": "A/m2", "rig:current": "lots"})
    assert "'lots' is not a number" in errors_on(refused)
    assert refused.find("input", attrs={"name": f"unit:{J}"})["value"] == "A/m2"


def test_a_bound_that_is_an_alias_can_be_cleared(app):
    study = Study.of(app, f"optimization:\n  bounds: {{pH: &mine [6, 8], {J}: *mine}}")
    assert study.decide(**{f"low:{J}": "", f"high:{J}": ""}) == ""
    assert study.settings["optimization"]["bounds"] == {"pH": [6, 8]}


def test_an_earlier_change_is_taken_back_and_the_later_ones_stay(app):
    study = Study.of(app, "columns: {ignore: [Anode]}  # mine\ncolumns: {keep: []}")
    start = study.reading.study
    study.column("pH", role="unused")
    study.column(AREA, role="unused")
    study.decide(**{f"low:{J}": "10"})
    study.decide(**{f"low:{J}": "12"})
    first, second, third, fourth = study.changes
    assert "changed again since" in study.take_back(third)
    assert study.take_back(first) == ""
    assert study.settings["columns"]["ignore"] == ["Anode", AREA]
    assert [study.take_back(number) for number in (fourth, second, third)] == [""] * 3
    assert study.reading.study == start
    assert "# mine" in study.file.read_text()


def test_cells_are_coloured_left_out_corrected_and_restored(app):
    study = Study.of(app)
    before = study.file.with_name("my.csv").read_bytes()
    study.cells("exclude", "3")
    page = study.cells("correct", "H2", value="25,5")
    header, first, second = (
        [cell["class"][0] for cell in row.select("td")] for row in page.select("[data-row]")[:3]
    )
    assert (set(header), set(second)) == ({"header"}, {"left-out"})
    assert first == ["condition"] * 7 + ["reading"] * 2 + ["condition"]
    assert page.select_one("td.corrected").text.split()[:2] == [str(TABLE["y"][0]), "25.5"]
    assert study.reading.table.targets["y"][:2].tolist() == [25.5, TABLE["y"][2]]
    study.cells("restore", "2:3")
    assert study.reading.table.targets["y"].tolist() == TABLE["y"].tolist()
    assert study.file.with_name("my.csv").read_bytes() == before


def test_readings_that_nobody_could_guess_are_pointed_at(app):
    lines = ["notes,,,", ",one,two,three", "1,11,21,31", "2,12,22,32", "3,13,23,33"]
    study = Screens(app)
    asked = study.upload("drop", {"odd.csv": "\n".join(lines).encode()})
    page = study.submit(asked, "form", target="Yield (%)", cells="B3:D5")
    named = {"above:2": "Catalyst", "beside:A": "Dose (g/L)"}
    study.confirm(study.submit(page, "form[action^='/readings']", **named))
    table = study.reading.cleaned.frame
    assert table.query("Catalyst == 'two'").drop(columns="Catalyst").to_numpy().tolist() == [
        [1, 21],
        [2, 22],
        [3, 23],
    ]


def test_all_the_columns_of_one_result_are_that_result_along_time(app):
    long = curves(8).rename(columns={"Time, min": "t"}).assign(C=lambda f: 50 - f["y"] / 2)
    wide = long.pivot(index=["j [mA/cm2]", "pH"], columns="t", values="C").round(2)
    wide = wide.rename(columns="C {} min".format).reset_index()
    study = Screens.dropped(app, {"wide.csv": wide}, *wide.columns[2:])
    table = study.reading.table
    assert (list(table.targets), len(table.targets), table.time) == (["C"], 40, "Time (min)")


def test_under_headers_that_are_conditions_the_titles_are_offered_as_results(app):
    block = "pH,0 min,10 min,20 min\n3,0,{},{}\n7,0,{},{}\n"
    sheet = "COD removal (%),,,\n" + block.format(21, 38, 15, 27)
    sheet += ",,,\nTOC removal (%),,,\n" + block.format(9, 17, 6, 12)
    study = Screens(app)
    asked = study.upload("drop", {"blocks.csv": sheet.encode()})
    offered = [box["value"] for box in asked.select("[type=checkbox][name=target]")]
    assert offered == ["COD removal (%)", "TOC removal (%)", "pH"]
    study.submit(asked, "form", target=offered[:2])
    assert study.reading.table.targets.max().tolist() == [38, 17]


@pytest.mark.parametrize("name", examples())
def test_every_example_opens_from_its_copy(app, name):
    study = Screens(app)
    page = study.follow(app.ask(app.path("example"), form={"example": name}))
    assert not errors_on(page)
    assert not errors_on(study.page("measured"))
    assert all(path.parent == study.file.parent for path in study.reading.study.data.paths)


def test_back_and_a_second_click_make_no_second_study(app):
    study = Screens(app)
    asked = study.upload("drop", {"twice.csv": TABLE})
    for targets in (["y"], ["y"], ["y", "Foo"]):
        study.submit(asked, "form", target=targets)
    assert [file.name for file in study.file.parent.glob("*.yml")] == ["twice.yml"]
    assert list(study.settings["targets"]) == ["y", "Foo"]
    for _ in range(2):
        app.ask(app.path("example"), form={"example": "mfc_power"})
    assert len(list(app.root.glob("lab/mfc_power*"))) == 1


def test_a_study_shows_its_state_and_can_be_renamed_and_put_away(app):
    study = Study.of(app)
    study.submit("changes", "form[action^='/rename']", title="Spring <b>")
    (entry,) = (li for li in Screens(app).page("").select("#studies li") if "Spring <b>" in li.text)
    assert f"No model yet · {time.strftime('%d %b %Y')}" in entry.text
    first = study.submit("changes", "form[action^='/put_away']")
    assert "Spring" not in "".join(listed.text for listed in first.select("#studies"))
    assert study.file.exists()


def test_what_was_measured_is_shown_and_downloaded_before_any_run(app):
    files = {"thesis.xlsx": (LAB / "thesis_master.xlsx").read_bytes()}
    study = Screens.dropped(app, files, "C (mg/L)", "TOC (mg/L)")
    assert "C8H9NO2" in errors_on(study.submit("measured", "#extras", formula="aspirin"))
    page = study.submit("measured", "#extras", formula="C8H9NO2", price="0,2")
    assert "The least energy per order is 3.02 kWh/m³" in page.text
    word, table = (app.fetch(link["href"]) for link in page.select("a.button")[:2])
    assert docx.Document(io.BytesIO(word)).tables
    assert "MCE (%)" in pd.read_csv(io.BytesIO(table))
    with zipfile.ZipFile(io.BytesIO(app.fetch(page.select_one(".journal a")["href"]))) as archive:
        assert {name.rpartition(".")[2] for name in archive.namelist()} == {
            "csv",
            "pdf",
            "svg",
            "tiff",
        }
    assert not list(app.root.glob("data/thesis*"))


def test_a_loggers_questions_are_settled_with_buttons_and_fields(app):
    files = {name: (LAB / name).read_bytes() for name in ("logger.csv", "cod.xlsx")}
    study = Screens.dropped(app, files, "Voltage (mV)")
    for _ in range(2):
        page = study.submit("table", "#questions form", value="1000")
    assert not page.select("#questions")
    study.submit(page, "#columns", **{"rig:volume": "28"})
    assert "coulombic efficiency (%) differs with Anode" in study.page("measured").text
    for name in ("run", "explore", "decide", "rounds", "changes"):
        assert errors_on(study.page(name)) == ""


def test_a_logger_goes_on_in_a_file_of_its_name_and_its_feeds_can_be_corrected(app):
    header, *lines = (LAB / "logger.csv").read_bytes().splitlines(True)
    study = Screens.dropped(app, {"log.csv": b"".join([header, *lines[:1500]])}, "Voltage (mV)")
    assert study.bring("log.csv", b"".join([header, *lines[:2000]])).startswith("Use log.csv")
    assert study.bring("log.csv", b"".join([header, *lines[2000:]])).startswith("Add log.csv")
    assert len(study.reading.recordings.log) == len(lines)
    feeds = (LAB / "cod.xlsx").read_bytes()
    assert study.bring("cod.xlsx", feeds).startswith("Add")
    assert study.bring("mended.xlsx", feeds).startswith("Use mended.xlsx in place of cod.xlsx")


@pytest.mark.parametrize("is_a_slip", [True, False])
def test_fractions_among_percentages_are_multiplied_or_confirmed(app, is_a_slip):
    table = treatments(60).round({"y": 1})
    typed = table.assign(y=table["y"].mask(table.index >= 45, (table["y"] / 100).round(3)))
    study = Screens.dropped(
        app, {"a.csv": typed.rename(columns={"y": "Removal (%)"})}, "Removal (%)"
    )
    assert "fractions among percentages" in errors_on(study.page("table"))
    column = ascii_uppercase[list(table).index("y")]
    for _ in range(2 * is_a_slip):
        study.cells("multiply", f"{column}47:{column}61", multiplier="100")
    if not is_a_slip:
        study.submit("table", "#way-out form")
    assert list(study.reading.table.targets["Removal (%)"]) == list(
        (table if is_a_slip else typed)["y"]
    )


def test_a_decimal_mark_that_nothing_shows_is_settled_with_a_button(app):
    text = "Dose (g);Yield\n" + "".join(f"{n},250;{20 + n * n}\n" for n in range(1, 13))
    study = Screens.dropped(app, {"a.csv": text.encode()}, "Yield")
    assert errors_on(study.submit("table", "#way-out form")) == ""
    assert study.reading.table.inputs["Dose (g)"].min() == 1.25


@pytest.fixture(scope="module")
def trained(app):
    cost = (TABLE[J] * TABLE[TIME] / 50 + np.random.default_rng(0).normal(9, 1, 50)).round(1)
    table = TABLE.assign(Run=range(101, 151), Foo=cost, **{AREA: 10, VOLUME: 250})
    study = Study.of(app, "optimization: {bounds: {pH: [4, 8]}}", table.drop(columns="Anode"))
    study.run()
    return study


def test_explore_takes_another_rig_and_no_blank(trained):
    fields = trained.page("explore").select("#conditions :is(input[name], select)")
    given = {f["name"]: (f.select_one("[selected]") or f).get("value", "") for f in fields}
    usual, larger = (
        float(trained.page("prediction", **given | rig).select_one(".predicted").text)
        for rig in ({}, {f"value:{VOLUME}": "25000"})
    )
    assert larger < usual / 10
    assert (
        errors_on(trained.page("prediction", **given | {"value:pH": " "})) == "Type a value for pH."
    )


def test_a_point_of_the_front_is_explored_and_put_on_the_sheet(trained, app):
    page = trained.page("decide")
    assert "'pH' from 4 to 8" in page.select_one("#limits").text
    row = page.select("#front tr:has(td)")[1]
    explored = trained.follow(app.ask(row.select_one("a")["href"]))
    assert explored.select_one("[name=start] [selected]").text.startswith("Point")
    predicted = float(explored.select_one(".predicted").text)
    trained.submit(page, f"#{row['id']} form")
    sheet = pd.read_excel(
        io.BytesIO(app.fetch(app.path("download", study=trained.name, what="sheet"))),
        engine="calamine",
    )
    assert sheet["y predicted"].iloc[-1] == pytest.approx(predicted, rel=1e-3)
    shown = [head.text for head in trained.page("rounds").select("table.runs thead th:not(.text)")]
    assert shown == [str(run) for run in sheet["Run"]] == [str(run) for run in range(151, 157)]


def test_each_figure_of_the_report_can_be_had_for_a_journal(trained, app):
    (entry,) = [li for li in trained.page("rounds").select("#figures li") if "SHAP" in li.text][:1]
    with zipfile.ZipFile(io.BytesIO(app.fetch(entry.select_one("a")["href"]))) as archive:
        assert all("shap" in name for name in archive.namelist())


def test_to_plan_for_one_case_holds_the_case_that_the_list_shows(trained, app):
    form = trained.page("decide").select_one("form[action='/decide']")
    chosen = form.select("option:not([selected])")[-1]["value"]
    trained.follow(app.ask(form.select_one("[formaction]")["formaction"], form={"case": chosen}))
    trained.wait()
    asked = trained.settings["optimization"]
    assert "{Pollutant}, {Initial conc (mg/L)} mg/L".format_map(asked["fixed"]) == chosen
    assert asked["bounds"] == {"pH": [4, 8]}


def test_a_run_shows_its_stages_and_its_advice_goes_when_the_candidates_change(app):
    table = scattered(lambda a, b: 5 * a + b + 10, 30).assign(Foo=lambda rows: rows["a"] ** 2)
    study = Study.of(app, "optimization: {candidates: list.csv}", table)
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
    study, expected = Screens(app, f"{stored}/study.yml"), pd.read_csv(folder / "expected.csv")
    assert stored in app.ask(app.path(""))[1]
    for page in ("table", "measured", "run", "decide", "rounds", "changes"):
        assert errors_on(study.page(page)) == ""
    shown = float(study.page("explore", start="Row 4").select_one(".predicted").text)
    assert shown == pytest.approx(expected["y predicted"][2], abs=0.02)


def test_a_design_shows_all_its_errors_and_keeps_what_was_typed(app):
    form = {"name:0": "pH", "low:0": "3", "high:0": "19", "name:1": "Dose", "low:1": "1,000"}
    form |= {"high:1": "2", "name:2": "Anode", "labels:2": "BDD; Pt; BDD", "blocks": "two"}
    page = Screens(app).submit("design", "form", **form)
    for part in ("Name each result", "19 is impossible", "1000 or 1", "twice", "'two' is not"):
        assert part in errors_on(page)
    assert {name: page.find(attrs={"name": name})["value"] for name in form} == form


def test_a_plan_takes_commas_and_can_be_changed_and_changed_back(app):
    form = {"title": "Two", "name:0": "Anode", "labels:0": "BDD, Pt", "times": "0, 7.5, 15"}
    form |= {"name:1": "Dose (g/L)", "low:1": "0,5", "high:1": "2,5", "result:0": "Removal (%)"}
    form |= {"result:2": "Final pH", "aim:2": "7"}
    study, blank = Screens(app), Screens(app).page("design", form="mine")
    for _ in range(2):
        study.submit(blank, "form", **form)
    assert [folder.name for folder in app.root.glob("lab/Two*")] == ["Two"]
    first = study.settings
    assert first["targets"] == {"Removal (%)": {"goal": "maximize"}, "Final pH": {"goal": 7}}
    assert first["design"] == {"times": [0, 7.5, 15]}
    assert first["optimization"] == {
        "bounds": {"Dose (g/L)": [0.5, 2.5]},
        "categories": {"Anode": ["BDD", "Pt"]},
    }
    study.submit("design", "form", **{"high:0": "4"})
    assert study.reading.raw.frame["Dose (g/L)"].max() == 4
    assert study.take_back(*study.changes) == ""
    assert study.settings == first
    assert study.reading.raw.frame["Dose (g/L)"].max() == 2.5


def test_a_limit_on_one_side_does_not_end_at_a_slip(app):
    study = Study.of(app, table=TABLE.assign(**{J: TABLE[J].mask(TABLE.index == 7, 300)}))
    assert not study.decide(**{f"low:{J}": "10"})
    assert study.settings["optimization"]["bounds"] == {J: [10, TABLE[J].drop(7).max()]}
