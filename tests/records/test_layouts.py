"""Tests that sheets as labs keep them give the long table that a careful person would type."""

import numpy as np
import pandas as pd
import pytest

import redoxlab
from redoxlab.errors import StudyError
from tests.helpers import cleaned
from tests.records.sheets import (
    C0,
    CONDITIONS,
    SIMULATED,
    TIME,
    TIMES,
    J,
    conditions_on_top,
    drafted,
    rows_of,
    sheet_for_each_run,
    study,
    times_across,
    written,
)
from tests.tables.books import xlsx

REMOVAL = "Removal (%)"


def assert_is(table, long, runs=None):
    names = [name for name in long if name not in ("Run", "Replicate")]
    assert sorted(table.frame) == sorted(names)
    ordered = (frame[names].sort_values(names).to_numpy(float) for frame in (table.frame, long))
    np.testing.assert_allclose(*ordered)
    assert table.runs.time == TIME
    assert table.runs.number.nunique() == (runs or long["Run"].nunique())


def questions(draft):
    return [finding.message for finding in draft.findings if finding.severity == "question"]


@pytest.mark.parametrize(
    ("header", "target"),
    [
        ("Removal {} min (%)", "Removal 60 min (%)"),
        ("Removal {} min (%)", "removal"),
        ("Removal (%) at {} min", REMOVAL),
        ("Removal (%) after {} minutes", REMOVAL),
        ("Removal (%, t = {} min)", REMOVAL),
        ("Removal_{}min (%)", REMOVAL),
        ("{} min", REMOVAL),
        ("t={}min", REMOVAL),
        ("{} min (%)", REMOVAL),
    ],
)
def test_times_across_the_columns(header, target, tmp_path):
    draft = drafted(written(tmp_path, "a.csv", times_across(study(), header)), target)
    frame = draft.table.frame.rename(columns={"Time (minutes)": TIME})
    assert list(frame) == [*CONDITIONS, TIME, REMOVAL]
    np.testing.assert_allclose(frame, study().drop(columns="Run"))
    assert not questions(draft)


def test_hours_among_minutes(tmp_path):
    wide = times_across(study(), "{} min").rename(columns={"60 min": "1 h", "30 min": "0.5 h"})
    assert_is(drafted(written(tmp_path, "a.csv", wide), REMOVAL).table, study())


@pytest.mark.parametrize("header", ["t{}", "{}", "C{} (mg/L)"])
def test_times_with_no_unit_are_asked_about_and_get_none(header, tmp_path):
    wide = times_across(study("C (mg/L)").rename(columns={C0: "Initial (mg/L)"}), header)
    draft = drafted(written(tmp_path, "a.csv", wide), "C (mg/L)")
    assert sorted(set(draft.table.inputs["Time"])) == TIMES
    assert ["sampling times 0, 10" in message for message in questions(draft)] == [True]


@pytest.mark.parametrize(
    ("title", "samples"),
    [
        (REMOVAL, [f"{t} min" for t in TIMES]),
        ("Time (min)", TIMES),
        ("Removal (%) at time (min)", TIMES),
    ],
)
@pytest.mark.parametrize("names_on_top", [True, False])
@pytest.mark.parametrize("merged", [True, False])
def test_a_title_over_the_times(title, samples, names_on_top, merged):
    header, *body = rows_of(times_across(study(), "{}"))
    names = [header[:4], [None] * 4][:: 1 if names_on_top else -1]
    rows = [[*names[0], title], [*names[1], *samples], *body]
    book = xlsx({"Data": rows}, [(0, 4, 0, 9)] * merged)
    assert_is(cleaned(book, "a.xlsx", targets=[REMOVAL]), study())


@pytest.mark.parametrize("header", ["{0} min rep {1}", "Removal {0} min R{1} (%)", "{0} min #{1}"])
def test_replicates_at_each_time(header, tmp_path):
    long = study(replicates=3)
    wide = times_across(long, header).assign(**{"60 min mean": 50.0, "60 min SD": 0.4})
    table = drafted(written(tmp_path, "a.csv", wide), REMOVAL).table
    assert_is(table, long)
    assert set(table.replicate) == {"1", "2", "3"}


