"""From cells as typed to a typed table and its schema. No model is fitted here."""

from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar, get_args

import pandas as pd

from redoxlab.chemistry.units import BRACKETED_END
from redoxlab.findings import Finding, about_columns, quoted, setting_line
from redoxlab.schema.columns import Schema
from redoxlab.schema.declared import Declared, read_declared
from redoxlab.schema.designs import ON_SCHEDULE, TITLES, Design, recognise
from redoxlab.schema.inference.infer import TypedTable, infer_schema
from redoxlab.schema.runs import Runs
from redoxlab.study import DesignKind, Study
from redoxlab.tables.audit.anomalies import check_currents
from redoxlab.tables.audit.checks import Audit, audit_rows
from redoxlab.tables.cells.censored import censored_rows
from redoxlab.tables.cells.labels import check_aliases, merge_aliases
from redoxlab.tables.cells.numbers import NumberReader, holds_numbers
from redoxlab.tables.cleaning.bookkeeping import fill_down, read_grouping, read_split
from redoxlab.tables.cleaning.candidates import CandidateList
from redoxlab.tables.cleaning.input_columns import (
    check_inputs,
    describe_blanks,
    fill_from_labels,
    fill_from_own_run,
    read_columns,
)
from redoxlab.tables.cleaning.repeats import link_repeats, without_duplicates
from redoxlab.tables.cleaning.targets import check_results_differ, read_targets, result_columns
from redoxlab.tables.files.grids import Cell
from redoxlab.tables.layout.added_columns import DESIGN_KIND, added_earlier
from redoxlab.tables.layout.reading import RawTable
from redoxlab.tables.layout.summary_rows import summary_rows

T = TypeVar("T")


@dataclass(frozen=True)
class CleanTable:
    """Every frame and series is indexed by the row number that a spreadsheet shows."""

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
    design: Design | None = None
    block: pd.Series | None = None  # of each row of a design, under the column's name

    @property
    def time(self) -> str | None:
        """The input that is the time, whether or not curves run along it."""
        return time_among(self.inputs, self.schema, self.runs)

    @property
    def fingerprint(self) -> object:
        """All that a model may learn from, for the cache: no file name, finding or goal."""
        meanings = [
            (column.name, column.quantity == "count", column.limits, column.complete_removal)
            for column in map(self.schema.__getitem__, self.frame)
        ]
        properties = [(n, self.schema[n].label) for n in self.schema.named("property")]
        runs, limits = self.runs, [self.censored(name) for name in self.targets]
        series = [*(column for _, column in self.frame.items()), runs.number, self.group]
        series += [] if self.block is None else [self.block]
        structure = runs.method, runs.axis, runs.curves, runs.time, self.time, self.design
        return repr((meanings, properties, limits, structure)), [
            pd.util.hash_pandas_object(values).to_numpy() for values in series
        ]

    @property
    def frame(self) -> pd.DataFrame:
        return pd.concat([self.inputs, self.targets], axis=1)

    @property
    def labels(self) -> dict[str, list[str]]:
        """The labels of each categorical input."""
        columns = self.inputs.select_dtypes(exclude="number")
        return {name: list(column.unique()) for name, column in columns.items()}

    def censored(self, target: str) -> list[int]:
        """The rows whose result is a limit of the method, and no reading."""
        return censored_rows(self.findings, target)

    def with_unit(self, column: str) -> str:
        """The header, and the unit that stood under it or in its cells."""
        unit = self.units.get(column)
        return f"{column} ({unit})" if unit and not BRACKETED_END.search(column) else column

    @property
    def target_units(self) -> dict[str, str]:
        """To write after a value, or "" where there is no sure unit."""
        return {
            c.name: "%" if c.complete_removal == 100 or c.unit == "percent" else c.unit or ""
            for c in map(self.schema.__getitem__, self.targets)
        }

    @property
    def description(self) -> str:
        return f"{self.file_name}: {self.rows_read} rows read, {len(self.inputs)} used."

    @property
    def headers(self) -> list[str]:
        """Of all the user's own columns, in their order."""
        return list(self.cells)

    def constant(self, name: str) -> Cell:
        """The one value that a column holds, or "" if it has several or none."""
        values = set(self.cells[name]) - {""}
        return values.pop() if len(values) == 1 else ""

    def numbers_in(self, name: str) -> pd.Series:
        """Of a column that is no input, such as a volume that never varies."""
        reader = NumberReader(self.cells, None, "data", self.decimal, self.units)
        return reader.read(self.cells[name])[0][self.inputs.index]


