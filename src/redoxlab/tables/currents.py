"""Whether the current is the current density times the area."""

import numpy as np
import pandas as pd

from redoxlab.chemistry.units import ROLE_UNITS, conversion, written_unit
from redoxlab.errors import StudyError
from redoxlab.study import PhysicalRoles
from redoxlab.tables.findings import Finding, about_rows
from redoxlab.tables.headers import reading_like
from redoxlab.tables.names import match_column
from redoxlab.tables.numbers import NumberReader, holds_numbers

Reading = tuple[pd.Series, float | None]  # the values, and their factor to SI units if it is known

_MISMATCH = 1.1  # as a ratio


def check_currents(
    cells: pd.DataFrame, roles: PhysicalRoles, reader: NumberReader
) -> list[Finding]:
    """Of several areas, the one that agrees best is compared."""

    def readings(name: str) -> list[Reading]:
        role, like = getattr(roles, name), ROLE_UNITS[name][0]
        if role and role.value:
            return [(pd.Series(role.value, cells.index, name=name), conversion(role.unit, like))]
        named = [match_column(role.column, cells.columns)] if role else reading_like(name, cells)
        return [
            (reader.read(cells[column])[0], conversion(unit, like) if unit else None)
            for column in named
            if column and holds_numbers(cells[column])
            for unit in [
                (role and role.unit) or written_unit(column, reader.units.get(column), like)
            ]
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
    return about_rows("current_mismatch", message, off.index)
