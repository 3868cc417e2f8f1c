"""Finds the shape that all of a table's removal curves share, apart from their speed."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np

from redoxlab.chemistry.kinetics import SHORT_OF_THE_ENDS

_FIRST = 1.0001  # as an order, so that one formula serves all
_ORDERS, _PLATEAUS = (_FIRST, 1.5, 2.0), np.linspace(1, 0.2, 41)
_SPEEDS = np.geomspace(0.01, 300, 300)  # k times the last sample's time
_CLEARLY = 12  # as a gain in twice the log likelihood


@dataclass(frozen=True)
class Course:
    """Describes a removal curve by its order and its plateau.

    Removal is plateau · (1 − (1 + (order − 1) k t)^(−1 / (order − 1))).
    """

    order: float = _FIRST
    plateau: float | np.ndarray = 1.0

    def removed(self, kt: np.ndarray) -> np.ndarray:
        return -self.plateau * np.expm1(-np.log1p((self.order - 1) * kt) / (self.order - 1))

    def progress(self, removed: np.ndarray) -> np.ndarray:
        """Returns k t, which is finite even at the plateau."""
        left = 1 - np.clip(removed / self.plateau, 0, 1 - SHORT_OF_THE_ENDS)
        return np.expm1(-np.log(left) * (self.order - 1)) / (self.order - 1)

    def reaching(self, removed: np.ndarray) -> "Course":
        """Returns it with the plateau raised, for each removal that lies above it."""
        return Course(self.order, np.maximum(self.plateau, removed))


def common_course(curves: Iterable[tuple[np.ndarray, np.ndarray]]) -> Course:
    """Returns the course that best fits the curves, each given as times and fractions removed.

    First order stands unless it clearly fails.
    """
    courses = [Course(*shape) for shape in product(_ORDERS, _PLATEAUS)]
    squares, freedom = np.zeros(len(courses)), 0
    for times, removed in curves:
        kt, freedom = _SPEEDS[:, None] * times / times.max(), freedom + len(times) - 1
        squares += [((c.removed(kt) - removed) ** 2).sum(axis=1).min() for c in courses]
    squares += freedom * SHORT_OF_THE_ENDS**2
    best = int(squares.argmin())
    is_clear = freedom and freedom * np.log(squares[0] / squares[best]) > _CLEARLY
    return courses[best if is_clear else 0]
