"""A table's polarisation curves: what each says of the cell, and what the models make of it."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from redoxlab.chemistry import polarisation
from redoxlab.chemistry.units import conversion
from redoxlab.explain.run_names import NamedRun, name_runs
from redoxlab.models.fitted import FittedModel
from redoxlab.study import Kind, Study
from redoxlab.tables.cleaning import CleanTable
from redoxlab.tables.column_units import unit_of_role
from redoxlab.tables.findings import Finding
from redoxlab.tables.names import match_column
from redoxlab.tables.runs import reads_like_current

_HEADERS: dict[Kind, re.Pattern[str]] = {
    "voltage": re.compile(r"^(?!.*(open|ocv|anod|cathod)).*(voltage|[(\[]m?V[)\]])", re.IGNORECASE),
    "power_density": re.compile(r"power|\b[mµμ]W\b", re.IGNORECASE),
}
_CURVE_POINTS = 40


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


def analyse_cell(model: FittedModel, study: Study) -> tuple[FuelCell | None, list[Finding]]:
    """None unless a voltage or a power is sampled along a current."""
    table, roles = model.table, study.columns.roles
    axis, voltage, power = (
        table.runs.axis,
        _target(table, "voltage"),
        _target(table, "power_density"),
    )
    if not (axis and table.runs.curves and not table.runs.time and (voltage or power)):
        return None, []
    declared = [role.column for role in (roles.current, roles.current_density) if role]
    if not (reads_like_current(axis) or any(c and match_column(c, [axis]) for c in declared)):
        return None, []
    units = _units(table, study, axis, voltage, power)
    if units is None:
        names = ", ".join(f"'{name}'" for name in (axis, voltage, power) if name)
        message = (
            f"The polarisation curves were not analysed: the headers {names} need units that fit "
            "together, such as (mA/m2), (V) and (mW/m2)."
        )
        return None, [Finding("no_polarisation", message)]
    measured = _measured(model, axis, voltage, power, units)
    by_run, curves = dict(iter(measured.groupby(table.runs.number))), []
    for number, run in name_runs(table).items():
        points = by_run.get(number, measured[:0]).groupby("current").mean()
        known = points["voltage"].dropna()
        if len(known) >= polarisation.FEWEST_POINTS:
            j, v = known.index.to_numpy(), known.to_numpy()
            grid = np.linspace(points.index[0], points.index[-1], _CURVE_POINTS)
            rows = pd.DataFrame(run.conditions | {axis: grid})
            named = {"voltage": voltage, "power": power}
            predicted = pd.DataFrame(
                {part: model.targets[name].predict(rows) for part, name in named.items() if name},
                grid,
            )
            if voltage:
                predicted["j·V"] = units.power_per_product * grid * predicted["voltage"]
            peak, at = polarisation.peak_power(j, v)
            curves.append(
                CellCurve(
                    run,
                    points,
                    predicted,
                    *polarisation.open_circuit_voltage(j, v),
                    units.power_per_product * peak,
                    at,
                    polarisation.ohmic_range(j, v),
                )
            )
    return (FuelCell(axis, voltage, power, units, curves) if curves else None), []


def _target(table: CleanTable, kind: Kind) -> str | None:
    settings = table.target_settings
    declared = [name for name, target in settings.items() if target.kind == kind]
    alike = [n for n, target in settings.items() if not target.kind and _HEADERS[kind].search(n)]
    return next(iter(declared + alike), None)


def _units(
    table: CleanTable, study: Study, axis: str, voltage: str | None, power: str | None
) -> CellUnits | None:
    """Never guessed: a resistance that is wrong by a thousand would look right."""
    roles = study.columns.roles
    volts = unit_of_role(table, voltage, roles.cell_voltage, "V") if voltage else "V"
    for basis in _BASES:
        role = roles.current if basis.current == "A" else roles.current_density
        amperes = unit_of_role(table, axis, role, basis.current)
        watts = unit_of_role(table, power, None, basis.power) if power else f"m{basis.power}"
        if amperes and volts and watts:
            j, v, p = (
                conversion(unit, to) or math.nan
                for unit, to in [(amperes, basis.current), (volts, "V"), (watts, basis.power)]
            )
            return CellUnits(amperes, volts, watts, basis.resistance, j * v / p, v / j)
    return None


def _measured(
    model: FittedModel, axis: str, voltage: str | None, power: str | None, units: CellUnits
) -> pd.DataFrame:
    """Without outliers. A missing voltage or power follows from P = j V."""
    current = model.table.inputs[axis]
    v, p = (
        model.targets[name].training.y.reindex(current.index) if name else current * np.nan
        for name in (voltage, power)
    )
    product = units.power_per_product * current
    v = v.fillna(p / product.replace(0, np.nan))
    frame = pd.DataFrame({"current": current, "voltage": v, "power": p.fillna(product * v)})
    return frame[(current >= 0) & frame["power"].notna()]