@pytest.mark.parametrize(
    ("header", "target"),
    [("Rep {}", REMOVAL), ("Removal {} (%)", "Removal 3 (%)"), ("Removal (%) trial {}", REMOVAL)],
)
@pytest.mark.parametrize("has_curves", [True, False])
def test_replicates_side_by_side(header, target, has_curves, tmp_path):
    long = study(replicates=3).query(f"`{TIME}` == 60 or {has_curves}")
    wide = long.pivot(index=["Run", *CONDITIONS, TIME], columns="Replicate", values=REMOVAL)
    wide = wide.rename(columns=header.format).assign(Mean=wide.mean(axis=1), SD=wide.std(axis=1))
    table = drafted(
        written(tmp_path, "a.csv", wide.reset_index().drop(columns="Run")), target
    ).table
    assert sorted(table.targets[REMOVAL]) == sorted(long[REMOVAL])
    assert list(table.inputs) == CONDITIONS + [TIME] * has_curves
    assert (table.runs.number.nunique(), table.runs.curves) == (14, has_curves)


def test_two_results_across_and_one_for_the_whole_run(tmp_path):
    cod, toc = (times_across(study(), f"{name} removal {{}} min (%)") for name in ("COD", "TOC"))
    wide = cod.join(0.5 * toc.iloc[:, 4:]).assign(**{"Energy (kWh/m3)": cod[J] * 0.31})
    names = ["COD removal (%)", "TOC removal (%)", "Energy (kWh/m3)"]
    table = drafted(written(tmp_path, "a.csv", wide), *names).table
    np.testing.assert_allclose(table.targets[names[1]], table.targets[names[0]] / 2)
    assert set(table.inputs[TIME][table.targets[names[2]].notna()]) == {60}
    with pytest.raises(StudyError, match=r"hold 'COD removal \(%\)', 'TOC removal \(%\)'"):
        drafted(tmp_path / "a.csv", REMOVAL)


def test_names_numbers_and_averages_of_a_wide_sheet_are_no_conditions(tmp_path):
    wide = times_across(study(), "{} min").rename(columns={"Run": "No."})
    wide = wide.assign(Flask=[f"jar {letter}" for letter in "abcdefghijklmn"])
    means = ["Mean", "", "", "", *wide.iloc[:, 4:10].mean(), ""]
    assert_is(drafted(written(tmp_path, "a.csv", [*rows_of(wide), means]), REMOVAL).table, study())


def by_column(headers, result=REMOVAL):
    curves = study(result, len(headers)).pivot(index=TIME, columns="Run", values=result)
    return [[TIME, *headers], *rows_of(curves.reset_index())[1:]]


