import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from redoxlab.explain.dependence import dependence_curves
from redoxlab.models.blend import Blend, fit_choice
from redoxlab.models.search.selection import stack
from redoxlab.models.validation.metrics import score
from tests.helpers import Trained, quick, scattered, selection_among, shap_of

MODELLING = quick("linear", "knn", "lightgbm")
FRAME = scattered(lambda a, b: 3 * a + 16 * (b > 5), 120, noise=3)


@pytest.fixture(scope="module")
def trained():
    trained = Trained(FRAME, modelling=MODELLING)
    assert isinstance(trained.comparison.best, Blend)
    return trained


def test_the_weights_are_those_of_a_penalised_least_squares_fit():
    errors = np.random.default_rng(0).normal(size=(3, 200)) * [[1], [1.3], [2]]
    prior, penalty = np.array([0, 0.25, 0.75]), 16 / 50 * (errors[0] ** 2).mean()
    expected = minimize(
        lambda w: np.mean((w @ errors) ** 2) + penalty * ((w - prior) ** 2).sum(),
        np.ones(3) / 3,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
    )
    assert stack(errors, 50, [0, 1, 3]) == pytest.approx(dict(enumerate(expected.x)), abs=1e-3)


def test_a_blend_has_a_few_members_and_none_that_only_adds_error():
    errors = np.random.default_rng(0).normal(size=(12, 500))
    errors[0] = 3 * errors[1:].sum(axis=0)
    weights = stack(errors, 500, [0] * 12)
    assert (len(weights), sum(weights.values())) == (5, pytest.approx(1))
    assert 0 not in weights
    assert stack(errors * (np.arange(12) != 7)[:, None], 500, [1] + [0] * 11) == {7: 1}


def test_a_folds_results_have_no_part_in_the_weights_that_predict_it():
    generator = np.random.default_rng(0)
    measured = generator.normal(size=40)
    guesses = measured + generator.normal(size=(8, 40))
    changed = np.where(np.arange(40) % 5 == 0, guesses[3], measured)
    selections = [selection_among(guesses, y) for y in (measured, changed)]
    before, after = (
        selection.cross_fit(selection.blend_or_equation()).choices for selection in selections
    )
    assert before[0][0] == after[0][0]
    assert before[1][0] != after[1][0]


def test_one_wild_row_does_not_decide_the_weights():
    guesses = np.random.default_rng(0).normal(size=(3, 100)) * [[1], [3], [3]]
    guesses[:, 0] = [200, 120, 190]
    selection = selection_among(guesses, np.zeros(100))
    assert selection.choose(selection.blend).members[0].model == "m0"


def test_every_models_score_allows_for_its_choice_as_the_blends_does():
    frame = scattered(lambda a, b: 50, 40, noise=5)
    grids = {"knn": {"n_neighbors": list(range(8, 28)), "p": [1, 2]}}
    trained = Trained(frame, modelling={"models": ["knn", "linear"], "grids": grids})
    luckiest = next(s for recipe, s in trained.comparison.candidates if recipe.model == "knn")
    assert trained.comparison.contenders["knn"].scores["cv"].rmse > luckiest.rmse


def test_its_reported_score_is_not_the_one_that_its_weights_were_fitted_on(trained):
    blend, search = trained.comparison.best, trained.search
    members = zip(blend.members, blend.weights, strict=True)
    fitted_on = sum(w * search.predictions(search.recipes.index(member)) for member, w in members)
    reported = trained.comparison.contenders["blend"].scores["cv"].rmse
    assert reported > score(search.measured, fitted_on).rmse


def test_it_predicts_the_weighted_mean_of_its_members(trained):
    blend, target = trained.comparison.best, trained.target
    members = [fit_choice(recipe, target.training).predict(FRAME) for recipe in blend.members]
    assert target.predictor.value(FRAME) == pytest.approx(np.average(members, 0, blend.weights))


def test_shap_and_dependence_explain_the_blend_itself(trained):
    target, value = trained.target, trained.target.predictor.value
    attribution = shap_of(target, 25)
    total = attribution.base + attribution.values.sum(axis=1)
    assert total.to_numpy() == pytest.approx(value(attribution.rows))
    assert len(attribution.rows) == 25
    assert shap_of(target, 25).values.equals(attribution.values)
    curve = dependence_curves(target, ["b"], 0)["b"].mean
    rows = target.training.inputs.sample(100, random_state=0)
    assert curve.iloc[0] == pytest.approx(value(rows.assign(b=curve.index[0])).mean())


def test_it_can_be_turned_off_and_needs_two_models():
    for modelling in (MODELLING | {"blend": False}, quick("lightgbm")):
        assert "blend" not in Trained(FRAME, modelling=modelling).comparison.contenders


def test_a_model_that_is_right_is_not_diluted():
    trained = Trained(scattered(np.add), modelling=MODELLING)
    assert trained.comparison.best.model == "linear"


@pytest.mark.parametrize(("leader", "chosen"), [("knn", "blend"), ("quadratic", "quadratic")])
def test_a_tie_goes_to_the_blend_unless_the_best_model_is_an_equation(leader, chosen):
    measured, shared, *apart = np.random.default_rng(0).normal(size=(4, 30))
    guesses = 10 * measured + shared + 0.1 * np.array(apart)
    selection = selection_among(guesses, 10 * measured, [leader, "svr"])
    assert selection.choose(selection.blend_or_equation()).model == chosen


@pytest.mark.parametrize(
    ("rivals_error", "equations_error", "it_wins"),
    [(0.095, 0.1, True), (0.05, 0.1, False), (0.48, 0.5, False)],
)
def test_an_equation_wins_only_if_it_is_good_and_hardly_beaten(
    rivals_error, equations_error, it_wins
):
    measured, noise = np.random.default_rng(0).normal(size=(2, 30))
    guesses = measured + np.outer([rivals_error, equations_error], noise)
    selection = selection_among(guesses, pd.Series(measured), ["other", "quadratic"])
    assert (selection.choose(selection.blend_or_equation()).model == "quadratic") == it_wins
