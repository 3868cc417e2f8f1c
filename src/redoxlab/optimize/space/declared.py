"""The search space that a study declares by itself, before there is any table."""

from collections.abc import Collection
from itertools import product

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.models.preparation.scales import Scale
from redoxlab.optimize.space.followers import balance
from redoxlab.optimize.space.objectives import equalities, read_constraints
from redoxlab.optimize.space.parameters import (
    CategoricalParameter,
    Parameter,
    Setting,
    numeric_parameter,
)
from redoxlab.optimize.space.search_space import Case, Part, SearchSpace
from redoxlab.schema.names import find_column, match_column
from redoxlab.study import Optimization
from redoxlab.tables.layout.added_columns import QUANTITY_HEADERS


def declared_space(asked: Optimization, targets: Collection[str] = ()) -> SearchSpace:
    """The inputs are those under `bounds`, `categories` and `fixed`."""
    ranges, fixed = _ranges(asked), _fixed(asked)
    if not ranges:
        raise StudyError("With no table, give optimization.bounds or optimization.categories.")
    listed = [*asked.categories, *fixed]
    context = [
        find_column(n, listed, "optimization.context", "input with categories")
        for n in asked.context
    ]
    levels = {name: asked.categories[name] for name in context if name not in fixed}
    free = {name: own for name, own in ranges.items() if name not in {*levels, *fixed}}

    values = asked.categories | {name: [value] for name, value in fixed.items()}
    numbers = [*asked.bounds, *(n for n in values if all(isinstance(v, float) for v in values[n]))]
    unknown = [*targets, *(name for name in QUANTITY_HEADERS if name not in numbers)]
    on_inputs = [c for c in asked.constraints if not any(match_column(n, unknown) for n in c.terms)]
    constraints = read_constraints(
        asked.model_copy(update={"constraints": on_inputs}),
        lambda name, setting: find_column(name, numbers, setting, "numeric input"),
    )
    rest = balance(equalities(constraints), free)
    following: dict[str, Parameter] = dict(rest.parameters) if rest else {}
    free = {name: own for name, own in free.items() if name not in following}
    by_part: dict[Part, Collection[str]] = {
        "context": levels,
        "fixed": fixed,
        "free": free,
        "follows": following,
    }
    part_of = {name: part for part, names in by_part.items() for name in names}
    contexts = [dict(zip(levels, own, strict=True)) for own in product(*levels.values())]
    return SearchSpace(
        {name: part_of[name] for name in [*ranges, *fixed]},
        [Case(n, own, own | fixed, free, pd.Index([])) for n, own in enumerate(contexts)],
        [rest] if rest else [],
        following,
        constraints,
    )


def _ranges(asked: Optimization) -> dict[str, Parameter]:
    def bounded(name: str, setting: str) -> str:
        return find_column(name, asked.bounds, f"optimization.{setting}", "input with bounds")

    steps = {bounded(name, "steps"): step for name, step in asked.steps.items()}
    logarithmic = [bounded(name, "log_scale") for name in asked.log_scale]
    ranges: dict[str, Parameter] = {}
    for name, (low, high) in asked.bounds.items():
        if name in asked.categories:
            raise StudyError(f"optimization: give '{name}' bounds or categories, not both.")
        if name in logarithmic and low <= 0:
            raise StudyError(f"optimization.log_scale: '{name}' must be positive.")
        scale = Scale(low, high, low / 10 if name in logarithmic else None)
        ranges[name] = numeric_parameter(name, scale, steps.get(name))
    return ranges | {name: CategoricalParameter(own) for name, own in asked.categories.items()}


def _fixed(asked: Optimization) -> dict[str, Setting]:
    fixed: dict[str, Setting] = {}
    for name, value in asked.fixed.items():
        name = match_column(name, [*asked.bounds, *asked.categories]) or name
        if name in asked.bounds:
            low, high = asked.bounds[name]
            if isinstance(value, str) or not low <= value <= high:
                raise StudyError(f"optimization.fixed: {name} = {value} is outside its bounds.")
        elif value not in asked.categories.get(name, [value]):
            raise StudyError(f"optimization.fixed: {name} = {value} is outside its categories.")
        fixed[name] = value
    return fixed
