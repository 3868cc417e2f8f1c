"""Learns how far off a prediction may be, from the errors on held-out rows.

The winning model may be a forest, which cannot say how unsure it is. A Gaussian process of the
same rows can: its *doubt* grows away from the data. A measurement adds its own *scatter*, which
may change with the height of the result, and an interval is wider where a blend's members disagree.
All are sized by the errors that were really made, and then scaled until the interval covers nine in
ten of those (normalised conformal prediction).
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
# Of the logarithms of the scatter and of two factors, and of the two powers of the height.
_PRIOR_DEVIATIONS = np.array([0.5, 0.4, 0.4, 0.4, 0.4])
_HIGHEST = 0.25  # of the held-out predictions
_UNVOUCHED = 1 / 3  # of what a value lies beyond every reading, where it may level off or peak


def fit_process(recipe: Recipe, training: TrainingSet) -> FittedRecipe:
    return replace(recipe.fit(training, MOST_PROCESS_ROWS), rising=None)


def mean_uncertainty(process: FittedRecipe, imputed: pd.DataFrame, value: np.ndarray) -> np.ndarray:
    """Returns how far the true mean may lie below and above each value, as two rows.

    That is the process's own standard deviation, and more on the side where it expects the mean:
    a bump that only the model has is likely to be noise, and a peak that it lacks may be real.
    """
    mean, low, high = process.predict(columns_of(imputed), lambda model, x: model.band(x))
    gap = mean - value
    return np.array([mean - low - gap.clip(max=0), high - mean + gap.clip(min=0)])


class HeldOutUncertainty:
    """Sizes intervals by the errors on held-out rows.

    Those rows give their `predicted` value, `error`, `disagreement`, `below` and `above`.
    """

    def __init__(self, process: FittedRecipe, held_out: pd.DataFrame) -> None:
        columns = ["predicted", "error", "disagreement", "below", "above"]
        predicted, signed, disagreement, below, above = held_out[columns].to_numpy().T
        self._process, self._lowest, self._range = process, predicted.min(), np.ptp(predicted) or 1
        self._readings = (predicted + signed).min(), (predicted + signed).max()
        errors, heights = np.abs(signed), self._heights(predicted)
        doubts, units = np.where(signed < 0, below, above), np.array([errors.mean(), 1, 1])
        self._factors, self._powers = np.zeros(3), np.zeros(2)
        self._levelling = [_levelling_off(side * predicted, side * signed) for side in (1, -1)]
        if not errors.any():
            return

        def sizes(settings: np.ndarray) -> np.ndarray:
            scatter, doubt, discord = units * np.exp(settings[:3])
            scatters = scatter * np.exp(heights @ settings[3:])
            return np.hypot(scatters, doubt * doubts + discord * disagreement)

        def misfit(settings: np.ndarray) -> float:
            """Returns the negative log posterior for Laplace errors, so that no wild one rules."""
            expected, surprise = sizes(settings), settings / _PRIOR_DEVIATIONS
            return (np.log(expected) + 2**0.5 * errors / expected).sum() + surprise @ surprise / 2

        bounds = [(-4, 4), (-2, 2), (-3, 2), (0, 3), (0, 3)]
        settings = minimize(misfit, np.zeros(len(bounds)), bounds=bounds).x
        calibration = conformal_quantile(errors / sizes(settings)) / NORMAL_REACH
        self._factors, self._powers = calibration * units * np.exp(settings[:3]), settings[3:]

    def deviations(
        self, rows: pd.DataFrame, imputed: pd.DataFrame, value: np.ndarray, disagreement: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        scatter, doubt, discord = self._factors
        doubts = doubt * mean_uncertainty(self._process, imputed, value)
        # These grow towards any real optimum as well, so a search must not shy from them.
        overshoot = [
            share * (side * value - knee).clip(min=0)
            for side, (knee, share) in zip((1, -1), self._levelling, strict=True)
        ]
        beyond = np.abs(value - value.clip(*self._readings))
        widened = (
            doubts
            + np.divide(overshoot, NORMAL_REACH)
            + discord * disagreement
            + _UNVOUCHED * beyond
        )
        return doubts, np.hypot(scatter * np.exp(self._heights(value) @ self._powers), widened)

    def _heights(self, value: np.ndarray) -> np.ndarray:
        """Returns the logarithms of the distance to each end of the range: 0 in its middle."""
        height = np.clip((value - self._lowest) / self._range, 0, 1)
        return np.log(np.column_stack([0.05 + height, 1.05 - height]) / 0.55)


def _levelling_off(predicted: np.ndarray, errors: np.ndarray) -> tuple[float, float]:
    """Returns where the highest predictions begin, and the share of a further rise that fails.

    A smooth model overshoots a result that levels off, and a search then finds that very place.
    """
    knee = float(np.quantile(predicted, 1 - _HIGHEST))
    rise = (predicted - knee).clip(min=0)
    return knee, float(np.clip(-(rise @ errors) / (rise @ rise or 1.0), 0, 1))


def conformal_quantile(values: np.ndarray) -> float:
    rank = min(len(values), math.ceil((len(values) + 1) * COVERAGE))
    return float(np.sort(values)[rank - 1])
