"""Finds a table's polarisation curves, and what each says of the cell."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from redoxlab.chemistry import polarisation
from redoxlab.chemistry.units import converts
from redoxlab.description.cell_points import (
    CellUnits,
    along_a_current,
    along_a_load,
    discharge_sign,
    open_circuit_voltages,
)
from redoxlab.description.conditions import Replicates, without_reactors
from redoxlab.findings import Finding, about_columns, quoted
from redoxlab.schema.columns import Quantity, Schema
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.run_names import NamedRun, without_reactor_numbers

_ROUNDING = 0.03
_MOST_OF = 0.6  # of a run's currents, that each of its sweeps spans


@dataclass(frozen=True)
class CellCurve:
    """Holds one polarisation curve, with its peak power and its ohmic resistance."""

    run: NamedRun
    points: pd.DataFrame  # by current, from the open circuit on: voltage, power and any load
    predicted: pd.DataFrame  # by current: voltage, power and j·V, as far as they are modelled
    open_circuit: float
    extrapolated: bool
    peak_power: float
    peak_current: float
    peak_load: float  # in ohms, where the sweep is by resistors
    ohmic: polarisation.OhmicRange | None

    @property
    def rising(self) -> pd.DataFrame:
        """Returns the points up to any overshoot, by their current."""
        return _rising(self.points)

    @property
    def overshoots(self) -> bool:
        return polarisation.overshoots(self.points.index.to_numpy())

    @property
    def peak_is_at_an_end(self) -> bool:
        ends = self.rising["voltage"].dropna().index[[0] if self.overshoots else [0, -1]]
        return self.peak_current in ends


@dataclass(frozen=True)
class FuelCell:
    """Holds all the polarisation curves of a table."""

    axis: str
    is_by_load: bool  # or the axis is the current
    voltage: str | None  # the target, if it is one
    power: str | None
    units: CellUnits
    curves: list[CellCurve]
    measured_ratio: float  # of the power to j V, which should be 1
    sign: float = 1.0  # of a discharge, in the table

    @property
    def current_label(self) -> str:
        return f"Current{' density' * ('/' in self.units.current)} ({self.units.current})"

    def product(self, settings: pd.DataFrame, outcomes: pd.DataFrame) -> pd.Series | None:
        """Returns j × the predicted voltage, if there is a predicted power to set it against."""
        if not (self.voltage and self.power) or self.is_by_load:
            return None
        voltage = outcomes.loc[settings.index, f"{self.voltage} predicted"]
        return self.units.power_per_product * self.sign * settings[self.axis] * voltage

    @property
    def mismatch(self) -> pd.DataFrame | None:
        """Returns each curve's largest gap between the power model and j × the voltage model."""
        if not (self.voltage and self.power) or self.curves[0].predicted.empty:
            return None
        gaps = [(c.predicted["power"] - c.predicted["j·V"]).abs() for c in self.curves]
        return pd.DataFrame([(gap.max(), gap.idxmax()) for gap in gaps], columns=["gap", "current"])


def analyse_cell(
    table: CleanTable,
    sound: pd.DataFrame,
    schema: Schema,
    named: dict[int, NamedRun],
    readings: pd.DataFrame | None,
) -> tuple[FuelCell | None, list[Finding]]:
    """Returns a fuel cell's polarisation curves, and the findings about them.

    The cell is None unless its output is sampled along its load, or along its current.
    """
    axis = table.runs.axis or ""
    voltage, power = _target(schema, "cell_voltage"), _target(schema, "power_density", "power")
    currents = table.inputs.columns.intersection(
        schema.measuring("current", "current_density")
    ).tolist()
    loads = table.inputs.columns.intersection(schema.measuring("load")).tolist()
    is_by_load = axis in loads and readings is not None
    has_an_output = (
        voltage or power or (is_by_load and _target(schema, "current", "current_density"))
    )
    if table.runs.time or table.runs.day or not has_an_output:
        return None, []
    if not (table.runs.curves and (axis in currents or is_by_load)):
        why = "no curves were found along a current or a load. Name one as columns.sweep"
        return None, _not_analysed(why) if power and (currents or loads) else []
    if is_by_load and readings is not None:
        found = along_a_load(table, sound, schema, readings, voltage, power)
        usual = "(ohm) and (mV), and for a power density also the voltage or the area"
    else:
        found, usual = (
            along_a_current(table, sound, schema, axis, voltage, power),
            "(mA/m2), (V) and (mW/m2)",
        )
    if found is None:
        names = quoted(name for name in (axis, voltage, power) if name)
        return None, _not_analysed(
            f"the headers {names} need units that fit together, such as {usual}"
        )
    measured, units = found
    slopes = measured.groupby(table.runs.number)[["current", "voltage"]].cov(ddof=0)
    if (slopes.xs("current", level=1)["voltage"] > 0).mean() > 0.5:
        return None, []  # a cell that is driven, as in electrolysis
    is_in_its_unit = power and converts(schema[power].unit, units.power)
    ratio = _disagreement(measured, units)
    cell = FuelCell(
        axis,
        is_by_load,
        voltage,
        power if is_in_its_unit else None,
        units,
        [],
        ratio,
        discharge_sign(table.inputs[axis]),
    )
    by_run = dict(iter(measured.groupby(table.runs.number)))
    at_rest = (
        pd.Series() if readings is None else open_circuit_voltages(table, readings, units.voltage)
    )
    for number, run in named.items():
        for sweep, rows in _sweeps(run, by_run.get(number, measured[:0]), table):
            points = _mean_points(rows, table.inputs[axis] if is_by_load else None)
            if points["voltage"].count() >= polarisation.FEWEST_POINTS:
                cell.curves.append(curve_of(cell, sweep, points, at_rest.get(number)))
    message = (
        f"'{power}' is about {cell.measured_ratio:.3g} times the current × the voltage. Check the "
        "units, and which area each refers to: the internal resistance rests on them."
    )
    mismatch = about_columns("power_mismatch", message, power, axis, voltage)
    return (cell if cell.curves else None), [mismatch] * (cell.measured_ratio != 1)


