from itertools import product

import numpy as np
import pandas as pd
import pytest

from redoxlab.description.measured import describe
from redoxlab.description.predictions import with_predictions
from redoxlab.report.tables.curves import polarisation_table
from redoxlab.report.tables.kinetics import kinetics_table
from tests.helpers import REMOVAL, Trained, cleaned, curves, scattered


def measured_and_predicted(trained):
    measured = describe(trained.table, trained.study)
    return with_predictions(measured, trained.model, trained.comparisons)


def analysed(frame, **settings):
    return measured_and_predicted(Trained(frame, **settings))


def cells(current, per_milliampere, **targets):
    """Simulated cells. The first has V = 0.7 - 0.00025 j, with j in mA/m²."""
    j = np.tile(np.arange(0, 2100, 250.0), 5)
    frame = pd.DataFrame({"COD": np.repeat(range(5), 9), current: j * per_milliampere})
    volts = 0.7 - (0.00025 - 0.00001 * frame["COD"]) * j
    for name, (is_power, factor) in targets.items():
        frame[name] = factor * volts * (j if is_power else 1)
    return frame


@pytest.mark.parametrize(
    ("current", "per_milliampere", "target", "factor", "expected"),
    [
        ("Current density (mA/m2)", 1, "Voltage (V)", 1, {"V": 0.7, "mW/m²": 490, "Ω·m²": 0.25}),
        ("j (mA/cm²)", 1e-4, "Voltage (mV)", 1000, {"mV": 700, "mW/m²": 490, "Ω·m²": 0.25}),
        ("j (A m-2)", 1e-3, "Power (W/m2)", 1e-3, {"V": 0.7, "W/m2": 0.49, "Ω·m²": 0.25}),
        ("Current (µA)", 1, "Voltage (V)", 1, {"V": 0.7, "mW": 0.49, "Ω": 250}),
    ],
)
def test_a_cells_figures_in_any_units(current, per_milliampere, target, factor, expected):
    is_power = "Power" in target
    frame = cells(current, per_milliampere, **{target: (is_power, factor)})
    first = polarisation_table(analysed(frame, targets=[target]).cell).iloc[0]
    names = ["open-circuit voltage", "peak power", "internal resistance"]
    found = {unit: first[f"{name} ({unit})"] for name, unit in zip(names, expected, strict=True)}
    assert found == pytest.approx(expected)
    assert first.filter(like="at current").item() == pytest.approx(1400 * per_milliampere)
    assert ("extrapolated" in first["note"]) == is_power  # P/j says nothing at j = 0


def test_the_two_models_mismatch_is_their_largest():
    frame = cells("j (mA/m2)", 1, **{"U (V)": (False, 1), "Power (mW/m2)": (True, 1)})
    trained = Trained(frame, targets=["U (V)", "Power (mW/m2)"])
    cell = measured_and_predicted(trained).cell
    gap, current = cell.mismatch.iloc[0]
    there = trained.model.predict(pd.DataFrame({"COD": [0.0], "j (mA/m2)": current})).iloc[0]
    assert gap == pytest.approx(
        abs(there["Power (mW/m2) predicted"] - current * there["U (V) predicted"])
    )
    assert gap > 100  # a plane cannot follow a power curve


def test_units_are_never_guessed():
    frame = cells("Current density", 1, **{"Voltage (V)": (False, 1)})
    found = analysed(frame, targets=["Voltage (V)"])
    assert found.cell is None
    assert "need units" in found.findings[0].message
    roles = {"current_density": {"column": "Current density", "unit": "mA/m2"}}
    told = analysed(frame, targets=["Voltage (V)"], columns={"roles": roles})
    assert told.cell.curves[0].peak_power == pytest.approx(490)


def test_each_run_gets_its_own_k_and_an_impossible_point_is_left_out():
    frame = curves().assign(Run=np.repeat([f"E{n}" for n in range(24)], 5))
    frame.loc[0, "y"] = 99
    frame = frame.drop([7, 8, 9])
    found = analysed(frame, targets=REMOVAL, columns={"run": "Run"}).kinetics["y"]
    table = kinetics_table(found).set_index("run")
    runs = frame.groupby("Run").first()
    truth = 0.0012 * runs["j [mA/cm2]"] * np.where(runs["Salt"] == "NaCl", 2, 1)
    assert table.loc["E0", ["rows", "points"]].tolist() == ["2–6", 4]
    assert table.loc["E1", "note"] == "fewer than 3 times"
    assert (table["k (/min)"] / truth).drop("E1").between(0.9, 1.1).all()


def test_a_fraction_gives_the_same_k():
    percent = analysed(curves(), targets=REMOVAL).kinetics["y"]
    targets = {"y": {"kind": "removal", "range": [0, 1]}}
    fraction = analysed(curves().assign(y=lambda f: f["y"] / 100), targets=targets).kinetics["y"]
    assert [run.fit.k for run in fraction.runs] == pytest.approx([r.fit.k for r in percent.runs])


