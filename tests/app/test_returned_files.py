"""Tests how files that come back from the bench are shown first, join, and are taken back."""

import random
from collections import Counter
from string import ascii_uppercase

import numpy as np
import pandas as pd
import pytest

from tests.helpers import J, scattered, treatments
from tests.screens import Screens, errors_on
from tests.served import quick_workspace, served

pytestmark = pytest.mark.slow

REMOVAL = "Removal (%)"
TABLE = treatments(50).rename(columns={"y": REMOVAL})


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with served(quick_workspace(tmp_path_factory.mktemp("workspace"))) as running:
        yield running


def curve(ph):
    minutes = np.array([0, 10, 20, 30, 45, 60])
    removal = 100 * (1 - np.exp(-0.2 / ph * minutes))
    return pd.DataFrame({"Time (min)": minutes, REMOVAL: removal.round(1)})


def planned(app, **more):
    study = Screens(app)
    form = {"title": "Plan", "result:0": REMOVAL, "name:0": "pH", "low:0": "3", "high:0": "9"}
    form |= {"name:1": "Dose (g/L)", "low:1": "0,5", "high:1": "2,5"} | more
    study.submit(study.page("design"), "form", **form)
    sheet = pd.read_excel(study.file.with_name("runs.xlsx"), engine="calamine")
    results = 90 - (sheet["pH"] - 5) ** 2 - 9 * (sheet["Dose (g/L)"] - 2) ** 2 + sheet.index / 10
    return study, sheet, results.round(1)


def rounds_of(study):
    rows = study.page("rounds").select_one("#rounds table").select("tr:has(td)")
    return [tuple(int(c.text) for c in row.select("td:not(.text)")[:2]) for row in rows]


def test_a_corrected_file_keeps_the_condition_in_its_name(app):
    files = {f"pH {ph}.csv": curve(ph) for ph in (3, 5, 7, 9, 11)}
    study = Screens.dropped(app, files, REMOVAL)
    assert not study.page("table").select(".repeated")
    before, corrected = study.file.read_bytes(), curve(5)
    corrected.loc[2, REMOVAL] = 56.0
    preview = study.preview("pH 5 (1).csv", corrected)
    cells = [cell.text for cell in preview.select("#changed tr:has(td) > *")]
    assert cells == ["pH 5.csv, row 4", REMOVAL, "55.1", "56"]
    assert study.file.read_bytes() == before
    study.confirm(preview)
    table = study.reading.table.frame
    assert Counter(table["pH"]) == dict.fromkeys([3, 5, 7, 9, 11], 6)
    assert 56 in set(table.query("pH == 5")[REMOVAL])
    assert study.bring("pH 13.csv", curve(13)) == "Add pH 13.csv: 6 rows added"
    assert 13 in set(study.reading.table.inputs["pH"])
    assert rounds_of(study) == [(1, 5), (2, 1)]
    assert [study.take_back(number) for number in study.changes[::-1]] == ["", ""]
    assert study.file.read_bytes() == before


def test_a_second_file_makes_the_names_of_both_a_condition(app):
    study = Screens.dropped(app, {"pH 3.csv": curve(3)}, REMOVAL)
    study.bring("pH 5.csv", curve(5))
    assert Counter(study.reading.cleaned.inputs["pH"]) == {3: 6, 5: 6}


def test_another_studys_sheet_is_refused_or_doubted(app):
    study, _, _ = planned(app)
    before = study.file.read_bytes()
    other = scattered(np.add, 15).rename(columns={"y": REMOVAL}).assign(Run=range(1, 16))
    assert "of another study" in errors_on(study.preview("runs.xlsx", other))
    preview = study.preview("runs.xlsx", other.rename(columns={"a": "pH"}))
    assert "It has nothing under Dose (g/L)" in preview.text
    assert not preview.select("[name=replaces][checked]")
    assert study.file.read_bytes() == before


