"""How far each block shifts the result, in a table that is no design."""

import numpy as np
import pandas as pd

from redoxlab.models.estimators.gaussian_process import GaussianProcess
from redoxlab.models.preparation.preprocessing import Encoder

_MOST_ROWS = 300


def block_shifts(imputed: pd.DataFrame, y: pd.Series, block: pd.Series) -> pd.Series:
    """Returns, by block, how far it lies above the mean of the blocks at equal conditions.

    Blocks seldom have the same conditions, so their means would not do. A Gaussian process of the
    conditions takes up what those explain, and generalised least squares gives the shifts.
    """
    rows = imputed.sample(min(len(imputed), _MOST_ROWS), random_state=0)
    blocks, results = pd.get_dummies(block[rows.index], dtype=float), y[rows.index].to_numpy()
    encoder = Encoder(neutral=True).fit(rows)
    x = np.asarray(encoder.encode(rows, "scaled"))
    groups = [encoder.columns_.index(name) for name, _ in encoder.origins("scaled")]
    shifts = np.linalg.lstsq(blocks, results)[0]
    # A step between blocks would pass for a sharp bend, so the process is tuned without it.
    for _ in range(2):
        process = GaussianProcess("matern52", "linear", scales=1, column_groups=groups)
        process.fit(x, results - blocks.to_numpy() @ shifts)
        shifts = np.linalg.lstsq(process.whitened(blocks.to_numpy()), process.whitened(results))[0]
    return pd.Series(shifts - shifts.mean(), blocks.columns)