def test_a_table_without_curves_has_neither():
    found = analysed(scattered(np.add), targets=REMOVAL)
    assert (found.kinetics, found.cell, found.findings) == ({}, None, [])


def test_a_slip_in_one_target_leaves_the_others_curve_whole():
    frame = curves().assign(z=lambda f: f["y"] / 2)
    frame.loc[3, "z"] = 860
    found = analysed(frame, targets=REMOVAL | {"z": {"kind": "removal"}}).kinetics
    assert [kinetics_table(found[name])["points"][0] for name in "yz"] == [5, 4]


@pytest.mark.parametrize("header", ["t (sec)", "t (mins)", "t [hrs]", "t (hours)"])
@pytest.mark.slow
def test_any_spelling_of_the_time_gives_kinetics(header):
    found = analysed(curves().rename(columns={"Time, min": header}), targets=REMOVAL)
    assert found.kinetics["y"].time_unit == header[3:-1]


def test_runs_of_different_sources_have_different_names():
    frame = curves().assign(Run=np.arange(120) // 5 % 6, Paper=np.repeat([*"ABCD"], 30))
    found = analysed(frame, targets=REMOVAL, columns={"run": "Run", "source": "Paper"})
    assert kinetics_table(found.kinetics["y"])["run"][[0, 6]].tolist() == ["0 of A", "0 of B"]


def resistor_box(replicates=1, loads=(10, 50, 100, 200, 500, 1000, 5000), feeds=5):
    """Simulated cells of 0.7 V and 10 cm², whose internal resistance falls with the feed."""
    lines = []
    for feed, replicate, load in product(range(feeds), range(replicates), loads):
        amperes = 0.7 * (1 - 0.1 * replicate) / (load + 250 - 5 * feed)
        volts = amperes * load
        lines.append((100 * feed, load, 1e3 * amperes, 1e6 * amperes, volts, 1e6 * amperes * volts))
    headers = ["COD", "External resistance (Ω)", "I (mA)", "j (mA/m2)", "U (V)", "Power (mW/m2)"]
    return pd.DataFrame(lines, columns=headers)


@pytest.mark.parametrize("targets", [["Power (mW/m2)"], ["U (V)"], ["Power (mW/m2)", "U (V)"]])
def test_a_resistor_box_table_is_read_as_curves_along_the_load(targets):
    trained = Trained(resistor_box(), targets=targets)
    assert trained.model.inputs == ["COD", "External resistance (Ω)"]
    assert trained.splits.level == "runs"
    cell = measured_and_predicted(trained).cell
    table = polarisation_table(cell)
    assert list(table["internal resistance (Ω·m²)"]) == pytest.approx(
        [0.25, 0.245, 0.24, 0.235, 0.23]
    )


def test_without_curves_the_load_is_the_input_and_the_current_a_result():
    table = cleaned(resistor_box(loads=(100, 1000), feeds=15), targets=["Power (mW/m2)"])
    assert list(table.inputs) == ["COD", "External resistance (Ω)"]


def test_curves_along_a_load_stay_whole_and_the_missing_area_is_named():
    frame = resistor_box()[["COD", "External resistance (Ω)", "Power (mW/m2)"]]
    trained = Trained(frame, targets=["Power (mW/m2)"])
    assert trained.splits.level == "runs"
    (finding,) = measured_and_predicted(trained).findings
    assert "also the voltage or the area" in finding.message


def test_replicate_sweeps_are_never_joined_into_one_line():
    settings = {"targets": ["U (V)"], "columns": {"sweep": "j (mA/m2)"}}
    frame = resistor_box(replicates=3)[["COD", "j (mA/m2)", "U (V)"]]
    table = polarisation_table(analysed(frame, **settings).cell)
    assert list(table["internal resistance (Ω·m²)"][:3]) == pytest.approx([0.25] * 3)
    assert list(table["open-circuit voltage (V)"][:3]) == pytest.approx([0.7, 0.63, 0.56])
    mixed = polarisation_table(analysed(frame.sample(frac=1, random_state=0), **settings).cell)
    assert mixed["internal resistance (Ω·m²)"].isna().all()
    assert mixed["note"].str.contains("zigzags").all()


def test_a_power_on_another_scale_than_j_v_is_a_fault_and_keeps_its_scale():
    frame = cells("j (mA/m2)", 1, **{"U (V)": (False, 1), "Power (mW/m2)": (True, 2)})
    found = analysed(frame, targets=["U (V)", "Power (mW/m2)"])
    assert found.cell.curves[0].peak_power == pytest.approx(980)
    assert "is about 2 times" in found.findings[0].message


def test_electrolysis_has_no_peak_power():
    frame = cells("j (mA/m2)", 1, **{"Cell voltage (V)": (False, -1)})
    frame["Cell voltage (V)"] += 3
    assert analysed(frame, targets=["Cell voltage (V)"]).cell is None
