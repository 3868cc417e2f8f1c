"""Find which rows belong to one experiment."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from redoxlab.tables.labels import BLANK

Method = Literal["run column", "row order", "equal conditions", "replicates", "none"]

_CURVE_POINTS = 3
_DRIFT_COST = 0.5  # a stray point is worth having on its curve; a mix of two curves is not
_TIME_HEADER = re.compile(
    r"time|duration|^t\s*[(\[,/_]\s*(s|min|h|d)|^(min(ute)?|hour|day)s?$", re.I
)
_CURRENT_HEADER = re.compile(r"current|^[ij]\b", re.IGNORECASE)
_CELL_OUTPUT = re.compile(r"power|voltage", re.IGNORECASE)


@dataclass(frozen=True)
class Runs:
    number: pd.Series  # of each row's run
    method: Method
    axis: str | None  # the column along which curves are sampled
    curves: bool
    time: str | None = None  # the axis, if it is a time


def reads_like_time(name: str) -> bool:
    return bool(_TIME_HEADER.search(name))


def likely_axes(inputs: pd.DataFrame, target_words: list[str]) -> list[str]:
    """Columns that read like a time or, for a fuel cell's output, like a swept current."""
    names = list(inputs.select_dtypes("number"))
    swept = any(_CELL_OUTPUT.search(word) for word in target_words)
    return [name for name in names if reads_like_time(name)] + [
        name for name in names if swept and _CURRENT_HEADER.search(name)
    ]


def find_runs(
    inputs: pd.DataFrame, axes: list[str], labels: pd.Series | None, source: pd.Series | None
) -> Runs:
    """Runs by their `labels`, else along the first of `axes` that gives curves, else replicates."""
    inputs = inputs.where(inputs != BLANK)
    paper = source if source is not None else pd.Series(0, inputs.index)
    if labels is not None:
        # Each paper may count its runs from 1.
        named = _numbered(pd.concat([paper, labels], axis=1, ignore_index=True))
        if named.duplicated().any():
            axis = next((axis for axis in axes if _has_curves(named, inputs[axis])), None)
            return Runs(named, "run column", axis, curves=axis is not None)
    else:
        for axis in axes:
            if runs := _along(inputs, axis, paper):
                return runs
    settings = _numbered(inputs)
    if settings.duplicated(keep=False).mean() >= 0.5 and settings.nunique() >= 10:
        return Runs(settings, "replicates", None, curves=False)
    each_row = pd.Series(np.arange(len(inputs)), inputs.index)
    return Runs(each_row, "none" if labels is None else "run column", None, curves=False)


def _numbered(keys: pd.DataFrame) -> pd.Series:
    """The same number for equal rows, counting in order of first appearance."""
    if keys.shape[1] == 0:
        return pd.Series(0, keys.index)
    return keys.groupby([keys[name] for name in keys], sort=False, dropna=False).ngroup()


def _curve_sizes(number: pd.Series, axis: pd.Series) -> pd.Series:
    points = axis.groupby(number).nunique()
    return points[points >= _CURVE_POINTS]


def _share_on_curves(number: pd.Series, axis: pd.Series) -> float:
    return float(number.isin(_curve_sizes(number, axis).index).mean())


def _has_curves(number: pd.Series, axis: pd.Series) -> bool:
    # The star points of a composite design line up once; that does not make it a table of curves.
    return len(_curve_sizes(number, axis)) >= 3 or _share_on_curves(number, axis) > 0.5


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
        on_curves = _curve_sizes(runs.number, position)
        settings = equal.groupby(runs.number).nunique()[on_curves.index]
        return on_curves.sum() - _DRIFT_COST * (settings - 1).sum()

    return max(options, key=coherence, default=None)


