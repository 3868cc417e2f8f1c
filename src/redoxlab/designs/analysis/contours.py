"""Maps an equation over two factors or three parts at a time, with the others at the centre."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import Limits
from redoxlab.designs.fit import DesignFit

_POINTS, _ALONG_A_SIDE, _MOST_FACTORS = 61, 100, 4


@dataclass(frozen=True)
class Contour:
    """Holds the equation's values on a grid of two factors."""

    x: pd.Series
    y: pd.Series
    z: np.ndarray  # by y and x, and NaN beyond the design
    others: dict[str, float | str]
    runs: np.ndarray  # their x and y


@dataclass(frozen=True)
class Ternary:
    """Holds a map of three parts of a mixture.

    Each blend has their shares of the triangle, which add up to 1.
    """

    corners: dict[str, tuple[float, float]]  # each part's amount at the far side, and at its corner
    blends: np.ndarray
    z: np.ndarray  # NaN beyond the ranges of the runs
    others: dict[str, float | str]
    runs: np.ndarray


def contours_of(fit: DesignFit, rows: pd.DataFrame, limits: Limits) -> list[Contour]:
    """Maps the strongest factors. The parts of a mixture cannot be moved apart, and are held."""
    equation, coding = fit.equation, fit.equation.coding
    if len(coding.factors) < len(fit.design.factors):
        return []

    numbers = [name for name in coding.ends if name not in coding.mixture]
    centre, found = _centre(fit, rows), []
    for pair in combinations(_strongest(fit, numbers, _MOST_FACTORS), 2):
        x, y = (pd.Series(np.linspace(rows[n].min(), rows[n].max(), _POINTS), name=n) for n in pair)
        others = {name: value for name, value in centre.items() if name not in pair}
        grid = pd.MultiIndex.from_product([y, x]).to_frame(index=False).assign(**others)
        z = np.clip(equation.predict(grid), *limits)
        z[fit.beyond_the_design(grid)[0]] = np.nan
        found.append(Contour(x, y, z.reshape(_POINTS, -1), others, rows[list(pair)].to_numpy()))
    return found


def ternaries_of(fit: DesignFit, rows: pd.DataFrame, limits: Limits) -> list[Ternary]:
    """Maps each three of the strongest parts of a mixture, with the others at their mean."""
    centre, found, mixture = _centre(fit, rows), [], list(fit.design.mixture)
    sides = np.mgrid[: _ALONG_A_SIDE + 1, : _ALONG_A_SIDE + 1].reshape(2, -1).T / _ALONG_A_SIDE
    blends = np.column_stack([sides, 1 - sides.sum(axis=1)])[sides.sum(axis=1) <= 1 + 1e-9].clip(0)
    for three in map(list, combinations(_strongest(fit, mixture, _MOST_FACTORS), 3)):
        others = {name: value for name, value in centre.items() if name not in three}
        low, high = rows[three].min().to_numpy(), rows[three].max().to_numpy()
        free = rows[three].sum(axis=1).mean() - low.sum()
        grid = pd.DataFrame(low + free * blends, columns=three)
        z = np.clip(fit.equation.predict(grid.assign(**others)), *limits)
        z[(grid > high + free / _ALONG_A_SIDE / 2).any(axis=1)] = np.nan
        above = rows[three].to_numpy() - low
        above = above[above.sum(axis=1) > 0]
        corners = {name: (end, end + free) for name, end in zip(three, low, strict=True)}
        found.append(Ternary(corners, blends, z, others, above / above.sum(axis=1)[:, None]))
    return found


def _centre(fit: DesignFit, rows: pd.DataFrame) -> dict[str, float | str]:
    coding = fit.equation.coding
    centre: dict[str, float | str] = {
        name: float(f"{coding.actual(name, 0):.10g}")
        if name in coding.ends
        else coding.labels[name][0]
        for name in coding.factors
    }
    return centre | {name: float(f"{rows[name].mean():.3g}") for name in coding.mixture}


def _strongest(fit: DesignFit, names: list[str], count: int) -> list[str]:
    """Returns the factors whose terms explain most, in the table's order."""
    equation = fit.equation
    strength = {
        n: equation.lost_without(*(t for t in equation.terms if n in t)).total for n in names
    }
    return [name for name in names if name in sorted(names, key=strength.__getitem__)[-count:]]
