"""Finds the conditions that have some kind of substance, by their headers and labels."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from redoxlab.schema.columns import Column, Schema
from redoxlab.schema.headers import read_header
from redoxlab.schema.words import cell_says, found_under

_INERT = re.compile(r"((Na|K|Li|H|NH4|Mg|Ca)\d?)*(SO4|Cl|NO3|ClO4|CO3|PO4|OH)\d?")
_ELECTRICAL = ("current", "current_density", "voltage", "potential", "electrolyte", "charge")


@dataclass(frozen=True)
class Presence:
    """Knows which columns and labels show that a substance is there."""

    throughout: bool = False  # as a column with one value shows
    amounts: tuple[str, ...] = ()  # the columns that hold how much of it there is
    labels: tuple[str, ...] = ()  # those whose labels may name it

    @classmethod
    def among(cls, columns: Iterable[Column], constants: Mapping[str, object]) -> Self:
        """Looks through these columns. `constants` has the value of each that never varies."""
        # A reference electrode holds its own KCl, and a paper's title may name anything.
        relevant = [
            column
            for column in columns
            if not read_header(column.name).says("reference", "potential", "notes", "source")
        ]
        inputs = [column for column in relevant if column.is_input]
        steady = [c.name for c in relevant if not c.is_input and c.name in constants]
        return cls(
            any(cls._holds(name, constants[name]) for name in steady),
            tuple(c.name for c in inputs if c.numeric and cls.is_named_in(c.name)),
            tuple(c.name for c in inputs if not c.numeric),
        )

    @staticmethod
    def is_named_in(text: str) -> bool:
        raise NotImplementedError

    def by_column(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Tells which cells say that it is there."""
        found = rows[list(self.amounts)] > 0
        for name in self.labels:
            naming = [label for label in rows[name].unique() if self._holds(name, label)]
            found[name] = rows[name].isin(naming)
        return found

    def in_rows(self, rows: pd.DataFrame) -> pd.Series:
        return self.by_column(rows).any(axis=1) | self.throughout

    @classmethod
    def _holds(cls, header: str, cell: object) -> bool:
        """Tells whether a cell shows the substance.

        'NaCl' does under any header, and an amount or a yes does under a header that names it.
        """
        text = str(cell)
        is_none = cell_says(text) or says_absent(text) or not text.strip("0.,- ")
        return cls.is_named_in(text) or (cls.is_named_in(header) and not is_none)


class OtherAgents(Presence):
    """Finds the conditions that have light, an oxidant or a sorbent.

    These remove a pollutant with no current, and off the electrode.
    """

    @classmethod
    def of(cls, schema: Schema, constants: Mapping[str, object], inputs: pd.DataFrame) -> Self:
        # An anode of activated carbon is no sorbent that was added.
        columns = [
            column
            for name, column in schema.columns.items()
            if column.role not in ("property", "context")
            and not read_header(name).is_about("electrodes")
        ]
        found = cls.among(columns, constants)
        # An amount that is sometimes left out is no pollutant, whatever it is called.
        added = [
            name
            for name in schema.measuring("concentration")
            if name in inputs
            and inputs[name].min() == 0
            and not read_header(name).says("pollution", "water")
            and not read_header(name).is_about("inert")
            and schema.inferred[name].role == "setting"
        ]
        return replace(found, amounts=tuple(dict.fromkeys([*found.amounts, *added])))

    @staticmethod
    def is_named_in(text: str) -> bool:
        header = read_header(text)
        # Whatever is dosed may act, unless it is known to be a salt, an acid or the like.
        is_inert = header.is_about("inert") or any(map(_INERT.fullmatch, header.formulas))
        is_dosed = header.quantity == "dose" and not (is_inert or header.says("pollution"))
        return (header.is_about("other_agent") or is_dosed) and not says_absent(text)


def says_absent(text: str) -> bool:
    return "absent" in found_under("topics", text)


def is_an_electrolysis(schema: Schema) -> bool:
    """Tells a cell that is driven from a fuel cell, and from a treatment with no electrodes."""
    if any(column.quantity in ("power_density", "load") for column in schema.columns.values()):
        return False
    is_driven = bool(schema.meters.keys() & {"current", "current_density", "cell_voltage"})
    return is_driven or any(
        header.says(*_ELECTRICAL)
        or header.quantity in ("current", "current_density", "cell_voltage")
        or header.is_about("electrodes")
        for header in map(read_header, schema.columns)
    )


def is_organic_carbon(header: str) -> bool:
    return read_header(header).is_about("organic_carbon")
