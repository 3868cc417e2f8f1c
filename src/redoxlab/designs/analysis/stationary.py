"""Finds where a quadratic is level, and what kind of point that is."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from redoxlab.designs.least_squares import Equation

_RIDGE = 0.05  # the weakest bend, as a share of the strongest
_FLAT = 1e-9


@dataclass(frozen=True)
class Stationary:
    """Holds the point where a quadratic is level.

    Any label, and any number of two levels, is at its mean.
    """

    point: dict[str, float]
    kind: Literal["maximum", "minimum", "saddle"]
    is_on_a_ridge: bool  # along which the point is poorly placed
    is_inside: bool  # the measured range of each factor
    value: float
    eigenvalues: list[float]  # in coded units


def stationary_point(equation: Equation) -> Stationary | None:
    coding, sizes = equation.coding, dict(zip(equation.owners, equation.coefficients, strict=True))
    names = coding.curved
    if coding.mixture or not names or any((name, name) not in sizes for name in names):
        return None
    bends = np.array([[sizes.get((a, b), 0.0) for a in names] for b in names])
    bends = (bends + bends.T) / 2
    eigenvalues = np.linalg.eigvalsh(bends)
    if np.abs(eigenvalues).min() <= _FLAT * equation.y.std():
        return None
    slopes = np.array([sizes.get((name,), 0.0) for name in names])
    coded = -np.linalg.solve(bends, slopes) / 2
    runs = np.hstack([equation.coded[name] for name in names])
    return Stationary(
        {
            n: float(coding.actual(n, at.clip(-99, 99) if n in coding.logarithmic else at))
            for n, at in zip(names, coded, strict=True)
        },
        "maximum" if eigenvalues[-1] < 0 else "minimum" if eigenvalues[0] > 0 else "saddle",
        bool(np.abs(eigenvalues).min() < _RIDGE * np.abs(eigenvalues).max()),
        bool(((runs.min(axis=0) <= coded) & (coded <= runs.max(axis=0))).all()),
        float(sizes[()] + slopes @ coded / 2),
        eigenvalues[::-1].tolist(),
    )
