"""Finds the ranges of numbers that depend on other inputs.

Another pollutant's six-day run is no evidence for this one, the dose of one oxidant none for
another's, and a cell with little fuel never gives the current of one with much.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from redoxlab.models.preparation.axes import Axes
from redoxlab.schema.columns import conditions_text
from redoxlab.schema.reagents import reagents_of_doses
from redoxlab.tables.cleaning.clean_table import CleanTable

_SLACK = 0.05  # of each end, since a current that follows from its density is rounded
_AS_NEAR = 2  # times the distance to the nearest curve
_ELECTRICAL = ("current", "current_density", "cell_voltage", "load", "charge", "energy")


class RangesByLabel:
    """Holds the lowest and highest of some numbers, among the rows that share some labels."""

    def __init__(self, labels: pd.DataFrame, numbers: pd.DataFrame) -> None:
        self.keys, self.names = list(labels), list(numbers)
        self._known = {key: n for n, key in enumerate(dict.fromkeys(self._labels_of(labels)))}
        groups = numbers.groupby(self.cases(labels))
        self._ends = groups.min().to_numpy(float), groups.max().to_numpy(float)
        self._of_all = numbers.min().to_numpy(float), numbers.max().to_numpy(float)

    def cases(self, rows: pd.DataFrame) -> np.ndarray:
        """Numbers each row's labels, and gives -1 to those that were never measured."""
        return np.array([self._known.get(key, -1) for key in self._labels_of(rows)], int)

    def ends(self, rows: pd.DataFrame, or_of_all: bool = False) -> list[np.ndarray]:
        """Returns the lows and the highs by (row, number). New labels have none, or all rows'."""
        cases = self.cases(rows)
        found = [np.where(cases[:, None] < 0, np.nan, ends[cases]) for ends in self._ends]
        others = self._of_all if or_of_all else (np.nan, np.nan)
        return [np.where(np.isnan(a), b, a) for a, b in zip(found, others, strict=True)]

    def reason(self, keys: dict[str, object], low: float, high: float) -> str:
        span = " to ".join(dict.fromkeys(f"{end:g}" for end in (low, high)))
        return f"{conditions_text(keys)} was measured only at {span}"

    def _labels_of(self, rows: pd.DataFrame) -> list[tuple[str, ...]]:
        columns = [rows[key].tolist() for key in self.keys]
        return list(zip(*columns, strict=True)) if columns else [()] * len(rows)


class RangesOfACase(RangesByLabel):
    """Holds a pollutant's ranges, which say nothing of it with a material that it never had."""

    def __init__(self, table: CleanTable, measured: pd.DataFrame, numbers: pd.DataFrame) -> None:
        subject = subject_of(table)
        super().__init__(measured[subject], numbers)
        cases = pd.Series(self.cases(measured), measured.index)
        materials = [name for name in table.labels_to_choose if subject and name not in subject]
        self._had = {name: set(zip(cases, measured[name], strict=True)) for name in materials}

    def _are_strangers(self, rows: pd.DataFrame) -> np.ndarray:
        """Tells which rows have a label that their pollutant was never run with."""
        cases, is_strange = self.cases(rows).tolist(), np.zeros(len(rows), bool)
        for name, had in self._had.items():
            is_strange |= [pair not in had for pair in zip(cases, rows[name].tolist(), strict=True)]
        return is_strange

    def ends_for(self, rows: pd.DataFrame, values: np.ndarray) -> list[np.ndarray]:
        """Returns the ends that count for these `values`: for a stranger, those of all rows."""
        low, high = ends = self.ends(rows, or_of_all=True)
        outside = np.flatnonzero(((values < low) | (values > high)).any(axis=1))
        if outside.size:
            strangers = outside[self._are_strangers(rows.iloc[outside])]
            low[strangers], high[strangers] = self._of_all
        return ends


