"""A typed table as the inference sees it, and what a step of that may say of a column."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import pandas as pd

from redoxlab.findings import Finding, about_columns, setting_line
from redoxlab.schema.columns import Quantity, Role
from redoxlab.schema.groups import numbered
from redoxlab.schema.headers import Header, read_header
from redoxlab.schema.inference.evidence import is_at_levels, is_numeric, known_values

_LABELS_TO_TELL = 20


@dataclass(frozen=True)
class Verdict:
    role: Role
    why: str
    is_proven: bool = False  # so that only `columns.keep` overrules it
    question: Finding | None = None
    quantity: Quantity | None = None


@dataclass(frozen=True)
class Survey:
    values: pd.DataFrame  # the columns that may be inputs: floats, and labels as text
    targets: pd.DataFrame
    headers: dict[str, Header]  # of every column
    target_quantities: dict[str, Quantity | None]
    originals: pd.Index | None = None

    def without(self, names: list[str]) -> Self:
        return replace(self, values=self.values.drop(columns=names))

    @cached_property
    def numbers(self) -> pd.DataFrame:
        return self.values.select_dtypes("number")

    @cached_property
    def labels(self) -> list[str]:
        return [str(name) for name, column in self.values.items() if not is_numeric(column)]

    @cached_property
    def levelled(self) -> list[str]:
        return [str(name) for name, column in self.numbers.items() if is_at_levels(column)]

    def once_for_each_experiment(self, column: pd.Series) -> pd.Series:
        """Before the runs are known: without the rows that differ only in their time."""
        return column[~pd.concat([self._experiment, column], axis=1).duplicated()].dropna()

    @cached_property
    def _experiment(self) -> pd.Series:
        times = self.measuring("duration")
        steady = [name for name in [*self.labels, *self.levelled] if name not in times]
        return numbered(self.values[steady].assign(_=0))

    def measuring(self, *quantities: Quantity) -> list[str]:
        return [name for name in self.numbers if self.headers[name].quantity in quantities]

    def may_be_the_time(self, name: str) -> bool:
        """A bare "t" is as often a thickness, unless it starts from zero or gives a removal."""
        header = self.headers[name]
        if header.quantity != "duration" or header.says("preparation"):
            return False
        starts_from_zero = name in self.values and self.values[name].min() == 0
        is_bare = header.says("symbol") and header.unit is None
        return not is_bare or starts_from_zero or self.predicts("removal", "remaining")

    def predicts(self, *quantities: Quantity | None) -> bool:
        return any(quantity in quantities for quantity in self.target_quantities.values())

    def labels_say(self, name: str, *concepts: str) -> bool:
        """Whether most of its labels do, as 'Phenol' and 'Atrazine' say "pollution"."""
        labels = known_values(self.values[name]).value_counts().index[:_LABELS_TO_TELL]
        return 2 * sum(read_header(label).says(*concepts) for label in labels) > len(labels)


def ask(name: str, question: str, otherwise: str, setting: str) -> Finding:
    """`setting` lists the column if the answer is yes. `otherwise` says what is done until then."""
    line = setting_line(setting, [name])
    return about_columns("doubtful_role", f"{question} {otherwise}", name, setting=line)
