"""Builds the search space that a table and its plan give."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from redoxlab.errors import did_you_mean
from redoxlab.findings import Finding, about_columns, quoted
from redoxlab.models.preparation.preprocessing import neutral_order
from redoxlab.models.preparation.scales import Scale
from redoxlab.models.uncertainty.ranges import DependentRanges
from redoxlab.optimize.space.assembly import assemble
from redoxlab.optimize.space.blanks import LeftBlank, left_blank
from redoxlab.optimize.space.circuit import Circuit
from redoxlab.optimize.space.contexts import Context, find_contexts
from redoxlab.optimize.space.followers import ByLabel, Within
from redoxlab.optimize.space.parameters import NumericParameter, Parameter
from redoxlab.optimize.space.plan import Plan
from redoxlab.optimize.space.search_space import Case, Follower, Part, SearchSpace

_FEWEST_SHARED_ROWS = 8
_LEAST_SHARE = 0.05  # of its upper bound: the least time or current, where bounds start at zero


def shared_rows(results: list[pd.Series]) -> pd.Index:
    """Returns the rows that have all of these results or, if those are too few, any of them."""
    counts = pd.concat(results).index.value_counts().sort_index()
    shared = counts.index[counts == len(results)]
    return shared if len(shared) >= _FEWEST_SHARED_ROWS else counts.index


def space_over(plan: Plan, rows: pd.Index, exploring: bool = False) -> SearchSpace:
    """Returns the space over the measured `rows`, for optima or, if `exploring`, experiments."""
    key = tuple(rows), exploring
    if key not in plan.spaces:
        plan.spaces[key] = _build(plan, rows, exploring)
    return plan.spaces[key]


def _build(plan: Plan, rows: pd.Index, exploring: bool) -> SearchSpace:
    measured, choices, inputs = plan.on_its_rig(rows), plan.choices, plan.table.inputs.columns
    circuit, schema = Circuit(plan, measured), plan.schema
    properties = [name for name in schema.named("property") if name not in choices.fixed]
    following = [*properties, *circuit.following]
    # There is nothing to advise on a condition that the model never saw.
    unmodelled = [
        name
        for name, column in measured.items()
        if (name not in inputs or column.isna().all()) and name not in {*following, *choices.fixed}
    ]
    observed = [
        name
        for name in schema.named("observed")
        if name not in {*following, *choices.fixed, *unmodelled}
    ]
    contexts, findings = find_contexts(
        measured, plan.table.runs, choices, unmodelled, observed, exploring
    )
    by_part: dict[Part, Iterable[str]] = {
        "free": measured,
        "follows": following,
        "held": contexts[0].held,
        "observed": observed,
        "latest": [name for name in observed if name == plan.table.runs.day],
        "fixed": choices.fixed,
        "context": contexts[0].values,
    }
    given = {*contexts[0].held, *observed, *choices.fixed, *contexts[0].values}
    # A swarm draws its random numbers side by side, so the table's order must not be theirs.
    ranges = {
        name: choices.parameter(measured[name], exploring)
        for name in neutral_order(measured[inputs])
        if name not in given and (name not in properties or name in choices.bounds)
    }
    cases = [
        Case(
            number,
            context.values,
            context.values | choices.fixed | context.held,
            _as_treated(plan, measured, ranges, context, exploring),
            context.measured_rows,
        )
        for number, context in enumerate(contexts)
    ]
    followers = circuit.followers([context.peers for context in contexts])
    by_label = [ByLabel(schema[name]) for name in properties]
    within = (
        _within_their_ties(plan, rows, ranges, following) if choices.near_data or exploring else []
    )
    every_follower: list[Follower] = [
        *_left_blank(plan, measured, ranges, following),
        *by_label,
        *within,
        *followers,
    ]
    space = assemble(by_part, ranges, cases, plan.constraints, every_follower)
    allowed = {follower.ranges.names[0]: follower.parameter for follower in within}
    space = replace(space, following=space.following | allowed)
    parameters = space.cases[0].parameters
    findings += circuit.findings()
    if exploring:
        findings += _untried_labels(plan, measured, [*parameters, *contexts[0].values])
    elif not plan.candidates:
        findings += _narrowed_bounds(plan, measured, parameters)
    if plan.candidates:
        plan.candidates.check_gives(parameters)
    return replace(space, findings=findings)


def _left_blank(
    plan: Plan, measured: pd.DataFrame, ranges: dict[str, Parameter], following: list[str]
) -> list[LeftBlank]:
    """Finds the labels to leave blank, among those for which the study lists no choices."""
    table = plan.table
    labels = measured.drop(columns=following, errors="ignore").select_dtypes(exclude="number")
    chosen = [name for name in labels if name in ranges and name not in plan.choices.categories]
    return left_blank(labels, chosen, table.runs.number if table.source is None else table.source)


def _within_their_ties(
    plan: Plan, rows: pd.Index, ranges: dict[str, Parameter], following: list[str]
) -> list[Within]:
    """Ties each dose to its reagent, and a fuel cell's current to the cell.

    A bound or a fixed value beyond all that was measured is the user's word, and opens that end.
    """
    found, fixed = [], plan.choices.fixed
    for tie in DependentRanges.of(plan.table, rows).of_the_settings:
        (name,), measured = tie.names, plan.table.inputs.loc[rows, tie.names[0]]
        if {name, *tie.keys} <= set(fixed) or {name, *tie.keys} & set(following):
            continue
        allowed = ranges.get(name)
        if name in fixed:
            allowed = NumericParameter(Scale(float(fixed[name]), float(fixed[name])))
        if isinstance(allowed, NumericParameter):
            is_opened = allowed.scale.low < measured.min(), allowed.scale.high > measured.max()
            found.append(Within(tie, allowed, is_opened))
    return found


def _as_treated(
    plan: Plan, measured: pd.DataFrame, free: dict[str, Parameter], case: Context, exploring: bool
) -> dict[str, Parameter]:
    """Narrows time and current to above zero and, for an optimum, to what the case's runs span.

    An experiment may try any current, but a longer curve only where bounds allow it.
    """
    axis, time, drive = plan.table.runs.axis, plan.schema.only("time"), plan.schema.drive
    kept: dict[str, Parameter] = {}
    for name, allowed in free.items():
        if name in (axis, time, drive) and isinstance(allowed, NumericParameter):
            values, is_opened = measured[name], exploring and name in plan.choices.bounds
            if name == time and plan.rig_law:  # a larger rig may be run as briefly as a small one
                values = pd.concat(
                    [values, values.clip(upper=plan.conditions.loc[values.index, name])]
                )
            is_a_switch = values.min() == 0 and values.nunique() <= 2
            is_from_zero = values.min() >= 0 or name == plan.table.runs.time  # or from the dark
            if name in (time, drive) and is_from_zero and not is_a_switch:
                values = values[values > 0]
                least = min(
                    values.min(), _LEAST_SHARE * allowed.scale.high if is_opened else np.inf
                )
                allowed = (allowed.scale.low <= 0 and allowed.within(least, np.inf)) or allowed
            if plan.choices.near_data and (not exploring or (name == axis and not is_opened)):
                seen = values[values.index.isin(case.pollutant_rows)].dropna()
                allowed = (len(seen) and allowed.within(seen.min(), seen.max())) or allowed
            kept[name] = allowed
    return kept


def _untried_labels(plan: Plan, measured: pd.DataFrame, free: Iterable[str]) -> list[Finding]:
    findings = []
    for name, labels in plan.choices.untried.items():
        message = f"No row has {quoted(labels)} as its '{name}'. " + (
            "The next experiments may try what is new, but an optimum cannot."
            if name in [*free, *plan.choices.fixed]
            else f"To try what is new, name it under optimization.fixed.{name} as well."
        )
        hint = did_you_mean(labels[0], measured[name].unique())
        message += f" {hint}" * hint.endswith("?")
        findings.append(about_columns("untried_label", message, name))
    return findings


def _narrowed_bounds(plan: Plan, measured: pd.DataFrame, free: Iterable[str]) -> list[Finding]:
    return [
        about_columns(
            "bounds_narrowed",
            f"'{name}' was optimised within its measured range, {measured[name].min():g} to "
            f"{measured[name].max():g}, not up to its bounds. The next experiments go up to "
            "them, and optimization.region: box lets an optimum do so too.",
            name,
            setting="optimization: {region: box}",
        )
        for name, (low, high) in plan.choices.bounds.items()
        if plan.choices.near_data
        and name in free
        and (low < measured[name].min() or high > measured[name].max())
    ]
