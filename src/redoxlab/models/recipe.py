"""The one path from training rows to a model: outliers, imputation, form, fit, physical rules."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context

from redoxlab.chemistry.limits import PERCENTAGE, Limits
from redoxlab.findings import Finding
from redoxlab.models.equations.design_fit import AsEstimator, DesignFit, fit_curves, fit_design
from redoxlab.models.equations.run_values import run_values
from redoxlab.models.preparation.forms import Clock, FittedForm, Form
from redoxlab.models.preparation.growth import find_growth
from redoxlab.models.preparation.neutral import NeutralView
from redoxlab.models.preparation.outliers import find_outliers
from redoxlab.models.preparation.preprocessing import (
    Columns,
    Encoder,
    Preprocessor,
    columns_of,
    frame_of,
)
from redoxlab.models.preparation.rising import Rising
from redoxlab.models.zoo import QUADRATIC, ZOO, Params
from redoxlab.schema.columns import Initial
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
    rising: Rising | None = None  # where removal is seen to grow along curves
    # Of a design. `y` is then as in the mean block: the `shifts` were taken off.
    design: DesignFit | None = None
    shifts: pd.Series | None = None
    # Of what remains. Models, `rising` and `design` then deal with the removal that it implies.
    start: Initial | None = None
    strength: pd.Series | None = None  # of each row's solution. `y` is as if it had been exact

    @property
    def as_removal(self) -> "TrainingSet":
        if self.start is None:
            return self
        y = self.start.removal(self.inputs, self.y)
        return replace(self, y=y, limits=PERCENTAGE, start=None)

    def as_measured(self, predicted: np.ndarray, rows: pd.Index) -> np.ndarray:
        """Predictions for rows of the table, in their last axis, to be set against the readings."""
        predicted = predicted if self.shifts is None else predicted + self.shifts[rows].to_numpy()
        return predicted if self.strength is None else predicted * self.strength[rows].to_numpy()

    def as_planned(self, readings: pd.Series) -> pd.Series:
        """The reverse: readings as in the mean block, and from a solution of the exact strength."""
        readings = readings if self.strength is None else readings / self.strength[readings.index]
        return readings if self.shifts is None else readings - self.shifts[readings.index]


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
    imputed, name = preprocessor.impute(inputs.loc[kept]), str(y.name)
    # The equation of single experiments is published, and is of the result as it was recorded.
    start = None if table.design and not table.runs.curves else table.schema[name].start
    y, design, shifts, strength = y[kept], None, None, table.strengths.get(name)
    y = y if strength is None else (y / strength[kept]).rename(name)
    modelled = start.removal(imputed, y) if start else y
    rising = _rising(table, modelled, 100 if start else table.schema[name].complete_removal)
    if table.design and not table.runs.curves:
        design = fit_design(table.design, *run_values(table, imputed, y), table.block)
    elif table.design and table.design.is_made_for_an_equation:
        design = fit_curves(table.design, table, imputed, modelled)
    if design and table.block is not None:
        shifts = design.shifts(table.inputs, table.block)
        shifts = -shifts * table.per_point(name) if start else shifts
        y = (y - shifts[kept]).rename(y.name)
    return TrainingSet(
        imputed, y, preprocessor, limits, outliers, rising, design, shifts, start, strength
    )


def _rising(table: CleanTable, y: pd.Series, complete: float | None) -> Rising | None:
    runs = table.runs
    if not (complete and runs.curves and table.time and table.time == runs.axis):
        return None
    rows = table.inputs.loc[y.index].dropna(subset=table.time)
    times, labels = rows[table.time], rows.select_dtypes(exclude="number")
    growth = find_growth(y[rows.index] / complete, times, runs.number[rows.index], labels)
    return Rising(times, growth) if growth and times.max() > 0 else None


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
        if training.start:
            return replace(self.fit(training.as_removal), start=training.start)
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
            view = NeutralView.of(shown, response if self.form.has_a_unit else None)
            shown, response = view.inputs(shown), view.response(response)
        encoder = Encoder().fit(shown)
        if training.design and self.model == QUADRATIC:
            estimator: Any = AsEstimator(training.design, encoder.origins(entry.encoding))
        else:
            estimator = entry.build(self.params, self.seed, encoder)
            # Checking each tree's settings takes up to a third of a small fit. Ours need no check.
            with config_context(skip_parameter_validation=entry.is_on_its_grid(self.params)):
                estimator.fit(encoder.encode(shown, entry.encoding), response, **weighted)
        rising = training.rising
        if rising and rising.growth.is_a_factor and entry.is_equation:
            rising = None  # a design's equation is published, and must be what predicts
        return FittedRecipe(
            self, training.preprocessor, form, view, encoder, estimator, training.limits, rising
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
    rising: Rising | None = None
    start: Initial | None = None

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
        return self._in_its_unit(imputed, self.as_modelled(imputed, response))

    def _in_its_unit(self, imputed: pd.DataFrame | Columns, modelled: np.ndarray) -> np.ndarray:
        return self.start.left(imputed, modelled) if self.start else modelled

    def as_modelled(self, imputed: pd.DataFrame | Columns, response: np.ndarray) -> np.ndarray:
        """As `finish`, but of what remains it gives the removal."""
        if not np.isfinite(response).all():
            raise ValueError("the model gave a prediction that is not a number")
        unscaled = np.asarray(response, dtype=float) / self.response_factor
        return np.clip(self.form.restore(columns_of(imputed), unscaled), *self.limits)

    def predict(self, inputs: pd.DataFrame) -> np.ndarray:
        if inputs.empty:
            return np.empty(0)
        return self.filling_blanks(self.predict_imputed, inputs)

    def filling_blanks(
        self, predict: Callable[[Columns], np.ndarray], inputs: pd.DataFrame
    ) -> np.ndarray:
        """What `predict` gives, in its last axis, for rows that may have blanks."""

        def filled(rows: pd.DataFrame) -> np.ndarray:
            return predict(columns_of(self.preprocessor.impute(rows)))

        answers = filled(inputs)
        if self.rising:
            # A blank is filled afresh at each time, which could make a curve fall after all.
            rows = inputs[self.preprocessor.columns_]
            gappy = (rows.isna().any(axis=1) & rows[self.rising.time].notna()).to_numpy()
            if gappy.any():
                own, sign = columns_of(rows[gappy]), -1 if self.start else 1
                held = self.rising.holding(lambda at: sign * filled(frame_of(at)), own)
                answers[..., gappy] = sign * held
        return answers

    def predict_imputed(
        self, imputed: Columns, ask: Callable[[Any, Any], Any] | None = None
    ) -> np.ndarray:
        """`ask` takes the estimator and the encoded rows, and may give several rows of answers."""

        def answers(rows: Columns) -> np.ndarray:
            response = (ask or ZOO[self.recipe.model].predict)(self.estimator, self.encode(rows))
            return self.as_modelled(rows, np.asarray(response))

        if self.rising is None:
            return self._in_its_unit(imputed, answers(imputed))
        held = self.rising.holding(answers, self.form.once_sampled(imputed))
        return self._in_its_unit(imputed, self.form.from_time_zero(imputed, held))

    def vote(self, inputs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """As a blend's: a single model never disagrees with itself."""
        return self.predict(inputs), np.zeros(len(inputs))
