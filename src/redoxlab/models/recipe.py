"""The one path from training rows to a model: outliers, imputation, form, encoding, fit, limits."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import Limits
from redoxlab.findings import Finding
from redoxlab.models.preparation.forms import KINETIC_FORMS, Clock, FittedForm, Form
from redoxlab.models.preparation.neutral import NeutralView
from redoxlab.models.preparation.outliers import find_outliers
from redoxlab.models.preparation.preprocessing import Columns, Encoder, Preprocessor, columns_of
from redoxlab.models.zoo import ZOO, Params
from redoxlab.study import Cleaning
from redoxlab.tables.cleaning.clean_table import CleanTable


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
    limits = table.schema[target].limits_after(y)
    return without(find_outliers(table, y, limits, cleaning), table, y, limits, cleaning)


def without(
    outliers: list[Finding], table: CleanTable, y: pd.Series, limits: Limits, cleaning: Cleaning
) -> TrainingSet:
    inputs = table.inputs.loc[y.index]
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
    form: Form = field(default_factory=Form)

    @property
    def clock(self) -> Clock | None:
        return self.form.clock

    @property
    def effort(self) -> float:
        entry = ZOO[self.model]
        size = self.params.get(entry.size or "")
        return entry.effort * (size / 100 if type(size) is int else 1)

    def fit(self, training: TrainingSet) -> "FittedRecipe":
        entry, form = ZOO[self.model], FittedForm.of(self.form, training.inputs)
        inputs = training.inputs[form.informative(training.inputs)]
        if entry.most_rows and len(inputs) > entry.most_rows:
            inputs = inputs.sample(entry.most_rows, random_state=self.seed)
        columns = columns_of(inputs)
        response, precision = form.response(columns, training.y[inputs.index].to_numpy())
        weighted = {}
        if precision is not None and entry.weighting:
            weights = precision**entry.weighting
            weighted["sample_weight"] = weights / weights.mean()
        shown, view = form.inputs(columns), None
        if self.form.neutral and not entry.is_equation:
            view = NeutralView.of(shown, None if self.form.name in KINETIC_FORMS else response)
            shown, response = view.inputs(shown), view.response(response)
        encoder = Encoder().fit(shown)
        estimator = entry.build(self.params, self.seed, encoder)
        estimator.fit(encoder.encode(shown, entry.encoding), response, **weighted)
        return FittedRecipe(
            self, training.preprocessor, form, view, encoder, estimator, training.limits
        )


@dataclass(frozen=True)
class FittedRecipe:
    recipe: Recipe
    preprocessor: Preprocessor
    form: FittedForm
    view: NeutralView | None
    encoder: Encoder
    estimator: Any
    limits: Limits

    @property
    def response_factor(self) -> float:
        """From the form's response to the estimator's."""
        return self.view.response_factor if self.view else 1.0

    def encode(self, imputed: pd.DataFrame | Columns) -> np.ndarray | pd.DataFrame:
        shown = self.form.inputs(columns_of(imputed))
        shown = self.view.inputs(shown) if self.view else shown
        return self.encoder.encode(shown, ZOO[self.recipe.model].encoding)

    def finish(self, imputed: pd.DataFrame | Columns, response: np.ndarray) -> np.ndarray:
        """The estimator's response for these rows, in the target's units and within its limits."""
        if not np.isfinite(response).all():
            raise ValueError("the model gave a prediction that is not a number")
        unscaled = np.asarray(response, dtype=float) / self.response_factor
        return np.clip(self.form.restore(columns_of(imputed), unscaled), *self.limits)

    def predict(self, inputs: pd.DataFrame) -> np.ndarray:
        if inputs.empty:
            return np.empty(0)
        return self.predict_imputed(columns_of(self.preprocessor.impute(inputs)))

    def predict_imputed(self, imputed: Columns) -> np.ndarray:
        predict = ZOO[self.recipe.model].predict
        return self.finish(imputed, predict(self.estimator, self.encode(imputed)))

    def vote(self, inputs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """As a blend's: a single model never disagrees with itself."""
        return self.predict(inputs), np.zeros(len(inputs))
