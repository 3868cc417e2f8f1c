"""Turns cells as typed into a typed table and its schema. No model is fitted here."""

from dataclasses import replace
from functools import cache
from typing import TypeVar, get_args

import pandas as pd

from redoxlab.designs.kinds import TITLES
from redoxlab.errors import RowError, StudyError
from redoxlab.findings import Finding, about_columns, quoted, setting_line
from redoxlab.schema.columns import Schema
from redoxlab.schema.declared import Declared, read_declared
from redoxlab.schema.inference.infer import infer_schema
from redoxlab.schema.inference.survey import TypedTable
from redoxlab.schema.overrides import overridden
from redoxlab.schema.runs import Runs
from redoxlab.study import DesignKind, Study
from redoxlab.tables.audit.anomalies import check_currents
from redoxlab.tables.audit.checks import audit_rows
from redoxlab.tables.cells.censored import censored_rows
from redoxlab.tables.cells.labels import check_aliases, merge_aliases
from redoxlab.tables.cells.loads import open_circuits
from redoxlab.tables.cells.numbers import NumberReader, holds_numbers
from redoxlab.tables.cleaning.bookkeeping import (
    fill_down,
    read_grouping,
    read_split,
    replicate_labels,
)
from redoxlab.tables.cleaning.candidates import CandidateList
from redoxlab.tables.cleaning.clean_table import CleanTable, time_among
from redoxlab.tables.cleaning.controls import find_controls
from redoxlab.tables.cleaning.design import design_of, with_every_setting
from redoxlab.tables.cleaning.initial_amounts import with_initial_amounts
from redoxlab.tables.cleaning.input_columns import (
    check_inputs,
    describe_blanks,
    fill_from_labels,
    fill_from_own_run,
    read_columns,
)
from redoxlab.tables.cleaning.repeats import link_repeats, without_duplicates
from redoxlab.tables.cleaning.targets import check_results_differ, read_targets, result_columns
from redoxlab.tables.layout.added_columns import DESIGN_KIND, added_earlier
from redoxlab.tables.layout.raw_table import RawTable

T = TypeVar("T")


def clean_table(
    raw: RawTable, study: Study, listed: CandidateList | None = None, to_model: bool = True
) -> CleanTable:
    """Returns the typed table with its schema.

    The results must differ only if it is `to_model`: the next experiments need no model.
    """
    try:
        return _cleaned(raw, study, listed, to_model)
    except RowError as error:
        if not raw.reshaping.origins.rows:
            raise
        raise StudyError(error.told(raw.reshaping.origins.cells_text(error.rows))) from None


def declared_for(raw: RawTable, study: Study) -> Declared:
    shape = raw.reshaping
    declared = read_declared(
        list(raw.frame), shape.as_read(study.targets), study.columns, shape.roles
    )
    return replace(declared, categorical=declared.categorical | set(shape.labels))


