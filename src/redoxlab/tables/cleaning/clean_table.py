"""Holds a typed table with its schema: what every later stage starts from."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from redoxlab.chemistry.units import with_unit
from redoxlab.designs.kinds import RecognisedDesign
from redoxlab.findings import Finding
from redoxlab.schema.columns import Role, Schema
from redoxlab.schema.runs import Runs
from redoxlab.tables.audit.checks import Audit
from redoxlab.tables.cells.censored import censored_rows
from redoxlab.tables.cells.numbers import NumberReader
from redoxlab.tables.cleaning.apparatus import Apparatus
from redoxlab.tables.files.grids import Cell
from redoxlab.tables.layout.origins import Origins
from redoxlab.tables.layout.raw_table import Reshaping

_AS_MEANT = 0.07


@dataclass(frozen=True)
class CleanTable:
    """Holds a typed table with its schema, its runs and its findings.

    Every frame and series is indexed by the long table's row, as a spreadsheet shows it.
    """

    inputs: pd.DataFrame  # floats with NaN, and labels as text
    targets: pd.DataFrame
    schema: Schema  # under the study that it was cleaned for
    runs: Runs
    group: pd.Series  # the same for runs that repeat one curve
    source: pd.Series | None
    given_test: pd.Series | None
    findings: list[Finding]  # but for the schema's own
    cells: pd.DataFrame  # the user's own columns, as typed, but for unused text
    units: dict[str, str]  # from a row of units, or as typed in the cells
    decimal: str | None
    audit: Audit
    rows_read: int
    file_name: str
    sha256: str
    design: RecognisedDesign | None = None
    block: pd.Series | None = None  # of each row, under the column's name
    replicate: pd.Series | None = None  # of each row, where a column numbers them
    reshaping: Reshaping = field(default_factory=Reshaping)

    @property
    def time(self) -> str | None:
        """Returns the input that is the time, whether or not curves run along it."""
        return time_among(self.inputs, self.schema, self.runs)

    @property
    def fingerprint(self) -> object:
        """Returns all that a model may learn from, for the cache: no file name, finding or goal."""
        meanings = [
            (
                column.name,
                column.quantity == "count",
                column.limits,
                column.complete_removal,
                column.start,
            )
            for column in map(self.schema.__getitem__, self.frame)
        ]
        properties = [(n, self.schema[n].label) for n in self.schema.named("property")]
        runs, limits = self.runs, [self.censored(name) for name in self.targets]
        series = [*(column for _, column in self.frame.items()), runs.number, self.group]
        series += [] if self.block is None else [self.block]
        structure = runs.method, runs.axis, runs.curves, runs.time, runs.day, self.time, self.design
        drive = (
            self.apparatus.drive,
            self.apparatus.agents,
            self.as_inferred("context"),
            self.as_inferred("observed"),
        )
        return repr((meanings, properties, limits, structure, drive)), [
            pd.util.hash_pandas_object(values).to_numpy() for values in series
        ]

    @property
    def frame(self) -> pd.DataFrame:
        return pd.concat([self.inputs, self.targets], axis=1)

    @property
    def origins(self) -> Origins:
        return self.reshaping.origins

    def as_removal(self, target: str, values: pd.Series) -> pd.Series:
        """Turns readings or predictions of what remains into removals. Others stay as they are."""
        start = self.schema[target].start
        return values if start is None else 100 - values / self.per_point(target)[values.index]

    def per_point(self, target: str) -> pd.Series:
        """Returns, by row, how much of what remains is one point of removal.

        For other targets it is 1.
        """
        start = self.schema[target].start
        sizes = pd.Series(start.per_point(self.inputs) if start else 1.0, self.inputs.index)
        return sizes.fillna(sizes.median()) * self.strengths.get(target, 1.0)

    @cached_property
    def strengths(self) -> dict[str, pd.Series]:
        """Returns, by concentration and row, the run's first sample over the amount meant.

        A solution that came out 5 % too strong must not pass for a slower run.
        """
        found = {}
        for name, y in self.targets.items():
            if (start := self.schema[name].start) and self.runs.curves:
                meant = 100 * start.per_point(self.inputs)
                ratio = first_samples(y, self.inputs, self.runs, self.time) / meant
                if abs(ratio.median() - 1) < _AS_MEANT:
                    found[name] = ratio.where((ratio - 1).abs() < 3 * _AS_MEANT, 1.0)
        return found

    @property
    def labels(self) -> dict[str, list[str]]:
        """Returns the labels of each categorical input."""
        columns = self.inputs.select_dtypes(exclude="number")
        return {name: list(column.unique()) for name, column in columns.items()}

    @property
    def labels_to_choose(self) -> list[str]:
        """Returns the categorical inputs, but for those that only describe another."""
        columns = self.inputs.select_dtypes(exclude="number")
        return [name for name in columns if self.schema[name].role != "property"]

    def as_inferred(self, role: Role) -> list[str]:
        """Returns the inputs of this role, whatever the study's `optimization` makes of them."""
        return [name for name in self.inputs if self.schema.inferred[name].role == role]

    def censored(self, target: str) -> list[int]:
        """Returns the rows whose result is a limit of the method, and no reading."""
        return censored_rows(self.findings, target)

    def with_unit(self, column: str) -> str:
        """Returns the header, with the unit that stood under it or in its cells."""
        return with_unit(column, self.units.get(column))

    @property
    def target_units(self) -> dict[str, str]:
        """Returns each target's unit to write after a value, or "" where there is no sure unit."""
        return {
            c.name: "%" if c.complete_removal == 100 or c.unit == "percent" else c.unit or ""
            for c in map(self.schema.__getitem__, self.targets)
        }

    @property
    def description(self) -> str:
        noun = "measurements" if self.origins.gathered else "rows"
        return f"{self.file_name}: {self.rows_read} {noun} read, {len(self.inputs)} used."

    @property
    def headers(self) -> list[str]:
        """Returns the headers of all the user's own columns, in their order."""
        return [name for name in self.cells if name not in self.reshaping.worked_out]

    @cached_property
    def apparatus(self) -> Apparatus:
        return Apparatus.of(self)

    @cached_property
    def constants(self) -> dict[str, Cell]:
        """Returns the value of each of the user's columns that has only one."""
        cells = {name: self.constant(name) for name in self.headers if name not in self.inputs}
        return {name: cell for name, cell in cells.items() if cell != ""}

    def constant(self, name: str) -> Cell:
        """Returns the one value that a column holds, or "" if it has several or none."""
        values = set(self.cells[name]) - {""}
        return values.pop() if len(values) == 1 else ""

    def numbers_in(self, name: str) -> pd.Series:
        """Reads the numbers of a column that is no input, such as a volume that never varies."""
        reader = NumberReader(self.cells, None, "data", self.decimal, self.units)
        return reader.read(self.cells[name])[0][self.inputs.index]


def time_among(inputs: pd.DataFrame, schema: Schema, runs: Runs) -> str | None:
    time = runs.time or schema.only("time")
    return time if time in inputs else None


def first_samples(y: pd.Series, inputs: pd.DataFrame, runs: Runs, time: str | None) -> pd.Series:
    """Returns the first sample of each row's run, if it was taken before the treatment began."""
    if time is None or not (runs.time or runs.method == "run column"):
        return y * np.nan
    times, run = inputs[time].where(y.notna()), runs.number
    is_first = (times == times.groupby(run).transform("min")) & (times <= 0)
    return y.where(is_first).groupby(run).transform("mean")