def _mean_points(rows: pd.DataFrame, load: pd.Series | None) -> pd.DataFrame:
    """Averages the readings at each current or, from the highest down, at each load."""
    if load is None:
        return rows.groupby("current").mean()
    return rows.assign(load=load).groupby("load", as_index=False).mean()[::-1].set_index("current")


def _rising(points: pd.DataFrame) -> pd.DataFrame:
    currents = points.index.to_numpy()
    count = currents.argmax() + 1 if polarisation.overshoots(currents) else len(currents)
    return points.iloc[:count].groupby(level=0).mean()


def peaks_of(cell: FuelCell, factors: list[str]) -> Replicates:
    """Returns each curve's peak power as one replicate of its conditions."""
    runs = [curve.run for curve in cell.curves]
    settings = pd.DataFrame([run.conditions for run in runs], range(len(runs)), factors)
    settings = settings.apply(without_reactor_numbers) if factors else settings
    settings = (
        settings
        if factors
        else pd.DataFrame({"run": [run.name.partition(", ")[0] for run in runs]})
    )
    values = pd.DataFrame(
        {f"peak power ({cell.units.power})": [curve.peak_power for curve in cell.curves]}
    )
    names = pd.DataFrame(
        {"run names": [run.name for run in runs], "cells": [run.place for run in runs]}
    )
    return Replicates(without_reactors(settings), values, names, pd.Series(False, values.index))


def _not_analysed(why: str) -> list[Finding]:
    return [Finding("no_polarisation", f"The polarisation curves were not analysed: {why}.")]


def _disagreement(measured: pd.DataFrame, units: CellUnits) -> float:
    """Returns the usual ratio of the measured power to j V, or 1 if rounding would explain it."""
    product = units.power_per_product * measured["current"] * measured["voltage"]
    ratio = float((measured["power"] / product.replace(0, np.nan)).median())
    return ratio if abs(ratio - 1) > _ROUNDING else 1.0


def _sweeps(
    run: NamedRun, rows: pd.DataFrame, table: CleanTable
) -> list[tuple[NamedRun, pd.DataFrame]]:
    """Splits a run into its replicate sweeps, if they do not share their currents.

    Under set loads they never do, and so they cannot be averaged.
    """
    steps, origins = np.sign(table.inputs.loc[rows.index, table.runs.axis].diff()), table.origins
    number = (steps == -np.sign(steps.sum())).cumsum()
    passes = [sweep for _, sweep in rows.groupby(number)]
    whole = rows["current"].max() - rows["current"].min()
    are_sweeps = all(
        len(sweep) >= polarisation.FEWEST_POINTS and np.ptp(sweep["current"]) > _MOST_OF * whole
        for sweep in passes
    )
    if len(passes) < 2 or not are_sweeps or rows["current"].nunique() <= max(map(len, passes)):
        return [(run, rows)]
    return [
        (replace(run, name=f"{run.name}, sweep {n}", place=origins.text(sweep.index)), sweep)
        for n, sweep in enumerate(passes, 1)
    ]


def curve_of(
    cell: FuelCell, run: NamedRun, points: pd.DataFrame, at_rest: float | None
) -> CellCurve:
    rising = _rising(points)
    rising = (
        rising
        if rising["voltage"].count() >= polarisation.FEWEST_POINTS
        else points.groupby(level=0).mean()
    )
    known = rising["voltage"].dropna()
    j, v = known.index.to_numpy(), known.to_numpy()
    (peak, at), load = polarisation.peak_power(j, v), math.nan
    if cell.is_by_load:
        load = math.exp(np.interp(at, rising.index, np.log(rising["resistance"].clip(lower=1e-9))))
    return CellCurve(
        run,
        points.filter(["voltage", "power", "load"]),
        pd.DataFrame(),
        *(polarisation.open_circuit_voltage(j, v) if at_rest is None else (at_rest, False)),
        cell.measured_ratio * cell.units.power_per_product * peak,
        at,
        load,
        polarisation.ohmic_range(j, v),
    )


def _target(schema: Schema, *quantities: Quantity) -> str | None:
    found = (n for q in quantities for n in schema.named("target") if schema[n].quantity == q)
    return next(found, None)
