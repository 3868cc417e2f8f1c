"""Charge and energy of any row, from the columns and units that the study names."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.chemistry.energy import charge_per_volume, energy_per_order, energy_per_volume
from redoxlab.chemistry.units import ROLE_UNITS, convert
from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_columns
from redoxlab.schema.columns import Schema
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.layout.added_columns import QUANTITY_HEADERS

_ROLES = ("current", "current_density", "area", "volume", "cell_voltage", "time")

Columns = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Reading:
    column: str | None
    factor: float  # to the formulas' unit; with no column, the value itself
    text: str

    def read(self, columns: Columns) -> np.ndarray | float:
        return self.factor * (1.0 if self.column is None else columns[self.column])


@dataclass(frozen=True)
class Electricity:
    meters: dict[str, Reading]
    removal: Reading | None  # reads the fraction removed
    most_removed: float  # the highest measured fraction short of 1
    lacking: dict[str, str]  # for each role with no meter, what the study would have to say

    @property
    def columns(self) -> dict[str, str]:
        return {role: meter.column for role, meter in self.meters.items() if meter.column}

    @property
    def quantities(self) -> list[str]:
        return [name for name in QUANTITY_HEADERS if not self.missing_for(name)]

    def missing_for(self, quantity: str) -> list[str]:
        missing = [self.lacking[role] for role in self._roles(quantity) if role in self.lacking]
        if quantity == "energy_per_order" and self.removal is None:
            missing.append("a target of kind: removal")
        return missing

    def columns_behind(self, quantity: str) -> set[str]:
        meters = [self.meters[role] for role in self._roles(quantity)]
        meters += [self.removal] if quantity == "energy_per_order" and self.removal else []
        return {meter.column for meter in meters if meter.column}

    def compute(self, quantity: str, columns: Columns, wary: bool = False) -> np.ndarray:
        """If `wary`, no more orders are credited than were ever measured, and none is undefined."""
        read = {role: self.meters[role].read(columns) for role in self._roles(quantity)}
        amperes = read.get("current", np.nan)
        if "current_density" in self.meters and "area" in self.meters:
            j, area = (self.meters[role].read(columns) for role in ("current_density", "area"))
            amperes = np.where(np.isnan(amperes), j * area, amperes)
        charge = charge_per_volume(amperes, read["time"], read["volume"])
        if quantity == "charge":
            return charge
        energy = energy_per_volume(charge, read["cell_voltage"])
        if quantity == "energy" or self.removal is None:
            return energy
        removed = self.removal.read(columns)
        return energy_per_order(
            energy, np.clip(removed, 1e-6, self.most_removed) if wary else removed
        )

    def findings(self) -> list[Finding]:
        """The formulas as they are used here."""
        if not self.quantities:
            return []
        *current, time, volume = (self.meters[role].text for role in self._roles("charge"))
        parts = [f"Charge is {' × '.join([*current, time])} ÷ {volume}."]
        if "energy" in self.quantities:
            parts.append(f"Energy is charge × {self.meters['cell_voltage'].text}.")
        if "energy_per_order" in self.quantities and self.removal:
            parts.append(f"Its orders are those of {self.removal.text}.")
        return [about_columns("electricity", " ".join(parts), *self.columns.values())]

    def _roles(self, quantity: str) -> list[str]:
        by_density = "current" not in self.meters and "current_density" not in self.lacking
        roles = [*(["current_density", "area"] if by_density else ["current"]), "time", "volume"]
        return roles if quantity == "charge" else [*roles, "cell_voltage"]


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
            meters[role] = Reading(None, factor * meter.value, f"{meter.value:g} {meter.unit}")
        else:
            meters[role] = Reading(meter.column, factor, f"'{meter.column}' in {meter.unit}")
    return Electricity(meters, *_removal(table, schema), lacking)


def conditions_of(table: CleanTable, schema: Schema) -> pd.DataFrame:
    """The inputs, and the roles' columns that no model sees, such as a volume that never varies."""
    conditions = table.inputs.copy()
    for role, meter in schema.meters.items():
        if role in _ROLES and meter.column and meter.column not in table.frame:
            conditions[meter.column] = table.numbers_in(meter.column)
            if conditions[meter.column].isna().all():
                raise StudyError(
                    f"columns.roles.{role}: '{meter.column}' is blank in every row used."
                )
    return conditions


def _removal(table: CleanTable, schema: Schema) -> tuple[Reading | None, float]:
    """The first target of that kind, or else the first whose header reads like one."""
    for name in sorted(table.targets, key=lambda name: not schema[name].declared):
        if complete := schema[name].complete_removal:
            y = table.targets[name].dropna().to_numpy()
            most = y[y < complete].max(initial=0.5 * complete) / complete
            return Reading(name, 1 / complete, f"'{name}'"), float(most)
    return None, 1.0
