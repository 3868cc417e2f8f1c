"""Tests each planned design against the figure that its catalogue gives."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest

import redoxlab
from redoxlab.errors import StudyError
from tests.helpers import Trained, cleaned, quick

Y = {"y": {"goal": "maximize"}}
LETTERS = "ABCDEFGHJKLMNOPQRSTUVWX"


def planned(count, table=None, optimization=None, **design):
    asked = {"bounds": {f"x{letter}": [10, 30] for letter in LETTERS[:count]}} | (
        optimization or {}
    )
    return redoxlab.design(Y, table, optimization=asked, design=design)


def coded(plan):
    return (plan.runs.filter(regex="^x").to_numpy(float) - 20) / 10


def words(x, length, block=None):
    """Counts the products of so many factors that never change or, with a block, not within it."""
    groups = np.zeros(len(x)) if block is None else block
    products = pd.DataFrame([np.prod(some, axis=0) for some in combinations(x.T, length)]).T
    return int((products.groupby(np.asarray(groups)).nunique() == 1).all().sum())


# Chen, Sun and Wu (1993), International Statistical Review 61, 131: words of length 3, 4, 5 and 6.
@pytest.mark.parametrize(
    ("count", "runs", "pattern"),
    [
        *[(5, 8, [2, 1, 0]), (6, 16, [0, 3, 0, 0]), (8, 16, [0, 14, 0, 0]), (9, 16, [4, 14, 8, 0])],
        *[(10, 16, [8, 18, 16, 8]), (12, 16, [16, 39, 48, 48]), (7, 32, [0, 1, 2, 0])],
        *[(8, 32, [0, 3, 4, 0]), (9, 32, [0, 6, 8, 0]), (10, 32, [0, 10, 16, 0])],
        *[(11, 32, [0, 25, 0, 27]), (13, 32, [0, 55, 0]), (8, 64, [0, 0, 2, 1])],
        *[(9, 64, [0, 1, 4, 2]), (10, 64, [0, 2, 8, 4]), (11, 64, [0, 4, 14, 8])],
        *[(12, 64, [0, 6, 24, 16]), (13, 64, [0, 14, 28]), (15, 64, [0, 30, 60])],
    ],
)
def test_a_fraction_has_minimum_aberration(count, runs, pattern):
    x = coded(planned(count, kind="fractional", runs=runs))
    assert [words(x, 3 + n) for n in range(len(pattern))] == pattern


def test_nine_factors_in_32_runs_leave_eight_pairs_clear():
    effects = planned(9, kind="fractional").effects
    pairs = effects[effects["term"].str.contains("×")]
    with_a_pair = pairs["aliased with"].map(lambda t: any(a.count("×") == 1 for a in t.split(";")))
    assert (~with_a_pair).sum() == 8


@pytest.mark.parametrize(("count", "runs"), [(3, 8), (7, 16), (15, 16), (7, 20), (8, 24), (23, 24)])
def test_a_plackett_burman_design_is_orthogonal_and_repeats_no_run(count, runs):
    x = coded(planned(count, kind="plackett_burman", runs=runs))
    assert x.T @ x == pytest.approx(runs * np.eye(count))
    assert len(np.unique(x, axis=0)) == runs


@pytest.mark.parametrize("kind", [None, "fractional"])
def test_ten_runs_for_three_factors_have_every_corner(kind):
    x = coded(planned(3, kind=kind, runs=10))
    assert len(np.unique(x[np.abs(x).min(axis=1) == 1], axis=0)) == 8


# Montgomery, Design and Analysis of Experiments, Table 7.9: effects hidden, from the pairs up.
@pytest.mark.parametrize(
    ("count", "blocks", "hidden"),
    [
        *[(3, 2, [0, 1]), (3, 4, [3, 0]), (4, 2, [0, 0, 1]), (4, 4, [1, 2, 0])],
        *[(5, 4, [0, 2, 1, 0]), (5, 8, [2, 4, 1, 0]), (6, 4, [0, 0, 3]), (6, 8, [0, 4, 3])],
        *[(7, 8, [0, 0, 7]), (7, 16, [0, 7, 7])],
    ],
)
def test_blocks_hide_the_highest_interactions_and_the_sheet_names_them(count, blocks, hidden):
    plan = planned(count, kind="factorial", blocks=blocks)
    found = [words(coded(plan), 1 + n, plan.runs["Block"]) for n in range(1 + len(hidden))]
    assert found == [0, *hidden]
    (named,) = (line for line in repr(plan).splitlines() if line.startswith("The blocks hide"))
    assert named.replace(" and ", ", ").count(",") == blocks - 2
    assert "No effect is aliased" not in repr(plan)


@pytest.mark.parametrize(
    ("labels", "first", "then", "alpha"),
    [(0, 1, 1, 8**0.25), (0, 2, 1, 2), (0, 2, 2, 8**0.25), (2, 1, 1, 8**0.25), (3, 2, 1, 2)],
)
def test_added_star_points_are_rotatable(labels, first, then, alpha):
    anodes = {"categories": {"Anode": ["Pt", "BDD", "Ti"][:labels]}} if labels else {}
    cube = planned(3, None, anodes, kind="factorial", replicates=first, centre_points=6).runs
    cube["y"] = np.random.default_rng(0).normal(50, 5, len(cube))
    wider = anodes | {"bounds": {f"x{letter}": [0, 40] for letter in "ABC"}}
    x = coded(planned(3, cube, wider, add="star_points", replicates=then))
    assert np.abs(x).max() == pytest.approx(alpha, abs=0.01)
    assert (x[:, 0] ** 4).sum() == pytest.approx(3 * (x[:, 0] ** 2 * x[:, 1] ** 2).sum(), rel=0.01)


def test_added_optimal_runs_serve_the_interactions_of_a_label_too():
    anodes = {"categories": {"Anode": ["Pt", "BDD"]}}
    first = planned(3, None, anodes, kind="fractional", blocks=2).runs
    first["y"] = np.random.default_rng(0).normal(50, 5, len(first))
    both = planned(3, first, anodes, add="optimal", runs=12)
    assert "Degrees of freedom: 16 for the equation" in repr(both)


@pytest.mark.parametrize(
    ("count", "levels", "anodes", "runs"),
    [
        (3, 2, 0, 4),
        (7, 2, 0, 8),
        (4, 3, 0, 9),
        (9, 2, 0, 16),
        (5, 4, 0, 16),
        (7, 3, 2, 18),
        (13, 3, 0, 27),
    ],
)
def test_an_orthogonal_array_has_each_pair_of_levels_equally_often(count, levels, anodes, runs):
    labels = {"categories": {"xAnode": ["Pt", "BDD"]}} if anodes else {}
    sheet = planned(count, None, labels, kind="orthogonal_array", levels=levels).runs
    factors = sheet.filter(regex="^x")
    assert len(factors.drop_duplicates()) == runs
    assert factors.filter(regex="^x.$").nunique().eq(levels).all()
    for pair in combinations(factors, 2):
        assert factors.value_counts(list(pair)).nunique() == 1


def test_an_array_takes_listed_levels():
    levels = {"pH": [3, 5, 9], "Current (mA)": [50, 100, 400], "Anode": ["Pt", "BDD", "Ti"]}
    plan = redoxlab.design(Y, optimization={"categories": levels}, design={"runs": 9})
    assert (plan.kind, set(plan.runs["pH"])) == ("orthogonal_array", {3, 5, 9})
    assert set(plan.runs["Current (mA)"]) == {50, 100, 400}


def blends(bounds, **design):
    named = {f"x{letter} (%)": ends for letter, ends in zip(LETTERS, bounds, strict=False)}
    runs = redoxlab.design(Y, optimization={"bounds": named}, design=design).runs[list(named)]
    assert runs.sum(axis=1).to_numpy() == pytest.approx(100)
    return runs.drop_duplicates().to_numpy()


@pytest.mark.parametrize(("parts", "degree"), [(3, 2), (3, 3), (4, 2), (4, 3), (5, 4)])
def test_a_simplex_lattice_has_every_blend_in_its_steps(parts, degree):
    x = blends([[0, 100]] * parts, kind="simplex_lattice", levels=degree + 1, centre_points=0)
    assert len(x) == comb(parts + degree - 1, degree)
    assert x * degree / 100 == pytest.approx((x * degree / 100).round(), abs=0.003)


@pytest.mark.parametrize("parts", [3, 4, 5])
def test_a_simplex_centroid_design_blends_every_set_of_parts_evenly(parts):
    x = blends([[10, 100]] * parts, kind="simplex_centroid") - 10
    assert len(x) == 2**parts - 1
    assert x.max(axis=1) * (x > 0).sum(axis=1) == pytest.approx(100 - 10 * parts, abs=0.4)


def test_the_extreme_vertices_are_those_of_the_flare_experiment():
    """Checks the 8 vertices, 6 faces and the centre against the published ones.

    They are from McLean and Anderson (1966), Technometrics 8, 447.
    """
    x = blends([[40, 60], [10, 50], [10, 50], [3, 8]], kind="extreme_vertices")
    published = [
        *[(40, 10, 47, 3), (40, 10, 42, 8), (40, 47, 10, 3), (40, 42, 10, 8), (60, 10, 27, 3)],
        *[
            (60, 10, 22, 8),
            (60, 27, 10, 3),
            (60, 22, 10, 8),
            (50, 10, 34.5, 5.5),
            (50, 34.5, 10, 5.5),
        ],
        *[(40, 27.25, 27.25, 5.5), (60, 17.25, 17.25, 5.5), (50, 23.5, 23.5, 3), (50, 21, 21, 8)],
        (50, 22.25, 22.25, 5.5),
    ]
    assert len(x) == 15
    assert np.abs(x[:, None] - published).max(axis=2).min(axis=0).max() < 0.06


@pytest.mark.parametrize(("low", "high", "step"), [(25, 55, 10), (25, 58, 10), (0.5, 10, 1)])
def test_a_range_keeps_its_ends(low, high, step):
    asked = {"bounds": {"xA": [low, high], "xB": [1, 3]}, "steps": {"xA": step}}
    for kind in ("factorial", "central_composite", "optimal"):
        values = planned(0, None, asked, kind=kind).runs["xA"]
        assert (values.min(), values.max()) == (low, high)


def test_the_optimum_keeps_to_the_steps_that_the_design_had():
    asked = {"bounds": {"xA": [25, 55], "xB": [1, 3]}, "steps": {"xA": 10}}
    runs = planned(0, None, asked, kind="factorial", replicates=2).runs
    assert set(runs["xA"]) <= {25, 35, 45, 55}
    runs["y"] = runs["xA"] + 5 * runs["xB"] + np.random.default_rng(0).normal(0, 0.5, len(runs))
    trained = Trained(runs, targets=Y, modelling=quick("quadratic"), optimization=asked)
    assert trained.advice(**asked, swarm={}).frame.loc[0, "xA"] == 55


@pytest.mark.parametrize(
    ("optimization", "design", "message"),
    [
        ({"bounds": {"pH": [3, 19], "xA": [1, 2]}}, {}, "pH: 19 is impossible"),
        ({"bounds": {"Time (min)": [-5, 60], "xA": [1, 2]}}, {}, "cannot be below 0"),
        ({"bounds": {"pH": [7, 7], "xA": [1, 2]}}, {}, "both ends are 7"),
        ({"categories": {"Anode": ["BDD", "Pt", "bdd"]}}, {}, "'bdd' is given twice"),
        (
            {"bounds": {"pH": [9, 14], "xA": [5, 6]}},
            {"kind": "central_composite", "star_points": "outside"},
            "'pH' would be 15",
        ),
        ({}, {"kind": "simplex_lattice"}, "parts with one sum"),
        (
            {"bounds": {f"{n} (%)": [0, 60] for n in "abc"}},
            {"kind": "simplex_centroid"},
            "extreme_vertices",
        ),
        (
            {"bounds": {f"{n} (%)": [0, 20] for n in "abc"}},
            {"kind": "extreme_vertices"},
            "add up to 100",
        ),
        ({"steps": {"xA": 20}}, {"kind": "orthogonal_array", "levels": 3}, "leaves it only 2"),
    ],
)
def test_an_impossible_plan_gets_a_message(optimization, design, message):
    with pytest.raises(StudyError, match=message):
        planned(3, None, optimization, **design)


def test_a_drafted_mixture_is_known_again():
    bounds = {f"x{letter} (%)": [0, 100] for letter in "ABC"}
    for kind, levels in [("simplex_centroid", None), ("simplex_lattice", 4)]:
        runs = planned(0, None, {"bounds": bounds}, kind=kind, levels=levels).runs
        assert "design_kind" not in runs
        assert cleaned(runs.assign(y=runs["xA (%)"] % 7 + runs["Run"] % 3)).design.kind == kind
