"""What the search may choose, and what it is given."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import input_limits
from redoxlab.errors import StudyError, suggest
from redoxlab.models.scales import Scale
from redoxlab.optimize.dials import Dial, LabelDial, NumberDial, whole_steps
from redoxlab.study import Optimization
from redoxlab.tables.findings import Finding
from redoxlab.tables.groups import typical_values
from redoxlab.tables.labels import BLANK, match_label
from redoxlab.tables.names import find_column
from redoxlab.tables.runs import Runs

T = TypeVar("T")

MOST_CONTEXTS = 100


@dataclass(frozen=True)
class Case:
    """One optimum to find."""

    given: dict[str, float | str]  # fixed inputs and one value of the context
    dials: dict[str, Dial]

    def settings(self, units: np.ndarray) -> dict[str, np.ndarray]:
        chosen = {
            n: dial.from_unit(u) for (n, dial), u in zip(self.dials.items(), units.T, strict=True)
        }
        return chosen | {name: np.full(len(units), value) for name, value in self.given.items()}

    def units(self, rows: pd.DataFrame) -> np.ndarray:
        columns = [dial.to_unit(rows[name]) for name, dial in self.dials.items()]
        return np.array(columns).reshape(len(columns), len(rows)).T


def matching(rows: pd.DataFrame, given: Mapping[str, float | str]) -> pd.Series:
    return (rows[list(given)] == pd.Series(given, dtype=object)).all(axis=1)


def under_way(rows: pd.DataFrame, runs: Runs) -> pd.Series:
    """Rows after time zero. A run of no length is no recommendation, whatever the table claims."""
    return rows[runs.time] != 0 if runs.time and runs.curves else pd.Series(True, rows.index)


def define_cases(
    measured: pd.DataFrame, runs: Runs, settings: Optimization
) -> tuple[list[Case], list[Finding]]:
    """The cases to solve over the `measured` inputs, after checking the settings against them."""
    fixed = {
        name: _fixed_value(measured[name], value)
        for name, value in _by_header(settings.fixed, measured, "fixed").items()
    }
    bounds = _by_header(settings.bounds, measured, "bounds", numeric=True)
    steps = _by_header(settings.steps, measured, "steps", numeric=True)
    context = list(_by_header(dict.fromkeys(settings.context), measured, "context"))
    for name in fixed.keys() & bounds.keys():
        if not bounds[name][0] <= float(fixed[name]) <= bounds[name][1]:
            raise StudyError(f"optimization.fixed: {name} = {fixed[name]} is outside its bounds.")
    near_data = settings.region == "near_data"
    free = [name for name in measured if name not in fixed and name not in context]
    dials = {n: _dial(measured[n], bounds.get(n), steps.get(n), near_data) for n in free}
    findings = [
        Finding(
            "bounds_narrowed",
            f"'{name}' was searched within its measured range, {measured[name].min():g} to "
            f"{measured[name].max():g}, not up to its bounds. optimization.region: box lifts that.",
        )
        for name, (low, high) in bounds.items()
        if near_data
        and name in free
        and (low < measured[name].min() or high > measured[name].max())
    ]
    givens = [values | fixed for values in _contexts(measured, runs, context, fixed, bounds)]
    if not near_data or runs.axis is None or runs.axis not in dials:
        return [Case(given, dials) for given in givens], findings
    along = measured.loc[under_way(measured, runs), runs.axis]
    any_curve = _within(dials[runs.axis], along)
    cases = [
        Case(given, dials | {runs.axis: _within(any_curve, along[matching(measured, given)])})
        for given in givens
    ]
    return cases, findings


def _by_header(
    entries: Mapping[str, T], measured: pd.DataFrame, setting: str, numeric: bool = False
) -> dict[str, T]:
    setting = f"optimization.{setting}"
    found = {find_column(n, measured.columns, setting, "input"): v for n, v in entries.items()}
    for name in found:
        if numeric and not pd.api.types.is_float_dtype(measured[name]):
            raise StudyError(f"{setting}: '{name}' holds labels, not numbers.")
    return found


def _fixed_value(column: pd.Series, value: bool | float | str) -> float | str:
    setting = f"optimization.fixed.{column.name}"
    if pd.api.types.is_float_dtype(column):
        if not isinstance(value, float):
            raise StudyError(f"{setting}: the column holds numbers, and '{value}' is not one.")
        _check_possible(column, value, setting)
        return value
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    label = match_label(text, column.unique())
    if label is None:
        raise StudyError(
            f"{setting}: '{text}' was never measured. {suggest(text, column.unique())}"
        )
    return label


def _check_possible(column: pd.Series, value: float, setting: str) -> None:
    low, high = input_limits(str(column.name), column.to_numpy())
    if not low <= value <= high:
        raise StudyError(f"{setting}: {value:g} is beyond the possible {low:g} to {high:g}.")


def _dial(
    column: pd.Series, bounds: tuple[float, float] | None, step: float | None, near_data: bool
) -> Dial:
    if not pd.api.types.is_float_dtype(column):
        return LabelDial([label for label in column.unique() if label != BLANK] or [BLANK])
    scale = Scale.of(column)
    low, high = bounds or (scale.low, scale.high)
    if near_data:
        if low > scale.high or high < scale.low:
            raise StudyError(
                f"optimization.bounds.{column.name}: {low:g} to {high:g} lies outside the measured "
                f"{scale.low:g} to {scale.high:g}, where the model has no evidence."
            )
        low, high = max(low, scale.low), min(high, scale.high)
    elif bounds:
        for end in bounds:
            _check_possible(column, end, f"optimization.bounds.{column.name}")
    if step is None and set(column.dropna()) == {0.0, 1.0}:
        step = 1.0  # a switch
    if step is not None:
        first, last = whole_steps(low, high, step)
        if first > last:
            raise StudyError(
                f"optimization.steps.{column.name}: no multiple of {step:g} lies "
                f"between {low:g} and {high:g}."
            )
        low, high = first, last
    return NumberDial(scale.between(low, high), step)


def _within(dial: Dial, measured: pd.Series) -> Dial:
    """Keep to what this case's own curves span: another pollutant's six-day run is no evidence."""
    if not isinstance(dial, NumberDial) or measured.isna().all():
        return dial
    low, high = max(dial.scale.low, measured.min()), min(dial.scale.high, measured.max())
    if dial.step:
        low, high = whole_steps(low, high, dial.step)
    return NumberDial(dial.scale.between(low, high), dial.step) if low <= high else dial


def _contexts(
    measured: pd.DataFrame,
    runs: Runs,
    context: list[str],
    fixed: dict[str, float | str],
    bounds: dict[str, tuple[float, float]],
) -> list[dict[str, float | str]]:
    """The measured combinations of the context inputs. Fixing one selects among them."""
    if not set(context) - set(fixed):
        return [{}]
    rows = measured[context]
    if runs.curves and runs.axis not in context:
        rows = typical_values(rows, runs.number[rows.index])
    rows = rows.where(rows != BLANK).dropna()
    selected = rows[matching(rows, {name: fixed[name] for name in context if name in fixed})]
    rows = rows if selected.empty else selected
    rows = rows.drop(columns=list(fixed), errors="ignore").drop_duplicates()
    for name in bounds.keys() & set(rows.columns):
        rows = rows[rows[name].between(*bounds[name])]
    if not 0 < len(rows) <= MOST_CONTEXTS:
        raise StudyError(
            f"optimization.context: {', '.join(context)} was measured in {len(rows)} combinations "
            f"within the bounds; 1 to {MOST_CONTEXTS} are allowed. Fix a value instead."
        )
    return rows.to_dict("records")
