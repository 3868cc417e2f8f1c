"""Chooses among Taguchi's orthogonal arrays, with a column for each factor."""

import numpy as np
import pandas as pd
import pydoe

from redoxlab.designs.planning.factors import Factors
from redoxlab.designs.planning.fractions import fraction
from redoxlab.errors import StudyError

_ARRAYS = (
    *("L4(2^3)", "L8(2^7)", "L9(3^4)", "L16(2^15)", "L16(4^5)", "L18(2^1 3^7)", "L18(6^1 3^6)"),
    *("L25(5^6)", "L27(3^13)", "L32(2^1 4^9)", "L36(2^11 3^12)"),
)
_USUAL_LEVELS = 3


def orthogonal_array(factors: Factors, levels: int | None, budget: int | None) -> pd.DataFrame:
    """Returns the largest array within the budget, or else the smallest that has the columns."""
    sides = {}
    for name, step in factors.steps.items():
        most = 1 + round(2 / step) if step else np.inf
        if levels and levels > most:
            raise StudyError(f"design.levels: the step of '{name}' leaves it only {most}.")
        sides[name] = np.linspace(-1, 1, levels or int(min(most, _USUAL_LEVELS)))
    sides |= {name: factors.levels(name) for name in factors.labels}
    counts = [len(side) for side in sides.values()]
    arrays = [pydoe.get_orthogonal_array(name) for name in _ARRAYS]
    even, uneven = (
        [found for array in arrays if (found := _assigned(array, counts, is_even)) is not None]
        for is_even in (True, False)
    )
    if not uneven:
        raise StudyError(
            "design.kind: no orthogonal array of up to 36 runs has these factors and levels. "
            "Use kind: optimal."
        )
    fitting = (
        [design for design in group if len(design) <= (budget or np.inf)]
        for group in (even, uneven)
    )
    suited = next(filter(None, fitting), uneven[:1])
    array = max(suited, key=len) if budget else suited[0]
    return pd.DataFrame(
        {name: sides[name][column] for name, column in zip(sides, array.T, strict=True)}
    )


def _assigned(array: np.ndarray, counts: list[int], is_even: bool) -> np.ndarray | None:
    """Gives each factor the column with which the runs differ most, so that least is aliased.

    A column with more levels repeats some of the factor's, and all of them alike if `is_even`.
    """
    sizes, runs = array.max(axis=0) + 1, len(array)
    if max(*sizes, *counts) == 2 and len(counts) < runs <= 2 ** len(counts):
        return (fraction(len(counts), runs) > 0).astype(int)
    alike, chosen, free = (
        np.zeros((runs, runs)),
        np.zeros((runs, len(counts)), int),
        [*range(len(sizes))],
    )
    for factor in np.argsort(counts, kind="stable")[::-1]:
        count = counts[factor]
        usable = [c for c in free if sizes[c] >= count and not (is_even and sizes[c] % count)]
        if not usable:
            return None
        with_it = {c: alike + (array[:, [c]] % count == array[:, c] % count) for c in usable}
        column = min(
            usable, key=lambda c: (sizes[c], (with_it[c] ** 3).sum(), (with_it[c] ** 4).sum())
        )
        alike, chosen[:, factor] = with_it[column], array[:, column] % count
        free.remove(column)
    return chosen
