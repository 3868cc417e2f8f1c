"""The units of a polarisation curve, and the factors between them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from redoxlab.chemistry.units import conversion
from redoxlab.study import Study
from redoxlab.tables.cleaning import CleanTable
from redoxlab.tables.column_units import unit_of_role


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
