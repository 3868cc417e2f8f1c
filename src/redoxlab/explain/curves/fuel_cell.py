"""A table's polarisation curves: what each says of the cell, and what the models make of it."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from redoxlab.chemistry import polarisation
from redoxlab.chemistry.units import convert, converts
from redoxlab.findings import Finding, about_columns, quoted
from redoxlab.models.fitted import FittedModel
from redoxlab.schema.columns import Quantity, Schema
from redoxlab.tables.cleaning.run_names import NamedRun

_CURVE_POINTS = 40
_ROUNDING = 0.03
_MOST_OF = 0.6  # of a run's currents, that each of its sweeps spans


class _Basis(NamedTuple):
    """What the current is counted by, as SI units."""

    current: str
    power: str
    resistance: str


_BASES = [_Basis("A/m²", "W/m²", "Ω·m²"), _Basis("A/m³", "W/m³", "Ω·m³"), _Basis("A", "W", "Ω")]


@dataclass(frozen=True)
class CellUnits:
    """Current, voltage and power stay in the table's own units."""

    current: str
    voltage: str
    power: str
    resistance: str
    power_per_product: float  # the power of one unit of current at one unit of voltage
    ohms_per_slope: float


def cell_units(
    schema: Schema, axis: str, voltage: str | None, power: str | None
) -> CellUnits | None:
    """Never guessed: a resistance that is wrong by a thousand would look right."""
    amperes, volts = schema[axis].unit or "", (schema[voltage].unit or "") if voltage else "V"
    for basis in _BASES:
        watts = (schema[power].unit or "") if power else f"m{basis.power}"
        if (
            converts(amperes, basis.current)
            and converts(volts, "V")
            and converts(watts, basis.power)
        ):
            j, v, p = (
                convert(1.0, unit, to) or math.nan
                for unit, to in [(amperes, basis.current), (volts, "V"), (watts, basis.power)]
            )
            return CellUnits(amperes, volts, watts, basis.resistance, j * v / p, v / j)
    return None


@dataclass(frozen=True)
class CellCurve:
    run: NamedRun
    points: pd.DataFrame  # by current: voltage and power, of which one may be computed
    predicted: pd.DataFrame  # by current: voltage, power and j·V, as far as they are modelled
    open_circuit: float
    extrapolated: bool
    peak_power: float
    peak_current: float
    ohmic: polarisation.OhmicRange | None

    @property
    def peak_is_at_an_end(self) -> bool:
        return self.peak_current in self.points["voltage"].dropna().index[[0, -1]]


@dataclass(frozen=True)
class FuelCell:
    current: str
    voltage: str | None  # the target, if it is one
    power: str | None
    units: CellUnits
    curves: list[CellCurve]
    measured_ratio: float  # of the power to j V, which should be 1

    def product(self, settings: pd.DataFrame, outcomes: pd.DataFrame) -> pd.Series | None:
        """j × the predicted voltage, where there is a predicted power to set it against."""
        if not (self.voltage and self.power):
            return None
        voltage = outcomes.loc[settings.index, f"{self.voltage} predicted"]
        return self.units.power_per_product * settings[self.current] * voltage

    @property
    def mismatch(self) -> pd.DataFrame | None:
        """For each curve, where the power model and j × the voltage model differ most."""
        if not (self.voltage and self.power):
            return None
        gaps = [(c.predicted["power"] - c.predicted["j·V"]).abs() for c in self.curves]
        return pd.DataFrame([(gap.max(), gap.idxmax()) for gap in gaps], columns=["gap", "current"])


