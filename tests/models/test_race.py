"""The default search spends what the table can repay."""

import numpy as np
import pytest

from redoxlab.models.search.tuning import search_models
from redoxlab.models.validation.splits import make_splits
from redoxlab.models.zoo import ZOO
from tests.helpers import REMOVAL, cleaned, curves, scattered, study_of


def searched(frame, targets="y", **modelling):
    study, table = study_of(targets=targets, modelling=modelling), cleaned(frame, targets=targets)
    splits = make_splits(table, study.validation, 0)
    return search_models(table, splits, "y", study.cleaning, study.modelling)


def tried(search, model):
    return [recipe for recipe in search.recipes if recipe.model == model]


def product(rows):
    return scattered(np.multiply, rows, noise=3)


def test_a_model_that_is_clearly_behind_gets_only_the_start_of_its_grid():
    search = searched(product(400), models=["knn", "quadratic"], forms="plain")
    assert (len(tried(search, "knn")), search.left_out) == (1, 19)


def test_the_leader_gets_more_of_its_grid_as_the_experiments_grow():
    counts = [
        len(searched(product(n), models="knn", forms="plain").recipes) for n in (30, 400, 1100)
    ]
    assert counts == [2, 4, 8]


def test_a_grid_of_the_studys_own_is_tried_whole_however_far_behind():
    grids = {"knn": {"n_neighbors": [3, 4, 15]}}
    search = searched(product(30), models=["knn", "quadratic"], grids=grids, forms="plain")
    assert (len(tried(search, "knn")), search.left_out) == (3, 0)


@pytest.mark.parametrize("strategies", ["grid", ["race", "grid"]])
def test_a_grid_search_tries_every_point_and_leaves_one_out(strategies):
    search = searched(product(20), models="knn", forms="plain", search=strategies)
    assert (len(search.recipes), search.splits.count) == (20, 20)


def test_a_model_takes_the_form_that_its_scout_found():
    frame = curves().assign(
        y=lambda f: -100 * np.expm1(-np.exp(0.3 * f["pH"] - 5.5) * f["Time, min"])
    )
    search = searched(frame, REMOVAL, models=["gaussian_process", "svr"])
    scout = next(r for r in map(search.recipes.__getitem__, search.ranked()) if r.model != "svr")
    assert scout.form.name in ("kinetic", "rate")
    assert {recipe.form for recipe in tried(search, "svr")} == {scout.form}


@pytest.mark.slow
def test_on_few_rows_all_thirteen_share_ten_folds_and_the_ensembles_are_smaller():
    search = searched(product(36))
    assert {recipe.model for recipe in search.recipes} == set(ZOO)
    assert (search.splits.count, search.out_of_fold.shape[1]) == (10, 36)
    assert max(recipe.params["iterations"] for recipe in tried(search, "catboost")) == 333
    assert all(recipe in search.recipes for recipe, _ in search.standard)
