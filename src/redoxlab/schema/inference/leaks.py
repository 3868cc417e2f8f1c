"""Finds results among the inputs: the final concentration for removal, or V for P = j V."""

import numpy as np
import pandas as pd

from redoxlab.schema.columns import Column
from redoxlab.schema.headers import Header
from redoxlab.schema.inference.electrical import load_of
from redoxlab.schema.inference.survey import Survey, Verdict, Verdicts

_FEWEST_ROWS, _MOST_ROWS = 8, 400
_MOST_SUSPECTS = 60
# How far a formula may miss in nine rows of ten, in standard deviations of the target. One that is
# known from chemistry gets room for rounding; any other must be closer than an experiment can be.
_KNOWN, _UNKNOWN = 0.03, 0.003
_MOST_ROUNDING = _REPLICATES = 0.4


def give_aways(survey: Survey) -> Verdicts:
    """Returns the columns from which a target can be calculated.

    A constant, or a column that was left out, may still be the other half of a formula.
    """
    numbers = survey.table.values.select_dtypes("number").dropna(axis=1, how="all")
    # However closely a result follows the time or the load, those were set.
    were_set = {load_of(survey), *survey.measuring("duration")}
    return {
        name: Verdict("result", why, is_proven=True)
        for target, column in survey.described.items()
        for name, why in _giving_away(
            numbers, survey.targets[target], column, survey.headers
        ).items()
        if name in survey.values and name not in were_set
    }


def _giving_away(
    numbers: pd.DataFrame, target: pd.Series, column: Column, headers: dict[str, Header]
) -> dict[str, str]:
    """Returns each such input, with the reason."""
    known = target.dropna()
    known = known.sample(_MOST_ROWS, random_state=0) if len(known) > _MOST_ROWS else known
    numbers, y = numbers.loc[known.index], known.to_numpy()[:, None]
    values, distinct = numbers.to_numpy(), numbers.nunique().to_numpy()
    is_power = column.quantity in ("power", "power_density")
    is_voltage, is_removal = column.quantity == "cell_voltage", column.quantity == "removal"
    areas = [name for name in numbers if headers[name].quantity == "area"]
    whole = 100 if np.median(y) > 1 or y.max() > 2 else 1
    found = {}
    with np.errstate(all="ignore"):
        decay = -np.log1p(-np.where(y < 0.99 * whole, y / whole, np.nan))
        alone = _on_a_line(values, y, _UNKNOWN) & (values.shape[1] > 1)
        repeats = [_may_repeat(headers[name], headers[column.name]) for name in numbers]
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
                whole * (1 - x / values), y, _KNOWN, whole * _rounding_step(x) / 2 / np.abs(values)
            )
            if is_removal:
                partners |= _proportional(x / values, whole - y) | _proportional(
                    x / values, y, _UNKNOWN
                )
                if headers[numbers.columns[a]].says("rate_constant"):
                    partners |= _proportional(x * values, decay)
            if is_power:
                partners |= measured & (
                    _proportional(x * values, y) | _proportional(x**2 / values, y)
                )
                for area in areas:
                    partners |= measured & _proportional(x * values / numbers[[area]].to_numpy(), y)
            if is_voltage:
                partners |= _proportional(x / values, y) | (measured & _proportional(x * values, y))
            partners[a] = False
            if partners.any() and not alone[a]:
                partner = numbers.columns[partners.argmax()]
                found[numbers.columns[a]] = (
                    f"together with '{partner}' it gives '{target.name}' away"
                )
    return found | dict.fromkeys(numbers.columns[alone], f"it gives '{target.name}' away")


def _may_repeat(header: Header, target: Header) -> bool:
    """Tells whether a header may name a repeat of the target, such as "Removal 2" or "Rep 2"."""
    stem = target.name.split("(")[0].split("[")[0].strip()
    rest = header.name.removeprefix(stem).lstrip(" ._#-")
    is_numbered = any(character.isdigit() for character in header.name.split("(")[0])
    is_a_trial = header.says("replicate", "run") or header.name[:1] + header.name[2:] in ("r", "R")
    return is_numbered and (is_a_trial or (rest != header.name and rest[:1].isdigit()))


def _suspects(numbers: pd.DataFrame, y: pd.Series) -> np.ndarray:
    """Returns the positions of the inputs to try.

    In a wide table, they are those that move most with the target.
    """
    if numbers.shape[1] <= _MOST_SUSPECTS:
        return np.arange(numbers.shape[1])
    strength = numbers.rank().corrwith(y.rank()).abs().fillna(0).to_numpy()
    return np.argsort(-strength, kind="stable")[:_MOST_SUSPECTS]


def _quantiles(columns: np.ndarray, share: float | list[float]) -> np.ndarray:
    """Returns quantiles of each column's finite values, or NaN where there are too few."""
    finite = np.isfinite(columns)
    ordered, counts = np.sort(np.where(finite, columns, np.inf), axis=0), finite.sum(axis=0)
    at = np.round(np.multiply.outer(share, np.maximum(counts - 1, 0))).astype(int)
    return np.where(counts >= _FEWEST_ROWS, ordered[at, np.arange(len(counts))], np.nan)


def _rounding_step(column: np.ndarray) -> float:
    """Returns the step to which the values were rounded, or 0 if there is none."""
    known = column[np.isfinite(column)]
    largest = 10 ** np.floor(np.log10(np.abs(known).max(initial=0.0) or 1.0))
    steps = largest / 10.0 ** np.arange(7)
    return next((s for s in steps if np.allclose((known / s).round(), known / s, 0, 1e-6)), 0.0)


def _agree(
    formulas: np.ndarray, y: np.ndarray, tolerance: float, rounding: np.ndarray | float = 0.0
) -> np.ndarray:
    """Tells, for each column of `formulas`, whether it equals y in the rows that have both."""
    both = np.where(np.isfinite(formulas), y, np.nan)
    spread = np.ptp(_quantiles(both, [0.05, 0.95]), axis=0) / 3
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
