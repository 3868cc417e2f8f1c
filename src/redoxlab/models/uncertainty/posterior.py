"""How unsure the data leave a result, apart from the noise of measuring it.

The winning model may be a forest, which cannot say. A Gaussian process of the same rows can.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from redoxlab.models.preparation.forms import KINETIC_FORMS, Form, needs_a_model
from redoxlab.models.preparation.preprocessing import columns_of
from redoxlab.models.recipe import FittedRecipe, Recipe, TrainingSet

GAUSSIAN_PROCESS = "gaussian_process"
MOST_POSTERIOR_ROWS = 1500  # the cost of each variance grows as their square
FEW_ROWS = 400  # so few that the best conditions are likely to lie between them


def smooth_process(like: Recipe, curves: bool) -> Recipe:
    """A Gaussian process in the form of another recipe, and with its basis if it has one.

    A rough kernel may predict well, but it passes through every reading and is sure of the
    luckiest. Only curves get a second, fine scale, for what sets one run apart from the next.
    """
    basis = like.params.get("basis", "constant")
    params = {"kernel": "matern52", "basis": basis, "scales": 2 if curves else 1}
    return replace(like, model=GAUSSIAN_PROCESS, params=params)


def closest_process(like: Recipe, training: TrainingSet, curves: bool) -> FittedRecipe:
    """Of a few smooth shapes, the one that best predicts each row from the others.

    A peak between the rows is found only by a shape that bends as the truth does. Along curves a
    row is too easily told from its neighbours for this test.
    """
    usual = smooth_process(like, curves)
    if curves:
        return usual.fit(training)
    form = like.form
    if form.name in KINETIC_FORMS:
        form = Form("log_inputs", neutral=form.neutral)
    is_positive = (training.as_removal.y[needs_a_model(form.clock, training.inputs)] > 0).all()
    forms = [form, *[replace(form, log_response=True)] * bool(is_positive)]
    others = [
        replace(usual, form=own, params=usual.params | {"kernel": kernel, "basis": "quadratic"})
        for own in forms
        for kernel in ("matern52", "squared_exponential")
    ]
    tried = (Posterior(own, training) for own in [usual, *others])
    return min(tried, key=lambda own: own.leave_one_out_error).fitted


class Posterior:
    """Takes imputed rows, and answers in the target's units and within its limits."""

    def __init__(self, recipe: Recipe, training: TrainingSet) -> None:
        if len(training.y) > MOST_POSTERIOR_ROWS:
            y = training.y.sample(MOST_POSTERIOR_ROWS, random_state=recipe.seed)
            training = replace(training, inputs=training.inputs.loc[y.index], y=y)
        self.fitted = recipe.fit(training)
        self._process = self.fitted.estimator
        self._whitener, self._training = self._process.whitener(), training

    def predict(self, imputed: pd.DataFrame) -> np.ndarray:
        return self.fitted.predict(imputed)

    def band(self, imputed: pd.DataFrame, deviations: float) -> np.ndarray:
        """The centre, the low end and the high end, as three rows."""
        columns = columns_of(imputed)
        mean, deviation = self._process.marginals(self.fitted.encode(columns), self._whitener)
        shifts = deviations * np.outer([0, -1, 1], deviation)
        return self.fitted.finish(columns, mean + (-shifts if self.fitted.start else shifts))

    @cached_property
    def leave_one_out_error(self) -> float:
        """An RMSE, of the removal for what remains (Rasmussen and Williams 2006, equation 5.12)."""
        process, training = self._process, self._training.as_removal
        rows = training.inputs[self.fitted.form.informative(training.inputs)]
        pulls = process.coefficients_ * (process.noise_ - 1 / (self._whitener**2).sum(axis=0))
        predicted = self.fitted.as_modelled(
            rows, process.predict(process.x_) + process.size_ * pulls
        )
        return float(np.sqrt(np.mean((predicted - training.y[rows.index]) ** 2)))
