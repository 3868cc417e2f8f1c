"""All that a search or an explanation knows of a target: a value, a quantile and a distance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import pandas as pd
from scipy.special import ndtri

from redoxlab.models.blend import FittedChoice
from redoxlab.models.equations.design_fit import DesignFit
from redoxlab.models.preparation.forms import Clock, needs_a_model
from redoxlab.models.uncertainty.domain import Domain
from redoxlab.models.uncertainty.held_out import COVERAGE, NORMAL_REACH

INTERVAL = (0.5, (1 - COVERAGE) / 2, (1 + COVERAGE) / 2)  # the value, its low end and its high end


class Uncertainty(Protocol):
    """Each answer is in modelled units, with a row for below the value and one for above it."""

    def doubts(self, imputed: pd.DataFrame, value: np.ndarray) -> np.ndarray:
        """Returns the standard deviation of the mean."""

    def margins(
        self, rows: pd.DataFrame, imputed: pd.DataFrame, value: np.ndarray, disagreement: np.ndarray
    ) -> np.ndarray:
        """Returns the reach of the interval of a new measurement."""


@dataclass(frozen=True)
class LeastSquaresUncertainty:
    """A design's equation has the textbook's intervals, since it has no run to hold out."""

    equation: DesignFit

    def doubts(self, imputed: pd.DataFrame, value: np.ndarray) -> np.ndarray:
        return np.tile(self.equation.standard_errors(imputed), (2, 1))

    def margins(
        self, rows: pd.DataFrame, imputed: pd.DataFrame, value: np.ndarray, disagreement: np.ndarray
    ) -> np.ndarray:
        return np.tile(self.equation.half_widths(imputed, COVERAGE), (2, 1))


@dataclass(frozen=True)
class Predictor:
    """Takes rows under the user's column names, and answers in the target's own unit."""

    name: str
    fitted: FittedChoice
    uncertainty: Uncertainty
    domain: Domain
    clock: Clock | None
    margin_at_zero: float | None  # of the readings at time zero, where the value is known by rule
    measured_range: float  # in modelled units, like `usual_error`
    usual_error: float
    is_published: bool  # a reader can work out its optimum, so nothing of that may be given up

    @property
    def takes_caution(self) -> bool:
        """Tells whether luck may have put bumps in it, as it cannot in a design's equation."""
        return not isinstance(self.uncertainty, LeastSquaresUncertainty)

    @property
    def rough(self) -> "Predictor":
        """Returns a quicker one for screening, which seldom differs by much."""
        return replace(self, fitted=self.fitted.unheld)

    def value(self, rows: pd.DataFrame) -> np.ndarray:
        return self.fitted.predict(rows)

    def quantiles(
        self, rows: pd.DataFrame, shares: Sequence[float], of_the_mean: bool = False
    ) -> np.ndarray:
        """Returns a row for each share, of a new measurement or of the mean. 0.5 is the value."""
        (value, disagreement), deviations = self.fitted.vote(rows), ndtri(shares)[:, None]
        if not (len(rows) and deviations.any()):
            return np.tile(value, (len(shares), 1))
        transform, imputed = self.fitted.transform, self.impute(rows)
        modelled = transform.to_modelled(imputed, value)
        if of_the_mean:
            below, above = self.uncertainty.doubts(imputed, modelled)
        else:
            disagreement = disagreement / transform.per_point(imputed)
            margins = self.uncertainty.margins(rows, imputed, modelled, disagreement)
            if self.margin_at_zero is not None:
                margins[:, ~needs_a_model(self.clock, imputed)] = self.margin_at_zero
            below, above = margins / NORMAL_REACH
        deviations *= -1 if transform.start else 1  # more removal leaves less
        moved = modelled + deviations * np.where(deviations < 0, below, above)
        ends = transform.from_modelled(imputed, moved)
        return np.where(moved == modelled, value, ends)

    def distance(self, rows: pd.DataFrame) -> np.ndarray:
        return self.domain.distance(rows, self.impute(rows))

    def yardsticks(self, rows: pd.DataFrame) -> np.ndarray:
        """Returns the measured range and the usual error, as two rows: 1 of 5 mg/L is much."""
        per_point = self.fitted.transform.per_point(self.impute(rows)) * np.ones(len(rows))
        return np.outer([self.measured_range, self.usual_error], per_point)

    def comparable(self, readings: pd.Series) -> pd.Series:
        """Returns readings of the table as in the mean block, which predictions are for."""
        transform = self.fitted.transform
        return readings if transform.shifts is None else transform.to_planned(readings)

    def impute(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.fitted.preprocessor.impute(rows)
