import numpy as np
import pytest

from redoxlab.optimize.front import nearest_the_ideal
from tests.helpers import ROLES, TIME, Trained, quick, scattered


@pytest.fixture(scope="module")
def peaks():
    """The front is the line b = 5 from a = 2 to a = 8."""
    frame = scattered(lambda a, b: 100 - (a - 2) ** 2 - (b - 5) ** 2)
    frame["z"] = (frame["a"] - 8) ** 2 + (frame["b"] - 5) ** 2 + 1
    goals = {"y": {"goal": "maximize"}, "z": {"goal": "minimize"}}
    return Trained(frame, targets=goals, modelling=quick("quadratic"))


def is_undominated(costs):
    no_worse, better = (costs[:, None] <= costs).all(axis=2), (costs[:, None] < costs).any(axis=2)
    return not (no_worse & better).any()


def test_the_front_of_two_targets(peaks):
    advice = peaks.advice()
    front = advice.front_frame
    assert list(advice.frame["objective"]) == ["y", "z"]
    assert set(front["objective"]) == {"y and z"}
    assert [front["a"].iloc[0], front["a"].iloc[-1]] == pytest.approx([2, 8], abs=0.4)
    assert np.diff(np.sort(front["a"])).max() < 0.4
    assert (front["b"] - 5).abs().mean() < 0.2
    assert is_undominated(front[["y predicted", "z predicted"]].to_numpy() * [-1, 1])
    assert front.loc[front["compromise"], "a"].tolist() == pytest.approx([5], abs=0.3)
    assert front["y predicted"].equals(peaks.model.predict(front)["y predicted"])
    assert front.equals(peaks.advice().front_frame)


def test_the_front_keeps_to_the_constraints_and_steps(peaks):
    constraints = [{"terms": {"y": 1}, "min": 91}, {"terms": {"b": 1}, "max": 4}]
    front = peaks.advice(constraints=constraints, steps={"a": 0.5, "b": 0.5}).front_frame
    assert front[["a", "b"]].to_numpy().tolist() == [[a / 2, 4] for a in range(4, 10)]


def test_one_objective_has_no_front(peaks):
    advice = peaks.advice(objectives={"z": "minimize"})
    assert (list(advice.frame["objective"]), advice.front, len(advice.front_frame)) == (
        ["z"],
        None,
        0,
    )


@pytest.mark.slow
def test_each_case_has_its_front_and_its_compromise(lab):
    objectives = {"y": "maximize", "charge": "minimize"}
    advice = lab.advice(ROLES, objectives=objectives, context=["Pollutant"], batch_size=4)
    assert advice.front_frame["in_domain"].all()
    assert set(advice.batch_frame["objective"]) - {"exploration"} == {"y and charge"}
    fronts = advice.front_frame.groupby("Pollutant")
    assert fronts["compromise"].sum().to_dict() == {"Dye": 1, "Phenol": 1}
    for _, front in fronts:
        assert is_undominated(front[["y predicted", "charge (Ah/L)"]].to_numpy() * [-1, 1])


def test_the_compromise_does_not_depend_on_units():
    costs = np.array([[0, 10], [1, 4], [3, 3], [10, 0]])
    assert nearest_the_ideal(costs) == nearest_the_ideal(costs * [1000, 1]) == 1


@pytest.mark.slow
def test_three_objectives_of_which_one_is_level(lab):
    objectives = {"y": "maximize", "charge": "minimize", TIME: "minimize"}
    front = lab.advice(ROLES, objectives=objectives, bounds={TIME: [60, 60]}).front_frame
    assert front["compromise"].sum() == 4
    assert set(front[TIME]) == {60}
