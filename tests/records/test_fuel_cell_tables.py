"""Tests simulated tables of fuel cells, from a laboratory and from the literature."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import redoxlab
from redoxlab.project.yaml_text import load_yaml
from redoxlab.schema.columns import BLANK
from tests.helpers import J, cleaned, quick, treatments
from tests.records.sheets import drafted, written

POWER = "Power density (mW/m2)"
OF_A_PAPER = ["Reference", "MFC type", "Cathode"]


def papers(gap=None):
    """Returns 30 papers of one to three rows. A single chamber is best, and has no membrane."""
    generator, rows = np.random.default_rng(0), []
    for paper in range(30):
        is_single, cathode = paper % 2, ["Pt/C", "MnO2", "Activated carbon"][paper // 2 % 3]
        of_the_paper = {
            "Reference": f"Paper {paper + 1}",
            "MFC type": "Single chamber" if is_single else "Dual chamber",
            "Cathode": cathode,
            "Membrane": gap if is_single else "Nafion 117",
            "Pt loading (mg/cm2)": 0.5 if cathode == "Pt/C" else gap,
        }
        for ph in generator.choice([5, 6, 7, 8, 9], 1 + paper % 5 % 3, replace=False):
            power = 600 + 400 * is_single - 50 * (ph - 7) ** 2 + generator.normal(0, 20)
            rows.append(of_the_paper | {"pH": ph, POWER: round(power)})
    return pd.DataFrame(rows)


def factorial():
    table = pd.DataFrame(
        product(["Acetate", "Glucose", "Sucrose"], [6, 7, 8], [500, 1000, 2000]),
        columns=["Substrate", "pH", "Initial COD (mg/L)"],
    )
    noise = np.random.default_rng(0).normal(0, 9, (2, len(table)))
    power = 300 + table["Initial COD (mg/L)"] / 9 - 60 * (table["pH"] - 7) ** 2 + noise[0]
    return table.assign(**{POWER: power.round(), "output": (24 * power**0.5 + noise[1]).round()})


@pytest.mark.parametrize("header", ["Maximum voltage (mV)", "Average voltage (mV)"])
def test_a_peak_or_a_mean_voltage_is_a_result_and_no_sweep(header):
    table = cleaned(factorial().rename(columns={"output": header}), targets=[POWER])
    assert list(table.inputs) == ["Substrate", "pH", "Initial COD (mg/L)"]
    assert table.runs.number.nunique() == 27


def test_the_peak_current_of_a_pulsed_supply_is_a_setting():
    frame = treatments(25).rename(columns={J: "Peak current density (mA/cm2)"})
    assert cleaned(frame).schema["Peak current density (mA/cm2)"].role == "setting"


def test_a_current_that_was_drawn_as_the_other_inputs_were_is_a_setting():
    table = cleaned(treatments(60).rename(columns={"y": POWER}), targets=[POWER])
    assert table.schema[J].role == "setting"


def test_a_draft_does_not_take_the_internal_resistance_for_the_load(tmp_path):
    table = factorial().rename(columns={"output": "Internal resistance (ohm)"})
    settings = load_yaml(drafted(written(tmp_path, "a.csv", table), POWER).text)
    assert "resistance" not in (settings["columns"]["roles"] or {})


def test_the_current_that_each_paper_reports_is_no_setting():
    frame = papers()
    current = (90 * frame[POWER] ** 0.5 + 7 * frame.index).round()
    table = cleaned(frame.assign(**{"Current density (mA/m2)": current}), targets=[POWER])
    assert table.schema["Current density (mA/m2)"].role == "result"


@pytest.mark.parametrize("gap", ["NR", "not reported"])
def test_a_label_that_was_not_reported_is_blank(gap):
    assert set(cleaned(papers(gap), targets=[POWER]).inputs["Membrane"]) == {"Nafion 117", BLANK}


def test_an_abbreviation_that_stands_for_no_number_is_a_label():
    frame = papers().assign(Mediator=lambda rows: np.resize(["NR", "MB"], len(rows)))
    assert set(cleaned(frame, targets=[POWER]).inputs["Mediator"]) == {"NR", "MB"}


def test_labels_that_are_typed_once_for_each_paper_go_on_beneath():
    frame = papers()
    typed = frame.copy()
    typed.loc[frame["Reference"].duplicated(), OF_A_PAPER] = None
    assert cleaned(typed, targets=[POWER]).inputs.equals(cleaned(frame, targets=[POWER]).inputs)


def test_runs_without_an_additive_do_not_get_the_last_one():
    additives = pd.DataFrame({"Additive": ["EDTA", "Citrate", "Oxalate"], "Type": ["a", "b", "b"]})
    frame = additives.join(treatments(8), how="right")
    assert list(cleaned(frame).inputs["Additive"])[2:] == ["Oxalate", *[BLANK] * 5]


@pytest.mark.slow
def test_a_single_chamber_is_advised_no_membrane_and_no_loading_of_another_cathode():
    settings = {"modelling": quick("quadratic", "gaussian_process"), "compute": {"workers": 1}}
    result = redoxlab.analyse(papers(), POWER, **settings)
    assert result.optima.loc[0, ["MFC type", "Membrane"]].tolist() == ["Single chamber", BLANK]
    planned = result.next_experiments
    is_single = planned["MFC type"] == "Single chamber"
    assert is_single.any()
    assert not planned.loc[is_single, "Membrane"].eq("Nafion 117").any()
    assert not planned["Pt loading (mg/cm2)"].eq(0.5).any()
