"""What the table's curves say in a chemist's own terms."""

from dataclasses import dataclass

from redoxlab.explain.curves.fuel_cell import FuelCell, analyse_cell
from redoxlab.explain.curves.run_kinetics import Kinetics, run_kinetics
from redoxlab.findings import Finding
from redoxlab.models.fitted import FittedModel
from redoxlab.models.search.comparison import Comparison
from redoxlab.schema.columns import Schema
from redoxlab.tables.cleaning.run_names import NamedRun, name_runs


@dataclass(frozen=True)
class Electrochemistry:
    runs: dict[int, NamedRun]  # by the numbers in `table.runs`
    kinetics: dict[str, Kinetics]  # by target
    cell: FuelCell | None
    findings: list[Finding]


def analyse_curves(
    model: FittedModel, comparisons: dict[str, Comparison], schema: Schema
) -> Electrochemistry:
    runs = name_runs(model.table)
    kinetics = {
        name: found
        for name, target in model.targets.items()
        if (found := run_kinetics(target, comparisons[name].held_out, schema, runs))
    }
    return Electrochemistry(runs, kinetics, *analyse_cell(model, schema, runs))
