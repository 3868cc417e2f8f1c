"""Results that sit among the inputs: the final concentration for removal, V for P = j V."""

import re

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import reads_like_removal
from redoxlab.tables.headers import reading_like

_FEWEST_ROWS, _MOST_ROWS = 8, 400
_MOST_SUSPECTS = 60
# How far a formula may miss in nine rows of ten, in standard deviations of the target. One that is
# known from chemistry gets room for rounding; any other must be closer than an experiment can be.
_KNOWN, _UNKNOWN = 0.03, 0.003
_MOST_ROUNDING = _REPLICATES = 0.4
_REPLICATE = re.compile(r"(\brep\w*|\btrial|\brun|^r)[ ._#]*\d\b", re.IGNORECASE)
_WHAT_IS_LEFT = re.compile(
    r"(?i:^(final|residual|remaining)\b.*(conc|g ?/ ?l|ppm))|^C_?[tf] ?($|[(\[,])"
)
_RATE_CONSTANT = re.compile(r"^k(?![a-z])|\bk_?(obs|app)|rate const", re.IGNORECASE)


def give_aways(numbers: pd.DataFrame, target: pd.Series, kind: str | None) -> dict[str, str]:
    """Each such input, with the reason."""
    known = target.dropna()
    known = known.sample(_MOST_ROWS, random_state=0) if len(known) > _MOST_ROWS else known
    numbers, y = numbers.loc[known.index], known.to_numpy()[:, None]
    values, distinct = numbers.to_numpy(), numbers.nunique().to_numpy()
    words = f"{target.name} {kind}".lower()
    is_power, is_voltage = "power" in words or "mw" in words, "voltage" in words
    is_removal = kind == "removal" or reads_like_removal(str(target.name))
    whole = 100 if np.median(y) > 1 or y.max() > 2 else 1
    found = {}
    with np.errstate(all="ignore"):
        decay = -np.log1p(-np.where(y < 0.99 * whole, y / whole, np.nan))
        alone = _on_a_line(values, y, _UNKNOWN) & (values.shape[1] > 1)
        stem = re.split(r"[(\[]", str(target.name))[0].strip()
        repeats = [
            bool(_REPLICATE.search(name) or re.match(rf"{re.escape(stem)}\W*\d", name))
            for name in numbers
        ]
        alone |= np.array(repeats, bool) & _agree(values, y, _REPLICATES)
        if is_removal:
            # What is left, as in C/C0 or its logarithm, or removal itself on another scale.
            alone |= _proportional(values, whole - y) | _proportional(values, y)
            alone |= _proportional(values, decay, _UNKNOWN * 3)
        for a in _suspects(numbers, known):
            x = values[:, [a]]
            # Of two factors, the measured one takes more values than the set one.
            measured = (distinct[a] > distinct) | (
                (distinct[a] == distinct) & (a > np.arange(len(distinct)))
            )
            partners = _agree(
                whole * (1 - x / values), y, _KNOWN, whole * _step(x) / 2 / np.abs(values)
            )
            if is_removal:
                partners |= _proportional(x / values, whole - y) | _proportional(
                    x / values, y, _UNKNOWN
                )
                if _RATE_CONSTANT.search(numbers.columns[a]):
                    partners |= _proportional(x * values, decay)
            if is_power:
                partners |= measured & (
                    _proportional(x * values, y) | _proportional(x**2 / values, y)
                )
                for area in reading_like("area", numbers):
                    partners |= measured & _proportional(x * values / numbers[[area]].to_numpy(), y)
            if is_voltage:
                partners |= _proportional(x / values, y) | (measured & _proportional(x * values, y))
            partners[a] = False
            if partners.any() and not alone[a]:
                partner = numbers.columns[partners.argmax()]
                found[numbers.columns[a]] = (
                    f"together with '{partner}' it gives '{target.name}' away"
                )
    named = [name for name in numbers if is_removal and _WHAT_IS_LEFT.search(name)]
    found = dict.fromkeys(named, "it is what the treatment left, and so a result") | found
    return found | dict.fromkeys(numbers.columns[alone], f"it gives '{target.name}' away")


def _suspects(numbers: pd.DataFrame, y: pd.Series) -> np.ndarray:
    """In a wide table, the inputs that move most with the target."""
    if numbers.shape[1] <= _MOST_SUSPECTS:
        return np.arange(numbers.shape[1])
    strength = numbers.rank().corrwith(y.rank()).abs().fillna(0).to_numpy()
    return np.argsort(-strength, kind="stable")[:_MOST_SUSPECTS]


def _quantiles(columns: np.ndarray, share: float) -> np.ndarray:
    """Of each column's finite values, or NaN where there are too few."""
    finite = np.isfinite(columns)
    ordered, counts = np.sort(np.where(finite, columns, np.inf), axis=0), finite.sum(axis=0)
    at = np.round(share * np.maximum(counts - 1, 0)).astype(int)
    return np.where(counts >= _FEWEST_ROWS, ordered[at, np.arange(len(at))], np.nan)


def _step(column: np.ndarray) -> float:
    """To what the values were rounded."""
    known = column[np.isfinite(column)]
    return next((10.0**-n for n in range(5) if np.allclose(known.round(n), known, 0, 1e-9)), 0.0)


def _agree(
    formulas: np.ndarray, y: np.ndarray, tolerance: float, rounding: np.ndarray | float = 0.0
) -> np.ndarray:
    """For each column of `formulas`, whether it equals y in the rows that have both."""
    both = np.where(np.isfinite(formulas), y, np.nan)
    spread = (_quantiles(both, 0.95) - _quantiles(both, 0.05)) / 3
    misses = np.abs(formulas - y) - np.minimum(rounding, _MOST_ROUNDING * spread)
    return _quantiles(misses, 0.9) < tolerance * spread


def _proportional(formulas: np.ndarray, y: np.ndarray, tolerance: float = _KNOWN) -> np.ndarray:
    return _agree(formulas * _quantiles(y / formulas, 0.5), y, tolerance)


def _on_a_line(columns: np.ndarray, y: np.ndarray, tolerance: float) -> np.ndarray:
    both = np.isfinite(columns)
    dx, dy = (
        np.where(both, v - np.where(both, v, 0).sum(axis=0) / both.sum(axis=0), 0)
        for v in (columns, y)
    )
    residuals = dy - dx * (dx * dy).sum(axis=0) / (dx**2).sum(axis=0)
    varied = np.array([len(np.unique(column[np.isfinite(column)])) for column in columns.T])
    return _agree(np.where(both, y - residuals, np.nan), y, tolerance) & (varied >= _FEWEST_ROWS)
