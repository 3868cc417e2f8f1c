"""Tests designed tables, from the cells to the summary."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import redoxlab
from redoxlab.designs.recognition.recognise import recognise
from redoxlab.project.new_study import draft_study
from redoxlab.project.yaml_text import load_yaml
from tests.helpers import (
    BOX,
    SHARED,
    Trained,
    box_behnken,
    box_truth,
    cleaned,
    curves,
    quick,
    scattered,
)

FAST = {"modelling": quick("quadratic", "linear", "knn"), "compute": {"workers": 1}}
MOST = {"y": {"goal": "maximize"}}


def analysed(frame, targets=MOST, **settings):
    result = redoxlab.analyse(frame, targets, **FAST | settings)
    return result, next(iter(result.summary["targets"].values()))


def from_a_draft(name, target=None):
    file = next((SHARED.parent / "cases/designs").glob(f"{name}.*"), None)
    if file is None:
        pytest.skip("../shared/cases is absent")
    draft = draft_study([file], [target or pd.read_csv(file).columns[-1]], {}, file.parent)
    settings = load_yaml(draft.text)
    del settings["data"]
    return analysed(file, settings.pop("targets"), **settings)


def by(records, key):
    return pd.DataFrame(records).set_index(key)


def test_the_textbook_composite_in_two_blocks_gives_the_figures_of_rsm():
    result, found = from_a_draft("chemical_reaction")
    full = found["quadratic"]
    assert [round(full[n], 4) for n in ("r2", "adjusted_r2", "lack_of_fit_p")] == [
        0.9981,
        0.9964,
        0.6851,
    ]
    assert full["stationary_point"] == pytest.approx(
        {"Time (min)": 86.86, "Temp (C)": 176.67}, abs=0.005
    )
    assert full["stationary"]["kind"] == "maximum"
    assert full["coding"]["Time (min)"] == [80, 90]
    assert result.optima.loc[0, ["Time (min)", "Temp (C)"]].tolist() == [86.9, 176.7]
    assert "Block" not in result.optima
    assert result.optima.loc[0, "gain"] > 0


@pytest.mark.parametrize(
    ("name", "runs", "best"),
    [
        ("composite_with_time", 13, {"Time (min)": 44, "pH": 6.35}),
        ("composite_in_blocks", 14, {"Dose (g/L)": 4.4, "pH": 6.35}),
        ("composite_in_numbered_blocks", 20, {"Dose (g/L)": 4.4, "pH": 6.35, "Gap (cm)": 3}),
    ],
)
def test_a_composite_gets_the_optimum_of_its_equation(name, runs, best):
    result, found = from_a_draft(name)
    assert result.summary["runs"]["count"] == runs
    assert result.optima.loc[0, list(best)].to_dict() == pytest.approx(best, abs=0.11)
    assert not [
        source for source in by(found["quadratic"]["anova"], "source").index if "Block ×" in source
    ]


@pytest.mark.slow
def test_curves_in_a_design_are_tested_by_one_value_each():
    anova = by(from_a_draft("curves_with_logged_voltage")[1]["quadratic"]["anova"], "source")
    assert anova.loc["Total", "df"] == 29
    assert anova.loc[["NaCl (mM)", "Current density (mA/cm2)"], "F"].min() > 100


def test_a_half_factorial_gets_effects_aliases_and_a_curvature_test():
    result, found = from_a_draft("half_factorial")
    effects = by(found["design"]["effects"], "term")
    assert effects.loc["pH", "effect"] == pytest.approx(29.5 - 61.225)
    assert effects.loc["Current density (mA/cm2) × pH", "aliased with"] == "NaCl (mM) × C0 (mg/L)"
    assert found["design"]["curvature_p"] < 1e-4
    assert found["quadratic"] is None
    assert set(result.optima["pH"]) <= {3, 6, 9}
    widths = result.optima["Removal (%) high"] - result.optima["Removal (%) low"]
    assert widths[result.optima["repeat_row"].isna()].min() > 2 * widths.min()


def test_one_factor_at_a_time_vouches_for_no_combination():
    result, found = from_a_draft("one_factor_at_a_time")
    assert (found["design"]["kind"], found["predictable"]) == ("one_at_a_time", True)
    usual = {"Current density (mA/cm2)": 15, "pH": 6, "NaCl (mM)": 25, "C0 (mg/L)": 30}
    assert (result.optima[list(usual)] != pd.Series(usual)).sum(axis=1).max() == 1
    both = result.model.predict(pd.DataFrame([usual | {"pH": 5, "NaCl (mM)": 30}]))
    assert both.loc[0, "domain_note"] == "no run changed more than one factor at a time"


@pytest.fixture(scope="module")
def filtration():
    """Returns the unreplicated factorial of Montgomery's Design and Analysis of Experiments."""
    frame = pd.DataFrame([corner[::-1] for corner in product([-1, 1], repeat=4)], columns=[*"ABCD"])
    return frame.assign(y=[45, 71, 48, 65, 68, 60, 80, 65, 43, 100, 45, 104, 75, 86, 70, 96])


