"""Converts between a result as it was recorded and the values that the models learn."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import PERCENTAGE, Limits
from redoxlab.schema.columns import Initial


@dataclass(frozen=True)
class TargetTransform:
    """Takes the block and the strength of the solution out of a reading, and then the amount.

    A *reading* is what the table holds. A *planned* result is that reading in the mean block and
    from a solution of the exact strength, which is what a prediction is for. A *modelled* value is
    the planned result or, of what remains, the removal that it implies.
    """

    limits: Limits
    start: Initial | None = None
    strength: pd.Series | None = None  # by row of the table, like `shifts`
    shifts: pd.Series | None = None

    @property
    def modelled_limits(self) -> Limits:
        return PERCENTAGE if self.start else self.limits

    def to_modelled(self, rows: Any, planned: Any) -> Any:
        return self.start.removal(rows, planned) if self.start else planned

    def from_modelled(self, rows: Any, modelled: np.ndarray) -> np.ndarray:
        """Returns planned results, within the physical limits."""
        possible = np.clip(modelled, *self.modelled_limits)
        return self.start.left(rows, possible) if self.start else possible

    def per_point(self, rows: Any) -> np.ndarray | float:
        """Returns how much of the result one modelled unit is, in these rows."""
        return self.start.per_point(rows) if self.start else 1.0

    def to_planned(self, readings: pd.Series) -> pd.Series:
        strength, shifts = self._corrections(readings.index)
        return readings / strength - shifts

    def to_readings(self, planned: np.ndarray, rows: pd.Index) -> np.ndarray:
        """Makes predictions for the table's `rows`, in the last axis, comparable with readings."""
        strength, shifts = self._corrections(rows)
        return (planned + shifts) * strength

    def _corrections(self, rows: pd.Index) -> tuple[np.ndarray | float, np.ndarray | float]:
        return (
            1.0 if self.strength is None else self.strength[rows].to_numpy(),
            0.0 if self.shifts is None else self.shifts[rows].to_numpy(),
        )