@pytest.mark.parametrize("stated", [{}, {"tab": "Runs"}], ids=["found", "ticked"])
def test_a_new_tab_is_used_or_named(app, stated):
    notes = pd.DataFrame({"Note": ["Simulated"]})
    study = Screens.dropped(
        app, {"a.xlsx": {"Runs": TABLE[:30], "Notes": notes}}, REMOVAL, **stated
    )
    preview = study.preview("a.xlsx", {"Runs": TABLE[:30], "Notes": notes, "Round 2": TABLE[30:]})
    if stated:
        assert "not used: Notes, Round 2" in preview.text
        preview = study.submit(preview, "form[action^='/choose']", sheet=["Runs", "Round 2"])
    assert "20 rows added" in preview.select_one("#summary").text
    study.confirm(preview)
    assert len(study.reading.table.inputs) == 50


@pytest.mark.parametrize(
    ("copy", "summary"),
    [
        ({"Final": TABLE}, "no row or cell changes"),
        ({"Runs": TABLE.rename(columns={J: "j (A/m2)"})}, "no row or cell changes"),
        (
            {"Runs": TABLE.assign(**{J: 10 * TABLE[J]}).rename(columns={J: "j (A/m2)"})},
            "50 cells changed",
        ),
        ({"Runs": TABLE[::-1]}, "no row or cell changes"),
        ({"Runs": TABLE.drop(7)}, "1 row gone"),
        ({"Runs": TABLE.drop(columns="pH")}, "1 column gone"),
        ({"Runs": TABLE.assign(**{REMOVAL: TABLE[REMOVAL] / 2})}, "50 cells changed"),
    ],
    ids=["renamed sheet", "unit", "unit and values", "sorted", "row", "column", "every result"],
)
def test_a_later_copy_takes_its_files_place(app, copy, summary):
    study = Screens.dropped(app, {"a.xlsx": {"Runs": TABLE}}, REMOVAL)
    assert study.bring("a.xlsx", copy) == f"Use a.xlsx in place of a.xlsx: {summary}"
    (sheet,), reading = copy.values(), study.reading
    assert reading.problem == ""
    assert reading.table.frame.to_dict("list") == sheet.to_dict("list")
    assert reading.table.schema[sheet.columns[-3]].unit in sheet.columns[-3]


def test_a_growing_table_keeps_its_rounds_and_what_was_left_out(app):
    study = Screens.dropped(app, {"a.csv": TABLE[:30].assign(Pollutant="Dye")}, REMOVAL)
    study.cells("exclude", "5")
    for rows in (40, 50):
        summary = study.bring("a.csv", TABLE[:rows].assign(Pollutant="Dye"))
        assert summary.endswith("10 rows added")
    assert rounds_of(study) == [(1, 29), (2, 10), (3, 10)]
    assert len(pd.read_csv(study.file.with_name("a.csv"))) == 30
    assert "Take that back first" in study.take_back(study.changes[1])


LONGER = pd.concat([TABLE[:2], TABLE[40:41], TABLE[2:40]])


@pytest.mark.parametrize(
    ("name", "copy"),
    [
        ("a.xlsx", LONGER),
        ("a.xlsx", LONGER.sort_values(REMOVAL)[list(TABLE)[::-1]]),
        ("all.csv", LONGER.to_csv(sep=";", decimal=",", index=False).encode()),
    ],
    ids=["inserted", "sorted", "decimal commas"],
)
def test_what_was_left_out_or_corrected_follows_its_row_into_a_copy(app, name, copy):
    study = Screens.dropped(app, {"a.xlsx": TABLE[:30]}, REMOVAL)
    study.bring("b.csv", TABLE[27:40])
    study.cells("exclude", "9", "a.xlsx!Sheet1")
    study.cells("correct", f"{ascii_uppercase[list(TABLE).index(REMOVAL)]}8", "b.csv", value="33,3")
    assert study.bring(name, copy).endswith("a.xlsx, b.csv: 1 row added")
    expected = [33.3, *TABLE[REMOVAL][:41].drop([7, 33])]
    assert sorted(study.reading.table.targets[REMOVAL]) == pytest.approx(sorted(expected))


def test_a_row_that_was_left_out_and_has_changed_is_named(app):
    study = Screens.dropped(app, {"a.csv": TABLE}, REMOVAL)
    study.cells("exclude", "9")
    preview = study.preview("a.csv", TABLE.replace({REMOVAL: {TABLE[REMOVAL][7]: 33.3}}))
    assert "is used as typed: a.csv, 9." in preview.text


