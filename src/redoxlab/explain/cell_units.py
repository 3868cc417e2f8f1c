"""The units of a polarisation curve, and the factors between them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from redoxlab.chemistry.units import convert, converts
from redoxlab.schema.columns import Schema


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
