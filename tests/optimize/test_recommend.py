import numpy as np
import pytest

from redoxlab.errors import StudyError
from redoxlab.optimize.recommend import recommend
from tests.helpers import Trained, curves, quick, scattered, study_of


@pytest.fixture(scope="module")
def plane():
    frame = scattered(lambda a, b: 50 + 2 * a - b, 150).assign(c=["Ti", "NO", "Pt"] * 50)
    frame["y"] += 5 * (frame["c"] == "NO")
    return Trained(frame)


def optima(trained, targets=None, **optimization):
    settings = trained.settings | {"optimization": optimization}
    study = study_of(**settings | ({"targets": targets} if targets else {}))
    return recommend(trained.model, study).frame


def test_an_optimum_on_the_datas_bounds_and_the_best_label(plane):
    best, inputs = optima(plane).iloc[0], plane.table.inputs
    assert best[["objective", "a", "b", "c"]].tolist() == [
        "y",
        inputs["a"].max(),
        inputs["b"].min(),
        "NO",
    ]
    assert best["on_a_bound"] == "a; b"


def test_minimising_within_the_studys_bounds(plane):
    best = optima(plane, {"y": {"goal": "minimize"}}, bounds={"a": [2, 5], "B": [1, 7.5]}).iloc[0]
    assert best[["a", "b"]].tolist() == [2, 7.5]
    assert best["c"] != "NO"


def test_an_optimum_inside_the_box():
    frame = scattered(lambda a, b: 100 - (a - 3) ** 2 - (b - 7) ** 2, 300)
    best = optima(Trained(frame, modelling=quick("extra_trees"))).iloc[0]
    assert best[["a", "b"]].tolist() == pytest.approx([3, 7], abs=0.7)


def test_fixed_inputs_steps_and_equal_bounds(plane):
    frame = optima(plane, fixed={"c": "pt"}, bounds={"a": [1, 6.27], "b": [4, 4]}, steps={"a": 0.1})
    assert frame.loc[0, ["a", "b", "c"]].tolist() == [6.2, 4, "Pt"]
    assert frame["y predicted"].equals(plane.model.predict(frame)["y predicted"])


def test_with_everything_fixed_there_is_just_a_prediction(plane):
    best = optima(plane, fixed={"a": 5, "b": 5, "c": "Ti"}).iloc[0]
    assert best["y predicted"] == pytest.approx(55, abs=0.1)


def test_a_fixed_value_beyond_the_data_is_honoured_and_flagged(plane):
    best = optima(plane, fixed={"a": 25}).iloc[0]
    assert (best["a"], best["in_domain"], best["c"]) == (25, False, "NO")


def test_bounds_beyond_the_data_need_the_box(plane):
    bounds = {"a": [0, 20]}
    assert optima(plane, bounds=bounds).loc[0, "a"] == plane.table.inputs["a"].max()
    assert optima(plane, bounds=bounds, region="box").loc[0, ["a", "in_domain"]].tolist() == [
        20,
        False,
    ]


def test_one_optimum_for_each_context_best_first(plane):
    frame = optima(plane, context=["c"])
    assert frame["c"][0] == "NO"
    assert sorted(frame["c"]) == ["NO", "Pt", "Ti"]
    assert frame["y predicted"].is_monotonic_decreasing
    assert list(optima(plane, context=["c"], fixed={"c": "Ti"})["c"]) == ["Ti"]


def test_a_target_without_a_goal_is_not_optimised(plane):
    assert optima(plane, {"y": {"goal": "none"}}).empty


def test_a_case_runs_no_longer_than_its_own_curves():
    frame = curves()
    trained = Trained(frame[(frame["Salt"] != "NO") | (frame["Time, min"] <= 20)])
    times = optima(trained, context=["Salt"]).set_index("Salt")["Time, min"]
    assert times.to_dict() == {"NaCl": 60, "Na2SO4": 60, "NO": 20}


def test_time_zero_is_never_recommended():
    frame = curves()
    frame.loc[0, "y"] = 100
    trained = Trained(frame, modelling=quick("extra_trees"), cleaning={"outliers": "none"})
    assert optima(trained).loc[0, "Time, min"] >= 10


def test_a_switch_is_on_or_off():
    frame = scattered(lambda a, b: -np.abs(a - 5), 120).assign(UV=[0, 1] * 60)
    assert optima(Trained(frame, modelling=quick("knn")), region="box").loc[0, "UV"] in (0, 1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"fixed": {"aa": 1}}, "optimization.fixed: there is no input 'aa'. Did you mean 'a'"),
        ({"fixed": {"y": 1}}, "there is no input 'y'"),
        ({"fixed": {"c": "Ptt"}}, "'Ptt' was never measured. Did you mean 'Pt'"),
        ({"fixed": {"a": "high"}}, "the column holds numbers"),
        ({"fixed": {"a": 9}, "bounds": {"a": [1, 2]}}, "outside its bounds"),
        ({"bounds": {"c": [1, 2]}}, "'c' holds labels"),
        ({"bounds": {"a": [50, 60]}}, "lies outside the measured"),
        ({"bounds": {"a": [1.2, 1.4]}, "steps": {"a": 1}}, "no multiple of 1"),
        ({"context": ["a"]}, "1 to 100 are allowed"),
    ],
)
def test_impossible_settings_are_named(plane, settings, message):
    with pytest.raises(StudyError, match=message):
        optima(plane, **settings)


@pytest.mark.parametrize(
    "settings", [{"fixed": {"pH": 20}}, {"bounds": {"pH": [-5, 9]}, "region": "box"}]
)
def test_a_ph_beyond_the_scale_is_refused(settings):
    with pytest.raises(StudyError, match="beyond the possible"):
        optima(Trained(curves()), **settings)


def test_an_assumed_goal_is_a_finding(plane):
    (finding,) = recommend(plane.model, plane.study).findings
    assert finding.message.endswith("taken as: maximize.")
