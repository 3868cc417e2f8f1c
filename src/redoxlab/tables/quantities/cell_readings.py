"""Computes a fuel cell's current, power and efficiencies by row, from whatever was written down."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from redoxlab.chemistry.oxygen_demand import coulombic_efficiency, energy_recovery
from redoxlab.errors import StudyError
from redoxlab.schema.cell_meters import UNITS, cell_meters
from redoxlab.schema.headers import read_header
from redoxlab.schema.names import match_column
from redoxlab.study import PhysicalRoles
from redoxlab.tables.cells.numbers import NumberReader, holds_numbers
from redoxlab.tables.cells.typed_units import in_unit

COULOMBIC_EFFICIENCY = "coulombic efficiency (%)"
_OUTPUTS = (
    "current",
    "current per area",
    "current per volume",
    "cell_voltage",
    "power",
    "power per area",
    "power per volume",
)
RECOVERY_BY_VOLUME, RECOVERY_BY_COD = "energy recovery (kWh/m³)", "energy recovery (kWh/kg COD)"


def peak_in(cells: pd.DataFrame, units: Mapping[str, str], roles: PhysicalRoles) -> str | None:
    """Returns the column of a cell's output, if it holds only each batch's peak and no mean."""
    meters = cell_meters({n: units.get(n) for n in cells if holds_numbers(cells[n])}, roles)
    stated = {role.column and match_column(role.column, cells.columns) for _, role in roles if role}
    outputs = (meters[n].column for n in _OUTPUTS if n in meters)
    name = next(outputs, None)
    return name if name and name not in stated and read_header(name).is_about("peak") else None


def cell_readings(
    cells: pd.DataFrame, units: Mapping[str, str], decimal: str | None, roles: PhysicalRoles
) -> pd.DataFrame:
    """Returns the columns of `UNITS`, the coulombic efficiency and the two energy recoveries.

    NaN stands for what is not known.
    """
    reader, measured = NumberReader(cells, None, "data", decimal, dict(units)), {}
    numeric = {name: units.get(name) for name in cells if holds_numbers(cells[name])}
    meters = cell_meters(numeric, roles)
    for reading, meter in meters.items():
        try:
            values = reader.read(cells[meter.column])[0] if meter.column else meter.value
        except StudyError:
            continue  # an unreadable column is named in its turn, if it is used
        measured[reading] = values * in_unit(1.0, str(meter.unit), UNITS[reading])  # type: ignore[operator]
    found = pd.DataFrame(measured, cells.index, list(UNITS), float)
    for size in ("area", "volume"):  # often typed once
        if found[size].nunique() == 1:
            found[size] = found[size].max()
    ohms, area, volume = found["resistance"].where(lambda r: r > 0), found["area"], found["volume"]
    amperes, watts = (
        found[name]
        .fillna(found[f"{name} per area"] * area)
        .fillna(found[f"{name} per volume"] * volume)
        for name in ("current", "power")
    )
    volts = found["cell_voltage"].fillna(amperes * ohms).fillna(np.sqrt(watts.clip(0) * ohms))
    amperes = amperes.fillna(volts / ohms)
    watts = watts.fillna(volts * amperes)
    found = found.assign(cell_voltage=volts, current=amperes, power=watts)
    for name in ("current", "power"):
        for size in ("area", "volume"):
            per = f"{name} per {size}"
            found[per] = found[per].fillna(found[name] / found[size].where(found[size] > 0))
    flow = found["flow"].fillna(1000 * volume / found["time"].where(found["time"] > 0))
    removed = (found["COD in"] - found["COD out"]).fillna(
        found["COD in"] * found["COD removal"] / 100
    )
    if peak_in(cells, units, roles):
        flow *= np.nan
    found[COULOMBIC_EFFICIENCY] = coulombic_efficiency(amperes, flow, removed)
    found[RECOVERY_BY_VOLUME] = energy_recovery(watts, flow)
    found[RECOVERY_BY_COD] = energy_recovery(watts, flow, removed)
    return found
