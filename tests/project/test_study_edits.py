"""A study file is changed in one place, and stays as it was typed in all others."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from redoxlab.project.study_edits import edited, edits_in
from redoxlab.project.yaml_text import load_yaml

STUDY = """\
# My study
data:
  path: 'C:\\lab\\my.xlsx'  # the table
  description: |
    Two lines, with a # that is no comment
targets: [Removal (%), "pH # 2"]  # both

columns:
  ignore:  # not these
    - Notes  # typed by Ana
    # - Date
    - Operator
  keep: []  # none yet
  roles:  # for charge
    # volume: {value: 250, unit: "mL"}

optimization:
  bounds:
    pH: [3, 9]  # what the rig allows
  fixed: {Gas: NO, Ratio: 1:2}

optimization: {bounds: {"j (mA)": [1, 2]}, free: ["a"]}  # pasted
optimization: {free: ["b"]}
"""
NAMES = st.sampled_from(["pH", "j (mA)", "Gas", "Ratio", "a: #b", "温度", "null", 'it\'s "x"', "1"])
EDITS = st.one_of(
    st.tuples(
        st.tuples(st.just("optimization"), st.sampled_from(["bounds", "fixed", "steps"]), NAMES),
        st.none() | NAMES | st.sampled_from([1e-7, 2.5, 3, [1, 2e20], True]),
    ),
    st.tuples(
        st.sampled_from([("columns", "ignore"), ("columns", "keep"), ("optimization", "free")]),
        st.none() | st.lists(NAMES, max_size=2),
    ),
    st.tuples(
        st.sampled_from(
            [
                *[("targets", "pH # 2"), ("targets", "Removal (%)", "goal"), ("data", "sheet")],
                *[("columns", "roles", "area"), ("validation", "by"), ("data", "description")],
            ]
        ),
        st.none() | st.sampled_from([{"x": "y"}, {"z": 1}, "text"]),
    ),
)


def comments(text):
    return sorted(re.findall(r"(?:^| )(# (?!that|2)[^\r\n]*)", text, re.MULTILINE))


@given(st.lists(EDITS, min_size=1, max_size=6), st.sampled_from(["\n", "\r\n"]))
def test_any_edits_take_effect_and_keep_every_comment(edits, newline):
    text = STUDY.replace("\n", newline)
    for key, value in edits:
        text = edited(text, {key: value})
        found = load_yaml(text)
        for name in key:
            found = found.get(name) if isinstance(found, dict) else None
        assert found == value
    assert comments(text) == comments(STUDY)
    assert "\n" not in text.replace(newline, "")
    assert "  path: 'C:\\lab\\my.xlsx'  # the table" in text


@pytest.mark.parametrize(
    ("edits", "before", "after"),
    [
        ({("columns", "keep"): ["pH"]}, "keep: []", 'keep: ["pH"]'),
        ({("optimization", "bounds", "pH"): [4, 5.5]}, "[3, 9]", "[4, 5.5]"),
        ({("optimization", "fixed", "Gas"): None}, "Gas: NO, ", ""),
        ({("optimization", "fixed", "pH"): 7.0}, "1:2}", "1:2, pH: 7}"),
        ({("optimization", "steps", "pH"): None}, "", ""),
    ],
)
def test_nothing_else_changes(edits, before, after):
    changed, expected = edited(STUDY, edits), STUDY.replace(before, after)
    assert changed.replace("  #", " #") == expected.replace("  #", " #")


def test_a_group_is_replaced_whole():
    changed = edited(STUDY, {("optimization", "bounds"): {"T": [1, 2]}})
    assert load_yaml(changed)["optimization"]["bounds"] == {"T": [1, 2]}


def test_an_answer_does_what_pasting_it_would():
    line = 'optimization: {free: ["c"], bounds: {"T": [1, 2]}}'
    answered = load_yaml(edited(STUDY, edits_in(line, STUDY)))
    assert answered == load_yaml(f"{STUDY}{line}\n")


@pytest.mark.parametrize(("name", "other"), ["ab", "ba"])
@pytest.mark.parametrize("value", [None, [0, 1]])
def test_a_value_that_an_alias_repeats_changes_alone(name, other, value):
    text = "optimization:\n  bounds: {a: &usual [1, 2], b: *usual}\n"
    found = load_yaml(edited(text, {("optimization", "bounds", name): value}))
    assert found["optimization"]["bounds"] == {other: [1, 2]} | ({name: value} if value else {})
