"""Rows and curves that appear more than once."""

from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pandas as pd

from redoxlab.findings import Finding, about_rows
from redoxlab.schema.groups import components, join_groups, numbered, typical_values
from redoxlab.schema.runs import CURVE_POINTS, Runs, curve_sizes


def without_duplicates(
    inputs: pd.DataFrame, targets: pd.DataFrame, runs: Runs, replicate: pd.Series | None, rule: str
) -> tuple[pd.Index, list[Finding]]:
    """The rows to keep."""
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
    """Rows on a curve that holds no replicates, which would differ at some point of its axis."""
    points = numbered(position, targets)[position.notna()]
    sizes = curve_sizes(runs.number, position)
    single = sizes == points.groupby(runs.number).nunique()[sizes.index]
    return runs.number.isin(sizes.index if runs.method == "run column" else sizes.index[single])


def link_repeats(runs: Runs, inputs: pd.DataFrame, targets: pd.DataFrame) -> pd.Series:
    """One group for the runs that repeat a curve: by their conditions, or point for point."""
    if not runs.number.duplicated().any():
        return runs.number
    conditions = inputs.drop(columns=[runs.axis] if runs.axis else [])
    alike = runs.number
    if conditions.shape[1]:
        alike = runs.number.map(numbered(typical_values(conditions, runs.number)))
    copies = _copied_curves(runs, inputs[runs.axis], targets) if runs.axis else runs.number
    return join_groups(alike, copies)


def _copied_curves(runs: Runs, position: pd.Series, targets: pd.DataFrame) -> pd.Series:
    """A paper often shows its reference curve in several figures, and each gets digitised."""
    # Curves share their start and their plateau without being copies.
    inner = ((targets > targets.min()) & (targets < targets.max())).any(axis=1)
    point = numbered(position, targets)[inner]
    runs_at: dict[int, set[int]] = defaultdict(set)
    for key, run in zip(point, runs.number[inner], strict=True):
        runs_at[key].add(run)
    shared = Counter(pair for found in runs_at.values() for pair in combinations(sorted(found), 2))
    sizes = point.groupby(runs.number).nunique().to_dict()
    pairs = [
        (a, b)
        for (a, b), count in shared.items()
        if count >= max(CURVE_POINTS, 0.6 * min(sizes[a], sizes[b]))
    ]
    first, second = np.array(pairs, dtype=int).reshape(-1, 2).T
    component = components(first, second, runs.number.max() + 1)
    return pd.Series(component[runs.number], runs.number.index)
