"""Gives each measured row its current efficiency, or a fuel cell's use of its COD."""

import pandas as pd

from redoxlab.findings import Finding, about_rows
from redoxlab.schema.columns import Schema
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.layout.added_columns import QUANTITY_HEADERS
from redoxlab.tables.quantities.cell_readings import (
    COULOMBIC_EFFICIENCY,
    RECOVERY_BY_COD,
    RECOVERY_BY_VOLUME,
)
from redoxlab.tables.quantities.electricity import conditions_of, numbers_of, read_electricity

CURRENT_EFFICIENCY = QUANTITY_HEADERS["current_efficiency"]
_ROUNDING = 0.5  # in points
_ABOVE_100 = {
    CURRENT_EFFICIENCY: (
        "more COD was removed than the charge can oxidise. Check the current, the volume and their "
        "units. If they are right, some was coagulated, adsorbed or stripped"
    ),
    COULOMBIC_EFFICIENCY: (
        "more charge flowed than the COD that was removed can give. Check the volume, the time and "
        "their units. Stored substrate, or hydrogen from the cathode, can also do this"
    ),
}


def find_efficiencies(
    table: CleanTable, schema: Schema, readings: pd.DataFrame | None
) -> tuple[pd.DataFrame, list[Finding]]:
    """Returns the efficiencies that the table allows, by row, and findings on any above 100 %.

    `readings` are a fuel cell's.
    """
    found = pd.DataFrame(index=table.inputs.index)
    electricity = read_electricity(table, schema)
    if readings is not None:
        found = readings.loc[
            found.index, [COULOMBIC_EFFICIENCY, RECOVERY_BY_VOLUME, RECOVERY_BY_COD]
        ]
    elif "current_efficiency" in electricity.quantities:
        columns = numbers_of(conditions_of(table, schema).join(table.targets))
        found[CURRENT_EFFICIENCY] = electricity.compute("current_efficiency", columns)
    found, findings = found.dropna(axis=1, how="all").dropna(how="all"), []
    for name in found.columns.intersection(list(_ABOVE_100)):
        above = found[name][found[name] > 100 + _ROUNDING]
        message = (
            f"The {name.removesuffix(' (%)')} is above 100 %, and up to {above.max():.0f} %: "
            f"{_ABOVE_100[name]}."
        )
        findings += about_rows("above_faraday", message, above.index)
    return found, findings
