"""How far off a prediction may be, learned from the errors on held-out rows.

The winning model may be a forest, which cannot say how unsure it is. A Gaussian process of the
same rows can: its *doubt* grows away from the data. A measurement adds its own *scatter*, which
may change with the height of the result. Both are sized by the errors that were really made, and
then scaled until the interval covers nine in ten of those (normalised conformal prediction).
"""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import ndtri

from redoxlab.models.preparation.preprocessing import columns_of
from redoxlab.models.recipe import FittedRecipe, Recipe
from redoxlab.models.training import TrainingSet

COVERAGE = 0.9
NORMAL_REACH = float(ndtri((1 + COVERAGE) / 2))  # in standard deviations
MOST_PROCESS_ROWS = 500  # the cost of each doubt grows as their square
# Of the logarithms of the scatter and of the doubt's factor, and of the two powers of the height.
_PRIOR_DEVIATIONS = np.array([0.5, 0.4, 0.4, 0.4])
_UNVOUCHED = 0.5  # of what a value lies beyond every reading, where it may level off or peak


def fit_process(recipe: Recipe, training: TrainingSet) -> FittedRecipe:
    return replace(recipe.fit(training, MOST_PROCESS_ROWS), rising=None)


def doubts_of(process: FittedRecipe, imputed: pd.DataFrame, value: np.ndarray) -> np.ndarray:
    """Returns how far the true mean may lie below and above each value, as two rows.

    That is the process's own standard deviation, and more on the side where it expects the mean:
    a bump that only the model has is likely to be noise, and a peak that it lacks may be real.
    """
    mean, low, high = process.predict(columns_of(imputed), lambda model, x: model.band(x))
    gap = mean - value
    return np.array([mean - low - gap.clip(max=0), high - mean + gap.clip(min=0)])


class HeldOutUncertainty:
    """Takes the `predicted` value, the `error`, and the doubts `below` and `above` of some rows."""

    def __init__(self, process: FittedRecipe, held_out: pd.DataFrame) -> None:
        self._process, predicted = process, held_out["predicted"].to_numpy()
        self._lowest, self._range = predicted.min(), np.ptp(predicted) or 1.0
        readings = predicted + held_out["error"]
        self._readings = readings.min(), readings.max()
        errors, heights = held_out["error"].abs().to_numpy(), self._heights(predicted)
        doubts = np.where(held_out["error"] < 0, held_out["below"], held_out["above"])
        size, self._powers = errors.mean(), np.zeros(2)
        self._scatter = self._doubt = 0.0
        if size == 0:
            return

        def sizes(settings: np.ndarray) -> np.ndarray:
            scatter = size * np.exp(settings[0] + heights @ settings[2:])
            return np.hypot(scatter, np.exp(settings[1]) * doubts)

        def misfit(settings: np.ndarray) -> float:
            """Takes the errors for Laplace's, so that a few wild ones do not rule."""
            expected, surprise = sizes(settings), settings / _PRIOR_DEVIATIONS
            return (np.log(expected) + 2**0.5 * errors / expected).sum() + surprise @ surprise / 2

        bounds = [(-4, 4), (-2, 2), (0, 3), (0, 3)]
        settings = minimize(misfit, np.zeros(4), bounds=bounds).x
        factor = conformal_quantile(errors / sizes(settings)) / NORMAL_REACH
        self._scatter, self._doubt = factor * np.exp(settings[:2]) * [size, 1]
        self._powers = settings[2:]

    def doubts(self, imputed: pd.DataFrame, value: np.ndarray) -> np.ndarray:
        return self._doubt * doubts_of(self._process, imputed, value)

    def margins(self, rows: pd.DataFrame, imputed: pd.DataFrame, value: np.ndarray) -> np.ndarray:
        scatter = self._scatter * np.exp(self._heights(value) @ self._powers)
        beyond = np.abs(value - value.clip(*self._readings))
        return NORMAL_REACH * np.hypot(scatter, self.doubts(imputed, value) + _UNVOUCHED * beyond)

    def _heights(self, value: np.ndarray) -> np.ndarray:
        """Returns the logarithms of the room to each end of the range: 0 in its middle."""
        height = np.clip((value - self._lowest) / self._range, 0, 1)
        return np.log(np.column_stack([0.05 + height, 1.05 - height]) / 0.55)


def conformal_quantile(values: np.ndarray) -> float:
    rank = min(len(values), math.ceil((len(values) + 1) * COVERAGE))
    return float(np.sort(values)[rank - 1])
