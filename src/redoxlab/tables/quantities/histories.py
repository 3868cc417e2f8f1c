"""Follows each reactor of an operating log, day by day: its start-up, and its level after that."""

import math
from dataclasses import dataclass

import pandas as pd

from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.run_names import NamedRun

STARTED, _NOT_YET = 0.9, 0.75  # of the usual level
_SMOOTHED_OVER = 3  # readings


@dataclass(frozen=True)
class History:
    """Holds the readings of one reactor, by day."""

    run: NamedRun
    readings: pd.Series  # by day
    started: float  # the day on which its start-up ended, or NaN if none is seen
    changes: list[float]  # the days from which a setting was another

    @property
    def after_the_start(self) -> pd.Series:
        return self.readings[~(self.readings.index < self.started)]


def reactor_histories(table: CleanTable, named: dict[int, NamedRun]) -> dict[str, list[History]]:
    """Returns the history of each reactor, by target."""
    if table.runs.day is None:
        return {}
    rows = table.frame.dropna(subset=table.runs.day).sort_values(table.runs.day, kind="stable")
    by_reactor = dict(iter(rows.groupby(table.runs.number)))
    settings = [name for name in table.schema.named("setting") if name in table.inputs]
    found: dict[str, list[History]] = {name: [] for name in table.targets}
    for number, run in named.items():
        log = by_reactor.get(number, rows[:0]).set_index(table.runs.day)
        steps = [log[n].ffill().bfill() for n in settings if log[n].nunique() <= len(log) / 5]
        changes = sorted({day for s in steps for day in s.index[1:][s.array[1:] != s.array[:-1]]})
        for name, histories in found.items():
            if len(readings := log[name].dropna()):
                rises = table.schema[name].goal != "minimize"
                started = start_up(readings, changes) if rises else math.nan
                histories.append(History(run, readings, started, changes))
    return found


def start_up(readings: pd.Series, changes: list[float]) -> float:
    """Returns the day when a reactor reaches 90 % of its usual level, if it began well below.

    The usual level is the median of the later half, up to the first change of a setting: a new
    resistor brings another level, and no second start-up.
    """
    first = readings[readings.index < changes[0]] if changes else readings
    first = first if len(first) >= 3 * _SMOOTHED_OVER else readings
    usual = first.iloc[len(first) // 2 :].median()
    smooth = first.rolling(_SMOOTHED_OVER, center=True, min_periods=1).median()
    if not (usual > 0 and smooth.iloc[0] < _NOT_YET * usual):
        return math.nan
    return float((smooth >= STARTED * usual).idxmax())
