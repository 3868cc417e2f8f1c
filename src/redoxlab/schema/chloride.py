"""Which conditions pass a current through chloride."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import pandas as pd

from redoxlab.schema.columns import Column, Schema
from redoxlab.schema.headers import read_header
from redoxlab.schema.words import cell_says, found_under

CHLORINE = (
    "Electrolysing chloride gives off chlorine gas, most of all in acid: work in a fume hood. It "
    "also forms chlorate, perchlorate and chlorinated organic by-products, which can be more toxic "
    "than the pollutant, so measure them before you call the water treated."
)
# NaCl and Cl-, but neither NaClO4 nor the AgCl of a reference electrode.
_SALT = re.compile(
    r"(?<![A-Za-z])(?:(?:Na|K|Li|Cs|NH4|H|Mg|Ca|Ba|Sr|Fe|Al|Zn|Cu|Ni|Co|Mn)Cl|Cl(?!2)|(?i:nacl|kcl))"
    r"(?![A-Za-z])"
)
_ELECTRICAL = ("current", "current_density", "voltage", "potential", "electrolyte", "charge")


@dataclass(frozen=True)
class Chloride:
    throughout: bool = False  # as a column with one value shows
    amounts: tuple[str, ...] = ()  # the columns that hold how much of it there is
    labels: tuple[str, ...] = ()  # those whose labels may name it

    @classmethod
    def of(cls, schema: Schema, constants: Mapping[str, object]) -> Self:
        """`constants` are the one value of each column that has no other."""
        if not _is_an_electrolysis(schema):
            return cls()
        # A reference electrode holds its own KCl.
        columns = [
            column
            for name, column in schema.columns.items()
            if (column.is_input or name in constants)
            and not read_header(name).says("reference", "potential", "notes", "source")
        ]
        throughout = any(_holds(c.name, constants[c.name]) for c in columns if not c.is_input)
        inputs = [column for column in columns if column.is_input]
        return cls(
            throughout,
            tuple(c.name for c in inputs if c.numeric and _names_it(c.name)),
            tuple(c.name for c in inputs if not c.numeric),
        )

    def notes(self, rows: pd.DataFrame) -> pd.Series:
        """For each row, the warning or nothing."""
        has_it = pd.Series(self.throughout, rows.index) | (rows[list(self.amounts)] > 0).any(axis=1)
        for name in self.labels:
            has_it |= rows[name].isin([own for own in rows[name].unique() if _holds(name, own)])
        return has_it.map({True: CHLORINE, False: ""})


def _is_an_electrolysis(schema: Schema) -> bool:
    """A fuel cell's anode never reaches the potential of chlorine."""
    if any(own.quantity in ("power_density", "load") for own in schema.columns.values()):
        return False
    headers = [read_header(name) for name in schema.columns]
    is_driven = bool(schema.meters.keys() & {"current", "current_density", "cell_voltage"})
    return is_driven or any(
        own.says(*_ELECTRICAL)
        or own.quantity in ("current", "current_density", "cell_voltage")
        or "electrode" in found_under("chloride", own.name)
        for own in headers
    )


def _holds(header: str, cell: object) -> bool:
    """'NaCl' under any header, or an amount or a yes under a header that names it."""
    text = str(cell)
    is_none = (
        cell_says(text) or "absent" in found_under("chloride", text) or not text.strip("0.,- ")
    )
    return _names_it(text) or (_names_it(header) and not is_none)


def _names_it(text: str) -> bool:
    said = found_under("chloride", text)
    is_named = "present" in said or _SALT.search(unicodedata.normalize("NFKC", text))
    return bool(is_named) and not said & {"absent", "bound"}


def warning_for(settings: pd.DataFrame, headers: list[str]) -> str:
    """For runs that are planned before there is a table, if any needs it."""
    numbers = settings.select_dtypes("number")
    columns = {
        name: Column(
            name,
            "setting" if name in settings else "result",
            "",
            read_header(name).quantity,
            numeric=name in numbers,
        )
        for name in headers
    }
    return max(Chloride.of(Schema(columns, columns), {}).notes(settings))
