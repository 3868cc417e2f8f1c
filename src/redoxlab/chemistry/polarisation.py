"""Computes what a polarisation curve says of a fuel cell. Any consistent units will do."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import fdtrc

FEWEST_POINTS = 3
# How far a point of the ohmic range may lie off its line, as a share of the curve's voltage drop.
# The looser limit serves where noise breaks the stretch into short pieces.
_STRAIGHT = (0.02, 0.05)
_OF_A_DENSE_SWEEP = (0.004, 12)  # a closer limit, for a stretch with at least so many points
_NOISE = 0.03  # of the voltage drop
_LOWEST = 0.1
_FEWEST_TO_TEST, _BY_CHANCE = 7, 0.05
_MOST_ENDS = 40


@dataclass(frozen=True)
class OhmicRange:
    """Holds the line V = intercept - resistance × j, from the current `low` to `high`."""

    low: float
    high: float
    intercept: float
    resistance: float
    r2: float
    points: int


def open_circuit_voltage(current: np.ndarray, voltage: np.ndarray) -> tuple[float, bool]:
    """Returns the voltage at zero current, and whether it is extrapolated. Currents must ascend.

    The line runs through the lowest tenth of the sweep, and at least three points. Where it does
    not fall, or the loaded cell gave clearly more, there is no answer.
    """
    if current[0] == 0:
        return float(voltage[0]), False
    count = max(FEWEST_POINTS, np.sum(current <= current[0] + _LOWEST * np.ptp(current)))
    slope, intercept = np.polyfit(current[:count], voltage[:count], 1)
    is_sound = slope < 0 and intercept >= voltage.max() - _NOISE * np.ptp(voltage)
    return (float(intercept), True) if is_sound else (math.nan, False)


def zigzags(voltage: np.ndarray) -> bool:
    """Tells whether the voltage often rises, as it does when several sweeps are taken for one.

    A line through them would join different cells.
    """
    rises = np.diff(voltage) > _NOISE * np.ptp(voltage)
    return bool(rises.sum() >= 3 and rises.mean() > 0.1)


def overshoots(current: np.ndarray) -> bool:
    """Tells whether the current, as the load falls, doubles back by more than noise."""
    return bool(current[current.argmax() :].min() < (1 - 2 * _NOISE) * current.max())


def peak_power(current: np.ndarray, voltage: np.ndarray) -> tuple[float, float]:
    """Returns the highest j V and its current, with straight lines between the points."""
    slopes = np.diff(voltage) / np.diff(current)
    falling = np.flatnonzero(slopes < 0)
    tops = (current[falling] - voltage[falling] / slopes[falling]) / 2
    tried = np.concatenate([current, np.clip(tops, current[falling], current[falling + 1])])
    power = tried * np.interp(tried, current, voltage)
    return float(power.max()), float(tried[power.argmax()])


def ohmic_range(current: np.ndarray, voltage: np.ndarray) -> OhmicRange | None:
    """Returns the straight, falling stretch that covers most of the way up to the peak power.

    Activation bends the start of a curve. Past the peak, transport losses may be straight too.
    """
    if zigzags(voltage):
        return None
    peak = peak_power(current, voltage)[1]

    def before_the_peak(line: OhmicRange) -> float:
        return max(0.0, min(line.high, peak) - line.low)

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
    whole = [
        line
        for misfit, line in stretches
        if line.points == len(current) and misfit <= _STRAIGHT[-1]
    ]
    if whole and not _bends(current, voltage):
        return whole[0]
    best = None
    for tolerance, fewest in [_OF_A_DENSE_SWEEP, *((allowed, 0) for allowed in _STRAIGHT)]:
        straight = [s for misfit, s in stretches if misfit <= tolerance and s.points >= fewest]
        best = max(straight, key=lambda s: (before_the_peak(s), s.high - s.low, s.r2), default=None)
        if best and before_the_peak(best) >= (peak - current[0]) / 2:
            return best
    return best if best and before_the_peak(best) > 0 else None


def _bends(current: np.ndarray, voltage: np.ndarray) -> bool:
    """Tells whether a cubic fits better than a line, by an F test.

    The test takes 7 points. A shorter curve is taken to bend.
    """
    spare, x = len(current) - 4, current / current.max()
    if len(current) < _FEWEST_TO_TEST:
        return True
    line, cubic = (np.var(voltage - np.polyval(np.polyfit(x, voltage, n), x)) for n in (1, 3))
    return bool(fdtrc(2, spare, (line - cubic) / 2 / max(cubic / spare, 1e-300)) < _BY_CHANCE)