def test_lenths_method_finds_the_textbooks_effects(filtration, tmp_path):
    result, found = analysed(filtration)
    effects = by(found["design"]["effects"], "term")
    active = {"A": 21.625, "A × C": -18.125, "A × D": 16.625, "D": 14.625, "C": 9.875}
    assert effects.loc[effects["p"] < 0.05, "effect"].to_dict() == pytest.approx(active)
    assert effects.loc["A", "high"] - 21.625 == pytest.approx(2.571 * 2.625, abs=0.01)
    assert result.optima.loc[0, [*"ACD"]].tolist() == [1, -1, 1]
    assert found["design"]["path"][0] == pytest.approx({"A": 1, "C": 0.46, "D": 0.68})
    page = result.save_report(tmp_path / "report.html").read_text("utf-8")
    assert page.index("Half-normal plot") < page.index('id="conditions"')


def test_a_block_shifts_no_effect_and_no_score(filtration):
    block = filtration[[*"ABCD"]].prod(axis=1).map({1: "Day 1", -1: "Day 2"})
    shifted = filtration.assign(Lot=block, y=filtration["y"] + 30 * (block == "Day 2"))
    effects = by(analysed(shifted, columns={"block": "Lot"})[1]["design"]["effects"], "term")
    assert effects.loc["A", "effect"] == pytest.approx(21.625)
    assert "A × B × C × D" not in effects.index


def test_the_reduced_equation_keeps_its_hierarchy_and_does_not_flatter():
    found = analysed(box_behnken())[1]
    terms = set(by(found["reduced"]["coefficients"], "term").index)
    assert {"pH × j (mA/cm2)", "Salt (g/L) × Time (min)", *BOX} <= terms
    assert len(terms) < len(found["quadratic"]["coefficients"])
    assert [order["model"] for order in found["design"]["orders"]] == [
        "Linear",
        "Two-factor",
        "Quadratic",
    ]
    noise = box_behnken().assign(y=np.random.default_rng(3).normal(50, 5, 30))
    assert analysed(noise)[1]["reduced"]["predicted_r2"] < 0


def test_box_cox_finds_a_logarithm_and_leaves_a_plain_result_alone():
    frame = box_behnken()
    assert analysed(frame)[1]["design"]["box_cox"]["suggested"] == 1
    assert (
        analysed(frame.assign(y=np.exp(frame["y"] / 10)))[1]["design"]["box_cox"]["suggested"] == 0
    )


def test_a_saddle_is_called_one():
    frame = box_behnken()
    frame["y"] += 3 * (frame["pH"] - 6) ** 2
    assert analysed(frame)[1]["quadratic"]["stationary"]["kind"] == "saddle"


