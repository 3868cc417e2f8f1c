"""Holds what is expected of one result in some rows, and how far off that may be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from redoxlab.models.transform import TargetTransform


@dataclass(frozen=True)
class Forecast:
    """Holds predicted values with their standard deviations.

    The deviations are in modelled units, with a row for below the value and one for above.
    """

    imputed: pd.DataFrame
    transform: TargetTransform
    value: np.ndarray  # in the target's own unit
    doubts: np.ndarray  # the standard deviation of the mean
    scatters: np.ndarray  # that of a new measurement
    assumed: np.ndarray | float = 0.0  # how far a law's assumptions may put a measurement off
    ceiling: np.ndarray | float = np.inf  # in modelled units

    @property
    def modelled(self) -> np.ndarray:
        return self.transform.to_modelled(self.imputed, self.value)

    def at(self, modelled: np.ndarray) -> Self:
        return replace(self, value=self._in_its_unit(modelled))

    def doubted(self, deviation: np.ndarray) -> Self:
        """Returns the forecast with `deviation` added in quadrature to its doubt and scatter."""
        doubts, scatters = np.hypot([self.doubts, self.scatters], deviation)
        return replace(self, doubts=doubts, scatters=scatters)

    def quantiles(self, shares: Sequence[float], of_the_mean: bool = False) -> np.ndarray:
        """Returns a row for each share, of a new measurement or of the mean. 0.5 is the value."""
        steps = ndtri(shares)[:, None] * (
            -1 if self.transform.start else 1
        )  # more removal, less left
        below, above = self.doubts if of_the_mean else np.hypot(self.scatters, self.assumed)
        moves = steps * np.select([steps < 0, steps > 0], [below, above])
        return self._in_its_unit(np.minimum(self.modelled + moves, self.ceiling))

    def _in_its_unit(self, modelled: np.ndarray) -> np.ndarray:
        """Converts modelled values to the target's unit, with no rounding error in one unmoved."""
        moved = self.transform.from_modelled(self.imputed, modelled)
        return np.where(modelled == self.modelled, self.value, moved)
