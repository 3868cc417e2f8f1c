"""The models that compete. A new model is one entry in `ZOO`.

Libraries are imported on first use, so that checking a study stays quick.
"""

import inspect
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from redoxlab.errors import StudyError, suggest
from redoxlab.study import Modelling

if TYPE_CHECKING:
    from redoxlab.models.preprocessing import Encoding

Params = dict[str, Any]
Stages = Callable[[Any, Any, Sequence[int]], list[np.ndarray]]


@dataclass(frozen=True)
class Entry:
    title: str
    estimator: str  # import path of a scikit-learn style regressor
    encoding: "Encoding"
    grid: dict[str, list[Any]]
    fixed: Params = field(default_factory=dict)
    seed: str | None = "random_state"
    label_columns: str | None = None  # the parameter that lists the categorical columns
    # One fit of the largest ensemble scores all sizes: `stages` predicts with its first members.
    size: str | None = None
    stages: Stages | None = None
    shap: Literal["tree", "members", "permutation"] = "tree"
    also_takes: tuple[str, ...] = ()  # hyperparameters that the constructor takes as **kwargs

    def build(self, params: Params, seed: int, label_columns: Sequence[int] = ()) -> Any:
        settings = dict(self.fixed)
        if self.seed:
            settings[self.seed] = seed
        if self.label_columns:
            settings[self.label_columns] = tuple(label_columns)  # a list would break `clone`
        return pkgutil.resolve_name(self.estimator)(**settings | params)

    def hyperparameters(self) -> list[str]:
        estimator = pkgutil.resolve_name(self.estimator)
        named = {*inspect.signature(estimator).parameters, *estimator().get_params()}
        return sorted((named | set(self.also_takes)) - {"kwargs"})


def _running_mean(members: list[np.ndarray], sizes: Sequence[int]) -> list[np.ndarray]:
    totals = np.cumsum(members, axis=0)
    return [totals[size - 1] / size for size in sizes]


def _forest_stages(forest: Any, x: Any, sizes: Sequence[int]) -> list[np.ndarray]:
    x = np.asarray(x, dtype=np.float32)
    return _running_mean([tree.predict(x, check_input=False) for tree in forest.estimators_], sizes)


def _bagging_stages(bag: Any, x: Any, sizes: Sequence[int]) -> list[np.ndarray]:
    members = zip(bag.estimators_, bag.estimators_features_, strict=True)
    return _running_mean([tree.predict(x[:, columns]) for tree, columns in members], sizes)


def _boosting_stages(model: Any, x: Any, sizes: Sequence[int]) -> list[np.ndarray]:
    staged = list(model.staged_predict(x))
    return [staged[min(size, len(staged)) - 1] for size in sizes]  # it may have stopped early


_FOREST_GRID: dict[str, list[Any]] = {"n_estimators": [150], "max_features": [0.5, 1.0]}

ZOO: dict[str, Entry] = {
    "xgboost": Entry(
        "XGBoost",
        "xgboost:XGBRegressor",
        "category",
        {"n_estimators": [100, 300, 600], "learning_rate": [0.08], "max_depth": [2, 4, 6]},
        {"n_jobs": 1, "enable_categorical": True, "subsample": 0.8, "colsample_bytree": 0.8},
        size="n_estimators",
        stages=lambda model, x, sizes: [model.predict(x, iteration_range=(0, n)) for n in sizes],
    ),
    "catboost": Entry(
        "CatBoost",
        "catboost:CatBoostRegressor",
        "label",
        {"iterations": [200, 500, 1000], "learning_rate": [0.08], "depth": [3, 6]},
        {
            "thread_count": 1,
            "verbose": False,
            "allow_writing_files": False,
            "learning_rate": 0.08,  # left unset, it would depend on the number of iterations
            "one_hot_max_size": 255,
        },
        seed="random_seed",
        label_columns="cat_features",
        size="iterations",
        stages=lambda model, x, sizes: [model.predict(x, ntree_end=n) for n in sizes],
    ),
    "random_forest": Entry(
        "Random forest",
        "sklearn.ensemble:RandomForestRegressor",
        "one_hot",
        _FOREST_GRID,
        size="n_estimators",
        stages=_forest_stages,
    ),
    "lightgbm": Entry(
        "LightGBM",
        "lightgbm:LGBMRegressor",
        "category",
        {
            "n_estimators": [100, 400, 800],
            "learning_rate": [0.08],
            "num_leaves": [6, 24],
            "min_child_samples": [2, 5],
            "extra_trees": [False, True],
        },
        {
            "n_jobs": 1,
            "verbose": -1,
            "deterministic": True,
            "force_col_wise": True,
            "colsample_bytree": 0.8,
            # LightGBM's own minimum counts allow no split at all in a few dozen rows.
            "min_child_samples": 5,
            "min_data_in_bin": 1,
            "min_data_per_group": 3,
            "cat_smooth": 1,  # a label with fewer rows than this is never split on
        },
        size="n_estimators",
        stages=lambda model, x, sizes: [model.predict(x, num_iteration=n) for n in sizes],
        also_takes=(
            *("extra_trees", "max_bin", "min_data_in_bin", "path_smooth", "cat_l2", "cat_smooth"),
            *("min_data_per_group", "max_cat_threshold", "max_cat_to_onehot"),
        ),
    ),
    "linear": Entry(
        "Linear regression",
        "sklearn.linear_model:LinearRegression",
        "scaled",
        {},
        seed=None,
        shap="permutation",
    ),
    "knn": Entry(
        "K nearest neighbours",
        "sklearn.neighbors:KNeighborsRegressor",
        "scaled",
        {"n_neighbors": [1, 2, 3, 5, 7], "weights": ["uniform", "distance"], "p": [1, 2]},
        seed=None,
        shap="permutation",
    ),
    "bagging": Entry(
        "Bagging",
        "sklearn.ensemble:BaggingRegressor",
        "one_hot",
        {"n_estimators": [100], "max_samples": [0.7, 1.0]},
        size="n_estimators",
        stages=_bagging_stages,
        shap="members",
    ),
    "gradient_boosting": Entry(
        "Gradient boosting",
        "sklearn.ensemble:GradientBoostingRegressor",
        "one_hot",
        {"n_estimators": [100, 300, 600], "learning_rate": [0.08], "max_depth": [3, 5]},
        {"subsample": 0.8},
        size="n_estimators",
        stages=_boosting_stages,
    ),
    "extra_trees": Entry(
        "Extra trees",
        "sklearn.ensemble:ExtraTreesRegressor",
        "one_hot",
        _FOREST_GRID,
        size="n_estimators",
        stages=_forest_stages,
    ),
}


def grids_for(modelling: Modelling) -> dict[str, dict[str, list[Any]]]:
    """The grid of each model asked for, after checking every name in the settings."""
    for setting, names in [("models", modelling.models or []), ("grids", modelling.grids)]:
        for name in names:
            if name not in ZOO:
                raise StudyError(
                    f"modelling.{setting}: unknown model '{name}'. {suggest(name, ZOO)}"
                )
    for name, grid in modelling.grids.items():
        # LightGBM and XGBoost would accept a misspelt hyperparameter and ignore it.
        known = ZOO[name].hyperparameters()
        for key, values in grid.items():
            if key not in known:
                hint = suggest(key, known)
                raise StudyError(f"modelling.grids.{name}: unknown hyperparameter '{key}'. {hint}")
            if not values:
                raise StudyError(f"modelling.grids.{name}.{key}: list at least one value.")
    return {name: modelling.grids.get(name, ZOO[name].grid) for name in modelling.models or ZOO}
