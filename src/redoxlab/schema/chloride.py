"""Finds which conditions pass a current through chloride."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Self

import pandas as pd

from redoxlab.schema.columns import Column, Schema
from redoxlab.schema.headers import read_header
from redoxlab.schema.presence import Presence, is_an_electrolysis, says_absent
from redoxlab.schema.words import found_under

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


class Chloride(Presence):
    """Knows in which rows chloride is present."""

    @classmethod
    def of(cls, schema: Schema, constants: Mapping[str, object]) -> Self:
        """Finds none in a fuel cell, whose anode never reaches the potential of chlorine."""
        return (
            cls.among(schema.columns.values(), constants) if is_an_electrolysis(schema) else cls()
        )

    @staticmethod
    def is_named_in(text: str) -> bool:
        said = found_under("chloride", text)
        is_named = "present" in said or _SALT.search(unicodedata.normalize("NFKC", text))
        return bool(is_named) and "bound" not in said and not says_absent(text)

    def notes(self, rows: pd.DataFrame) -> pd.Series:
        """Returns for each row the warning, or nothing."""
        return self.in_rows(rows).map({True: CHLORINE, False: ""})


def warning_for(settings: pd.DataFrame, headers: list[str]) -> str:
    """Returns the warning for runs that are planned before there is a table, if any needs it."""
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
