"""Gathers all that a table or an instrument's files say, in a chemist's terms and with no model."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from redoxlab.description.comparisons import SeriesTest, compare_levels, comparisons_table
from redoxlab.description.conditions import Replicates
from redoxlab.description.cycles import COMPARED, Log, describe_log
from redoxlab.description.efficiencies import find_efficiencies
from redoxlab.description.fuel_cell import FuelCell, analyse_cell, peaks_of
from redoxlab.description.kinetics import Kinetics, run_kinetics
from redoxlab.description.results import single_results
from redoxlab.description.sweeps import describe_sweeps
from redoxlab.description.treatment import (
    Treatment,
    about_missing_energies,
    scaled_up,
    treatment_of,
)
from redoxlab.findings import Finding
from redoxlab.models.preparation.outliers import sound_results
from redoxlab.schema.columns import Schema
from redoxlab.schema.overrides import overridden
from redoxlab.study import Study
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.controls import find_controls
from redoxlab.tables.cleaning.run_names import NamedRun, name_runs
from redoxlab.tables.instruments.recordings import Recordings
from redoxlab.tables.quantities.cell_readings import cell_readings
from redoxlab.tables.quantities.histories import History, reactor_histories

# A table with more runs or rigs than these, or with sources, is taken for a compilation.
_MOST_RUNS, _MOST_RIGS = 200, 10
_WITH_SERIES = ("one_at_a_time", "multilevel")  # any other design has an analysis of its own


@dataclass(frozen=True)
class Measured:
    """Holds all that `redoxlab describe` reports."""

    origin: str  # the files, and how much was read
    sha256: str
    table: CleanTable | None  # an instrument's files make none
    findings: list[Finding]
    replicates: Replicates | None = None
    tests: list[SeriesTest] = field(default_factory=list)
    cell: FuelCell | None = None
    log: Log | None = None
    runs: dict[int, NamedRun] = field(default_factory=dict)  # by the numbers in `table.runs`
    kinetics: dict[str, Kinetics] = field(default_factory=dict)  # by target
    treatment: Treatment | None = None
    scale_up: pd.DataFrame = field(default_factory=pd.DataFrame)
    efficiencies: pd.DataFrame = field(default_factory=pd.DataFrame)  # by row
    histories: dict[str, list[History]] = field(default_factory=dict)  # of a log, by target
    is_of_one_lab: bool = True

    @property
    def opens_the_report(self) -> bool:
        """Tells whether it says more than the sheet itself, so that a report begins with it."""
        return self.is_of_one_lab and bool(self.tests or self.treatment or self.cell or self.log)

    @cached_property
    def conditions(self) -> pd.DataFrame:
        if self.treatment:
            return self.treatment.table
        return self.replicates.means if self.replicates else pd.DataFrame(columns=["runs"])

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return comparisons_table(self.tests)

    @property
    def cycles(self) -> pd.DataFrame:
        return self.log.cycles if self.log else pd.DataFrame(columns=["reactor", "cycle", "start"])

    def label(self, column: str) -> str:
        return self.table.with_unit(column) if self.table else column


def describe(source: CleanTable | Recordings, study: Study) -> Measured:
    if isinstance(source, CleanTable):
        return _of_a_table(source, study)
    cell = describe_sweeps(source.sweeps, study.columns.roles.area) if source.sweeps else None
    if source.log.empty:
        return Measured(
            source.description,
            source.sha256,
            None,
            [],
            peaks_of(cell, []) if cell else None,
            cell=cell,
        )
    log, findings = describe_log(source, study)
    measures = [name for name in COMPARED if name in log.stable.values]
    tests = [test for name in measures for test in compare_levels(log.stable, name)]
    return Measured(source.description, source.sha256, None, findings, log.stable, tests, cell, log)


def _of_a_table(table: CleanTable, study: Study) -> Measured:
    """Describes a clean table by today's roles, which may have changed since it was cleaned."""
    schema = overridden(table.schema, study.targets, study.columns, study.optimization)
    runs, sound = name_runs(table), sound_results(table, study.cleaning)
    kinetics = {n: k for n in table.targets if (k := run_kinetics(table, sound, n, schema, runs))}
    readings = None
    if _is_a_fuel_cell(schema):
        readings = cell_readings(table.cells, table.units, table.decimal, study.columns.roles)
    cell, about_the_cell = analyse_cell(table, sound, schema, runs, readings)
    efficiencies, findings = find_efficiencies(table, schema, readings)
    controls = find_controls(table.inputs, schema, study.columns.controls)
    treatment = (
        treatment_of(table, schema, kinetics, controls, study.description) if kinetics else None
    )
    replicates = treatment.replicates if treatment else None
    if cell:
        unset = schema.named("observed", "property")
        replicates = peaks_of(cell, [n for n in table.inputs if n not in (cell.axis, *unset)])
    elif not (treatment or table.runs.curves or table.runs.day):
        replicates = single_results(table, schema, runs, sound, controls)
    has_sources = table.source is not None and schema.first("source") not in table.reshaping.roles
    rigs = table.inputs[table.as_inferred("rig")].assign(_=0).drop_duplicates()
    is_of_one_lab = len(runs) <= _MOST_RUNS and len(rigs) <= _MOST_RIGS and not has_sources
    if treatment and is_of_one_lab:
        findings += about_missing_energies(treatment, table)
    tests = []
    if replicates and is_of_one_lab and (not table.design or table.design.kind in _WITH_SERIES):
        for measure in [treatment.rate] if treatment else replicates.values:
            tests += compare_levels(replicates, measure, treatment and treatment.has_a_logarithm)
    return Measured(
        table.description,
        table.sha256,
        table,
        about_the_cell + findings,
        replicates,
        tests,
        cell,
        runs=runs,
        kinetics=kinetics,
        treatment=treatment,
        scale_up=scaled_up(treatment, table, study.description) if treatment else pd.DataFrame(),
        efficiencies=efficiencies,
        histories=reactor_histories(table, runs),
        is_of_one_lab=is_of_one_lab,
    )


def _is_a_fuel_cell(schema: Schema) -> bool:
    """Tells a fuel cell from a driven one, which has no load, and no power to be sought."""
    return "resistance" in schema.meters or any(
        column.quantity in ("load", "power_density")
        or (column.quantity == "power" and column.goal == "maximize")
        for column in schema.columns.values()
    )
