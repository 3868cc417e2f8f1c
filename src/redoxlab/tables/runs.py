"""Find which rows belong to one experiment."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from redoxlab.tables.groups import numbered
from redoxlab.tables.labels import BLANK

Method = Literal["run column", "row order", "equal conditions", "replicates", "none"]

CURVE_POINTS = 3
_DRIFT_COST = 0.5  # a stray point is worth having on its curve; a mix of two curves is not
_TIME_HEADER = re.compile(
    r"(?i:time|duration|^(min(ute)?|hour|day)s?$)|^t$|^t\s*[/_]"
    r"|[(\[,]\s*(s|h|d|(?i:(sec(ond)?|min(ute)?|hr|hour|day)s?))\s*[)\]]?$"
)
_CURRENT_HEADER = re.compile(r"current|^[ij]\b|\b[mµμ]A\b", re.IGNORECASE)
_CELL_OUTPUT = re.compile(r"power|voltage|\b[mµμ]W\b|[(\[]m?V[)\]]", re.IGNORECASE)
_LOAD_HEADER = re.compile(
    r"^(?!.*(intern|\br_?int|ohmic|transfer|\br_?ct|membrane|solution))"
    r".*(ext\w*\.? (resist|load)|resistor|load resist|\br[ _]?(ext|load)|[(\[]k?(ohms?|[ΩΩ])[)\]])",
    re.IGNORECASE,
)
_FEWEST_SETTINGS = 4  # replicated settings, to validate by


@dataclass(frozen=True)
class Runs:
    number: pd.Series  # of each row's run
    method: Method
    axis: str | None  # the column along which curves are sampled
    curves: bool
    time: str | None = None  # the axis, if it is a time


def reads_like_time(name: str) -> bool:
    return bool(_TIME_HEADER.search(name))


def reads_like_current(name: str) -> bool:
    return bool(_CURRENT_HEADER.search(name))


def reads_like_load(name: str) -> bool:
    return bool(_LOAD_HEADER.search(name))


def reads_like_output(name: str) -> bool:
    return bool(_CELL_OUTPUT.search(name))


def time_of(inputs: pd.DataFrame, runs: Runs) -> str | None:
    """The input that is the time, whether or not curves run along it."""
    numbers = list(inputs.select_dtypes("number"))
    if runs.time:
        return runs.time if runs.time in numbers else None
    times = [name for name in numbers if reads_like_time(name)]
    return times[0] if len(times) == 1 else None


def likely_axes(inputs: pd.DataFrame, target_words: list[str]) -> list[str]:
    """Columns that read like a time or, for a fuel cell's output, like a current or a load."""
    names = list(inputs.select_dtypes("number"))
    swept = any(map(reads_like_output, target_words))
    tests = [reads_like_time, *([reads_like_current, reads_like_load] if swept else [])]
    return [name for test in tests for name in names if test(name)]


def find_runs(
    inputs: pd.DataFrame, axes: list[str], labels: pd.Series | None, source: pd.Series | None
) -> Runs:
    """Runs by their `labels`, else along the first of `axes` that gives curves, else replicates."""
    inputs = inputs.where(inputs != BLANK)
    paper = source if source is not None else pd.Series(0, inputs.index)
    # Each paper may count its runs from 1. Labels that only count the rows say nothing.
    if labels is not None and (named := numbered(paper, labels)).duplicated().any():
        axis = next((axis for axis in axes if _has_curves(named, inputs[axis])), None)
        return Runs(named, "run column", axis, curves=axis is not None)
    for axis in axes:
        if runs := _along(inputs, axis, paper):
            return runs
    each_row = pd.Series(np.arange(len(inputs)), inputs.index)
    separate = Runs(each_row, "none" if labels is None else "run column", None, curves=False)
    return _along_unnamed_axis(inputs, axes, paper) or _replicates(inputs) or separate


def _along_unnamed_axis(inputs: pd.DataFrame, tried: list[str], paper: pd.Series) -> Runs | None:
    """Under a header that gives no hint, only many long curves on a shared schedule will do."""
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


def _replicates(inputs: pd.DataFrame) -> Runs | None:
    # With labels alone, every setting that can be recommended has been measured: none is new.
    settings = numbered(inputs)
    mostly = settings.duplicated(keep=False).mean() >= 0.5
    if mostly and settings.nunique() >= _FEWEST_SETTINGS and inputs.select_dtypes("number").size:
        return Runs(settings, "replicates", None, curves=False)
    return None


def curve_sizes(number: pd.Series, axis: pd.Series) -> pd.Series:
    points = axis.groupby(number).nunique()
    return points[points >= CURVE_POINTS]


def _share_on_curves(number: pd.Series, axis: pd.Series) -> float:
    return float(number.isin(curve_sizes(number, axis).index).mean())


def _has_curves(number: pd.Series, axis: pd.Series) -> bool:
    # The star points of a composite design line up once; that does not make it a table of curves.
    return len(curve_sizes(number, axis)) >= 3 or _share_on_curves(number, axis) > 0.5


def _along(inputs: pd.DataFrame, axis: str, paper: pd.Series) -> Runs | None:
    position, conditions = inputs[axis], inputs.drop(columns=axis)
    options = []
    equal = _by_equal_conditions(conditions, paper)
    if _has_curves(equal, position):
        options.append(Runs(equal, "equal conditions", axis, curves=True))
    ordered = _by_row_order(conditions, position, paper)
    if _share_on_curves(ordered, position) > 0.5:
        options.append(Runs(ordered, "row order", axis, curves=True))

    def coherence(runs: Runs) -> float:
        """Distinct points on curves, lost by shredding a curve or merging two, less the drift."""
        on_curves = curve_sizes(runs.number, position)
        settings = equal.groupby(runs.number).nunique()[on_curves.index]
        return on_curves.sum() - _DRIFT_COST * (settings - 1).sum()

    return max(options, key=coherence, default=None)


def _by_equal_conditions(conditions: pd.DataFrame, paper: pd.Series) -> pd.Series:
    keys = pd.concat([paper, conditions], axis=1, ignore_index=True)
    number = numbered(keys)
    firsts = keys[~number.duplicated()]
    sizes = number.map(number.value_counts())[firsts.index]
    whole = firsts[sizes >= CURVE_POINTS - 1]
    # A stray row with a blank condition joins the one run that agrees with it otherwise.
    for row, key in firsts[firsts.isna().any(axis=1) & (sizes < CURVE_POINTS)].iterrows():
        known = key.dropna()
        agreeing = whole.index[(whole[known.index] == known).all(axis=1)].drop(row, errors="ignore")
        if len(agreeing) == 1:
            number[number == number[row]] = number[agreeing[0]]
    return numbered(number)


def _by_row_order(conditions: pd.DataFrame, position: pd.Series, paper: pd.Series) -> pd.Series:
    """A run ends where the axis turns back, or where many conditions change at once.

    A few conditions may drift within a run: tables from the literature are often imputed.
    """
    before = conditions.shift()
    changed = (conditions != before) & conditions.notna() & before.notna()
    step = position.ffill().diff().where(position.notna())
    direction = -1 if np.sign(step[~changed.any(axis=1)]).sum() < 0 else 1
    starts = (
        (direction * step < 0)
        | ((step == 0) & changed.any(axis=1))
        | (changed.sum(axis=1) > max(0.4 * changed.shape[1], changed.shape[1] > 2))
        | (paper != paper.shift())
    )
    return starts.cumsum() - 1
