"""Describes a model with its hyperparameters and its form, and fits that to a training set."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning

from redoxlab.chemistry.limits import Limits
from redoxlab.models.preparation.forms import Clock, FittedForm, Form, needs_a_model
from redoxlab.models.preparation.preprocessing import Columns, Encoder, columns_of
from redoxlab.models.preparation.rising import Rising
from redoxlab.models.training import TrainingSet
from redoxlab.models.zoo import ZOO, Params

# A response is scaled to a percentage's range, which the default grids suit, and rounded well
# above the rounding error that a change of unit leaves.
_RANGE, _DECIMALS = 100.0, 9


@dataclass(frozen=True)
class Recipe:
    """Names one model of the zoo, with all that is needed to fit it again."""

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

    def fit(self, training: TrainingSet, most_rows: int | None = None) -> "FittedRecipe":
        entry, form = ZOO[self.model], FittedForm.of(self.form, training.inputs)
        inputs = training.inputs[
            needs_a_model(self.clock, training.inputs) & ~training.is_idle(training.inputs)
        ]
        if (most_rows := most_rows or entry.most_rows) and len(inputs) > most_rows:
            inputs = inputs.sample(most_rows, random_state=self.seed)
        columns = columns_of(inputs)
        response, precision = form.response(columns, training.y[inputs.index].to_numpy())
        weighted, factor = {}, 1.0
        if precision is not None and entry.weighting:
            weights = precision**entry.weighting
            weighted["sample_weight"] = weights / weights.mean()
        if is_neutral := self.form.neutral and not entry.is_equation:
            factor = _RANGE / (np.ptp(response) or _RANGE) if precision is None else 1.0
            response = np.round(response * factor, _DECIMALS)
        shown = form.inputs(columns)
        encoder = Encoder(is_neutral).fit(shown)
        estimator = entry.build(self.params, self.seed, encoder, training.design)
        # Checking each tree's settings takes up to a third of a small fit. Ours need no check.
        with (
            config_context(skip_parameter_validation=entry.is_on_its_grid(self.params)),
            # `max_iter` is a budget: cross-validation judges the fit that it buys.
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        ):
            # So it judges a bag of few rows.
            warnings.filterwarnings("ignore", "Using the fractional value max_samples")
            estimator.fit(encoder.encode(shown, entry.encoding), response, **weighted)
        rising = training.rising
        if rising and rising.growth.is_a_factor and entry.is_equation:
            rising = None  # a design's equation is published, and must be what predicts
        limits = training.transform.modelled_limits
        return FittedRecipe(self, form, encoder, estimator, factor, limits, rising)


@dataclass(frozen=True)
class FittedRecipe:
    """Predicts modelled values from imputed rows, with one fitted estimator."""

    recipe: Recipe
    form: FittedForm
    encoder: Encoder
    estimator: Any
    response_factor: float  # from the form's response to the estimator's
    limits: Limits
    rising: Rising | None

    def encode(self, rows: Columns) -> Any:
        return self.encoder.encode(self.form.inputs(rows), ZOO[self.recipe.model].encoding)

    def predict(self, rows: Columns, ask: Callable[[Any, Any], Any] | None = None) -> np.ndarray:
        """Returns the modelled values of the rows, within their limits.

        `ask` takes the estimator and the encoded rows, and may give several rows of answers.
        """

        def answers(asked_rows: Columns) -> np.ndarray:
            response = (ask or ZOO[self.recipe.model].predict)(
                self.estimator, self.encode(asked_rows)
            )
            if not np.isfinite(response).all():
                raise ValueError("the model gave a prediction that is not a number")
            unscaled = np.asarray(response, dtype=float) / self.response_factor
            return np.clip(self.form.restore(asked_rows, unscaled), *self.limits)

        if self.rising is None:
            return answers(rows)
        held = self.rising.holding(answers, self.form.once_sampled(rows))
        return self.form.from_time_zero(rows, held)
