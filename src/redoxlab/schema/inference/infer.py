"""Settle what every column is: by the study first, then by its values, then by its header."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd

from redoxlab.findings import quoted
from redoxlab.schema.columns import Column, Role, Schema
from redoxlab.schema.declared import Declared
from redoxlab.schema.designs import is_a_factor
from redoxlab.schema.headers import Header, read_header
from redoxlab.schema.inference import bookkeeping, logs, results
from redoxlab.schema.inference.electrical import (
    CURRENTS,
    along_a_polarisation,
    measured_in_a_treatment,
)
from redoxlab.schema.inference.inputs import (
    describe_input,
    doubt_about_rig,
    is_observed,
    treatment_time,
)
from redoxlab.schema.inference.leaks import give_aways
from redoxlab.schema.inference.products import find_products, find_totals
from redoxlab.schema.inference.properties import find_properties, values_by_label
from redoxlab.schema.inference.survey import Survey, Verdict
from redoxlab.schema.inference.targets import (
    as_its_course_shows,
    dark_start,
    describe_target,
    input_limits,
)
from redoxlab.schema.names import match_column
from redoxlab.schema.overrides import named_as_inputs, overridden, weighed_in
from redoxlab.schema.runs import Runs, find_runs, share_on_curves, without_curves
from redoxlab.study import Study

_WORD_FOR = {"time": "time", "cell_voltage": "voltage", "resistance": "load"}
_NEVER_PRODUCTS = (*CURRENTS, "cell_voltage", "area", "volume", "concentration", "duration")


@dataclass(frozen=True)
class TypedTable:
    """Over the rows that have a result."""

    numeric: dict[str, bool]  # for every column, in the table's order
    values: pd.DataFrame  # of those that may be inputs
    targets: pd.DataFrame
    units: dict[str, str]  # from a row of units, or as typed in the cells
    foreign: dict[str, str]  # why a column is no part of the table
    filled_down: Callable[[str], pd.Series]  # a column's cells as labels of runs or sources
    offered: frozenset[str] = frozenset()  # the columns in which the candidates give a choice
    design_kind: pd.Series | None = None  # of the rows for which a run sheet states it
    originals: pd.Index | None = None  # one row for each of the sheet's, where those were spread
    from_dates: str | None = None  # a column of days that was added in case this is a log


def infer_schema(table: TypedTable, declared: Declared, study: Study) -> tuple[Schema, Runs]:
    inference = _Inference(table, declared, study)
    runs = inference.sort_out()
    sections = study.targets, study.columns, study.optimization
    return overridden(inference.schema(runs), *sections), runs


def schema_of_inputs(
    table: TypedTable, declared: Declared, study: Study, runs: Runs, run: str | None
) -> Schema:
    """For a table whose inputs, which are all of its `values`, and runs were settled before."""
    inference = _Inference(table, declared, study)
    if run and not inference.run:
        inference.left_out[run] = Verdict("run", "its header names the runs")
    return inference.schema(runs)


class _Inference:
    def __init__(self, table: TypedTable, declared: Declared, study: Study) -> None:
        self.table, self.declared, self.study = table, declared, study
        names = dict.fromkeys([*table.numeric, *table.targets])
        self.headers = {name: read_header(name, table.units.get(name)) for name in names}
        self.targets = {
            name: describe_target(self.headers[name], target, table.targets[name])
            for name, target in declared.targets.items()
        }
        quantities = {name: column.quantity for name, column in self.targets.items()}
        # What is still taken for a condition. It shrinks as columns are sorted out.
        self.survey = Survey(
            table.values, table.targets, self._told_headers(), quantities, table.originals
        )
        self.left_out: dict[str, Verdict] = {}
        self.observed: dict[str, Verdict] = {}
        self.label_of = dict(declared.label_of)
        self.axis, self.day = declared.first("time", "sweep"), declared.day
        self.named = named_as_inputs(study.optimization, table.values.columns) | table.offered
        ranged = [*study.optimization.bounds, *study.optimization.categories, *table.offered]
        self.opened = {match_column(name, table.values.columns) for name in ranged}

    def _told_headers(self) -> dict[str, Header]:
        """A column under `columns.roles` reads as if its header had said so."""
        headers = dict(self.headers)
        for role, given in self.study.columns.roles:
            if name := given and given.column and match_column(given.column, headers):
                concepts = frozenset({_WORD_FOR.get(role, role)})
                headers[name] = Header(name, None, None, concepts, ())
        return headers

    @property
    def run(self) -> str | None:
        return self._first("run")

    def _first(self, role: Role) -> str | None:
        found = (name for name, verdict in self.left_out.items() if verdict.role == role)
        return self.declared.first(role) or next(found, None)

    def sort_out(self) -> Runs:
        """Take all that is no condition out of the survey, and find the runs among the rest."""
        self._accept(self._run_by_its_header())
        self._accept(self._one_source(bookkeeping.bookkeeping(self.survey)))
        self._sort_out_a_log()
        constants = [name for name in self.table.values if self.table.values[name].nunique() == 1]
        counters = [] if self.run else bookkeeping.counts_groups(self.survey)
        observed = [n for n in self.survey.values if is_observed(self.survey.headers[n])]
        observed += [n for n, (role, _) in self.declared.roles.items() if role == "observed"]
        self._set_aside(observed)

        load, yielding = along_a_polarisation(self.survey, self.axis)
        self._accept(yielding)
        self._accept(self._leaks(load))
        if not self.survey.predicts("power", "power_density") and load is None and not self.day:
            self._accept(measured_in_a_treatment(self.survey, constants))
        named = results.named_as_results(self.survey)
        likely = self.survey.without([*named, *counters])
        runs = self._find_runs(likely)
        taken = {*self.declared.roles, *self.label_of.values(), *counters, runs.axis}
        self.label_of |= find_properties(self.survey, runs.number, taken)
        self._accept({name: said for name, said in named.items() if name not in self.label_of})

        sure = {*self.label_of, *self.declared.roles, load, *self._worked_out()}
        self._accept(
            results.results_by_values(
                self.survey.without(self._left(counters)), sure, [*self.headers]
            )
        )
        for name in self._left(counters):
            others = self.survey.values.drop(columns=self._left(counters))
            if not self.run and bookkeeping.holds_conditions_still(
                self.survey.values[name], others
            ):
                self._accept({name: bookkeeping.run_by_values(name)})
        if self.run or list(likely.values) != list(self.survey.values):
            runs = self._find_runs(self.survey)
        if logged := results.logged_along_runs(self.survey, runs, sure):
            self._accept(logged)
            runs = self._find_runs(self.survey)
        return runs

    def _sort_out_a_log(self) -> None:
        reactor = self.run or logs.find_reactor(self.survey)
        labels = self.table.filled_down(reactor) if reactor else None
        if not (self.day or self.axis):
            self.day = logs.find_day(self.survey.without(self._left([str(reactor)])), labels)
        if self.day:
            self.observed[self.day] = Verdict("observed", "it is the day of operation")
            self._accept({reactor: Verdict("run", "it names the reactors")} if reactor else {})
            self._accept(logs.measured_daily(self.survey))
            self._set_aside([self.day])
        elif self.table.from_dates:
            self._accept({self.table.from_dates: Verdict("unused", "the rows are no log", True)})

    def _left(self, names: list[str]) -> list[str]:
        return [name for name in names if name in self.survey.values]

    def _set_aside(self, names: list[str]) -> None:
        self.survey = self.survey.without(self._left(list(dict.fromkeys(names))))

    def _accept(self, verdicts: dict[str, Verdict]) -> None:
        """Unless the study says otherwise."""
        weighed = weighed_in(self.study.optimization, self.table.values.columns)
        for name, verdict in verdicts.items():
            # What has had one value so far is there for the next experiments to vary.
            is_untried = name in self.opened and self.table.values[name].nunique() == 1
            is_kept = name in self.declared.keep or is_untried
            is_named = name in self.named and not verdict.is_proven
            quantity = self.survey.headers[name].quantity
            is_priced = name in weighed and quantity in (*CURRENTS, "cell_voltage", "energy")
            if name in self.declared.roles:
                continue
            if verdict.role == "observed":
                self.observed[name] = verdict
            elif not (is_kept or is_named or (is_priced and not verdict.is_proven)):
                self.left_out[name] = verdict
            elif verdict.role == "result":
                why = f"the study keeps it, but {verdict.why}"
                self.observed[name] = Verdict("observed", why)
        self._set_aside([n for n in [*self.left_out, *self.observed] if n not in self.named])
        self._set_aside(list(self.left_out))

    def _run_by_its_header(self) -> dict[str, Verdict]:
        for name in [] if self.run else self.survey.values:
            is_headed = self.headers[name].says_only("run")
            if is_headed and bookkeeping.labels_runs(self.table.filled_down(name)):
                return {name: Verdict("run", "its header names the runs")}
        return {}

    def _one_source(self, verdicts: dict[str, Verdict]) -> dict[str, Verdict]:
        sources = [name for name, verdict in verdicts.items() if verdict.role == "source"]
        spare = sources if self.declared.source else sources[1:]
        why = "it names where the rows come from, as another column does"
        return verdicts | dict.fromkeys(spare, Verdict("unused", why))

    def _leaks(self, load: str | None) -> dict[str, Verdict]:
        """A constant, or a column that was left out, may still be the other half of a formula."""
        numbers = self.table.values.select_dtypes("number").dropna(axis=1, how="all")
        verdicts: dict[str, Verdict] = {}
        for name, target in self.targets.items():
            found = give_aways(numbers, self.table.targets[name], target, self.survey.headers)
            verdicts |= {
                column: Verdict("result", why, is_proven=True)
                for column, why in found.items()
                # However closely a result follows the time or the load, those were set.
                if column in self.survey.values
                and column != load
                and self.survey.headers[column].quantity != "duration"
            }
        return verdicts

    def _worked_out(self) -> dict[str, Column]:
        survey = self.survey
        numbers = survey.numbers.drop(columns=list(self.label_of), errors="ignore")
        currents = survey.measuring("current_density") and survey.measuring("current")
        suspects = [
            name
            for name in numbers
            if survey.headers[name].quantity not in _NEVER_PRODUCTS
            and name not in self.declared.roles
        ]
        totals = find_totals(numbers)
        products = find_products(numbers.drop(columns=[*{*currents, *totals}]), suspects)
        columns = [Column(name, "observed", "", product=p) for name, p in products.items()]
        columns += [
            Column(name, "observed", "", total=total)
            for name, total in totals.items()
            if name not in self.declared.roles
        ]
        return {
            c.name: replace(c, why=f"it is worked out from {quoted(c.formula.parts, 10)}")
            for c in columns
            if c.formula
        }

    def _find_runs(self, survey: Survey) -> Runs:
        run, source = self.run, self.declared.source or self._first("source")
        if self.day:
            whole = replace(survey, values=survey.values.assign(**self.table.values[[self.day]]))
            reactors = logs.reactors_of(
                whole, self.table.filled_down(run) if run else None, self.day
            )
            return Runs(reactors, "log", None, curves=False, day=self.day)
        runs = find_runs(
            survey.values,
            [self.axis] if self.axis else _likely_axes(survey),
            self.table.filled_down(run) if run else None,
            self.table.filled_down(source) if source else None,
        )
        if runs.curves and runs.axis and runs.method != "run column":
            settings = survey.values.drop(columns=list(self.label_of), errors="ignore")
            doubted = self.study.validation.by != "rows"
            if is_a_factor(runs.axis, settings, self.table.design_kind, doubted):
                runs = without_curves(survey.values, run is not None)
        axis = runs.axis or self.axis
        is_time = axis is not None and axis == self.declared.first("time")
        if axis and not self.axis:
            time = treatment_time(survey, self._numeric(), _sampled_along(survey, runs))
            is_time = time is not None and (time.name, time.role) == (axis, "time")
        return replace(runs, axis=axis, time=axis if is_time else None)

    def _numeric(self) -> list[str]:
        """The columns of numbers that are conditions, whether or not they vary."""
        values = self.table.values.select_dtypes("number").drop(columns=self.day or [])
        return [n for n in values if n not in self.left_out or values[n].nunique() == 1]

    def schema(self, runs: Runs) -> Schema:
        """Headers are read as they stand here, so that `columns.roles` can be taken back."""
        inputs = self.table.values.drop(columns=list(self.left_out), errors="ignore")
        survey = replace(self.survey, values=inputs, headers=self.headers)
        time = treatment_time(survey, self._numeric(), _sampled_along(survey, runs))
        if runs.time:
            time = Column(runs.time, "time", "the runs are sampled along it")
        sure_time = time.name if time and time.role == "time" and time.name in inputs else None
        targets = {
            name: as_its_course_shows(column, self.table.targets[name], inputs, runs, sure_time)
            for name, column in self.targets.items()
        }
        survey = replace(survey, target_quantities={n: c.quantity for n, c in targets.items()})
        products = self._worked_out()
        columns = {}
        for name in self.headers:
            if name in targets:
                columns[name] = targets[name]
                continue
            column = self._input(survey, name, products) if name in inputs else self._other(name)
            if name == _sampled_along(survey, runs) and not runs.time and column.quantity:
                column = _with_role(column, "sweep", "the curves are sampled along it")
            if time and name == time.name and column.role != "sweep":
                column = _as_time(column, time)
            if name in self.declared.roles:
                role, setting = self.declared.roles[name]
                column = replace(_with_role(column, role, f"{setting} says so"), declared=True)
            if name in self.table.values and column.numeric:
                column = column.within(input_limits(column.quantity, self.table.values[name]))
            columns[name] = replace(column, quantity="day") if name == self.day else column
        if runs.time and (earliest := self._dark_start(runs, targets)) is not None:
            columns[runs.time] = replace(columns[runs.time], low=earliest)
        return Schema(columns, columns)

    def _dark_start(self, runs: Runs, targets: dict[str, Column]) -> float | None:
        signs = {"removal": 1, "remaining": -1}
        removed = (
            signs[own.quantity] * self.table.targets[name]
            for name, own in targets.items()
            if own.quantity in signs
        )
        return dark_start(self.table.values[runs.time], next(removed, None), runs.number)

    def _input(self, survey: Survey, name: str, products: dict[str, Column]) -> Column:
        column = describe_input(survey, name)
        if label := self.label_of.get(name):
            by_label = values_by_label(self.table.values, name, label)
            column = _with_role(column, "property", f"it has one value for each '{label}'")
            return replace(column, label=label, by_label=by_label)
        if name in products and column.role == "setting":
            return replace(products[name], quantity=column.quantity, unit=column.unit)
        if verdict := self.observed.get(name):
            return replace(column, role="observed", why=verdict.why, question=verdict.question)
        return column

    def _other(self, name: str) -> Column:
        header, numeric = self.headers[name], self.table.numeric[name]
        verdict = self.left_out.get(name) or Verdict("unused", self.table.foreign.get(name, ""))
        quantity = header.quantity if numeric and verdict.role in ("unused", "result") else None
        if name in self.table.foreign or (
            quantity in ("area", "volume") and doubt_about_rig(header)
        ):
            quantity = None
        return Column(
            name,
            verdict.role,
            verdict.why,
            verdict.quantity or quantity,
            header.unit if numeric else None,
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


def _sampled_along(survey: Survey, runs: Runs) -> str | None:
    """Among random settings a few rows line up by chance, which shows nothing."""
    if runs.curves and share_on_curves(runs.number, survey.values[runs.axis]) > 0.5:
        return runs.axis
    return None


def _likely_axes(survey: Survey) -> list[str]:
    """Times and, for a cell's output, what a polarisation curve is swept along."""
    times = filter(survey.may_be_the_time, survey.numbers)
    axes = sorted(times, key=lambda name: not survey.headers[name].is_a_sure_time)
    if survey.predicts("power", "power_density", "cell_voltage"):
        axes += survey.measuring(*CURRENTS) + survey.measuring("load")
    if survey.predicts("power", "power_density", *CURRENTS):
        axes += survey.measuring("load", "cell_voltage")
    return list(dict.fromkeys(axes))