def analyse_cell(
    model: FittedModel, schema: Schema, named: dict[int, NamedRun]
) -> tuple[FuelCell | None, list[Finding]]:
    """None unless a voltage or a power is sampled along a current that the cell delivers."""
    table = model.table
    axis = table.runs.axis
    voltage, power = _target(schema, "cell_voltage"), _target(schema, "power_density", "power")
    if table.runs.time or not (voltage or power):
        return None, []
    currents = [
        name for name in schema.measuring("current", "current_density") if name in table.inputs
    ]
    if not (axis in currents and axis and table.runs.curves):
        expected = power and (currents or schema.measuring("load"))
        why = "no curves were found along a current. Name one as columns.sweep, and columns.run"
        return None, _not_analysed(why) if expected else []
    units = cell_units(schema, axis, voltage, power)
    if units is None:
        names = quoted(name for name in (axis, voltage, power) if name)
        return None, _not_analysed(
            f"the headers {names} need units that fit together, such as (mA/m2), (V) and (mW/m2)"
        )
    measured = _measured(model, axis, voltage, power, units)
    slopes = measured.groupby(table.runs.number)[["current", "voltage"]].cov()
    if (slopes.xs("current", level=1)["voltage"] > 0).mean() > 0.5:
        return None, []  # a cell that is driven, as in electrolysis
    cell = FuelCell(axis, voltage, power, units, [], _disagreement(measured, units))
    by_run = dict(iter(measured.groupby(table.runs.number)))
    for number, run in named.items():
        for sweep, rows in _sweeps(run, by_run.get(number, measured[:0])):
            points = rows.groupby("current").mean()
            if points["voltage"].count() >= polarisation.FEWEST_POINTS:
                cell.curves.append(_curve(model, cell, sweep, points))
    message = (
        f"'{power}' is about {cell.measured_ratio:.3g} times '{axis}' × '{voltage}'. Check the "
        "units, and which area each refers to: the internal resistance rests on them."
    )
    mismatch = about_columns("power_mismatch", message, power, axis, voltage)
    return (cell if cell.curves else None), [mismatch] * (cell.measured_ratio != 1)


def _not_analysed(why: str) -> list[Finding]:
    return [Finding("no_polarisation", f"The polarisation curves were not analysed: {why}.")]


def _disagreement(measured: pd.DataFrame, units: CellUnits) -> float:
    """The usual ratio of the measured power to j V, or 1 where rounding would explain it."""
    product = units.power_per_product * measured["current"] * measured["voltage"]
    ratio = float((measured["power"] / product.replace(0, np.nan)).median())
    return ratio if abs(ratio - 1) > _ROUNDING else 1.0


def _sweeps(run: NamedRun, rows: pd.DataFrame) -> list[tuple[NamedRun, pd.DataFrame]]:
    """Under set loads, replicate sweeps never share their currents, and cannot be averaged."""
    steps = np.sign(rows["current"].diff())
    number = (steps == -np.sign(steps.sum())).cumsum()
    passes = [own for _, own in rows.groupby(number)]
    whole = rows["current"].max() - rows["current"].min()
    are_sweeps = all(
        len(own) >= polarisation.FEWEST_POINTS and np.ptp(own["current"]) > _MOST_OF * whole
        for own in passes
    )
    if len(passes) < 2 or not are_sweeps or rows["current"].nunique() <= max(map(len, passes)):
        return [(run, rows)]
    return [
        (replace(run, name=f"{run.name}, sweep {n}", rows=tuple(map(int, own.index))), own)
        for n, own in enumerate(passes, 1)
    ]


def _curve(model: FittedModel, cell: FuelCell, run: NamedRun, points: pd.DataFrame) -> CellCurve:
    per_product = cell.units.power_per_product
    known = points["voltage"].dropna()
    j, v = known.index.to_numpy(), known.to_numpy()
    grid = np.linspace(points.index[0], points.index[-1], _CURVE_POINTS)
    rows = pd.DataFrame(run.conditions | {cell.current: grid})
    named = {"voltage": cell.voltage, "power": cell.power}
    predicted = pd.DataFrame(
        {part: model.targets[name].predict(rows) for part, name in named.items() if name}, grid
    )
    if cell.voltage:
        predicted["j·V"] = per_product * grid * predicted["voltage"]
    peak, at = polarisation.peak_power(j, v)
    return CellCurve(
        run,
        points,
        predicted,
        *polarisation.open_circuit_voltage(j, v),
        cell.measured_ratio * per_product * peak,
        at,
        polarisation.ohmic_range(j, v),
    )


def _target(schema: Schema, *quantities: Quantity) -> str | None:
    found = (n for q in quantities for n in schema.named("target") if schema[n].quantity == q)
    return next(found, None)


def _measured(
    model: FittedModel, axis: str, voltage: str | None, power: str | None, units: CellUnits
) -> pd.DataFrame:
    """Without slips. A missing voltage or power follows from P = j V."""
    current = model.table.inputs[axis]
    v, p = (
        model.table.targets.loc[model.targets[name].sound_rows, name].reindex(current.index)
        if name
        else current * np.nan
        for name in (voltage, power)
    )
    product = units.power_per_product * current
    v = v.fillna(p / product.replace(0, np.nan))
    frame = pd.DataFrame({"current": current, "voltage": v, "power": p.fillna(product * v)})
    return frame[(current >= 0) & frame["power"].notna()]
