"""What the table's curves say in a chemist's own terms."""

from dataclasses import dataclass

import pandas as pd

from redoxlab.explain.curves.efficiencies import find_efficiencies
from redoxlab.explain.curves.fuel_cell import FuelCell, analyse_cell
from redoxlab.explain.curves.run_kinetics import Kinetics, run_kinetics
from redoxlab.findings import Finding
from redoxlab.models.fitted import FittedModel
from redoxlab.models.search.comparison import Comparison
from redoxlab.schema.columns import Schema
from redoxlab.study import PhysicalRoles
from redoxlab.tables.cleaning.run_names import NamedRun, name_runs
from redoxlab.tables.quantities.cell_readings import cell_readings
from redoxlab.tables.quantities.histories import History, reactor_histories


@dataclass(frozen=True)
class Electrochemistry:
    runs: dict[int, NamedRun]  # by the numbers in `table.runs`
    kinetics: dict[str, Kinetics]  # by target
    cell: FuelCell | None
    efficiencies: pd.DataFrame  # by row
    histories: dict[str, list[History]]  # of a log, by target
    findings: list[Finding]


def analyse_curves(
    model: FittedModel, comparisons: dict[str, Comparison], schema: Schema, roles: PhysicalRoles
) -> Electrochemistry:
    table, runs = model.table, name_runs(model.table)
    kinetics = {
        name: found
        for name in model.targets
        if (found := run_kinetics(model, name, comparisons[name].held_out, schema, runs))
    }
    readings = None
    if _is_a_fuel_cell(schema):
        readings = cell_readings(table.cells, table.units, table.decimal, roles)
    cell, about_the_cell = analyse_cell(model, schema, runs, readings)
    efficiencies, findings = find_efficiencies(table, schema, readings)
    histories = reactor_histories(table, runs)
    return Electrochemistry(
        runs, kinetics, cell, efficiencies, histories, about_the_cell + findings
    )


def _is_a_fuel_cell(schema: Schema) -> bool:
    """A cell that is driven has no load, and its power is no result to be sought."""
    return "resistance" in schema.meters or any(
        column.quantity in ("load", "power_density")
        or (column.quantity == "power" and column.goal == "maximize")
        for column in schema.columns.values()
    )