def test_three_decimals_are_the_same_under_either_mark(app):
    table = TABLE.assign(**{REMOVAL: (TABLE[REMOVAL].round(1) * 0.9 + 1.001).round(3)})
    study = Screens.dropped(app, {"a.xlsx": table}, REMOVAL)
    copy = table.to_csv(sep=";", decimal=",", index=False).encode()
    assert study.bring("b.csv", copy).endswith("no row or cell changes")


def test_a_file_that_is_dropped_twice_at_the_start_counts_once(app):
    page = (study := Screens(app)).upload("drop", {"a (1).csv": TABLE, "a.csv": TABLE})
    assert "another of these files: a (1).csv." in page.text
    study.submit(page, "form", target=REMOVAL)
    assert len(study.reading.table.inputs) == len(TABLE)


def test_a_file_within_another_at_the_start_is_named_and_can_be_taken_out(app):
    study = Screens.dropped(app, {"march.csv": TABLE[:30], "all.csv": TABLE}, REMOVAL)
    study.confirm(study.submit("table", ".repeated", file="march.csv"))
    assert not study.page("table").select(".repeated")
    assert sorted(study.reading.table.targets[REMOVAL]) == sorted(TABLE[REMOVAL])


def test_a_refused_file_holds_up_no_other(app):
    study = Screens.dropped(app, {"a.csv": TABLE[:30]}, REMOVAL)
    blank = TABLE[30:40].assign(**{REMOVAL: None})
    preview = study.upload("bring", {"blank.csv": blank, "b.csv": TABLE[40:]})
    assert "Skipped: blank.csv has no results" in preview.text
    assert "Add b.csv: 10 rows added" in preview.text


def test_a_later_sample_is_of_the_round_of_its_run(app):
    runs = pd.concat(curve(ph).assign(pH=ph) for ph in (3, 5, 7, 9))
    early = runs[runs["Time (min)"] < 60]
    study = Screens.dropped(app, {"a.csv": early[early["pH"] < 9]}, REMOVAL)
    study.bring("a.csv", early)
    study.bring("a.csv", runs)
    assert rounds_of(study) == [(1, 3), (2, 1)]


def test_the_rest_of_a_run_sheet_does_not_replace_its_first_runs(app):
    study, sheet, results = planned(app)
    study.bring("runs.xlsx", sheet.assign(**{REMOVAL: results[:4]}))
    assert study.bring("rest.xlsx", sheet.assign(**{REMOVAL: results})[3:]).startswith("Add")
    assert sorted(study.reading.table.targets[REMOVAL]) == sorted(results)
    assert rounds_of(study) == [(1, len(sheet))]


def test_rows_that_are_there_already_count_once_unless_they_are_repeats(app):
    study = Screens.dropped(app, {"a.csv": TABLE[:40]}, REMOVAL)
    preview = study.preview("b.csv", TABLE[32:])
    assert "10 rows added" in preview.select_one("#summary").text
    repeats = study.submit(preview, "form[action^='/choose']", counts_twice="on")
    assert "18 rows added" in repeats.select_one("#summary").text


@pytest.mark.parametrize("name", ["march.csv", "april.csv"])
def test_new_curves_that_start_and_end_alike_are_no_copy_of_the_old_ones(app, name):
    def curves(middles):
        samples = {f"{REMOVAL} at pH {ph}": [0, *two, 100, 100] for ph, two in middles.items()}
        return pd.DataFrame({"Time (min)": [0, 10, 20, 40, 60]} | samples)

    march, april = {3: (61, 90), 4: (55, 84), 5: (47, 80)}, {6: (42, 77), 7: (39, 72), 8: (31, 66)}
    study = Screens.dropped(app, {"march.csv": curves(march)}, REMOVAL)
    assert study.bring(name, curves(april)) == f"Add {name}: 15 readings added"
    assert rounds_of(study) == [(1, 3), (2, 3)]