class CellCurrents:
    """Holds the currents that a fuel cell gave. Between its curves, the weakest near one counts."""

    def __init__(self, conditions: pd.DataFrame, currents: pd.Series) -> None:
        self.keys, self.names = list(conditions), [str(currents.name)]
        self._axes = Axes.over(conditions)
        self._points, curve = np.unique(self._axes.points(conditions), axis=0, return_inverse=True)
        self._low, self._high = currents.min(), currents.max()
        self._sign = -1 if -self._low > self._high else 1
        self._most = (self._sign * currents).groupby(curve).max().to_numpy()

    def ends(self, rows: pd.DataFrame) -> list[np.ndarray]:
        gaps = cdist(self._axes.points(rows), self._points)
        is_near = gaps <= _AS_NEAR * gaps.min(axis=1, keepdims=True)
        most = self._sign * np.where(is_near, self._most, np.inf).min(axis=1, keepdims=True)
        least = np.full(most.shape, self._low if self._sign > 0 else self._high)
        return [least, most][:: self._sign]

    def reason(self, keys: dict[str, object], low: float, high: float) -> str:
        return f"the nearest curves end at {high if self._sign > 0 else low:g}"


Ranges = RangesByLabel | CellCurrents


def subject_of(table: CleanTable) -> list[str]:
    """Returns the columns that name the pollutant or the water."""
    return [name for name in table.as_inferred("context") if not table.schema[name].numeric]


@dataclass(frozen=True)
class DependentRanges:
    """Holds the range that a number was measured over beside each value of another input."""

    of_the_pollutant: list[RangesByLabel]  # its times and currents, which experiments may pass
    of_the_settings: list[Ranges]  # beyond these, a setting is not known to exist

    @classmethod
    def of(cls, table: CleanTable, rows: pd.Index) -> "DependentRanges":
        measured, schema, axis = table.inputs.loc[rows], table.schema, table.runs.axis
        currents, subject = schema.measuring("current_density", "current"), subject_of(table)
        treatment = [n for n in [table.time, *(currents if schema.drive else [])] if n in measured]
        of_the_settings: list[Ranges] = [
            RangesByLabel(measured[[reagent]], measured[[dose]])
            for dose, reagent in reagents_of_doses(measured, schema).items()
        ]
        conditions = [
            name
            for name in schema.named("setting", "context", "rig")
            if name in measured and name != axis and schema[name].quantity not in _ELECTRICAL
        ]
        if table.runs.curves and axis in currents and conditions and not schema.drive:
            of_the_settings.append(CellCurrents(measured[conditions], measured[axis]))
        by_pollutant = RangesByLabel(measured[subject], measured[treatment])
        return cls([by_pollutant] * bool(subject and treatment), of_the_settings)

    def outside(self, rows: pd.DataFrame, time: str | None) -> np.ndarray:
        """Tells which rows have a number that was never measured with their other inputs."""
        found = [_beyond(ranges, rows, time)[0].any(axis=1) for ranges in self.every]
        return np.logical_or.reduce([np.zeros(len(rows), bool), *found])

    def objections(self, rows: pd.DataFrame, time: str | None) -> dict[tuple[int, str], str]:
        """Returns the reasons by the row's position and the input."""
        found = {}
        for ranges in self.every:
            is_beyond, low, high = _beyond(ranges, rows, time)
            values, keys = rows[ranges.names].to_numpy(float), rows[ranges.keys].to_dict("records")
            for at in zip(*np.nonzero(is_beyond), strict=True):
                name, why = ranges.names[at[1]], ranges.reason(keys[at[0]], low[at], high[at])
                found[int(at[0]), name] = f"{name} is {values[at]:g}, but {why}"
        return found

    @property
    def every(self) -> list[Ranges]:
        return [*self.of_the_pollutant, *self.of_the_settings]


def _beyond(ranges: Ranges, rows: pd.DataFrame, time: str | None) -> list[np.ndarray]:
    (low, high), values = ranges.ends(rows), rows[ranges.names].to_numpy(float)
    # Every treatment starts at time zero, whether or not a sample was taken then.
    is_a_start = (values == 0) & [name == time for name in ranges.names]
    below, above = values < low - _SLACK * np.abs(low), values > high + _SLACK * np.abs(high)
    return [(below | above) & ~is_a_start, low, high]
