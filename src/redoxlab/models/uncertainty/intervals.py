"""90 % prediction intervals by normalised conformal prediction.

MAPIE's residual-normalised score works with one calibration split only, not with cross-validation.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from redoxlab.models.preparation.forms import Clock, needs_a_model
from redoxlab.models.recipe import TrainingSet

COVERAGE = 0.9
_FEWEST_TO_ADAPT = 20
_ENOUGH_TO_VOUCH = 8  # held-out predictions that are as high, or as low
_SHRINKAGE = 10.0  # in rows: with few, the width stays nearly level


class Signs(NamedTuple):
    """What can be known of a prediction's error before the measurement."""

    predicted: np.ndarray
    disagreement: np.ndarray  # among a blend's members
    distance: np.ndarray  # to the nearest training row

    def at(self, rows: np.ndarray) -> "Signs":
        return Signs(*(sign[rows] for sign in self))


@dataclass(frozen=True)
class HeldOut:
    inputs: pd.DataFrame
    measured: np.ndarray
    signs: Signs
    fold: np.ndarray


class Widths:
    def __init__(
        self, held_out: HeldOut, training: TrainingSet, clock: Clock | None, adapt: bool
    ) -> None:
        self._clock = clock
        modelled = needs_a_model(clock, held_out.inputs)
        signs, fold = held_out.signs.at(modelled), held_out.fold[modelled]
        errors = np.abs(held_out.measured[modelled] - signs.predicted)
        self.level = _conformal_quantile(errors)  # the half width that ignores the signs
        at_zero = training.y[~needs_a_model(clock, training.inputs)].abs()
        self.at_time_zero = self.level if at_zero.empty else float(at_zero.quantile(COVERAGE))
        self._sizes, self._factor = None, 1.0
        self._tested = np.sort(signs.predicted)
        if adapt and len(errors) >= _FEWEST_TO_ADAPT and np.ptp(fold) and np.median(errors) > 0:
            expected = np.empty(len(errors))
            for number in np.unique(fold):
                own = fold == number
                expected[own] = _ErrorSizes(signs.at(~own), errors[~own]).expect(signs.at(own))
            self._sizes = _ErrorSizes(signs, errors)
            self._factor = _conformal_quantile(errors / expected)

    def half_widths(self, signs: Signs, imputed: pd.DataFrame, in_domain: np.ndarray) -> np.ndarray:
        half = np.full(len(imputed), self.level)
        if self._sizes:
            # Outside the data, nothing vouches for a model that seems sure.
            adapted = self._factor * self._sizes.expect(signs)
            half = np.where(in_domain, adapted, np.maximum(adapted, half))
        return np.where(needs_a_model(self._clock, imputed), half, self.at_time_zero)

    def at_the_extremes(
        self,
        predicted: np.ndarray,
        ends: np.ndarray,
        imputed: pd.DataFrame,
        second_opinion: Callable[[pd.DataFrame], np.ndarray],
    ) -> np.ndarray:
        """The low and high `ends`, widened for predictions that few held-out rows reached.

        An optimum is such a prediction, and errs by more than they did: most models flatten a
        peak. So there the interval has at least its usual width, and takes in both opinions.
        """
        tested = self._tested
        inner = min(_ENOUGH_TO_VOUCH, len(tested) // 4)
        spans = np.array([tested[inner] - tested[0], tested[-1] - tested[-1 - inner]])
        beyond = np.array([tested[inner] - predicted, predicted - tested[-1 - inner]])
        doubt = (beyond / np.maximum(spans, 1e-9 * self.level or 1.0)[:, None]).max(axis=0)
        doubt = doubt.clip(0, 1) * needs_a_model(self._clock, imputed)
        gap = np.zeros(len(predicted))
        gap[doubt > 0] = second_opinion(imputed[doubt > 0]) - predicted[doubt > 0]
        half = np.maximum(ends[1] - predicted, self.level)
        wide = predicted + np.array([gap.clip(max=0) - half, gap.clip(min=0) + half])
        return ends + doubt * (wide - ends)


class _ErrorSizes:
    """A product of powers, none negative, of the signs and of the room to each end of the range."""

    def __init__(self, signs: Signs, errors: np.ndarray) -> None:
        self._seen = signs
        ridge = make_pipeline(StandardScaler(), Ridge(_SHRINKAGE, positive=True))
        self._ridge = ridge.fit(self._logarithms(signs), np.log(errors + _a_little(errors)))

    def expect(self, signs: Signs) -> np.ndarray:
        return np.exp(self._ridge.predict(self._logarithms(signs)))

    def _logarithms(self, signs: Signs) -> np.ndarray:
        predicted, disagreement, distance = (
            np.clip(sign, seen.min(), seen.max())
            for sign, seen in zip(signs, self._seen, strict=True)
        )
        seen = self._seen
        height = (predicted - seen.predicted.min()) / (np.ptp(seen.predicted) or 1.0)
        factors = [
            0.05 + height,
            1.05 - height,
            disagreement + _a_little(seen.disagreement),
            distance + _a_little(seen.distance),
        ]
        return np.log(np.column_stack(factors))


def _a_little(values: np.ndarray) -> float:
    """Keeps the logarithm of a zero finite."""
    return 0.1 * float(values.mean()) or 1.0


def _conformal_quantile(values: np.ndarray) -> float:
    rank = min(len(values), math.ceil((len(values) + 1) * COVERAGE))
    return float(np.sort(values)[rank - 1])
