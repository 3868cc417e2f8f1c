import numpy as np
import pandas as pd
import pytest

from redoxlab.errors import StudyError
from tests.helpers import (
    AREA,
    REMOVAL,
    ROLES,
    TIME,
    VOLUME,
    J,
    Trained,
    smooth,
    treated,
    treatments,
)

CHARGE, ENERGY, PER_ORDER = "charge (Ah/L)", "energy (kWh/m³)", "energy per order (kWh/m³)"
DYE = {"Pollutant": "Dye", "Initial conc (mg/L)": 20}
NINETY = [{"terms": {"y": 1}, "min": 90}]
FIVE_VOLTS = {"cell_voltage": {"value": 5, "unit": "V"}}


def volts(rows):
    return 3 + 0.15 * rows[J]


def trained(frame, **settings):
    return Trained(frame, **{"targets": REMOVAL, "modelling": smooth("charge")} | settings)


def test_the_worked_values_in_a_recommendation(lab):
    fixed = DYE | {J: 20, TIME: 60, "pH": 5}
    row = lab.advice(ROLES | FIVE_VOLTS, fixed=fixed).frame.iloc[0]
    assert (row[CHARGE], row[ENERGY]) == (0.8, 4.0)
    for end, removal in [("", "predicted"), (" high", "low")]:
        orders = -np.log10(1 - row[f"y {removal}"] / 100)
        assert row[PER_ORDER + end] == pytest.approx(4 / orders)


def test_the_least_charge_that_removes_90_percent(lab):
    best = lab.advice(ROLES, fixed=DYE, objectives={"charge": "minimize"}, constraints=NINETY).frame
    lowest = lab.table.inputs.groupby("Pollutant")[J].min()["Dye"]
    densities = np.arange(lowest, 40, 0.1)
    grid = pd.MultiIndex.from_product([densities, range(10, 121)], names=[J, TIME])
    grid = grid.to_frame(index=False).assign(**DYE, **{"pH": 5, AREA: 10, VOLUME: 250})
    least = (grid[J] * grid[TIME])[treated(grid) >= 90].min() * 10 / 60 / 250
    assert best.loc[0, "objective"] == "charge"
    assert best.loc[0, "y predicted"] >= 90
    assert treated(best)[0] >= 89.5
    assert least * 0.98 <= best.loc[0, CHARGE] <= least * 1.25


def test_energy_as_a_constraint(lab):
    budget = [{"terms": {"energy": 1}, "max": 1.5}]
    advice = lab.advice(ROLES | FIVE_VOLTS, constraints=budget, batch_size=3)
    assert advice.frame[ENERGY].between(1.4, 1.5).all()
    assert (advice.batch_frame[ENERGY] <= 1.5).all()


def test_complete_removal_never_wins_on_energy_per_order():
    frame = treatments()
    frame["y"] = (1.15 * frame["y"]).clip(0, 100)
    advice = trained(frame, modelling=smooth()).advice(
        ROLES | FIVE_VOLTS, objectives={"energy_per_order": "minimize"}
    )
    assert len(advice.frame) == 4
    assert advice.frame["y predicted"].between(0, 100, inclusive="neither").all()
    assert (advice.frame[PER_ORDER] > 0).all()
    assert (advice.frame["best_measured"] > 0).all()
    assert (frame.loc[advice.frame["best_measured_row"] - 2, "y"] < 100).all()


def test_the_measured_current_counts_and_follows_its_density():
    frame = treatments()
    frame["Current (A)"] = 2 * frame[J] * frame[AREA] / 1000  # both faces of the anode work
    roles = ROLES | {"current": "Current (A)"}
    best = (
        trained(frame, modelling=smooth("kinetic"))
        .advice(roles, objectives={"charge": "minimize"}, constraints=NINETY)
        .frame
    )
    assert list(best["Current (A)"]) == pytest.approx(list(best[J] * 0.02))
    assert list(best[CHARGE]) == pytest.approx(list(best["Current (A)"] * best[TIME] / 60 / 0.25))
    assert treated(best).mean() > 88


@pytest.mark.parametrize(
    "settings",
    [{}, {"columns": {"ignore": ["U (V)"]}}, {"targets": REMOVAL | {"U (V)": {"goal": "none"}}}],
    ids=["input", "ignored", "target"],
)
@pytest.mark.slow
def test_the_cell_voltage_is_that_of_the_current(settings):
    frame = treatments().assign(**{"U (V)": lambda rows: volts(rows).round(2)})
    advice = trained(frame, modelling=smooth("log_inputs"), **settings).advice(
        ROLES | {"cell_voltage": "U (V)"},
        fixed=DYE,
        objectives={"energy": "minimize"},
        constraints=NINETY,
    )
    best = advice.frame.iloc[0]
    assert best[ENERGY] == pytest.approx(best[CHARGE] * volts(best), rel=0.02)


