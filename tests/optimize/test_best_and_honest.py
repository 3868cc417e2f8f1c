"""An optimum is the best, what it keeps to is stated, and advice that is too good is stopped."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redoxlab.report.text.terminal import advice_lines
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

PHENOL = {"Pollutant": "Phenol", "Initial conc (mg/L)": 50}
LEAST_CHARGE = {"objectives": {"charge": "minimize"}}


def at_least(removal):
    return [{"terms": {"y": 1}, "min": removal}]


GOALS = {
    "removal": {"fixed": PHENOL},
    "charge": LEAST_CHARGE
    | {"fixed": PHENOL | {AREA: 10, VOLUME: 250}, "constraints": at_least(60)},
}


@pytest.fixture(scope="module")
def unlimited(lab):
    return {goal: lab.advice(ROLES, **asked).frame.loc[0] for goal, asked in GOALS.items()}


@settings(max_examples=6, deadline=None, derandomize=True, database=None)
@given(
    goal=st.sampled_from(list(GOALS)),
    name=st.sampled_from(["pH", J, TIME]),
    ends=st.tuples(st.floats(0, 0.4), st.floats(0.6, 1)),
)
def test_a_tighter_limit_never_gives_a_clearly_better_score(lab, unlimited, goal, name, ends):
    bounds = {name: lab.table.inputs[name].quantile(ends).tolist()}
    free, tight = unlimited[goal], lab.advice(ROLES, **GOALS[goal], bounds=bounds).frame.loc[0]
    if goal == "removal":
        assert tight["y low"] <= free["y predicted"]
    else:
        assert tight["charge (Ah/L)"] >= 0.95 * free["charge (Ah/L)"]


def test_the_rig_of_a_run_that_wins_is_searched_too():
    frame = treatments(160).query("Pollutant == 'Phenol'").assign(**{"Initial conc (mg/L)": 50})
    is_rare = np.arange(len(frame)) % 3 == 0
    frame[AREA], frame[VOLUME] = np.where(is_rare, 40, 4), 250
    trained = Trained(
        frame.assign(y=treated(frame).round(1)), targets=REMOVAL, modelling=smooth("rate")
    )
    asked = LEAST_CHARGE | {"constraints": at_least(97)}
    found, on_that_rig = (
        trained.advice(ROLES, **asked, **more).frame.loc[0] for more in ({}, {"fixed": {AREA: 40}})
    )
    assert found[AREA] == 40
    assert found["charge (Ah/L)"] == pytest.approx(on_that_rig["charge (Ah/L)"], rel=0.1)


def test_all_that_the_advice_keeps_to_is_stated(lab):
    limits = {
        "bounds": {"pH": [3, 6]},
        "categories": {"Pollutant": ["Phenol"]},
        "fixed": {AREA: 10},
    }
    advice = lab.advice(ROLES, **LEAST_CHARGE, **limits, constraints=at_least(60))
    assert advice_lines(advice, lab.model)[1] == (
        "Sought: the lowest 'charge', with 'y' at least 60; 'pH' from 3 to 6; 'Pollutant' not Dye; "
        f"'{AREA}' held at 10."
    )


def test_an_impossible_request_names_the_limit_that_blocks_it(lab):
    bounds = {TIME: [10, 15], "pH": [3, 8.5]}
    advice = lab.advice(fixed=PHENOL, bounds=bounds, constraints=at_least(90))
    (message,) = [finding.message for finding in advice.findings if finding.kind == "no_optimum"]
    assert message.endswith(f"In the way: '{TIME}' from 10 to 15.")


def replicated(scatter):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame([*product([3, 5, 7, 9], [10, 20, 30, 40])] * 3, columns=["pH", J])
    return frame.assign(
        y=20 + frame[J] + 3 * frame["pH"] + generator.normal(0, scatter, len(frame))
    )


def questions(advice):
    return [finding for finding in advice.findings if finding.kind == "given_away"]


def test_an_error_below_the_scatter_of_replicates_stops_the_advice_until_the_user_overrules():
    frame = replicated(3)
    frame.insert(
        0, "Q7", (0.31 * frame["y"] + np.random.default_rng(1).normal(0, 0.2, 48)).round(2)
    )
    trained = Trained(frame, columns={"keep": ["Q7"]}, optimization={"bounds": {"Q7": [0, 99]}})
    advice = trained.advice(bounds={"Q7": [0, 99]}, batch_size=3)
    (question,) = questions(advice)
    assert (question.severity, question.setting) == ("question", 'columns: {ignore: ["Q7"]}')
    assert advice.frame.empty
    assert advice.batch is None
    assert len(trained.advice(free=["Q7"]).frame) == 1


@pytest.mark.parametrize("scatter", [0, 0.05, 3])
def test_careful_work_and_calculated_tables_are_not_stopped(scatter):
    generator = np.random.default_rng(1)
    frame = replicated(scatter).assign(Ratio=generator.uniform(0, 1, 48).round(3))
    frame[J] += generator.normal(0, 0.3, 48).round(2)
    advice = Trained(frame.assign(y=frame["y"] + 10 * frame["Ratio"] + frame[J])).advice()
    assert not questions(advice)
    assert len(advice.frame) == 1


def test_a_promise_of_over_100_percent_stops_the_advice_until_the_target_has_a_range():
    frame = replicated(1).assign(y=lambda f: 1.7 * f["y"]).rename(columns={"y": "Removal (%)"})
    advice = Trained(frame, targets=["Removal (%)"]).advice()
    assert "which no share can be" in questions(advice)[0].message
    assert advice.frame.empty
    ranged = Trained(frame, targets={"Removal (%)": {"range": [0, 200], "goal": "maximize"}})
    assert len(ranged.advice().frame) == 1
