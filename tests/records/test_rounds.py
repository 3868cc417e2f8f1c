"""Tests that a filled sheet of next experiments comes back as its own file, beside any layout."""

from pathlib import Path

import pandas as pd
import pytest

from redoxlab.analysis.frames import typed_batch
from redoxlab.analysis.rounds import best_by_round
from redoxlab.analysis.suggestion import suggestion
from redoxlab.project.round_files import rounds_of_the_rows
from redoxlab.project.yaml_text import load_yaml
from redoxlab.report.tables.workbook import workbook_bytes
from redoxlab.study import parse_study
from redoxlab.tables.cleaning.steps import clean_table
from redoxlab.tables.files.opening import TableFile, open_file
from redoxlab.tables.reshaping.reading import read_long_table
from tests.helpers import as_file, curves, study_of, treatments
from tests.records import sheets
from tests.records.sheets import drafted, times_across, written

REMOVAL = "Removal (%)"


def one_file_for_each_run(folder):
    runs = sheets.study().groupby("Run")
    return [written(folder, f"run {n}.csv", curve.drop(columns="Run")) for n, curve in runs]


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
    found = suggestion(read_long_table(files, study), study, None)
    sheet = typed_batch(found.sheet, found.table)
    blank = [name for name in sheet.loc[:, :"objective"] if (found.sheet[name] == "").all()]
    filled = sheet.assign(**{header: fill(n) + sheet.index / 100 for n, header in enumerate(blank)})
    return TableFile(name, workbook_bytes({"Next experiments": filled}))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_two_more_rounds_add_their_runs_and_change_no_role(layout, tmp_path):
    paths = LAYOUTS[layout](tmp_path)
    draft, files = drafted(paths, REMOVAL), list(map(open_file, paths))
    study = parse_study(load_yaml(draft.text))
    for number in (2, 3):
        new = next_round(files, study, f"round_{number}.xlsx", lambda n, k=number: 10.0 * n + k)
        files.append(new)
    table = clean_table(read_long_table(files, study), study)
    assert table.runs.number.nunique() == draft.table.runs.number.nunique() + 10
    assert table.source is None
    assert list(table.inputs) == list(draft.table.inputs)
    rounds = rounds_of_the_rows(table, [tmp_path / file.name for file in files])
    assert best_by_round(table, study, rounds)["runs"].tolist() == [14, 5, 5]


def test_a_curve_is_judged_at_its_end_and_a_repeat_is_a_run():
    once = curves(4).assign(Energy=lambda rows: rows["j [mA/cm2]"] * rows["Time, min"] / 100)
    frame = pd.concat([once, once[:5].assign(Energy=once["Energy"] * 1.02, y=once["y"] + 0.5)])
    study = study_of(targets={"Energy": {"goal": "minimize"}})
    table = clean_table(read_long_table([as_file(frame)], study), study)
    (line,) = best_by_round(table, study, pd.Series(1, table.inputs.index)).to_dict("records")
    assert (line["runs"], line["best"]) == (5, once.query("`Time, min` == 60")["Energy"].min())


def test_each_pollutant_has_its_own_best_and_a_slip_is_none():
    frame, study = treatments(60), study_of(targets={"y": {"kind": "removal", "goal": "minimize"}})
    frame.loc[frame.index[frame["Pollutant"] == "Dye"][0], "y"] = -400
    first, second = frame[:50], frame[50:].query("Pollutant == 'Dye'")
    files = [as_file(first, "a.csv"), as_file(second, "round_2.csv")]
    table = clean_table(read_long_table(files, study), study)
    lines = best_by_round(
        table, study, rounds_of_the_rows(table, [Path(file.name) for file in files])
    )
    best = pd.Series(
        [batch.query("Pollutant == 'Dye' and y > 0")["y"].min() for batch in (first, second)]
    )
    assert list(lines["case"]) == ["Dye", "Dye"]
    assert list(lines["best"]) == list(best)
    assert list(lines["best so far"]) == list(best.cummin())
