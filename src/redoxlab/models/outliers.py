"""Which training rows not to learn from. No rule here takes a row out of a score."""

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import Limits, impossible, input_limits
from redoxlab.models.scales import Scale
from redoxlab.study import Cleaning
from redoxlab.tables.findings import Finding, about_rows
from redoxlab.tables.runs import Runs

_SHIFTS = 10.0 ** np.array([-4, -3, -2, -1, 1, 2, 3, 4])
_FEWEST_VALUES = 10
_NEIGHBOURS = 5
_TARGET_LEAP = 5.0  # times what the most similar experiments gave


def find_outliers(
    inputs: pd.DataFrame, y: pd.Series, runs: Runs, limits: Limits, cleaning: Cleaning
) -> list[Finding]:
    """One finding for each column with outliers, judged on these rows alone."""
    if cleaning.outliers == "none":
        return []
    columns = [*(column for _, column in inputs.select_dtypes("number").items()), y]
    findings = []
    for column in columns:
        if cleaning.outliers == "three_sigma":
            far = (column - column.mean()).abs() > cleaning.sigma * column.std()
            reasons = {f"lies over {cleaning.sigma:g}σ from the mean": column.index[far]}
        else:
            own_limits = limits if column is y else input_limits(str(column.name))
            beyond = impossible(column.to_numpy(), own_limits)
            possible = column[~beyond].dropna()
            slips = (
                _target_slips(possible, inputs, cleaning.sigma)
                if column is y
                else _input_slips(possible, y, runs, cleaning.sigma)
            )
            reasons = {"is physically impossible": column.index[beyond], "looks mistyped": slips}
            if column is y and runs.time:
                reasons["cannot be at time zero"] = _instant_removals(y, inputs[runs.time], limits)
        for reason, rows in reasons.items():
            values = list(dict.fromkeys(f"{value:g}" for value in column[rows]))
            shown = ", ".join(values[:4]) + (", ..." if len(values) > 4 else "")
            message = f"'{column.name}' = {shown} {reason}: not trained on, but still scored."
            findings += about_rows("outlier", message, rows)
    return findings


def _instant_removals(y: pd.Series, time: pd.Series, limits: Limits) -> pd.Index:
    """Over half of the possible result at time zero, in a table whose curves start from nothing."""
    share = (y[time == 0] - limits[0]) / (limits[1] - limits[0])
    starts_from_nothing = np.isfinite(limits).all() and (share < 0.05).mean() > 0.5
    return share.index[(share > 0.5) & starts_from_nothing]


def _input_slips(column: pd.Series, y: pd.Series, runs: Runs, sigma: float) -> pd.Index:
    # A one-off setting that also gave the record result was meant.
    records = [row for row in (y.idxmax(), y.idxmin()) if (y == y[row]).sum() == 1]
    is_axis = column.name == runs.axis
    lone = _lone_values(column, sigma, low_side=not is_axis).difference(records)
    return lone if is_axis or not runs.curves else lone.union(_shifted_in_run(column, runs.number))


def _target_slips(y: pd.Series, inputs: pd.DataFrame, sigma: float) -> pd.Index:
    """A record is approached by the experiments around it; a slip is not."""
    suspects = _lone_values(y, sigma, low_side=True)
    slips = []
    for row in suspects:
        distance = pd.Series(0.0, inputs.index)
        for _, column in inputs.items():
            if pd.api.types.is_float_dtype(column):
                unit = pd.Series(Scale.of(column).to_unit(column), column.index)
                distance += ((unit - unit[row]) ** 2).fillna(0.0)
            else:
                distance += column != column[row]
        around = y[distance[y.index.difference(suspects)].nsmallest(_NEIGHBOURS).index].abs()
        if not around.min() / _TARGET_LEAP < abs(y[row]) < around.max() * _TARGET_LEAP:
            slips.append(row)
    return pd.Index(slips, dtype=y.index.dtype)


def _shifted_in_run(column: pd.Series, run: pd.Series) -> pd.Index:
    """A cell that is ten (a hundred, ...) times off the value which the rest of its run holds."""
    run = run[column.index]
    usual = column.groupby(run).transform("median")
    odd = column != usual
    steady = (odd.groupby(run).transform("sum") == 1) & (run.map(run.value_counts()) >= 3)
    ratio = (column / usual.replace(0, np.nan)).to_numpy()
    return column.index[odd & steady & np.isclose(ratio[:, None], _SHIFTS, atol=0).any(axis=1)]


def _lone_values(column: pd.Series, sigma: float, low_side: bool) -> pd.Index:
    """Values that occur once, beyond a wide gap, over `sigma` from the rest.

    They are judged against the rest, or one slip would widen σ enough to hide another.
    """
    if column.size < _FEWEST_VALUES:
        return column.index[:0]
    size = column.abs().sort_values(kind="stable")
    once = ~size.duplicated(keep=False)
    most = max(2, size.size // 50)
    found = column.index[:0]
    for count in range(most, 0, -1):
        top, rest = size.iloc[-count:], size.iloc[:-count]
        if once[top.index].all() and all(_too_large(value, rest, sigma) for value in top):
            found, size = top.index, rest
            break
    for count in range(most if low_side else 0, 0, -1):
        bottom, rest = size.iloc[:count], size.iloc[count:]
        if once[bottom.index].all() and all(_too_small(value, rest, sigma) for value in bottom):
            return found.union(bottom.index)
    return found


def _too_large(value: float, rest: pd.Series, sigma: float) -> bool:
    largest = rest.iloc[-1]
    if largest == 0 or value < 2 * largest or value <= rest.mean() + sigma * rest.std():
        return False
    levels = rest[rest > 0].unique()
    if rest.duplicated(keep=False).mean() > 0.5:
        # Set levels: 1000 continues the series 1, 10, 100, but not 60, 80, 100.
        upper = levels[(len(levels) - 1) // 2 :]
        expected = value < 1.5 * largest * (upper[1:] / upper[:-1]).max(initial=1.0)
    else:
        # Measured values: a long tail is no surprise on the log scale.
        logs = np.log(rest[rest > 0])
        long_tail = abs(logs.skew()) < abs(rest.skew()) and largest > 3 * rest.median()
        expected = long_tail and (
            value < 3 * largest or np.log(value) <= logs.mean() + sigma * logs.std()
        )
    return not expected and (value >= 10 * largest or _fits_when_shifted(value, rest))


def _too_small(value: float, rest: pd.Series, sigma: float) -> bool:
    # Zero is a control, and in a column that reaches towards zero a small value is ordinary.
    smallest = rest.iloc[0]
    if value == 0 or value > smallest / 2 or rest.iloc[-1] > 6 * smallest:
        return False
    if value % 1 == 0 and smallest - value <= np.diff(rest).max():
        return False  # pH 1 continues the series 3, 5, 7
    logs = np.log(rest)
    return np.log(value) < logs.mean() - sigma * logs.std() and _fits_when_shifted(value, rest)


def _fits_when_shifted(value: float, rest: pd.Series) -> bool:
    shifted = value * _SHIFTS
    return bool(((shifted >= 0.9 * rest.iloc[0]) & (shifted <= 1.1 * rest.iloc[-1])).any())
