"""Computes what a batch treatment costs in electricity, at constant current and cell voltage."""

import numpy as np
from numpy.typing import ArrayLike


def charge_per_volume(amperes: ArrayLike, hours: ArrayLike, litres: ArrayLike) -> np.ndarray:
    """Returns Q = |I| t / V, in Ah/L.

    No charge passes before time zero. Without a volume it is NaN.
    """
    volume = np.where(np.greater(litres, 0), litres, np.nan)
    return np.abs(amperes) * np.maximum(hours, 0) / volume


def energy_per_volume(ah_per_litre: ArrayLike, volts: ArrayLike) -> np.ndarray:
    """Returns E = |U| Q, in kWh/m³. One Wh/L is one kWh/m³."""
    return np.abs(volts) * np.asarray(ah_per_litre)


def energy_per_order(kwh_per_m3: ArrayLike, removed: ArrayLike) -> np.ndarray:
    """Returns E / log10(C0 / C), in kWh/m³ for each tenfold drop, from the fraction removed.

    It is undefined (NaN) where nothing is removed, and where nothing is left.
    """
    left = 1 - np.asarray(removed, dtype=float)
    return np.asarray(kwh_per_m3) / -np.log10(np.where((left > 0) & (left < 1), left, np.nan))
