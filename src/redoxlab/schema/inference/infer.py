"""Settles what every column is: by the study first, and then by the evidence."""

from collections.abc import Mapping
from dataclasses import replace

from redoxlab.schema.columns import Column, Product, Role, Schema, Total
from redoxlab.schema.declared import Declared
from redoxlab.schema.headers import Header, read_header
from redoxlab.schema.inference.electrical import CURRENTS
from redoxlab.schema.inference.experiments import runs_in, sampled_along, time_of
from redoxlab.schema.inference.inputs import describe_input, doubt_about_rig
from redoxlab.schema.inference.precedence import DeclaredInputs, judged
from redoxlab.schema.inference.products import worked_out
from redoxlab.schema.inference.properties import values_by_label
from redoxlab.schema.inference.survey import Survey, TypedTable, Verdict
from redoxlab.schema.inference.targets import (
    as_its_course_shows,
    dark_start,
    describe_target,
    input_limits,
)
from redoxlab.schema.names import find_column, match_column
from redoxlab.schema.overrides import named_as_inputs, overridden, weighed_in
from redoxlab.schema.runs import Runs
from redoxlab.study import Study

_WORD_FOR = {"time": "time", "cell_voltage": "voltage", "resistance": "load"}
_LEFT_OUT = ("result", "unused", "run", "source", "block")
_STATED = "columns.meanings says so"


def infer_schema(table: TypedTable, declared: Declared, study: Study) -> tuple[Schema, Runs]:
    """Returns the schema and the runs. A stated role keeps the reason that bears it out."""
    schema, runs = _inferred(table, declared, study, {})
    stated = _stated_roles(table, declared, study)
    if others := {name: role for name, role in stated.items() if schema[name].role != role}:
        schema, runs = _inferred(table, declared, study, others)
    settled = (
        replace(schema[n], question=None) for n, role in stated.items() if schema[n].role == role
    )
    return overridden(
        schema.with_columns(*settled), study.targets, study.columns, study.optimization
    ), runs


def schema_of_inputs(
    table: TypedTable, declared: Declared, study: Study, runs: Runs, run: str | None
) -> Schema:
    """Returns the schema of a table whose inputs and runs were settled before.

    All of its `values` are inputs.
    """
    survey = _survey(table, declared, study)
    named = (
        {run: Verdict("run", "its header names the runs")}
        if run and not survey.first("run")
        else {}
    )
    return _schema(
        replace(survey, verdicts={**survey.verdicts, **worked_out(survey), **named}), runs, {}
    )


def _stated_roles(table: TypedTable, declared: Declared, study: Study) -> dict[str, Role]:
    """Returns those of `columns.meanings`, but for columns of which another setting speaks."""
    spoken_of = {
        *declared.roles,
        *declared.keep,
        *named_as_inputs(study.optimization, table.numeric),
    }
    names = [*table.numeric, *table.targets]
    roles = {
        find_column(n, set(names), "columns.meanings"): meaning.role
        for n, meaning in study.columns.meanings.items()
    }
    return {
        n: role for n, role in roles.items() if role and n not in spoken_of and n in table.values
    }


def _survey(table: TypedTable, declared: Declared, study: Study) -> Survey:
    names = dict.fromkeys([*table.numeric, *table.targets])
    headers = {name: read_header(name, table.units.get(name)) for name in names}
    targets = {
        n: describe_target(headers[n], target, table.targets[n])
        for n, target in declared.targets.items()
    }
    for role, given in study.columns.roles:  # such a column reads as if its header had said so
        if name := given and given.column and match_column(given.column, headers):
            headers[name] = Header(name, None, None, frozenset({_WORD_FOR.get(role, role)}), ())
    verdicts = {n: Verdict("property", "", label=label) for n, label in declared.label_of.items()}
    unset = [*verdicts, *(n for n, (role, _) in declared.roles.items() if role == "observed")]
    return Survey(table, declared, headers, targets, table.values, verdicts).without(unset)


def _inferred(
    table: TypedTable, declared: Declared, study: Study, stated: Mapping[str, Role]
) -> tuple[Schema, Runs]:
    survey, asked, names = _survey(table, declared, study), study.optimization, table.values.columns
    left_out = {name: Verdict(role, _STATED) for name, role in stated.items() if role in _LEFT_OUT}
    unset = {name: Verdict(role, _STATED) for name, role in stated.items() if role == "observed"}
    survey = replace(
        survey.without([*left_out, *unset]), verdicts={**left_out, **unset, **survey.verdicts}
    )
    ranged = {match_column(n, names) for n in [*asked.bounds, *asked.categories, *table.offered]}
    prices = (*CURRENTS, "cell_voltage", "energy")
    word = DeclaredInputs(
        {*named_as_inputs(asked, names), *table.offered, *stated},
        [name for name in names if name in ranged and table.values[name].nunique() == 1],
        [name for name in weighed_in(asked, names) if survey.headers[name].quantity in prices],
    )
    survey = judged(survey, word)
    runs = runs_in(survey)
    return _schema(survey, runs, stated), runs