def test_rows_below_the_design_are_checked_against_its_interval():
    frame = box_behnken()
    best = analysed(frame)[0].optima[list(BOX)]
    later = pd.concat([best] * 2).assign(y=box_truth(best)[0] + np.array([0.3, -9]))
    checked = analysed(pd.concat([frame, later]))[1]["design"]["confirmation"]
    assert [(run["row"], run["confirmed"]) for run in checked] == [(32, True), (33, False)]


def test_noise_is_refused_and_a_failed_run_is_not():
    frame, generator = box_behnken(), np.random.default_rng(0)
    noisy = (frame.assign(y=generator.normal(50, 5, 30)) for _ in range(10))
    assert (
        sum(Trained(table, modelling=quick("quadratic")).target.predictable for table in noisy) <= 1
    )
    frame.loc[frame["pH"].idxmin(), "y"] = np.nan
    trained = Trained(frame, modelling=quick("quadratic", "knn"))
    assert (trained.table.design.kind, trained.target.predictable) == ("box_behnken", True)


def test_a_run_with_a_blank_setting_is_left_out_of_a_design():
    frame = box_behnken()
    row = frame["pH"].idxmin()
    result, found = analysed(frame.assign(pH=frame["pH"].drop(row)))
    assert found["quadratic"]["r2"] == analysed(frame.drop(row))[1]["quadratic"]["r2"] > 0.95
    assert [f["rows"] for f in result.summary["findings"] if f["kind"] == "no_setting"] == [
        [row + 2]
    ]


def test_the_compromise_of_a_design_is_the_most_desirable():
    frame = box_behnken().assign(
        z=lambda runs: runs["j (mA/cm2)"] * runs["Time (min)"] / 100 + runs["y"] / 50
    )
    result = analysed(frame, MOST | {"z": {"goal": "minimize"}})[0]
    front = result.pareto
    high = ((front["y predicted"] - frame["y"].min()) / np.ptp(frame["y"])).clip(0, 1)
    low = ((frame["z"].max() - front["z predicted"]) / np.ptp(frame["z"])).clip(0, 1)
    assert front["desirability"].tolist() == pytest.approx(np.sqrt(high * low).tolist())
    assert front["desirability"].idxmax() == front["compromise"].idxmax()
    strict = result.recommend(desirability={"y": {"worst": 88, "importance": 5}}).pareto
    assert strict.loc[strict["compromise"], "y predicted"].iloc[0] > 88.4
    with pytest.raises(redoxlab.StudyError, match=r"best \(1\) must be above worst"):
        result.recommend(desirability={"y": {"best": 1}})


def kind_of(frame, **settings):
    design = cleaned(frame.assign(y=np.arange(len(frame)) % 7 + 0.5), **settings).design
    return design and design.kind


def test_other_designs_are_recognised_and_other_tables_are_not():
    l9 = [(a, b, (a + b) % 3, (a + 2 * b) % 3) for a, b in product(range(3), repeat=2)]
    assert kind_of(pd.DataFrame(l9, columns=[*"abcd"]) * 10 + 5) == "orthogonal_array"
    hexagon = [(7, 20), (3, 20), (6, 28.7), (4, 28.7), (6, 11.3), (4, 11.3), *[(5, 20)] * 3]
    assert kind_of(pd.DataFrame(hexagon, columns=["pH", "j (mA/cm2)"])) == "balanced"
    assert recognise(pd.DataFrame([(10.0**ph, j) for ph, j in hexagon], columns=["a", "b"]))
    assert kind_of(scattered(np.add, 20)) is None
    assert cleaned(curves()).design is None


def test_runs_that_crowd_towards_one_end_are_no_design():
    campaign = [(1, 1), (1, 5), (5, 1), (2, 3), (4, 5), (5, 4), (5, 2), (3, 5), (4, 4)]
    campaign += [(5, 5)] * 3 + [(5, 3), (5, 4), (4, 5)]
    assert recognise(pd.DataFrame(campaign, columns=["a", "b"], dtype=float)) is None


