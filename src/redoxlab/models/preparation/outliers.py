"""Finds the training rows not to learn from. Only one that is impossible leaves the scores too."""

from dataclasses import replace

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import Limits
from redoxlab.findings import Finding, about_rows, listed
from redoxlab.models.preparation.scales import Scale
from redoxlab.schema.runs import Runs
from redoxlab.study import Cleaning
from redoxlab.tables.audit.physical import SET_ASIDE, impossible_rows
from redoxlab.tables.cleaning.clean_table import CleanTable

_STILL_SCORED = ": not trained on, but still scored."
_NEIGHBOURS = 5
_BOLD_STEP = 4.0  # times the highest other setting
_TARGET_LEAP = 5.0  # times what the most similar experiments gave
DECIMAL_SHIFTS = 10.0 ** np.array([-4, -3, -2, -1, 1, 2, 3, 4])
_FEWEST_VALUES = 10
_FEWEST_FOR_LOW_SIDE = 25  # in fewer, one poor result is no surprise
_MOST_LEVELS = 12


def find_outliers(
    table: CleanTable, y: pd.Series, limits: Limits, cleaning: Cleaning
) -> list[Finding]:
    """Returns a finding for each column with outliers, judged on the rows of `y` alone."""
    inputs, runs, name = table.inputs.loc[y.index], table.runs, str(y.name)
    if cleaning.outliers == "none":
        return []
    impossible = impossible_rows(inputs, y, table.schema, runs, table.time, limits)
    findings = [replace(finding, message=finding.message + SET_ASIDE) for finding in impossible]
    unsound = [row for finding in impossible for row in finding.rows]
    for column in [*(column for _, column in inputs.select_dtypes("number").items()), y]:
        if cleaning.outliers == "three_sigma":
            far = (column - column.mean()).abs() > cleaning.sigma * column.std()
            rows, reason = (
                column.index[far].difference(unsound),
                f"lies over {cleaning.sigma:g}σ from the mean",
            )
        elif column is y:
            readings = y.drop([*unsound, *table.censored(name)], errors="ignore")
            rows, reason = _target_slips(readings, inputs, cleaning.sigma), "looks mistyped"
        else:
            possible = column.drop(unsound).dropna()
            rows, reason = _input_slips(possible, y, runs, cleaning.sigma), "looks mistyped"
        shown = listed(f"{value:g}" for value in column[rows])
        findings += about_rows(
            "outlier", f"'{column.name}' = {shown} {reason}{_STILL_SCORED}", rows, column.name
        )
    return findings


def impossible_in(table: CleanTable, y: pd.Series) -> pd.Index:
    """Returns the rows of `y` that cannot be true, judged on those rows alone."""
    inputs, limits = table.inputs.loc[y.index], table.schema[str(y.name)].limits_after(y)
    found = impossible_rows(inputs, y, table.schema, table.runs, table.time, limits)
    return y.index.intersection([row for finding in found for row in finding.rows])


def slips_in(table: CleanTable, cleaning: Cleaning) -> list[Finding]:
    """Returns the outliers of every target, judged on all rows."""
    return [slip for name in table.targets for slip in _slips_of(table, name, cleaning)]


def sound_results(table: CleanTable, cleaning: Cleaning) -> pd.DataFrame:
    """Returns the targets, each blank in the rows that are slips for it."""
    sound = table.targets.copy()
    for name in sound:
        slips = [row for slip in _slips_of(table, name, cleaning) for row in slip.rows]
        sound[name] = sound[name].mask(sound.index.isin(slips))
    return sound


def _slips_of(table: CleanTable, target: str, cleaning: Cleaning) -> list[Finding]:
    y = table.targets[target].dropna()
    return find_outliers(table, y, table.schema[target].limits_after(y), cleaning)


def sound_rows(table: CleanTable, cleaning: Cleaning) -> pd.Index:
    """Returns the rows that are no slip for any target, so that no typo gives a range or a hint."""
    return table.inputs.index.difference(
        [r for slip in slips_in(table, cleaning) for r in slip.rows]
    )


def _input_slips(column: pd.Series, y: pd.Series, runs: Runs, sigma: float) -> pd.Index:
    is_axis = column.name == runs.axis
    slips = lone_values(column, sigma, low_side=not is_axis)
    # A one-off setting, not too far out, that also gave the record result was meant.
    records = [row for row in (y.idxmax(), y.idxmin()) if (y == y[row]).sum() == 1]
    meant = column[slips.intersection(records)].abs() < _BOLD_STEP * column.drop(slips).abs().max()
    slips = slips.difference(meant.index[meant]).union(stray_signs(column, sigma))
    return (
        slips.union(_shifted_in_run(column, runs.number)) if runs.curves and not is_axis else slips
    )


def _target_slips(y: pd.Series, inputs: pd.DataFrame, sigma: float) -> pd.Index:
    """Returns the rows whose result is far from those of the most similar experiments.

    A record is approached by the experiments around it; a slip is not.
    """
    suspects = lone_values(y, sigma, low_side=True)
    numbers, labels = inputs.select_dtypes("number"), inputs.select_dtypes(exclude="number")
    slips = []
    for row in suspects:
        # Nothing vouches for the first trial of a new material, and nothing speaks against it.
        peers = y.index[(labels.loc[y.index] == labels.loc[row]).all(axis=1)].difference(suspects)
        distance = pd.Series(0.0, peers)
        for _, column in numbers.items():
            unit = pd.Series(Scale.of(column).to_unit(column), column.index)
            distance += ((unit[peers] - unit[row]) ** 2).fillna(0.0)
        around = y[distance.nsmallest(_NEIGHBOURS).index].abs()
        if abs(y[row]) > around.max() * _TARGET_LEAP or abs(y[row]) < around.min() / _TARGET_LEAP:
            slips.append(row)
    return pd.Index(slips, dtype=y.index.dtype)


