import math
from contextlib import suppress

import numpy as np
import pytest

from redoxlab.models.preparation.forms import Form
from redoxlab.models.search.strategies import plan_search
from tests.helpers import Trained, scattered, study_of

STRATEGIES = ["grid", "random", "bayesian"]


def bowl(recipe):
    params = recipe.params
    distance = math.log(params["C"] / 30) ** 2 + math.log(params["gamma"] / 0.1) ** 2
    return distance + 3 * (params["kernel"] != "gaussian")


def tried(strategy, seed=0, error=bowl, model="svr", forms=("plain",), **modelling):
    study = study_of(seed=seed, modelling=modelling)
    plan = plan_search(model, strategy, [Form(name) for name in forms], study.modelling, seed)
    recipes, errors = [], None
    with suppress(StopIteration):
        while True:
            asked = plan.rounds.send(errors)
            recipes += asked
            errors = [error(recipe) for recipe in asked]
    assert len(recipes) == plan.candidates
    return recipes


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_search_spends_its_budget_on_distinct_candidates_and_follows_the_seed(strategy):
    first, again, other = (tried(strategy, seed, evaluations=25) for seed in (1, 1, 2))
    assert len({repr(recipe) for recipe in first}) == 25
    assert first == again
    assert [recipe.params for recipe in first] != [recipe.params for recipe in other]


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize(("model", "size"), [("knn", 28), ("gaussian_process", 80)])
def test_a_small_space_is_tried_whole_and_once(strategy, model, size):
    recipes = tried(strategy, error=lambda _: 1.0, model=model, evaluations=100)
    assert len(recipes) == len({repr(recipe) for recipe in recipes}) == size


def test_a_grid_spends_nothing_on_a_setting_without_effect():
    gaussian = [r for r in tried("grid", evaluations=100) if r.params["kernel"] == "gaussian"]
    assert {frozenset(r.params) for r in gaussian} == {
        frozenset(["C", "epsilon", "gamma", "kernel"])
    }


def test_a_bayesian_search_learns_from_its_errors():
    random, bayesian = (tried(name, evaluations=50)[25:] for name in ("random", "bayesian"))
    assert np.median([*map(bowl, bayesian)]) < 0.6 * np.median([*map(bowl, random)])


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_given_grid_is_the_space_of_every_strategy(strategy):
    grids = {"svr": {"C": [1, 30], "gamma": [0.1], "kernel": ["gaussian", "polynomial"]}}
    recipes = tried(strategy, grids=grids, evaluations=100)
    assert sorted(map(bowl, recipes)) == pytest.approx([0, 3, 11.568, 14.568], abs=1e-3)


def test_a_bayesian_search_goes_on_after_failures():
    recipes = tried(
        "bayesian", error=lambda r: math.inf if r.params["C"] > 3 else 1, evaluations=30
    )
    assert np.mean([recipe.params["C"] <= 3 for recipe in recipes[10:]]) > 0.5


def test_a_grid_is_tuned_in_the_form_that_did_best():
    recipes = tried(
        "grid",
        error=lambda recipe: recipe.form.name != "log_inputs",
        forms=("plain", "log_inputs"),
        grids={"svr": {"C": [1, 2, 3]}},
    )
    assert [(recipe.form.name, recipe.params["C"]) for recipe in recipes] == [
        ("plain", 1),
        *(("log_inputs", value) for value in (1, 2, 3)),
    ]


@pytest.mark.slow
def test_a_bayesian_search_gives_the_same_numbers_whatever_the_workers():
    modelling = {"models": ["svr", "knn"], "search": "bayesian", "evaluations": 14}
    one, two = (
        Trained(scattered(np.multiply), modelling=modelling, compute={"workers": workers})
        for workers in (1, 2)
    )
    assert one.search.histories == two.search.histories
    assert one.model.predict(one.table.inputs).equals(two.model.predict(two.table.inputs))
