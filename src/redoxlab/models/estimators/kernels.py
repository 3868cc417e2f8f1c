"""Covariance functions of the squared scaled distance s = r², with their slopes dk/ds."""

from collections.abc import Callable

import numpy as np

Kernel = Callable[[np.ndarray], tuple[np.ndarray, Callable[[], np.ndarray]]]


def squared_distances_to(second: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    cross, own = -2 * second.T, (second**2).sum(axis=1)

    def distances(first: np.ndarray) -> np.ndarray:
        squared = first @ cross
        squared += (first**2).sum(axis=1)[:, None]
        squared += own
        return np.maximum(squared, 0, out=squared)

    return distances


def _squared_exponential(s: np.ndarray) -> tuple[np.ndarray, Callable[[], np.ndarray]]:
    value = np.exp(-0.5 * s)
    return value, lambda: -0.5 * value


def _exponential(s: np.ndarray) -> tuple[np.ndarray, Callable[[], np.ndarray]]:
    r = np.sqrt(s)
    value = np.exp(-r)
    # The slope is infinite at r = 0, where no length scale has any effect.
    return value, lambda: np.divide(-0.5 * value, r, out=np.zeros_like(r), where=r > 1e-6)


def _matern32(s: np.ndarray) -> tuple[np.ndarray, Callable[[], np.ndarray]]:
    r = np.sqrt(3 * s)
    decay = np.exp(-r)
    return (1 + r) * decay, lambda: -1.5 * decay


def _matern52(s: np.ndarray) -> tuple[np.ndarray, Callable[[], np.ndarray]]:
    r = np.sqrt(5 * s)
    decay = np.exp(-r)
    return (1 + r + r**2 / 3) * decay, lambda: -5 / 6 * (1 + r) * decay


def _rational_quadratic(s: np.ndarray) -> tuple[np.ndarray, Callable[[], np.ndarray]]:
    value = 1 / (1 + 0.5 * s)  # with the mixing parameter α = 1
    return value, lambda: -0.5 * value**2


# Each gives its value, and a function for the slope, which only fitting needs.
KERNELS: dict[str, Kernel] = {
    "squared_exponential": _squared_exponential,
    "exponential": _exponential,
    "matern32": _matern32,
    "matern52": _matern52,
    "rational_quadratic": _rational_quadratic,
}
