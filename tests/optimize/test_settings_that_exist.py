"""Rule 11: every proposed row obeys what ties its columns together."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import redoxlab
from tests.benchmarks import electrolyses as cells
from tests.helpers import REMOVAL, Trained, quick, smooth

DOSES = {"None": [0], "Persulfate": [2, 5, 10], "Peroxide": [20, 50, 100]}
DOSE, TOTAL = "Oxidant dose (mM)", "Total salt (mM)"


def oxidants(dose=DOSE):
    generator = np.random.default_rng(0)
    pairs = [(name, amount) for name, amounts in DOSES.items() for amount in amounts]
    rows = [(j, *pair) for j, pair in product([10, 15, 20, 25, 30], pairs)]
    frame = pd.DataFrame(rows, columns=["j (mA/cm2)", "Oxidant", dose])
    frame[["NaCl (mM)", "Na2SO4 (mM)"]] = generator.integers(0, 50, (len(frame), 2))
    frame[TOTAL] = frame["NaCl (mM)"] + frame["Na2SO4 (mM)"]
    gain = np.where(frame["Oxidant"] == "Persulfate", 15, 0) + 0.1 * frame[dose]
    y = frame["j (mA/cm2)"] + gain + 0.3 * frame["NaCl (mM)"] + 0.1 * frame[TOTAL] + 10
    return frame.assign(y=(y + generator.normal(0, 0.5, len(frame))).round(1))


def assert_they_exist(rows, dose=DOSE):
    ends = rows["Oxidant"].map(DOSES)
    assert rows[dose].between(ends.map(min), ends.map(max)).all()
    assert rows[TOTAL].tolist() == pytest.approx((rows["NaCl (mM)"] + rows["Na2SO4 (mM)"]).tolist())


@pytest.fixture(scope="module")
def dosed():
    return Trained(oxidants(), targets=REMOVAL)


@settings(max_examples=8, deadline=None, derandomize=True, database=None)
@given(
    labels=st.lists(st.sampled_from(list(DOSES)), min_size=1, unique=True),
    most=st.integers(21, 100),
    step=st.sampled_from([None, 1, 3]),
    goal=st.sampled_from(["maximize", "minimize"]),
)
def test_a_dose_keeps_to_its_reagent_and_a_total_to_its_parts(dosed, labels, most, step, goal):
    limits = {"categories": {"Oxidant": labels}, "bounds": {DOSE: [0, most]}, "steps": {DOSE: step}}
    advice = dosed.advice(**limits, objectives={"y": goal}, batch_size=3)
    rows = pd.concat([advice.frame, advice.batch_frame])
    assert len(rows) == 4
    assert_they_exist(rows)
    assert (rows[DOSE] <= most).all()


def test_a_dose_is_known_by_its_zero_where_its_header_names_no_reagent():
    frame, spelt = oxidants("Amount (mM)"), {"None": "control"}
    frame = frame.assign(Oxidant=frame["Oxidant"].replace(spelt))
    for rows in (
        redoxlab.search_space(frame, REMOVAL).sample(30),
        redoxlab.suggest(frame, REMOVAL),
    ):
        assert_they_exist(rows.replace("control", "None"), "Amount (mM)")


def test_a_total_in_another_unit_follows_its_parts():
    frame = oxidants().assign(**{"Total salt (M)": lambda f: f.pop(TOTAL) / 1000})
    rows = redoxlab.search_space(frame, REMOVAL).sample(10)
    assert_they_exist(rows.assign(**{TOTAL: 1000 * rows["Total salt (M)"]}))


def test_a_fixed_dose_rules_out_the_reagents_that_never_had_it(dosed):
    advice = dosed.advice(fixed={DOSE: 50}, batch_size=4)
    assert set(pd.concat([advice.frame, advice.batch_frame])["Oxidant"]) == {"Peroxide"}


def test_a_bound_beyond_all_doses_opens_them_but_for_none(dosed):
    batch = dosed.advice(bounds={DOSE: [0, 200]}, batch_size=8).batch_frame
    assert (batch.loc[batch["Oxidant"] == "Persulfate", DOSE] > 10).any()
    assert (batch.loc[batch["Oxidant"] == "None", DOSE] == 0).all()


def test_another_reagents_dose_is_outside_the_domain(dosed):
    row = dosed.table.inputs.iloc[[1]].assign(**{DOSE: 70.0})
    assert dosed.model.predict(row)["domain_note"].item() == (
        f"{DOSE} is 70, but Persulfate was measured only at 2 to 10"
    )


def test_a_fuel_cell_is_asked_for_no_current_that_it_cannot_give():
    j, power, most = "Current density (mA/m2)", "Power density (mW/m2)", {}
    rows = []
    for fuel, loading in product([0.1, 1, 3, 8], [4, 8, 12]):
        most[fuel, loading] = round(60 * loading * fuel / (1 + fuel), 1)
        for share in np.linspace(0.1, 1, 7):
            current = round(share * most[fuel, loading], 1)
            rows.append((fuel, loading, current, round(current * 0.7 * (1.1 - share), 2)))
    frame = pd.DataFrame(rows, columns=["Fuel (%)", "Loading (mg/cm2)", j, power])
    advised = redoxlab.suggest(frame, power, optimization={"batch_size": 10})
    drawn = redoxlab.search_space(frame, power).sample(200)
    for proposed in (advised, drawn):
        possible = (
            60 * proposed["Loading (mg/cm2)"] * proposed["Fuel (%)"] / (1 + proposed["Fuel (%)"])
        )
        assert (proposed[j] <= 1.3 * possible).all()


def test_a_pollutant_has_one_starting_concentration():
    generator = np.random.default_rng(0)
    runs = cells.conditions(16, generator).assign(**{"[PCT]0 (mg/L)": [10.0, 40.0] * 8})
    table = cells.measured(runs, generator)
    table["C (mg/L)"] = table["[PCT]0 (mg/L)"] * (1 - table.pop(cells.TARGET) / 100)
    trained = Trained(table, targets=["C (mg/L)"])
    assert trained.model.inputs == ["Anode", cells.J, "pH", "[PCT]0 (mg/L)", cells.TIME]
    assert sorted(trained.advice().frame["[PCT]0 (mg/L)"]) == [10, 40]


def test_no_range_comes_from_a_slip():
    frame = oxidants()
    frame.loc[3, "j (mA/cm2)"] = 300
    advice = Trained(frame, targets=REMOVAL, modelling=quick("linear")).advice(batch_size=5)
    assert pd.concat([advice.frame, advice.batch_frame])["j (mA/cm2)"].max() <= 30


def test_a_block_shifts_the_result_in_any_table():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"Block": np.repeat([1, 2], 20), "j": generator.uniform(10, 40, 40).round()}
    )
    frame["pH"] = (3 * frame["Block"] + generator.uniform(0, 3.5, 40)).round(1)
    shifted = 20 * frame["Block"] + generator.normal(0, 1, 40)
    trained = Trained(frame.assign(y=shifted + frame["j"] - 2 * frame["pH"]), modelling=smooth())
    assert trained.advice().frame.loc[0, "pH"] < 3.6
    assert np.ptp(trained.target.training.transform.shifts) == pytest.approx(20, abs=2)
    assert not Trained(frame.assign(y=shifted), modelling=smooth()).target.predictable


@pytest.mark.parametrize("blocks", [[1] * 20 + [2] * 20, list(np.arange(40) // 2)])
def test_blocks_do_not_take_what_the_conditions_explain(blocks):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame({"Block": blocks, "Anode": np.repeat(["Pt", "BDD"], 20)})
    frame["j"] = generator.uniform(10, 40, 40).round()
    y = frame["j"] + 20 * (frame["Anode"] == "BDD") + generator.normal(0, 1, 40)
    trained = Trained(frame.assign(y=y.round(1)), columns={"block": "Block"}, modelling=smooth())
    pt, bdd = trained.target.predictor.value(pd.DataFrame({"Anode": ["Pt", "BDD"], "j": 25.0}))
    assert bdd - pt == pytest.approx(20, abs=3)
