"""A search space, with and without a table."""

import pytest

import redoxlab
from tests.helpers import AREA, REMOVAL, TIME, treatments

DECLARED = {
    "bounds": {"pH": (3, 9), "Dose": (0.01, 10), TIME: (5, 60)},
    "steps": {"ph": 0.5, TIME: 5},
    "log_scale": "Dose",
    "categories": {"Anode": ["BDD", "Pt"], "C0": [10, 50], "Pollutant": ["Phenol", "Dye"]},
    "context": ["Pollutant", "C0"],
    "fixed": {"Volume": 250},
    "constraints": [{"terms": {"pH": 10, TIME: 1}, "max": 70}, {"terms": {"y": 1}, "min": 90}],
}


def test_a_declared_space_gives_settings_that_can_be_set_and_meet_its_constraints():
    space = redoxlab.search_space(targets="y", optimization=DECLARED)
    rows = space.sample(40)
    assert len(rows.drop_duplicates()) == 40
    assert rows.groupby(["Pollutant", "C0"]).size().tolist() == [10] * 4
    assert (10 * rows["pH"] + rows[TIME] <= 70).all()
    assert (rows["pH"] % 0.5 + rows[TIME] % 5 == 0).all()
    assert rows["Dose"].between(0.01, 10).all()
    assert rows["Dose"].median() < 1
    assert (set(rows["Anode"]), set(rows["Volume"])) == ({"BDD", "Pt"}, {250})
    assert rows.equals(space.sample(40))
    assert not rows.equals(space.sample(40, seed=1))


def test_a_mixture_adds_up_within_its_bounds():
    bounds = {"a": (10, 60), "b": (10, 60), "c": (5, 20)}
    whole = {"terms": dict.fromkeys(bounds, 1), "min": 100, "max": 100}
    rows = redoxlab.search_space(optimization={"bounds": bounds, "constraints": whole}).sample(30)
    assert list(rows.sum(axis=1)) == pytest.approx([100] * 30)
    assert all(rows[name].between(*ends).all() for name, ends in bounds.items())


def test_a_mixture_of_many_parts_is_found_too():
    bounds = dict.fromkeys("abcdefghijkl", (0, 100))
    whole = {"terms": dict.fromkeys(bounds, 1), "min": 100, "max": 100}
    rows = redoxlab.search_space(optimization={"bounds": bounds, "constraints": whole}).sample(12)
    assert list(rows.sum(axis=1)) == pytest.approx([100] * 12)
    assert rows.min(axis=None) >= 0


def test_an_input_called_charge_keeps_its_constraint():
    asked = {"bounds": {"Charge": (0, 1e-8)}, "constraints": {"terms": {"charge": 1}, "max": 2e-9}}
    space = redoxlab.search_space(optimization=asked)
    assert space.sample(9)["Charge"].max() <= 2e-9
    assert "1e-08" in repr(space)


def test_a_tables_space_has_its_contexts_and_its_rig_and_no_slip():
    frame = treatments()
    frame.loc[5, "pH"] = 55
    space = redoxlab.search_space(frame, REMOVAL, optimization={"bounds": {TIME: (20, 40)}})
    lines = space.frame.set_index("input")
    assert lines.loc[["Pollutant", AREA, "pH"], "part"].tolist() == ["context", "held", "free"]
    assert lines.loc["pH", "high"] <= 9
    rows = space.sample(8)
    assert (len(space.cases), set(rows[AREA])) == (4, {10})
    assert rows[TIME].between(20, 40).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"bounds": {}, "categories": {}, "steps": {}, "log_scale": []},
            "give optimization.bounds",
        ),
        ({"steps": {"Anode": 1}}, "no input with bounds 'Anode'"),
        ({"steps": {"pH": 20}}, "no multiple of 20"),
        ({"context": "pH"}, "no input with categories 'pH'"),
        ({"constraints": {"terms": {"pHH": 1, "energy": 1}, "min": 1}}, "Did you mean 'pH'"),
        ({"fixed": {"Time": 5}}, r"Did you mean 'Time \(min\)'"),
        ({"fixed": {"pH": 2}}, "outside its bounds"),
        ({"fixed": {"Anode": "Ti"}}, "outside its categories"),
        ({"constraints": {"terms": {"Anode": 1}, "min": 1}}, "no numeric input or target 'Anode'"),
        ({"constraints": {"terms": {"pH": 1}, "min": 10}}, "no setting was found"),
    ],
)
def test_a_mistake_is_named(change, message):
    with pytest.raises(redoxlab.StudyError, match=message):
        redoxlab.search_space(targets="y", optimization=DECLARED | change).sample(3)
