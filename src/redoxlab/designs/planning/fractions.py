"""Finds two-level fractions that alias as little as can be."""

from functools import cache

import numpy as np
from scipy.linalg import circulant, hadamard

_KEPT = 40  # of the best fractions, each of which is then tried with one more factor
_LONGEST_WORD = 10


@cache
def fraction(factors: int, runs: int) -> np.ndarray:
    """Returns the regular fraction of minimum aberration. The runs are a power of two.

    The moments of the sums of its rows rank fractions as their word lengths do (Xu 2003).
    """
    contrasts, basic = hadamard(runs), runs.bit_length() - 1
    best = [[2**number for number in range(basic)]]
    for _ in range(basic, factors):
        wider: dict[tuple[int, ...], list[int]] = {}
        for columns in best:
            sums = contrasts[:, columns].sum(axis=1, keepdims=True) + contrasts
            moments = np.array([(sums**power).sum(axis=0) for power in range(3, _LONGEST_WORD)])
            for column in set(range(1, runs)).difference(columns):
                wider.setdefault(tuple(moments[:, column]), [*columns, column])
        best = [wider[moments] for moments in sorted(wider)[:_KEPT]]
    return contrasts[:, best[0]].astype(float)


def plackett_burman(factors: int, runs: int) -> np.ndarray:
    """Returns Plackett and Burman's cyclic design or, in 8 or 16 runs, the regular fraction."""
    if runs.bit_count() == 1:
        return fraction(factors, runs)
    squares = np.arange(runs - 1) ** 2 % (runs - 1)
    first = np.where(np.isin(np.arange(runs - 1), squares), 1.0, -1.0)
    return np.vstack([circulant(first).T, -np.ones(runs - 1)])[:, :factors]
