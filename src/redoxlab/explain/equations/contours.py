"""An equation over two factors at a time, with the others at the centre."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import Limits
from redoxlab.models.equations.design_fit import DesignFit

_POINTS, _MOST_FACTORS = 61, 4


@dataclass(frozen=True)
class Contour:
    x: pd.Series
    y: pd.Series
    z: np.ndarray  # by y and x, and NaN beyond the design
    others: dict[str, float | str]
    runs: np.ndarray  # their x and y


def contours_of(fit: DesignFit, rows: pd.DataFrame, limits: Limits) -> list[Contour]:
    """Of the strongest factors. A mixture has none, since its parts cannot be moved apart."""
    equation, coding = fit.equation, fit.equation.coding
    if len(coding.factors) < len(fit.design.factors):
        return []

    def strength(name: str) -> float:
        return equation.lost_without(*(own for own in equation.terms if name in own)).total

    centre: dict[str, float | str] = {
        name: coding.middle_and_half(name)[0] if name in coding.ends else coding.labels[name][0]
        for name in coding.factors
    }
    strongest, found = sorted(coding.ends, key=strength)[-_MOST_FACTORS:], []
    for pair in combinations([name for name in coding.ends if name in strongest], 2):
        x, y = (pd.Series(np.linspace(rows[n].min(), rows[n].max(), _POINTS), name=n) for n in pair)
        others = {name: value for name, value in centre.items() if name not in pair}
        grid = pd.MultiIndex.from_product([y, x]).to_frame(index=False).assign(**others)
        z = np.clip(equation.predict(grid), *limits)
        z[fit.beyond_the_design(grid)[0]] = np.nan
        found.append(Contour(x, y, z.reshape(_POINTS, -1), others, rows[list(pair)].to_numpy()))
    return found
