"""Scores of predictions against measurements."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Scores:
    """None marks a score that is not defined, such as R of a constant, or any score of no rows."""

    r2: float | None = None
    rmse: float | None = None
    mae: float | None = None
    r: float | None = None


def score(measured: pd.Series, predicted: pd.Series) -> Scores:
    """Scores over the rows that were predicted, pooled."""
    if predicted.empty:
        return Scores()
    y, estimate = measured[predicted.index].to_numpy(), predicted.to_numpy()
    mse = float(np.mean((y - estimate) ** 2))
    varies = np.ptp(y) > 0
    return Scores(
        r2=1 - mse / float(y.var()) if varies else None,
        rmse=math.sqrt(mse),
        mae=float(np.mean(np.abs(y - estimate))),
        r=float(np.corrcoef(y, estimate)[0, 1]) if varies and np.ptp(estimate) > 0 else None,
    )
