"""Holds one rectangle of a sheet, as it was read."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.findings import Finding
from redoxlab.schema.headers import read_header
from redoxlab.study import Rectangle
from redoxlab.tables.layout.sheets import Sheet, column_number

# The columns that say where each reading stands. No header of a user's has a line break.
ROW, COLUMN, HEADER, PART = PLACE = ["\n1", "\n2", "\n3", "\n4"]


@dataclass(eq=False)
class Part:
    """Holds a rectangle and its readings. Its rows and columns are the sheet's, from 0."""

    table: Rectangle
    sheet: Sheet
    rows: list[int]  # all that it covers, whether they are readings or not
    columns: list[int]
    header: list[int]  # the rows that name its columns
    frame: pd.DataFrame = field(default_factory=pd.DataFrame)  # a row for each reading
    units: dict[str, str] = field(default_factory=dict)  # from a row of units
    findings: list[Finding] = field(default_factory=list)
    names: dict[int, str] = field(default_factory=dict)  # of each column, as the sheet has it
    spelt: dict[str, str] = field(default_factory=dict)  # the long table's name for each of these

    @property
    def holds(self) -> str | None:
        return self.table.holds and self.spelt.get(self.table.holds, self.table.holds)

    @property
    def above(self) -> list[str]:
        """Returns the conditions that its header rows give."""
        return [self.spelt.get(n, n) for names in self.table.above.values() for n in names]

    @property
    def given(self) -> list[str]:
        """Returns the conditions that its header rows and its titles give."""
        return self.above + [self.spelt.get(name, name) for name in self.table.all]

    @property
    def beside(self) -> dict[int, list[str]]:
        """Returns the conditions in each column of labels. An ordinary table has only those."""
        if self.table.holds is None:
            return {column: [name] for column, name in self.names.items()}
        return {column_number(letter): names for letter, names in self.table.beside.items()}

    @property
    def has_a_run_in_each_row(self) -> bool:
        """Tells whether its columns are samples or replicates of what each row sets."""
        return bool(axis_among(self.above)) or all(map(is_a_replicate, self.above))


def axis_among(names: Iterable[str]) -> str | None:
    """Returns the time, or else the load, along which samples were taken."""
    headers = [read_header(name) for name in names]
    times = (h.name for h in headers if h.is_an_axis and h.quantity == "duration")
    return next(times, None) or next((h.name for h in headers if h.quantity == "load"), None)


def is_a_replicate(name: str) -> bool:
    return read_header(name).says_only("replicate")


def misfit(sheet: Sheet, why: str) -> StudyError:
    return StudyError(
        f"data.tables: {sheet.title} does not fit the reading in the study: {why}. Correct the "
        "reading, or delete data.tables to have it proposed afresh."
    )
