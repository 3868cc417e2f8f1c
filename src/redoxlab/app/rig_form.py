"""Asks for what no column holds: the rig's size, a logger's channels, a price, a scale-up."""

from collections.abc import Mapping
from typing import Any

from redoxlab.app.typed_text import FormError, number_in
from redoxlab.project.open_table import OpenTable
from redoxlab.project.study_edits import Edits
from redoxlab.schema.columns import setting_text
from redoxlab.study import Description, Study
from redoxlab.tables.instruments.feeds import reactors_of

RIG = {
    "volume": ("Volume", "mL"),
    "area": ("Anode area", "cm²"),
    "current": ("Current", "mA"),
    "cell_voltage": ("Cell voltage", "V"),
    "resistance": ("Resistor", "Ω"),
}
_SCALE_UP = ("volume", "removal", "time")


def rig_fields(study: Study) -> dict[str, tuple[str, str, str]]:
    """Returns the name, the value and the unit of each quantity that no column is said to give."""
    fields = {}
    for quantity, (name, unit) in RIG.items():
        role = getattr(study.columns.roles, quantity)
        if not (role and role.column):
            fields[quantity] = (
                (name, setting_text(role.value), role.unit) if role else (name, "", unit)
            )
    return fields


def rig_edits(study: Study, given: Mapping[str, str]) -> Edits:
    edits = Edits()
    for quantity, (_, value, unit) in rig_fields(study).items():
        field = f"rig:{quantity}"
        typed = given.get(field, value).strip(), given.get(f"{field}:unit", unit).strip() or unit
        if typed != (value, unit):
            number = number_in(typed[0], field)
            role = None if number is None else {"value": number, "unit": typed[1]}
            edits["columns", "roles", quantity] = role
    return edits


def channel_fields(reading: OpenTable) -> dict[str, dict[str, object]]:
    """Returns the reactor and the conditions of each channel, or nothing for an unused one."""
    found = reading.recordings if not reading.unreadable else None
    if found is None or found.log.empty:
        return {}
    used = {
        r.channel: {"reactor": r.name} | r.conditions for r in reactors_of(found, reading.study)[0]
    }
    return {channel: used.get(channel, {}) for channel in found.log}


def channel_edits(reading: OpenTable, given: Mapping[str, str]) -> Edits:
    """Takes a reactor for each channel, and any one condition by which the reactors differ."""
    known, factor, channels = channel_fields(reading), given.get("factor", "").strip(), {}
    for number, (channel, conditions) in enumerate(known.items()):
        reactor, level = (
            given.get(f"{part}:{number}", "").strip() for part in ("reactor", "level")
        )
        if level and not factor:
            raise FormError({"factor": "Name what the reactors differ in, such as Anode."})
        if reactor:
            channels[channel] = (
                conditions | {"reactor": reactor} | ({factor: level} if level else {})
            )
    is_changed = channels != {channel: entry for channel, entry in known.items() if entry}
    return (
        {("description", "channels"): channels or None} if is_changed and "factor" in given else {}
    )


def description_fields(asked: Description) -> dict[str, str]:
    values = {"price": asked.price, "formula": asked.formula, "nitrogen": asked.nitrogen}
    values |= {name: getattr(asked.scale_up, name, None) for name in _SCALE_UP}
    return {name: "" if value is None else setting_text(value) for name, value in values.items()}


def description_edits(asked: Description, given: Mapping[str, str]) -> Edits:
    sizes = {name: number_in(given.get(name, ""), name) for name in _SCALE_UP}
    if len({size is None for size in sizes.values()}) > 1:
        raise FormError(
            {"volume": "A scale-up needs all three: the volume, the removal and the time."}
        )
    wanted: dict[str, Any] = {
        "price": number_in(given.get("price", ""), "price"),
        "formula": given.get("formula", "").strip() or None,
        "nitrogen": given.get("nitrogen", asked.nitrogen),
        "scale_up": None if None in sizes.values() else sizes,
    }
    now = asked.model_dump()
    return {("description", name): value for name, value in wanted.items() if value != now[name]}
