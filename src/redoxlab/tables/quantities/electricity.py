"""Computes charge, energy and current efficiency of any row, by the roles that the study names."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from redoxlab.chemistry.energy import charge_per_volume, energy_per_order, energy_per_volume
from redoxlab.chemistry.oxygen_demand import current_efficiency
from redoxlab.chemistry.units import ROLE_UNITS, convert, without_substance
from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_columns
from redoxlab.schema.columns import Column, Initial, Meter, Schema
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.layout.added_columns import QUANTITY_HEADERS

_ROLES = ("current", "current_density", "area", "volume", "cell_voltage", "time")

_NEEDS = {
    "energy_per_order": "a target of kind: removal or remaining",
    "current_efficiency": "a COD target, and the initial COD in a column or as its initial",
    "removal": "a target of kind: remaining, and its initial amount",
}

Columns = Mapping[str, np.ndarray]


def numbers_of(rows: pd.DataFrame) -> dict[str, np.ndarray]:
    return {str(n): column.to_numpy() for n, column in rows.items() if column.dtype.kind in "fiu"}


@dataclass(frozen=True)
class RoleReading:
    """Reads one physical quantity from a column, or gives its constant."""

    column: str | None
    factor: float  # to the formulas' unit; with no column, the value itself
    text: str

    def read(self, columns: Columns) -> np.ndarray | float:
        return self.factor * (1.0 if self.column is None else columns[self.column])


@dataclass(frozen=True)
class Removed:
    """Reads the fraction removed, from a target that is a removal or what remains."""

    target: Column
    most: float = 1.0  # the highest that was measured, short of 1

    @property
    def columns(self) -> set[str]:
        amounts = (self.target.start, self.target.concentration)
        return {
            self.target.name,
            *(amount.column for amount in amounts if amount and amount.column),
        }

    def read(self, columns: Columns) -> np.ndarray:
        y, start = columns[self.target.name], self.target.start
        return start.removal(columns, y) / 100 if start else y / (self.target.complete_removal or 1)

    def grams_per_litre(self, columns: Columns) -> np.ndarray:
        initial = self.target.concentration
        assert initial
        return self.read(columns) * initial.of(columns) * _in_grams_per_litre(initial)


@dataclass(frozen=True)
class Electricity:
    """Computes the charge and the energy of rows."""

    meters: dict[str, RoleReading]
    removals: dict[str, Removed]  # for each quantity that rests on one, if the table has it
    lacking: dict[str, str]  # for each role with no meter, what the study would have to say

    @property
    def columns(self) -> dict[str, str]:
        return {role: meter.column for role, meter in self.meters.items() if meter.column}

    @property
    def quantities(self) -> list[str]:
        return [name for name in QUANTITY_HEADERS if not self.missing_for(name)]

    def missing_for(self, quantity: str) -> list[str]:
        missing = [self.lacking[role] for role in self._roles(quantity) if role in self.lacking]
        if quantity in _NEEDS and quantity not in self.removals:
            missing.append(_NEEDS[quantity])
        return missing

    def columns_behind(self, quantity: str) -> set[str]:
        meters = [self.meters[role] for role in self._roles(quantity)]
        removed = self.removals[quantity].columns if quantity in self.removals else set()
        return {meter.column for meter in meters if meter.column} | removed

    def compute(self, quantity: str, columns: Columns, wary: bool = False) -> np.ndarray:
        """Computes a quantity for each row.

        If `wary`, no more orders are credited than were ever measured, and none is undefined.
        """
        if quantity == "removal":
            return 100 * self.removals[quantity].read(columns)
        read = {role: self.meters[role].read(columns) for role in self._roles(quantity)}
        amperes = read.get("current", np.nan)
        if "current_density" in self.meters and "area" in self.meters:
            j, area = (self.meters[role].read(columns) for role in ("current_density", "area"))
            amperes = np.where(np.isnan(amperes), j * area, amperes)
        charge = charge_per_volume(amperes, read["time"], read["volume"])
        if quantity == "charge":
            return charge
        if quantity == "current_efficiency":
            return current_efficiency(self.removals[quantity].grams_per_litre(columns), charge)
        energy = energy_per_volume(charge, read["cell_voltage"])
        if quantity == "energy":
            return energy
        removed, most = self.removals[quantity].read(columns), self.removals[quantity].most
        return energy_per_order(energy, np.clip(removed, 1e-6, most) if wary else removed)

    def findings(self) -> list[Finding]:
        """Returns a finding that states the formulas as they are used here."""
        if "charge" not in self.quantities:
            return []
        *current, time, volume = (self.meters[role].text for role in self._roles("charge"))
        parts = [f"Charge is {' × '.join([*current, time])} ÷ {volume}."]
        if "energy" in self.quantities:
            parts.append(f"Energy is charge × {self.meters['cell_voltage'].text}.")
        if "energy_per_order" in self.quantities:
            parts.append(
                f"Its orders are those of '{self.removals['energy_per_order'].target.name}'."
            )
        if "current_efficiency" in self.quantities:
            target = self.removals["current_efficiency"].target
            origin = target.concentration and target.concentration.column
            name = f"'{target.name}'" + f" from '{origin}'" * bool(origin)
            parts.append(f"Current efficiency sets the COD removed, by {name}, against the charge.")
        return [about_columns("electricity", " ".join(parts), *self.columns.values())]

    def _roles(self, quantity: str) -> list[str]:
        if quantity == "removal":
            return []
        by_density = "current" not in self.meters and "current_density" not in self.lacking
        roles = [*(["current_density", "area"] if by_density else ["current"]), "time", "volume"]
        return [*roles, "cell_voltage"] if quantity.startswith("energy") else roles


def read_electricity(table: CleanTable, schema: Schema) -> Electricity:
    meters, lacking = {}, {}
    for role in _ROLES:
        setting, (wanted, usual) = f"columns.roles.{role}", ROLE_UNITS[role]
        meter = schema.meters.get(role)
        factor = convert(1.0, meter.unit, wanted) if meter and meter.unit else None
        if meter is None:
            lacking[role] = setting + " (or current_density and area)" * (role == "current")
        elif factor is None:
            lacking[role] = (
                f"{setting}.unit, since the header '{meter.column}' gives no unit such as {usual}"
            )
        elif meter.value:
            meters[role] = RoleReading(None, factor * meter.value, f"{meter.value:g} {meter.unit}")
        else:
            meters[role] = RoleReading(meter.column, factor, f"'{meter.column}' in {meter.unit}")
    return Electricity(meters, _removals(table, schema), lacking)


def conditions_of(table: CleanTable, schema: Schema) -> pd.DataFrame:
    """Returns the inputs, and the roles' columns that no model sees, such as a constant volume."""
    conditions = table.inputs.copy()
    for role, meter in schema.meters.items():
        if role in _ROLES and meter.column and meter.column not in table.frame:
            conditions[meter.column] = table.numbers_in(meter.column)
            if conditions[meter.column].isna().all():
                raise StudyError(
                    f"columns.roles.{role}: '{meter.column}' is blank in every row used."
                )
    return conditions


