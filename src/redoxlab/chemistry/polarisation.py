"""What a polarisation curve says of a fuel cell. Any consistent units will do."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

FEWEST_POINTS = 3
# How far a point of the ohmic range may lie off its line, as a share of the curve's voltage drop.
_STRAIGHT = (0.02, 0.05)
_MOST_ENDS = 40


@dataclass(frozen=True)
class OhmicRange:
    """V = intercept - resistance × j, from the current `low` to `high`."""

    low: float
    high: float
    intercept: float
    resistance: float
    r2: float
    points: int


def open_circuit_voltage(current: np.ndarray, voltage: np.ndarray) -> tuple[float, bool]:
    """The voltage at zero current, and whether it is extrapolated. Currents ascend.

    The line runs through the lowest three currents. Where it does not fall, there is no answer.
    """
    if current[0] == 0:
        return float(voltage[0]), False
    if len(current) < FEWEST_POINTS:
        return math.nan, False
    slope, intercept = np.polyfit(current[:FEWEST_POINTS], voltage[:FEWEST_POINTS], 1)
    return (float(intercept), True) if slope < 0 else (math.nan, False)


def peak_power(current: np.ndarray, voltage: np.ndarray) -> tuple[float, float]:
    """The highest j V and its current, with the voltage joined by straight lines between points."""
    slopes = np.diff(voltage) / np.diff(current)
    falling = np.flatnonzero(slopes < 0)
    tops = (current[falling] - voltage[falling] / slopes[falling]) / 2
    tried = np.concatenate([current, np.clip(tops, current[falling], current[falling + 1])])
    power = tried * np.interp(tried, current, voltage)
    return float(power.max()), float(tried[power.argmax()])


def ohmic_range(current: np.ndarray, voltage: np.ndarray) -> OhmicRange | None:
    """The widest straight, falling stretch: activation bends the start, and transport the end."""
    ends = np.unique(np.linspace(0, len(current) - 1, _MOST_ENDS).round().astype(int))
    stretches = []
    for first, last in combinations(ends, 2):
        j, v = current[first : last + 1], voltage[first : last + 1]
        if len(j) < FEWEST_POINTS or v[-1] >= v[0]:
            continue
        slope, intercept = np.polyfit(j, v, 1)
        misfit = v - (intercept + slope * j)
        r2 = 1 - misfit.var() / v.var()
        line = OhmicRange(j[0], j[-1], intercept, -slope, r2, len(j))
        stretches += [(np.abs(misfit).max() / np.ptp(voltage), line)] if slope < 0 else []
    for tolerance in _STRAIGHT:
        if straight := [line for misfit, line in stretches if misfit <= tolerance]:
            return max(straight, key=lambda line: (line.high - line.low, line.r2))
    return None
