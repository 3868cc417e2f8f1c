"""Finds what a target measures, which way is better, and the limits of any column."""

import math
import re
from collections.abc import Sequence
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
from redoxlab.schema.headers import AMOUNTS, Header, read_header
from redoxlab.schema.runs import Runs, curve_sizes
from redoxlab.study import Goal, Kind, Target

KINDS: dict[Kind, Quantity] = {
    "removal": "removal",
    "remaining": "remaining",
    "power_density": "power_density",
    "voltage": "cell_voltage",
}
_AMOUNTS = ("time", "duration", "area", "volume", "dose", "concentration", "spacing", "count")
_WIDEST_CODE = 3.0  # the star points of a composite design
_CLEAR_FALL = 0.1
_GROWS = 0.3  # as a rank correlation
FEW_STARTS = 3
_CONTENTS = (*AMOUNTS, "turbidity")
_AN_AMOUNT_BY_SOMETHING = re.compile(r"[kmμµun]?(g|mol|M|ppm)\b|1/|min|h\b")
_PER_MONEY = re.compile(r".*/ ?(US)?[$€£¥]")
_OF_A_TREATMENT = ("removal", "pollution", "pollutant", "treatment", "volume", "water", "substance")


def describe_target(header: Header, target: Target, y: pd.Series) -> Column:
    """Returns a target's column, with its quantity and its limits.

    Its `goal` is the one that is plain from the header, whatever the study says.
    """
    quantity = KINDS[target.kind] if target.kind else _quantity(header)
    column = Column(header.name, "target", "the study predicts it", quantity, header.unit)
    limits = declared_limits(target)
    if limits == UNLIMITED:
        is_percent = header.dimension == "percent" and not header.says("changed", "may_pass_100")
        wholes = [FRACTION, PERCENTAGE] if quantity == "removal" else [PERCENTAGE] * is_percent
        values = y.dropna().to_numpy()
        wholes *= bool(np.mean(values < 0) < 0.25)  # or it is a z-score or a logarithm of one
        limits = next((w for w in wholes if impossible(values, w).mean() <= NOISE), UNLIMITED)
    column = replace(column, is_oxygen_demand=header.is_about("oxygen_demand"))
    return replace(column, goal=plain_goal(header), declared=bool(target.kind)).within(limits)


def as_its_course_shows(
    column: Column, y: pd.Series, inputs: pd.DataFrame, runs: Runs, time: str | None
) -> Column:
    """Corrects a target's quantity and goal by how it changes with time.

    A concentration that falls with time is what is left. So may a "removal" be that does. A
    pollutant whose amount grows with time may be a product, as ammonia is of nitrate.
    """
    if time and column.quantity == "remaining":
        tie = pd.concat([y, inputs[time]], axis=1).corr("spearman").iloc[0, 1]
        return replace(column, quantity="concentration", goal=None) if tie > _GROWS else column
    size = column.complete_removal
    if size is None:  # each curve may start from an amount of its own
        y, size = y / (y.groupby(runs.number).transform("max") if runs.curves else y.max()), 1.0
    if time is None or not falls_with_time(y.dropna(), inputs[time], runs, size):
        return column
    is_an_amount = column.quantity == "concentration" or (
        column.quantity in (None, "length") and read_header(column.name).is_about("absorbance")
    )
    if is_an_amount and column.goal is None:
        return replace(column, quantity="remaining", goal="minimize")
    return replace(column, goal=None) if column.quantity == "removal" else column


def falls_with_time(y: pd.Series, times: pd.Series, runs: Runs, whole: float) -> bool:
    times = times[y.index]
    if runs.curves and runs.time == times.name:
        number = runs.number[y.index]
        on_curves = times[number.isin(curve_sizes(number, times).index)].dropna().sort_values()
        curves = y[on_curves.index].groupby(number)
        fall = (curves.first() - curves.last()) / (_CLEAR_FALL * whole)
        # Controls stay flat, and may be half of a small study.
        return bool((fall > 1).mean() > max((fall < -1).mean(), 0.3))
    start, later = y[times == 0], y[times > 0].median()
    return len(start) > FEW_STARTS and start.median() > max(whole / 2, later + _CLEAR_FALL * whole)


