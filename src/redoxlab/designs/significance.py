"""Holds the one test of whether a design shows anything but noise."""

from functools import cache

import numpy as np
from scipy.stats import rankdata

from redoxlab.designs.least_squares import Equation
from redoxlab.designs.support import SupportedTerms

SIGNIFICANT = 0.05
_SHEETS_OF_NOISE = 4000


def chance_of_noise(support: SupportedTerms, widest: Equation) -> float:
    """Returns the p value of the runs, given the equation with every term that they support.

    A whole quadratic has its F test. A screening has few runs to spare and few terms that act, so
    its terms are taken in turn, the main effects first and each group from the largest down. The
    most telling step is set against that of simulated noise (Westfall and Young 1993).
    """
    residual = widest.residual
    if residual.df and not residual.total:
        return 0.0
    if support.form == "surface":
        return widest.p
    main, further = (
        widest.squares_in_turn[[term in terms and term in widest.effects for term in widest.owners]]
        for terms in (support.main, support.further)
    )
    noise, luckiest = _noise(len(main), len(further), int(residual.df))
    shares = _explained(main[None], further[None], np.array([[residual.total]]))
    rank = 1 + (noise >= shares[:, : noise.shape[1]]).sum(axis=0).min(initial=_SHEETS_OF_NOISE)
    return float(np.mean(luckiest <= rank))


def _explained(main: np.ndarray, further: np.ndarray, residual: np.ndarray) -> np.ndarray:
    """Returns for each sheet the share of its variation that is explained after each step."""
    sums = np.hstack([np.sort(main)[:, ::-1], np.sort(further)[:, ::-1]]).cumsum(axis=1)
    return sums / (sums[:, -1:] + residual)


@cache
def _noise(main: int, further: int, spare: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns those shares for pure noise, and each sheet's best rank at any step."""
    squares = np.random.default_rng(0).chisquare(1, (_SHEETS_OF_NOISE, main + further + spare))
    first, second, rest = np.hsplit(squares, [main, main + further])
    shares = _explained(first, second, rest.sum(axis=1, keepdims=True))
    shares = shares if spare else shares[:, :-1]  # the last step explains all
    return shares, rankdata(-shares, axis=0).min(axis=1, initial=_SHEETS_OF_NOISE)
