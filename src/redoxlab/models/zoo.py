"""Lists the models that compete. Each is an `Entry` in `ZOO`.

Libraries are imported on first use, so that checking a study stays quick.
"""

import inspect
import pkgutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from redoxlab.errors import StudyError, did_you_mean
from redoxlab.study import FormName, Modelling

if TYPE_CHECKING:
    from redoxlab.designs.fit import DesignFit
    from redoxlab.models.preparation.preprocessing import Encoder, Encoding

Params = dict[str, Any]
Stages = Callable[..., list[np.ndarray]]  # of a model, its rows and `sizes`


@dataclass(frozen=True)
class SearchRange:
    """Spans `low` to `high` evenly on a log scale, in whole numbers if the ends are whole."""

    low: float
    high: float


Space = dict[str, SearchRange | list[Any]]


@dataclass(frozen=True)
class Entry:
    """Says how to build one kind of model, and which hyperparameters to try."""

    title: str
    estimator: str  # import path of a scikit-learn style regressor
    encoding: "Encoding"
    grid: dict[str, list[Any]]  # the first value of each is used to compare the forms
    space: Space  # for random and Bayesian search
    fixed: Params = field(default_factory=dict)
    seed: str | None = "random_state"  # the parameter that takes the seed, if it has one
    label_columns: str | None = None  # the parameter that lists the categorical columns
    column_groups: str | None = None  # the parameter that says which one-hot columns go together
    skips: tuple[FormName, ...] = ()  # forms in which it does not compete
    # A kinetic form weights each row by its precision to this power. Full weights would leave
    # most models, but not a Gaussian process, with too few rows near 0 and 100 %. Above 0, the
    # estimator's `fit` must take `sample_weight`.
    weighting: float = 0.0
    effort: float = 0.1  # a guess at the time of a fit, or of 100 trees, to order the queue
    predict: Callable[[Any, Any], np.ndarray] = lambda model, x: model.predict(x)
    most_rows: int | None = None  # beyond this, it learns from a random sample
    # One fit of the largest ensemble scores all sizes. Give both or neither: `size` names the
    # parameter that counts its members, and `stages` predicts with the first so many.
    size: str | None = None
    stages: Stages | None = None
    # It fits a z-scored target, so that one grid suits volts and mW/m².
    is_standardised: bool = False
    is_equation: bool = False
    takes_the_design: bool = False  # which settles all about it, so it has no hyperparameters
    scout: str | None = None  # the like model whose best form it takes, in the default search
    idle: Callable[[Params], tuple[str, ...]] = lambda _: ()  # hyperparameters without effect
    also_takes: tuple[str, ...] = ()  # hyperparameters that the constructor takes as **kwargs
    synonyms: dict[str, str] = field(default_factory=dict)  # the library refuses to be given both
    # Settings that the library ignores unless it is given these others as well.
    needs: dict[str, Params] = field(default_factory=dict)

    def build(
        self, params: Params, seed: int, encoder: "Encoder", design: "DesignFit | None"
    ) -> Any:
        from sklearn.compose import TransformedTargetRegressor
        from sklearn.preprocessing import StandardScaler

        settings = self.fixed | ({"design": design} if self.takes_the_design else {})
        if self.seed:
            settings[self.seed] = seed
        if self.label_columns:
            labels = range(len(encoder.numeric_), len(encoder.columns_))
            settings[self.label_columns] = tuple(labels)  # a list would break `clone`
        if self.column_groups:
            origins = encoder.origins(self.encoding)
            settings[self.column_groups] = [encoder.columns_.index(name) for name, _ in origins]
        params = {self.synonyms.get(name, name): value for name, value in params.items()}
        for name, others in self.needs.items():
            settings |= others if name in params else {}
        if self.is_standardised:
            params = {name: _IN_SKLEARN.get(str(value), value) for name, value in params.items()}
        estimator = pkgutil.resolve_name(self.estimator)(**settings | params)
        if self.is_standardised:
            return TransformedTargetRegressor(estimator, transformer=StandardScaler())
        return estimator

    def is_on_its_grid(self, params: Params) -> bool:
        """Tells whether all values are on the grid, by text: 1.0 equals 1, yet may be refused."""
        return all(repr(v) in map(repr, self.grid.get(name, [])) for name, v in params.items())

    def effective(self, params: Params) -> Params:
        return {name: value for name, value in params.items() if name not in self.idle(params)}

    def hyperparameters(self) -> list[str]:
        if self.takes_the_design:
            return []
        estimator = pkgutil.resolve_name(self.estimator)
        named = {*inspect.signature(estimator).parameters, *estimator().get_params()}
        return sorted((named | set(self.also_takes)) - {"kwargs"})


