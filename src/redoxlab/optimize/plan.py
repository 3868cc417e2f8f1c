"""All that a study asks of the search, checked against its table before any model is trained."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_columns, quoted
from redoxlab.optimize.choices import Choices, read_choices
from redoxlab.optimize.electricity import Electricity, conditions_of, read_electricity
from redoxlab.optimize.goals import Aim, Limit, Names, equalities, read_aims, read_limits
from redoxlab.schema.columns import Schema
from redoxlab.schema.overrides import overridden
from redoxlab.study import Study
from redoxlab.tables.cleaning import CleanTable


@dataclass(frozen=True)
class Plan:
    table: CleanTable
    study: Study
    conditions: pd.DataFrame  # the inputs, and any column that only charge or energy needs
    choices: Choices
    schema: Schema
    electricity: Electricity
    aims: list[Aim]  # a target whose goal is not known has two, which are open
    limits: list[Limit]
    findings: list[Finding]

    @property
    def frame(self) -> pd.DataFrame:
        return pd.concat([self.conditions, self.table.targets], axis=1)

    @property
    def quantities(self) -> list[str]:
        return [name for name in self.electricity.quantities if self.is_computed(name)]

    def is_computed(self, name: str) -> bool:
        return name not in self.conditions and name not in self.table.targets

    def targets_behind(self, names: Iterable[str]) -> list[str]:
        """The targets that must be predicted to know these."""
        columns: set[str] = set()
        for name in names:
            columns |= self.electricity.columns_behind(name) if self.is_computed(name) else {name}
        return [target for target in self.table.targets if target in columns]


def make_plan(table: CleanTable, study: Study) -> Plan:
    schema = overridden(table.schema, study)
    choices = read_choices(table, schema, study)
    electricity = read_electricity(table, schema)
    conditions = conditions_of(table, schema)
    names = Names(pd.concat([conditions, table.targets], axis=1), electricity, schema)
    aims, assumed = read_aims(study, names, schema)
    limits = read_limits(study, names)
    findings = assumed + schema.findings + electricity.findings() + _new_roles(table, schema)
    plan = Plan(table, study, conditions, choices, schema, electricity, aims, limits, findings)
    for aim in aims:
        if aim.name in [*choices.fixed, *choices.context]:
            raise StudyError(f"optimization.objectives: '{aim.name}' is given, not chosen.")
    for limit in equalities(limits):
        if any(name not in conditions for name in limit.terms):
            raise StudyError(
                f"optimization.constraints: {limit.sum_text} cannot be hit exactly. "
                "Give min alone, or leave room between min and max."
            )
    return plan


def _new_roles(table: CleanTable, schema: Schema) -> list[Finding]:
    """The models' forms rest on the time and the current."""
    trained = table.schema
    pairs = [(trained.only("time"), schema.only("time")), (trained.current, schema.current)]
    changed = [now for before, now in pairs if now != before and now in table.inputs]
    message = (
        f"The model was trained before {quoted(changed)} had its present role. Charge and energy "
        "follow the new role. Run the whole study again, and the model may gain from it too."
    )
    return [about_columns("train_again", message, *changed)] * bool(changed)