def _by_equal_conditions(conditions: pd.DataFrame, paper: pd.Series) -> pd.Series:
    keys = pd.concat([paper, conditions], axis=1, ignore_index=True)
    number = _numbered(keys)
    firsts = keys[~number.duplicated()]
    sizes = number.map(number.value_counts())[firsts.index]
    whole = firsts[sizes >= _CURVE_POINTS - 1]
    # A stray row with a blank condition joins the one run that agrees with it otherwise.
    for row, key in firsts[firsts.isna().any(axis=1) & (sizes < _CURVE_POINTS)].iterrows():
        known = key.dropna()
        agreeing = whole.index[(whole[known.index] == known).all(axis=1)].drop(row, errors="ignore")
        if len(agreeing) == 1:
            number[number == number[row]] = number[agreeing[0]]
    return _numbered(number.to_frame())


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


def on_single_curves(runs: Runs, inputs: pd.DataFrame, targets: pd.DataFrame) -> pd.Series:
    """Rows on a curve that holds no replicates, which would differ at some point of its axis."""
    if runs.axis is None:
        return pd.Series(False, inputs.index)
    position = inputs[runs.axis]
    points = _numbered(pd.concat([position, targets], axis=1, ignore_index=True))
    sizes = _curve_sizes(runs.number, position)
    single = sizes == points[position.notna()].groupby(runs.number).nunique()[sizes.index]
    return runs.number.isin(sizes.index if runs.method == "run column" else sizes.index[single])


def link_repeats(runs: Runs, inputs: pd.DataFrame, targets: pd.DataFrame) -> pd.Series:
    """One group for the runs that repeat a curve: by their conditions, or point for point."""
    if not runs.number.duplicated().any():
        return runs.number
    conditions = inputs.drop(columns=[runs.axis] if runs.axis else [])
    typical = typical_values(conditions, runs.number)
    same_conditions = runs.number.map(_numbered(typical)) if conditions.shape[1] else runs.number
    copies = _copied_curves(runs, inputs[runs.axis], targets) if runs.axis else runs.number
    return join_groups(same_conditions, copies)


def typical_values(conditions: pd.DataFrame, run: pd.Series) -> pd.DataFrame:
    """A row for each run, with the most common value of each condition."""
    return conditions.groupby(run).agg(_most_common)


def _most_common(values: pd.Series) -> object:
    counts = Counter(values.dropna())
    return counts.most_common(1)[0][0] if counts else np.nan


def _copied_curves(runs: Runs, position: pd.Series, targets: pd.DataFrame) -> pd.Series:
    """A paper often shows its reference curve in several figures, and each gets digitised."""
    # Curves share their start and their plateau without being copies.
    inner = ((targets > targets.min()) & (targets < targets.max())).any(axis=1)
    point = _numbered(pd.concat([position, targets], axis=1, ignore_index=True))[inner]
    runs_at: dict[int, set[int]] = defaultdict(set)
    for key, run in zip(point, runs.number[inner], strict=True):
        runs_at[key].add(run)
    shared = Counter(pair for found in runs_at.values() for pair in combinations(sorted(found), 2))
    sizes = point.groupby(runs.number).nunique()
    pairs = [
        (a, b)
        for (a, b), count in shared.items()
        if count >= max(_CURVE_POINTS, 0.6 * min(sizes[a], sizes[b]))
    ]
    first, second = np.array(pairs, dtype=int).reshape(-1, 2).T
    component = _components(first, second, runs.number.max() + 1)
    return pd.Series(component[runs.number], runs.number.index)


def join_groups(one: pd.Series, other: pd.Series) -> pd.Series:
    """The finest grouping that splits no group of either."""
    first, second = pd.factorize(one)[0], pd.factorize(other)[0]
    offset = first.max() + 1
    component = _components(first, second + offset, offset + second.max() + 1)
    return pd.Series(pd.factorize(component[first])[0], one.index)


def _components(first: np.ndarray, second: np.ndarray, size: int) -> np.ndarray:
    links = coo_array((np.ones(len(first)), (first, second)), shape=(size, size))
    return connected_components(links, directed=False)[1]
