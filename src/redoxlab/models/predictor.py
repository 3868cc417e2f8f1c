"""Gives a search or an explanation all it knows of a target: a value, a quantile and a distance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import numpy as np
import pandas as pd

from redoxlab.designs.fit import DesignFit
from redoxlab.models.blend import FittedChoice
from redoxlab.models.forecast import Forecast
from redoxlab.models.laws.laws import Laws
from redoxlab.models.preparation.forms import Clock, needs_a_model
from redoxlab.models.uncertainty.domain import Domain
from redoxlab.models.uncertainty.held_out import COVERAGE, NORMAL_REACH
from redoxlab.models.uncertainty.new_labels import NewLabels

INTERVAL = (0.5, (1 - COVERAGE) / 2, (1 + COVERAGE) / 2)  # the value, its low end and its high end


class Uncertainty(Protocol):
    """Gives the spread of the errors at some rows."""

    def deviations(
        self, rows: pd.DataFrame, imputed: pd.DataFrame, value: np.ndarray, disagreement: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Returns the standard deviation of the mean, and that of a new measurement.

        Each is in modelled units, with a row for below the value and one for above it.
        """


@dataclass(frozen=True)
class LeastSquaresUncertainty:
    """Gives the textbook's intervals for a design's equation, which has no run to hold out."""

    equation: DesignFit

    def deviations(
        self, rows: pd.DataFrame, imputed: pd.DataFrame, value: np.ndarray, disagreement: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        errors, reach = self.equation.standard_errors, self.equation.half_widths(imputed, COVERAGE)
        return np.tile(errors(imputed), (2, 1)), np.tile(reach / NORMAL_REACH, (2, 1))


@dataclass(frozen=True)
class Predictor:
    """Predicts one target in its unit, from rows under the user's column names."""

    name: str
    fitted: FittedChoice
    uncertainty: Uncertainty
    domain: Domain
    clock: Clock | None
    margin_at_zero: float | None  # of the readings at time zero, where the value is known by rule
    measured_range: float  # in modelled units, like `usual_error`
    usual_error: float
    is_published: bool  # a reader can work out its optimum, so nothing of that may be given up
    # A model of format 1 or 2 has neither, and answers as it did.
    laws: Laws | None = None
    new_labels: NewLabels | None = None

    @property
    def takes_caution(self) -> bool:
        """Tells whether luck may have put bumps in the model. A design's equation has none."""
        return not isinstance(self.uncertainty, LeastSquaresUncertainty)

    @property
    def rough(self) -> "Predictor":
        """Returns a quicker predictor for screening, which seldom differs by much."""
        return replace(self, fitted=self.fitted.unheld)

    @property
    def unscaled(self) -> "Predictor":
        """Returns a copy with no law of scale, so that an explanation shows what the rows show."""
        return replace(self, laws=replace(self.laws, rig=None) if self.laws else None)

    def value(self, rows: pd.DataFrame) -> np.ndarray:
        return self.forecast(rows, is_bare=True).value

    def quantiles(self, rows: pd.DataFrame, shares: Sequence[float]) -> np.ndarray:
        return self.forecast(rows).quantiles(shares)

    def forecast(self, rows: pd.DataFrame, is_bare: bool = False) -> Forecast:
        """Returns the value and, unless it `is_bare`, how far off that may be."""
        learned = partial(self._learned_forecast, is_bare=is_bare)
        return self.laws.forecast(rows, learned) if self.laws and len(rows) else learned(rows)

    def _learned_forecast(self, known: pd.DataFrame, is_bare: bool) -> Forecast:
        transform = self.fitted.transform
        (value, disagreement), imputed = self.fitted.vote(known), self.impute(known)
        doubts = scatters = np.zeros((2, len(known)))
        if len(known) and not is_bare:
            modelled = transform.to_modelled(imputed, value)
            disagreement = disagreement / transform.per_point(imputed)
            doubts, scatters = self.uncertainty.deviations(known, imputed, modelled, disagreement)
            if self.new_labels:
                doubts, scatters = np.maximum([doubts, scatters], self.new_labels.deviations(known))
            if self.margin_at_zero is not None:
                at_zero = ~needs_a_model(self.clock, imputed)
                scatters[:, at_zero] = self.margin_at_zero / NORMAL_REACH
        return Forecast(imputed, transform, value, doubts, scatters)

    def distance(self, rows: pd.DataFrame) -> np.ndarray:
        rows = self.on_a_known_rig(rows)
        return self.domain.distance(rows, self.impute(rows))

    def neighbours(self, rows: pd.DataFrame, count: int | None) -> list[list[int]]:
        """Returns for each row the nearest rows of the table, nearest first."""
        return self.domain.neighbours(self.impute(self.on_a_known_rig(rows)), count)

    def on_a_known_rig(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.laws.on_a_known_rig(rows) if self.laws else rows

    def objections(self, rows: pd.DataFrame) -> list[str]:
        """Says for each row why it is outside the domain, or "" if it is inside."""
        if rows.empty:
            return []
        known = self.on_a_known_rig(rows)[self.fitted.preprocessor.columns_]
        reasons = self.domain.objections(known, self.impute(known))
        return self.laws.explained(rows, reasons) if self.laws else reasons

    def is_impossible(self, rows: pd.DataFrame) -> np.ndarray:
        return self.laws.impossibilities(rows) != "" if self.laws else np.zeros(len(rows), bool)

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
