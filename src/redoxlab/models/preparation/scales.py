"""Maps a column of numbers onto 0-1, by its logarithm where it spans decades."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Scale:
    """Converts between the range of one input and 0 to 1."""

    low: float
    high: float
    knee: float | None = None  # the scale is linear below this value and logarithmic above

    @classmethod
    def of(cls, values: ArrayLike) -> Self:
        """Returns a scale that is logarithmic only if a linear one would crowd most values."""
        scale = cls.logarithmic(values)
        if scale.knee is None:
            return scale
        known = np.asarray(values, dtype=float)
        crowded = scale.high >= 50 * scale.knee and np.median(known[known > 0]) < 0.2 * scale.high
        return scale if crowded else replace(scale, knee=None)

    @classmethod
    def logarithmic(cls, values: ArrayLike) -> Self:
        """Returns a scale that is logarithmic if the values are not negative and span a decade."""
        known = np.asarray(values, dtype=float)
        known = known[~np.isnan(known)]
        if known.size == 0:
            return cls(0.0, 0.0)
        low, high = float(known.min()), float(known.max())
        positive = known[known > 0]
        if low >= 0 and positive.size and high >= 10 * positive.min():
            return cls(low, high, float(np.quantile(positive, 0.05, method="lower")))
        return cls(low, high)

    def between(self, low: float, high: float) -> Self:
        return replace(self, low=low, high=high, knee=self.knee if low >= 0 else None)

    def warp(self, values: ArrayLike) -> np.ndarray:
        # arcsinh follows the logarithm, and is also defined at a time or a current of zero.
        numbers = np.asarray(values, dtype=float)
        return numbers if self.knee is None else np.arcsinh(numbers / self.knee)

    def to_unit(self, values: ArrayLike) -> np.ndarray:
        start, end = self.warp([self.low, self.high])
        return (self.warp(values) - start) / ((end - start) or 1.0)

    def from_unit(self, units: ArrayLike) -> np.ndarray:
        start, end = self.warp([self.low, self.high])
        warped = start + np.asarray(units, dtype=float) * (end - start)
        values = warped if self.knee is None else self.knee * np.sinh(warped)
        return np.clip(values, self.low, self.high)
