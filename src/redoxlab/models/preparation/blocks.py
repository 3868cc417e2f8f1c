"""Estimates how far each block shifts the result, in a table that is no design."""

import numpy as np
import pandas as pd

from redoxlab.models.estimators.gaussian_process import GaussianProcess
from redoxlab.models.preparation.preprocessing import Encoder

_MOST_ROWS, _ROUNDS = 150, 3
_ALIASED = 1e-6
_VARIANCES = np.append(0, np.geomspace(1e-3, 30, 30))  # of the shifts, over the process's own


def block_shifts(imputed: pd.DataFrame, y: pd.Series, block: pd.Series) -> pd.Series:
    """Returns, by block, how far it lies above the mean of the blocks at equal conditions.

    Blocks seldom have the same conditions, so their means would not do. A Gaussian process of the
    conditions takes up what those explain, and the blocks are a random effect beside it.
    """
    rows = imputed.sample(min(len(imputed), _MOST_ROWS), random_state=0)
    blocks, results = pd.get_dummies(block[rows.index], dtype=float), y[rows.index].to_numpy()
    encoder = Encoder(neutral=True).fit(rows)
    x = np.asarray(encoder.encode(rows, "scaled"))
    groups = [encoder.columns_.index(name) for name, _ in encoder.origins("scaled")]
    # Where each anode had a block of its own, the difference is the anodes'.
    linear = np.column_stack([np.ones(len(x)), x])
    unexplained = blocks.to_numpy() - linear @ np.linalg.lstsq(linear, blocks)[0]
    _, sizes, contrasts = np.linalg.svd(unexplained, full_matrices=False)
    contrasts = contrasts[sizes > _ALIASED]
    shifts, members = np.zeros(blocks.shape[1]), blocks.to_numpy() @ contrasts.T @ contrasts
    # At first a step between blocks passes for a sharp bend, so the process is tuned again.
    for _ in range(_ROUNDS):
        process = GaussianProcess("matern52", "linear", scales=1, column_groups=groups)
        process.fit(x, results - members @ shifts)
        scaled = (results - process.centre_) / process.size_
        shifts = process.size_ * _random_effects(*map(process.whitened, (members, scaled)))
    return pd.Series(shifts - shifts.mean(), blocks.columns)


def _random_effects(members: np.ndarray, results: np.ndarray) -> np.ndarray:
    """Returns the effects, shrunk by their likeliest variance, given errors of unit variance."""
    left, sizes, right = np.linalg.svd(members, full_matrices=False)
    along, totals = left.T @ results, 1 + _VARIANCES[:, None] * sizes**2
    variance = _VARIANCES[(np.log(totals) + along**2 / totals).sum(axis=1).argmin()]
    return right.T @ (variance * sizes * along / (1 + variance * sizes**2))
