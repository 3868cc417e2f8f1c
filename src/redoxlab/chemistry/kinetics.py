"""Computes removal under first-order decay, and the scale on which that is a straight line."""

import numpy as np

SHORT_OF_THE_ENDS = 0.005  # no removal and complete removal have no finite logarithm
_COMPLETE = 10.0  # ln(k t) beyond which nothing is left, to machine precision


def first_order_removal(rate_per_min: float, minutes: np.ndarray) -> np.ndarray:
    """Returns the removal in percent under pseudo-first-order decay: R = 100 (1 - exp(-k t))."""
    return -100.0 * np.expm1(-rate_per_min * minutes)


def log_decay(removed: np.ndarray) -> np.ndarray:
    """Returns ln(-ln(1 - R)) of the fraction removed. Under first-order decay that is ln(k t)."""
    return np.log(-np.log1p(-np.clip(removed, SHORT_OF_THE_ENDS, 1 - SHORT_OF_THE_ENDS)))


def removed_at(log_decays: np.ndarray) -> np.ndarray:
    """Returns the fraction removed, R = 1 - exp(-exp(z)). This is the inverse of `log_decay`."""
    return -np.expm1(-np.exp(np.minimum(log_decays, _COMPLETE)))


def removal_slope(log_decays: np.ndarray) -> np.ndarray:
    """Returns dR/dz. Where it is small, a slight error in R is a large one in z."""
    return np.exp(log_decays - np.exp(log_decays))


def removed_earlier(removed: np.ndarray, share_of_the_time: np.ndarray) -> np.ndarray:
    """Returns the fraction removed after a share of the time, under first-order decay from 0."""
    return 1 - (1 - removed) ** share_of_the_time
