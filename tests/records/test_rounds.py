"""A filled sheet of next experiments comes back as a file of its own, beside any layout."""

import pandas as pd
import pytest

from redoxlab.analysis.frames import typed_batch
from redoxlab.analysis.rounds import best_by_round, superseded_by
from redoxlab.analysis.suggestion import suggestion
from redoxlab.errors import StudyError
from redoxlab.project.yaml_text import load_yaml
from redoxlab.report.tables.workbook import workbook_bytes
from redoxlab.study import parse_study
from redoxlab.tables.cleaning.steps import clean_table
from redoxlab.tables.files.opening import TableFile, open_file
from redoxlab.tables.reshaping.records import read_records
from tests.helpers import as_file, scattered, study_of, treatments
from tests.records import sheets
from tests.records.sheets import drafted, times_across, written

REMOVAL = "Removal (%)"


def one_file_for_each_run(folder):
    runs = sheets.study().groupby("Run")
    return [written(folder, f"run {n}.csv", own.drop(columns="Run")) for n, own in runs]


LAYOUTS = {
    "long": lambda folder: [written(folder, "a.csv", sheets.study())],
    "no run column": lambda folder: [written(folder, "a.csv", sheets.study().drop(columns="Run"))],
    "times across": lambda folder: [
        written(folder, "a.csv", times_across(sheets.study(), "{} min"))
    ],
    "times across, unnumbered": lambda folder: [
        written(folder, "a.csv", times_across(sheets.study(), "{} min").drop(columns="Run"))
    ],
    "conditions on top": lambda folder: [
        written(folder, "a.csv", sheets.conditions_on_top(sheets.study()))
    ],
    "a file for each run": one_file_for_each_run,
}


def next_round(files, study, name, fill):
    found = suggestion(read_records(files, study), study, None)
    sheet = typed_batch(found.sheet, found.table)
    blank = [name for name in sheet.loc[:, :"objective"] if (found.sheet[name] == "").all()]
    filled = sheet.assign(**{header: fill(n) + sheet.index / 100 for n, header in enumerate(blank)})
    return TableFile(name, workbook_bytes({"Next experiments": filled}))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_two_more_rounds_add_their_runs_and_change_no_role(layout, tmp_path):
    paths = LAYOUTS[layout](tmp_path)
    draft, files = drafted(paths, REMOVAL), list(map(open_file, paths))
    study = parse_study(load_yaml(draft.text))
    rounds = dict.fromkeys((file.name for file in files), 1)
    for number in (2, 3):
        new = next_round(files, study, f"round_{number}.xlsx", lambda n, k=number: 10.0 * n + k)
        assert superseded_by(new, files, study) == {}
        files.append(new)
        rounds[new.name] = number
    table = clean_table(read_records(files, study), study)
    assert table.runs.number.nunique() == draft.table.runs.number.nunique() + 10
    assert table.source is None
    assert list(table.inputs) == list(draft.table.inputs)
    assert best_by_round(table, study, rounds)["runs"].tolist() == [14, 5, 5]


def test_a_whole_table_takes_the_place_of_the_files_that_it_repeats():
    frame, study = scattered(lambda a, b: a + b, 30).round(2), study_of()
    files = [as_file(frame[:20], "mine.csv"), as_file(frame[20:25], "round_2.csv")]
    corrected = frame.assign(y=frame["y"].mask(frame.index == 3, 1.5))
    new = TableFile("all.xlsx", workbook_bytes({"Sheet1": corrected}))
    assert superseded_by(new, files, study) == {"mine.csv": 1, "round_2.csv": 0}


def test_repeats_of_earlier_conditions_are_new_runs():
    frame, study = scattered(lambda a, b: a + b, 6).round(2), study_of()
    again = as_file(frame.assign(y=frame["y"] + 0.1), "again.csv")
    assert superseded_by(again, [as_file(frame)], study) == {}


def test_a_sheet_without_results_is_refused():
    frame = scattered(lambda a, b: a + b, 6)
    with pytest.raises(StudyError, match=r"blank\.csv has no results yet"):
        superseded_by(as_file(frame.assign(y=""), "blank.csv"), [as_file(frame)], study_of())


def test_each_pollutant_has_its_own_best_and_a_slip_is_none():
    frame, study = treatments(60), study_of(targets={"y": {"kind": "removal", "goal": "minimize"}})
    frame.loc[frame.index[frame["Pollutant"] == "Dye"][0], "y"] = -400
    first, second = frame[:50], frame[50:].query("Pollutant == 'Dye'")
    files = [as_file(first, "a.csv"), as_file(second, "b.csv")]
    table = clean_table(read_records(files, study), study)
    lines = best_by_round(table, study, {"a.csv": 1, "b.csv": 2})
    best = pd.Series(
        [own.query("Pollutant == 'Dye' and y > 0")["y"].min() for own in (first, second)]
    )
    assert list(lines["case"]) == ["Dye", "Dye"]
    assert list(lines["best"]) == list(best)
    assert list(lines["best so far"]) == list(best.cummin())
