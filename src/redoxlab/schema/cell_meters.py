"""Finds where a fuel cell's table has its load, its output, its size and its feed."""

from collections.abc import Mapping

from redoxlab.chemistry.units import converts, without_substance
from redoxlab.schema.columns import Meter
from redoxlab.schema.headers import Header, read_header
from redoxlab.schema.inference.inputs import doubt_about_rig
from redoxlab.schema.inference.logs import is_in_days
from redoxlab.schema.names import match_column
from redoxlab.study import PhysicalRoles

# Each reading, with the unit in which the formulas take it.
UNITS = {
    "resistance": "ohm",
    "cell_voltage": "V",
    "current": "A",
    "power": "W",
    "current per area": "A/m²",
    "power per area": "W/m²",
    "current per volume": "A/m³",
    "power per volume": "W/m³",
    "area": "m²",
    "volume": "m³",
    "time": "h",
    "flow": "L/h",
    "COD in": "g/L",
    "COD out": "g/L",
    "COD removal": "%",
}
_BY_QUANTITY = {
    "load": ["resistance"],
    "current_density": ["current per area", "current per volume"],
    "power_density": ["power per area", "power per volume"],
}


def cell_meters(units: Mapping[str, str | None], roles: PhysicalRoles) -> dict[str, Meter]:
    """Returns the meter for each reading of a fuel cell.

    `units` has every column of numbers. Of two columns for one reading, only the study can choose.
    """
    found: dict[str, list[Meter]] = {}
    for name, below in units.items():
        header = read_header(name, below)
        if reading := reading_in(header):
            found.setdefault(reading, []).append(
                Meter(name, None, without_substance(header.unit or ""))
            )
    for reading, rivals in found.items():  # a mean counts before a peak
        found[reading] = [
            m for m in rivals if not read_header(str(m.column)).is_about("peak")
        ] or rivals
    meters = {reading: rivals[0] for reading, rivals in found.items() if len(rivals) == 1}
    for role, given in roles:
        column = given and given.column and match_column(given.column, units)
        unit = given and (given.unit or (column and read_header(column, units[column]).unit))
        for reading in _BY_QUANTITY.get(role, [role]) if given and (column or given.value) else []:
            if converts(unit, UNITS[reading]):
                meters[reading] = Meter(column, given.value, unit)
    return meters


def reading_in(header: Header) -> str | None:
    """Returns the reading of a fuel cell that a header names, or None.

    It needs a unit: a resistance that is wrong by a thousand would look right.
    """
    quantity = header.quantity or ""
    readings = _BY_QUANTITY.get(quantity, [quantity])
    if quantity == "potential" and header.concepts == {"potential"}:
        readings = ["cell_voltage"]
    if quantity == "removal" and header.is_about("oxygen_demand"):
        return "COD removal" if header.unit == "%" else None
    if quantity in ("area", "volume") and doubt_about_rig(header):
        return None
    if quantity == "duration":
        is_a_stay = header.says("treatment", "count", "vessel") or "hrt" in header.name.casefold()
        readings = ["time"] * (is_a_stay and not header.says("preparation", "calendar"))
        readings *= "hrt" in header.name.casefold() or not is_in_days(header)
    if quantity == "concentration" and header.is_about("oxygen_demand"):
        is_after = header.says("final", "remaining")
        readings = ["COD out"] if is_after else ["COD in"] * (not header.says("removal"))
    if header.says("supplied", "fit"):
        return None
    return next(
        (
            reading
            for reading in readings
            if reading in UNITS and converts(without_substance(header.unit or ""), UNITS[reading])
        ),
        None,
    )