@pytest.mark.parametrize(
    ("headers", "target", "conditions"),
    [
        (["BDD", "Pt", "Graphite"], REMOVAL, {"Material": ["BDD", "Pt", "Graphite"]}),
        (["Removal BDD (%)", "Removal Pt (%)"], "Removal Pt (%)", {"Material": ["BDD", "Pt"]}),
        (["BDD removal (%)", "Pt removal (%)"], REMOVAL, {"Material": ["BDD", "Pt"]}),
        (["10 mA", "20 mA", "40 mA"], REMOVAL, {"Current (mA)": [10, 20, 40]}),
        (["pH 3", "pH 5.5", "pH9"], REMOVAL, {"pH": [3, 5.5, 9]}),
        (["5 mA/cm2", "10 mA/cm2"], REMOVAL, {J: [5, 10]}),
        (["NaCl 1 g/L (%)", "NaCl 2 g/L (%)"], REMOVAL, {"NaCl (g/L)": [1, 2]}),
        (["0.5 g/L", "1 g/L", "2 g/L"], REMOVAL, {"Concentration (g/L)": [0.5, 1, 2]}),
        (["-0.4 V", "0.4 V", "-1.0 V"], REMOVAL, {"Voltage (V)": [-0.4, 0.4, -1]}),
        (
            ["500 mg/L", "1,000 mg/L", "2,000 mg/L"],
            REMOVAL,
            {"Concentration (mg/L)": [500, 1000, 2000]},
        ),
        (["0.05 M Na2SO4", "0.1 M Na2SO4"], REMOVAL, {"Na2SO4 (M)": [0.05, 0.1]}),
        (["BDD (%)", "Pt (%)", "PbO2 (%)"], REMOVAL, {"Condition": ["BDD", "Pt", "PbO2"]}),
        (["Removal at 10 mA (%)", "Removal at 20 mA (%)"], REMOVAL, {"Current (mA)": [10, 20]}),
        (["Control", "10 mA", "20 mA"], REMOVAL, {"Condition": ["Control", "10 mA", "20 mA"]}),
        (["Run 1", "Run 2", "Run 3"], REMOVAL, {"Condition": ["Run 1", "Run 2", "Run 3"]}),
        (["BDD 1", "BDD 2", "Pt 1", "Pt 2"], REMOVAL, {"Material": ["BDD", "Pt"]}),
        (["BDD rep 1", "BDD rep 2", "Pt"], REMOVAL, {"Material": ["BDD", "Pt"]}),
        (
            ["BDD, 10 mA", "BDD, 20 mA", "Pt, 10 mA"],
            REMOVAL,
            {"Material": ["BDD", "BDD", "Pt"], "Current (mA)": [10, 20, 10]},
        ),
        (
            ["Deposition 10 min", "Deposition 20 min", "Deposition 40 min"],
            REMOVAL,
            {"Deposition (min)": [10, 20, 40]},
        ),
    ],
)
def test_a_column_for_each_run(headers, target, conditions, tmp_path):
    table = drafted(written(tmp_path, "a.csv", by_column(headers)), target).table
    assert table.inputs.drop(columns=TIME).drop_duplicates().to_dict("list") == conditions
    assert list(table.targets[REMOVAL]) == list(study(runs=len(headers))[REMOVAL])
    assert table.runs.time == TIME


def test_replicates_under_each_runs_name(tmp_path):
    body = by_column(list("abcdef"))[1:]
    rows = [[TIME, "BDD", "", "", "Pt", "", ""], ["", 1, 2, 3, 1, 2, 3], *body, ["k", *[0.1] * 6]]
    table = drafted(written(tmp_path, "a.csv", rows), REMOVAL).table
    assert (len(table.inputs), table.labels) == (36, {"Material": ["BDD", "Pt"]})
    assert set(table.replicate) == {"1", "2", "3"}


def test_a_time_column_for_each_run(tmp_path):
    rows = [
        [TIME, "BDD", TIME, "Pt"],
        [0, 0, 0, 0],
        [5, 30, 20, 18],
        [10, 52, 40, 33],
        [20, 76, 80, 55],
        [30, 88, "", ""],
    ]
    table = drafted(written(tmp_path, "a.csv", rows), REMOVAL).table
    assert list(table.inputs[TIME]) == [0, 5, 10, 20, 30, 0, 20, 40, 80]


def test_conditions_above_each_column(tmp_path):
    draft = drafted(written(tmp_path, "a.csv", conditions_on_top(study())), REMOVAL)
    assert_is(draft.table, study())
    assert "above_header" not in [finding.kind for finding in draft.findings]


def test_what_the_columns_hold_is_asked_unless_they_show_it():
    asked = drafted(SIMULATED / "column_per_anode.csv", "PbO2")
    assert any("What do the columns 'BDD', 'Pt'" in message for message in questions(asked))
    assert asked.table.schema["Result"].quantity is None
    for file, target in [("column_per_run.xlsx", "Run 30"), ("bare_times.xlsx", "60 min")]:
        shown = drafted(SIMULATED / file, target)
        assert (shown.table.schema["C/C0"].quantity, questions(shown)) == ("remaining", [])


@pytest.mark.parametrize(
    "headers",
    [
        ["COD removal (%)", "TOC removal (%)"],
        [REMOVAL, "Mineralisation (%)"],
        [REMOVAL, "Current efficiency (%)"],
        ["COD (mg/L)", "TOC (mg/L)"],
    ],
)
def test_several_results_of_one_run_are_no_runs(headers, tmp_path):
    assert (
        len(drafted(written(tmp_path, "a.csv", by_column(headers)), headers[0]).table.inputs) == 6
    )


