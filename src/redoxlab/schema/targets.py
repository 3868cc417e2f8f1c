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
from redoxlab.schema.runs import Runs, curve_sizes
from redoxlab.study import Goal, Kind, Target

KINDS: dict[Kind, Quantity] = {
    "removal": "removal",
    "power_density": "power_density",
    "voltage": "cell_voltage",
}
_AMOUNTS = ("time", "duration", "area", "volume", "dose", "concentration", "spacing", "count")
_WIDEST_CODE = 3.0  # the star points of a composite design
_CLEAR_FALL = 0.1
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
    """A concentration that falls with time is what is left. So may a "removal" be that does."""
    size = column.complete_removal or float(y.max())
    if time is None or not falls_with_time(y.dropna(), inputs[time], runs, size):
        return column
    if column.quantity == "concentration":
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


def plain_goal(header: Header) -> Goal | None:
    """Removal, yield and power go up. What remains, costs or resists goes down."""
    says, quantity = header.says, _quantity(header)
    gains = says("efficiency", "yield", "of_electrons")
    if says("changed", "reversed", "error") or quantity == "duration":
        return None
    if says("waste") and quantity != "removal":
        return None if says("removal", "reduction", "resistance", "efficiency") else "minimize"
    if header.dimension == "per_energy":
        return "maximize"
    if quantity == "cost" or says("consumption"):
        return None if gains or says("reduction") else "minimize"
    if says("hindrance") or (quantity == "load" and not says("load")):
        return None if gains or says("reduction", "removal") else "minimize"
    if quantity == "energy":
        is_spent = says("removal") or "kWh" in (header.unit or "")
        return "maximize" if gains or says("produced") else "minimize" if is_spent else None
    if quantity in ("removal", "uptake", "rate_constant") or gains:
        return "maximize"
    if says("removal"):
        of_a_cell = says("voltage", "power", "power_density", "capacity", "current")
        return None if of_a_cell or says("final", "remaining") else "maximize"
    if quantity == "power_density" or (quantity == "power" and not header.unknown):
        return "maximize"
    if says("voltage", "open_circuit"):
        return "none"  # a cell's voltage peaks at open circuit, where it delivers no power
    return "minimize" if quantity == "remaining" else None


def _quantity(header: Header) -> Quantity | None:
    quantity, says = header.quantity, header.says
    if quantity == "potential" and header.says("potential") and header.concepts == {"potential"}:
        return "cell_voltage"
    if quantity not in (None, "concentration", "turbidity"):
        return quantity
    if says("changed", "error", "removal", "reduction", "produced", "reagent", "reading"):
        return quantity
    is_left = says("pollution", "pollutant") or quantity == "turbidity"
    is_left |= says("remaining") and (quantity is not None or header.dimension == "percent")
    is_left |= says("final") and quantity is not None and not header.unknown
    return "remaining" if is_left else quantity