def _cleaned(
    raw: RawTable, study: Study, listed: CandidateList | None, to_model: bool
) -> CleanTable:
    declared, findings = declared_for(raw, study), list(raw.findings)

    def noted(result: tuple[T, list[Finding]]) -> T:
        findings.extend(result[1])
        return result[0]

    if study.data.download and study.data.download.sha256 != raw.sha256:
        message = f"{raw.file_name} is not the file that the study pins: its SHA-256 differs."
        findings.append(Finding("other_file", message))
    added = noted(_added_columns(raw, declared))
    cells = raw.frame.drop(columns=added)
    reader = NumberReader(cells, study.data.decimal, "data", units=raw.units)
    check_aliases(cells, study.columns.aliases)
    cells = noted(merge_aliases(cells, study.columns.aliases))

    everything = cells
    cells = cells.drop(noted(open_circuits(cells, raw.units, declared.categorical)))
    tried = cells[(cells[result_columns(cells, declared.targets)] != "").any(axis=1)]
    candidates = [n for n in cells if not declared.is_never_an_input(n)]
    values, on_reading = read_columns(tried[candidates], declared, reader)
    targets = noted(read_targets(cells, declared.targets, values, reader))
    if to_model:
        check_results_differ(targets)
    rows = targets.index
    numeric = {
        name: pd.api.types.is_float_dtype(values[name]) if name in values else holds_numbers(column)
        for name, column in cells.items()
    }
    # Labels are filled down first: a row with no result may be the one that names its run.
    filled_down = cache(lambda name: fill_down(cells[name])[rows])
    typed = TypedTable(
        numeric, values.loc[rows], targets, reader.units, dict.fromkeys(added, ""), filled_down
    )
    days = next((n for n in raw.reshaping.worked_out if n not in declared.targets), None)
    typed = replace(typed, originals=raw.reshaping.origins.one_for_each_row(rows), from_dates=days)
    typed = replace(
        typed, addresses=raw.reshaping.origins.addresses, is_by_rows=study.validation.by == "rows"
    )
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
    is_from_papers = source_name and source_name not in raw.reshaping.roles
    design = (
        None if is_from_papers or runs.day else design_of(inputs, schema, runs, typed.design_kind)
    )
    block_name = schema.first("block")
    replicate = replicate_labels(cells, schema, rows)
    in_use = [(block_name,), (replicate.name if replicate is not None and runs.time else None,)]
    findings += [finding for finding in left_out if finding.columns not in in_use]
    findings += [finding for name in inputs for finding in on_reading[name]]
    findings += _describe_runs(runs, run, declared) if runs.curves or not design else []
    findings += [Finding("design", f"The runs form {TITLES[design.kind]}.")] if design else []
    inputs = noted(fill_from_labels(noted(fill_from_own_run(inputs, runs)), schema))
    time = time_among(inputs, schema, runs)
    keys = [replace(schema.inferred[n], key=key) for key, n in raw.reshaping.targets.items()]
    schema, inputs = noted(
        with_initial_amounts(
            schema.with_columns(*keys),
            inputs,
            values.loc[rows],
            targets,
            runs,
            time,
            declared.targets,
        )
    )
    schema = overridden(schema, study.targets, study.columns, study.optimization)
    findings += find_controls(inputs, schema, study.columns.controls).questions
    group = link_repeats(runs, inputs.drop(columns=schema.named("observed")), targets)
    kept = noted(without_duplicates(inputs, targets, runs, replicate, study.cleaning.duplicates))
    kept = noted(with_every_setting(inputs.loc[kept], design))
    if (design and not runs.curves) or replicate is not None:  # rows are repeated on purpose
        findings[:] = [finding for finding in findings if finding.kind != "duplicate_kept"]
    inputs, targets = inputs.loc[kept], targets.loc[kept]
    source = None if source is None else source[kept]
    runs = replace(runs, number=runs.number[kept])
    findings += check_currents(cells.loc[kept], schema, reader)
    censored = {name: censored_rows(findings, name) for name in targets}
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
        cells=_without_unused_text(everything, {*inputs, run, source_name, split, block_name}),
        units=reader.units,
        decimal=study.data.decimal or reader.usual,
        audit=audit,
        rows_read=len(raw.frame),
        file_name=raw.file_name,
        sha256=raw.sha256,
        design=design,
        block=block,
        reshaping=raw.reshaping,
        replicate=None if replicate is None else replicate[kept],
    )


def _added_columns(raw: RawTable, declared: Declared) -> tuple[list[str], list[Finding]]:
    """Returns the columns that an earlier run added, unless the study uses them."""
    named = {*declared.keep, *declared.roles}
    added = [name for name in added_earlier(raw.frame, declared.targets) if name not in named]
    message = f"These are no inputs, since an earlier run added them: {quoted(added, 20)}."
    return added, [about_columns("column_left_out", message, *added)] * bool(added)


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
    """Blanks the columns of text that vary and are not used.

    A stored model holds its table, and may be passed on: private notes stay out of it.
    """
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
    if runs.day:
        message = (
            f"The rows are a log of {count} reactor{'s' * (count > 1)} along '{runs.day}', and no "
            "batch. If each is one treatment that took days, name that column as columns.time."
        )
        return [about_columns("runs", message, runs.day)]
    if runs.method == "replicates":
        message = f"Most rows are replicates: each of the {count} distinct settings is one run."
        return [Finding("runs", message)]
    if runs.method == "run column":
        return [about_columns("runs", f"The column '{run}' names {count} runs.", run)]
    found = f"{count} runs were" if count > 1 else "One run was"
    message, line = f"{found} found along '{runs.axis}', by {runs.method}.", ""
    if not declared.first("time", "sweep"):
        message += " If the rows are separate experiments, set validation.by: rows."
        line = "validation: {by: rows}"
    return [about_columns("runs", message, runs.axis, setting=line)]