def time_among(inputs: pd.DataFrame, schema: Schema, runs: Runs) -> str | None:
    time = runs.time or schema.only("time")
    return time if time in inputs else None


def clean_table(
    raw: RawTable, study: Study, listed: CandidateList | None = None, to_model: bool = True
) -> CleanTable:
    """The next experiments need no model, so for them the results need not differ."""
    declared = read_declared(list(raw.frame.columns), study.targets, study.columns)
    findings = list(raw.findings)

    def noted(result: tuple[T, list[Finding]]) -> T:
        findings.extend(result[1])
        return result[0]

    if study.data.download and study.data.download.sha256 != raw.sha256:
        message = f"{raw.file_name} is not the file that the study pins: its SHA-256 differs."
        findings.append(Finding("other_file", message))
    added, foreign = noted(_foreign_columns(raw, declared))
    cells = raw.frame.drop(columns=added)
    reader = NumberReader(cells, study.data.decimal, "data", units=raw.units)
    check_aliases(cells, study.columns.aliases)
    cells = noted(merge_aliases(cells.drop(noted(summary_rows(cells))), study.columns.aliases))

    tried = cells[(cells[result_columns(cells, declared.targets)] != "").any(axis=1)]
    candidates = [n for n in cells if n not in foreign and not declared.is_never_an_input(n)]
    values, on_reading = read_columns(tried[candidates], declared, reader)
    targets = noted(read_targets(cells, declared.targets, values, reader))
    if to_model:
        check_results_differ(targets)
    rows = targets.index
    numeric = {
        name: pd.api.types.is_float_dtype(values[name]) if name in values else holds_numbers(own)
        for name, own in cells.items()
    }
    # Labels are filled down first: a row with no result may be the one that names its run.
    filled_down = cache(lambda name: fill_down(cells[name])[rows])
    typed = TypedTable(numeric, values.loc[rows], targets, reader.units, foreign, filled_down)
    if DESIGN_KIND in raw.frame:
        stated = raw.frame.loc[rows, DESIGN_KIND]
        typed = replace(typed, design_kind=stated[stated.isin(get_args(DesignKind))])
    if listed:
        constants = {
            name for name in listed.cells if name in values and values[name].nunique() == 1
        }
        distinct = {name for name in constants if listed.cells[name].nunique() > 1}
        typed = replace(typed, offered=frozenset(listed.varied | distinct))
    schema, runs = infer_schema(typed, declared, study)

    run, source_name, split = (schema.first(role) for role in ("run", "source", "split"))
    source_name = declared.source or source_name
    for name in dict.fromkeys(filter(None, [run, source_name])):
        findings += read_grouping(cells[name])[1]
    source = filled_down(source_name) if source_name else None
    given_test = noted(read_split(cells.loc[rows, split])) if split else None
    inputs = values.loc[rows, [name for name in values if schema[name].is_input]]
    left_out = _describe_left_out(schema, candidates)
    check_inputs(inputs, left_out)
    design = None if source_name else _design_of(inputs, schema, runs, typed.design_kind)
    block_name = schema.first("block") if design else None
    findings += [finding for finding in left_out if finding.columns != (block_name,)]
    findings += [finding for name in inputs for finding in on_reading[name]]
    findings += _describe_runs(runs, run, declared) if runs.curves or not design else []
    findings += [Finding("design", f"The runs form {TITLES[design.kind]}.")] if design else []
    inputs = noted(fill_from_labels(noted(fill_from_own_run(inputs, runs)), schema))
    group = link_repeats(runs, inputs.drop(columns=schema.named("observed")), targets)
    kept = noted(without_duplicates(inputs, targets, runs, study.cleaning.duplicates))
    if design and not runs.curves:  # it repeats runs on purpose
        findings[:] = [finding for finding in findings if finding.kind != "duplicate_kept"]
    inputs, targets = inputs.loc[kept], targets.loc[kept]
    source = None if source is None else source[kept]
    runs = replace(runs, number=runs.number[kept])
    findings += check_currents(cells.loc[kept], schema, reader)
    censored = {name: censored_rows(findings, name) for name in targets}
    time = time_among(inputs, schema, runs)
    removals = [name for name, target in declared.targets.items() if target.kind == "removal"]
    block = filled_down(block_name)[kept].rename(block_name) if block_name else None
    conditions = inputs if block is None else inputs.join(block)
    audit = audit_rows(
        conditions, targets, schema, runs, time, source, censored, study.cleaning, removals
    )
    return CleanTable(
        inputs=inputs,
        targets=targets,
        schema=schema,
        runs=runs,
        group=group[kept],
        source=source,
        given_test=None if given_test is None else given_test[kept],
        findings=findings + audit.findings + describe_blanks(inputs),
        cells=_without_unused_text(cells, {*inputs, run, source_name, split, block_name}),
        units=reader.units,
        decimal=study.data.decimal or reader.usual,
        audit=audit,
        rows_read=len(raw.frame),
        file_name=raw.file_name,
        sha256=raw.sha256,
        design=design,
        block=block,
    )


