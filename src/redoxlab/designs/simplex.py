"""Computes the geometry of a mixture whose parts have bounds. All are shares of the whole."""

from itertools import product

import numpy as np

_EXACT = 1e-9


def vertices_of(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Returns the blends with all parts but one on a bound (McLean and Anderson 1966)."""
    corners, found = np.array(list(product(*zip(low, high, strict=True)))), []
    for part in range(len(low)):
        blends = corners.copy()
        blends[:, part] += 1 - corners.sum(axis=1)
        found.append(blends[(low - _EXACT <= blends).all(1) & (blends <= high + _EXACT).all(1)])
    return np.unique(np.vstack(found).round(9) + 0.0, axis=0)


def on_bounds(
    blends: np.ndarray, low: np.ndarray, high: np.ndarray, within: float = _EXACT
) -> np.ndarray:
    """Tells for each blend which of the lower bounds it lies on, and which of the upper."""
    return np.hstack([blends <= low + within, blends >= high - within])


def face_centres(faces: np.ndarray, vertices: np.ndarray, is_on: np.ndarray) -> np.ndarray:
    """Returns the mean of the vertices on each face. A face is given by the bounds it lies on."""
    belongs = ~(faces[:, None] & ~is_on).any(axis=2)
    return belongs @ vertices / belongs.sum(axis=1, keepdims=True).clip(min=1)
