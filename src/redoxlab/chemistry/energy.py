"""What a batch treatment costs in electricity, at constant current and cell voltage."""

import numpy as np
from numpy.typing import ArrayLike


def charge_per_volume(amperes: ArrayLike, hours: ArrayLike, litres: ArrayLike) -> np.ndarray:
    """Q = |I| t / V, in Ah/L. None passes before time zero. Undefined (NaN) without a volume."""
    volume = np.where(np.greater(litres, 0), litres, np.nan)
    return np.abs(amperes) * np.maximum(hours, 0) / volume


def energy_per_volume(ah_per_litre: ArrayLike, volts: ArrayLike) -> np.ndarray:
    """E = |U| Q. One Wh/L is one kWh/m³."""
    return np.abs(volts) * np.asarray(ah_per_litre)


def energy_per_order(kwh_per_m3: ArrayLike, removed: ArrayLike) -> np.ndarray:
    """E / log10(C0 / C), in kWh/m³ for each tenfold drop, from the fraction removed.

    Undefined (NaN) where nothing is removed, and where nothing is left.
    """
    left = 1 - np.asarray(removed, dtype=float)
    return np.asarray(kwh_per_m3) / -np.log10(np.where((left > 0) & (left < 1), left, np.nan))
