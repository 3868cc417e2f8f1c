"""Checks an equation's assumptions, by its residuals and by a power of the result."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import boxcox, stdtrit

from redoxlab.designs.analysis.response_surface import CONFIDENCE
from redoxlab.designs.least_squares import Equation

_POWERS = np.linspace(-3, 3, 121).round(2)
_ROUND_POWERS = (1.0, 0.5, 0.0, 2.0, -0.5, -1.0)


@dataclass(frozen=True)
class BoxCox:
    """Holds the power of the result that fits best, and its confidence interval."""

    best: float
    low: float
    high: float
    suggested: float  # 1 for no transform, 0 for the logarithm


def run_diagnostics(equation: Equation, rows: pd.Index) -> pd.DataFrame:
    """Returns each run's influence, and its residual in deviations of the fit without it."""
    residual, errors = equation.residual, equation.residuals
    spare = np.where(equation.leverage < 1 - 1e-9, 1 - equation.leverage, np.nan)
    variance_without_run = (residual.total - errors**2 / spare) / max(residual.df - 1, 1)
    variance_without_run = np.where(
        variance_without_run > 1e-12 * residual.total, variance_without_run, np.nan
    )
    columns = {
        "row": rows,
        "measured": equation.y,
        "fitted": equation.y - errors,
        "studentised residual": errors / np.sqrt(variance_without_run * spare),
        "leverage": equation.leverage,
        "Cook's distance": errors**2 * (1 - spare) / spare**2 / residual.mean / len(equation.parts),
    }
    return pd.DataFrame(columns)


def outlier_limit(equation: Equation) -> float:
    """Returns the studentised residual that any of the runs passes only one time in twenty."""
    chance = (1 - CONFIDENCE) / len(equation.y)
    return float(stdtrit(equation.residual.df - 1, 1 - chance / 2))


def box_cox(equation: Equation) -> BoxCox | None:
    """Finds the best power of results that are all above zero (Box and Cox 1964)."""
    y, df = equation.y, equation.residual.df
    if y.min() <= 0:
        return None
    scaled = boxcox(y[:, None] / np.exp(np.log(y).mean()), _POWERS)
    squares = ((scaled - equation.x @ (equation.unscaled @ equation.x.T @ scaled)) ** 2).sum(axis=0)
    fitting = _POWERS[squares <= squares.min() * (1 + stdtrit(df, (1 + CONFIDENCE) / 2) ** 2 / df)]
    best = float(_POWERS[squares.argmin()])
    suggested = next((power for power in _ROUND_POWERS if power in fitting), best)
    return BoxCox(best, float(fitting.min()), float(fitting.max()), suggested)