def test_a_misspelt_target_is_not_taken_for_what_the_columns_hold():
    with pytest.raises(StudyError, match=r"Did you mean 'Removal \(%\)'"):
        cleaned(study().assign(a=study()[REMOVAL] / 2, b=1), targets=["Removl (%)"])


@pytest.mark.parametrize(
    "settings",
    [
        {"targets": ["30 min", "60 min"]},
        {"targets": ["60 min"], "data": {"layout": "long"}},
        {"targets": ["60 min"], "columns": {"ignore": [f"{t} min" for t in TIMES[:-1]]}},
    ],
)
def test_a_study_may_keep_the_columns_apart(settings):
    assert len(cleaned(times_across(study(), "{} min"), **settings).inputs) == 14


def test_findings_and_errors_name_the_users_own_cell(tmp_path):
    wide = times_across(study(), "Removal {} min (%)").astype(object)
    wide.loc[3, "Removal 20 min (%)"] = 450
    findings = drafted(written(tmp_path, "a.csv", wide), REMOVAL).findings
    (finding,) = [note for note in findings if note.kind == "impossible"]
    assert finding.rows == (5,)
    assert "cell G5 under 'Removal 20 min (%)'" in finding.message
    wide.loc[3, "Removal 20 min (%)"] = "45 mg/L"
    with pytest.raises(StudyError, match=r"row 5 \(under 'Removal 20 min \(%\)'\)"):
        drafted(written(tmp_path, "a.csv", wide), REMOVAL)


def test_a_sheet_for_each_run(tmp_path):
    sheets = sheet_for_each_run(study())
    sheets["Run 3"][-2][1] = 900
    book = written(tmp_path, "a.xlsx", sheets)
    draft = drafted(book, REMOVAL)
    assert draft.table.frame.equals(drafted(book, REMOVAL, sheet=list(sheets)).table.frame)
    assert list(draft.table.inputs) == [*CONDITIONS, TIME]
    assert draft.table.runs.number.nunique() == 14
    (finding,) = [note for note in draft.findings if note.kind == "impossible"]
    assert (finding.rows, finding.message[-11:]) == ((10,), "In 'Run 3'.")


def test_a_files_name_may_be_its_only_condition(tmp_path):
    curves = [run.iloc[:, -2:] for _, run in study(runs=3).groupby("Run")]
    files = [
        written(tmp_path, f"pH {ph}.csv", curve)
        for ph, curve in zip([3, 5.5, 9], curves, strict=True)
    ]
    assert list(drafted(files, REMOVAL).table.inputs["pH"].unique()) == [3, 5.5, 9]


