"""The rules in docs/methods.md, in their order there."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from redoxlab.errors import StudyError
from redoxlab.models.search.selection import Selection
from redoxlab.models.training import prepare
from redoxlab.models.validation.metrics import score
from redoxlab.models.validation.splits import each_fold, make_splits
from redoxlab.pipelines.data_processing.inspection import preparation_steps
from redoxlab.report.text.models import level_lines
from redoxlab.study import Validation
from tests.helpers import (
    Trained,
    advise,
    box_behnken,
    cleaned,
    curves,
    quick,
    rows_of,
    scattered,
    selection_among,
    shap_of,
)

REMOVAL = {"y": {"kind": "removal"}}


def gappy_curves():
    frame = curves(30)
    frame.loc[[*range(5), *range(30, 35), *range(60, 65), 140], "pH"] = np.nan
    frame.loc[17, "j [mA/cm2]"] *= 100
    return frame.assign(Run=np.arange(150) // 5)


@pytest.mark.parametrize("rule", ["slips", "three_sigma"])
@pytest.mark.parametrize("given_split", [True, False])
@pytest.mark.slow
def test_1_and_2_the_test_rows_change_neither_preprocessing_nor_the_choice(rule, given_split):
    frame = gappy_curves()
    settings = {"modelling": quick("linear", "knn", "lightgbm"), "cleaning": {"outliers": rule}}
    if given_split:
        frame["Split"] = np.where(frame["Run"] % 5 == 1, "test", "train")
        settings["columns"] = {"split": "Split"}
    before = Trained(frame, **settings)
    test = before.splits.test_rows - 2
    frame.loc[test, ["j [mA/cm2]", "y"]] *= -37
    frame.loc[test, "Salt"] = "KBr"
    after = Trained(frame, **settings)

    def learned(trained):
        rows, cleaning = trained.splits.training_rows, trained.study.cleaning
        return pickle.dumps(prepare(trained.table, "y", rows, cleaning).preprocessor)

    def published(trained):
        scaled = preparation_steps(trained.table, trained.splits, trained.study.cleaning)["scaled"]
        return scaled[scaled["part"] == "train"]

    assert learned(before) == learned(after)
    assert published(before).equals(published(after))
    assert np.array_equal(before.search.out_of_fold, after.search.out_of_fold)
    assert before.comparison.best == after.comparison.best
    assert before.target.assessment == after.target.assessment
    tests = [t.comparison.contenders["linear"].scores["test"].rmse for t in (before, after)]
    assert tests[1] > 10 * tests[0]


def test_1_a_held_out_row_has_no_part_in_predicting_its_fold():
    frame = gappy_curves()
    before = Trained(frame, modelling=quick("knn"))
    _, held_out = next(each_fold(before.splits.fold))
    frame.loc[held_out[0] - 2, ["j [mA/cm2]", "y"]] = [44, 55]
    after = Trained(frame, modelling=quick("knn"))
    others = held_out[1:]
    assert before.search.predictions(0)[others].equals(after.search.predictions(0)[others])
    assert not before.search.predictions(0).equals(after.search.predictions(0))


def test_2_the_headline_is_not_the_luckiest_candidates_score():
    generator = np.random.default_rng(0)
    measured = pd.Series(generator.normal(size=50))
    guesses = generator.normal(size=(2000, 50))  # all worthless: an error of √2 is to be expected
    selection = selection_among(guesses, measured, ["linear"] * 2000)
    luckiest = score(measured, selection.as_fitted(selection.best_of()))
    honest = score(measured, selection.cross_fit(selection.best_of()).predicted)
    assert luckiest.rmse < 1.0
    assert honest.rmse > 1.15


def test_2_the_reported_headline_is_cross_fitted_and_the_final_model_has_every_row():
    trained = Trained(curves(), modelling=quick("linear", "knn", "lightgbm"))
    selection = Selection(trained.search, ["linear", "knn", "lightgbm"])
    cross_fitted = selection.cross_fit(selection.blend_or_equation()).predicted
    assert trained.target.assessment.results["runs"].scores == score(
        trained.search.measured, cross_fitted
    )
    assert trained.search.measured.index.intersection(trained.splits.test_rows).empty
    assert trained.target.training.y.index.equals(trained.table.inputs.index)


@pytest.fixture(scope="module")
def sourced():
    frame = pd.concat([curves(), curves()[:10]], ignore_index=True)  # two curves appear twice
    frame["Paper"] = np.arange(130) // 15
    return cleaned(frame, columns={"source": "Paper"})


@given(seed=st.integers(0, 10_000), by=st.sampled_from(["auto", "runs", "sources"]))
def test_3_runs_and_their_repeats_stay_on_one_side_of_every_split(sourced, seed, by):
    splits = make_splits(sourced, Validation(by=by), seed)
    side = splits.fold.reindex(sourced.inputs.index, fill_value=-1)
    assert (side.groupby(np.arange(130) // 5 % 24).nunique() == 1).all()
    assert by != "sources" or (side.groupby(sourced.source).nunique() == 1).all()
    assert 0.1 < len(splits.test_rows) / 130 < 0.3


def test_3_new_rows_flatter_a_model_that_only_memorises_runs():
    frame = curves(40)
    frame["y"] = np.repeat(np.random.default_rng(0).normal(50, 10, 40), 5) + frame["y"] / 100
    assessment = Trained(frame, modelling=quick("extra_trees")).target.assessment
    assert assessment.level == "runs"
    assert assessment.results["rows"].scores.r2 > 0.6
    assert assessment.results["runs"].scores.r2 < 0.1
    assert not assessment.predictable


def test_3_a_given_split_that_cuts_runs_is_reported():
    frame = curves().assign(Split=["test"] + ["train"] * 119)
    splits = make_splits(cleaned(frame, columns={"split": "Split"}), Validation(), 0)
    assert rows_of(splits.findings, "split_cuts_groups") == list(splits.test_rows) == [2]


def test_4_a_small_table_without_curves_has_ten_folds_and_no_test_rows():
    trained = Trained(scattered(np.add, 30))
    assert (trained.search.splits.count, len(trained.comparison.cross_fitted)) == (10, 30)
    assert Trained(scattered(np.add, 9)).search.splits.count == 9
    assert trained.comparison.contenders["linear"].scores["test"].rmse is None
    assert not Trained(curves(8)).splits.leave_one_out
    assert len(Trained(scattered(np.add, 100)).splits.test_rows) == 20


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (scattered(np.add, 6), "At least 8 training rows"),
        (curves(3), "it has 3 distinct .* needs 4"),
    ],
)
def test_4_a_table_too_small_to_validate_is_refused(frame, message):
    with pytest.raises(StudyError, match=message):
        Trained(frame)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.slow
def test_5_noise_is_not_predictable_and_gets_no_recommendation(seed):
    frame = scattered(lambda a, b: 50, noise=10, seed=seed)
    trained = Trained(frame, modelling=quick("linear", "knn", "lightgbm"))
    assert not trained.target.assessment.predictable
    optima = advise(trained.model, trained.study).frame
    assert optima.empty
    assert list(optima)[:4] == ["objective", "a", "b", "y predicted"]
    predicted = trained.model.predict(trained.table.inputs)
    assert (predicted["y high"] - predicted["y low"]).min() > 25
    assert predicted["y verdict"].str.startswith("This table cannot predict 'y'").all()


@pytest.mark.parametrize(
    ("start", "times", "targets"),
    [
        (0, [0, 10, 20, 40], REMOVAL),
        (0, [0, 60], REMOVAL),
        (0, [0, 20, 60], "y"),
        (150, [0, 60], "y"),
    ],
)
@pytest.mark.slow
def test_5_knowing_where_every_curve_starts_is_no_skill(start, times, targets):
    frame = curves(40).assign(Run=np.arange(200) // 5).query("`Time, min` in @times")
    noise = np.random.default_rng(0).uniform(40, 90, len(frame))
    frame = frame.assign(y=np.where(frame["Time, min"] > 0, noise, start))
    settings = {"modelling": quick("linear", "lightgbm"), "columns": {"run": "Run"}}
    target = Trained(frame, targets=targets, **settings).target
    assert target.assessment.headline.scores.r2 > 0.6
    assert target.assessment.headline.r2_after_the_start < 0.1
    assert target.verdict.endswith("beyond knowing where every curve starts.")


def test_5_intervals_cover_about_nine_new_rows_in_ten():
    model = Trained(scattered(np.add, 400, noise=1)).model
    new = scattered(np.add, 2000, noise=1, seed=1)
    predicted = model.predict(new)
    assert 0.86 < new["y"].between(predicted["y low"], predicted["y high"]).mean() < 0.95


def test_6_a_slip_is_not_trained_on_but_is_scored_however_large_its_residual():
    frame = curves().assign(Split=["train"] * 100 + ["test"] * 20)
    frame.loc[[8, 113], "y"] = [8500, 9100]
    trained = Trained(frame, columns={"split": "Split"})
    assert not {10, 115} & set(trained.target.training.y.index)
    contender, assessment = trained.comparison.contenders["linear"], trained.target.assessment
    assert [len(predicted) for predicted in contender.predictions.values()] == [100, 100, 20]
    assert min(scores.rmse for scores in contender.scores.values()) > 700
    assert assessment.headline.scores.rmse > 700
    assert (assessment.impossible_rows, assessment.with_impossible_rows) == (0, None)


@pytest.mark.parametrize("rule", ["slips", "none"])
def test_6_an_impossible_row_leaves_the_scores_and_the_score_with_it_stands_beside(rule):
    frame = curves().assign(Split=["train"] * 100 + ["test"] * 20)
    frame.loc[[8, 113], "y"] = 850
    trained = Trained(
        frame, targets=REMOVAL, columns={"split": "Split"}, cleaning={"outliers": rule}
    )
    contender, assessment = trained.comparison.contenders["linear"], trained.target.assessment
    counts = [len(predicted) for predicted in contender.predictions.values()]
    if rule == "none":
        assert (counts, assessment.impossible_rows) == ([100, 100, 20], 0)
        return
    assert (counts, assessment.impossible_rows) == ([99, 99, 19], 1)
    assert assessment.headline.scores.rmse < 10 < 70 < assessment.with_impossible_rows.rmse
    assert level_lines(trained.target)[1].startswith("That leaves out 1 physically impossible row.")


def test_7_every_dropped_row_and_changed_cell_is_a_finding():
    frame = curves().astype(object)
    frame.loc[3, "y"], frame.loc[11, "pH"], frame.loc[21, "pH"] = None, "n.d.", 70
    frame.loc[30, "Salt"] = "nacl"
    trained = Trained(pd.concat([frame[:42], frame[41:]]))
    findings = trained.table.findings + trained.target.training.outliers
    assert {finding.kind: finding.rows for finding in findings if finding.rows} == {
        "no_target": (5,),
        "not_a_number": (13,),
        "filled_from_run": (13,),
        "impossible": (23,),
        "drift": (23,),
        "merged_spelling": (32,),
        "duplicate_dropped": (44,),
    }
    assert set(range(2, 123)) - set(trained.target.training.y.index) == {5, 23, 44}


def test_8_predictions_stay_within_the_physical_range():
    trained = Trained(curves().rename(columns={"y": "Removal (%)"}), targets="Removal (%)")
    extremes = trained.table.inputs[:2].assign(**{"Time, min": [-500.0, 500.0]})
    assert list(trained.model.predict(extremes)["Removal (%) predicted"]) == [0, 100]


def test_8_a_recommendation_stays_near_the_data():
    frame = scattered(np.add, 300)
    trained = Trained(frame[frame["a"] + frame["b"] < 10])  # the best corner was never measured
    optimum = advise(trained.model, trained.study).frame.iloc[0]
    assert optimum["in_domain"]
    assert 9.5 < optimum["a"] + optimum["b"] < 14


@pytest.mark.slow
def test_9_the_same_seed_gives_the_same_numbers_whatever_the_workers():
    def numbers(workers, seed):
        modelling = quick("xgboost", "catboost", "lightgbm", "knn", "random_forest")
        trained = Trained(
            gappy_curves(), modelling=modelling, compute={"workers": workers}, seed=seed
        )
        return (
            trained.search.out_of_fold.tolist(),
            trained.target.assessment,
            advise(trained.model, trained.study).frame.to_csv(),
            shap_of(trained.target, 20, seed).values.to_csv(),
        )

    assert numbers(1, seed=3) == numbers(2, seed=3) != numbers(1, seed=4)


def test_15_a_fresh_column_beside_a_design_is_not_searched_until_the_user_says_so():
    frame = box_behnken().assign(Zeta=np.random.default_rng(0).uniform(-40, -5, 30).round(1))
    asked = cleaned(frame).schema["Zeta"]
    assert (asked.is_input, asked.question.severity) == (False, "question")
    assert cleaned(frame, optimization={"free": "Zeta"}).schema["Zeta"].role == "setting"


def test_16_numbers_beside_the_readings_are_used_explained_or_asked_about():
    table = "a,y\n1,4\n2,7\n3,5\n\nconc,abs\n1,0.1\n2,0.2\n\nfoo,bar\n8,9\n6,5\n"
    said = {f.kind: f.message for f in cleaned(table).findings}
    assert ("A7:B8" in said["other_table"], "A11:B12" in said["unused_cells"]) == (True, True)


@pytest.mark.parametrize(("rows", "least", "most"), [(15, 0.7, 1), (3000, 0, 0.1)])
def test_18_the_standard_blend_stands_until_the_evidence_is_clear(rows, least, most):
    errors = np.random.default_rng(0).normal(size=rows)
    guesses = np.outer([1.1, 1], errors)  # the rival is a tenth better in every row
    selection = selection_among(guesses, np.zeros(rows), ["standard", "rival"], ["standard"])
    assert least <= selection.blend(np.ones(rows, bool)).get(0, 0) <= most


@pytest.mark.slow
def test_18_an_equation_that_is_plainly_right_wins_among_the_whole_zoo():
    def truth(a, b):
        return 90 - (a - 3) ** 2 - (b - 7) ** 2 + a * b / 2

    # On 24 training rows, a blend around a quadratic trend now and then leads by luck.
    frames = (scattered(truth, 30, noise=1, seed=seed) for seed in range(4))
    winners = [Trained(frame, modelling={}).comparison.best.model for frame in frames]
    assert winners.count("quadratic") >= 3
