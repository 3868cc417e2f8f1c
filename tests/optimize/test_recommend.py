import numpy as np
import pandas as pd
import pytest

from redoxlab.chemistry.kinetics import first_order_removal
from redoxlab.errors import StudyError
from tests.helpers import (
    REMOVAL,
    TIME,
    J,
    Trained,
    advise,
    curves,
    quick,
    scattered,
    smooth,
    study_of,
)


def optima(trained, targets=None, **optimization):
    settings = trained.settings | {"optimization": {"batch_size": 0} | optimization}
    study = study_of(**settings | ({"targets": targets} if targets else {}))
    return advise(trained.model, study).frame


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
        ({"categories": {"c": ["Au"]}}, "'Au' was never measured"),
        ({"categories": {"a": [1, 2]}}, "'a' holds numbers"),
        ({"categories": {"c": ["Ti"]}, "fixed": {"c": "Pt"}}, "outside its categories"),
        ({"free": ["a"], "fixed": {"a": 1}}, "also named as fixed or context"),
        ({"log_scale": ["c"]}, "'c' holds labels"),
        ({"objectives": {"yy": "minimize"}}, "no target, input or quantity 'yy'. Did you mean 'y'"),
        ({"objectives": {"a": "minimize"}, "fixed": {"a": 1}}, "'a' is given, not chosen"),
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


def test_an_assumed_goal_is_a_finding(lab):
    brief = {"swarm": {"iterations": 1}, "batch_size": 0}
    (finding,) = advise(
        lab.model, study_of(targets={"y": {"kind": "removal"}}, optimization=brief)
    ).findings[:1]
    assert (finding.kind, finding.columns) == ("assumed_goal", ("y",))


def test_only_the_allowed_categories_are_chosen(plane):
    assert optima(plane, categories={"c": ["ti", "Pt"]}).loc[0, "c"] in ("Ti", "Pt")
    assert set(optima(plane, categories={"c": ["Ti", "NO"]}, context=["c"])["c"]) == {"Ti", "NO"}


def test_a_log_scale_resolves_small_values():
    frame = scattered(lambda a, b: b, 120, noise=0.02).assign(a=np.linspace(0.013, 90, 120))
    trained, least = Trained(frame), {"objectives": {"a": "minimize"}}
    least["constraints"] = [{"terms": {"a": 1}, "min": 0.0234}]
    assert optima(trained, **least).loc[0, "a"] == 0.1
    assert optima(trained, log_scale=["a"], **least).loc[0, "a"] == 0.0234


def test_a_bound_is_rounded_to_what_a_lab_can_dial():
    frame = scattered(lambda a, b: a + b).assign(a=lambda rows: rows["a"] + 0.001234)
    assert optima(Trained(frame)).loc[0, "a"] == round(frame["a"].max() - 0.001234, 2)


def test_the_evidence_beside_an_optimum(plane):
    best, table = optima(plane, bounds={"a": [0, 8]}).iloc[0], plane.table.frame
    allowed = table[table["a"] <= 8]
    assert (best["best_measured"], best["best_measured_row"]) == pytest.approx(
        (allowed["y"].max(), allowed["y"].idxmax())
    )
    assert best["gain"] == pytest.approx(best["y predicted"] - best["best_measured"])
    nearest = table.loc[[int(row) for row in best["nearest_rows"].split("; ")]]
    assert list(nearest["c"]) == ["NO"] * 3
    assert (nearest[["a", "b"]] - best[["a", "b"]]).abs().max().max() < 3


def test_how_far_each_setting_may_move(plane):
    found = plane.advice().optima["y"]
    (windows,), best = found.windows, found.settings.iloc[0]
    tolerance = 0.02 * np.ptp(plane.table.targets["y"])
    assert windows["a"] == pytest.approx((best["a"] - tolerance / 2, best["a"]), abs=0.1)
    assert windows["b"] == pytest.approx((best["b"], best["b"] + tolerance), abs=0.1)
    assert windows["c"] == ["NO"]


def test_caution_keeps_a_forest_off_a_lucky_reading():
    frame = scattered(lambda a, b: 90 - 0.3 * (a - 3) ** 2 - 0.3 * (b - 7) ** 2, 150, noise=1.5)
    lucky = ((frame["a"] - 7) ** 2 + (frame["b"] - 7) ** 2).idxmin()
    frame.loc[lucky, "y"] = frame["y"].max() + 2
    trained = Trained(frame, modelling=quick("extra_trees"))
    assert optima(trained, caution=0).loc[0, "a"] == pytest.approx(frame.loc[lucky, "a"], abs=0.3)
    assert optima(trained).loc[0, ["a", "b"]].tolist() == pytest.approx([3, 7], abs=1.6)


def test_on_a_plateau_the_shortest_time_and_least_charge_win():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame({J: generator.uniform(10, 40, 120), TIME: np.geomspace(3, 240, 120)})

    def truth(rows):
        return first_order_removal(0.15 * rows[J] / (rows[J] + 10), rows[TIME])

    frame["y"] = (truth(frame) + generator.normal(0, 0.5, 120)).clip(0, 100)
    best = Trained(frame, targets=REMOVAL, modelling=smooth("log_inputs")).advice().frame
    assert truth(best)[0] > 97.5
    assert best.loc[0, TIME] < 75
    assert best.loc[0, TIME] * best.loc[0, J] < 0.15 * 240 * 40


def test_a_users_column_keeps_its_name_beside_ours():
    frame = scattered(lambda a, b: a + b).rename(columns={"a": "objective", "b": "gain"})
    advice = Trained(frame).advice(batch_size=2)
    for table in (advice.frame, advice.batch_frame):
        assert table.columns.is_unique
        assert set(table["objective (redoxlab)"]) == {"y"}
    assert advice.frame.loc[0, "gain"] == frame["gain"].max()


def test_many_cases_stop_early_and_each_still_gets_its_own_peak():
    frame = scattered(np.add, 240).assign(c=np.arange(240) % 12 / 2)
    frame["y"] = 200 - (frame["a"] - 2 - frame["c"]) ** 2 - (frame["b"] - 5) ** 2
    trained = Trained(frame, modelling=quick("quadratic"))
    optima = trained.advice(context=["c"], caution=0, swarm={}).optima["y"]
    assert list(optima.settings["a"] - optima.settings["c"]) == pytest.approx([2] * 12, abs=0.3)
    assert optima.convergence.shape[-1] < 60
