"""Holds the values that a quantity can physically take."""

import math

import numpy as np

Limits = tuple[float, float]

UNLIMITED: Limits = (-math.inf, math.inf)
NOT_NEGATIVE: Limits = (0.0, math.inf)
PERCENTAGE: Limits = (0.0, 100.0)
FRACTION: Limits = (0.0, 1.0)
PH_SCALE: Limits = (-1.0, 15.0)  # strong acids and bases pass 0 and 14 a little
NOISE = 0.05  # a reading this share of the span past a limit is noise, not a fault


def impossible(values: np.ndarray, limits: Limits) -> np.ndarray:
    """Tells which values lie beyond the limits by more than measurement noise."""
    low, high = limits
    known = values[~np.isnan(values)]
    span = high - low if math.isfinite(high - low) else np.abs(known).max(initial=0.0)
    return (values < low - NOISE * span) | (values > high + NOISE * span)
