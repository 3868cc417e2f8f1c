"""The cases to solve, each a unit cube of what the lab can dial."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Protocol, Self

import numpy as np
import pandas as pd

from redoxlab.findings import Finding, about_columns
from redoxlab.models.neutral import neutral_order
from redoxlab.optimize.balance import balance
from redoxlab.optimize.choices import Setting
from redoxlab.optimize.circuit import Circuit
from redoxlab.optimize.dials import Dial, NumberDial
from redoxlab.optimize.followers import ByLabel
from redoxlab.optimize.givens import Given, find_givens
from redoxlab.optimize.goals import Limit, equalities
from redoxlab.optimize.plan import Plan

Part = Literal["context", "fixed", "held", "observed", "free", "follows"]


class Follower(Protocol):
    def values(self, rows: dict[str, np.ndarray], case: np.ndarray) -> dict[str, np.ndarray]:
        """The columns that follow from the others, for rows that belong to the numbered cases."""


@dataclass(frozen=True)
class Case:
    """One optimum to find."""

    number: int
    context: dict[str, Setting]
    given: dict[str, Setting]  # the context, and what is fixed or held
    dials: dict[str, Dial]
    own: pd.Index  # the measured rows of its context

    def settings(self, units: np.ndarray) -> dict[str, np.ndarray]:
        chosen = {
            n: dial.from_unit(u) for (n, dial), u in zip(self.dials.items(), units.T, strict=True)
        }
        return chosen | {name: np.full(len(units), value) for name, value in self.given.items()}

    def units(self, rows: pd.DataFrame) -> np.ndarray:
        columns = [dial.to_unit(rows[name]) for name, dial in self.dials.items()]
        return np.array(columns).reshape(len(columns), len(rows)).T


@dataclass(frozen=True)
class Space:
    parts: dict[str, Part]  # of every condition, in the table's order
    cases: list[Case]
    followers: list[Follower]
    limits: list[Limit]  # the ranges of the inputs that follow
    findings: list[Finding]

    def only(self, numbers: Sequence[int] | np.ndarray) -> Self:
        return replace(self, cases=[self.cases[number] for number in numbers])

    def rows(self, units: np.ndarray) -> pd.DataFrame:
        """The settings at `units`, whose shape is (cases, points, dimensions)."""
        each = [case.settings(points) for case, points in zip(self.cases, units, strict=True)]
        rows = {name: np.concatenate([part[name] for part in each]) for name in each[0]}
        numbers = np.repeat([case.number for case in self.cases], units.shape[1])
        for follower in self.followers:
            rows |= follower.values(rows, numbers)
        return pd.DataFrame({name: rows[name] for name in self.parts})


def define_space(plan: Plan, rows: pd.Index, clustered: bool = False, leeway: float = 0) -> Space:
    """Over the measured `rows`, which may lie in clusters. `leeway` is as in `Choices.dial`."""
    measured, choices, inputs = plan.conditions.loc[rows], plan.choices, plan.table.inputs.columns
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
    givens, findings = find_givens(measured, plan.table.runs, choices, schema, unmodelled, observed)
    by_part: dict[Part, Iterable[str]] = {
        "free": measured,
        "follows": following,
        "held": givens[0].held,
        "observed": observed,
        "fixed": choices.fixed,
        "context": givens[0].context,
    }
    parts = {name: part for part, names in by_part.items() for name in names}
    ranges = {
        name: choices.dial(measured[name], leeway)
        for name in inputs
        if parts[name] in ("free", "follows") and (name not in properties or name in choices.bounds)
    }
    followers: list[Follower] = [*circuit.followers([given.peers for given in givens])]
    sums = [s for s in equalities(plan.limits) if not set(s.terms) & set(following)]
    if rest := balance(sums, {n: dial for n, dial in ranges.items() if parts[n] == "free"}):
        parts |= dict.fromkeys(rest.dials, "follows")
        followers.insert(0, rest)
    followers[:0] = [ByLabel(schema[name]) for name in properties]
    # A swarm draws its random numbers side by side, so the table's order must not be theirs.
    dials = {n: ranges[n] for n in neutral_order(measured[inputs]) if parts[n] == "free"}
    cases = [
        Case(
            number,
            given.context,
            given.context | choices.fixed | given.held,
            dials | _as_treated(plan, measured, dials, given, clustered),
            given.own,
        )
        for number, given in enumerate(givens)
    ]
    limits = [
        Limit({name: 1.0}, direction, bound)
        for name, dial in ranges.items()
        if parts[name] == "follows" and isinstance(dial, NumberDial)
        for direction, bound in [(1, dial.scale.low), (-1, dial.scale.high)]
    ]
    findings += circuit.findings() + _narrowed_bounds(plan, measured, dials)
    return Space(parts, cases, followers, limits, findings)


def _as_treated(
    plan: Plan, measured: pd.DataFrame, dials: dict[str, Dial], given: Given, clustered: bool
) -> dict[str, Dial]:
    """Time and current stay above zero and, near the data, within what this case's runs span.

    Another pollutant's six-day run is no evidence, and nor is another paper's tiny current.
    """
    axis, time, drive = plan.table.runs.axis, plan.schema.only("time"), plan.schema.drive
    kept: dict[str, Dial] = {}
    for name, dial in dials.items():
        if name in (axis, time, drive) and isinstance(dial, NumberDial):
            values = measured[name]
            if name in (time, drive) and values.min() >= 0 and values.nunique() > 2:
                values = values[values > 0]
                dial = (dial.scale.low <= 0 and dial.within(values.min(), np.inf)) or dial
            if plan.choices.near_data and (name == axis or clustered):
                own = values[values.index.isin(given.peers if name == axis else given.kin)].dropna()
                dial = (len(own) and dial.within(own.min(), own.max())) or dial
            kept[name] = dial
    return kept


def _narrowed_bounds(plan: Plan, measured: pd.DataFrame, dials: dict[str, Dial]) -> list[Finding]:
    return [
        about_columns(
            "bounds_narrowed",
            f"'{name}' was optimised within its measured range, {measured[name].min():g} to "
            f"{measured[name].max():g}, not up to its bounds. The next experiments may go a little "
            "further, and optimization.region: box lifts the limit.",
            name,
            setting="optimization: {region: box}",
        )
        for name, (low, high) in plan.choices.bounds.items()
        if plan.choices.near_data
        and name in dials
        and (low < measured[name].min() or high > measured[name].max())
    ]
