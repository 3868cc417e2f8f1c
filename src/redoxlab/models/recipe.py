"""The one path from training rows to a model: outliers, imputation, encoding, fit, limits."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import Limits, target_limits
from redoxlab.models.outliers import find_outliers
from redoxlab.models.preprocessing import Preprocessor
from redoxlab.models.zoo import ZOO, Params
from redoxlab.study import Cleaning
from redoxlab.tables.cleaning import CleanTable
from redoxlab.tables.findings import Finding


@dataclass(frozen=True)
class TrainingSet:
    """All that is learned from some rows before a model sees them. Models share it."""

    inputs: pd.DataFrame  # imputed, without the outliers
    y: pd.Series
    preprocessor: Preprocessor
    limits: Limits
    outliers: list[Finding]


def prepare(table: CleanTable, target: str, rows: pd.Index, cleaning: Cleaning) -> TrainingSet:
    y = table.targets.loc[rows, target].dropna()
    inputs = table.inputs.loc[y.index]
    limits = target_limits(target, table.target_settings[target], y.to_numpy())
    outliers = find_outliers(inputs, y, table.runs, limits, cleaning)
    kept = y.index.difference([row for finding in outliers for row in finding.rows], sort=False)
    preprocessor = Preprocessor(cleaning.neighbours).fit(inputs.loc[kept])
    return TrainingSet(
        preprocessor.impute(inputs.loc[kept]), y[kept], preprocessor, limits, outliers
    )


@dataclass(frozen=True)
class Recipe:
    model: str
    params: Params
    seed: int

    def fit(self, training: TrainingSet) -> "FittedRecipe":
        entry, preprocessor = ZOO[self.model], training.preprocessor
        label_columns = range(len(preprocessor.numeric_), len(preprocessor.columns_))
        estimator = entry.build(self.params, self.seed, label_columns)
        estimator.fit(preprocessor.encode(training.inputs, entry.encoding), training.y.to_numpy())
        return FittedRecipe(self, preprocessor, estimator, training.limits)


@dataclass(frozen=True)
class FittedRecipe:
    recipe: Recipe
    preprocessor: Preprocessor
    estimator: Any
    limits: Limits

    def encode(self, inputs: pd.DataFrame) -> np.ndarray | pd.DataFrame:
        imputed = self.preprocessor.impute(inputs)
        return self.preprocessor.encode(imputed, ZOO[self.recipe.model].encoding)

    def bounded(self, raw: np.ndarray) -> np.ndarray:
        if not np.isfinite(raw).all():
            raise ValueError("the model gave a prediction that is not a number")
        return np.clip(np.asarray(raw, dtype=float), *self.limits)

    def predict(self, inputs: pd.DataFrame) -> np.ndarray:
        if inputs.empty:
            return np.empty(0)
        return self.bounded(self.estimator.predict(self.encode(inputs)))
