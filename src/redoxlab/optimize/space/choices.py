"""Checks what the study says of each input against the table, and makes parameters of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pandas as pd

from redoxlab.errors import StudyError, did_you_mean
from redoxlab.models.preparation.scales import Scale
from redoxlab.optimize.space.parameters import (
    CategoricalParameter,
    Parameter,
    Setting,
    numeric_parameter,
    origin_of,
)
from redoxlab.schema.columns import BLANK, Column, Schema, setting_text
from redoxlab.schema.names import find_column, match_column
from redoxlab.schema.overrides import named_as_inputs
from redoxlab.study import Optimization, Value
from redoxlab.tables.cells.labels import Aliases, match_label, standard_label
from redoxlab.tables.cells.numbers import cell_text, possible_values
from redoxlab.tables.cleaning.apparatus import SIZES, Apparatus
from redoxlab.tables.cleaning.clean_table import CleanTable

T = TypeVar("T")

_TRY_THEM = "To plan experiments there, use redoxlab next."


@dataclass(frozen=True)
class Choices:
    """Holds the settings of `optimization` that name inputs, in the table's own spelling."""

    fixed: dict[str, Setting]
    context: list[str]
    free: list[str]
    bounds: dict[str, tuple[float, float]]
    steps: dict[str, float]
    log_scale: list[str]
    categories: dict[str, list[str]]
    untried: dict[str, list[str]]  # those of the categories that no row has
    near_data: bool
    schema: Schema

    def allow(self, rows: pd.DataFrame) -> pd.Series:
        """Tells which rows break no bound and no list of categories, in the columns they have."""
        allowed = pd.Series(True, rows.index)
        for name in rows.columns.intersection(list(self.bounds)):
            allowed &= rows[name].between(*self.bounds[name])
        for name in rows.columns.intersection(list(self.categories)):
            allowed &= rows[name].isin(self.categories[name])
        return allowed

    def limits(self, labels: Mapping[str, list[str]]) -> dict[str, str]:
        """States, by input, what the study holds it to. `labels` are those of the table."""
        texts = {n: f"'{n}' from {low:g} to {high:g}" for n, (low, high) in self.bounds.items()}
        for name, allowed in self.categories.items():
            excluded = [label for label in labels[name] if label not in (*allowed, BLANK)]
            is_shorter = len(excluded) <= len(allowed) and name not in self.untried
            how = f"not {' or '.join(excluded)}" if is_shorter else " or ".join(allowed)
            texts |= {name: f"'{name}' {how}"} if excluded else {}
        return texts | {n: f"'{n}' held at {setting_text(v)}" for n, v in self.fixed.items()}

    def check_some_were_tried(self, inputs: pd.DataFrame) -> None:
        """Refuses an input that may take only labels which no row has: they have no optimum."""
        for name, untried in self.untried.items():
            section = "fixed" if name in self.fixed else "categories"
            wanted = [self.fixed[name]] if name in self.fixed else self.categories[name]
            if set(wanted) <= set(untried):
                raise StudyError(
                    f"{_never_measured(inputs[name], untried[0], section)} {_TRY_THEM}"
                )

    def parameter(self, column: pd.Series, exploring: bool = False) -> Parameter:
        """Returns the range or the labels over which this input is searched.

        An optimum keeps to what was measured. An experiment may go wherever the study allows.
        """
        name = str(column.name)
        if not pd.api.types.is_float_dtype(column):
            known = [label for label in column.unique() if label != BLANK] or [BLANK]
            untried = [] if exploring else self.untried.get(name, [])
            allowed = [label for label in self.categories.get(name, known) if label not in untried]
            return CategoricalParameter(self._with_the_properties_asked_for(name, allowed))
        scale = Scale.of(column)
        low, high = self.bounds.get(name, (scale.low, scale.high))
        if self.near_data and exploring and name in self.bounds:
            low, high = np.clip([low, high], *self.schema[name].limits).tolist()
        elif self.near_data:
            if low > scale.high or high < scale.low:
                raise StudyError(
                    f"optimization.bounds.{name}: {low:g} to {high:g} lies outside the measured "
                    f"{scale.low:g} to {scale.high:g}, where the model has no evidence. {_TRY_THEM}"
                )
            low, high = max(low, scale.low), min(high, scale.high)
        elif name in self.bounds:
            for end in (low, high):
                _check_possible(self.schema[name], end, f"optimization.bounds.{name}")
        if name in self.log_scale:
            if low < 0 or high <= 0:
                raise StudyError(
                    f"optimization.log_scale: '{name}' must be positive, or start at 0."
                )
            scale = Scale(low, high, low / 10 or float(np.min(column[column > 0], initial=high)))
        is_whole = self.schema[name].quantity == "count" or set(column.dropna()) == {0.0, 1.0}
        step = self.steps.get(name, 1.0 if is_whole else None)
        return numeric_parameter(
            name, scale.between(low, high), step, origin_of(column.to_numpy(), step)
        )

    def _with_the_properties_asked_for(self, name: str, labels: list[str]) -> list[str]:
        rows = self.schema.with_properties(pd.DataFrame({name: labels}), name)
        suits = self.allow(rows)
        for fixed in rows.columns.intersection(list(self.fixed)):
            suits &= rows[fixed] == self.fixed[fixed]
        return list(rows.loc[suits, name]) or labels


