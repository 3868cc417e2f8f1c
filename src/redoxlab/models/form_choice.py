"""Which forms make sense for a target. Cross-validation then chooses among them."""

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import reads_like_removal
from redoxlab.errors import StudyError
from redoxlab.models.forms import KINETIC_FORMS, Clock, Form, log_scales
from redoxlab.models.recipe import TrainingSet
from redoxlab.study import FormName
from redoxlab.tables.cleaning import CleanTable
from redoxlab.tables.findings import Finding, about_rows
from redoxlab.tables.runs import reads_like_current, reads_like_time

_NOTHING = 0.05  # of complete removal: a reading at time zero up to this is noise
_MOST_LATE_STARTS = 0.1  # of the rows at time zero


def forms_for(
    table: CleanTable, training: TrainingSet, asked: list[FormName]
) -> tuple[list[Form], list[Finding]]:
    numbers = training.inputs.select_dtypes("number")
    time = table.runs.time or _only([name for name in numbers if reads_like_time(name)])
    time = time if time in numbers else None
    current = _only([name for name in numbers if reads_like_current(name) and name != time])
    clock, findings = None, list[Finding]()
    if time and set(asked) & set(KINETIC_FORMS):
        clock, findings = _find_clock(table, training, time)
    possible = {"plain": Form("plain", clock)}
    if log_scales(numbers):
        possible["log_inputs"] = Form("log_inputs", clock)
    if time and current:
        possible["charge"] = Form("charge", clock, (current, time))
    if clock:
        possible |= {name: Form(name, clock) for name in KINETIC_FORMS}
    forms = [form for name, form in possible.items() if name in asked]
    if not forms:
        raise StudyError(
            f"modelling.forms: none of {', '.join(asked)} suits '{training.y.name}'. "
            f"Add one of: {', '.join(possible)}."
        )
    return forms, findings


def complete_removal(table: CleanTable, training: TrainingSet) -> float | None:
    """The value of complete removal, or None for a target that is no removal."""
    name = str(training.y.name)
    low, high = training.limits
    is_removal = table.target_settings[name].kind == "removal" or reads_like_removal(name)
    if is_removal and low == 0 and high <= 100:
        return 100.0 if high > 1 else 1.0
    return None


def _find_clock(
    table: CleanTable, training: TrainingSet, time: str
) -> tuple[Clock | None, list[Finding]]:
    complete = complete_removal(table, training)
    if complete is None:
        return None, []
    y, times = training.y, training.inputs[time]
    at_zero = y[times == 0]
    late_starts = at_zero.index[at_zero > _NOTHING * complete]
    if (times < 0).any():
        reason, rows = "some times are negative", times.index[times < 0]
    elif len(late_starts) > _MOST_LATE_STARTS * len(at_zero):
        reason, rows = "removal is under way at time zero", late_starts
    else:
        # A reactor's days in service are a time too, but removal does not grow along them.
        grows = np.cov(times.rank(), y.rank())[0, 1] > 0
        return Clock(time, complete) if grows and _has_spread(times) else None, []
    message = f"'{y.name}' was not modelled in kinetic form, nor held to 0 at time zero: {reason}."
    return None, about_rows("no_kinetic_form", message, rows)


def _has_spread(times: pd.Series) -> bool:
    return times[times > 0].nunique() > 1


def _only(names: list[str]) -> str | None:
    return names[0] if len(names) == 1 else None
