import numpy as np
import pytest

from redoxlab.explain.description import describe_table
from redoxlab.explain.explanation import explain
from redoxlab.study import Reporting
from tests.helpers import Trained, cleaned, scattered


@pytest.fixture(scope="module")
def explanation():
    frame = scattered(lambda a, b: 50 + 3 * a - b, noise=0).assign(c=["low", "high"] * 40)
    frame["y"] += 2 * (frame["c"] == "high")
    return explain(Trained(frame).target, Reporting(), seed=0)


def test_shap_values_of_a_linear_model_are_its_terms(explanation):
    attribution = explanation.attribution
    assert list(attribution.importance.index) == ["a", "b", "c"]
    assert np.polyfit(attribution.rows["a"], attribution.values["a"], 1)[0] == pytest.approx(3)


def test_every_input_has_its_partial_dependence(explanation):
    curves = explanation.curves
    assert [np.polyfit(curves[n].index, curves[n], 1)[0] for n in "ab"] == pytest.approx([3, -1])
    assert curves["c"]["high"] - curves["c"]["low"] == pytest.approx(2)


def test_the_surface_has_its_axes_the_right_way_round(explanation):
    (surface,) = explanation.surfaces
    assert (surface.x.name, surface.y.name) == ("a", "b")
    assert np.diff(surface.z[0]) / np.diff(surface.x) == pytest.approx(3)
    assert np.diff(surface.z[:, 0]) / np.diff(surface.y) == pytest.approx(-1)


def test_statistics_and_correlations():
    description = describe_table(cleaned("a,c,y\n2,p,1\n4,q,10\n6,r,1000\n,,5\n"))
    statistics = description.frame.set_index("column")
    assert statistics["missing"].to_dict() == {"a": 1, "c": 1, "y": 0}
    assert statistics.loc["a", ["mean", "std. dev.", "median"]].tolist() == [4, 2, 4]
    assert description.correlations["Spearman"].loc["c", "y"] == pytest.approx(1)
    assert description.correlations["Pearson"].loc["a", "y"] == pytest.approx(0.8699, abs=1e-4)
