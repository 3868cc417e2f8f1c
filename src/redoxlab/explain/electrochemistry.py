"""What the table's curves say in a chemist's own terms."""

from dataclasses import dataclass

from redoxlab.explain.fuel_cell import FuelCell, analyse_cell
from redoxlab.explain.run_kinetics import Kinetics, run_kinetics
from redoxlab.findings import Finding
from redoxlab.models.comparison import Comparison
from redoxlab.models.fitted import FittedModel
from redoxlab.schema.overrides import overridden
from redoxlab.study import Study


@dataclass(frozen=True)
class Electrochemistry:
    kinetics: dict[str, Kinetics]  # by target
    cell: FuelCell | None
    findings: list[Finding]


def analyse_curves(
    model: FittedModel, comparisons: dict[str, Comparison], study: Study
) -> Electrochemistry:
    schema = overridden(model.table.schema, study)
    kinetics = {
        name: found
        for name, target in model.targets.items()
        if (found := run_kinetics(target, comparisons[name].held_out, schema))
    }
    return Electrochemistry(kinetics, *analyse_cell(model, schema))
