"""Holds a typed table as the tests of its columns see it, and what a test may say of a column."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import pandas as pd

from redoxlab.findings import Finding, question, setting_line
from redoxlab.schema.columns import Column, Product, Quantity, Role, Total
from redoxlab.schema.declared import Declared
from redoxlab.schema.groups import numbered
from redoxlab.schema.headers import Header, read_header
from redoxlab.schema.inference.evidence import is_at_levels, is_numeric, known_values

_LABELS_TO_TELL = 20


@dataclass(frozen=True)
class Verdict:
    """Holds the role that some evidence gives a column."""

    role: Role
    why: str
    is_proven: bool = False  # so that only `columns.keep` overrules it
    question: Finding | None = None
    quantity: Quantity | None = None
    label: str | None = None  # of a property, or the load of which a result is another reading
    formula: Product | Total | None = None


Verdicts = dict[str, Verdict]


@dataclass(frozen=True)
class TypedTable:
    """Holds the typed columns of a table, over the rows that have a result."""

    numeric: dict[str, bool]  # for every column, in the table's order
    values: pd.DataFrame  # of those that may be inputs: floats, and labels as text
    targets: pd.DataFrame
    units: dict[str, str]  # as declared, from a row of units, or as typed in the cells
    foreign: dict[str, str]  # why a column is no part of the table
    filled_down: Callable[[str], pd.Series]  # a column's cells as labels of runs or sources
    offered: frozenset[str] = frozenset()  # the columns in which the candidates give a choice
    design_kind: pd.Series | None = None  # of the rows for which a run sheet states it
    originals: pd.Index | None = None  # one row for each of the sheet's, where those were spread
    from_dates: str | None = None  # a column of days that was added in case this is a log
    addresses: Callable[[Iterable[int]], list[str]] = lambda rows: list(map(str, rows))
    is_by_rows: bool = False  # whether the study says that each row is an experiment


@dataclass(frozen=True)
class Survey:
    """Holds a table's columns, and the verdicts on them so far."""

    table: TypedTable
    declared: Declared
    headers: dict[str, Header]  # of every column
    described: dict[str, Column]  # the targets
    values: pd.DataFrame  # the columns of which nothing has been decided
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)
    found_runs: dict[object, object] = field(default_factory=dict)  # by what they were found from

    def without(self, names: Iterable[str | None]) -> Self:
        left_out = self.values.columns.intersection(list(names))
        return replace(self, values=self.values.drop(columns=left_out)) if len(left_out) else self

    def first(self, role: Role) -> str | None:
        """Returns the column that the study or a verdict gives this role."""
        found = (name for name, verdict in self.verdicts.items() if verdict.role == role)
        declared = self.declared.source if role == "source" else self.declared.first(role)
        return declared or next(found, None)

    @property
    def day(self) -> str | None:
        found = (name for name, verdict in self.verdicts.items() if verdict.quantity == "day")
        return self.declared.day or next(found, None)

    @property
    def axis(self) -> str | None:
        return self.declared.first("time", "sweep")

    @property
    def targets(self) -> pd.DataFrame:
        return self.table.targets

    @property
    def target_quantities(self) -> dict[str, Quantity | None]:
        return {name: column.quantity for name, column in self.described.items()}

    @cached_property
    def numbers(self) -> pd.DataFrame:
        return self.values.select_dtypes("number")

    @cached_property
    def labels(self) -> list[str]:
        return [str(name) for name, column in self.values.items() if not is_numeric(column)]

    @cached_property
    def levelled(self) -> list[str]:
        """Returns the numbers at set levels. The samples of one run count as one use of a value."""
        times = [name for name in self.measuring("duration") if self.may_be_the_time(name)]
        is_later = self.numbers[times[:1]].diff().gt(0).any(axis=1).to_numpy(bool)
        is_repeated = self.numbers.diff().eq(0).to_numpy(bool) & is_later[:, None]
        return [
            str(name)
            for (name, column), repeats in zip(self.numbers.items(), is_repeated.T, strict=True)
            if is_at_levels(column[~repeats] if repeats.mean() > 0.5 else column)
        ]

    def once_for_each_experiment(self, column: pd.Series) -> pd.Series:
        """Returns the column without the rows that differ only in their time.

        This serves before the runs are known.
        """
        return column[~pd.concat([self.experiment, column], axis=1).duplicated()].dropna()

    @cached_property
    def at_levels(self) -> list[str]:
        """Returns the labels, and the numbers at set levels that are no times."""
        return [n for n in [*self.labels, *self.levelled] if n not in self.measuring("duration")]

    @cached_property
    def experiment(self) -> pd.Series:
        return numbered(self.values[self.at_levels].assign(_=0))

    def measuring(self, *quantities: Quantity) -> list[str]:
        return [name for name in self.numbers if self.headers[name].quantity in quantities]

    def may_be_the_time(self, name: str) -> bool:
        """Tells whether a column may be the time of the treatment.

        A bare "t" is as often a thickness, unless it starts from zero or gives a removal.
        """
        header = self.headers[name]
        if header.quantity != "duration" or header.says("preparation"):
            return False
        starts_from_zero = name in self.values and self.values[name].min() == 0
        is_bare = header.says("symbol") and header.unit is None
        return not is_bare or starts_from_zero or self.predicts("removal", "remaining")

    def predicts(self, *quantities: Quantity | None) -> bool:
        return any(column.quantity in quantities for column in self.described.values())

    @property
    def is_of_a_fuel_cell(self) -> bool:
        has_a_load = any(header.quantity == "load" for header in self.headers.values())
        return has_a_load or self.predicts("power", "power_density")

    def labels_say(self, name: str, *concepts: str) -> bool:
        """Tells whether most labels say a concept, as 'Phenol' and 'Atrazine' say "pollution"."""
        return self.labels_are(name, lambda header: header.says(*concepts))

    def labels_are(self, name: str, is_so: Callable[[Header], bool]) -> bool:
        labels = known_values(self.values[name]).value_counts().index[:_LABELS_TO_TELL]
        return 2 * sum(is_so(read_header(label)) for label in labels) > len(labels)


_UNTIL = {
    "result": ("It is taken for a result and left out", "No, it is measured"),
    "observed": ("The model uses it, but it is not searched", "No, nobody sets it"),
    "context": ("It is taken as given, and is not searched", "No, it is given"),
    "unused": ("It is left out", "No, leave it out"),
    "run": ("It is taken to number the runs", "No, it numbers the runs"),
}


def in_doubt(name: str, role: Role, why: str, others: Mapping[str, str] | None = None) -> Verdict:
    """Returns a verdict that holds until the user says whether they set that column."""
    until, refusal = _UNTIL[role]
    answers = {
        "Yes, I set it": setting_line("optimization.free", [name]),
        refusal: stating(name, role),
    }
    message = f"Do you set '{name}' yourself? {until}, since {why}."
    asked = question("doubtful_role", message, {**answers, **(others or {})}, name)
    return Verdict(role, why, question=asked)


def stating(name: str, role: Role) -> str:
    """Returns the line of a study file that gives a column this role."""
    if role == "run":
        return setting_line("columns.run", name)
    return setting_line("columns.meanings", {name: {"role": role}})