def supply_of(table: CleanTable, schema: Schema) -> pd.DataFrame:
    """Returns each row's amperes, volts, litres and cm², or NaN.

    Where the study names no column for one, the only one that surely holds it serves.
    """
    schema = replace(
        schema,
        meters=table.apparatus.metered(schema, table.apparatus.columns).meters | schema.meters,
    )
    volts = [
        c for c in schema.columns.values() if c.quantity == "cell_voltage" and c.name in table.cells
    ]
    if len(volts) == 1 and "cell_voltage" not in schema.meters:
        schema.meters["cell_voltage"] = Meter(volts[0].name, None, volts[0].unit)
    meters = read_electricity(table, schema).meters
    rows = table.apparatus.completed(table.frame)
    unread = {m.column for m in meters.values() if m.column and m.column not in rows}
    columns = numbers_of(rows.assign(**{name: table.numbers_in(name) for name in unread}))
    read = pd.DataFrame(
        {n: meter.read(columns) for n, meter in meters.items()}, rows.index, _ROLES, float
    )
    units = {
        "A": read["current"].fillna(read["current_density"] * read["area"]),
        "V": read["cell_voltage"],
        "L": read["volume"],
        "cm²": read["area"] * convert(1.0, ROLE_UNITS["area"][0], "cm²"),
    }
    return pd.DataFrame(units)


def _removals(table: CleanTable, schema: Schema) -> dict[str, Removed]:
    """Returns the removal on which each quantity rests.

    Each takes the first target of a fitting kind, or else the first that reads like one.
    """
    found: dict[str, Removed] = {}
    for column in sorted(
        map(schema.__getitem__, table.targets), key=lambda target: not target.declared
    ):
        if not (column.complete_removal or column.start):
            continue
        removed = Removed(column)
        y = removed.read({name: table.frame[name].to_numpy() for name in removed.columns})
        removed = replace(removed, most=float(y[y < 1].max(initial=0.5)))
        is_cod = column.is_oxygen_demand and _in_grams_per_litre(column.concentration)
        for quantity in [
            "energy_per_order",
            *["removal"] * bool(column.start),
            *["current_efficiency"] * bool(is_cod),
        ]:
            found.setdefault(quantity, removed)
    return found


def _in_grams_per_litre(amount: Initial | None) -> float:
    """Returns the amount's unit in g/L, or 0 if it is no mass by volume.

    In water, one ppm is one mg/L.
    """
    unit = (amount and amount.unit) or ""
    return convert(1.0, "mg/L" if unit.lower() == "ppm" else without_substance(unit), "g/L") or 0.0
