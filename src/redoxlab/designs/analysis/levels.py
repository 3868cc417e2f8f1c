"""Analyses an orthogonal design as Taguchi does: level means, ranks, shares and S/N ratios."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import Limits
from redoxlab.designs.fit import DesignFit
from redoxlab.designs.kinds import TWO_LEVELS
from redoxlab.designs.least_squares import Equation
from redoxlab.designs.terms import Coding, independent

SIGNAL_TO_NOISE = "S/N (dB)"
_RATIOS = {1: "larger is better", -1: "smaller is better", 0: "nominal is best"}


@dataclass(frozen=True)
class Levels:
    """Holds the mean at each level of each factor, and the optimum that they add up to."""

    means: pd.DataFrame  # factor, level, mean and, with repeats, S/N (dB)
    factors: pd.DataFrame  # factor, range, rank, share (%) and, with repeats, S/N range and rank
    ratio: str | None  # which S/N ratio that is
    best: dict[str, float | str]  # empty unless the highest or the lowest result is sought
    additive_optimum: float | None


def levels_of(
    fit: DesignFit, rows: pd.DataFrame, readings: pd.Series, direction: int | None, limits: Limits
) -> Levels | None:
    """Analyses the planned runs, but for centre points. A `direction` of 0 aims at a value."""
    design = fit.design
    rows = design.nominal(rows[design.factors])[design.is_planned(rows)]
    for name, ends in design.coding.items() if design.kind in TWO_LEVELS else []:
        rows = rows[rows[name].isin(ends)]
    y = readings[rows.index]
    marks = pd.get_dummies(rows.astype(str), drop_first=True).assign(_=True).to_numpy(float)
    # With too many runs missing, the factors' means cannot be told apart.
    if y.nunique() < 2 or (rows.nunique() < 2).any() or not all(independent(marks)):
        return None
    additive, means = _by_level(rows, y)
    table = pd.concat(means, names=["factor", "level"]).rename("mean").reset_index()
    ranges = pd.Series({name: np.ptp(level_means) for name, level_means in means.items()})
    shares = [100 * additive.lost_without((name,)).total / additive.total.total for name in means]
    factors = pd.DataFrame({"range": ranges, "rank": _ranks(ranges), "share (%)": shares})
    ratios = _ratios(rows, y, direction)
    if ratios is not None:
        by_level = _by_level(rows.loc[ratios.index], ratios)[1]
        table[SIGNAL_TO_NOISE] = np.concatenate(list(by_level.values()))
        spans = pd.Series({name: np.ptp(level_ratios) for name, level_ratios in by_level.items()})
        factors = factors.assign(**{"S/N range (dB)": spans, "S/N rank": _ranks(spans)})
    best, optimum = {}, None
    if direction and fit.gives_advice:
        best = {name: (direction * level_means).idxmax() for name, level_means in means.items()}
        optimum = float(np.clip(additive.predict(pd.DataFrame([best]))[0], *limits))
    ratio = None if ratios is None or direction is None else _RATIOS[direction]
    return Levels(table, factors.rename_axis("factor").reset_index(), ratio, best, optimum)


def _by_level(rows: pd.DataFrame, y: pd.Series) -> tuple[Equation, dict[str, pd.Series]]:
    """Returns the means by least squares. They are the plain ones, unless a run is missing."""
    levels = {str(name): sorted(set(column)) for name, column in rows.items()}
    coding = Coding.of(rows, {}).by_level(levels)
    additive, means = Equation(coding, coding.linear, coding.coded(rows), y.to_numpy(float)), {}
    for name, factor_levels in levels.items():
        # A factor that is not given counts as the mean of its levels.
        means[name] = pd.Series(
            additive.predict({name: factor_levels}), pd.Index(factor_levels, dtype=object)
        )
    return additive, means


def _ranks(ranges: pd.Series) -> pd.Series:
    return ranges.round(9).rank(ascending=False, method="min").astype(int)


def _ratios(rows: pd.DataFrame, y: pd.Series, direction: int | None) -> pd.Series | None:
    """Returns the S/N ratio of each point under its first row, if most were repeated."""
    points = [column for _, column in rows.items()]
    repeats = y.groupby(points)
    if direction is None or repeats.size().median() < 2 or y.min() < 0:
        return None
    noise = repeats.transform("var") / repeats.transform("mean") ** 2
    if direction:
        noise = (y ** (-2.0 * direction)).groupby(points).transform("mean")
    noise = noise[~rows.duplicated()]
    return -10 * np.log10(noise) if noise.between(0, np.inf, "neither").all() else None
