"""Reads simulated files from their unedited drafts. Each stands for a kind of fault."""

import numpy as np
import pandas as pd
import pytest

import redoxlab
from redoxlab.project.yaml_text import load_yaml
from tests.records.sheets import SIMULATED, drafted, from_the_draft

R, C, D = "Removal (%)", "C (mg/L)", "Degradation (%)"
J, TIME = "Current density (mA/cm2)", "Time (min)"


def paths_of(names):
    return [next(SIMULATED.glob(f"*/{name}.*")) for name in names.split("+")]


def read(names, target=R, added=""):
    """Returns the reading under the draft, which must be the one that was proposed."""
    paths = paths_of(names)
    draft = drafted(paths, target)
    settings = load_yaml(draft.text + added)
    del settings["data"]["path"]
    reading = redoxlab.read(paths, **settings)
    assert added or reading.table.equals(draft.table.frame)
    return reading


def roles(reading):
    return dict(zip(reading.columns["column"], reading.columns["role"], strict=True))


@pytest.mark.parametrize(
    ("name", "target", "rows", "inputs", "last"),
    [
        ("two_headers", C, 80, [J, TIME], [50, 120]),
        (
            "two_header_rows",
            R,
            36,
            ["Material", J, "Electrolysis time, min"],
            ["Pt", 30, 60, 69.46],
        ),
        ("tables_side_by_side", C, 24, ["Current (mA)", TIME], [40, 60, 1.13]),
        ("two_way", R, 16, ["pH", "Current (mA)"], [9, 400, 60.1]),
        ("transposed", R, 48, ["Anode", J, "pHi", TIME], ["Pt", 40, 5, 60, 77.8]),
        ("wide_two_blocks", "COD removal (%)", 54, [J, "pH", TIME], [30, 9, 60]),
        ("columns_two_blocks", C, 24, ["Current (mA)", TIME], [40, 60, 4]),
        ("wide_param_rows", "COD", 54, [J, "pH", TIME], [30, 9, 60, 128]),
        ("anova_beneath", R, 15, [J, "pH", TIME], [25, 6, 45]),
        ("optimum_row_beneath", R, 15, [J, "pH", TIME], [25, 6, 45, 66.6]),
        ("flat_removal_actual_predicted", R, 15, ["Current (mA)", "pH", TIME], [200, 6, 45, 67.4]),
        ("actual_predicted", "% Removal", 15, None, [25, 6, 45, 78.73]),
        ("fit_columns", R, 24, ["Current (mA)", TIME], [40, 60, 90.7]),
        ("taguchi_sn_as_reading", R, 27, None, [40, 9, 45, 70.86]),
        ("wide_sd_rows_merged", R, 54, [J, "pH", TIME], [30, 9, 60, 75]),
        ("wide_as_above", R, 72, None, ["Pt", 30, 7, 60, 64.29]),
        ("control_no_current", "Removal efficiency, %", 54, None, ["BDD", 0, 7, 60, 2.39]),
        ("coded_in_cell", "% Removal", 15, None, [25, 6, 45, 77.37]),
        ("hhmm", D, 48, None, ["BDD", 20, 9, 60, 61.64]),
        ("semi_commahead", "COD removal, %", 30, None, [20.5, 3, 60, 0.5, 54.1]),
        ("march+april", R, 25, ["Current (mA)", "pH", TIME], [22, 6.7, 46, 35.5]),
    ],
)
def test_a_sheet_gives_its_readings_and_no_question(name, target, rows, inputs, last):
    reading = read(name, target)
    assert len(reading.table) == rows
    assert inputs is None or sorted(reading.table.columns[:-1]) == sorted(inputs)
    assert (
        list(reading.table[[*inputs, target] if inputs else list(reading.table)].iloc[-1])[
            : len(last)
        ]
        == last
    )
    assert reading.questions.empty


def test_ditto_marks_and_the_letters_of_a_test():
    table = read("ditto", D).table
    assert list(table.iloc[5]) == ["Graphite", 30, 7, 60, 49.44]
    assert list(read("mean_sd_brackets", "R%").table["R%"][:3]) == [0, 4.34, 9]


def test_a_thesis_with_a_sheet_for_each_factor_has_the_runs_of_its_master_table():
    by_factor, master = (read(name, C).table for name in ("thesis_by_factor", "thesis_master"))
    names = {
        "Material": "Anode",
        J: "j (mA/cm2)",
        "pH": "pH0",
        "C0 (mg/L)": "[PCT]0 (mg/L)",
        "Scavengers": "Scavenger",
    }
    gathered = by_factor.rename(columns=names)[list(master)]
    assert sorted(gathered.to_numpy().tolist()) == sorted(master.to_numpy().tolist())


@pytest.mark.slow
def test_each_current_under_a_header_of_two_rows_has_its_own_rate_constant():
    kinetics = from_the_draft(paths_of("two_headers"), C).tables["Kinetics"]
    rates = kinetics.filter(regex=r"^k \(").iloc[:, 0]
    np.testing.assert_allclose(rates, [0.021, 0.034, 0.044, 0.058], rtol=0.06)


