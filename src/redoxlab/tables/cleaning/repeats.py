"""Finds rows and curves that appear more than once."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from redoxlab.findings import Finding, about_rows
from redoxlab.schema.groups import components, join_groups, numbered, typical_values
from redoxlab.schema.runs import CURVE_POINTS, Runs, curve_sizes

_RUNS_AT_ONCE = 500  # in a large table, millions of pairs of runs share a point by chance


def without_duplicates(
    inputs: pd.DataFrame, targets: pd.DataFrame, runs: Runs, replicate: pd.Series | None, rule: str
) -> tuple[pd.Index, list[Finding]]:
    """Returns the rows to keep, and findings on the duplicates."""
    content = numbered(inputs, targets)
    drop = pd.Series(False, content.index)
    message = "Rows equal to an earlier row were dropped (cleaning.duplicates: all)."
    if rule == "all":
        drop = content.duplicated()
    elif rule == "within_curve" and runs.axis:
        repeated = numbered(
            content, runs.number, *[replicate] * (replicate is not None)
        ).duplicated()
        drop = repeated & _on_single_curves(runs, inputs[runs.axis], targets)
        message = "Points repeated within one curve were dropped."
    kept = content[~drop]
    return kept.index, about_rows("duplicate_dropped", message, drop.index[drop]) + about_rows(
        "duplicate_kept",
        "Rows equal to an earlier row were kept: they may be replicates, or the starting points "
        "of different runs. cleaning.duplicates: all drops them.",
        kept.index[kept.duplicated()],
        setting="cleaning: {duplicates: all}",
    )


def _on_single_curves(runs: Runs, position: pd.Series, targets: pd.DataFrame) -> pd.Series:
    """Tells which rows lie on a curve without replicates, which would differ at some point."""
    points = numbered(position, targets)[position.notna()]
    sizes = curve_sizes(runs.number, position)
    single = sizes == points.groupby(runs.number).nunique()[sizes.index]
    return runs.number.isin(sizes.index if runs.method == "run column" else sizes.index[single])


def link_repeats(runs: Runs, inputs: pd.DataFrame, targets: pd.DataFrame) -> pd.Series:
    """Gives one group to the runs that repeat a curve, by their conditions or point for point."""
    if not runs.number.duplicated().any():
        return runs.number
    conditions = inputs.drop(columns=[runs.axis] if runs.axis else [])
    alike = runs.number
    if conditions.shape[1]:
        alike = runs.number.map(numbered(typical_values(conditions, runs.number)))
    copies = _copied_curves(runs, inputs[runs.axis], targets) if runs.axis else runs.number
    return join_groups(alike, copies)


def _copied_curves(runs: Runs, position: pd.Series, targets: pd.DataFrame) -> pd.Series:
    """Groups the curves that share most of their points.

    A paper often shows its reference curve in several figures, and each gets digitised.
    """
    # Curves share their start and their plateau without being copies.
    inner = ((targets > targets.min()) & (targets < targets.max())).any(axis=1)
    point = numbered(position, targets)[inner]
    count = runs.number.max() + 1
    marks = np.ones(len(point)), (runs.number[inner], point)
    has_point = csr_array(marks, shape=(count, len(position))).sign()
    sizes, pairs = has_point.sum(axis=1), []
    for start in range(0, count, _RUNS_AT_ONCE):
        shared = (has_point[start : start + _RUNS_AT_ONCE] @ has_point.T).tocoo()
        both = np.array([shared.row + start, shared.col])
        pairs.append(
            both[:, shared.data >= np.maximum(CURVE_POINTS, 0.6 * sizes[both].min(axis=0))]
        )
    first, second = np.hstack(pairs)
    component = components(first, second, count)
    return pd.Series(component[runs.number], runs.number.index)
