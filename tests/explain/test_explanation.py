import numpy as np
import pytest

from redoxlab.explain.explanation import explain
from redoxlab.explain.table_statistics import describe_table
from tests.helpers import Trained, cleaned, quick, scattered


def explained(frame, **settings):
    trained = Trained(frame, **settings)
    return explain(trained.target, trained.by_fold["y"], trained.study.reporting, seed=0)


@pytest.fixture(scope="module")
def explanation():
    frame = scattered(lambda a, b: 50 + 3 * a - b, noise=0).assign(c=["low", "high"] * 40)
    frame["y"] += 2 * (frame["c"] == "high")
    return explained(frame)


def test_shap_values_of_a_linear_model_are_its_terms(explanation):
    attribution = explanation.attribution
    assert list(attribution.importance.index) == ["a", "b", "c"]
    assert np.polyfit(attribution.rows["a"], attribution.values["a"], 1)[0] == pytest.approx(3)


def test_every_input_has_its_partial_dependence(explanation):
    curves = {name: curve.mean for name, curve in explanation.curves.items()}
    assert explanation.curves["a"].individual.mean(axis=1) == pytest.approx(curves["a"])
    assert [np.polyfit(curves[n].index, curves[n], 1)[0] for n in "ab"] == pytest.approx([3, -1])
    assert curves["c"]["high"] - curves["c"]["low"] == pytest.approx(2)


def test_the_surface_has_its_axes_the_right_way_round(explanation):
    (surface,) = explanation.surfaces
    assert (surface.x.name, surface.y.name) == ("a", "b")
    assert np.diff(surface.z[0]) / np.diff(surface.x) == pytest.approx(3)
    assert np.diff(surface.z[:, 0]) / np.diff(surface.y) == pytest.approx(-1)


def test_each_fold_gives_about_the_same_importance(explanation):
    by_fold = explanation.fold_importance
    assert by_fold.shape == (3, 5)
    assert by_fold.loc["a"].nunique() == 5
    assert list(by_fold.mean(axis=1)) == pytest.approx(
        list(explanation.attribution.importance), 0.15
    )


def test_independent_inputs_that_add_up_need_no_more(explanation):
    assert explanation.local_effects == {}
    assert explanation.interactions.strengths.empty


def test_a_product_is_the_one_interaction():
    frame = scattered(lambda a, b: 100 + (a - 5) * (b - 5), 200, noise=0)
    frame["c"] = np.random.default_rng(5).uniform(0, 10, 200).round(2)
    frame["y"] += 4 * frame["c"]
    found = explained(frame, modelling=quick("quadratic")).interactions
    ((first, second, strength),) = found.strengths.to_numpy()
    assert {first, second} == {"a", "b"}
    assert strength == pytest.approx(frame["a"].std() * frame["b"].std(), rel=0.15)
    (lines,) = found.slices
    slopes = (lines.z[:, -1] - lines.z[:, 0]) / np.ptp(lines.x)
    assert slopes == pytest.approx(lines.y - 5)


def test_local_effects_follow_the_rows_where_inputs_move_together():
    frame = scattered(np.add, 300)
    frame["b"] = (frame["a"] + 0.1 * frame["b"]).round(2)
    frame["y"] = frame["a"] * frame["b"]
    found = explained(frame, modelling=quick("quadratic")).local_effects["a"]
    assert (found.partner, round(found.correlation, 1)) == ("b", 1)
    # Along b = a + 0.5, the slope by a is b. Partial dependence would give a straight line.
    assert np.polyfit(found.curve.index, found.curve, 2)[:2] == pytest.approx([0.5, 0.5], abs=0.1)
    assert np.interp(frame["a"], found.curve.index, found.curve).mean() == pytest.approx(
        0, abs=1e-9
    )


def test_statistics_and_correlations():
    statistics, correlations = describe_table(cleaned("a,c,y\n2,p,1\n4,q,10\n6,r,1000\n,,5\n"))
    statistics = statistics.set_index("column")
    assert statistics["missing"].to_dict() == {"a": 1, "c": 1, "y": 0}
    assert statistics.loc["a", ["mean", "std. dev.", "median"]].tolist() == [4, 2, 4]
    assert correlations.loc[("Spearman", "c"), "y"] == pytest.approx(1)
    assert correlations.loc[("Pearson", "a"), "y"] == pytest.approx(0.8699, abs=1e-4)
