"""Tests that each design has the property that defines it."""

from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest

import redoxlab
from redoxlab.errors import StudyError
from tests.helpers import Trained, cleaned, quick

Y = {"y": {"goal": "maximize"}}


def names(count):
    return [f"Dose {letter} (g/L)" for letter in "ABCDEFGHIJKL"[:count]]


def planned(count, table=None, optimization=None, seed=0, **design):
    asked = {"bounds": {name: [10, 30] for name in names(count)}} | (optimization or {})
    return redoxlab.design(Y, table, optimization=asked, design=design, seed=seed)


def coded(plan):
    return (plan.runs.filter(like="Dose").to_numpy(float) - 20) / 10


def quadratic(x):
    pairs = [a * b for a, b in combinations(x.T, 2)]
    return np.column_stack([np.ones(len(x)), x, *pairs, x**2])


def resolution(x):
    for order in range(1, x.shape[1] + 1):
        if any(
            abs(np.prod(columns, axis=0).sum()) == len(x) for columns in combinations(x.T, order)
        ):
            return order
    return np.inf


def filled(plan, seed=0):
    x = coded(plan)
    noise = np.random.default_rng(seed).normal(0, 0.2, len(x))
    return plan.runs.assign(y=(80 - 5 * ((x - 0.3) ** 2).sum(axis=1) + noise).round(2))


@pytest.mark.parametrize(
    ("kind", "count", "runs"),
    [
        *[("factorial", 3, 8), ("factorial", 5, 32), ("fractional", 5, 16), ("fractional", 8, 16)],
        *[("plackett_burman", 7, 12), ("plackett_burman", 11, 12), ("plackett_burman", 12, 16)],
        *[("definitive", 6, 13), ("definitive", 7, 17), ("central_composite", 2, 13)],
        *[("central_composite", 3, 20), ("central_composite", 5, 32), ("box_behnken", 3, 15)],
        *[("box_behnken", 4, 27), ("box_behnken", 6, 54), ("box_behnken", 7, 62)],
    ],
)
def test_a_textbook_design_has_its_size_is_orthogonal_and_is_known_again(kind, count, runs):
    plan = planned(count, kind=kind)
    x = coded(plan)
    assert x.shape == (runs, count)
    assert np.abs(x).max() == 1
    assert x.sum(axis=0) == pytest.approx(0, abs=1e-9)
    assert np.triu(x.T @ x, 1) == pytest.approx(0, abs=1e-9)
    assert plan.runs["y"].isna().all()
    is_regular = (kind, runs) == ("plackett_burman", 16)
    assert cleaned(filled(plan)).design.kind == ("fractional" if is_regular else kind)


@pytest.mark.parametrize(
    ("count", "runs", "expected"), [(4, None, 4), (5, None, 5), (7, 8, 3), (7, None, 4), (6, 32, 6)]
)
def test_a_fraction_has_the_highest_resolution_for_its_size(count, runs, expected):
    assert resolution(coded(planned(count, kind="fractional", runs=runs))) == expected


def test_a_definitive_design_keeps_main_effects_clear_of_all_second_order_terms():
    x = coded(planned(6, kind="definitive"))
    assert x.T @ quadratic(x)[:, 7:] == pytest.approx(0)


@pytest.mark.parametrize("count", [2, 3, 4])
@pytest.mark.parametrize("star_points", ["inside", "outside"])
def test_a_composite_is_rotatable_and_leaves_the_bounds_only_if_asked(count, star_points):
    x = coded(planned(count, kind="central_composite", star_points=star_points))
    assert (x[:, 0] ** 4).sum() == pytest.approx(3 * (x[:, 0] ** 2 * x[:, 1] ** 2).sum(), rel=0.03)
    assert (np.abs(x).max() > 1) == (star_points == "outside")


