"""Deals runs to blocks, so that a shift between blocks passes for no effect."""

from itertools import combinations

import numpy as np
import pandas as pd

from redoxlab.designs.terms import Coding

_STARTS = 60
_SAFEGUARD = {1: 10.0, 2: 1.0, 3: 0.1}  # by the number of factors in a term
_MOST_FOR_TRIPLES = 8
_KEPT = 40  # of the best sets of generators, each of which is then tried with one more


def dealt(runs: pd.DataFrame, blocks: int, seed: int) -> np.ndarray:
    """Returns each run's block, from 0. Their sizes differ by one at most."""
    if blocks.bit_count() == 1 and (contrasts := _contrasts(runs)):
        return _confounded(contrasts, blocks, len(runs))
    coding, turns = Coding.of(runs, {}), np.arange(len(runs)) % blocks
    triples = combinations(coding.factors, 3) if len(coding.factors) <= _MOST_FOR_TRIPLES else []
    coded, terms = coding.coded(runs), [*coding.quadratic(with_labels=True)[1:], *triples]
    x = np.hstack([_SAFEGUARD[len(term)] * coding.columns(coded, term) for term in terms])
    x -= x.mean(axis=0)
    generator, products = np.random.default_rng(seed), x @ x.T
    attempts = (_swapped(products, generator.permutation(turns)) for _ in range(_STARTS))
    return min(attempts, key=lambda found: found[1])[0]


def _contrasts(runs: pd.DataFrame) -> dict[int, np.ndarray] | None:
    """Counts, by their order, the effects that share each contrast of a regular two-level design.

    A contrast has a bit for each run, which is set if its sign differs from the first run's.
    """
    if (runs.nunique() != 2).any() or runs.duplicated().any():
        return None
    counts = {0: np.eye(1 + runs.shape[1], dtype=int)[0]}
    for _, column in runs.items():
        factor = sum(1 << int(run) for run in np.flatnonzero(column != column.iloc[0]))
        for contrast, effects in list(counts.items()):
            counts[contrast ^ factor] = counts.get(contrast ^ factor, 0) + np.roll(effects, 1)
        if len(counts) > len(runs):
            return None
    return counts


def _confounded(contrasts: dict[int, np.ndarray], blocks: int, runs: int) -> np.ndarray:
    """Finds the generators that hide the fewest main effects, then pairs, and so on."""
    best = [[0]]  # each with all products of its generators, which stand at the powers of two
    while len(best[0]) < blocks:
        wider: dict[tuple[int, ...], list[int]] = {}
        for hidden in best:
            for generator in sorted(contrasts.keys() - hidden):
                more = [*hidden, *(generator ^ contrast for contrast in hidden)]
                wider.setdefault(tuple(np.sum([contrasts[mask] for mask in more], axis=0)), more)
        best = [wider[counts] for counts in sorted(wider)[:_KEPT]]
    places = [2**number for number in range(blocks.bit_length() - 1)]
    return np.array([sum(n * (best[0][n] >> run & 1) for n in places) for run in range(runs)])


def _swapped(products: np.ndarray, block: np.ndarray) -> tuple[np.ndarray, float]:
    """Swaps two runs as long as that brings each block's sum of every term nearer to zero."""
    squares = products.diagonal()
    apart = squares[:, None] + squares - 2 * products
    while True:
        is_same = block[:, None] == block
        with_block = is_same @ products  # of each run's block with each run
        gains = with_block - with_block.diagonal()[:, None]
        changes = np.where(is_same, 0, gains + gains.T + apart)
        if changes.min() > -1e-9:
            return block, float(with_block.trace())
        pair = list(np.unravel_index(changes.argmin(), changes.shape))
        block[pair] = block[pair[::-1]]
