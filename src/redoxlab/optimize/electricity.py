"""Charge and energy of any row, from the columns and units that the study names."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.chemistry.energy import charge_per_volume, energy_per_order, energy_per_volume
from redoxlab.chemistry.limits import complete_removal, target_limits
from redoxlab.chemistry.units import ROLE_UNITS, conversion, written_unit
from redoxlab.errors import StudyError
from redoxlab.study import Role, Study
from redoxlab.tables.added_columns import QUANTITY_HEADERS
from redoxlab.tables.cleaning import CleanTable
from redoxlab.tables.findings import Finding
from redoxlab.tables.headers import reading_like
from redoxlab.tables.names import find_column
from redoxlab.tables.numbers import NumberReader, holds_numbers

Columns = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Meter:
    column: str | None
    factor: float  # to the formulas' unit; with no column, the value itself
    text: str

    def read(self, columns: Columns) -> np.ndarray | float:
        return self.factor * (1.0 if self.column is None else columns[self.column])


@dataclass(frozen=True)
class Electricity:
    meters: dict[str, Meter]
    removal: Meter | None  # reads the fraction removed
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
        return [Finding("electricity", " ".join(parts))]

    def _roles(self, quantity: str) -> list[str]:
        by_density = "current" not in self.meters and "current_density" not in self.lacking
        roles = [*(["current_density", "area"] if by_density else ["current"]), "time", "volume"]
        return roles if quantity == "charge" else [*roles, "cell_voltage"]


def read_electricity(table: CleanTable, study: Study) -> tuple[Electricity, list[Finding]]:
    meters, lacking, findings = {}, {}, []
    for name, role in study.columns.roles:
        setting, (wanted, usual) = f"columns.roles.{name}", ROLE_UNITS[name]
        if name == "time" and not (role and (role.column or role.value)) and table.time:
            role = Role(column=table.time, unit=role and role.unit)
        if role is None or not (role.column or role.value):
            lacking[name] = setting + " (or current_density and area)" * (name == "current")
            continue
        column = role.column and _number_column(table, role.column, setting)
        written = column and written_unit(column, table.units.get(column), wanted)
        if (unit := role.unit or written) is None:
            problem = f"{setting}.unit, since the header '{column}' gives no unit such as {usual}"
            if name != "time":
                raise StudyError(f"The study lacks {problem}.")
            lacking[name] = problem
            continue
        factor = conversion(unit, wanted)
        if factor is None:
            noun = name.replace("_", " ")
            raise StudyError(f"{setting}.unit: '{unit}' is no unit of {noun}, such as {usual}.")
        if written and not np.isclose(conversion(written, wanted) or 0, factor, atol=0):
            message = f"'{column}' is taken in {unit}, as {setting} says, against its header."
            findings.append(Finding("unit_differs", message))
        if column:
            meters[name] = Meter(column, factor, f"'{column}' in {unit}")
        else:
            _check_constant(table, name)
            meters[name] = Meter(None, factor * role.value, f"{role.value:g} {unit}")
    electricity = Electricity(meters, *_removal(table), lacking)
    columns = list(electricity.columns.values())
    if twice := [column for column in columns if columns.count(column) > 1]:
        raise StudyError(f"columns.roles: '{twice[0]}' is given two roles.")
    return electricity, findings + electricity.findings()


def conditions_of(table: CleanTable, electricity: Electricity, study: Study) -> pd.DataFrame:
    """The inputs, and the roles' columns that no model sees, such as a volume that never varies."""
    conditions = table.inputs.copy()
    for role, column in electricity.columns.items():
        if column not in table.frame:
            values = NumberReader(table.cells, study.data.decimal, "data", units=table.units).read(
                table.cells[column]
            )[0]
            if values[conditions.index].isna().all():
                raise StudyError(f"columns.roles.{role}: '{column}' is blank in every row used.")
            conditions[column] = values
    return conditions


def _check_constant(table: CleanTable, role: str) -> None:
    """The removal of one setting must not be priced at another."""
    numbers = table.inputs.select_dtypes("number")
    kin = ["current", "current_density"] if role.startswith("current") else [role]
    varied = [table.time] if role == "time" else [n for k in kin for n in reading_like(k, numbers)]
    if any(varied):
        raise StudyError(
            f"columns.roles.{role} gives one value, but the input '{varied[0]}' varies. Name a "
            "column as the role, and give your own value under optimization.fixed."
        )


def _number_column(table: CleanTable, name: str, setting: str) -> str:
    column = find_column(name, list(dict.fromkeys([*table.cells, *table.targets])), setting)
    if column in table.frame:
        numeric = pd.api.types.is_float_dtype(table.frame[column])
    else:
        numeric = holds_numbers(table.cells[column])
    if not numeric:
        raise StudyError(f"{setting}: '{column}' does not hold numbers.")
    return column


def _removal(table: CleanTable) -> tuple[Meter | None, float]:
    """The first target of that kind, or else the first whose header reads like one."""
    for name, target in sorted(table.target_settings.items(), key=lambda t: t[1].kind != "removal"):
        y = table.targets[name].dropna().to_numpy()
        if complete := complete_removal(name, target, target_limits(name, target, y)):
            most = y[y < complete].max(initial=0.5 * complete) / complete
            return Meter(name, 1 / complete, f"'{name}'"), float(most)
    return None, 1.0
