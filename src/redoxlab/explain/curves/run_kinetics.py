"""Each removal run's pseudo-first-order rate constant, beside what the model predicted of it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.chemistry.kinetics import FEWEST_POINTS, FirstOrder, fit_first_order
from redoxlab.chemistry.units import converts
from redoxlab.models.fitted import TargetModel
from redoxlab.schema.columns import Schema
from redoxlab.tables.cleaning.run_names import NamedRun


@dataclass(frozen=True)
class RunKinetics:
    run: NamedRun
    points: pd.DataFrame  # by row, in order of time: time, measured, held out, fitted to
    fit: FirstOrder

    @property
    def is_a_curve(self) -> bool:
        return self.points["time"].nunique() >= FEWEST_POINTS

    @property
    def held_out_rmse(self) -> float:
        errors = (self.points["measured"] - self.points["held out"])[self.points["fitted to"]]
        return float(np.sqrt((errors**2).mean()))


@dataclass(frozen=True)
class Kinetics:
    time: str
    time_unit: str | None
    complete: float  # the value of complete removal
    runs: list[RunKinetics]


def run_kinetics(
    model: TargetModel, held_out: pd.Series, schema: Schema, named: dict[int, NamedRun]
) -> Kinetics | None:
    """None unless the target is a removal, sampled along time."""
    table, name = model.table, model.name
    time = table.runs.time
    complete = schema[name].complete_removal
    if not (complete and time and table.runs.curves):
        return None
    columns = {"time": table.inputs[time], "measured": table.targets[name], "held out": held_out}
    points = pd.DataFrame(columns).dropna().sort_values("time", kind="stable")
    points["fitted to"] = points.index.isin(model.sound_rows) & (points["time"] >= 0)
    curves, runs = dict(iter(points.groupby(table.runs.number))), []
    for number, run in named.items():
        if (own := curves.get(number)) is not None:
            times, removed = own.loc[own["fitted to"], ["time", "measured"]].to_numpy().T
            runs.append(RunKinetics(run, own, fit_first_order(times, removed / complete)))
    unit = schema[time].unit if converts(schema[time].unit, "h") else None
    return Kinetics(time, unit, complete, runs)
