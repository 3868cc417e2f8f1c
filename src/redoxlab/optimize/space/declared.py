"""Builds the search space that a study declares by itself, before there is any table."""

from collections.abc import Collection
from itertools import product

import numpy as np
import pandas as pd

from redoxlab.chemistry.units import BRACKETED_END
from redoxlab.errors import StudyError
from redoxlab.models.preparation.scales import Scale
from redoxlab.optimize.space.assembly import assemble
from redoxlab.optimize.space.objectives import quantity_named, read_constraints
from redoxlab.optimize.space.parameters import (
    CategoricalParameter,
    NumericParameter,
    Parameter,
    Setting,
    numeric_parameter,
    origin_of,
)
from redoxlab.optimize.space.search_space import Case, SearchSpace
from redoxlab.schema.inference.targets import limits_by_header
from redoxlab.schema.names import find_column, match_column
from redoxlab.study import Optimization


def declared_space(
    asked: Optimization, targets: Collection[str] = (), keeps_the_ends: bool = False
) -> SearchSpace:
    """Spans `bounds`, `categories` and `fixed`. Unless it `keeps_the_ends`, they move to a step."""
    ranges, fixed = _ranges(asked, keeps_the_ends), _fixed(asked)
    if not ranges:
        raise StudyError("With no table, give optimization.bounds or optimization.categories.")
    listed = [*asked.categories, *fixed]
    context = [
        find_column(n, listed, "optimization.context", "input with categories")
        for n in asked.context
    ]
    levels = {name: asked.categories[name] for name in context if name not in fixed}

    values = asked.categories | {name: [value] for name, value in fixed.items()}
    numbers = [*asked.bounds, *(n for n in values if all(isinstance(v, float) for v in values[n]))]

    def find(name: str, setting: str) -> str:
        needs_a_model = match_column(name, targets) or quantity_named(name)
        if needs_a_model and not match_column(name, numbers):
            return name
        return find_column(name, numbers, setting, "numeric input or target")

    constraints = [c for c in read_constraints(asked, find) if set(c.terms) <= set(numbers)]
    contexts = [dict(zip(levels, values, strict=True)) for values in product(*levels.values())]
    cases = [Case(n, given, given | fixed, {}, pd.Index([])) for n, given in enumerate(contexts)]
    return assemble({"free": ranges, "context": levels, "fixed": fixed}, ranges, cases, constraints)


def _ranges(asked: Optimization, keeps_the_ends: bool) -> dict[str, Parameter]:
    def bounded(name: str, setting: str) -> str:
        return find_column(name, asked.bounds, f"optimization.{setting}", "input with bounds")

    steps = {bounded(name, "steps"): step for name, step in asked.steps.items()}
    logarithmic = [bounded(name, "log_scale") for name in asked.log_scale]
    ranges: dict[str, Parameter] = {}
    for name, (low, high) in asked.bounds.items():
        if name in asked.categories:
            raise StudyError(f"optimization: give '{name}' bounds or categories, not both.")
        if name in logarithmic and low <= 0:
            raise StudyError(f"optimization.log_scale: the bounds of '{name}' must be above 0.")
        scale = Scale(low, high, low / 10 if name in logarithmic else None)
        least, most = limits_by_header(name, (low, high))
        if low < least or high > most:
            end, side = (low, f"below {least:g}") if low < least else (high, f"above {most:g}")
            raise StudyError(
                f"optimization.bounds.{name}: {end:g} is impossible. It cannot be {side}."
            )
        step = steps.get(name)
        origin = origin_of(np.array([low, high]), step)
        as_given = NumericParameter(scale, step, origin)
        ranges[name] = as_given if keeps_the_ends else numeric_parameter(name, scale, step, origin)
    return ranges | {
        name: CategoricalParameter(labels) for name, labels in asked.categories.items()
    }


def _fixed(asked: Optimization) -> dict[str, Setting]:
    fixed: dict[str, Setting] = {}
    ranged = [*asked.bounds, *asked.categories]
    without_units = {BRACKETED_END.sub("", name): name for name in ranged}
    for name, value in asked.fixed.items():
        name = match_column(name, ranged) or name
        if name not in ranged and (alike := match_column(name, without_units)):
            meant = without_units[alike]
            raise StudyError(f"optimization.fixed: no input is '{name}'. Did you mean '{meant}'?")
        if name in asked.bounds:
            low, high = asked.bounds[name]
            if isinstance(value, str) or not low <= value <= high:
                raise StudyError(f"optimization.fixed: {name} = {value!r} is outside its bounds.")
        elif value not in asked.categories.get(name, [value]):
            raise StudyError(f"optimization.fixed: {name} = {value} is outside its categories.")
        fixed[name] = value
    return fixed
