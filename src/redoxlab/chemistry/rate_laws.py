"""Fits rate laws by least squares to the fraction removed itself.

A line through ln(C₀/C), or through 1/C, would be ruled by the last points, where little is left to
measure. C₀ is fitted too, since the first sample errs like any other, and all of a curve is
reckoned from it. Each k is for C₀ = 1, per unit of the time.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import stdtrit

from redoxlab.chemistry.kinetics import SHORT_OF_THE_ENDS

FEWEST_POINTS = 3
GOOD_FIT = 0.9  # as R²
NO_REMOVAL = "no removal"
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
    """Holds a fitted rate law. NaN marks what the points do not give, and `note` says why."""

    law: str = FIRST_ORDER
    k: float = math.nan
    plateau: float = 1.0
    standard_error: float = math.nan  # of a first-order k
    r2: float = math.nan
    rmse: float = math.nan  # as a fraction
    aicc: float = math.nan
    note: str = ""
    start: float = 1.0  # the fitted C₀ over the one that was read
    freedom: int = 0  # the degrees of freedom of the standard error

    @property
    def interval(self) -> tuple[float, float]:
        """Returns the 95 % interval of a first-order k."""
        reach = float(stdtrit(self.freedom, 0.975)) * self.standard_error
        return self.k - reach, self.k + reach

    @property
    def half_life(self) -> float:
        """Returns ln 2 / k, the half-life under a first-order k."""
        return math.log(2) / self.k if self.k > 0 else math.nan

    def removed(self, times: np.ndarray) -> np.ndarray:
        return 1 - self.start * (1 - self.plateau * _SHAPES[self.law](self.k * times))


def fit_laws(times: np.ndarray, removed: np.ndarray) -> dict[str, RateFit]:
    return {law: fit_law(law, times, removed) for law in _SHAPES}


def fit_law(law: str, times: np.ndarray, removed: np.ndarray) -> RateFit:
    if len(np.unique(times)) < FEWEST_POINTS:
        return RateFit(law, note=f"fewer than {FEWEST_POINTS} times")
    later = times > 0
    if removed[later].min() >= 1 - SHORT_OF_THE_ENDS:
        return RateFit(law, note="complete by the first sample")

    if later.all():  # nothing is removed at time zero, whether or not the table lists that
        times, removed, later = np.append(0, times), np.append(0, removed), np.append(False, later)
    left = 1 - removed

    def fitted(log_k: np.ndarray | float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Returns for each k the squares that are left, the best plateau and the best start."""
        shape = _SHAPES[law](np.exp(np.atleast_1d(log_k))[:, None] * times)
        plateau = np.ones(len(shape))
        if law == PLATEAU:
            centred = shape - shape.mean(axis=1, keepdims=True)
            fall = -centred @ left / (centred**2).sum(axis=1)
            plateau = (fall / (left.mean() + fall * shape.mean(axis=1))).clip(0, 1)
        course = 1 - plateau[:, None] * shape
        start = course @ left / (course**2).sum(axis=1)
        return ((left - start[:, None] * course) ** 2).sum(axis=1), plateau, start

    # A noisy curve can have more than one valley, so the search starts from a scan.
    scan = np.linspace(-math.log(times.max()) - 10, 3 - math.log(times[later].min()), 80)
    best = int(fitted(scan)[0].argmin())
    if best in (0, len(scan) - 1):
        too_fast = "level by the first sample" if law == PLATEAU else "complete by the first sample"
        return RateFit(law, note=too_fast if best else NO_REMOVAL)
    bounds = scan[[best - 1, best + 1]]
    found = minimize_scalar(lambda x: fitted(x)[0][0], bounds=bounds, options={"xatol": 1e-9})
    k, squares, count = math.exp(found.x), float(found.fun), len(times)
    r2 = 1 - squares / ((removed - removed.mean()) ** 2).sum() if np.ptp(removed) > 0 else math.nan
    _, (plateau,), (start,) = fitted(found.x)
    fit = RateFit(
        law,
        k,
        float(plateau),
        r2=r2,
        rmse=math.sqrt(squares / count),
        aicc=aicc(squares, count, 2 + (law == PLATEAU)),
        note="" if r2 >= GOOD_FIT else "poor fit",
        start=float(start),
    )
    if law != FIRST_ORDER:
        return fit
    by_start = np.exp(-k * times)
    by_k = start * times * by_start
    beyond_the_start = by_k @ by_k - (by_k @ by_start) ** 2 / (by_start @ by_start)
    error = math.sqrt(squares / (count - 2) / beyond_the_start)
    return replace(fit, standard_error=error, freedom=count - 2)


def aicc(squares: float, points: int, parameters: int) -> float:
    """Returns the AICc, n ln(SS/n) + 2K + 2K(K + 1)/(n - K - 1).

    K counts the scatter as a parameter too.
    """
    size = parameters + 1
    if points <= size + 1:
        return math.nan
    misfit = points * math.log(max(squares / points, _FINEST**2))
    return misfit + 2 * size + 2 * size * (size + 1) / (points - size - 1)


def since_time_zero(removed: np.ndarray, by_then: float) -> np.ndarray:
    """Returns the removal as a fraction of what was left at time zero, as after dark adsorption."""
    return (removed - by_then) / (1 - by_then)
