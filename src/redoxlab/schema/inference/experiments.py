"""Finds the runs that the columns of a survey show, and the time along which they are sampled."""

from dataclasses import replace

import pandas as pd

from redoxlab.designs.kinds import SURFACES
from redoxlab.designs.recognition.recognise import recognise
from redoxlab.schema.columns import Column
from redoxlab.schema.groups import numbered
from redoxlab.schema.inference.electrical import CURRENTS
from redoxlab.schema.inference.inputs import treatment_time
from redoxlab.schema.inference.logs import reactors_of
from redoxlab.schema.inference.survey import Survey
from redoxlab.schema.runs import (
    CURVE_POINTS,
    Runs,
    curve_sizes,
    find_runs,
    share_on_curves,
    without_curves,
)


def runs_in(survey: Survey) -> Runs:
    """Returns the runs among the columns that may still be conditions."""
    key = tuple(survey.values), survey.first("run"), survey.first("source"), survey.day
    if not isinstance(runs := survey.found_runs.get(key), Runs):
        runs = survey.found_runs[key] = _runs(survey)
    return runs


def _runs(survey: Survey) -> Runs:
    table, axis = survey.table, survey.axis
    names = survey.first("run"), survey.first("source")
    run, source = (table.filled_down(name) if name else None for name in names)
    if day := survey.day:
        whole = replace(survey, values=survey.values.assign(**table.values[[day]]))
        return Runs(reactors_of(whole, run, day), "log", None, curves=False, day=day)
    runs = find_runs(survey.values, [axis] if axis else _likely_axes(survey), run, source)
    is_guessed = runs.curves and runs.method != "run column"
    if is_guessed and _is_a_factor(
        str(runs.axis), survey.values, table.design_kind, not table.is_by_rows
    ):
        runs = without_curves(survey.values, run is not None)
    time = survey.declared.first("time")
    if runs.axis and not axis:
        found = time_of(survey, runs)
        time = runs.axis if found and (found.name, found.role) == (runs.axis, "time") else None
    return replace(runs, axis=runs.axis or axis, time=time if time == (runs.axis or axis) else None)


def time_of(survey: Survey, runs: Runs) -> Column | None:
    """Returns the treatment's time. One that never varies counts too, since it gives the charge."""
    numbers = survey.table.values.select_dtypes("number").drop(columns=survey.day or [])
    left_out = {
        n for n, verdict in survey.verdicts.items() if verdict.role not in ("observed", "property")
    }
    names = [name for name in numbers if name not in left_out or numbers[name].nunique() == 1]
    return treatment_time(survey, names, sampled_along(survey, runs))


def sampled_along(survey: Survey, runs: Runs) -> str | None:
    """Returns the axis of the curves. Among random settings a few rows line up by chance."""
    if runs.curves and share_on_curves(runs.number, survey.table.values[runs.axis]) > 0.5:
        return runs.axis
    return None


def _likely_axes(survey: Survey) -> list[str]:
    """Returns the times and, for a cell's output, what a polarisation curve is swept along."""
    times = filter(survey.may_be_the_time, survey.numbers)
    axes = sorted(times, key=lambda name: not survey.headers[name].is_a_sure_time)
    if survey.predicts("power", "power_density", "cell_voltage"):
        axes += survey.measuring(*CURRENTS) + survey.measuring("load")
    if survey.predicts("power", "power_density", *CURRENTS):
        axes += survey.measuring("load", "cell_voltage")
    return list(dict.fromkeys(axes))


def _is_a_factor(axis: str, rows: pd.DataFrame, stated: pd.Series | None, doubted: bool) -> bool:
    """Tells whether rows that line up along the axis are separate runs of a design.

    Three times at every setting may be either. With `doubted`, their order decides.
    """
    position, others = rows[axis], rows.drop(columns=axis)
    if others.shape[1] == 0:
        return False
    setting = numbered(others)
    sizes = curve_sizes(setting, position)
    long = sizes.index if position.min() == 0 else sizes.index[sizes > CURVE_POINTS]
    if setting.isin(long).mean() > 0.5 or not (design := recognise(rows, stated)):
        return False
    in_turn = (setting == setting.shift()) & (position > position.shift())
    is_classical = design.kind in SURFACES
    return is_classical or not (doubted and in_turn.mean() > 0.6)
