"""What the study says of each input, checked against the table, and the parameters that follow."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from redoxlab.errors import StudyError, suggest
from redoxlab.models.preparation.scales import Scale
from redoxlab.optimize.space.parameters import (
    CategoricalParameter,
    Parameter,
    Setting,
    numeric_parameter,
)
from redoxlab.schema.columns import BLANK, Column, Schema
from redoxlab.schema.names import find_column, match_column
from redoxlab.schema.overrides import named_as_inputs
from redoxlab.study import Optimization, Value
from redoxlab.tables.cells.labels import Aliases, match_label, standard_label
from redoxlab.tables.cells.numbers import cell_text, possible_values
from redoxlab.tables.cleaning.clean_table import CleanTable

T = TypeVar("T")


@dataclass(frozen=True)
class Choices:
    """The settings of `optimization` that name inputs, in the table's own spelling."""

    fixed: dict[str, Setting]
    context: list[str]
    free: list[str]
    bounds: dict[str, tuple[float, float]]
    steps: dict[str, float]
    log_scale: list[str]
    categories: dict[str, list[str]]
    near_data: bool
    schema: Schema

    def allow(self, rows: pd.DataFrame) -> pd.Series:
        """Which rows break no bound and no list of categories, in the columns that they have."""
        allowed = pd.Series(True, rows.index)
        for name in rows.columns.intersection(list(self.bounds)):
            allowed &= rows[name].between(*self.bounds[name])
        for name in rows.columns.intersection(list(self.categories)):
            allowed &= rows[name].isin(self.categories[name])
        return allowed

    def parameter(self, column: pd.Series, extrapolation: float = 0.0) -> Parameter:
        """Stated bounds may pass the data by `extrapolation`, a share of the measured range."""
        name = str(column.name)
        if not pd.api.types.is_float_dtype(column):
            known = [label for label in column.unique() if label != BLANK] or [BLANK]
            allowed = self.categories.get(name, known)
            return CategoricalParameter(self._with_the_properties_asked_for(name, allowed))
        scale = Scale.of(column)
        low, high = self.bounds.get(name, (scale.low, scale.high))
        if self.near_data:
            if low > scale.high or high < scale.low:
                raise StudyError(
                    f"optimization.bounds.{name}: {low:g} to {high:g} lies outside the measured "
                    f"{scale.low:g} to {scale.high:g}, where the model has no evidence."
                )
            margin, possible = extrapolation * (scale.high - scale.low), self.schema[name].limits
            low = max(low, min(scale.low, max(scale.low - margin, possible[0], scale.low / 2)))
            high = min(high, max(scale.high, min(scale.high + margin, possible[1])))
        elif name in self.bounds:
            for end in (low, high):
                _check_possible(self.schema[name], end, f"optimization.bounds.{name}")
        if name in self.log_scale:
            if low < 0 or high <= 0:
                raise StudyError(f"optimization.log_scale: '{name}' must be positive.")
            scale = Scale(low, high, low / 10 or float(np.min(column[column > 0], initial=high)))
        is_whole = self.schema[name].quantity == "count" or set(column.dropna()) == {0.0, 1.0}
        step = self.steps.get(name, 1.0 if is_whole else None)
        return numeric_parameter(name, scale.between(low, high), step)

    def _with_the_properties_asked_for(self, name: str, labels: list[str]) -> list[str]:
        rows = self.schema.with_properties(pd.DataFrame({name: labels}), name)
        suits = self.allow(rows)
        for fixed in rows.columns.intersection(list(self.fixed)):
            suits &= rows[fixed] == self.fixed[fixed]
        return list(rows.loc[suits, name]) or labels