def _schema(survey: Survey, runs: Runs, stated: Mapping[str, Role]) -> Schema:
    """Builds the schema from a survey's verdicts.

    Headers are read as they stand here, so that `columns.roles` can be taken back.
    """
    table, verdicts = survey.table, survey.verdicts
    left_out = [name for name, verdict in verdicts.items() if verdict.role in _LEFT_OUT]
    inputs = table.values.drop(columns=left_out, errors="ignore")
    headers = {name: read_header(name, table.units.get(name)) for name in survey.headers}
    survey = replace(survey, values=inputs, headers=headers)
    time = (
        Column(runs.time, "time", "the runs are sampled along it")
        if runs.time
        else time_of(survey, runs)
    )
    sure_time = time.name if time and time.role == "time" and time.name in inputs else None
    targets = {
        name: as_its_course_shows(column, table.targets[name], inputs, runs, sure_time)
        for name, column in survey.described.items()
    }
    survey, swept = (
        replace(survey, described=targets),
        not runs.time and sampled_along(survey, runs),
    )
    columns = dict.fromkeys(headers) | targets
    for name in (name for name in headers if name not in targets):
        column = _input(survey, name) if name in inputs else _left_out(survey, name)
        if name == swept and column.quantity:
            column = _with_role(column, "sweep", "the curves are sampled along it")
        if time and name == time.name and column.role != "sweep":
            column = _as_time(column, time)
        if name in stated and name in inputs and column.role not in ("time", "sweep"):
            column = replace(
                _with_role(column, stated[name], _STATED), label=None, product=None, total=None
            )
        if name in survey.declared.roles:
            role, setting = survey.declared.roles[name]
            column = replace(_with_role(column, role, f"{setting} says so"), declared=True)
        if name in table.values and column.numeric:
            column = column.within(input_limits(column.quantity, table.values[name]))
        if name == runs.time and (earliest := _dark_start(table, runs, targets)) is not None:
            column = replace(column, low=earliest)
        columns[name] = replace(column, quantity="day") if name == survey.day else column
    settled = {name: column for name, column in columns.items() if column}
    return Schema(settled, settled)


def _dark_start(table: TypedTable, runs: Runs, targets: dict[str, Column]) -> float | None:
    signs = {"removal": 1, "remaining": -1}
    removed = (
        signs[c.quantity] * table.targets[n] for n, c in targets.items() if c.quantity in signs
    )
    return dark_start(table.values[runs.time], next(removed, None), runs.number)


def _input(survey: Survey, name: str) -> Column:
    column, verdict = describe_input(survey, name), survey.verdicts.get(name)
    if verdict is None or (verdict.formula and column.role != "setting"):
        return column
    column = replace(column, role=verdict.role, why=verdict.why, question=verdict.question)
    if verdict.label:
        by_label = values_by_label(survey.table.values, name, verdict.label)
        why = f"it has one value for each '{verdict.label}'"
        return replace(column, label=verdict.label, by_label=by_label, why=why)
    product = verdict.formula if isinstance(verdict.formula, Product) else None
    return replace(
        column,
        product=product,
        total=verdict.formula if isinstance(verdict.formula, Total) else None,
    )


def _left_out(survey: Survey, name: str) -> Column:
    table, header = survey.table, survey.headers[name]
    verdict = survey.verdicts.get(name) or Verdict("unused", table.foreign.get(name, ""))
    numeric = table.numeric[name]
    quantity = header.quantity if numeric and verdict.role in ("unused", "result") else None
    if name in table.foreign or (quantity in ("area", "volume") and doubt_about_rig(header)):
        quantity = None
    unit = header.unit if numeric else None
    return Column(
        name,
        verdict.role,
        verdict.why,
        verdict.quantity or quantity,
        unit,
        numeric,
        question=verdict.question,
    )


def _with_role(column: Column, role: Role, why: str) -> Column:
    return replace(column, role=role, why=why, question=None)


def _as_time(column: Column, time: Column) -> Column:
    if time.question:
        return replace(column, question=time.question) if column.is_input else column
    column = replace(column, quantity="time")
    return _with_role(column, "time", time.why) if column.is_input else column