def test_a_space_filling_design_has_a_run_in_each_slice_of_each_factor():
    x = coded(planned(3, kind="space_filling", runs=10))
    assert (np.sort((x + 1) // 0.2, axis=0) == np.arange(10)[:, None]).all()


def perms(*point):
    return sorted(set(permutations(point)))


# The saturated designs are those of Box and Draper (1974).
BEST_KNOWN = [
    [(-1, -1), *perms(1, -1), (-0.1315, -0.1315), *perms(1, 0.3945)],
    list(product([-1, 0, 1], repeat=2)),
    [(-1, -1, -1), *perms(1, -1, -1), *perms(-1, 0.1925, 0.1925), *perms(-0.2912, 1, 1)],
    [*product([-1, 1], repeat=3), *perms(1, 0, 0), *perms(-1, 0, 0)],
]


@pytest.mark.parametrize("best", BEST_KNOWN, ids=len)
def test_the_optimal_design_comes_within_two_percent_of_the_best_known(best):
    best = np.array(best, float)
    found, best_known = map(
        quadratic, (coded(planned(best.shape[1], kind="optimal", runs=len(best))), best)
    )
    ratio = np.linalg.det(found.T @ found) / np.linalg.det(best_known.T @ best_known)
    assert ratio ** (1 / found.shape[1]) >= 0.98


def test_an_optimal_design_keeps_to_labels_steps_a_mixture_and_a_constraint():
    parts = ["Fe", "Ni", "Co"]
    asked = {
        "bounds": dict.fromkeys(parts, (0, 100)) | {"pH": [3, 9]},
        "steps": dict.fromkeys(parts, 5) | {"pH": 0.5},
        "categories": {"Support": ["Carbon", "Nickel foam"]},
        "constraints": [
            {"terms": dict.fromkeys(parts, 1), "min": 100, "max": 100},
            {"terms": {"Fe": 1, "pH": 5}, "max": 90},
        ],
    }
    plan = redoxlab.design(Y, optimization=asked)
    runs = plan.runs
    assert (plan.kind, len(runs)) == ("optimal", 17)
    assert (runs[parts].sum(axis=1) == 100).all()
    assert (runs["Fe"] + 5 * runs["pH"] <= 90).all()
    assert not (runs[parts] % 5).any(axis=None)
    noise = np.random.default_rng(0).normal(0, 0.1, len(runs))
    runs["y"] = (
        60 - ((runs["Fe"] - 30) ** 2 + (runs["Ni"] - 40) ** 2) / 200 - (runs["pH"] - 6) ** 2 + noise
    )
    trained = Trained(runs, modelling=quick("quadratic", "knn"), optimization=asked)
    best = trained.advice(**asked, swarm={}).frame.iloc[0]
    assert best[[*parts, "pH"]].tolist() == [30, 40, 30, 6]


@pytest.mark.parametrize(
    ("count", "design", "kind", "runs"),
    [
        (1, {}, "optimal", 9),
        (2, {}, "central_composite", 13),
        (3, {}, "box_behnken", 15),
        (3, {"runs": 12}, "optimal", 12),
        (5, {"runs": 40}, "central_composite", 32),
        (8, {}, "definitive", 21),
        (7, {"runs": 11}, "fractional", 11),
    ],
)
def test_with_no_kind_one_is_chosen_for_the_factors_and_the_budget(count, design, kind, runs):
    plan = planned(count, **design)
    assert (plan.kind, len(plan.runs)) == (kind, runs)
    assert "It was chosen since" in repr(plan)


@pytest.mark.parametrize(("runs", "coefficients"), [(14, 11), (16, 11), (17, 14), (24, 14)])
def test_a_design_with_a_label_is_planned_for_the_equation_that_is_fitted(runs, coefficients):
    plan = planned(3, optimization={"categories": {"Anode": ["Pt", "BDD"]}}, runs=runs)
    fit = Trained(filled(plan), modelling=quick("quadratic")).model.targets["y"].equation
    assert len(fit.equation.parts) == coefficients
    assert f"Degrees of freedom: {coefficients} for the equation" in str(plan)


def test_the_order_is_random_by_the_seed_and_within_blocks():
    first, again, other = (planned(4, kind="factorial", blocks=2, seed=seed) for seed in (1, 1, 2))
    assert first.runs.equals(again.runs)
    assert not first.runs.equals(other.runs)
    assert first.runs["Block"].tolist() == [1] * 8 + [2] * 8
    assert quadratic(coded(first))[:8, 1:11].sum(axis=0) == pytest.approx(0)


def test_replicates_centre_points_and_sampling_times():
    runs = planned(3, kind="factorial", replicates=2, centre_points=2, times=[0, 30, 10]).runs
    assert runs.groupby("Run")["Time (min)"].agg(tuple).tolist() == [(0, 10, 30)] * 20
    assert (runs.filter(like="Dose") == 20).all(axis=1).sum() == 4 * 3


def test_curves_from_a_sheet_are_predicted_by_the_equation_of_each_time():
    plan = planned(3, times=[0, 10, 20, 40, 60], blocks=2)
    runs = filled(plan)
    runs["y"] = (runs["y"] + 5 * (runs["Block"] == 2)) * (1 - np.exp(-runs["Time (min)"] / 25))
    trained = Trained(runs, targets={"y": {"kind": "removal"}}, modelling=quick("quadratic", "knn"))
    best = trained.advice(swarm={}).frame.iloc[0]
    assert best.filter(like="Dose").tolist() == pytest.approx([23] * 3, abs=0.4)
    assert best["y low"] < 82.5 * (1 - np.exp(-60 / 25)) < best["y high"]


def test_the_smallest_effect_is_found_four_times_in_five():
    plan = planned(3, kind="factorial", replicates=2, scatter=2)
    size, x = plan.effects.loc[0, "smallest effect"], quadratic(coded(plan))[:, :7]
    y = size / 2 * x[:, [1]] + np.random.default_rng(0).normal(0, 2, (16, 4000))
    slopes, squares = np.linalg.lstsq(x, y)[:2]
    assert np.mean(np.abs(slopes[1]) / np.sqrt(squares / 9 / 16) > 2.262) == pytest.approx(
        0.8, abs=0.02
    )
    assert "7 for the equation, 1 for lack of fit and 8 for pure error" in repr(plan)


def test_aliases_are_named_beforehand():
    a, b, c, d = names(4)
    effects = planned(4, kind="fractional").effects.set_index("term")
    assert effects.loc[f"{a} × {b}", "aliased with"] == f"{c} × {d}"


def test_a_fold_over_frees_the_main_effects():
    first = filled(planned(7, kind="fractional", runs=8))
    both = planned(7, first, add="fold_over")
    assert resolution(coded(both)) == 4
    assert both.runs["Block"].tolist() == [1] * 8 + [2] * 8
    assert both.runs["y"][:8].tolist() == first["y"].tolist()
    assert both.runs["y"][8:].isna().all()
    assert both.runs["Run"].tolist() == list(range(1, 17))


def test_star_points_make_a_composite_as_far_out_as_the_bounds_allow():
    first = filled(planned(3, kind="factorial", centre_points=3))
    assert np.abs(coded(planned(3, first, add="star_points"))).max() == 1
    wider = {"bounds": {name: [0, 40] for name in names(3)}}
    both = planned(3, first, wider, add="star_points")
    assert np.abs(coded(both)).max() == pytest.approx(1.68)
    trained = Trained(filled(both), modelling=quick("quadratic"))
    assert (trained.table.design.kind, trained.target.equation.is_whole) == (
        "central_composite",
        True,
    )


def test_the_best_further_runs_complete_a_quadratic():
    both = planned(3, filled(planned(3, kind="factorial")), add="optimal")
    assert len(both.runs) == 15
    assert Trained(filled(both), modelling=quick("quadratic")).target.equation.is_whole


@pytest.mark.parametrize(
    ("count", "optimization", "design", "message"),
    [
        (0, {}, {}, "needs its factors"),
        (2, {}, {"kind": "box_behnken"}, "takes 3 to 7 numeric factors"),
        (3, {}, {"kind": "central_composite", "runs": 10}, "design.runs allows 10"),
        (4, {}, {"kind": "optimal", "runs": 3}, "takes 5 runs"),
        (
            3,
            {"steps": {names(1)[0]: 20}, "bounds": {n: [0, 20] for n in names(3)}},
            {"kind": "box_behnken"},
            "needs a middle level",
        ),
        (3, {"categories": {"Anode": [*"abc"]}}, {"kind": "fractional"}, "takes two labels"),
        (
            2,
            {"constraints": [{"terms": dict.fromkeys(names(2), 1), "max": 50}]},
            {"kind": "factorial"},
            "would break them",
        ),
        (2, {"categories": {"Run": [*"ab"]}}, {}, "'Run' twice"),
        (2, {}, {"add": "fold_over"}, "give both or neither"),
    ],
)
def test_a_design_that_does_not_suit_says_why(count, optimization, design, message):
    with pytest.raises(StudyError, match=message):
        planned(count, None, optimization, **design)


def test_a_run_sheet_with_chloride_warns_and_text_stays_text(tmp_path):
    asked = {"bounds": {"Current (mA)": [50, 400]}, "categories": {"Salt": ["NaCl", "=A1"]}}
    plan = redoxlab.design("Removal (%)", optimization=asked)
    assert "chlorine gas" in repr(plan)
    assert set(pd.read_csv(plan.save(tmp_path / "runs.csv"))["Salt"]) == {"NaCl", "'=A1"}
    with pytest.raises(StudyError, match="never replaced"):
        plan.save(tmp_path / "runs.csv")


def test_a_name_that_no_sheet_may_have_gets_a_message(tmp_path):
    plan = redoxlab.design("y", optimization={"bounds": {"pH": [3, 9]}}, data={"sheet": "Ti/RuO2"})
    with pytest.raises(redoxlab.StudyError, match="Excel allows no sheet 'Ti/RuO2'"):
        plan.save(tmp_path / "runs.xlsx")
    assert not list(tmp_path.iterdir())
