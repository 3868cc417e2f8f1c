"""Removal kinetics."""

import numpy as np


def first_order_removal(rate_per_min: float, minutes: np.ndarray) -> np.ndarray:
    """Removal in percent under pseudo-first-order decay: R = 100 (1 - exp(-k t))."""
    return -100.0 * np.expm1(-rate_per_min * minutes)