def test_three_times_at_each_setting_are_curves_only_if_they_follow_each_other():
    grid = product([3, 6, 9], [5, 15, 25], [20, 40, 60])
    frame = pd.DataFrame(grid, columns=["pH", "j (mA/cm2)", "Time (min)"])
    frame["y"] = frame.sum(axis=1)
    assert cleaned(frame).runs.curves
    assert not cleaned(frame, validation={"by": "rows"}).runs.curves
    assert not cleaned(frame.sample(frac=1, random_state=0)).runs.curves


def test_a_screen_of_many_labels_in_unequal_numbers_is_no_design():
    generator = np.random.default_rng(0)
    corners = pd.DataFrame(list(product([1.0, 2.0, 3.0], repeat=2)) * 2, columns=["a", "b"])
    assert recognise(corners.assign(Ligand=generator.choice(list("ABCDEFGH"), 18))) is None
    assert recognise(corners.assign(Ligand=list("AB") * 9))


def test_runs_added_without_a_number_do_not_continue_the_last_one():
    runs = box_behnken()
    runs.insert(0, "Run", range(1, len(runs) + 1))
    added = pd.concat([runs[:1]] * 3).assign(Run=None, pH=4.4, y=[70.0, 71.0, 72.0])
    table = cleaned(pd.concat([runs, added]))
    assert len(table.design.further) == 3
    assert table.runs.number.is_unique
    assert "filled_down" not in {finding.kind for finding in table.findings}


def test_runs_that_confirm_a_corner_leave_its_interaction_in_place():
    result, found = from_a_draft("factorial_with_confirmation")
    effects = by(found["design"]["effects"], "term")
    assert effects.loc["Dose × Gap", "effect"] == pytest.approx(-11.95, abs=0.05)
    assert round(found["reduced"]["r2"], 3) == 0.998
    assert [run["confirmed"] for run in found["design"]["confirmation"]] == [True] * 3
    assert result.optima.loc[0, ["Dose", "Gap"]].tolist() == [20, 10]


def test_a_pair_that_the_blocks_partly_hide_is_fitted_and_named():
    found = from_a_draft("factorial5_as_planned")[1]
    assert found["reduced"]["r2"] > 0.99
    assert "Dose × Flow" in found["design"]["hidden_by_blocks"]


def test_a_sorted_design_with_a_second_round_is_still_a_design():
    found = from_a_draft("sorted_with_second_round", "Removal (%)")[1]["design"]
    assert found["kind"] == "box_behnken"
    assert [run["row"] for run in found["confirmation"]] == [6, 10, 15, 20, 21]


def test_a_screening_proposes_runs_that_may_beat_its_best():
    runs = from_a_draft("screening_of_seven", "Removal (%)")[0].next_experiments
    assert (runs["Removal (%) high"] > 85.6).sum() >= 3


L9 = pd.DataFrame(
    [(a, b, (a + b) % 3, (a + 2 * b) % 3) for a, b in product(range(3), repeat=2)],
    columns=["pH", "Dose (g/L)", "Gap (cm)", "Speed (rpm)"],
) * [3, 2, 1, 100] + [4, 1, 1, 200]


def l9_truth(rows):
    return (
        70
        - 1.2 * (rows["pH"] - 7) ** 2
        + 3 * rows["Dose (g/L)"]
        - 2 * rows["Gap (cm)"]
        + rows["Speed (rpm)"] / 100
    )


def test_a_saturated_array_gets_level_means_and_a_run_to_confirm(tmp_path):
    frame = L9.assign(y=l9_truth(L9))
    result, found = analysed(frame)
    design, factors = found["design"], by(found["design"]["factors"], "factor")
    assert (design["saturated"], design["significant"]) == (True, None)
    assert factors["range"].tolist() == pytest.approx([10.8, 12, 4, 2])
    assert factors["rank"].tolist() == [2, 1, 3, 4]
    assert factors["share (%)"].sum() == pytest.approx(100)
    means = [line["mean"] for line in design["level_means"] if line["factor"] == "pH"]
    assert means == pytest.approx(frame.groupby("pH")["y"].mean().tolist())
    assert result.optima.loc[0, list(L9)].tolist() == [7, 5, 1, 400]
    assert design["additive_optimum"] == result.optima.loc[0, "y predicted"] == pytest.approx(87)
    assert result.optima.loc[0, "y low"] < frame["y"].mean()
    assert all(line["p"] is None for line in design["effects"])
    page = result.save_report(tmp_path / "report.html").read_text("utf-8")
    assert "a run to confirm" in page
    assert "no larger than" not in page


