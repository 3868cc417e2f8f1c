"""Series, Tukey's test and its letters."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import redoxlab
from redoxlab.description.comparisons import NO_TEST, compare_levels
from redoxlab.description.conditions import Replicates
from tests.helpers import curves, scattered, treatments


def replicates(settings, values):
    settings = pd.DataFrame(settings)
    names, is_a_test = pd.DataFrame({"cells": ""}, settings.index), pd.Series(False, settings.index)
    return Replicates(settings, pd.DataFrame({"k": values}), names, is_a_test)


def test_one_series_agrees_with_scipy():
    groups = [[10.1, 9.7, 10.4], [10.9, 11.3], [11.6, 11.9, 12.4], [15.0, 14.6, 15.1]]
    levels = np.repeat([1.0, 2, 3, 4], list(map(len, groups)))
    found = replicates({"pH": levels}, np.concatenate(groups))
    (test,) = compare_levels(found, "k", pd.Series(True, found.values.index))
    by_scipy = stats.tukey_hsd(*map(np.log, groups))
    interval = by_scipy.confidence_interval()
    assert test.levels["p"].iloc[1:3].tolist() == pytest.approx(by_scipy.pvalue[1:3, 0], rel=1e-4)
    assert test.levels["low"].iloc[1:].tolist() == pytest.approx(np.exp(interval.low[1:, 0]))
    assert test.levels["high"].iloc[1:].tolist() == pytest.approx(np.exp(interval.high[1:, 0]))
    letters = test.levels["letters"].map(set).tolist()
    shared = [[bool(a & b) for a in letters] for b in letters]
    assert shared == (by_scipy.pvalue >= 0.05).tolist()


def test_equal_levels_differ_in_one_series_of_twenty():
    generator = np.random.default_rng(0)
    settings = {"pH": [7.0, 3, 5, 9, 7] * 2, "j": [30.0, 30, 30, 30, 10] * 2}
    differs = []
    for _ in range(200):
        found = replicates(settings, 0.04 * generator.lognormal(0, 0.08, 10))
        tests = compare_levels(found, "k", pd.Series(True, found.values.index))
        differs += [set(test.levels["letters"]) != {"a"} for test in tests]
    assert len(differs) == 400
    assert 0.025 < np.mean(differs) < 0.08


def test_each_anode_has_its_own_baseline_and_series():
    around = [(7, 30), (3, 30), (11, 30), (7, 10), (7, 50)]
    rows = [(anode, *levels) for anode in ("BDD", "Pt") for levels in around] * 2
    settings = pd.DataFrame(rows, columns=["Anode", "pH", "j"]).astype({"pH": float, "j": float})
    tests = compare_levels(replicates(settings, np.arange(20.0) + 1), "k")
    series = {(t.series.factor, *t.within.values(), *t.levels["level"]) for t in tests}
    assert series == {
        ("Anode", "BDD", "Pt"),
        *[("pH", anode, 3, 7, 11) for anode in ("BDD", "Pt")],
        *[("j", anode, 10, 30, 50) for anode in ("BDD", "Pt")],
    }


def test_the_samples_of_a_curve_are_no_replicates():
    minutes = np.array([0, 10, 20, 30, 45, 60])
    curves = [
        pd.DataFrame({"pH": ph, "Time (min)": minutes, "C (mg/L)": 20 * np.exp(-k * minutes)})
        for ph, k in [(3, 0.04), (7, 0.02), (11, 0.01)]
    ]
    found = redoxlab.describe(pd.concat(curves).round(1), "C (mg/L)").comparisons
    assert found["ratio"].tolist() == pytest.approx([1, 0.5, 0.25], rel=0.02)
    assert found["p"].isna().all()
    assert set(found["note"]) == {NO_TEST}
    assert set(found["letters"]) == {""}


def test_numbered_reactors_are_the_replicates_of_their_anode():
    cells = [("Felt", "R1", 195), ("Felt", "R2", 205), ("Brush", "R3", 97), ("Brush", "R4", 103)]
    sweeps = pd.DataFrame(
        {"Anode": anode, "Reactor": reactor, "Resistance (ohm)": load}
        | {"Voltage (mV)": 700 * load / (load + inner)}
        for anode, reactor, inner in cells
        for load in (5000, 1000, 500, 200, 100, 50)
    )
    found = redoxlab.describe(sweeps, "Voltage (mV)").comparisons
    assert found[["level", "runs", "letters"]].to_numpy().tolist() == [
        ["Felt", 2, "b"],
        ["Brush", 2, "a"],
    ]


@pytest.mark.parametrize("table", [scattered(np.add, 20), treatments(), curves(10)])
def test_scattered_conditions_form_no_series(table):
    assert redoxlab.describe(table, {"y": {"kind": "removal"}}).comparisons.empty


def test_a_blank_is_no_level_of_a_series(tmp_path):
    doses = pd.DataFrame({"Fe2+ (mM)": [np.nan, 0.1, 0.2, 0.5], "k": [0.01, 0.03, 0.05, 0.04]})
    table = doses.merge(pd.DataFrame({"Time (min)": [0, 10, 20, 40, 60]}), how="cross")
    table["Removal (%)"] = (100 - 100 * np.exp(-table.pop("k") * table["Time (min)"])).round(1)
    described = redoxlab.describe(table, "Removal (%)")
    described.save_report(tmp_path / "report.html")
    assert len(described.conditions) == 4
    assert described.comparisons["level"].tolist() == [0.1, 0.2, 0.5]
