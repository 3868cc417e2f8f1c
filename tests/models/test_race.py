from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from redoxlab.models.recipe import Recipe
from redoxlab.models.search.selection import Selection
from redoxlab.models.search.trials import Trials, hopeless_without, laps
from redoxlab.models.search.tuning import Search, search_models
from redoxlab.models.validation.splits import make_splits
from redoxlab.study import Cleaning, Validation
from tests.helpers import Trained, cleaned, scattered, study_of

KNN = {
    "models": ["knn", "linear"],
    "grids": {"knn": {"n_neighbors": [3, 4, 100]}},
    "forms": "plain",
}


def searched(rows, **modelling):
    return Trained(scattered(np.multiply, rows, noise=3), modelling=KNN | modelling)


def test_a_hopeless_candidate_is_dropped_and_every_model_keeps_its_best():
    raced, whole = searched(300), searched(300, search="grid")
    assert (whole.search.dropped, len(whole.search.recipes)) == (0, 4)
    assert raced.search.dropped >= 1
    assert {"n_neighbors": 100} not in [recipe.params for recipe in raced.search.recipes]
    for model in ("knn", "linear"):
        assert (
            raced.comparison.contenders[model].scores == whole.comparison.contenders[model].scores
        )


def test_a_small_table_is_not_raced():
    assert searched(200).search.dropped == 0


def test_a_candidate_that_another_strategy_asks_for_finishes():
    assert searched(300, search=["race", "grid"]).search.dropped == 0


@pytest.mark.parametrize(("folds", "sizes"), [(3, [2, 1]), (5, [2, 1, 2]), (10, [4, 2, 4])])
def test_the_laps_are_fixed(folds, sizes):
    assert [len(lap) for lap in laps(folds)] == sizes


def test_a_fold_has_no_say_in_which_candidates_compete_for_it():
    fold = np.repeat([0, 1], 20)
    errors = np.array([np.ones(40), np.where(fold == 0, 0.0, 4.0)])
    assert hopeless_without(errors, fold, np.arange(40)) == [{1}, {0}]


def test_a_barred_candidate_is_not_chosen_for_that_fold_alone():
    rows = pd.Series(range(30))
    recipes = [Recipe("knn", {"n_neighbors": n}, 0) for n in (1, 2)]
    search = Search(rows * 0.0, recipes, np.array([[1.0] * 30, [2.0] * 30]), barred={0: {1}})
    selection = Selection(search, rows % 3, rows, ["knn"])
    assert selection.choose(selection.single) == recipes[0]
    chosen = [fold.choice for fold in selection.cross_fit(selection.single)]
    assert chosen == [recipes[0], recipes[1], recipes[0]]


def few_rows(seed=0):
    generator = np.random.default_rng(seed)
    cells = pd.DataFrame(generator.uniform(1, 9, (20, 2)).round(2), columns=["a", "b"])
    return cells.assign(y=(cells["a"] * cells["b"] + generator.normal(0, 9, 20)).round(2))


def searched_on_few_rows(cells, search="race"):
    grids = {"lightgbm": {"n_estimators": [5, 20, 60], "num_leaves": [2, 4]}}
    settings = {"models": ["lightgbm", "knn"], "grids": grids, "forms": "plain", "search": search}
    study = study_of(targets=["y"], modelling=settings)
    table = cleaned(cells, targets=["y"])
    splits = make_splits(table, study.validation, 0)
    return search_models(table, splits, "y", study.cleaning, study.modelling)


def test_on_few_rows_a_slow_model_is_searched_on_five_folds_and_scored_by_leaving_one_out():
    raced, whole = (searched_on_few_rows(few_rows(), search) for search in ("race", "grid"))
    ours, theirs = (
        own.out_of_fold[[recipe.model == "lightgbm" for recipe in own.recipes]]
        for own in (raced, whole)
    )
    assert (len(ours), len(theirs), raced.dropped) == (1, 6, 5)
    assert np.isclose(ours, theirs, rtol=1e-12, atol=0).any(axis=0).all()  # sums differ in order
    assert sum(recipe.model == "knn" for recipe in raced.recipes) == 20


def test_a_rows_own_error_has_no_say_in_the_candidate_that_predicts_it():
    table = cleaned(few_rows(), targets=["y"])
    splits, y = make_splits(table, Validation(), 0), table.targets["y"]
    trials = Trials(table, y, replace(splits, fold=splits.fold % 5), Cleaning())
    lucky, sound = (Recipe("knn", {"n_neighbors": count}, 0) for count in (1, 2))
    errors = {"lucky": np.r_[0, np.full(19, 1.1)], "sound": np.r_[9, np.ones(19)]}
    trials.outcomes = {
        name: (recipe, y.to_numpy() + errors[name])
        for name, recipe in [("lucky", lucky), ("sound", sound)]
    }
    best, by_fold = trials.choices("knn", splits.fold)
    assert (best, by_fold[splits.fold.iloc[0]], by_fold.count(lucky)) == (lucky, sound, 19)