@pytest.mark.parametrize(
    ("name", "target", "reactors", "last_day"),
    [
        ("logger_clock", "Cell 1 (mV)", 3, 30.75),
        ("log_dst", "Voltage (mV)", 3, 29.9583),
        ("log_yy", "Voltage (mV)", 3, 30),
        ("log_mon", "Voltage (mV)", 3, 30),
        ("logger_two_cells", "A_power", 2, 30.75),
        ("log_7_days", "Power density (mW/m2)", 8, 7),
    ],
)
def test_dates_and_clock_times_are_the_moments_of_a_log(name, target, reactors, last_day):
    table = drafted(paths_of(name), target).table
    assert (table.runs.number.nunique(), table.inputs[table.runs.day].max()) == (reactors, last_day)
    assert table.schema[table.runs.day].role == "observed"


@pytest.mark.parametrize(
    ("name", "target", "others", "asked"),
    [
        (
            "sorbent_husk+sorbent_peel",
            "removal_pct",
            {"qe_mg_g": "result", "Sorbent": "setting"},
            [],
        ),
        (
            "measured_on_the_product",
            R,
            {"BET surface area (m2/g)": "result"},
            ["BET", "Pore", "Crys"],
        ),
        ("formula_column", "Out", {"(In - Out)/dose": "result"}, ["Out", "In", "(In"]),
        ("wide_logged_voltage", R, {"Voltage (V)": "result"}, ["Temp"]),
        ("factorial_with_covariate", R, {"Measured temperature (°C)": "observed"}, ["Meas"]),
        ("catalyst_composition", R, {"Fe (at%)": "property", "Surface area": "property"}, []),
        ("paper_id_and_unit_column", R, {"source_id": "source"}, []),
        ("reference_on_last_row", R, {"Ref": "source"}, []),
        ("clock_column", "RE (%)", {"Clock": "unused"}, []),
        ("ofat_series", D, {"Series": "unused"}, []),
        ("dilution", "Abs", {"Dilution": "unused"}, ["Dilution"]),
        ("excluded_rows", R, {"Use?": "unused"}, ["Use?"]),
        ("batch_outside_design", R, {"Batch": "block"}, []),
        ("units_row_initial_ph", "Removal", {"init. pH": "setting"}, []),
    ],
)
def test_only_what_was_set_is_a_setting_and_each_answer_settles_its_question(
    name, target, others, asked
):
    reading = read(name, target)
    assert {column: roles(reading)[column] for column in others} == others
    columns = list(reading.questions["columns"])
    assert [column[: len(start)] for column, start in zip(columns, asked, strict=True)] == asked
    for column, answers in zip(columns, reading.questions["answers"], strict=True):
        for line in answers.values():
            left = read(name, target, added=line + "\n").questions["columns"]
            assert column not in set(left), line


def test_the_answers_about_a_dilution_and_about_excluded_rows_change_the_readings():
    (answers,) = read("dilution", "Abs").questions["answers"]
    undiluted = read("dilution", "Abs", added=answers["Yes, multiply the readings by it"]).table
    assert list(undiluted["Undiluted Abs"][:4]) == pytest.approx([5, 4.475, 3.98, 3.554])
    (answers,) = read("excluded_rows").questions["answers"]
    assert 24.75 not in set(read("excluded_rows", added=answers["Yes, leave them out"]).table[R])


def test_a_column_of_units_applies_to_its_neighbour_and_a_reference_to_the_rows_above():
    assert read("paper_id_and_unit_column").table["Dose"].max() == 1.5
    sources = drafted(paths_of("reference_on_last_row"), R).table.source
    assert list(sources.value_counts()) == [8, 8, 8, 8]


def test_a_fact_about_a_catalyst_survives_a_stray_cell():
    frame = pd.read_csv(paths_of("catalyst_composition")[0])
    frame.loc[3, "Fe (at%)"] = 20
    assert roles(redoxlab.read(frame, R))["Fe (at%)"] == "property"


@pytest.mark.parametrize(
    ("name", "target", "units"),
    [
        ("underscore_units", "COD_removal_pct", ["mg/L", "mA/cm2", "", "cm2", "mL", "min", "%"]),
        ("removal_in_pct", "COD removal (pct)", ["mg/L", "mA/cm2", "", "cm2", "mL", "min", "%"]),
        ("time_capitalised", R, ["mA", "", "min", "%", "mL"]),
        ("time_in_m", R, ["mA/cm2", "", "min", "%"]),
    ],
)
def test_a_unit_is_of_the_dimension_that_its_words_expect(name, target, units):
    assert list(read(name, target).columns["unit"]) == units


@pytest.mark.parametrize(
    "columns",
    [
        {"meanings": {"Current (A)": {"unit": "mA"}}},
        {"roles": {"current": {"column": "Current (A)", "unit": "mA"}}},
    ],
)
@pytest.mark.slow
def test_a_declared_unit_is_the_unit_everywhere(columns):
    path, settings = paths_of("unit_override")[0], {"modelling": {"models": ["quadratic"]}}
    result = redoxlab.analyse(path, R, columns=columns, **settings)
    typed = result.model.predict(
        pd.DataFrame({"Current (A)": ["300 mA", "0.3 A", 300], "Time (h)": 20})
    )
    assert typed[f"{R} predicted"].round(6).nunique() == 1
    batch = result.next_experiments
    assert list(batch)[:3] == ["Current (mA)", "Time (h)", R]
    both = redoxlab.read([path, batch.assign(**{R: 50})], R, columns=columns).table
    assert list(both["Current (A)"][-len(batch) :]) == list(batch["Current (mA)"])
