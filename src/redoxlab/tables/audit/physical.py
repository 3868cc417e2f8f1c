"""Finds rows that cannot be true, and targets that do not behave as their `kind` says."""

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import Limits, impossible
from redoxlab.errors import WrongKind
from redoxlab.findings import Finding, about_rows, listed
from redoxlab.schema.columns import Schema
from redoxlab.schema.inference.targets import FEW_STARTS, falls_with_time
from redoxlab.schema.runs import Runs

SET_ASIDE = ": not trained on, and scored apart from the rest."
_LARGE_AT_ONCE = 0.25  # of the full result


def impossible_rows(
    inputs: pd.DataFrame, y: pd.Series, schema: Schema, runs: Runs, time: str | None, limits: Limits
) -> list[Finding]:
    """Reports the rows that cannot be true, by column and reason. `y` has no blanks."""
    cases = []
    for name, column in inputs.select_dtypes("number").items():
        # A measured result may stray past a limit by its noise, but a setting may not.
        low, high = schema[name].limits
        beyond = (column < low) | (column > high)
        cases.append((column[beyond], "is physically impossible"))
    beyond = impossible(y.to_numpy(), limits)
    cases.append((y[beyond], "is physically impossible"))
    if time and np.isfinite(limits).all():
        is_dark = inputs[time].between(schema[time].limits[0], 0, "left")
        after_the_dark = is_dark.groupby(runs.number).transform("any")
        starts = y[(inputs[time] == 0) & ~beyond & ~after_the_dark]
        share = (starts - limits[0]) / (limits[1] - limits[0])
        is_removal = schema[str(y.name)].complete_removal is not None
        is_rare = is_removal and not runs.curves and len(starts) <= FEW_STARTS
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
            values.name,
        )
    ]


def check_course(y: pd.Series, times: pd.Series, runs: Runs, complete: float) -> None:
    """Raises an error for a removal that falls with time throughout the table.

    Such a column is what is left, under a wrong name.
    """
    if falls_with_time(y, times, runs, complete):
        raise WrongKind(
            str(y.name),
            f"a removal grows with time, but this column falls along '{times.name}', as C/C0 does. "
            "If it is what is left, write kind: remaining and goal: minimize. If it is a removal "
            "that fades as a reactor ages, replace kind with "
            f"range: [0, {complete:g}] and give its goal.",
        )
