"""Deal runs to blocks, so that a shift between blocks passes for no effect."""

from itertools import combinations

import numpy as np
import pandas as pd

from redoxlab.models.equations.terms import Coding

_STARTS = 60
_SAFEGUARD = {1: 10.0, 2: 1.0, 3: 0.1}  # by the number of factors in a term
_MOST_FOR_TRIPLES = 8


def dealt(runs: pd.DataFrame, blocks: int, seed: int) -> np.ndarray:
    """Each run's block, from 0. Their sizes differ by one at most."""
    coding, turns = Coding.of(runs, {}), np.arange(len(runs)) % blocks
    triples = combinations(coding.factors, 3) if len(coding.factors) <= _MOST_FOR_TRIPLES else []
    coded, terms = coding.coded(runs), [*coding.quadratic(with_labels=True)[1:], *triples]
    x = np.hstack([_SAFEGUARD[len(term)] * coding.columns(coded, term) for term in terms])
    x -= x.mean(axis=0)
    generator = np.random.default_rng(seed)
    each = (_swapped(x @ x.T, generator.permutation(turns)) for _ in range(_STARTS))
    return min(each, key=lambda own: own[1])[0]


def _swapped(products: np.ndarray, block: np.ndarray) -> tuple[np.ndarray, float]:
    """Swap two runs as long as that brings each block's sum of every term nearer to zero."""
    own = products.diagonal()
    apart = own[:, None] + own - 2 * products
    while True:
        is_same = block[:, None] == block
        with_block = is_same @ products  # of each run's block with each run
        gains = with_block - with_block.diagonal()[:, None]
        changes = np.where(is_same, 0, gains + gains.T + apart)
        if changes.min() > -1e-9:
            return block, float(with_block.trace())
        pair = list(np.unravel_index(changes.argmin(), changes.shape))
        block[pair] = block[pair[::-1]]
