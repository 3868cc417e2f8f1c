import numpy as np
import pandas as pd
import pytest

from redoxlab.models.recipe import Recipe
from redoxlab.models.search.selection import Selection
from redoxlab.models.search.trials import hopeless_without, laps
from redoxlab.models.search.tuning import Search
from tests.helpers import Trained, scattered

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