def test_a_column_that_never_varies_still_serves():
    frame = treatments().assign(**{AREA: 10, VOLUME: 250})
    advice = trained(frame).advice(ROLES, fixed=DYE | {J: 20, TIME: 60}, batch_size=2)
    assert advice.frame.loc[0, CHARGE] == 0.8
    assert list(advice.batch_frame[VOLUME]) == [250, 250]


def test_the_studys_unit_counts_and_a_clash_with_the_header_is_said(lab):
    roles = ROLES | {"current_density": {"column": J, "unit": "A/m2"}}
    advice = lab.advice(roles, fixed=DYE | {J: 20, TIME: 60})
    assert advice.frame.loc[0, CHARGE] == 0.08
    assert "unit_differs" in {finding.kind for finding in advice.findings}


@pytest.mark.parametrize(
    ("roles", "objective", "message"),
    [
        ({}, "charge", r"roles.current \(or current_density and area\), and columns.roles.volume"),
        (ROLES | {"area": None}, "charge", r"charge needs columns.roles.area\.$"),
        (ROLES, "energy", r"energy needs columns.roles.cell_voltage\.$"),
        (
            ROLES | {"volume": "pH"},
            "charge",
            "lacks columns.roles.volume.unit, since the header 'pH'",
        ),
        (ROLES | {"area": {"value": 10}}, "charge", "columns.roles.area: unit is missing"),
        (ROLES | {"area": {"column": AREA, "unit": "cm"}}, "charge", "'cm' is no unit of area"),
        (ROLES | {"area": "Area"}, "charge", "no column 'Area'. Did you mean"),
        (ROLES | {"area": "Pollutant"}, "charge", "'Pollutant' does not hold numbers"),
        (ROLES | {"area": {"column": J, "unit": "cm2"}}, "charge", "is given two roles"),
    ],
)
def test_nothing_is_guessed(lab, roles, objective, message):
    with pytest.raises(StudyError, match=message):
        lab.advice(roles, objectives={objective: "minimize"})


def test_a_time_without_a_unit_is_asked_for():
    lab = Trained(treatments().rename(columns={TIME: "Time"}))
    with pytest.raises(StudyError, match=r"columns\.roles\.time\.unit"):
        lab.advice(ROLES, objectives={"charge": "minimize"})
    advice = lab.advice(ROLES | {"time": {"unit": "min"}}, fixed=DYE | {J: 20, "Time": 60})
    assert advice.frame.loc[0, CHARGE] == 0.8


@pytest.mark.parametrize(
    ("name", "formula", "tolerance"),
    [
        ("Charge (Ah/L)", lambda f: f[J] * f[AREA] * f[TIME] / f[VOLUME] / 60, 0.01),
        ("A/V (1/m)", lambda f: 100 * f[AREA] / f[VOLUME], 0.01),
        ("Energy (kWh/m3)", lambda f: volts(f) * f[J] * f[AREA] * f[TIME] / f[VOLUME] / 60, 0.4),
    ],
)
@pytest.mark.slow
def test_an_input_that_is_worked_out_from_others_is_not_searched(name, formula, tolerance):
    frame = treatments().assign(**{name: lambda rows: formula(rows).round(3)})
    kept = {"keep": [name] * name.startswith("Energy")}  # it would be left out as a result
    advice = trained(frame, columns=kept).advice(
        ROLES, fixed=DYE, objectives={"charge": "minimize"}, constraints=NINETY
    )
    assert advice.optima["charge"].parts[name] == "follows"
    assert advice.frame.loc[0, name] == pytest.approx(formula(advice.frame)[0], rel=tolerance)
    assert treated(advice.frame)[0] > 87


@pytest.mark.slow
def test_orders_are_those_of_the_declared_removal():
    frame = treatments()
    frame.insert(0, "Conversion (%)", 90 - frame["pH"] ** 2)
    targets = {"Conversion (%)": {"goal": "none"}} | REMOVAL
    advice = Trained(frame, targets=targets).advice(ROLES | FIVE_VOLTS)
    assert advice.findings[0].message.endswith("Its orders are those of 'y'.")
    assert "unit_differs" not in {finding.kind for finding in advice.findings}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"fixed": {J: 35, "I (mA)": 100}}, "on no rig do these currents agree"),
        ({"fixed": {"I (mA)": 100}, "free": [J]}, "Name only one of"),
        ({"roles": ROLES | {"area": {"value": 50, "unit": "cm2"}}}, r"'Area \(cm2\)' varies"),
        ({"roles": ROLES | {"time": {"value": 1, "unit": "h"}}}, r"'Time \(min\)' varies"),
    ],
)
@pytest.mark.slow
def test_what_no_rig_can_do_is_refused(settings, message):
    lab = Trained(treatments().assign(**{"I (mA)": lambda rows: rows[J] * rows[AREA]}))
    with pytest.raises(StudyError, match=message):
        lab.advice(**settings)
