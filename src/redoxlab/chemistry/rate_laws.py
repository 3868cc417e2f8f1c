"""Rate laws, fitted by least squares to the fraction removed itself.

A line through ln(C₀/C), or through 1/C, would be ruled by the last points, where little is left to
measure. Each k is for C₀ = 1, per unit of the time.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize_scalar

from redoxlab.chemistry.kinetics import SHORT_OF_THE_ENDS

FEWEST_POINTS = 3
GOOD_FIT = 0.9  # as R²
FIRST_ORDER, PLATEAU = "first order", "first order to a plateau"
_SHAPES: dict[str, Callable[[np.ndarray], np.ndarray]] = {  # the fraction removed, of k t
    FIRST_ORDER: lambda kt: -np.expm1(-kt),
    "zero order": lambda kt: np.minimum(kt, 1),
    "second order": lambda kt: kt / (1 + kt),
    PLATEAU: lambda kt: -np.expm1(-kt),
}
ORDERS = {FIRST_ORDER: 1, "zero order": 0, "second order": 2, PLATEAU: 1}
_FINEST = 1e-5  # no reading is closer than this to its curve, so rounding cannot decide


@dataclass(frozen=True)
class RateFit:
    """NaN marks what the points do not give, and `note` says why."""

    law: str = FIRST_ORDER
    k: float = math.nan
    plateau: float = 1.0
    standard_error: float = math.nan  # of a first-order k
    r2: float = math.nan
    rmse: float = math.nan  # as a fraction
    aicc: float = math.nan
    note: str = ""

    @property
    def half_life(self) -> float:
        """Of a first-order k."""
        return math.log(2) / self.k if self.k > 0 else math.nan

    def removed(self, times: np.ndarray) -> np.ndarray:
        return self.plateau * _SHAPES[self.law](self.k * times)


def fit_laws(times: np.ndarray, removed: np.ndarray) -> dict[str, RateFit]:
    return {law: fit_law(law, times, removed) for law in _SHAPES}


def fit_law(law: str, times: np.ndarray, removed: np.ndarray) -> RateFit:
    if len(np.unique(times)) < FEWEST_POINTS:
        return RateFit(law, note=f"fewer than {FEWEST_POINTS} times")
    later = times > 0
    if removed[later].min() >= 1 - SHORT_OF_THE_ENDS:
        return RateFit(law, note="complete by the first sample")

    def fitted(log_k: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        """For each k, the squares that are left and the best plateau."""
        shape = _SHAPES[law](np.exp(np.atleast_1d(log_k))[:, None] * times)
        plateau = np.ones(len(shape))
        if law == PLATEAU:
            plateau = (shape @ removed / (shape**2).sum(axis=1)).clip(0, 1)
        return ((removed - plateau[:, None] * shape) ** 2).sum(axis=1), plateau

    # A noisy curve can have more than one valley, so the search starts from a scan.
    scan = np.linspace(-math.log(times.max()) - 10, 3 - math.log(times[later].min()), 80)
    best = int(fitted(scan)[0].argmin())
    if best in (0, len(scan) - 1):
        too_fast = "level by the first sample" if law == PLATEAU else "complete by the first sample"
        return RateFit(law, note=too_fast if best else "no removal")
    bounds = scan[[best - 1, best + 1]]
    found = minimize_scalar(lambda x: fitted(x)[0][0], bounds=bounds, options={"xatol": 1e-9})
    k, squares, count = math.exp(found.x), float(found.fun), len(times)
    r2 = 1 - squares / ((removed - removed.mean()) ** 2).sum() if np.ptp(removed) > 0 else math.nan
    fit = RateFit(
        law,
        k,
        float(fitted(found.x)[1][0]),
        r2=r2,
        rmse=math.sqrt(squares / count),
        aicc=aicc(squares, count, 1 + (law == PLATEAU)),
        note="" if r2 >= GOOD_FIT else "poor fit",
    )
    if law != FIRST_ORDER:
        return fit
    slopes = times * np.exp(-k * times)
    return replace(fit, standard_error=math.sqrt(squares / (later.sum() - 1) / (slopes**2).sum()))


def aicc(squares: float, points: int, parameters: int) -> float:
    """n ln(SS/n) + 2K + 2K(K + 1)/(n - K - 1), where K counts the scatter as a parameter too."""
    size = parameters + 1
    if points <= size + 1:
        return math.nan
    misfit = points * math.log(max(squares / points, _FINEST**2))
    return misfit + 2 * size + 2 * size * (size + 1) / (points - size - 1)


def since_time_zero(removed: np.ndarray, by_then: float) -> np.ndarray:
    """As a fraction of what was left at time zero, as after adsorption in the dark."""
    return (removed - by_then) / (1 - by_then)