def test_a_file_for_each_laboratory_in_its_own_layout_units_and_notation(tmp_path):
    long = study(runs=18)
    first, second, third = (
        long[long["Run"] % 3 == n].assign(Run=(long["Run"] + 2) // 3) for n in range(3)
    )
    second = second.assign(**{TIME: second[TIME] * 60}).rename(
        columns={TIME: "time (s)", "pH": "PH"}
    )
    second.to_csv(tmp_path / "Berlin.csv", sep=";", decimal=",", index=False)
    wide = written(
        tmp_path, "ours.xlsx", {"Data": rows_of(times_across(third, "Removal {} min (%)"))}
    )
    table = drafted(
        [written(tmp_path, "Lyon.csv", first), tmp_path / "Berlin.csv", wide], REMOVAL
    ).table
    assert_is(table, long)
    assert list(table.source.unique()) == ["Lyon", "Berlin", "ours"]


def test_what_one_file_lacks_is_named(tmp_path):
    first = written(tmp_path, "a.csv", study())
    findings = drafted(
        [first, written(tmp_path, "b.csv", study(seed=1).drop(columns="pH"))], REMOVAL
    ).findings
    assert any("'b.csv' has no column 'pH'" in finding.message for finding in findings)
    with pytest.raises(StudyError, match=r"'b\.csv' has no column 'Removal"):
        drafted([first, written(tmp_path, "b.csv", study("C/C0"))], REMOVAL)


def test_a_batch_has_the_sheets_own_columns_and_can_be_appended():
    wide = times_across(study(), "Removal {} min (%)")
    batch = redoxlab.suggest(wide, "Removal 60 min (%)", optimization={"batch_size": 2})
    assert list(batch)[: wide.shape[1]] == list(wide)
    assert list(batch["Run"]) == [15, 16]
    again = redoxlab.suggest(pd.concat([wide, batch]), REMOVAL, optimization={"batch_size": 2})
    assert any("pending" in text and "16–17" in text for text in again.attrs["findings"])
    assert again.merge(batch, on=CONDITIONS).empty
    batch[wide.columns[4:]] = wide.iloc[:2, 4:]
    table = cleaned(pd.concat([wide, batch]), targets=[REMOVAL])
    assert (list(table.inputs), len(table.inputs)) == ([J, "pH", C0, TIME], 96)


def test_times_along_the_top_with_each_runs_name_below(tmp_path):
    rows = np.array(by_column(["BDD", "Pt", "Graphite"]), dtype=object).T.tolist()
    table = drafted(written(tmp_path, "a.csv", rows), REMOVAL).table
    assert (table.runs.time, table.labels) == (TIME, {"Condition": ["BDD", "Pt", "Graphite"]})


@pytest.mark.parametrize("target", [REMOVAL, "C/C0"])
def test_naming_the_columns_converts_no_unit(target, tmp_path):
    for rows in (
        times_across(study("C (mg/L)"), "{} min (mg/L)"),
        by_column(["BDD (mg/L)", "Pt (mg/L)"]),
    ):
        with pytest.raises(StudyError, match=r"are in mg/L.*write 'C \(mg/L\)'"):
            drafted(written(tmp_path, "a.csv", rows), target)


def test_each_run_keeps_its_own_analyte_and_the_influent_is_none(tmp_path):
    headers = [f"{anode} {analyte} (mg/L)" for anode in ("BDD", "Pt") for analyte in ("COD", "TOC")]
    rows = by_column([*headers, "Influent COD (mg/L)"], "C (mg/L)")
    table = drafted(written(tmp_path, "a.csv", rows), "COD (mg/L)").table
    assert table.labels == {"Material": ["BDD", "Pt"]}
    assert not [name for name in table.inputs if "TOC" in name]


def test_fits_beside_the_samples_are_no_settings_and_a_set_ph_stays(tmp_path):
    wide = times_across(study(), "Removal {} min (%)").rename(
        columns={"Removal 60 min (%)": "Removal 1h00 (%)"}
    )
    drift = {f"pH {t} min": wide["pH"] + t / 50 + wide["Run"] / 99 for t in TIMES}
    wide = wide.assign(
        **drift, **{"R2": 0.99 + wide["Run"] % 3 / 1000, "t1/2 (min)": 700 / wide[J]}
    )
    assert_is(drafted(written(tmp_path, "a.csv", wide), REMOVAL).table, study())


def test_a_row_of_units_and_semicolons_with_a_column_for_each_run(tmp_path):
    header, *body = by_column(["pH 3", "pH 5", "pH 7"])
    lines = [["Time", *header[1:]], ["(min)", *["(%)"] * 3], *body]
    (tmp_path / "a.csv").write_text(
        "\n".join(";".join(map(str, line)).replace(".", ",") for line in lines)
    )
    table = drafted(tmp_path / "a.csv", REMOVAL).table
    assert (list(table.inputs), table.schema["Time"].unit) == (["pH", "Time"], "min")
    assert list(table.targets[REMOVAL]) == list(study(runs=3)[REMOVAL])


@pytest.mark.parametrize(
    "headers",
    [
        ["Y1", "Y2"],
        ["Removal stage 1 (%)", "Removal stage 2 (%)"],
        ["UV254", "UV280", "UV365"],
        ["Abs 254 nm", "Abs 310 nm", "Abs 597 nm"],
    ],
)
@pytest.mark.parametrize("times", [[60], TIMES])
def test_an_ordinary_table_of_several_results_stays_as_it_is(headers, times):
    long = study()[study()[TIME].isin(times)]
    y = long.pop(REMOVAL)
    long = long.assign(**{name: y * (1 + 0.05 * n) + 3 * n for n, name in enumerate(headers)})
    assert len(cleaned(long, targets=[headers[-1]]).inputs) == len(long)
