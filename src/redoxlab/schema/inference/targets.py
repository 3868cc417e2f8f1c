"""What a target measures, which way is better, and the limits of any column."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import (
    FRACTION,
    NOISE,
    NOT_NEGATIVE,
    PERCENTAGE,
    PH_SCALE,
    UNLIMITED,
    Limits,
    impossible,
)
from redoxlab.schema.columns import Column, Quantity
from redoxlab.schema.headers import Header
from redoxlab.schema.inference.goals import is_what_remains, plain_goal
from redoxlab.schema.runs import Runs, curve_sizes
from redoxlab.study import Kind, Target

KINDS: dict[Kind, Quantity] = {
    "removal": "removal",
    "power_density": "power_density",
    "voltage": "cell_voltage",
}
_AMOUNTS = ("time", "duration", "area", "volume", "dose", "concentration", "spacing", "count")
_WIDEST_CODE = 3.0  # the star points of a composite design
_CLEAR_FALL = 0.1
_GROWS = 0.3  # as a rank correlation
FEW_STARTS = 3


def describe_target(header: Header, target: Target, y: pd.Series) -> Column:
    """Its `goal` is the one that is plain from the header, whatever the study says."""
    quantity = KINDS[target.kind] if target.kind else _quantity(header)
    column = Column(header.name, "target", "the study predicts it", quantity, header.unit)
    limits = declared_limits(target)
    if limits == UNLIMITED:
        is_percent = header.dimension == "percent" and not header.says("changed", "may_pass_100")
        wholes = [FRACTION, PERCENTAGE] if quantity == "removal" else [PERCENTAGE] * is_percent
        values = y.dropna().to_numpy()
        limits = next((w for w in wholes if impossible(values, w).mean() <= NOISE), UNLIMITED)
    return replace(column, goal=plain_goal(header), declared=bool(target.kind)).within(limits)


def as_its_course_shows(
    column: Column, y: pd.Series, inputs: pd.DataFrame, runs: Runs, time: str | None
) -> Column:
    """A concentration that falls with time is what is left. So may a "removal" be that does.

    A pollutant whose amount grows with time may be a product, as ammonia is of nitrate.
    """
    if time and column.quantity == "remaining":
        tie = pd.concat([y, inputs[time]], axis=1).corr("spearman").iloc[0, 1]
        return replace(column, quantity="concentration", goal=None) if tie > _GROWS else column
    size = column.complete_removal or float(y.max())
    if time is None or not falls_with_time(y.dropna(), inputs[time], runs, size):
        return column
    if column.quantity == "concentration" and column.goal is None:
        return replace(column, quantity="remaining", goal="minimize")
    return replace(column, goal=None) if column.quantity == "removal" else column


def falls_with_time(y: pd.Series, times: pd.Series, runs: Runs, whole: float) -> bool:
    times = times[y.index]
    if runs.curves and runs.time == times.name:
        number = runs.number[y.index]
        on_curves = times[number.isin(curve_sizes(number, times).index)].dropna().sort_values()
        curves = y[on_curves.index].groupby(number)
        return bool((curves.first() - curves.last() > _CLEAR_FALL * whole).mean() > 0.5)
    start, later = y[times == 0], y[times > 0].median()
    return len(start) > FEW_STARTS and start.median() > max(whole / 2, later + _CLEAR_FALL * whole)


def declared_limits(target: Target) -> Limits:
    by_kind = PERCENTAGE if target.kind == "removal" else NOT_NEGATIVE if target.kind else UNLIMITED
    return target.range or by_kind


def input_limits(quantity: Quantity | None, values: pd.Series) -> Limits:
    """By the quantity, unless the column as a whole is on another scale, as a coded factor is."""
    known = values.dropna().to_numpy()
    is_coded = known.size == 0 or (
        known.min() < 0
        and math.isclose(-known.min(), known.max(), rel_tol=0.1)
        and known.max() <= _WIDEST_CODE
    )
    if is_coded:
        return UNLIMITED
    if quantity == "pH":
        return PH_SCALE if np.mean(impossible(known, PH_SCALE)) < 0.25 else UNLIMITED
    return NOT_NEGATIVE if quantity in _AMOUNTS and np.mean(known < 0) < 0.25 else UNLIMITED


def _quantity(header: Header) -> Quantity | None:
    if header.quantity == "potential" and header.concepts == {"potential"}:
        return "cell_voltage"
    return "remaining" if is_what_remains(header) else header.quantity
