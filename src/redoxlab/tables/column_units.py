"""The unit of a column, as far as the table or the study gives it."""

from redoxlab.chemistry.units import BRACKETED_END, conversion, written_unit
from redoxlab.study import Role
from redoxlab.tables.cleaning import CleanTable
from redoxlab.tables.names import match_column

_PERCENT = ("%", "percent")


def unit_of_role(table: CleanTable, column: str, role: Role | None, like: str) -> str | None:
    """One that converts to `like`. The role's own unit counts if the role is this column."""
    is_own = role and not role.value and (not role.column or match_column(role.column, [column]))
    if is_own and role and role.unit and conversion(role.unit, like):
        return role.unit
    return written_unit(column, table.units.get(column), like)


def with_unit(table: CleanTable, column: str) -> str:
    """The header, and the unit that stood under it or in its cells."""
    unit = table.units.get(column)
    return f"{column} ({unit})" if unit and not BRACKETED_END.search(column) else column


def target_units(table: CleanTable) -> dict[str, str]:
    return {name: _unit_of_target(table, name) for name in table.targets}


def _unit_of_target(table: CleanTable, name: str) -> str:
    """To write after a value, or "" where the header holds no sure unit: "(COD)" is none."""
    target = table.target_settings[name]
    bracketed = BRACKETED_END.search(name)
    unit = bracketed[1] if bracketed else table.units.get(name, "")
    if unit in _PERCENT or (not unit and "%" in name):
        return "%"
    if target.kind == "removal" and table.targets[name].max() > 1.05:
        return "%"
    return unit if "/" in unit or conversion(unit, unit) else ""