def test_three_runs_to_confirm_give_a_saturated_array_its_test():
    frame = pd.concat([L9, *[pd.DataFrame([[7, 5, 1, 400]], columns=L9.columns)] * 3])
    frame["y"] = l9_truth(frame) + np.random.default_rng(0).normal(0, 0.3, 12)
    result, found = analysed(frame)
    assert (found["design"]["kind"], found["design"]["significant"]) == ("orthogonal_array", True)
    assert result.optima.loc[0, "y high"] - result.optima.loc[0, "y low"] < 4


@pytest.mark.parametrize(
    ("goal", "ratio"),
    [
        ("maximize", lambda y: -10 * np.log10((1 / y**2).mean())),
        ("minimize", lambda y: -10 * np.log10((y**2).mean())),
        (75, lambda y: 10 * np.log10(y.mean() ** 2 / y.var())),
    ],
)
def test_repeats_give_taguchis_ratios(goal, ratio):
    frame = pd.concat([L9] * 3, ignore_index=True)
    frame["y"] = l9_truth(frame) + np.random.default_rng(0).normal(0, 1, 27)
    lines = analysed(frame, {"y": {"goal": goal}})[1]["design"]["level_means"]
    expected = frame.groupby(list(L9))["y"].apply(ratio).groupby("pH").mean()
    assert [n["S/N (dB)"] for n in lines if n["factor"] == "pH"] == pytest.approx(expected.tolist())


def test_a_centroid_design_gets_scheffes_special_cubic(tmp_path):
    result, found = from_a_draft("simplex_centroid")
    cubic = found["quadratic"]
    assert (round(cubic["r2"], 3), round(cubic["predicted_r2"], 3)) == (0.995, 0.958)
    assert [line["model"] for line in found["design"]["orders"]] == [
        "Linear",
        "Quadratic",
        "Special cubic",
    ]
    pure = by(cubic["coefficients"], "term").loc["RuO2 (%)"]
    assert (pure["coded"], 100 * pure["actual"]) == pytest.approx((51.88, 51.88), abs=0.01)
    assert result.optima.loc[0, ["RuO2 (%)", "IrO2 (%)", "SnO2 (%)"]].sum() == pytest.approx(100)
    assert "Ternary contours" in result.save_report(tmp_path / "report.html").read_text("utf-8")


def test_a_mixture_with_lower_bounds_prints_the_equation_that_predicts():
    bounds = {"a (%)": [10, 100], "b (%)": [20, 100], "c (%)": [5, 100]}
    runs = redoxlab.design(
        "y", optimization={"bounds": bounds}, design={"kind": "simplex_centroid"}
    ).runs
    a, b, c = runs[list(bounds)].to_numpy().T
    runs["y"] = (
        0.5 * a
        + 0.2 * b
        + 0.3 * c
        + 0.02 * a * b
        + np.random.default_rng(0).normal(0, 1e-4, len(a))
    )
    actual = by(analysed(runs)[1]["quadratic"]["coefficients"], "symbol")["actual"]
    assert actual[["x1", "x2", "x3", "x1 x2"]].tolist() == pytest.approx(
        [0.5, 0.2, 0.3, 0.02], abs=1e-3
    )


def test_an_equation_that_plainly_lacks_fit_prints_no_p_value():
    frame = box_behnken()
    frame["y"] += 2 * (frame["pH"] - 6) ** 2 * (frame["Salt (g/L)"] - 1.5)
    found = analysed(frame)[1]
    tested = by(found["quadratic"]["anova"], "source")["p"].dropna()
    assert (list(tested.index), found["quadratic"]["p"]) == (["Lack of fit"], None)
    assert all(line["p"] is None for line in found["design"]["orders"])


