"""Inputs that the lab can set, each mapped to one side of the unit cube."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.models.scales import Scale


@dataclass(frozen=True)
class NumberDial:
    scale: Scale
    step: float | None = None

    def to_unit(self, values: pd.Series) -> np.ndarray:
        return np.clip(self.scale.to_unit(values), 0, 1)

    def from_unit(self, units: np.ndarray) -> np.ndarray:
        """Rounded here, so that the swarm scores the very settings that get reported."""
        low, high = self.scale.low, self.scale.high
        values = self.scale.from_unit(units)
        if low == high:
            return values
        if self.step is not None:
            steps: float | np.ndarray = self.step
        else:
            # Three digits of the range or, on a log scale, of the value.
            size = high - low if self.scale.knee is None else np.maximum(values, self.scale.knee)
            steps = 10.0 ** (np.floor(np.log10(np.minimum(size, high - low))) - 2)
        rounded = np.clip(_tidy(np.round(values / steps) * steps, steps), low, high)
        return np.select([units <= 0, units >= 1], [low, high], rounded)


@dataclass(frozen=True)
class LabelDial:
    labels: list[str]

    def to_unit(self, values: pd.Series) -> np.ndarray:
        return (np.maximum(pd.Index(self.labels).get_indexer(values), 0) + 0.5) / len(self.labels)

    def from_unit(self, units: np.ndarray) -> np.ndarray:
        positions = np.minimum((units * len(self.labels)).astype(int), len(self.labels) - 1)
        return np.array(self.labels, dtype=object)[positions]


Dial = NumberDial | LabelDial


def whole_steps(low: float, high: float, step: float) -> tuple[float, float]:
    """The first and last multiples of `step` within the bounds."""
    counts = np.array([math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)])
    first, last = _tidy(counts * step, step)
    return float(first), float(last)


def _tidy(values: np.ndarray, steps: float | np.ndarray) -> np.ndarray:
    """0.3, not the 0.30000000000000004 that 3 × 0.1 gives."""
    return np.round(values, 4 - math.floor(np.log10(np.min(steps)))) + 0.0
