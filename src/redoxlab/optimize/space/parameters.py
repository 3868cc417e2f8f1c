"""Defines parameters: inputs that the lab can set, each mapped to one side of the unit cube."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.models.preparation.scales import Scale

Setting = float | str

_EXACT_POWERS = 22  # of ten, as a float holds them. NumPy's rounding multiplies by one


@dataclass(frozen=True)
class NumericParameter:
    """Stands for a number that the lab sets, within bounds and perhaps in steps."""

    scale: Scale
    step: float | None = None
    origin: float = 0.0  # from which the steps count

    @property
    def span(self) -> float:
        return self.scale.high - self.scale.low

    def to_unit(self, values: pd.Series | np.ndarray) -> np.ndarray:
        return np.clip(self.scale.to_unit(values), 0, 1)

    def from_unit(self, units: np.ndarray) -> np.ndarray:
        """Returns rounded settings, so that the swarm scores the very ones that get reported."""
        low, high = self.scale.low, self.scale.high
        values = self.scale.from_unit(units)
        if low == high:
            return values
        rounded = np.clip(self.rounded(values), low, high)
        return np.where(units <= 0, low, np.where(units >= 1, high, rounded))

    def rounded(self, values: np.ndarray) -> np.ndarray:
        steps = self._steps(values)
        return tidy(self.origin + np.round((values - self.origin) / steps) * steps, steps)

    def within(self, low: float, high: float) -> "NumericParameter | None":
        """Returns the parameter over what it can reach between `low` and `high`, or else None."""
        low, high = max(self.scale.low, low), min(self.scale.high, high)
        if self.step:
            low, high = _whole_steps(low, high, self.step, self.origin)
        elif low < high:
            # A table may give 9.87321 for a setting that nobody can set.
            first, last = (_whole_steps(e, e, float(self._steps(np.array(e)))) for e in (low, high))
            ends = (low if _is_short(low) else first[0], high if _is_short(high) else last[1])
            low, high = ends if ends[0] <= ends[1] else (low, high)
        return replace(self, scale=self.scale.between(low, high)) if low <= high else None

    def _steps(self, values: np.ndarray) -> float | np.ndarray:
        """Returns the step: by default, three digits of the range or, on a log scale, the value."""
        if self.step is not None:
            return self.step
        span = self.span or abs(self.scale.high) or 1.0
        size = span if self.scale.knee is None else np.maximum(values, self.scale.knee)
        return 10.0 ** (np.floor(np.log10(np.minimum(size, span))) - 2)


@dataclass(frozen=True)
class CategoricalParameter:
    """Stands for a choice among labels."""

    labels: Sequence[Setting]

    def to_unit(self, values: pd.Series) -> np.ndarray:
        return (np.maximum(pd.Index(self.labels).get_indexer(values), 0) + 0.5) / len(self.labels)

    def from_unit(self, units: np.ndarray) -> np.ndarray:
        positions = np.minimum((units * len(self.labels)).astype(int), len(self.labels) - 1)
        return np.array(self.labels, dtype=object)[positions]


Parameter = NumericParameter | CategoricalParameter


def numeric_parameter(
    name: str, scale: Scale, step: float | None, origin: float
) -> NumericParameter:
    parameter = NumericParameter(scale, step, origin).within(scale.low, scale.high)
    if parameter is None:
        raise StudyError(
            f"optimization.steps.{name}: no multiple of {step:g} lies "
            f"between {scale.low:g} and {scale.high:g}."
        )
    return parameter


def origin_of(levels: np.ndarray, step: float | None) -> float:
    """Returns where the steps count from: zero, unless most levels are like 25, 35 and 45."""
    if step is None or len(levels := np.unique(levels[np.isfinite(levels)])) < 2:
        return 0.0
    rests, counts = np.unique(((levels / step).round(4) % 1).round(4), return_counts=True)
    is_shared = 2 * counts.max() > len(levels)
    return float(tidy(rests[[counts.argmax()]] * step, step)[0]) if is_shared else 0.0


def _is_short(value: float) -> bool:
    return float(f"{value:.4g}") == value


def _whole_steps(low: float, high: float, step: float, origin: float = 0) -> tuple[float, float]:
    """Returns the first and the last whole step within the bounds."""
    counts = [math.ceil((low - origin) / step - 1e-9), math.floor((high - origin) / step + 1e-9)]
    first, last = tidy(origin + np.array(counts) * step, step)
    return float(first), float(last)


def tidy(values: np.ndarray, steps: float | np.ndarray) -> np.ndarray:
    """Rounds off floating-point error: 0.3, not the 0.30000000000000004 that 3 × 0.1 gives."""
    decimals = 4 - math.floor(np.log10(np.min(steps)))
    if decimals > _EXACT_POWERS:
        return np.array([round(float(value), decimals) for value in values]) + 0.0
    return np.round(values, decimals) + 0.0


def significant(values: np.ndarray, digits: int = 4) -> np.ndarray:
    return np.array([float(f"{value:.{digits}g}") for value in values])