def test_a_curve_whose_condition_is_corrected_keeps_its_first_sample(app):
    table = pd.concat([curve(ph).assign(pH=ph) for ph in (2, 3, 5, 7)])
    study = Screens.dropped(app, {"a.csv": table}, REMOVAL)
    assert study.bring("a.csv", table.replace({"pH": {7: 8}})).endswith(": 6 cells changed")


def take_out(study, name):
    study.confirm(study.submit("changes", "form[action^='/take_out']", file=name))


def test_rows_that_two_files_have_stay_when_either_is_taken_out(app):
    for name, kept in {"a.csv": TABLE[32:], "b.csv": TABLE[:40]}.items():
        study = Screens.dropped(app, {"a.csv": TABLE[:40]}, REMOVAL)
        study.bring("b.csv", TABLE[32:])
        take_out(study, name)
        assert sorted(study.reading.table.targets[REMOVAL]) == sorted(kept[REMOVAL])


def test_a_row_of_three_files_counts_once_and_one_that_was_left_out_stays_out(app):
    study = Screens.dropped(app, {"a.csv": TABLE[:30]}, REMOVAL)
    study.bring("b.csv", TABLE[26:40])
    study.bring("c.csv", pd.concat([TABLE[27:30], TABLE[40:]]))
    study.cells("exclude", "15", "b.csv")
    take_out(study, "a.csv")
    assert sorted(study.reading.table.targets[REMOVAL]) == sorted(TABLE[26:].drop(39)[REMOVAL])


def test_planned_runs_wait_again_when_their_results_are_taken_out(app):
    study, sheet, results = planned(app)
    study.bring("monday.xlsx", sheet.assign(**{REMOVAL: results})[:9])
    take_out(study, "monday.xlsx")
    assert len(study.reading.pending) == len(sheet)


def test_a_curve_that_two_wide_sheets_have_stays_when_one_is_taken_out(app):
    def wide(*levels):
        curves = {f"pH {ph}": curve(ph).set_index("Time (min)")[REMOVAL] for ph in levels}
        return pd.DataFrame(curves).add_prefix(f"{REMOVAL} at ").reset_index()

    study = Screens.dropped(app, {"a.csv": wide(2, 3, 5, 7)}, REMOVAL)
    study.bring("b.csv", wide(7, 8, 11, 13))
    assert len(study.reading.rows.cells) == 7 * 6
    take_out(study, "a.csv")
    assert Counter(study.reading.cleaned.inputs["pH"]) == dict.fromkeys([7, 8, 11, 13], 6)


@pytest.mark.parametrize("filled", [1, 6])
def test_a_half_filled_design_keeps_its_sheet_and_its_remaining_runs(app, filled):
    study, sheet, results = planned(app, **{"result:1": "Sludge (g)"})
    summary = study.bring("runs.xlsx", sheet.assign(**{REMOVAL: results[:filled]}))
    assert summary.endswith(f"{filled} cell{'s' * (filled > 1)} filled in")
    for name in ("table", "measured", "run", "explore", "decide"):
        study.page(name)
    assert len(study.page("rounds").select("#waiting tr:has(td)")) == len(sheet) - filled
    done = sheet.assign(**{REMOVAL: results, "Sludge (g)": results / 30})
    study.bring("my runs.xlsx", done)
    assert not study.page("rounds").select("#waiting")
    assert study.reading.table.design is not None
    assert rounds_of(study) == [(1, len(sheet))]


def test_some_of_the_planned_runs_alone_leave_the_others_planned(app):
    study, sheet, results = planned(app)
    done = sheet.assign(**{REMOVAL: results})
    assert study.bring("monday.xlsx", done[:9]) == "Add monday.xlsx: 9 cells filled in"
    assert len(study.reading.pending) == len(sheet) - 9
    study.bring("tuesday.xlsx", done[9:])
    reading = study.reading
    assert sorted(reading.table.targets[REMOVAL]) == sorted(results)
    assert reading.table.design is not None
    assert rounds_of(study) == [(1, len(sheet))]
    more = pd.DataFrame({"pH": [4, 5], "Dose (g/L)": [2.1, 1.9], REMOVAL: [88.1, 90.2]})
    assert study.bring("more.csv", more) == "Add more.csv: 2 rows added"


