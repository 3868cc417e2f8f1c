"""Rows that cannot be true, and targets that do not behave as their `kind` says."""

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import Limits, declared_limits, impossible, input_limits
from redoxlab.errors import StudyError
from redoxlab.study import Target
from redoxlab.tables.findings import Finding, about_rows, listed
from redoxlab.tables.runs import Runs, curve_sizes, time_of

NOT_TRAINED_ON = ": not trained on, but still scored."
_LARGE_AT_ONCE = 0.25  # of the full result
_FEW_STARTS = 3
_CLEAR_FALL = 0.1


def impossible_rows(
    inputs: pd.DataFrame, y: pd.Series, runs: Runs, limits: Limits, is_removal: bool
) -> list[Finding]:
    """One finding for each column and reason. `y` has no blanks."""
    time = time_of(inputs, runs)
    cases = []
    for name, column in inputs.select_dtypes("number").items():
        # A measured result may stray past a limit by its noise, but a setting may not.
        low, high = input_limits(str(name), column.to_numpy(), is_time=name == time)
        beyond = (column < low) | (column > high)
        cases.append((column[beyond], "is physically impossible"))
    beyond = impossible(y.to_numpy(), limits)
    cases.append((y[beyond], "is physically impossible"))
    if time and np.isfinite(limits).all():
        starts = y[(inputs[time] == 0) & ~beyond]
        share = (starts - limits[0]) / (limits[1] - limits[0])
        is_rare = is_removal and not runs.curves and len(starts) <= _FEW_STARTS
        starts_from_nothing = is_rare or (share < 0.05).mean() > 0.5
        cases.append(
            (starts[(share > _LARGE_AT_ONCE) & starts_from_nothing], "cannot be at time zero")
        )
    return [
        finding
        for values, reason in cases
        for finding in about_rows(
            "impossible",
            f"'{values.name}' = {listed(f'{v:g}' for v in values)} {reason}",
            values.index,
        )
    ]


def check_course(inputs: pd.DataFrame, y: pd.Series, target: Target, runs: Runs) -> None:
    """A removal that falls with time throughout the table is what is left, under a wrong name."""
    time = time_of(inputs, runs)
    if target.kind != "removal" or time is None:
        return
    complete, times = declared_limits(target)[1], inputs.loc[y.index, time]
    if runs.curves and runs.time == time:
        number = runs.number[y.index]
        on_curves = times[number.isin(curve_sizes(number, times).index)].dropna().sort_values()
        curves = y[on_curves.index].groupby(number)
        falls = (curves.first() - curves.last() > _CLEAR_FALL * complete).mean() > 0.5
    else:
        start, later = y[times == 0], y[times > 0].median()
        falls = len(start) > _FEW_STARTS and start.median() > max(
            0.5 * complete, later + _CLEAR_FALL * complete
        )
    if falls:
        raise StudyError(
            f"targets.{y.name}.kind: a removal grows with time, but this column falls along "
            f"'{time}', as C/C0 does. If it is what is left, or a removal that fades as a reactor "
            f"ages, replace kind with range: [0, {complete:g}] and give its goal."
        )
