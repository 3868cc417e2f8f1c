"""What may be true of one result, by a Gaussian process that is made for choosing experiments.

It differs from the zoo's in two ways. Its prior expects the result to change within a fraction of
each range, so that a few rows never persuade it that a setting is idle. And it fits the ranks of
the results, so that some failed runs do not hide the differences among the good ones.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.interpolate import make_interp_spline
from scipy.linalg import cholesky, solve_triangular
from scipy.special import ndtri
from scipy.stats import rankdata

from redoxlab.models.estimators.gaussian_process import GaussianProcess
from redoxlab.models.preparation.forms import FittedForm, Form
from redoxlab.models.preparation.preprocessing import columns_of
from redoxlab.models.recipe import TrainingSet
from redoxlab.optimize.experiments.axes import Axes

# The middle of the prior for a length scale, times the square root of the number of inputs
# (Hvarfner, Hellsten and Nardi 2024), as a share of the range, and for labels.
_LENGTH, _LABEL_LENGTH = 0.2, 0.5
_LENGTH_DOUBT = 0.7  # the standard deviation of its logarithm
_JITTER = 1e-6


class _Process(GaussianProcess):
    def _prior(self) -> tuple[np.ndarray, np.ndarray]:
        lengths = np.full(self.inputs_, np.log(_LENGTH * np.sqrt(self.inputs_)))
        # Then the variances of the signal, of the unused trend, and of the two kinds of noise.
        means = np.concatenate([lengths, [0.0, -3.0, -3.0, -7.0]])
        return means, np.concatenate([np.full(len(lengths), _LENGTH_DOUBT), [1.0, 1.0, 1.5, 1.0]])


class _NormalScores:
    """From results to the normal scores of their ranks, and back, by straight lines."""

    def __init__(self, y: np.ndarray) -> None:
        values, first = np.unique(y, return_index=True)
        scores = ndtri((rankdata(y) - 0.5) / len(y))[first]
        # Beyond the results, one more standard deviation is worth what it is on average.
        spread = float(y.std()) or 0.1 * abs(float(values[0])) or 1.0
        values = np.concatenate([values[:1] - spread, values, values[-1:] + spread])
        scores = np.concatenate([scores[:1] - 1, scores, scores[-1:] + 1])
        self.of = make_interp_spline(values, scores, k=1)
        self.back = make_interp_spline(scores, values, k=1)


@dataclass(frozen=True)
class Belief:
    """About the response at some points, once the planned runs have been made."""

    mean: np.ndarray
    news: np.ndarray  # how far each planned run may yet move it, by (run, point)
    deviation: np.ndarray  # what is then still unknown


class Surrogate:
    """A removal along curves is fitted as the logarithm of its rate, in which gains add up."""

    def __init__(self, training: TrainingSet, form: Form, axes: Axes) -> None:
        self.limits, self._axes = training.limits, axes
        self._form = FittedForm.of(form, training.inputs)
        rows, self._scores = columns_of(training.inputs), None
        response, weights = self._form.response(rows, training.y.to_numpy())
        if form.clock is None:
            self._scores = _NormalScores(response)
            response = self._scores.of(response)
        inputs = pd.factorize(np.array(axes.origins))[0]
        self._process = _Process("matern52", scales=1, column_groups=list(inputs))
        self._process.fit(self._stretched(axes.points(training.inputs)), response.round(9), weights)
        self._whitener = self._process.whitener()
        self.noise = self._process.size_ * float(np.sqrt(np.median(self._process.noise_)))

    def belief(self, points: np.ndarray, planned: np.ndarray) -> Belief:
        every = self._stretched(np.vstack([planned, points]))
        mean, deviation, across = self._process.with_first(every, len(planned), self._whitener)
        own, across = np.hsplit(across, [len(planned)])
        jitter = _JITTER * self._process.size_**2 * np.eye(len(own))
        news = solve_triangular(cholesky(own + jitter, lower=True), across, lower=True)
        left = deviation[len(own) :] ** 2 - (news**2).sum(axis=0)
        return Belief(mean[len(own) :], news, np.sqrt(left.clip(0)))

    def result(self, rows: pd.DataFrame, response: np.ndarray) -> np.ndarray:
        """In the target's own units, and within its limits."""
        if self._scores:
            return np.clip(self._scores.back(response), *self.limits)
        return np.clip(self._form.restore(columns_of(rows), response), *self.limits)

    def merit(self, result: np.ndarray, size: float) -> np.ndarray:
        """On a scale on which the table's results differ by about 1."""
        return self._scores.of(result) if self._scores else result / size

    def _stretched(self, points: np.ndarray) -> np.ndarray:
        is_a_label = [name in self._axes.labels for name in self._axes.origins]
        return points * np.where(is_a_label, _LENGTH / _LABEL_LENGTH, 1.0)