def read_choices(
    table: CleanTable, schema: Schema, given: Optimization, aliases: Aliases, apparatus: Apparatus
) -> Choices:
    rig, given = _another_rig(table, apparatus, given)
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

    categories = {
        name: _labels(inputs[name], [standard(name, value) for value in values])
        for name, values in _by_header(settings.categories, inputs, "categories").items()
    }
    untried = {
        n: [v for v in labels if v not in table.labels[n]] for n, labels in categories.items()
    }
    choices = Choices(
        fixed={
            name: _fixed(inputs[name], standard(name, value), categories.get(name, []))
            for name, value in _by_header(settings.fixed, inputs, "fixed").items()
        },
        context=listed("context", settings.context),
        free=listed("free", settings.free),
        bounds=_by_header(settings.bounds, inputs, "bounds", numeric=True),
        steps=_by_header(settings.steps, inputs, "steps", numeric=True),
        log_scale=listed("log_scale", settings.log_scale, numeric=True),
        categories=categories,
        untried={name: labels for name, labels in untried.items() if labels},
        near_data=settings.near_data,
        schema=schema,
    )
    for name, value in (rig | choices.fixed).items():
        if name in apparatus.holding(*SIZES) and not value and (name in rig or inputs[name].min()):
            raise StudyError(f"optimization.fixed: no rig has a {name} of 0.")
    for name in choices.fixed.keys() & apparatus.holding("current", "current_density"):
        if (value := float(choices.fixed[name])) and not (inputs[name] * value > 0).any():
            raise StudyError(f"optimization.fixed.{name}: no row has a current of that sign.")
    for name, value in choices.fixed.items():
        if isinstance(value, float):
            _check_possible(schema[name], value, f"optimization.fixed.{name}")
        if not choices.allow(pd.DataFrame({name: [value]})).all():
            what = "bounds" if name in choices.bounds else "categories"
            raise StudyError(f"optimization.fixed: {name} = {value} is outside its {what}.")
    if both := [name for name in choices.free if name in [*choices.fixed, *choices.context]]:
        raise StudyError(f"optimization.free: '{both[0]}' is also named as fixed or context.")
    return replace(choices, fixed=choices.fixed | rig)


def _another_rig(
    table: CleanTable, apparatus: Apparatus, settings: Optimization
) -> tuple[dict[str, Setting], Optimization]:
    """Returns the fixed sizes that the table has only one other value of, and the rest."""
    fixed, rig = dict(settings.fixed), dict[str, Setting]()
    unknown = [n for n in fixed if match_column(n, table.headers) in (None, *apparatus.constants)]
    for name, (key, unit) in apparatus.constants_among(unknown).items():
        if name in apparatus.holding(*SIZES):
            if not isinstance(value := fixed.pop(key), float) or value < 0:
                raise StudyError(f"optimization.fixed.{key}: give a number above 0.")
            if (value := apparatus.in_its_unit(name, value, unit)) != apparatus.constants[name]:
                rig[name] = value
    return rig, settings.model_copy(update={"fixed": fixed})


def _without_constants(table: CleanTable, settings: Optimization) -> Optimization:
    """Drops from `fixed` and `context` the columns that never vary, and refuses another value.

    Such a column is no input, but to call it given, at its own value, is true.
    """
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
    texts, known = map(_label_text, values), column.unique()
    return list(dict.fromkeys(match_label(text, known) or text for text in texts))


def _fixed(column: pd.Series, value: Value, categories: list[str]) -> Setting:
    if pd.api.types.is_float_dtype(column):
        if not isinstance(value, float):
            setting = f"optimization.fixed.{column.name}"
            raise StudyError(f"{setting}: the column holds numbers, and '{value}' is not one.")
        return value
    label = match_label(_label_text(value), [*column.unique(), *categories])
    if label is None:
        raise StudyError(
            f"{_never_measured(column, _label_text(value), 'fixed')} If it is new, list it under "
            "optimization.categories too, and use redoxlab next."
        )
    return label


def _label_text(value: Value) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _never_measured(column: pd.Series, label: str, section: str) -> str:
    hint = did_you_mean(label, column.unique())
    return f"optimization.{section}.{column.name}: '{label}' was never measured. {hint}"


def _check_possible(column: Column, value: float, setting: str) -> None:
    low, high = column.limits
    if not low <= value <= high:
        raise StudyError(f"{setting}: {value:g} is beyond the possible {low:g} to {high:g}.")