def _running_mean(members: list[np.ndarray], sizes: Sequence[int]) -> list[np.ndarray]:
    totals = np.cumsum(members, axis=0)
    return [totals[size - 1] / size for size in sizes]


def _by_each_tree(forest: Any, x: Any) -> Iterator[np.ndarray]:
    """Yields each tree's predictions.

    The forest's own `predict` spends longer on checks and dispatch than a swarm's rows take.
    """
    x = np.ascontiguousarray(x, dtype=np.float32)
    return (tree.tree_.value[tree.tree_.apply(x), 0, 0] for tree in forest.estimators_)


def _forest_mean(forest: Any, x: Any) -> np.ndarray:
    return sum(_by_each_tree(forest, x), np.zeros(len(x))) / len(forest.estimators_)


def _forest_stages(forest: Any, x: Any, sizes: Sequence[int]) -> list[np.ndarray]:
    return _running_mean(list(_by_each_tree(forest, x)), sizes)


def _as_numbers(x: Any) -> np.ndarray:
    """Returns an array with each label as its code, since a booster is slow to read a frame."""
    columns = (column.array for _, column in x.items())
    return np.column_stack(
        [np.where(c.codes < 0, np.nan, c.codes) if hasattr(c, "codes") else c for c in columns]
    )


def _lightgbm_sum(model: Any, x: Any) -> np.ndarray:
    """Predicts with LightGBM, a few trees at a time so that they stay in the cache.

    Its own `predict` takes each row through all trees.
    """
    if model.objective_ != "regression" or model.boosting_type != "gbdt":  # no plain sum
        return model.predict(x)
    booster = model.booster_
    numbers = _as_numbers(x)
    starts = range(0, booster.num_trees(), _TREES_AT_ONCE)
    parts = (booster.predict(numbers, start, _TREES_AT_ONCE, num_threads=1) for start in starts)
    return sum(parts, np.zeros(len(x)))


def _bagging_stages(bag: Any, x: Any, sizes: Sequence[int]) -> list[np.ndarray]:
    members = zip(bag.estimators_, bag.estimators_features_, strict=True)
    return _running_mean([tree.predict(x[:, columns]) for tree, columns in members], sizes)


def _boosting_stages(model: Any, x: Any, sizes: Sequence[int]) -> list[np.ndarray]:
    staged = list(model.staged_predict(x))
    return [staged[min(size, len(staged)) - 1] for size in sizes]  # it may have stopped early


_TREES_AT_ONCE = 40
_BY_RANK: tuple[FormName, ...] = ("log_inputs",)  # a logarithm does not change a best split
_FOREST_SPACE: Space = {
    "n_estimators": [150],
    "max_features": SearchRange(0.2, 1.0),
    "min_samples_leaf": SearchRange(1, 8),
}
_BOOSTING_SPACE: Space = {
    "n_estimators": SearchRange(20, 800),
    "learning_rate": SearchRange(0.02, 0.5),
}
_ESTIMATORS = "redoxlab.models.estimators"
_IN_SKLEARN = {"gaussian": "rbf", "polynomial": "poly", "sigmoid": "logistic"}  # from the paper's

