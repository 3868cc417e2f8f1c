import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from redoxlab.errors import StudyError
from redoxlab.models.search.tuning import search_models
from redoxlab.models.validation.metrics import Scores, score
from redoxlab.models.validation.splits import make_splits
from redoxlab.models.zoo import ZOO
from tests.benchmarks import plain_script
from tests.benchmarks.plain_script import LIBRARY_DEFAULTS
from tests.helpers import (
    QUICK_GRIDS,
    REMOVAL,
    Trained,
    cleaned,
    curves,
    scattered,
    study_of,
    treatments,
)


def test_scores_agree_with_scikit_learn():
    y, predicted = pd.Series([1.0, 4, 2, 8]), pd.Series([2.0, 3, 2, 6])
    assert vars(score(y, predicted)) == pytest.approx(
        {
            "r2": metrics.r2_score(y, predicted),
            "rmse": metrics.root_mean_squared_error(y, predicted),
            "mae": metrics.mean_absolute_error(y, predicted),
            "r": y.corr(predicted),
        }
    )
    assert score(y, predicted[:1]) == Scores(None, 1, 1, None)


def test_the_search_agrees_with_grid_search_cv_on_the_same_folds():
    sizes = [1, 3, 9]
    modelling = {"models": ["knn"], "grids": {"knn": {"n_neighbors": sizes}}, "forms": "plain"}
    trained = Trained(scattered(np.multiply, 100, noise=5), modelling=modelling)
    fold = trained.splits.fold
    reference = GridSearchCV(
        make_pipeline(StandardScaler(), KNeighborsRegressor()),
        {"kneighborsregressor__n_neighbors": sizes},
        cv=PredefinedSplit(fold),
        scoring="neg_mean_squared_error",
    ).fit(trained.table.inputs.loc[fold.index], trained.search.measured)
    errors = trained.search.squared_errors.mean(axis=1)
    assert errors == pytest.approx(-reference.cv_results_["mean_test_score"])
    assert trained.comparison.best.params == {"n_neighbors": sizes[reference.best_index_]}


def test_one_failing_model_is_reported_and_the_rest_go_on():
    grids = {"knn": {"n_neighbors": [5000]}}
    comparison = Trained(
        curves(), modelling={"models": ["knn", "linear"], "grids": grids}
    ).comparison
    assert comparison.best.model == "linear"
    assert "n_neighbors" in comparison.contenders["knn"].failure.reason
    assert [finding.kind for finding in comparison.findings] == ["model_failed"]


def test_a_failing_candidate_does_not_take_its_model_with_it():
    modelling = {"models": ["knn"], "grids": {"knn": {"n_neighbors": [5000, 3]}}}
    assert Trained(curves(), modelling=modelling).comparison.best.params == {"n_neighbors": 3}


@pytest.mark.parametrize("wrong", [{"learning_rate": [-0.1]}, {"max_depth": [5.0]}])
def test_a_wrong_value_in_a_grid_is_named(wrong):
    modelling = {"models": ["gradient_boosting"], "grids": {"gradient_boosting": wrong}}
    with pytest.raises(StudyError, match=f"The '{next(iter(wrong))}' parameter of"):
        Trained(curves(), modelling=modelling)


def test_if_all_models_fail_so_does_the_run():
    with pytest.raises(StudyError, match="Every model failed for 'y':\n  knn: "):
        Trained(curves(), modelling={"models": ["knn"], "grids": {"knn": {"n_neighbors": [-1]}}})


def test_each_target_gets_its_own_model_and_rows():
    frame = scattered(lambda a, b: a + b).assign(
        z=lambda f: (10.0 * (f["a"] > 5)).mask(f.index < 9)
    )
    modelling = {
        "models": ["linear", "extra_trees"],
        "grids": {"extra_trees": {"n_estimators": [10]}},
        "blend": False,
    }
    trained = Trained(frame, targets=["y", "z"], modelling=modelling)
    assert [c.best.model for c in trained.comparisons.values()] == ["linear", "extra_trees"]
    assert [len(target.training.y) for target in trained.model.targets.values()] == [80, 71]
    assert trained.model.inputs == ["a", "b"]


def test_the_whole_grid_gives_the_plain_scripts_scores_and_winner():
    grids = QUICK_GRIDS | {"lightgbm": {"n_estimators": [10, 40], "min_child_samples": [5, 20]}}
    grids = {name: grids[name] for name in list(ZOO)[:9]}
    modelling = {
        "models": list(grids),
        "grids": {name: grid | LIBRARY_DEFAULTS.get(name, {}) for name, grid in grids.items()},
        "search": "grid",
        "forms": "plain",
    }
    study = study_of(modelling=modelling, targets=REMOVAL, validation={"folds": 3})
    table = cleaned(treatments(260), targets=REMOVAL)
    splits = make_splits(table, study.validation, 0)
    search, rows = (
        search_models(table, splits, "y", study.cleaning, study.modelling),
        splits.training_rows,
    )
    plain_searches = plain_script.search(
        table.inputs.loc[rows], search.measured, splits.fold, grids, jobs=1
    )
    assert plain_script.largest_gap(plain_searches, search) < 1e-6
    assert plain_script.same_winner(plain_searches, search)


def test_a_zero_among_the_test_rows_does_not_stop_a_model_of_the_logarithm():
    frame = scattered(lambda a, b: np.exp(0.4 * a + 0.3 * b), noise=0.01)
    frame = frame.assign(Split=["train"] * 64 + ["test"] * 16)
    frame.loc[frame["y"][64:].idxmin(), "y"] = 0
    modelling = {"models": ["gaussian_process"], "forms": "plain"}
    trained = Trained(frame, modelling=modelling, columns={"split": "Split"})
    assert trained.comparison.best.params["log_result"]
    assert score(frame["y"], pd.Series(trained.target.predictor.value(frame))).r2 > 0.99