def dark_start(times: pd.Series, removed: pd.Series | None, run: pd.Series) -> float | None:
    """Returns the earliest time of a period before time zero, as of adsorption in the dark.

    A stray minus sign is none: that sample shows more removed than later ones do.
    """
    before = times[times < 0]
    is_habit = run[before.index].nunique() >= min(2, run.nunique())
    if removed is not None:
        later = run[before.index].map(removed[times >= 0].groupby(run).min())
        slack = NOISE * (removed.max() - removed.min())
        before = before[~(removed[before.index] > later + slack)]
    is_habit |= removed is not None and bool(run[before.index].isin(run[times == 0]).any())
    return float(before.min()) if is_habit and len(before) else None


def declared_limits(target: Target) -> Limits:
    by_kind = PERCENTAGE if target.kind == "removal" else NOT_NEGATIVE if target.kind else UNLIMITED
    return target.range or by_kind


def limits_by_header(name: str, ends: Sequence[float]) -> Limits:
    """Returns what is possible for a factor that a study gives these ends, before any table."""
    quantity = read_header(name).quantity
    if min(ends) == -max(ends) >= -_WIDEST_CODE:
        return UNLIMITED
    return PH_SCALE if quantity == "pH" else NOT_NEGATIVE if quantity in _AMOUNTS else UNLIMITED


def input_limits(quantity: Quantity | None, values: pd.Series) -> Limits:
    """Returns the limits of an input, by its quantity.

    It has none if the column as a whole is on another scale, as a coded factor is.
    """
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


def plain_goal(header: Header) -> Goal | None:
    """Returns which way a result is better, where its header leaves no doubt.

    A word that we do not know may turn the meaning round, as "destroyed" does that of "COD". So it
    is allowed only where it can be nothing but the name of a substance.
    """
    if header.says("changed", "reversed", "error", "supplied") or header.quantity == "duration":
        return None
    goes_up, goes_down = _is_gained(header), _is_spent(header) or is_what_remains(header)
    if goes_up != goes_down:
        return "maximize" if goes_up else "minimize"
    if header.says("voltage", "open_circuit") and not header.says("removal", "hindrance"):
        return "none"  # a cell's voltage peaks at open circuit, where it delivers no power
    return None


def is_what_remains(header: Header) -> bool:
    says, is_an_amount = header.says, header.dimension in _CONTENTS
    if says(
        "changed", "error", "removal", "reduction", "produced", "reagent", "reading", "capacity"
    ):
        return False
    if says("consumption") or header.quantity not in (None, "concentration", "turbidity"):
        return False
    if says("remaining") and (is_an_amount or says("concentration") or header.is_a_ratio):
        return True
    if header.unknown:
        return False
    if says("remaining"):
        return True
    others = header.concepts - {"final", "concentration", *_OF_A_TREATMENT}
    is_bare = header.unit is None and "/" not in header.name and not others  # BOD/COD is a ratio
    names_it = says("pollution", "pollutant") or header.dimension == "turbidity"
    return (is_an_amount or is_bare) and (
        names_it or (says("final") and header.quantity is not None)
    )


def _is_gained(header: Header) -> bool:
    says, quantity = header.says, header.quantity
    if header.dimension == "per_energy" or (
        says("removal") and _PER_MONEY.match(header.unit or "")
    ):
        return True
    if quantity == "energy":
        return says("produced") and not says("consumption")
    if quantity == "cost" or says("consumption", "hindrance"):
        return False
    if quantity in ("power", "power_density"):
        return not says("removal") and (says("power_density") or not header.unknown)
    if says("removal"):
        is_another = says("material", "voltage", "capacity", "current", "produced", "remaining")
        is_an_amount = not says("final") and _AN_AMOUNT_BY_SOMETHING.match(header.unit or "")
        return not is_another and bool(
            quantity in ("removal", "uptake", "rate_constant") or is_an_amount
        )
    is_wanted = quantity in ("removal", "uptake", "rate_constant") or says(
        "yield", "efficiency", "of_electrons", "log_removal"
    )
    return is_wanted and not says("waste")


def _is_spent(header: Header) -> bool:
    says, quantity = header.says, header.quantity
    if says("efficiency", "reduction") or _PER_MONEY.match(header.unit or ""):
        return False
    if says("waste"):
        return not (
            header.unknown
            or header.dimension == "percent"
            or says("removal", "resistance", "potential")
        )
    if says("consumption"):
        return header.dimension != "percent" and not (
            says("pollution", "reagent") and quantity != "energy"
        )
    if quantity == "energy":
        is_plain = not header.unknown and header.concepts <= {"energy", *_OF_A_TREATMENT}
        return is_plain and (says("removal") or "kWh" in (header.unit or ""))
    resists = says("hindrance") or (quantity == "load" and not (says("load") or header.unknown))
    return quantity == "cost" or (resists and not says("removal"))