def test_a_blank_sheet_is_refused_and_a_second_click_changes_nothing(app):
    study, sheet, results = planned(app)
    assert "has no results yet" in errors_on(study.preview("runs.xlsx", sheet))
    preview = study.preview("runs.xlsx", sheet.assign(**{REMOVAL: results}))
    for _ in range(2):
        study.confirm(preview)
    assert len(study.changes) == 1


def test_a_table_that_cannot_be_read_can_be_brought_back_mended(app):
    study = Screens.written(app, TABLE, f"targets: {REMOVAL}\ncolumns: {{time: Minutes}}")
    assert "no column 'Minutes'" in errors_on(study.page("table"))
    study.bring("mended.csv", TABLE.rename(columns={"Time (min)": "Minutes"}))
    assert study.reading.problem == ""


class Bench:
    """Makes random changes through the app, and keeps count of what the study should hold."""

    def __init__(self, app, seed):
        self.random = random.Random(seed)
        self.unrun = [row for _, row in scattered(np.add, 200, seed=seed).round(4).iterrows()]
        self.files = {"first.csv": self.run(12)}
        self.study = Screens.dropped(app, self.files, "y")
        self.start, self.effects = self.study.reading.study, {}
        self.expected = Counter(self.files["first.csv"]["y"])

    def run(self, count):
        return pd.DataFrame([self.unrun.pop() for _ in range(count)]).reset_index(drop=True)

    def file(self):
        path = self.random.choice(self.study.reading.study.data.paths)
        return path.name, pd.read_csv(path)

    def new_runs(self):
        new = self.run(self.random.randint(1, 5))
        self.study.bring(self.random.choice(["more.csv", "first.csv", "day.csv"]), new)
        return Counter(new["y"]), Counter()

    def longer_copy(self):
        (name, table), new = self.file(), self.run(3)
        self.study.bring(name, pd.concat([table, new]))
        return Counter(new["y"]), Counter()

    def overlap(self):
        first, new = pd.read_csv(self.study.reading.study.data.paths[0]), self.run(4)
        known = first[first["y"].map(self.expected) > 0][-2:]
        self.study.bring("overlap.csv", pd.concat([known, new]))
        return Counter(new["y"]), Counter()

    def edit(self, action):
        name, table = self.file()
        places = self.study.reading.rows.of_files([name]).cells["y"]
        rows = [row for row, y in table["y"].items() if f"{y:.10g}" in set(places)]
        if not rows:
            return None
        row, value = self.random.choice(rows), round(self.random.uniform(1, 19), 6)
        cells = f"{'C' * (action == 'correct')}{row + 2}"
        assert not errors_on(self.study.cells(action, cells, name, value=str(value)))
        return Counter([value] * (action == "correct")), Counter([table["y"][row]])

    def step(self):
        actions = [self.new_runs, self.longer_copy, self.overlap, "exclude", "correct", None]
        if (action := self.random.choice(actions)) is None:
            self.effects and self.undo(self.random.choice(list(self.effects)))
        elif effect := self.edit(action) if isinstance(action, str) else action():
            self.effects[self.study.changes[-1]] = effect
            self.expected = self.expected + effect[0] - effect[1]

    def undo(self, number):
        if not (refusal := self.study.take_back(number)):
            added, removed = self.effects.pop(number)
            self.expected = self.expected + removed - added
        return refusal

    def check(self):
        found = self.study.reading.raw.frame["y"]
        assert Counter(float(y) for y in found if y != "") == self.expected
        assert max(self.expected.values()) == 1
        assert self.study.reading.factors == ["a", "b"]


@pytest.mark.parametrize("seed", range(4))
def test_any_uploads_edits_and_undos_keep_each_measurement_once(app, seed):
    bench = Bench(app, seed)
    for _ in range(12):
        bench.step()
        bench.check()
    for number in sorted(bench.effects, reverse=True):
        assert bench.undo(number) == ""
        bench.check()
    assert bench.study.reading.study == bench.start
    assert bench.study.changes == []
