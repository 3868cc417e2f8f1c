"""Finds a study's baseline, and each series that varies one factor from it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

_REPEATED = 0.25  # of the conditions


@dataclass(frozen=True)
class Series:
    """Holds the conditions that vary one factor, by their number and in its levels' order."""

    factor: str
    baseline: int
    conditions: list[int]


def find_series(conditions: pd.DataFrame, is_a_test: np.ndarray) -> list[Series]:
    """Returns each series of conditions that varies one factor from a baseline.

    It starts where most series cross, and then from each neighbour that leads further. So a second
    anode, or the best level of one series, becomes the baseline of its own series.
    """
    factors = _factors(conditions)
    if not factors:
        return []
    levels = np.column_stack([pd.factorize(conditions[name])[0] for name in factors])
    differs = levels[:, None] != levels
    is_along = differs & (differs.sum(axis=2) == 1)[..., None]  # by (from, to, factor)
    is_known = conditions[factors].notna().to_numpy()  # a blank is no level
    is_along &= is_known[:, None] & is_known
    found, is_covered = list[Series](), np.zeros(len(levels), bool)
    while (is_new := is_along & ~is_covered[:, None] & ~is_a_test[:, None, None]).any():
        crossing, reached = is_new.any(axis=1).sum(axis=1), is_new.sum(axis=(1, 2))
        start = int(np.lexsort((-reached, -crossing, ~(is_covered & (reached > 0))))[0])
        for at in np.flatnonzero(is_new[start].any(axis=0)):
            members = conditions[factors[at]].iloc[
                sorted([start, *np.flatnonzero(is_along[start, :, at])])
            ]
            members = members.sort_values() if members.dtype.kind == "f" else members
            found.append(Series(factors[at], start, list(members.index)))
        is_covered |= is_along[start].any(axis=1)
        is_covered[start] = True
    # Among scattered conditions, two may differ in one factor by chance.
    return [series for series in found if is_covered.mean() >= 0.5 or series.conditions[2:]]


def _factors(conditions: pd.DataFrame) -> list[str]:
    """Returns the columns that vary, but for any that follows from another.

    A scavenger's dose, for one, follows from its name.
    """
    factors = [name for name in conditions if conditions[name].nunique(dropna=False) > 1]
    # Of two that go together, a sheet gives first the one that was set.
    for name in sorted(factors, key=lambda n: (conditions[n].dtype.kind != "f", -factors.index(n))):
        if any(_follows(conditions[name], conditions[n]) for n in factors if n != name):
            factors.remove(name)
    return factors


def _follows(column: pd.Series, leader: pd.Series) -> bool:
    """Tells whether the leader's value fixes the column's.

    It asks for evidence, since a number that is new in every row would fix any other column.
    """
    if column.groupby(leader, dropna=False).nunique(dropna=False).max() > 1:
        return False
    if leader.dtype.kind != "f" or leader.duplicated().mean() >= _REPEATED:
        return True
    return column.dtype.kind == "f" and len(column) > 2 and _are_in_step(column, leader)


def _are_in_step(column: pd.Series, leader: pd.Series) -> bool:
    ordered = column[leader.sort_values().index]
    return bool(ordered.is_monotonic_increasing or ordered.is_monotonic_decreasing)
