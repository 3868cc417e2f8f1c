import numpy as np
import pandas as pd
import pytest

from redoxlab.explain.electrochemistry import analyse_curves
from redoxlab.report.curve_tables import kinetics_table, polarisation_table
from tests.helpers import REMOVAL, Trained, curves, scattered


def analysed(frame, **settings):
    trained = Trained(frame, **settings)
    return analyse_curves(trained.model, trained.comparisons, trained.study)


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
    cell = analyse_curves(trained.model, trained.comparisons, trained.study).cell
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
