"""Scores predictions against measurements."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

_RESAMPLES = 1000
_ENDS = [0.05, 0.95]


@dataclass(frozen=True)
class Scores:
    """Holds the scores.

    None marks one that is not defined, as R of a constant or any of no rows.
    """

    r2: float | None = None
    rmse: float | None = None
    mae: float | None = None
    r: float | None = None


def score(measured: pd.Series, predicted: pd.Series) -> Scores:
    """Returns the pooled scores of the rows that were predicted."""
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


@dataclass(frozen=True)
class Spread:
    """Holds the range in which a score falls in nine of ten tables like this one."""

    r2_low: float | None
    r2_high: float | None
    rmse_low: float
    rmse_high: float


def spread(measured: pd.Series, predicted: pd.Series, group: pd.Series, seed: int) -> Spread:
    """Returns the scores' ranges by a bootstrap of whole groups, whose rows err together."""
    y = measured[predicted.index] - measured[predicted.index].mean()
    squared = (measured[predicted.index] - predicted) ** 2
    terms = pd.DataFrame({"rows": 1.0, "y": y, "y²": y**2, "squared": squared})
    totals = terms.groupby(group).sum().to_numpy()
    generator = np.random.default_rng(seed)
    draws = [generator.choice(totals, len(totals)).sum(axis=0) for _ in range(_RESAMPLES)]
    rows, sums, squares, errors = np.transpose(draws)
    variation = squares - sums**2 / rows
    varies = variation > 1e-12 * squares
    r2 = 1 - errors[varies] / variation[varies]
    r2_low, r2_high = np.quantile(r2, _ENDS).tolist() if varies.any() else (None, None)
    return Spread(r2_low, r2_high, *np.quantile(np.sqrt(errors / rows), _ENDS).tolist())


def clearly_positive(values: np.ndarray, group: np.ndarray, standard_errors: float) -> bool:
    """Tells whether the mean is that many standard errors, clustered by group, above zero."""
    deviations = np.bincount(np.unique(group, return_inverse=True)[1], values - values.mean())
    count = len(deviations)
    if count < 2:
        return False
    standard_error = math.sqrt(count / (count - 1) * (deviations**2).sum()) / len(values)
    return bool(values.mean() > standard_errors * standard_error)
