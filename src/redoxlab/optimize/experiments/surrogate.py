"""Models what may be true of one result, by a Gaussian process made for choosing experiments.

It differs from the zoo's in its prior. That expects a trend in each setting, so that gains which
were seen apart are tried together. It also expects the result to bend within a fraction of each
range, so that a few rows never persuade it that a setting is idle.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.interpolate import make_interp_spline
from scipy.linalg import cholesky, solve_triangular
from scipy.stats import yeojohnson, zscore

from redoxlab.models.estimators.gaussian_process import GaussianProcess
from redoxlab.models.preparation.axes import Axes
from redoxlab.models.preparation.forms import FittedForm, Form
from redoxlab.models.preparation.preprocessing import Columns, columns_of
from redoxlab.models.training import TrainingSet
from redoxlab.optimize.space.objectives import spread_of

_SPAN, _LABEL_GAP = 3.2, 2.1  # of a range, and between two labels, as for z-scores
# The middle of the prior for a length scale, as a share of those. It grows as the square root of
# the number of inputs (Hvarfner, Hellsten and Nardi 2024).
_LENGTH, _LABEL_LENGTH = 0.15, 0.5
_LENGTH_DOUBT = 0.7  # the standard deviation of its logarithm
# Likewise for the logarithms of the variances: of the bends, the trend, and two kinds of noise.
_VARIANCES, _VARIANCE_DOUBTS = [0.0, -1.4, -3.0, -7.0], [1.0, 0.5, 1.5, 1.0]
_FEWEST_TO_RESHAPE = 5
_JITTER = 1e-6


class _Process(GaussianProcess):
    def __init__(self, axes: Axes, basis: str) -> None:
        inputs = pd.factorize(np.array(axes.origins))[0]
        super().__init__("matern52", basis, scales=1, column_groups=list(inputs))
        self.axes = axes

    def _prior(self) -> tuple[np.ndarray, np.ndarray]:
        numbers, labels = len(self.axes.scales), len(self.axes.labels)
        lengths = np.repeat([_LENGTH * _SPAN, _LABEL_LENGTH * _LABEL_GAP], [numbers, labels])
        means = np.append(np.log(lengths * np.sqrt(len(lengths))), _VARIANCES)
        return means, np.append(np.full(len(lengths), _LENGTH_DOUBT), _VARIANCE_DOUBTS)


class _NormalScores:
    """Maps results to a scale on which they are near normal (Yeo and Johnson 2000), and back.

    Some failed runs then no longer hide the differences among the good ones.
    """

    def __init__(self, y: np.ndarray) -> None:
        spread = float(y.std()) or 0.1 * abs(float(y[0])) or 1.0
        values, first = np.unique(y, return_index=True)
        scores = ((y - y.mean()) / spread).round(9)
        if len(values) >= _FEWEST_TO_RESHAPE:
            scores = zscore(yeojohnson(scores)[0])
        # Beyond the results the transform may run into a wall, so straight lines take over.
        values = np.concatenate([values[:1] - spread, values, values[-1:] + spread])
        scores = np.concatenate([[scores.min() - 1], scores[first], [scores.max() + 1]])
        is_apart = np.append(True, np.diff(scores) > 0)
        self.of = make_interp_spline(values[is_apart], scores[is_apart], k=1)
        self.back = make_interp_spline(scores[is_apart], values[is_apart], k=1)


@dataclass(frozen=True)
class Belief:
    """Holds what is believed of the response at some points, once the planned runs are made."""

    mean: np.ndarray
    news: np.ndarray  # how far each planned run may yet move it, by (run, point)
    deviation: np.ndarray  # what is then still unknown


class Surrogate:
    """Models one result. A removal that takes time is fitted as a log rate, where gains add up."""

    def __init__(self, training: TrainingSet, form: Form, axes: Axes) -> None:
        self._transform, self._axes = training.transform, axes
        self.is_flat, self._size = training.y.nunique() == 1, spread_of(training.y.to_numpy())
        self._form = FittedForm.of(form, training.inputs)
        rows, self._scores = columns_of(training.inputs), None
        response, weights = self._form.response(rows, training.y.to_numpy())
        if form.clock is None:
            self._scores = _NormalScores(response)
            response = self._scores.of(response)
        bends = training.design and training.design.support.form in ("surface", "additive")
        self._process = _Process(axes, "quadratic" if bends else "linear")
        self._process.fit(self._stretched(axes.points(training.inputs)), response.round(9), weights)
        self.noise = self._process.size_ * float(np.sqrt(np.median(self._process.noise_)))

    def belief(self, points: np.ndarray, planned: np.ndarray) -> Belief:
        every = self._stretched(np.vstack([planned, points]))
        mean, deviation, across = self._process.posterior(every, len(planned))
        among_planned, across = np.hsplit(across, [len(planned)])
        jitter = _JITTER * self._process.size_**2 * np.eye(len(among_planned))
        news = solve_triangular(cholesky(among_planned + jitter, lower=True), across, lower=True)
        left = deviation[len(among_planned) :] ** 2 - (news**2).sum(axis=0)
        return Belief(mean[len(among_planned) :], news, np.sqrt(left.clip(0)))

    def result(self, rows: pd.DataFrame, response: np.ndarray) -> np.ndarray:
        """Returns the response in the target's own units, and within its limits."""
        response = self._scores.back(response) if self._scores else response
        columns = columns_of(rows)
        return self._transform.from_modelled(columns, self._form.restore(columns, response))

    def merit(self, result: np.ndarray, columns: Columns) -> np.ndarray:
        """Returns the result on a scale on which the table's own differ by about 1."""
        modelled = self._transform.to_modelled(columns, result)
        merit = self._scores.of(modelled) if self._scores else modelled / self._size
        return -merit if self._transform.start else merit

    def _stretched(self, points: np.ndarray) -> np.ndarray:
        is_a_label = [name in self._axes.labels for name in self._axes.origins]
        return np.where(is_a_label, _LABEL_GAP * points, _SPAN * (points - 0.5))