def _design_of(
    inputs: pd.DataFrame, schema: Schema, runs: Runs, stated: pd.Series | None
) -> Design | None:
    """Of curves, by the first row of each."""
    factors = inputs.drop(columns=schema.named("property", "observed"), errors="ignore")
    if not runs.curves:
        return recognise(factors, stated)
    position, factors = inputs[runs.axis], factors.drop(columns=runs.axis, errors="ignore")
    is_steady = (factors.groupby(runs.number).nunique() <= 1).all(axis=None)
    design = recognise(factors[~runs.number.duplicated()], stated) if is_steady else None
    # An equation for each time needs one schedule. Curves on a grid of settings suit any model.
    is_shared = runs.number.groupby(position).nunique().min() >= ON_SCHEDULE * runs.number.nunique()
    suits = bool(design and design.kind in get_args(DesignKind) and runs.time and is_shared)
    return design and replace(
        design, is_made_for_an_equation=design.is_made_for_an_equation and suits
    )


def _foreign_columns(
    raw: RawTable, declared: Declared
) -> tuple[tuple[list[str], dict[str, str]], list[Finding]]:
    """Those that an earlier run added, and those of another table with the reason."""
    unnamed = set(raw.frame.columns) - declared.keep - declared.roles.keys()
    added = [name for name in added_earlier(raw.frame, declared.targets) if name in unnamed]
    aside = [name for name in raw.aside if name in unnamed and name not in added]
    reasons = [(added, "an earlier run added them"), (aside, "they stand apart as a short table")]
    return (added, dict.fromkeys(aside, "it belongs to a short table beside this one")), [
        about_columns(
            "column_left_out", f"These are no inputs, since {why}: {quoted(names, 20)}.", *names
        )
        for names, why in reasons
        if names
    ]


def _describe_left_out(schema: Schema, candidates: list[str]) -> list[Finding]:
    findings = []
    for column in map(schema.inferred.__getitem__, candidates):
        if not (column.is_input or column.role == "run"):
            line = setting_line("columns.keep", [column.name])
            message = f"'{column.name}' is not an input: {column.why}. "
            if column.role == "result":
                message += "To predict it too, list it under targets."
            else:
                message += "List it under columns.keep to use it."
            findings.append(about_columns("column_left_out", message, column.name, setting=line))
    return findings


def _without_unused_text(cells: pd.DataFrame, used: set[str | None]) -> pd.DataFrame:
    """A stored model holds its table, and may be passed on: private notes stay out of it."""
    kept = cells.copy()
    for name, column in cells.items():
        alike = column.nunique() == 1
        if name not in used and not alike and not holds_numbers(column):
            kept[name] = ""
    return kept


def _describe_runs(runs: Runs, run: str | None, declared: Declared) -> list[Finding]:
    count = runs.number.nunique()
    if runs.method == "none":
        message = (
            "No curves were found, so each row counts as an experiment of its own. If some rows "
            "come from one experiment, name columns.run, or the scores will be too good."
        )
        return [Finding("runs", message)]
    if runs.method == "replicates":
        message = f"Most rows are replicates: each of the {count} distinct settings is one run."
        return [Finding("runs", message)]
    if runs.method == "run column":
        return [about_columns("runs", f"The column '{run}' names {count} runs.", run)]
    message, line = f"{count} runs were found along '{runs.axis}', by {runs.method}.", ""
    if not declared.first("time", "sweep"):
        message += " If the rows are separate experiments, set validation.by: rows."
        line = "validation: {by: rows}"
    return [about_columns("runs", message, runs.axis, setting=line)]
