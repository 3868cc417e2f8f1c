"""Whether the current is the current density times the area."""

import numpy as np
import pandas as pd

from redoxlab.chemistry.units import ROLE_UNITS, convert
from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_rows
from redoxlab.schema.columns import Schema
from redoxlab.tables.cells.numbers import NumberReader

Reading = tuple[pd.Series, float | None]  # the values, and their factor to SI units if it is known

_MISMATCH = 1.1  # as a ratio


def check_currents(cells: pd.DataFrame, schema: Schema, reader: NumberReader) -> list[Finding]:
    """Of several areas, the one that agrees best is compared."""

    def readings(name: str) -> list[Reading]:
        meter, like = schema.meters.get(name), ROLE_UNITS[name][0]
        if meter and meter.value and meter.unit:
            value = pd.Series(meter.value, cells.index, name=name)
            return [(value, convert(1.0, meter.unit, like))]
        return [
            (reader.read(cells[column.name])[0], convert(1.0, column.unit or "", like))
            for column in schema.columns.values()
            if column.quantity == name
            and column.name in cells
            and (meter is None or meter.column == column.name)
        ]

    try:
        currents, densities = readings("current"), readings("current_density")
        areas = readings("area") if len(currents) == len(densities) == 1 else []
    except StudyError:
        return []  # an unreadable column is named in its turn, if it is used
    options = [_mismatches(currents[0], densities[0], area) for area in areas]
    return min(options, key=lambda found: sum(len(f.rows) for f in found), default=[])


def _mismatches(*readings: Reading) -> list[Finding]:
    (current, density, area), (amperes, per_area, metres) = zip(*readings, strict=True)
    ratios = (current / density / area).abs()
    ratios = ratios[np.isfinite(ratios) & (ratios > 0)]
    if ratios.empty:
        return []
    # Without units, the table's most common power of ten stands in for them.
    usual = 10 ** np.log10(ratios).round().mode().iloc[0]
    expected = per_area * metres / amperes if amperes and per_area and metres else usual
    off = np.abs(np.log(ratios / expected)).loc[lambda logs: logs > np.log(_MISMATCH)]
    message = (
        f"'{current.name}' disagrees with '{density.name}' × '{area.name}', by a factor of up to "
        f"{np.exp(off.max()):.3g}. Check the units, and which area is meant."
    )
    names = [reading.name for reading in (current, density, area) if reading.name not in ROLE_UNITS]
    return about_rows("current_mismatch", message, off.index, *names)
