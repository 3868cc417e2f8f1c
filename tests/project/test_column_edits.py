"""What is said of a column in the app is what a run then takes it for."""

import numpy as np
import pytest

from redoxlab.project.column_edits import INFERRED, column_edits, meaning_of
from redoxlab.project.new_study import draft_study
from redoxlab.project.study_edits import edited
from redoxlab.project.yaml_text import load_yaml
from redoxlab.study import parse_study
from tests.helpers import AREA, TIME, J, cleaned, treatments

TABLE = treatments(60).assign(
    **{
        "Final pH": lambda rows: (rows["pH"] - rows["y"] / 40).round(2),
        "Bench": np.resize(list("ABCD"), 60),
        "Notes": [f"sample {n} was rather cloudy" for n in range(60)],
    }
)


@pytest.fixture(scope="module")
def draft(tmp_path_factory):
    TABLE.to_csv(file := tmp_path_factory.mktemp("lab") / "table.csv", index=False)
    return draft_study([file], ["y"], {}, file.parent).text


def column_in(text, name):
    return cleaned(TABLE, **load_yaml(text)).schema[name]


def changed(text, name, **parts):
    column, study = column_in(text, name), parse_study(load_yaml(text))
    return edited(text, column_edits(column, study, meaning_of(column, study)._replace(**parts)))


@pytest.mark.parametrize(
    ("name", "roles"),
    [
        ("pH", ["context", "observed", "unused", "target", "setting"]),
        ("Final pH", ["setting", "target", "observed", "unused", "context"]),
        ("Bench", ["source", "run", "block", "setting", "unused"]),
        ("Pollutant", ["setting", "unused", "context"]),
        (AREA, ["setting", "unused", "context"]),
        (J, ["unused", "observed", "setting"]),
        (TIME, ["unused", "time"]),
    ],
)
def test_a_column_takes_each_role_in_turn_and_then_its_first(draft, name, roles):
    text = draft
    for role in roles:
        text = changed(text, name, role=role)
        assert column_in(text, name).role == role
    assert column_in(changed(text, name, role=INFERRED), name).role == column_in(draft, name).role


def test_a_unit_a_goal_and_labels(draft):
    text = changed(draft, TIME, measures="time", unit="h")
    text = changed(changed(text, "y", goal="minimize"), AREA, measures="", holds_labels=True)
    assert column_in(text, TIME).unit == "h"
    assert column_in(text, "y").goal == "minimize"
    assert not column_in(text, AREA).numeric