ZOO: dict[str, Entry] = {
    "xgboost": Entry(
        "XGBoost",
        "xgboost:XGBRegressor",
        "category",
        {"n_estimators": [100, 300, 600], "learning_rate": [0.08], "max_depth": [6, 4, 2]},
        _BOOSTING_SPACE
        | {"max_depth": SearchRange(2, 8), "min_child_weight": SearchRange(0.5, 10.0)},
        {
            "n_jobs": 1,
            "enable_categorical": True,
            "max_cat_to_onehot": 255,
            "subsample": 0.8,
            "colsample_bynode": 0.5,
        },
        skips=_BY_RANK,
        scout="lightgbm",
        weighting=0.25,
        effort=0.5,
        size="n_estimators",
        stages=lambda model, x, sizes: [model.predict(x, iteration_range=(0, n)) for n in sizes],
        predict=lambda model, x: model.predict(_as_numbers(x), validate_features=False),
    ),
    "catboost": Entry(
        "CatBoost",
        "catboost:CatBoostRegressor",
        "label",
        {"iterations": [200, 500, 1000], "learning_rate": [0.08], "depth": [6, 3]},
        {
            "iterations": SearchRange(100, 1500),
            "learning_rate": SearchRange(0.02, 0.3),
            "depth": SearchRange(2, 8),
            "l2_leaf_reg": SearchRange(0.3, 30.0),
        },
        {
            "thread_count": 1,
            "verbose": False,
            "allow_writing_files": False,
            "learning_rate": 0.08,  # left unset, it would depend on the number of iterations
            "one_hot_max_size": 255,
            "rsm": 0.5,
        },
        seed="random_seed",
        synonyms={
            "eta": "learning_rate",
            "colsample_bylevel": "rsm",
            "random_state": "random_seed",
            "n_estimators": "iterations",
            "max_depth": "depth",
            "reg_lambda": "l2_leaf_reg",
            "min_child_samples": "min_data_in_leaf",
            "num_leaves": "max_leaves",
        },
        needs={
            "min_data_in_leaf": {"grow_policy": "Depthwise"},
            "max_leaves": {"grow_policy": "Lossguide"},
        },
        label_columns="cat_features",
        skips=_BY_RANK,
        scout="lightgbm",
        weighting=0.25,
        effort=0.5,
        # It would take every core, whatever it was fitted with.
        predict=lambda model, x: model.predict(x, thread_count=1),
        size="iterations",
        stages=lambda model, x, sizes: [
            model.predict(x, ntree_end=n, thread_count=1) for n in sizes
        ],
    ),
    "random_forest": Entry(
        "Random forest",
        "sklearn.ensemble:RandomForestRegressor",
        "one_hot",
        {"n_estimators": [150], "max_features": [0.34, 0.67]},  # with all, it is bagging
        _FOREST_SPACE,
        skips=_BY_RANK,
        scout="lightgbm",
        effort=2.5,
        size="n_estimators",
        stages=_forest_stages,
        predict=_forest_mean,
    ),
    "lightgbm": Entry(
        "LightGBM",
        "lightgbm:LGBMRegressor",
        "category",
        {
            "n_estimators": [100, 400, 800],
            "learning_rate": [0.08],
            "extra_trees": [True, False],
            "min_child_samples": [5, 2],
            "num_leaves": [24, 6],
        },
        _BOOSTING_SPACE
        | {
            "num_leaves": SearchRange(4, 64),
            "min_child_samples": SearchRange(1, 20),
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
        skips=_BY_RANK,
        weighting=0.25,
        effort=0.5,
        size="n_estimators",
        stages=lambda model, x, sizes: [model.predict(x, num_iteration=n) for n in sizes],
        predict=_lightgbm_sum,
        needs={"subsample": {"subsample_freq": 1}},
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
        {},
        seed=None,
        weighting=0.5,
        is_equation=True,
    ),
    "knn": Entry(
        "K nearest neighbours",
        "sklearn.neighbors:KNeighborsRegressor",
        "scaled",
        {"n_neighbors": [3, 1, 2, 5, 7], "p": [1, 2], "weights": ["distance", "uniform"]},
        {"n_neighbors": SearchRange(1, 7), "weights": ["distance", "uniform"], "p": [1, 2]},
        seed=None,
        scout="gaussian_process",
    ),
    "bagging": Entry(
        "Bagging",
        "sklearn.ensemble:BaggingRegressor",
        "one_hot",
        {"n_estimators": [60], "max_samples": [0.7, 1.0]},
        {"n_estimators": [100], "max_samples": SearchRange(0.4, 1.0), "bootstrap": [True, False]},
        skips=_BY_RANK,
        scout="lightgbm",
        effort=4.0,
        size="n_estimators",
        stages=_bagging_stages,
    ),
    "gradient_boosting": Entry(
        "Gradient boosting",
        "sklearn.ensemble:GradientBoostingRegressor",
        "one_hot",
        {"n_estimators": [100, 250, 500], "learning_rate": [0.08], "max_depth": [5, 3]},
        _BOOSTING_SPACE | {"max_depth": SearchRange(1, 6), "min_samples_leaf": SearchRange(1, 8)},
        {"subsample": 0.8, "max_features": 0.34},
        skips=_BY_RANK,
        scout="lightgbm",
        weighting=0.25,
        effort=1.0,
        size="n_estimators",
        stages=_boosting_stages,
    ),
    "extra_trees": Entry(
        "Extra trees",
        "sklearn.ensemble:ExtraTreesRegressor",
        "one_hot",
        {"n_estimators": [150], "max_features": [0.5, 1.0]},
        _FOREST_SPACE,
        scout="lightgbm",
        effort=2.5,
        size="n_estimators",
        stages=_forest_stages,
        predict=_forest_mean,
    ),
    "svr": Entry(
        "Support vector regression",
        "sklearn.svm:SVR",
        "scaled",
        {"C": [10, 1, 100], "kernel": ["gaussian", "polynomial"]},
        {
            "kernel": ["gaussian", "polynomial"],
            "degree": [2, 3, 4],
            "C": SearchRange(0.1, 1000.0),
            "gamma": SearchRange(0.01, 3.0),
            "epsilon": SearchRange(0.001, 0.5),
        },
        {"C": 10.0, "epsilon": 0.05, "coef0": 1.0, "max_iter": 100_000},
        is_standardised=True,
        scout="gaussian_process",
        seed=None,
        weighting=0.5,
        effort=1.0,
        most_rows=4000,
        idle=lambda params: ("degree",) if params.get("kernel") == "gaussian" else (),
    ),
    "gaussian_process": Entry(
        "Gaussian process",
        f"{_ESTIMATORS}.gaussian_process:GaussianProcess",
        "scaled",
        {
            "kernel": ["matern32", "exponential", "squared_exponential"],
            "basis": ["constant", "quadratic"],
        },
        {
            "kernel": [
                *("squared_exponential", "exponential", "matern32", "matern52"),
                "rational_quadratic",
            ],
            "basis": ["none", "constant", "linear", "quadratic"],
            "ard": [True, False],
            "scales": [1, 2],
        },
        seed=None,
        column_groups="column_groups",
        weighting=1.0,
        effort=4.0,
        most_rows=4000,
    ),
    "neural_network": Entry(
        "Neural network",
        "sklearn.neural_network:MLPRegressor",
        "scaled",
        {
            "alpha": [0.1],
            "activation": ["tanh", "relu", "sigmoid"],
            "hidden_layer_sizes": [[16, 16], [24], [12, 12, 12]],
        },
        {
            "hidden_layer_sizes": [[width] * depth for depth in (1, 2, 3) for width in (4, 12, 36)],
            "activation": ["tanh", "relu", "sigmoid"],
            "alpha": SearchRange(1e-5, 10.0),
        },
        {"solver": "lbfgs", "hidden_layer_sizes": (24,), "activation": "tanh", "alpha": 0.1},
        is_standardised=True,
        scout="gaussian_process",
        weighting=0.5,
        effort=2.0,
    ),
    "quadratic": Entry(
        "Quadratic response surface",
        f"{_ESTIMATORS}.quadratic:Quadratic",
        "named",
        {},
        {},
        seed=None,
        skips=("log_inputs", "charge", "kinetic", "rate"),  # its equation is in the table's units
        is_equation=True,
        takes_the_design=True,
    ),
}
QUADRATIC, GAUSSIAN_PROCESS = "quadratic", "gaussian_process"
EQUATIONS = {name for name, entry in ZOO.items() if entry.is_equation}


def models_for(modelling: Modelling) -> list[str]:
    """Returns the models asked for, after checking every name in the settings."""
    for setting, names in [("models", modelling.models or []), ("grids", modelling.grids)]:
        for name in names:
            if name not in ZOO:
                raise StudyError(
                    f"modelling.{setting}: unknown model '{name}'. {did_you_mean(name, ZOO)}"
                )
    for name, grid in modelling.grids.items():
        # LightGBM and XGBoost would accept a misspelt hyperparameter and ignore it.
        known = ZOO[name].hyperparameters()
        for key, values in grid.items():
            if key not in known:
                hint = did_you_mean(key, known)
                raise StudyError(f"modelling.grids.{name}: unknown hyperparameter '{key}'. {hint}")
            if ZOO[name].synonyms.get(key) in grid:
                other = ZOO[name].synonyms[key]
                raise StudyError(f"modelling.grids.{name}: '{key}' is '{other}'. Give only one.")
            if not values:
                raise StudyError(f"modelling.grids.{name}.{key}: list at least one value.")
    return list(dict.fromkeys(modelling.models or ZOO))