def with_a_final_ph():
    frame = box_behnken()
    return frame.assign(z=0.6 * frame["pH"] + frame["Time (min)"] / 20 + frame["y"] / 500)


@pytest.mark.parametrize("aim", [0, 7])
def test_a_goal_may_be_a_value(aim):
    frame = with_a_final_ph().assign(z=lambda rows: rows["z"] - 7 + aim)
    result = analysed(frame, {"y": {"goal": "none"}, "z": {"goal": aim}})[0]
    assert result.optima.loc[0, "z predicted"] == pytest.approx(aim, abs=0.02)
    assert result.optima.loc[0, "best_measured"] == pytest.approx(
        frame["z"][(frame["z"] - aim).abs().idxmin()]
    )
    assert result.summary["optimization"]["objectives"]["z"]["goal"] == aim


def test_the_desirability_of_a_value_falls_to_either_side():
    asked = {"desirability": {"z": {"worst": [4, 5.5]}}}
    result = analysed(with_a_final_ph(), MOST | {"z": {"goal": 5}}, optimization=asked)[0]
    front, y = result.pareto, with_a_final_ph()["y"]
    high = ((front["y predicted"] - y.min()) / np.ptp(y)).clip(0, 1)
    near = np.interp(front["z predicted"], [4, 5, 5.5], [0, 1, 0])
    assert front["desirability"].tolist() == pytest.approx(np.sqrt(high * near).tolist())
    assert front.loc[front["compromise"], "z predicted"].iloc[0] == pytest.approx(5, abs=0.1)
    with pytest.raises(redoxlab.StudyError, match="lies between the worst"):
        result.recommend(desirability={"z": {"worst": [6, 8]}})


def an_l9():
    plan = redoxlab.design(
        "y",
        optimization={"bounds": {name: [1, 3] for name in "abcd"}},
        design={"kind": "orthogonal_array"},
    )
    runs = plan.runs[list("abcd")].astype(float)
    return runs.assign(y=50 + 8 * runs["a"] - 3 * runs["b"] ** 2 + runs["c"] + 0.4 * runs["d"])


def test_a_saturated_array_shows_no_score_on_any_page(tmp_path):
    result, found = analysed(an_l9())
    assert found["design"]["saturated"]
    page = result.save_report(tmp_path / "report.html").read_text("utf-8")
    assert "The bold line is the headline" not in page
    assert "Its RMSE was" not in result.summary["methods"]


def test_a_saturated_array_that_lost_a_run_recommends_nothing():
    assert analysed(an_l9()[1:])[0].optima.empty


def test_levels_a_decade_apart_are_coded_by_their_logarithm():
    grid = pd.DataFrame([*product([0.1, 1, 10], [3, 5, 7])] * 2, columns=["Dose (g/L)", "pH"])
    truth = 80 - 20 * (np.log10(grid["Dose (g/L)"]) - 0.3) ** 2 - (grid["pH"] - 5) ** 2
    result, found = analysed(grid.assign(y=truth + np.random.default_rng(0).normal(0, 0.1, 18)))
    assert found["quadratic"]["coding"]["log₁₀ of Dose (g/L)"] == pytest.approx([-1, 1])
    assert result.optima["Dose (g/L)"][0] == pytest.approx(2, rel=0.1)


@pytest.mark.parametrize("levels", [(4, 3), (4, 4), (3, 3)])
def test_runs_scattered_over_a_few_levels_are_no_composite_design(levels):
    generator, kinds = np.random.default_rng(0), []
    for count in range(12, 30):
        runs = {
            f"x{n}": 5.0 * generator.integers(1, top + 1, count) for n, top in enumerate(levels)
        }
        design = recognise(pd.DataFrame(runs | {"Salt": generator.choice(["a", "b"], count)}))
        kinds.append(design and design.kind)
    assert "central_composite" not in kinds
