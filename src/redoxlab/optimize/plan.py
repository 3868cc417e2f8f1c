"""All that a study asks of the search, checked against its table before any model is trained."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.optimize.choices import Choices, read_choices
from redoxlab.optimize.electricity import Electricity, conditions_of, read_electricity
from redoxlab.optimize.goals import Aim, Limit, Names, equalities, read_aims, read_limits
from redoxlab.study import Study
from redoxlab.tables.cleaning import CleanTable
from redoxlab.tables.findings import Finding
from redoxlab.tables.headers import Headers, read_headers


@dataclass(frozen=True)
class Plan:
    table: CleanTable
    study: Study
    conditions: pd.DataFrame  # the inputs, and any column that only charge or energy needs
    choices: Choices
    headers: Headers
    electricity: Electricity
    aims: list[Aim]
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
    choices = read_choices(table, study)
    electricity, findings = read_electricity(table, study)
    conditions = conditions_of(table, electricity, study)
    names = Names(pd.concat([conditions, table.targets], axis=1), electricity)
    aims, assumed = read_aims(study, names, list(table.targets))
    headers = read_headers(conditions, table.time, table.target_settings, electricity.columns)
    limits = read_limits(study, names)
    plan = Plan(
        table, study, conditions, choices, headers, electricity, aims, limits, assumed + findings
    )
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
