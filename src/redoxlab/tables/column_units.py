"""A column's unit, as it is written beside its name or its values."""

from redoxlab.chemistry.units import BRACKETED_END
from redoxlab.tables.cleaning import CleanTable


def with_unit(table: CleanTable, column: str) -> str:
    """The header, and the unit that stood under it or in its cells."""
    unit = table.units.get(column)
    return f"{column} ({unit})" if unit and not BRACKETED_END.search(column) else column


def target_units(table: CleanTable) -> dict[str, str]:
    """To write after a value, or "" where there is no sure unit."""
    return {
        name: "%"
        if column.complete_removal == 100 or column.unit == "percent"
        else column.unit or ""
        for name in table.targets
        for column in [table.schema[name]]
    }
