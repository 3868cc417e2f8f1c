import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from redoxlab.explain.dependence import dependence_curves
from redoxlab.explain.shap_values import attribute
from redoxlab.models.blend import Blend, fit_choice
from redoxlab.models.recipe import Recipe
from redoxlab.models.search.selection import Selection, stack_a_few
from redoxlab.models.search.tuning import Search
from redoxlab.models.validation.metrics import score
from tests.helpers import Trained, quick, scattered

MODELLING = quick("linear", "knn", "lightgbm")
FRAME = scattered(lambda a, b: 3 * a + 16 * (b > 5), 120, noise=3)


@pytest.fixture(scope="module")
def trained():
    trained = Trained(FRAME, modelling=MODELLING)
    assert isinstance(trained.comparison.best, Blend)
    return trained


def selection_among(guesses, measured, names=None):
    rows, names = pd.Series(range(len(measured))), names or [f"m{n}" for n in range(len(guesses))]
    search = Search(pd.Series(measured), [Recipe(name, {}, 0) for name in names], guesses)
    return Selection(search, rows % 5, rows, names)


def test_the_weights_are_those_of_a_constrained_least_squares_fit():
    errors = np.random.default_rng(0).normal(size=(3, 200)) * [[1], [1.3], [2]]
    ridge = 0.03 * (errors[0] ** 2).mean()
    expected = minimize(
        lambda w: np.mean((w @ errors) ** 2) + ridge * w @ w,
        np.ones(3) / 3,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
    )
    assert stack_a_few(errors) == pytest.approx(dict(enumerate(expected.x)), abs=1e-3)


def test_a_blend_has_a_few_members_and_none_that_only_adds_error():
    errors = np.random.default_rng(0).normal(size=(12, 500))
    errors[0] = 3 * errors[1:].sum(axis=0)
    weights = stack_a_few(errors)
    assert (len(weights), sum(weights.values())) == (6, pytest.approx(1))
    assert 0 not in weights
    assert stack_a_few(errors * (np.arange(12) != 7)[:, None]) == {7: 1}


def test_a_folds_results_have_no_part_in_the_weights_that_predict_it():
    generator = np.random.default_rng(0)
    measured = generator.normal(size=40)
    guesses = measured + generator.normal(size=(8, 40))
    changed = np.where(np.arange(40) % 5 == 0, guesses[3], measured)
    for rule in ("blend", "better_of_both"):
        selections = [selection_among(guesses, y) for y in (measured, changed)]
        before, after = (s.cross_fit(getattr(s, rule)) for s in selections)
        assert before[0].choice == after[0].choice
        assert before[1].choice != after[1].choice


def test_one_wild_row_does_not_decide_the_weights():
    generator = np.random.default_rng(0)
    guesses = generator.normal(size=(3, 100)) * [[1], [3], [3]]
    guesses[:, 0] = [200, 120, 190]
    selection = selection_among(guesses, np.zeros(100))
    assert selection.choose(selection.blend).members[0].model == "m0"


def test_its_reported_score_is_not_the_one_that_its_weights_were_fitted_on(trained):
    blend, contenders = trained.comparison.best, trained.comparison.contenders
    members = zip(blend.members, blend.weights, strict=True)
    fitted_on = sum(w * contenders[member.model].predictions["cv"] for member, w in members)
    assert contenders["blend"].scores["cv"].rmse > score(trained.search.measured, fitted_on).rmse


def test_it_predicts_the_weighted_mean_of_its_members(trained):
    blend, target = trained.comparison.best, trained.target
    members = [fit_choice(recipe, target.training).predict(FRAME) for recipe in blend.members]
    assert target.predictor.value(FRAME) == pytest.approx(np.average(members, 0, blend.weights))


def test_shap_and_dependence_explain_the_blend_itself(trained):
    target = trained.target
    attribution = attribute(target, 25, seed=0)
    total = attribution.base + attribution.values.sum(axis=1)
    assert total.to_numpy() == pytest.approx(target.predictor.value(attribution.rows))
    assert (attribution.method, len(attribution.rows)) == ("permutation SHAP", 25)
    assert attribute(target, 25, seed=0).values.equals(attribution.values)
    curve = dependence_curves(target, ["b"], 0)["b"].mean
    rows = target.training.inputs.sample(100, random_state=0)
    assert curve.iloc[0] == pytest.approx(
        target.predictor.value(rows.assign(b=curve.index[0])).mean()
    )


def test_it_can_be_turned_off_and_needs_two_models():
    for modelling in (MODELLING | {"blend": False}, quick("lightgbm")):
        assert "blend" not in Trained(FRAME, modelling=modelling).comparison.contenders


def test_a_model_that_is_right_is_not_diluted():
    trained = Trained(scattered(np.add), modelling=MODELLING)
    assert trained.comparison.best.model == "linear"


@pytest.mark.parametrize(("leader", "chosen"), [("knn", "blend"), ("quadratic", "quadratic")])
def test_a_tie_goes_to_the_blend_unless_the_best_model_is_an_equation(leader, chosen):
    generator = np.random.default_rng(0)
    guesses = generator.normal(size=30) + generator.normal(size=(2, 30)) * 0.1
    guesses *= [[1], [1.001]] / np.linalg.norm(guesses, axis=1, keepdims=True)
    selection = selection_among(guesses, np.zeros(30), [leader, "svr"])
    assert selection.choose(selection.better_of_both).model == chosen


@pytest.mark.parametrize(
    ("rivals_error", "own_error", "chosen"),
    [(0.07, 0.1, "quadratic"), (0.02, 0.1, "other"), (0.35, 0.5, "other")],
)
def test_a_small_table_keeps_a_good_equation_unless_a_rival_is_much_better(
    rivals_error, own_error, chosen
):
    measured, noise = np.random.default_rng(0).normal(size=(2, 30))
    guesses = measured + np.outer([rivals_error, own_error], noise)
    selection = selection_among(guesses, measured, ["other", "quadratic"])
    assert selection.choose(selection.for_few_rows).model == chosen
