"""Finds which forms make sense for a target. Cross-validation then chooses among them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from redoxlab.chemistry.kinetics import log_decay
from redoxlab.errors import StudyError
from redoxlab.findings import Finding
from redoxlab.models.preparation.forms import KINETIC_FORMS, Clock, Form, log_scales
from redoxlab.models.preparation.growth import grows
from redoxlab.models.training import TrainingSet
from redoxlab.models.validation.starts import MOST_EXCEPTIONS, NOISE
from redoxlab.study import FormName
from redoxlab.tables.cleaning.clean_table import CleanTable


def forms_for(
    table: CleanTable, training: TrainingSet, asked: list[FormName]
) -> tuple[list[Form], list[Finding]]:
    numbers = training.inputs.select_dtypes("number")
    time, current = table.time, table.schema.current
    clock, for_all, findings = None, None, list[Finding]()
    if time and (complete := training.complete) and set(asked) & set(KINETIC_FORMS):
        # In a design, time is a factor like any other, and only a kinetic form may assume more.
        is_shown = (table.runs.curves and table.runs.time == time) or (numbers[time] == 0).any()
        clock, findings = _clock(table, training, time, complete)
        for_all = clock if is_shown and clock and not clock.origin else None
    possible = {"plain": Form("plain", for_all)}
    if log_scales(numbers):
        possible["log_inputs"] = Form("log_inputs", for_all)
    if time and current and current in numbers:
        possible["charge"] = Form("charge", for_all, (current, time))
    if clock:
        possible |= {name: Form(name, clock) for name in KINETIC_FORMS}
    forms = [replace(form, neutral=True) for name, form in possible.items() if name in asked]
    if not forms:
        raise StudyError(
            f"modelling.forms: none of {', '.join(asked)} suits '{training.y.name}'. "
            f"Add one of: {', '.join(possible)}."
        )
    return forms, findings


def _clock(
    table: CleanTable, training: TrainingSet, time: str, complete: float
) -> tuple[Clock | None, list[Finding]]:
    """Returns when the removal starts, or else why it is none that grows along this time."""
    y, times = training.y, training.inputs[time]
    on_curves = table.runs.curves and table.runs.time == time
    at_zero = y[times == 0]
    late_starts = at_zero.index[at_zero > NOISE * complete]
    begins_early = (times < 0).any() or len(late_starts) > MOST_EXCEPTIONS * len(at_zero)
    if not grows(y, times, table.runs.number if on_curves else None):
        reason, rows = f"it does not grow along '{time}'", times.index[:0]
    elif not begins_early:
        return Clock(time, complete), []
    elif on_curves and (clock := _after_the_dark(y, times, complete)):
        return clock, []
    else:
        reason, rows = (
            "removal is under way at time zero",
            late_starts.union(times.index[times < 0]),
        )
    message = f"'{y.name}' was not modelled in kinetic form, nor held to 0 at time zero: {reason}."
    return None, [
        Finding("no_kinetic_form", message, tuple(sorted(map(int, rows))), (str(y.name),))
    ]


def _after_the_dark(y: pd.Series, times: pd.Series, complete: float) -> Clock | None:
    """Returns the clock of curves with a dark period, or None if they do not rise after it.

    What is gone by time zero counts as the time that the usual run would take for it.
    """
    decays, first = np.exp(log_decay(y / complete)), times.min()
    by_zero = decays[times == times[times <= 0].max()].median()
    rate = ((decays - by_zero) / times)[times > 0].median()
    if not rate > 0:
        return None
    head_start = float(f"{by_zero / rate:.3g}")
    starts_from_nothing = first < 0 and y[times == first].median() <= NOISE * complete
    origin = float(first if starts_from_nothing else first - head_start)
    return Clock(str(times.name), complete, origin, head_start)
