import numpy as np
import pandas as pd
import pytest

from redoxlab.errors import StudyError
from redoxlab.explain.dependence import dependence_curves
from tests.helpers import Trained, curves, quick, scattered, smooth

REMOVAL = {"y": {"kind": "removal"}}
TIME = "Time, min"


def forms_of(trained):
    return {recipe.form.name for recipe in trained.search.recipes}


def first_order(whole=100):
    """Simulated without noise: ln k is linear in the pH."""
    frame = curves()
    return frame.assign(y=-whole * np.expm1(-np.exp(0.3 * frame["pH"] - 5.5) * frame[TIME]))


@pytest.mark.parametrize("whole", [100, 1])
def test_a_linear_model_of_the_rate_recovers_first_order_decay(whole):
    trained = Trained(first_order(whole).rename(columns={"y": "Removal"}), targets="Removal")
    assert trained.comparison.best.form.name == "rate"
    assert trained.target.assessment.headline.scores.rmse < 1e-6
    early = trained.table.inputs.assign(**{TIME: 2.5})
    expected = -whole * np.expm1(-np.exp(0.3 * early["pH"] - 5.5) * 2.5)
    assert trained.target.predictor.value(early) == pytest.approx(expected.to_numpy())


def test_cross_validation_passes_over_a_kinetic_form_that_is_worse():
    frame = curves()
    frame["y"] = (frame[TIME] > 0) * (0.9 * frame[TIME] + 4 * frame["pH"])
    trained = Trained(frame, targets=REMOVAL)
    assert {"kinetic", "rate"} <= forms_of(trained)
    assert trained.comparison.best.form.name not in ("kinetic", "rate")


def test_an_input_that_spans_decades_goes_on_a_log_scale():
    frame = scattered(lambda a, b: a + b)
    trained = Trained(frame.assign(a=10 ** (frame["a"] / 2), b=frame["b"] + 20))
    assert trained.comparison.best.form.name == "log_inputs"
    assert list(trained.target.predictor.fitted.members[0].form.scales) == ["a"]
    assert trained.target.assessment.headline.scores.r2 > 0.98


def test_current_times_time_is_offered_as_an_input():
    frame = curves()
    frame["y"] = np.log1p(frame["j [mA/cm2]"] * frame[TIME] / 30)
    trained = Trained(frame)
    assert trained.comparison.best.form.charge == ("j [mA/cm2]", TIME)
    assert trained.model.inputs == ["j [mA/cm2]", "pH", "Salt", TIME]


def test_only_a_removal_that_grows_along_a_time_gets_a_kinetic_form():
    assert "kinetic" in forms_of(Trained(curves(), targets=REMOVAL))
    assert "kinetic" not in forms_of(Trained(curves()))
    ageing = curves().query(f"`{TIME}` > 0").assign(y=lambda f: 100 - f["y"])
    assert (
        Trained(
            ageing.rename(columns={"y": "Removal (%)"}), targets="Removal (%)"
        ).comparison.best.clock
        is None
    )


def test_removal_at_time_zero_is_not_overruled_where_the_table_shows_it():
    adsorbing = curves().assign(y=lambda f: 20 + 0.7 * f["y"])
    trained = Trained(adsorbing, targets=REMOVAL)
    assert (
        trained.target.predictor.value(trained.table.inputs[adsorbing[TIME].values == 0]).min() > 12
    )


@pytest.mark.parametrize("lists_the_dark_sample", [True, False])
def test_kinetic_forms_work_after_a_dark_period(lists_the_dark_sample):
    frame = first_order().assign(y=lambda f: 25 + 0.75 * f["y"])
    if lists_the_dark_sample:
        dark = frame[frame[TIME] == 0].assign(**{TIME: -30, "y": 0.0})
        frame = pd.concat([dark, frame]).sort_index(kind="stable")
    errors = {
        form: Trained(frame, targets=REMOVAL, modelling=smooth(form)).target
        for form in ("plain", "kinetic")
    }
    plain, kinetic = (target.assessment.headline.scores.rmse for target in errors.values())
    assert kinetic < 0.7 * plain
    run = errors["kinetic"].inputs.iloc[[1, 1]].assign(**{TIME: [-30.0, 0.0]})
    before, at_zero = errors["kinetic"].predictor.value(run)
    assert at_zero == pytest.approx(25, abs=3)
    assert before == 0 or not lists_the_dark_sample


def test_growth_is_judged_within_curves():
    frame = first_order().query(f"`{TIME}` > 0")
    minutes = frame[TIME] * np.exp(0.9 * (6 - frame["pH"]))  # slow runs go on for much longer
    frame = frame.assign(
        y=frame["y"] / 4 + 8 * frame["pH"], Run=frame.index // 5, **{TIME: minutes}
    )
    assert frame[TIME].corr(frame["y"], "spearman") < 0
    assert "rate" in forms_of(Trained(frame, targets=REMOVAL, columns={"run": "Run"}))


def test_a_time_that_is_not_the_treatments_gets_no_rule():
    frame = scattered(lambda a, b: 50 + a + b).assign(b=lambda f: f["b"] + 1)
    calcined = Trained(frame.rename(columns={"b": "Calcination time (h)"}), targets=REMOVAL)
    assert not any(recipe.clock for recipe in calcined.search.recipes)
    treated = Trained(frame.rename(columns={"b": "Reaction time (h)"}), targets=REMOVAL)
    assert {r.form.name for r in treated.search.recipes if r.clock} == {"kinetic", "rate"}


def test_forms_that_do_not_suit_the_target_are_refused():
    with pytest.raises(StudyError, match=r"none of kinetic suits 'y'\. Add one of: plain"):
        Trained(curves(), modelling=quick("linear") | {"forms": "kinetic"})


def time_course(trained):
    return dependence_curves(trained.target, [TIME], 0)[TIME].time_course


def test_a_curve_is_called_rising_only_where_a_time_grid_shows_it():
    rising = time_course(Trained(first_order(), targets=REMOVAL))
    assert (rising.curves, rising.falling, rising.largest_fall) == (100, 0, 0)
    frame = first_order()
    frame.loc[frame[TIME] == 60, "y"] *= 0.5
    kinetic = quick("extra_trees") | {"forms": "kinetic"}
    dipping = time_course(Trained(frame, targets=REMOVAL, modelling=kinetic))
    assert dipping.falling == 100
    assert dipping.largest_fall > 20
