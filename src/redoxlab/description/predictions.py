"""Sets what the models predict beside the measured curves."""

from dataclasses import replace

import numpy as np
import pandas as pd

from redoxlab.description.fuel_cell import CellCurve, FuelCell
from redoxlab.description.measured import Measured
from redoxlab.models.fitted import FittedModel
from redoxlab.models.search.comparison import Comparison

_CURVE_POINTS = 40


def with_predictions(
    measured: Measured, model: FittedModel, comparisons: dict[str, Comparison]
) -> Measured:
    kinetics = {}
    for name, found in measured.kinetics.items():
        held_out = {"held out": comparisons[name].held_out}
        runs = [replace(run, points=run.points.assign(**held_out)) for run in found.runs]
        kinetics[name] = replace(found, runs=runs)
    if cell := measured.cell:
        curves = [replace(curve, predicted=_predicted(model, cell, curve)) for curve in cell.curves]
        cell = replace(cell, curves=curves)
    return replace(measured, kinetics=kinetics, cell=cell)


def _predicted(model: FittedModel, cell: FuelCell, curve: CellCurve) -> pd.DataFrame:
    points = curve.rising
    grid = settings = np.linspace(points.index[0], points.index[-1], _CURVE_POINTS)
    if cell.is_by_load:
        settings = np.exp(np.interp(grid, points.index, np.log(points["load"].clip(lower=1e-9))))
    rows = pd.DataFrame(curve.run.conditions | {cell.axis: cell.sign * settings})
    named = {"voltage": cell.voltage, "power": cell.power}
    values = {part: model.targets[n].predictor.value(rows) for part, n in named.items() if n}
    predicted = pd.DataFrame(values, grid)
    if cell.voltage:
        predicted["j·V"] = cell.units.power_per_product * grid * predicted["voltage"]
    return predicted
