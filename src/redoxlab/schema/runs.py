"""Finds which rows belong to one experiment."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from redoxlab.schema.columns import BLANK
from redoxlab.schema.groups import numbered

Method = Literal["run column", "row order", "equal conditions", "replicates", "log", "none"]

CURVE_POINTS = 3
ON_SCHEDULE = 0.8  # the share of the curves that a sampling time must have
_DRIFT_COST = 0.5  # a stray point is worth having on its curve; a mix of two curves is not
_FEWEST_SETTINGS = 4  # replicated settings, to validate by


@dataclass(frozen=True)
class Runs:
    """Gives each row the number of its run."""

    number: pd.Series  # of each row's run
    method: Method
    axis: str | None  # the column along which curves are sampled
    curves: bool
    time: str | None = None  # the axis, if it is a time
    day: str | None = None  # of an operating log, whose runs are its reactors


def find_runs(
    inputs: pd.DataFrame, axes: list[str], labels: pd.Series | None, source: pd.Series | None
) -> Runs:
    """Finds the runs by their `labels`, else along the first of `axes` that gives curves.

    Failing both, it tries the other columns as the axis, and then takes replicates for runs.
    """
    inputs = inputs.where(inputs != BLANK)
    paper = source if source is not None else pd.Series(0, inputs.index)
    # Each paper may count its runs from 1. Labels that only count the rows say nothing.
    if labels is not None and (named := numbered(paper, labels)).duplicated().any():
        along = (a for a in axes if _has_curves(named, inputs[a]) and _is_sampled(named, inputs, a))
        axis = next(along, None)
        return Runs(named, "run column", axis, curves=axis is not None)
    for axis in axes:
        if runs := _along(inputs, axis, paper):
            return runs
    return _along_unnamed_axis(inputs, axes, paper) or without_curves(inputs, labels is not None)


def without_curves(inputs: pd.DataFrame, are_named: bool) -> Runs:
    each_row = pd.Series(np.arange(len(inputs)), inputs.index)
    separate = Runs(each_row, "run column" if are_named else "none", None, curves=False)
    return _replicates(inputs) or separate


def _along_unnamed_axis(inputs: pd.DataFrame, tried: list[str], paper: pd.Series) -> Runs | None:
    """Finds runs along a column whose header gives no hint of being the axis.

    Only many long curves on a shared schedule will do.
    """
    if not _may_hold_curves(inputs):
        return None
    found: list[tuple[float, Runs]] = []
    for axis, position in inputs.select_dtypes("number").drop(columns=tried).items():
        if not CURVE_POINTS < position.nunique() <= len(position) / 4:
            continue
        if runs := _along(inputs, axis, paper):
            sizes = curve_sizes(runs.number, position)
            long = sizes[sizes > CURVE_POINTS]
            # Random settings on a grid line up too, but they repeat points and skip others.
            if len(long) >= 8 and long.sum() > 0.8 * len(position):
                found.append((long.mean(), runs))
    found.sort(key=lambda option: -option[0])
    # A full factorial lines up equally well along each factor, and has no axis.
    clear = len(found) == 1 or (found and found[0][0] > found[1][0])
    return found[0][1] if clear else None


def _may_hold_curves(inputs: pd.DataFrame) -> bool:
    """Tells whether the rows may hold curves.

    It is a quick look, since a wide table has many columns to try as the axis. The points of a
    curve follow each other, or else agree in the half that lacks the axis.
    """
    halves = [half for half in (inputs.iloc[:, ::2], inputs.iloc[:, 1::2]) if half.shape[1]]
    repeat = len(halves) < 2 or any(half.duplicated(keep=False).mean() > 0.5 for half in halves)
    return repeat or _changes(inputs).mean(axis=1).median() <= 0.6


def _changes(conditions: pd.DataFrame) -> pd.DataFrame:
    before = conditions.shift()
    return (conditions != before) & conditions.notna() & before.notna()


def _replicates(inputs: pd.DataFrame) -> Runs | None:
    # With labels alone, every setting that can be recommended has been measured: none is new.
    if inputs.select_dtypes("number").empty:
        return None
    settings = numbered(inputs)
    mostly = settings.duplicated(keep=False).mean() >= 0.5
    if mostly and settings.nunique() >= _FEWEST_SETTINGS:
        return Runs(settings, "replicates", None, curves=False)
    return None


def curve_sizes(number: pd.Series, axis: pd.Series) -> pd.Series:
    points = axis.groupby(number).nunique()
    return points[points >= CURVE_POINTS]


def share_on_curves(number: pd.Series, axis: pd.Series) -> float:
    return float(number.isin(curve_sizes(number, axis).index).mean())


def _has_curves(number: pd.Series, axis: pd.Series) -> bool:
    # The star points of a composite design line up once; that does not make it a table of curves.
    return len(curve_sizes(number, axis)) >= 3 or share_on_curves(number, axis) > 0.5


def _is_sampled(number: pd.Series, inputs: pd.DataFrame, axis: str) -> bool:
    """Tells whether the rows of each run are samples along the axis.

    A run column may group separate experiments, as a day does. All their conditions differ.
    """
    distinct = inputs.groupby(number).nunique()
    long = distinct[distinct[axis] >= CURVE_POINTS]
    steady = (long.drop(columns=axis) <= 1).mean() > 0.5
    in_order = inputs[axis].dropna().groupby(number).agg(_is_in_order)[long.index]
    return bool(steady.empty or steady.mean() >= 0.5 or in_order.mean() > 0.75)


def _is_in_order(position: pd.Series) -> bool:
    return position.is_monotonic_increasing or position.is_monotonic_decreasing


def _along(inputs: pd.DataFrame, axis: str, paper: pd.Series) -> Runs | None:
    position, conditions = inputs[axis], inputs.drop(columns=axis)
    options = []
    equal = _by_equal_conditions(conditions, paper)
    if _has_curves(equal, position):
        options.append(Runs(equal, "equal conditions", axis, curves=True))
    ordered = _by_row_order(conditions, position, paper)
    if share_on_curves(ordered, position) > 0.5:
        options.append(Runs(ordered, "row order", axis, curves=True))

    def coherence(runs: Runs) -> float:
        """Counts the distinct points on curves, less the drift.

        Shredding a curve or merging two loses points.
        """
        on_curves = curve_sizes(runs.number, position)
        settings = equal.groupby(runs.number).nunique()[on_curves.index]
        return on_curves.sum() - _DRIFT_COST * (settings - 1).sum()

    return max(options, key=coherence, default=None)


def _by_equal_conditions(conditions: pd.DataFrame, paper: pd.Series) -> pd.Series:
    keys = pd.concat([paper, conditions], axis=1, ignore_index=True)
    number = numbered(keys)
    firsts = keys[~number.duplicated()]
    codes = np.column_stack([pd.factorize(column)[0] for _, column in firsts.items()])
    sizes, joined = np.bincount(number), np.arange(len(firsts))
    whole = np.flatnonzero(sizes >= CURVE_POINTS - 1)
    # A stray row with a blank condition joins the one run that agrees with it otherwise.
    for stray in np.flatnonzero((codes < 0).any(axis=1) & (sizes < CURVE_POINTS)):
        agrees = ((codes[whole] == codes[stray]) | (codes[stray] < 0)).all(axis=1)
        if len(agreeing := whole[agrees & (whole != stray)]) == 1:
            joined[joined == joined[stray]] = joined[agreeing[0]]
    return numbered(pd.Series(joined[number], number.index))


def _by_row_order(conditions: pd.DataFrame, position: pd.Series, paper: pd.Series) -> pd.Series:
    """Numbers the runs by the order of the rows.

    A run ends where the axis turns back, or where many conditions change at once. A few conditions
    may drift within a run: tables from the literature are often imputed.
    """
    changed = _changes(conditions)
    step = position.ffill().diff().where(position.notna())
    direction = -1 if np.sign(step[~changed.any(axis=1)]).sum() < 0 else 1
    starts = (
        (direction * step < 0)
        | ((step == 0) & changed.any(axis=1))
        | (changed.sum(axis=1) > max(0.4 * changed.shape[1], changed.shape[1] > 2))
        | (paper != paper.shift())
    )
    return starts.cumsum() - 1
