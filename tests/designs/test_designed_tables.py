"""Designed tables, from the cells to the summary."""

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


def from_a_draft(name):
    file = SHARED.parent / "cases/designs" / f"{name}.csv"
    if not file.exists():
        pytest.skip("../shared/cases is absent")
    draft = draft_study([file], [pd.read_csv(file).columns[-1]], {}, file.parent)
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
    assert not [own for own in by(found["quadratic"]["anova"], "source").index if "Block ×" in own]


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
    """The unreplicated factorial of Montgomery's Design and Analysis of Experiments."""
    frame = pd.DataFrame([own[::-1] for own in product([-1, 1], repeat=4)], columns=[*"ABCD"])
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
    assert [own["model"] for own in found["design"]["orders"]] == [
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
    assert [(own["row"], own["confirmed"]) for own in checked] == [(32, True), (33, False)]


def test_noise_is_refused_and_a_failed_run_is_not():
    frame, generator = box_behnken(), np.random.default_rng(0)
    noisy = (frame.assign(y=generator.normal(50, 5, 30)) for _ in range(10))
    assert sum(Trained(own, modelling=quick("quadratic")).target.predictable for own in noisy) <= 1
    frame.loc[frame["pH"].idxmin(), "y"] = np.nan
    trained = Trained(frame, modelling=quick("quadratic", "knn"))
    assert (trained.table.design.kind, trained.target.predictable) == ("box_behnken", True)


def test_the_compromise_of_a_design_is_the_most_desirable():
    frame = box_behnken().assign(
        z=lambda own: own["j (mA/cm2)"] * own["Time (min)"] / 100 + own["y"] / 50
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
    assert kind_of(scattered(np.add, 20)) is None
    assert cleaned(curves()).design is None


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
