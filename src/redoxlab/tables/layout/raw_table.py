"""Holds the long table, with its cells as they were typed. `cleaning` gives them types."""

from dataclasses import dataclass, field

import pandas as pd

from redoxlab.findings import Finding
from redoxlab.schema.columns import Role
from redoxlab.study import PhysicalRoles, Rectangle, Target
from redoxlab.tables.layout.origins import Origins


@dataclass(frozen=True)
class Reshaping:
    """Says how the long table came from the user's sheets.

    By default it is one sheet, as it stands.
    """

    origins: Origins = field(default_factory=Origins)
    roles: dict[str, Role] = field(default_factory=dict)  # that the layout leaves no doubt of
    targets: dict[str, str] = field(default_factory=dict)  # by the study's name, where it differs
    labels: list[str] = field(default_factory=list)  # columns of names, though some are numbers
    also: list[str] = field(default_factory=list)  # targets that the study's own imply
    worked_out: list[str] = field(default_factory=list)  # columns that the user does not fill in
    by_roles: PhysicalRoles | None = None  # under which a target was worked out
    sheet_headers: list[str] = field(default_factory=list)  # of a sheet with a row for each run
    tables: list[Rectangle] = field(default_factory=list)  # as given, or as proposed

    def as_read(self, targets: dict[str, Target]) -> dict[str, Target]:
        """Returns the study's targets, under the long table's names."""
        renamed = {self.targets.get(key, key): target for key, target in targets.items()}
        return renamed | dict.fromkeys(self.also, Target())


@dataclass(frozen=True)
class RawTable:
    """Holds a row for each measurement, with the findings of its reading."""

    frame: pd.DataFrame  # indexed by the row number that a spreadsheet shows
    units: dict[str, str]  # as declared, or from a row of units under the header
    findings: list[Finding]
    file_name: str
    sha256: str
    reshaping: Reshaping = field(default_factory=Reshaping)