def read_choices(
    table: CleanTable, schema: Schema, given: Optimization, aliases: Aliases
) -> Choices:
    inputs, settings = table.inputs, _without_constants(table, given)
    for name in named_as_inputs(settings, schema.columns):
        if name not in inputs and name not in table.targets:
            raise StudyError(
                f"optimization: '{name}' is no input of the model, since {schema[name].why}. To "
                "make it one, list it under columns.keep and run the whole study."
            )

    def standard(name: str, value: Value) -> Value:
        return standard_label(value, name, aliases) if isinstance(value, str) else value

    def listed(setting: str, names: Iterable[str], numeric: bool = False) -> list[str]:
        return list(_by_header(dict.fromkeys(names), inputs, setting, numeric))

    choices = Choices(
        fixed={
            name: _value(inputs[name], standard(name, value), "fixed")
            for name, value in _by_header(settings.fixed, inputs, "fixed").items()
        },
        context=listed("context", settings.context),
        free=listed("free", settings.free),
        bounds=_by_header(settings.bounds, inputs, "bounds", numeric=True),
        steps=_by_header(settings.steps, inputs, "steps", numeric=True),
        log_scale=listed("log_scale", settings.log_scale, numeric=True),
        categories={
            name: _labels(inputs[name], [standard(name, value) for value in values])
            for name, values in _by_header(settings.categories, inputs, "categories").items()
        },
        near_data=settings.near_data,
        schema=schema,
    )
    for name, value in choices.fixed.items():
        if isinstance(value, float):
            _check_possible(schema[name], value, f"optimization.fixed.{name}")
        if not choices.allow(pd.DataFrame({name: [value]})).all():
            what = "bounds" if name in choices.bounds else "categories"
            raise StudyError(f"optimization.fixed: {name} = {value} is outside its {what}.")
    if both := [name for name in choices.free if name in [*choices.fixed, *choices.context]]:
        raise StudyError(f"optimization.free: '{both[0]}' is also named as fixed or context.")
    return choices


def _without_constants(table: CleanTable, settings: Optimization) -> Optimization:
    """A column that never varies is no input, but to call it given, at its own value, is true."""
    others = set(table.headers) - set(table.frame)
    constants = {}
    for name in [*settings.fixed, *settings.context]:
        header = None if match_column(name, table.inputs) else match_column(name, others)
        if header and (cell := table.constant(header)) != "":
            constants[name] = cell_text(cell)
    for name, value in settings.fixed.items():
        text = cell_text(value if isinstance(value, float) else str(value))
        if name in constants and not _is_alike(value, constants[name]):
            raise StudyError(
                f"optimization.fixed: '{name}' is {constants[name]} in every row, "
                f"so the table cannot tell what {text} would do."
            )
    fixed = {name: value for name, value in settings.fixed.items() if name not in constants}
    context = [name for name in settings.context if name not in constants]
    return settings.model_copy(update={"fixed": fixed, "context": context})


def _is_alike(value: Value, typed: str) -> bool:
    if isinstance(value, float):
        return value in possible_values(typed)
    return match_label(str(value), [typed]) is not None


def _by_header(
    entries: Mapping[str, T], inputs: pd.DataFrame, setting: str, numeric: bool = False
) -> dict[str, T]:
    setting = f"optimization.{setting}"
    found = {find_column(n, inputs.columns, setting, "input"): v for n, v in entries.items()}
    for name in found:
        if numeric and not pd.api.types.is_float_dtype(inputs[name]):
            raise StudyError(f"{setting}: '{name}' holds labels, not numbers.")
    return found


def _labels(column: pd.Series, values: list[Value]) -> list[str]:
    if pd.api.types.is_float_dtype(column):
        raise StudyError(
            f"optimization.categories: '{column.name}' holds numbers. Give it bounds and steps, "
            "or list it under columns.categorical."
        )
    return list(dict.fromkeys(str(_value(column, value, "categories")) for value in values))


def _value(column: pd.Series, value: Value, section: str) -> Setting:
    setting = f"optimization.{section}.{column.name}"
    if pd.api.types.is_float_dtype(column):
        if not isinstance(value, float):
            raise StudyError(f"{setting}: the column holds numbers, and '{value}' is not one.")
        return value
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    label = match_label(text, column.unique())
    if label is None:
        raise StudyError(
            f"{setting}: '{text}' was never measured. {suggest(text, column.unique())}"
        )
    return label


def _check_possible(column: Column, value: float, setting: str) -> None:
    low, high = column.limits
    if not low <= value <= high:
        raise StudyError(f"{setting}: {value:g} is beyond the possible {low:g} to {high:g}.")
