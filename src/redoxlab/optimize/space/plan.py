"""Checks all that a study asks of the search against its table, before any model is trained."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_columns, quoted
from redoxlab.models.laws.rig import RigLaw
from redoxlab.models.preparation.outliers import sound_rows
from redoxlab.optimize.estimates import total
from redoxlab.optimize.space.candidates import Candidates
from redoxlab.optimize.space.choices import Choices, read_choices
from redoxlab.optimize.space.mixtures import find_mixtures
from redoxlab.optimize.space.objectives import (
    Names,
    Objective,
    SumLimit,
    Terms,
    equalities,
    names_in,
    read_constraints,
    read_objectives,
    spread_of,
)
from redoxlab.optimize.space.search_space import SearchSpace
from redoxlab.schema.chloride import Chloride
from redoxlab.schema.columns import Schema
from redoxlab.schema.names import find_column, match_column
from redoxlab.schema.overrides import overridden
from redoxlab.study import Desirability, Optimization, Study, Value
from redoxlab.tables.cells.labels import Aliases
from redoxlab.tables.cleaning.apparatus import SIZES
from redoxlab.tables.cleaning.candidates import CandidateList
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.controls import find_controls
from redoxlab.tables.quantities.electricity import (
    Electricity,
    conditions_of,
    numbers_of,
    read_electricity,
)

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Plan:
    """Holds what is to be searched and to what end, as checked against the table."""

    table: CleanTable
    settings: Optimization
    seed: int
    conditions: pd.DataFrame  # the inputs, and any column that only charge or energy needs
    choices: Choices
    schema: Schema
    electricity: Electricity
    objectives: list[Objective]  # a target whose goal is not known has two, which are open
    constraints: list[SumLimit]
    findings: list[Finding]
    candidates: Candidates | None
    aliases: Aliases
    sound_rows: pd.Index  # those that are neither impossible nor a slip
    # By the rows that each spans. An objective that rests on fewer rows gets one of its own.
    spaces: dict[Hashable, SearchSpace] = field(default_factory=dict)
    _spreads: dict[str, float] = field(default_factory=dict)

    @property
    def space(self) -> SearchSpace:
        return next(iter(self.spaces.values()))

    @property
    def frame(self) -> pd.DataFrame:
        return self.space.frame

    @property
    def targets(self) -> list[str]:
        """Returns the targets that the search has to predict."""
        return self.targets_behind(names_in(self.objectives, self.constraints))

    @property
    def guides(self) -> list[str]:
        """Returns the targets whose rows span the search."""
        return self.targets or list(self.table.targets)[:1]

    @cached_property
    def chloride(self) -> Chloride:
        return Chloride.of(self.schema, self.table.constants)

    @cached_property
    def desirability(self) -> dict[str, Desirability]:
        """Returns the study's settings of desirability, by the objective's name."""
        names, setting = (
            [objective.name for objective in self.objectives],
            "optimization.desirability",
        )
        asked = self.settings.desirability.items()
        return {
            find_column(name, names, setting, "objective"): settings for name, settings in asked
        }

    @property
    def values(self) -> pd.DataFrame:
        return pd.concat([self.conditions, self.table.targets], axis=1)

    @cached_property
    def rig_law(self) -> RigLaw | None:
        """Returns the law of scale if the study fixes a size of the rig, and otherwise None."""
        is_usual = set(self.table.apparatus.holding(*SIZES)).isdisjoint(self.choices.fixed)
        return None if is_usual else RigLaw.of(self.table, self.sound_rows)

    def on_its_rig(self, rows: pd.Index) -> pd.DataFrame:
        """Returns the conditions of these rows, scaled to a rig that the study fixes."""
        conditions, law = self.conditions.loc[rows], self.rig_law
        return law.on_a_given_rig(conditions, self.choices.fixed) if law else conditions

    @property
    def demands(self) -> list[str]:
        """States all that the advice must keep to: the constraints, and the limits on inputs."""
        sums = [(limit.terms, limit.bound) for limit in equalities(self.constraints)]
        texts = (
            f"{limit.sum_text} equal to {limit.bound:g}"
            if (limit.terms, limit.bound) in sums
            else str(limit)
            for limit in self.constraints
        )
        return [*dict.fromkeys(texts), *self.choices.limits(self.table.labels).values()]

    @property
    def quantities(self) -> list[str]:
        return [name for name in self.electricity.quantities if self.is_computed(name)]

    def spread(self, terms: Terms) -> float:
        """Returns how much a sum varies in the table, to weigh one against another."""
        if repr(terms) not in self._spreads:
            values = total(terms, numbers_of(self.values), self.electricity)
            self._spreads[repr(terms)] = spread_of(values)
        return self._spreads[repr(terms)]

    def breach(self, constraint: SumLimit, sums: np.ndarray) -> np.ndarray:
        """Returns by how many spreads each sum misses the constraint. An undefined one misses."""
        short = constraint.direction * (constraint.bound - sums) / self.spread(constraint.terms)
        return np.where(short <= _ROUNDING, 0, np.nan_to_num(short, nan=1.0))

    def is_computed(self, name: str) -> bool:
        return name not in self.conditions and name not in self.table.targets

    def targets_behind(self, names: Iterable[str]) -> list[str]:
        """Returns the targets that must be predicted to know these columns or quantities."""
        columns: set[str] = set()
        for name in names:
            columns |= self.electricity.columns_behind(name) if self.is_computed(name) else {name}
        return [target for target in self.table.targets if target in columns]


def make_plan(
    table: CleanTable, schema: Schema, study: Study, listed: CandidateList | None
) -> Plan:
    targets, columns, asked = study.targets, study.columns, study.optimization
    if table.reshaping.by_roles not in (None, columns.roles):
        raise StudyError(
            f"columns.roles has changed since {quoted(table.reshaping.worked_out)} was worked out "
            "from it. Run the whole study again."
        )
    schema = overridden(schema, targets, columns, asked)
    if listed:
        asked = _with_the_lists_choices(asked, schema, listed)
        schema = overridden(schema, targets, columns, asked)
    apparatus, asked = table.apparatus, _without_tests(asked, table, schema, columns.controls)
    choices = read_choices(table, schema, asked, columns.aliases, apparatus)
    conditions = conditions_of(table, schema)
    if not apparatus.constants.keys().isdisjoint(choices.fixed):
        conditions = apparatus.completed(conditions)
        schema = apparatus.metered(schema, apparatus.constants)
    electricity = read_electricity(table, schema)
    names = Names(pd.concat([conditions, table.targets], axis=1), electricity, schema)
    objectives, assumed = read_objectives(asked, targets, names, schema)
    constraints = read_constraints(asked, names.find)
    sums, mixtures = ([], []) if listed else find_mixtures(table.inputs, choices, constraints)
    notes = assumed + schema.findings + electricity.findings() + _new_roles(table, schema)
    plan = Plan(
        table,
        asked,
        study.seed,
        conditions,
        choices,
        schema,
        electricity,
        objectives,
        constraints + sums,
        notes + mixtures,
        Candidates.of(listed, table, choices, columns.aliases) if listed else None,
        columns.aliases,
        sound_rows(table, study.cleaning),
    )
    for objective in objectives:
        if objective.name in [*choices.fixed, *choices.context]:
            raise StudyError(f"optimization.objectives: '{objective.name}' is given, not chosen.")
    for constraint in equalities(constraints):
        if any(name not in conditions for name in constraint.terms):
            raise StudyError(
                f"optimization.constraints: {constraint.sum_text} cannot be hit exactly. "
                "Give min alone, or leave room between min and max."
            )
    return plan


def _without_tests(
    asked: Optimization, table: CleanTable, schema: Schema, stated: dict[str, list[Value]]
) -> Optimization:
    """Keeps controls and scavenger tests out of the advice, unless the study asks for them."""
    controls = find_controls(table.inputs, schema, stated)
    named = [*asked.fixed, *asked.categories, *asked.bounds, *asked.context, *asked.free]
    categories, bounds = dict(asked.categories), dict(asked.bounds)
    for name, tests in (controls.doubted | controls.sure).items():
        options = table.inputs[name][~table.inputs[name].isin(tests)].dropna()
        if match_column(name, named) or schema[name].role != "setting":
            continue
        if schema[name].numeric:
            bounds[name] = (options.min(), options.max())
        else:
            categories[name] = list(options.unique())
    return asked.model_copy(update={"categories": categories, "bounds": bounds})


def _with_the_lists_choices(
    asked: Optimization, schema: Schema, listed: CandidateList
) -> Optimization:
    """Frees each amount or part of the rig in which the listed candidates differ.

    What the list gives before a run is made is chosen with its row, even if it looked measured.
    """
    seem_measured = [name for name in schema.named("observed") if not schema[name].declared]
    given = {match_column(name, schema.columns) for name in [*asked.fixed, *asked.context]}
    chosen = [
        name
        for name in [*schema.named("context", "rig"), *seem_measured]
        if name in listed.cells and listed.cells[name].nunique() > 1 and name not in given
    ]
    free = [name for name in chosen if schema[name].numeric or schema[name].role == "rig"]
    return asked.model_copy(update={"free": [*asked.free, *free]})


def _new_roles(table: CleanTable, schema: Schema) -> list[Finding]:
    """Warns if the time or the current has changed since training, as the forms rest on them."""
    trained = table.schema
    pairs = [(trained.only("time"), schema.only("time")), (trained.current, schema.current)]
    changed = [now for before, now in pairs if now != before and now in table.inputs]
    message = (
        f"The model was trained before {quoted(changed)} had its present role. Charge and energy "
        "follow the new role. Run the whole study again, and the model may gain from it too."
    )
    return [about_columns("train_again", message, *changed)] * bool(changed)
