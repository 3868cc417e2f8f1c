"""Removal kinetics."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar

FEWEST_POINTS = 3
GOOD_FIT = 0.9  # as R²
_SHORT_OF_THE_ENDS = 0.005  # no removal and complete removal have no finite logarithm
_COMPLETE = 10.0  # ln(k t) beyond which nothing is left, to machine precision


def first_order_removal(rate_per_min: float, minutes: np.ndarray) -> np.ndarray:
    """Removal in percent under pseudo-first-order decay: R = 100 (1 - exp(-k t))."""
    return -100.0 * np.expm1(-rate_per_min * minutes)


def log_decay(removed: np.ndarray) -> np.ndarray:
    """ln(-ln(1 - R)) of the fraction removed, which under first-order decay is ln(k t)."""
    return np.log(-np.log1p(-np.clip(removed, _SHORT_OF_THE_ENDS, 1 - _SHORT_OF_THE_ENDS)))


def removed_at(log_decays: np.ndarray) -> np.ndarray:
    """The inverse of `log_decay`: R = 1 - exp(-exp(z))."""
    return -np.expm1(-np.exp(np.minimum(log_decays, _COMPLETE)))


def removal_slope(log_decays: np.ndarray) -> np.ndarray:
    """dR/dz. Where it is small, a slight error in R is a large one in z."""
    return np.exp(log_decays - np.exp(log_decays))


def removed_earlier(removed: np.ndarray, share_of_the_time: np.ndarray) -> np.ndarray:
    """The fraction removed after a share of the time, under first-order decay from zero."""
    return 1 - (1 - removed) ** share_of_the_time


@dataclass(frozen=True)
class FirstOrder:
    """NaN marks what the points do not give, and `note` says why."""

    k: float = math.nan  # per unit of the time
    standard_error: float = math.nan
    r2: float = math.nan
    rmse: float = math.nan  # as a fraction
    note: str = ""

    @property
    def half_life(self) -> float:
        return math.log(2) / self.k if self.k > 0 else math.nan


def fit_first_order(times: np.ndarray, removed: np.ndarray) -> FirstOrder:
    """Least squares of R = 1 - exp(-k t) on the fraction removed itself.

    A line through ln(C₀/C) would be ruled by the last points, where little is left to measure.
    """
    if len(np.unique(times)) < FEWEST_POINTS:
        return FirstOrder(note=f"fewer than {FEWEST_POINTS} times")
    later = times > 0
    if removed[later].min() >= 1 - _SHORT_OF_THE_ENDS:
        return FirstOrder(note="complete by the first sample")

    def squares(log_k: float) -> float:
        return float(((removed + np.expm1(-math.exp(log_k) * times)) ** 2).sum())

    # A noisy curve can have more than one valley, so the search starts from a scan.
    scan = np.linspace(-math.log(times.max()) - 10, 3 - math.log(times[later].min()), 80)
    best = int(np.argmin([squares(log_k) for log_k in scan]))
    if best in (0, len(scan) - 1):
        return FirstOrder(note="complete by the first sample" if best else "no removal")
    found = minimize_scalar(squares, bounds=scan[[best - 1, best + 1]], options={"xatol": 1e-9})
    k, variation = math.exp(found.x), ((removed - removed.mean()) ** 2).sum()
    slopes = times * np.exp(-k * times)
    r2 = 1 - found.fun / variation if np.ptp(removed) > 0 else math.nan
    return FirstOrder(
        k,
        math.sqrt(found.fun / (later.sum() - 1) / (slopes**2).sum()),
        r2,
        math.sqrt(found.fun / len(times)),
        "" if r2 >= GOOD_FIT else "poor fit",
    )