def _shifted_in_run(column: pd.Series, run: pd.Series) -> pd.Index:
    """Returns the rows that are ten (a hundred, ...) times off what the rest of their run holds."""
    run = run[column.index]
    usual = column.groupby(run).transform("median")
    odd = column != usual
    steady = (odd.groupby(run).transform("sum") == 1) & (run.map(run.value_counts()) >= 3)
    ratio = (column / usual.replace(0, np.nan)).to_numpy()
    return column.index[
        odd & steady & np.isclose(ratio[:, None], DECIMAL_SHIFTS, atol=0).any(axis=1)
    ]


def lone_values(column: pd.Series, sigma: float, low_side: bool) -> pd.Index:
    """Returns the rows whose value occurs once, beyond a wide gap, over `sigma` from the rest.

    They are judged against the rest, or one slip would widen σ enough to hide another.
    """
    found = column.index[:0]
    if column.size < _FEWEST_VALUES:
        return found
    size = column.abs().sort_values(kind="stable")
    once = ~size.duplicated(keep=False)
    for count in range(min(_most_slips(column), once[::-1].cummin().sum()), 0, -1):
        top, rest = size.iloc[-count:], size.iloc[:-count]
        if all(_too_large(value, rest, sigma) for value in top):
            found, size = top.index, rest
            break
    low_side = low_side and column.size >= _FEWEST_FOR_LOW_SIDE
    most = min(_most_slips(column), once.cummin().sum()) if low_side else 0
    for count in range(most, 0, -1):
        bottom, rest = size.iloc[:count], size.iloc[count:]
        if all(_too_small(value, rest, sigma) for value in bottom):
            return found.union(bottom.index)
    return found


def stray_signs(column: pd.Series, sigma: float) -> pd.Index:
    """Returns the rows of rare negative values, far from the rest but for their sign."""
    negative, rest = column[column < 0], column[column >= 0]
    if len(rest) < _FEWEST_VALUES or len(negative) > _most_slips(column):
        return column.index[:0]
    far = negative < rest.mean() - sigma * rest.std()
    return negative.index[far & (-negative).between(rest.min(), rest.max())]


def _most_slips(column: pd.Series) -> int:
    return max(2, column.size // 50)


def _are_set_levels(values: pd.Series) -> bool:
    return bool(values.duplicated(keep=False).mean() > 0.5)


def _tried_once(values: pd.Series) -> bool:
    """Tells whether levels are often tried once, as when one factor is varied at a time."""
    counts = values.value_counts()
    return bool(len(counts) > 1 and (counts == 1).mean() >= 1 / 3)


def _too_large(value: float, rest: pd.Series, sigma: float) -> bool:
    largest = rest.iloc[-1]
    if largest == 0 or value < 2 * largest or value <= rest.mean() + sigma * rest.std():
        return False
    if _are_set_levels(rest):
        # 1000 continues the series 1, 10, 100, but not 60, 80, 100.
        levels = rest[rest > 0].unique()
        upper = levels[(len(levels) - 1) // 2 :]
        factor = 3.0 if _tried_once(rest) else 1.5
        expected = value < factor * largest * (upper[1:] / upper[:-1]).max(initial=1.0)
    else:
        # Among measured values, a long tail is no surprise on the log scale.
        logs = np.log(rest[rest > 0])
        long_tail = abs(logs.skew()) < abs(rest.skew()) and largest > 3 * rest.median()
        expected = long_tail and (
            value < 3 * largest or np.log(value) <= logs.mean() + sigma * logs.std()
        )
    return not expected and (value >= 10 * largest or _fits_when_shifted(value, rest))


def _too_small(value: float, rest: pd.Series, sigma: float) -> bool:
    # Zero is a control, and in a column that reaches towards zero a small value is ordinary.
    smallest = rest.iloc[0]
    if value == 0 or value > smallest / 3 or rest.iloc[-1] > 6 * smallest:
        return False
    if not _are_set_levels(rest) or rest.nunique() > _MOST_LEVELS:
        return value < rest.mean() - sigma * rest.std() and _fits_when_shifted(value, rest)
    if _tried_once(rest) or (value % 1 == 0 and smallest - value <= np.diff(rest).max()):
        return False  # pH 1 continues the series 3, 5, 7
    logs = np.log(rest)
    is_a_shifted_level = np.isclose(value * DECIMAL_SHIFTS[:, None], rest.unique(), atol=0).any()
    return bool(is_a_shifted_level and np.log(value) < logs.mean() - sigma * logs.std())


def _fits_when_shifted(value: float, rest: pd.Series) -> bool:
    shifted = value * DECIMAL_SHIFTS
    return bool(((shifted >= 0.9 * rest.iloc[0]) & (shifted <= 1.1 * rest.iloc[-1])).any())
