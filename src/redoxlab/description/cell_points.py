"""Gives a fuel cell's measured current, voltage and power, in units that fit together."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from redoxlab.chemistry.units import convert, converts
from redoxlab.schema.cell_meters import UNITS
from redoxlab.schema.columns import Schema
from redoxlab.tables.cells.loads import OPEN_CIRCUIT
from redoxlab.tables.cleaning.clean_table import CleanTable


class _Basis(NamedTuple):
    """Names the SI units of a current that is counted by area, by volume or as it is."""

    current: str
    power: str
    resistance: str
    reading: str  # its name among the cell's readings


_BASES = [
    _Basis("A/m²", "W/m²", "Ω·m²", "current per area"),
    _Basis("A/m³", "W/m³", "Ω·m³", "current per volume"),
    _Basis("A", "W", "Ω", "current"),
]


@dataclass(frozen=True)
class CellUnits:
    """Holds the units of a cell's curves. Current, voltage and power stay in the table's own."""

    current: str
    voltage: str
    power: str
    resistance: str
    power_per_product: float  # the power of one unit of current at one unit of voltage
    ohms_per_slope: float


def cell_units(amperes: str, volts: str, watts: str | None) -> CellUnits | None:
    """Returns a cell's units, or None unless those given fit together.

    They are never guessed: a resistance that is wrong by a thousand would look right.
    """
    for basis in _BASES:
        power = f"m{basis.power}" if watts is None else watts
        pairs = [(amperes, basis.current), (volts, "V"), (power, basis.power)]
        if all(converts(*pair) for pair in pairs):
            j, v, p = (convert(1.0, *pair) or math.nan for pair in pairs)
            return CellUnits(amperes, volts, power, basis.resistance, j * v / p, v / j)
    return None


def discharge_sign(current: pd.Series) -> float:
    """Returns -1 where the table counts a discharge as negative, as a potentiostat does."""
    return -1.0 if current.median() < 0 else 1.0


def along_a_current(
    table: CleanTable,
    sound: pd.DataFrame,
    schema: Schema,
    axis: str,
    voltage: str | None,
    power: str | None,
) -> tuple[pd.DataFrame, CellUnits] | None:
    """Returns the points of a sweep along a current, and their units if those fit together.

    `voltage` and `power` name targets. One that is missing follows from P = j V.
    """
    volts, watts = (schema[name].unit or "" if name else None for name in (voltage, power))
    units = cell_units(schema[axis].unit or "", "V" if volts is None else volts, watts)
    current = table.inputs[axis] * discharge_sign(table.inputs[axis])
    v, p = _values_of(sound, voltage), _values_of(sound, power)
    return (_points(current, v, p, units), units) if units else None


def along_a_load(
    table: CleanTable,
    sound: pd.DataFrame,
    schema: Schema,
    readings: pd.DataFrame,
    voltage: str | None,
    power: str | None,
) -> tuple[pd.DataFrame, CellUnits] | None:
    """Returns the points of a sweep along a load, and their units if those fit together.

    The current is by the area or volume that the power refers to, or else by whichever is known.
    """
    readings = _with_the_tables_size(readings.loc[table.inputs.index].copy())
    watts = power and schema[power].unit
    known = [basis for basis in _BASES if readings[basis.reading].notna().any()]
    fitting = [basis for basis in known if converts(watts, basis.power)]
    # A bare power may be joined by densities, once the study gives the size.
    basis = next(iter(fitting if fitting and fitting[0].reading != "current" else known), None)
    volts = (voltage and schema[voltage].unit) or "V"
    if basis is None or not converts(volts, "V") or (power and not fitting):
        return None
    current_units = [
        c.unit for c in schema.columns.values() if c.quantity in ("current", "current_density")
    ]
    amperes = next(
        (unit for unit in current_units if converts(unit, basis.current)), f"m{basis.current}"
    )
    units = cell_units(str(amperes), volts, watts if basis in fitting else None)
    assert units
    current = readings[basis.reading] * convert(1.0, basis.current, units.current)
    v = readings["cell_voltage"] * convert(1.0, UNITS["cell_voltage"], volts)
    p = _values_of(sound, power if basis in fitting else None)
    is_sound = sound[[voltage] if voltage else list(sound)].notna().any(axis=1)
    return _points(current.where(is_sound), v, p, units).join(readings["resistance"]), units


def _with_the_tables_size(readings: pd.DataFrame) -> pd.DataFrame:
    """Adds the current by area or by volume, where the table only implies that size.

    A table does so if it has a power density beside the voltage and the load.
    """
    for size in ("area", "volume"):
        by_size = readings[f"power per {size}"] / readings["cell_voltage"].replace(0, np.nan)
        ratio = (by_size / readings["current"].replace(0, np.nan)).median()
        if readings[f"current per {size}"].isna().all():
            readings[f"current per {size}"] = ratio * readings["current"]
    return readings


def open_circuit_voltages(table: CleanTable, readings: pd.DataFrame, unit: str) -> pd.Series:
    """Returns the measured open-circuit voltage of each run that has one.

    Each open-circuit row belongs to the nearest row that was taken under its conditions.
    """
    rows = [
        row for finding in table.findings if finding.kind == OPEN_CIRCUIT for row in finding.rows
    ]
    named = [*table.inputs, *table.schema.named("run")]
    steady = table.cells[[n for n in named if n != table.runs.axis and n in table.cells]]
    used, volts = steady.loc[table.inputs.index], {}
    for row in rows:
        conditions = steady.loc[row]
        alike = used.index[((used == conditions) | (used == "") | (conditions == "")).all(axis=1)]
        if len(alike):
            # It is usually read before its sweep.
            nearest = alike[np.abs(alike.to_numpy() - row - 0.25).argmin()]
            volts[row] = table.runs.number[nearest], readings.at[row, "cell_voltage"]
    found = pd.DataFrame(list(volts.values()), columns=["run", "volts"], dtype=float)
    return found.groupby("run")["volts"].mean().dropna() * convert(1.0, "V", unit)


def _values_of(sound: pd.DataFrame, target: str | None) -> pd.Series:
    return pd.Series(np.nan, sound.index) if target is None else sound[target]


def _points(current: pd.Series, v: pd.Series, p: pd.Series, units: CellUnits) -> pd.DataFrame:
    product = units.power_per_product * current
    v = v.fillna(p / product.replace(0, np.nan))
    frame = pd.DataFrame({"current": current, "voltage": v, "power": p.fillna(product * v)})
    return frame[(current >= 0) & frame["power"].notna()]
