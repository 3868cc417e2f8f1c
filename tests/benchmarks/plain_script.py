"""What a researcher would write without redoxlab: a GridSearchCV for each of nine models.

It gets redoxlab's folds and encodings, so that the two searches can be compared score by score.
"""

import json

import numpy as np
import shap
from catboost import CatBoostRegressor
from lightgbm import LGBMRegressor
from sklearn import ensemble
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.inspection import partial_dependence
from sklearn.linear_model import LinearRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline
from xgboost import XGBRegressor

from redoxlab.models.preparation.preprocessing import Encoder
from redoxlab.models.zoo import ZOO
from tests.helpers import SHARED

# Where the zoo departs from a library's defaults. Put back, both searches do the same work.
LIBRARY_DEFAULTS = {
    "xgboost": {"subsample": [1], "colsample_bynode": [1], "max_cat_to_onehot": [4]},
    "catboost": {"rsm": [1]},
    "lightgbm": {
        "colsample_bytree": [1.0],
        "min_data_in_bin": [3],
        "min_data_per_group": [100],
        "cat_smooth": [10],
    },
    "gradient_boosting": {"subsample": [1.0], "max_features": [None]},
}


def reference_grids():
    return json.loads((SHARED / "reference_grids.json").read_text())


class Encoded(TransformerMixin, BaseEstimator):
    def __init__(self, encoding):
        self.encoding = encoding

    def fit(self, x, y=None):
        self.encoder_ = Encoder(neutral=True).fit(x)
        return self

    def transform(self, x):
        return self.encoder_.encode(x, self.encoding)


class OnTheSameScale(Pipeline):
    """A booster's sums round differently on another scale, and a tie then falls another way."""

    def fit(self, x, y):
        self.factor_ = 100 / np.ptp(y)
        return super().fit(x, np.round(y.to_numpy() * self.factor_, 9))

    def predict(self, x):
        return super().predict(x).astype(float) / self.factor_


def estimators(x):
    """One thread each: the search itself takes every core."""
    labels = tuple(range(x.select_dtypes("number").shape[1], x.shape[1]))
    seed = {"random_state": 0}
    return {
        "xgboost": XGBRegressor(n_jobs=1, enable_categorical=True, **seed),
        "catboost": CatBoostRegressor(
            thread_count=1,
            verbose=False,
            allow_writing_files=False,
            cat_features=labels,
            one_hot_max_size=255,  # its target statistics would take several times as long
            **seed,
        ),
        "random_forest": ensemble.RandomForestRegressor(**seed),
        "lightgbm": LGBMRegressor(n_jobs=1, verbose=-1, force_col_wise=True, **seed),
        "linear": LinearRegression(),
        "knn": KNeighborsRegressor(),
        "bagging": ensemble.BaggingRegressor(**seed),
        "gradient_boosting": ensemble.GradientBoostingRegressor(**seed),
        "extra_trees": ensemble.ExtraTreesRegressor(**seed),
    }


def _squared_error(measured, predicted):
    return np.sum((measured - np.clip(predicted, 0, 100)) ** 2)


def search(x, y, fold, grids, jobs=-1):
    """A fitted GridSearchCV by model. Its score is minus a fold's sum of squared errors."""
    return {
        name: GridSearchCV(
            OnTheSameScale([("encode", Encoded(ZOO[name].encoding)), ("model", estimator)]),
            {f"model__{key}": values for key, values in grids[name].items()},
            scoring=make_scorer(_squared_error, greater_is_better=False),
            cv=PredefinedSplit(fold),
            n_jobs=jobs,
        ).fit(x, y)
        for name, estimator in estimators(x).items()
        if name in grids
    }


def explain(pipeline, x):
    encoded, model = pipeline["encode"].transform(x), pipeline["model"]
    shap.TreeExplainer(model).shap_values(encoded)
    for name in encoded.select_dtypes("number"):
        partial_dependence(model, encoded, [name])


def largest_gap(searches, redoxlab_search):
    """The greatest relative difference in a candidate's RMSE from redoxlab's own search."""
    rmse = np.sqrt(redoxlab_search.squared_errors.mean(axis=1))
    gaps = []
    for recipe, recipe_rmse in zip(redoxlab_search.recipes, rmse, strict=True):
        grid_search = searches[recipe.model]
        position = [_params(p).items() <= recipe.params.items() for p in _candidates(grid_search)]
        (total,) = -grid_search.cv_results_["mean_test_score"][position] * grid_search.n_splits_
        gaps.append(abs(np.sqrt(total / len(redoxlab_search.measured)) / recipe_rmse - 1))
    assert len(gaps) == sum(len(_candidates(grid_search)) for grid_search in searches.values())
    return max(gaps)


def same_winner(searches, redoxlab_search):
    name = max(searches, key=lambda name: searches[name].best_score_)
    winner = redoxlab_search.recipes[redoxlab_search.ranked()[0]]
    return (
        winner.model == name
        and _params(searches[name].best_params_).items() <= winner.params.items()
    )


def _candidates(search):
    return search.cv_results_["params"]


def _params(params):
    return {key.removeprefix("model__"): value for key, value in params.items()}
