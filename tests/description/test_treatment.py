"""Rates, energies and mineralisation of a simulated thesis chapter, against its truths."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import redoxlab
from redoxlab.chemistry.mineralisation import electrons_of, mineralisation_efficiency
from tests.helpers import quick

SIMULATED = Path(__file__).parent / "simulated"
THESIS, TARGETS = SIMULATED / "thesis_master.xlsx", ["C (mg/L)", "TOC (mg/L)"]
PER_ORDER, ONE_CORE = "energy per order (kWh/m³)", {"workers": 1}


@pytest.fixture(scope="module")
def thesis():
    asked = {"price": 0.2, "formula": "C8H9NO2"}
    asked["scale_up"] = {"volume": 1000, "removal": 90, "time": 120}
    return redoxlab.describe(THESIS, TARGETS, description=asked)


def one_curve(k=0.05, **others):
    """At 0.3 A and 5 V, in 0.25 L on 10 cm². The TOC falls by 10 mg/L in the hour."""
    minutes = np.array([0, 10, 20, 30, 45, 60])
    rig = {"Current (A)": 0.3, "Cell voltage (V)": 5, "Volume (mL)": 250, "Anode area (cm2)": 10}
    readings = {"C (mg/L)": 20 * np.exp(-k * minutes), "TOC (mg/L)": 15 - minutes / 6}
    return pd.DataFrame(rig | others | {"Time (min)": minutes} | readings)


@pytest.mark.parametrize(
    ("formula", "nitrogen", "electrons"),
    [
        ("C8H9NO2", "ammonium", 34),
        ("C₈H₉NO₂", "nitrate", 42),
        ("C6H5OH", "ammonium", 28),
        ("C6H5ClO", "ammonium", 26),
        ("C2H2O4", "ammonium", 2),
    ],
)
def test_the_electrons_of_a_mineralisation(formula, nitrogen, electrons):
    assert electrons_of(formula, nitrogen) == electrons


def test_the_worked_mineralisation_efficiency():
    found = mineralisation_efficiency(10, 0.3 / 0.25, "C8H9NO2", "ammonium")
    assert found == pytest.approx(7.91, abs=0.005)


def test_one_curve_gives_every_formula():
    asked = {"price": 0.2, "formula": "C8H9NO2"}
    row = redoxlab.describe(one_curve(), TARGETS, description=asked).conditions.iloc[0]
    per_order = 5 * 0.3 * (math.log(10) / 0.05 / 60) / 0.25
    expected = {
        "k (/min)": 0.05,
        "k·V/A (cm/min)": 1.25,
        "t90 (min)": 46.05,
        "final removal (%)": 95.02,
        "charge (Ah/L)": 1.2,
        PER_ORDER: per_order,
        "cost per order (/m³)": 0.2 * per_order,
        "energy per TOC (kWh/g)": 0.6,
        "MCE (%)": 7.91,
    }
    assert row[list(expected)].to_dict() == pytest.approx(expected, rel=1e-3)
    assert not row["t90 beyond the last sample"]


def test_a_t90_beyond_the_last_sample_is_marked():
    found = redoxlab.describe(one_curve(k=0.01), TARGETS).conditions
    assert found["t90 beyond the last sample"].tolist() == [True]


@pytest.mark.parametrize("formula", ["paracetamol", "H2O2", "C8H9NO2Fe"])
def test_a_formula_that_cannot_be_mineralised_is_refused(formula):
    with pytest.raises(redoxlab.StudyError, match="write it as C8H9NO2"):
        redoxlab.describe(one_curve(), TARGETS, description={"formula": formula})


def test_a_scale_up_keeps_the_rate_per_area_and_volume():
    asked = {"price": 0.1, "scale_up": {"volume": 1000, "removal": 90, "time": 120}}
    row = redoxlab.describe(one_curve(), TARGETS, description=asked).scale_up.iloc[0]
    factor = 4000 * 46.052 / 120
    expected = {
        "area (m²)": factor / 1000,
        "current (A)": 0.3 * factor,
        "power (kW)": 1.5e-3 * factor,
        "energy (kWh/m³)": 4.605,
        "cost (/m³)": 0.4605,
    }
    assert row[list(expected)].to_dict() == pytest.approx(expected, rel=1e-3)


def test_a_scale_up_without_a_rig_says_what_it_needs():
    asked = {"scale_up": {"volume": 1000, "removal": 90, "time": 120}}
    with pytest.raises(redoxlab.StudyError, match="needs the anode's area"):
        redoxlab.describe(one_curve().drop(columns="Anode area (cm2)"), TARGETS, description=asked)


def test_each_condition_has_its_true_rate_and_energy(thesis):
    truth = pd.read_csv(SIMULATED / "thesis_truth.csv", index_col="id")
    rows = thesis.conditions.dropna(subset=PER_ORDER)
    assert len(rows) >= 20
    for _, row in rows.iterrows():
        runs = truth.loc[row["run names"].split(", ")]
        assert row["runs"] == len(runs) == 2
        assert row["k (/min)"] == pytest.approx(runs["kk"].mean(), rel=0.05)
        per_order = runs["EEO"] * runs["k"] / runs["kk"]  # at each run's own rate
        assert row[PER_ORDER] == pytest.approx(per_order.mean(), rel=0.05)
    assert rows[PER_ORDER].min() == pytest.approx(3.09, rel=0.04)


def test_no_control_or_scavenger_test_is_scaled_up(thesis):
    assert len(thesis.scale_up) == (thesis.conditions["note"] == "").sum()
    assert thesis.scale_up["j (mA/cm2)"].min() > 0
    assert thesis.scale_up["Scavenger"].nunique() == 1


def test_controls_and_scavengers_get_an_inhibition(thesis):
    tests = thesis.comparisons.dropna(subset="inhibition (%)")
    assert tests["inhibition (%)"].tolist() == pytest.approx((100 - 100 * tests["ratio"]).tolist())
    controls = tests[tests["level"] == 0]
    assert controls["inhibition (%)"].min() > 95
    assert controls["p"].isna().all()
    assert tests["factor"].nunique() == 2


def with_additives(header):
    rates = {"none": 0.02, "NaCl": 0.03, "Methanol": 0.08}
    generator = np.random.default_rng(0)
    runs = [
        one_curve(k * ph / 5 * generator.normal(1, 0.02), **{header: label, "pH": ph})
        for label, k in rates.items()
        for ph in (3, 4, 5, 6, 7)
    ]
    return pd.concat(runs, ignore_index=True).drop(columns="TOC (mg/L)")


@pytest.mark.parametrize(
    ("header", "stated", "is_asked", "advised"),
    [
        ("Scavenger", {}, False, {"none"}),
        ("Additive", {}, True, {"none", "NaCl"}),
        ("Additive", {"Additive": ["methanol"]}, False, {"none", "NaCl"}),
        ("Additive", {"Additive": []}, False, {"none", "NaCl", "Methanol"}),
    ],
)
def test_a_scavenger_is_not_advised_though_it_did_best(header, stated, is_asked, advised):
    table, columns = with_additives(header), {"controls": stated}
    space = redoxlab.search_space(table, "C (mg/L)", columns=columns)
    assert set(space.sample(30)[header]) == advised
    questions = redoxlab.describe(table, "C (mg/L)", columns=columns).questions
    assert ("maybe_a_control" in set(questions["kind"])) == is_asked


@pytest.mark.slow
def test_a_scale_up_agrees_with_the_prediction_for_that_rig():
    table = with_additives("Salt").query("Salt != 'Methanol'")
    asked = {"scale_up": {"volume": 100, "removal": 70, "time": 90}}
    sized = redoxlab.describe(table, "C (mg/L)", description=asked).scale_up
    result = redoxlab.analyse(
        table, "C (mg/L)", modelling=quick("gaussian_process"), compute=ONE_CORE
    )
    sized = sized[sized["removal was reached"]]
    rig = {"Anode area (cm2)": 1e4 * sized["area (m²)"], "Current (A)": sized["current (A)"]}
    rows = sized[["Salt", "pH"]].assign(**rig, **{"Volume (mL)": 1e5, "Time (min)": 90})
    removal = result.model.predict(rows)["C (mg/L) removal (%)"]
    assert len(removal) > 4
    assert removal.tolist() == pytest.approx([70] * len(removal), abs=3)


def test_a_series_is_named_for_the_current_and_not_for_its_voltage():
    rigs = [
        {"Current (A)": amperes, "Cell voltage (V)": 3 + 10 * amperes}
        for amperes in (0.1, 0.2, 0.3)
    ]
    runs = pd.concat([one_curve(rig["Current (A)"] / 5, **rig) for rig in rigs], ignore_index=True)
    assert set(redoxlab.describe(runs, "C (mg/L)").comparisons["factor"]) == {"Current (A)"}


def test_the_headline_names_the_target_of_the_rates():
    assert "those of 'C (mg/L)'" in repr(redoxlab.describe(one_curve(), TARGETS[::-1]))


def test_a_scavenger_that_changes_nothing_is_not_said_to_slow_it():
    rates = [("None", 0.05), ("None", 0.052), ("TBA", 0.049), ("TBA", 0.051)]
    runs = pd.concat([one_curve(k, Scavenger=name) for name, k in rates], ignore_index=True)
    assert "with TBA (no clear change)" in repr(redoxlab.describe(runs, "C (mg/L)"))


def test_one_treatment_beside_its_control_gets_a_rate():
    runs = [one_curve(), one_curve(k=0.0005).assign(**{"Current (A)": 0})]
    found = redoxlab.describe(pd.concat(runs).drop(columns="TOC (mg/L)"), "C (mg/L)")
    assert found.conditions["k (/min)"][0] == pytest.approx(0.05, rel=1e-3)


def test_an_electrolysis_is_told_what_its_energies_lack():
    assert "For energies" not in repr(redoxlab.describe(one_curve(), TARGETS))
    found = redoxlab.describe(one_curve().drop(columns="Cell voltage (V)"), TARGETS)
    assert "the study needs the cell voltage." in repr(found)
