import numpy as np
import pandas as pd
import pytest

from redoxlab.errors import StudyError
from redoxlab.optimize.space.plan import make_plan
from tests.helpers import ROLES, TIME, J, Trained, cleaned, scattered, study_of


def at_least(bound, **terms):
    return {"terms": terms, "min": bound}


def at_most(bound, **terms):
    return {"terms": terms, "max": bound}


def test_a_linear_constraint_holds_at_the_rounded_settings(plane):
    advice = plane.advice(
        constraints=[at_most(4.25, a=1, b=-0.25)], steps={"a": 0.1, "b": 0.5}, batch_size=3
    )
    for table in (advice.frame, advice.batch_frame):
        assert (table["a"] - 0.25 * table["b"] <= 4.25).all()
    assert advice.frame.loc[0, ["a", "b"]].tolist() == [4.2, 0]


@pytest.mark.parametrize(
    "constraints",
    [[at_least(7.3, a=1, b=2) | {"max": 7.3}], [at_least(7.3, a=1, b=2), at_most(7.3, b=2, a=1)]],
)
def test_a_sum_that_must_be_exact(plane, constraints):
    advice = plane.advice(constraints=constraints, bounds={"b": [1, 9]}, batch_size=3)
    for table in (advice.frame, advice.batch_frame):
        assert list(table["a"] + 2 * table["b"]) == pytest.approx([7.3] * len(table))
    assert advice.frame.loc[0, ["a", "b"]].tolist() == [5.3, 1]


def test_the_least_input_that_reaches_a_result(plane):
    best = plane.advice(objectives={"a": "minimize"}, constraints=[at_least(65, y=1)]).frame.iloc[0]
    assert best["objective"] == "a"
    assert best["a"] == pytest.approx(5, abs=0.15)
    assert best["y predicted"] >= 65
    table = plane.table.frame
    assert best["best_measured"] == table.loc[table["y"] >= 65, "a"].min()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"constraints": [at_least(1, b=1), at_least(15, a=1, b=1), at_most(3, a=1)]},
            r"nothing can have 'a' \+ 'b' at least 15 together with 'a' at most 3, where 'a' runs",
        ),
        ({"constraints": [at_least(6, a=1)], "fixed": {"a": 5}}, "'a' at least 6, where 'a' is 5"),
        ({"constraints": [at_least(2.2, a=1) | {"max": 2.8}], "steps": {"a": 1}}, "in steps of 1"),
        (
            {"constraints": [at_least(70, y=1) | {"max": 60}]},
            "at least 70 together with 'y' at most 60",
        ),
        ({"constraints": [at_least(60, y=1) | {"max": 60}]}, "cannot be hit exactly"),
        ({"constraints": [at_least(1, c=1)]}, "'c' holds labels"),
        ({"constraints": [{"terms": {"__import__('os')": 1}, "min": 0}]}, "there is no target"),
    ],
)
def test_what_arithmetic_rules_out_is_named(plane, settings, message):
    with pytest.raises(StudyError, match=message):
        plane.advice(**settings)


def test_removal_beyond_complete_is_refused(lab):
    with pytest.raises(StudyError, match="'y' at least 101, where 'y' runs from 0 to 100"):
        lab.advice(constraints=[at_least(101, y=1)])


@pytest.mark.parametrize(
    ("constraint", "message"),
    [
        ({"terms": {"a": 1}}, "constraints, number 2: give min, max or both"),
        ("a + b < 3", "constraints, number 2: should be a group of"),
        ({"terms": {"a": "2*x"}, "min": 0}, "should be a number"),
        ({"terms": {"a": 1}, "mini": 0}, "Did you mean 'min'"),
    ],
)
def test_a_constraint_is_data(constraint, message):
    with pytest.raises(StudyError, match=message):
        study_of(optimization={"constraints": [at_least(0, a=1), constraint]})


def test_what_the_model_rules_out_is_named_and_gets_no_optimum(lab):
    constraints = [at_least(3, pH=1), at_least(90, y=1), at_most(0.1, charge=1)]
    advice = lab.advice(ROLES, constraints=constraints, batch_size=3)
    assert advice.frame.empty
    assert advice.batch_frame.empty
    (message,) = [finding.message for finding in advice.findings if finding.kind == "no_optimum"]
    assert "4 of 4 cases" in message
    assert "'y' at least 90 together with 'charge' at most 0.1." in message


def test_a_hard_case_goes_without_while_an_easy_one_is_solved(lab):
    advice = lab.advice(constraints=[at_least(90, y=1), {"terms": {TIME: 1}, "max": 25}])
    assert set(advice.frame["Pollutant"]) == {"Dye"}
    assert sorted(miss.case for miss in advice.misses) == [
        f"Phenol, Initial conc (mg/L) {c}" for c in (20, 50)
    ]
    assert (advice.frame["y predicted"] >= 90).all()


def test_a_constraint_on_what_cannot_be_predicted_vouches_for_nothing():
    frame = scattered(lambda a, b: a + b).assign(z=np.random.default_rng(1).normal(50, 5, 80))
    trained = Trained(frame, targets={"y": {"goal": "maximize"}, "z": {"goal": "none"}})
    advice = trained.advice(constraints=[at_least(50, z=1), at_most(6, a=1)], batch_size=3)
    assert advice.frame.empty
    assert "rests on 'z', which this table cannot predict" in advice.findings[0].message
    assert list(advice.batch_frame["objective"]) == ["exploration"] * 3
    assert (advice.batch_frame["a"] <= 6).all()


def test_a_margin_too_thin_for_caution_is_marked(lab):
    case = {"Pollutant": "Phenol", "Initial conc (mg/L)": 50, "pH": 5, J: 20}
    settings = {"fixed": case, "bounds": {TIME: [10, 60]}, "caution": 2}
    most = lab.advice(**settings).frame.loc[0, "y predicted"]
    roomy, thin = (
        lab.advice(constraints=[at_least(most - m, y=1)], **settings).frame for m in (8, 0.3)
    )
    assert (roomy.loc[0, "thin_margin"], thin.loc[0, "thin_margin"]) == (False, True)


def test_a_mixture_is_found_among_hundreds_of_columns():
    generator = np.random.default_rng(0)
    parts = pd.DataFrame(100 * generator.dirichlet([1] * 3, 150), columns=["Fe", "Mn", "Co"])
    others = pd.DataFrame(generator.uniform(0, 10, (150, 200)).round(2)).add_prefix("x")
    table = cleaned(parts.join(others).assign(y=parts["Fe"] + generator.normal(size=150)))
    plan = make_plan(table, table.schema, study_of(), None)
    assert {tuple(constraint.terms) for constraint in plan.constraints} == {("Fe", "Mn", "Co")}
