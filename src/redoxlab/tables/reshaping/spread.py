"""A result that stands in several columns, and what sets each of them apart."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from redoxlab.chemistry.units import dimension_of
from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_columns, quoted
from redoxlab.schema.headers import read_header
from redoxlab.schema.names import header_key, match_column
from redoxlab.tables.cells.numbers import rough_number

UNKNOWN_RESULT = "Result"
MEASURED = "Measured "  # before the samples of a condition that was also set
_NEARLY = 0.06  # of where curves start


@dataclass(frozen=True)
class Member:
    header: str
    holds: str  # the long table's column; "" until that is known
    time: float | None = None
    replicate: str = ""
    name: str = ""  # of its run, where each column is one
    axis: str = ""  # the column that it is sampled along, likewise


@dataclass(frozen=True)
class Spread:
    kind: Literal["times", "replicates", "runs"]
    members: list[Member]
    statistics: list[str]  # left out: the members' means and deviations, and other analytes
    time_unit: str | None = None
    targets: dict[str, str] = field(default_factory=dict)  # by the study's name
    findings: list[Finding] = field(default_factory=list)


def numbers_under(cells: pd.DataFrame, headers: list[str]) -> pd.DataFrame:
    return cells[headers].map(rough_number).astype(float)


def column_for(target: str, stems: list[str]) -> str | None:
    """Which of some stems, such as "Removal (%)" of "Removal 10 min (%)", the target means."""
    if found := match_column(target, stems):
        return found
    wanted = read_header(target)
    bare = header_key(target.split("(")[0])
    alike = [stem for stem in stems if stem and header_key(stem.split("(")[0]) == bare]
    alike = alike or [
        stem for stem in stems if wanted.quantity and read_header(stem).quantity == wanted.quantity
    ]
    if len(alike) == 1:
        return alike[0]
    unnamed = [stem for stem in stems if not stem.split("(")[0].strip()]
    return unnamed[0] if len(unnamed) == 1 and names_a_result(target) else None


def names_a_result(target: str) -> bool:
    """A misspelt header must get its own message, and not be taken for what all columns hold."""
    header = read_header(target)
    return bool(header.quantity or header.says("remaining") or header.is_about("absorbance"))


def long_name(target: str, stem: str) -> str:
    """The sheet's own word for it, unless that says less. The sheet's unit always stands."""
    word, unit = stem.split("(")[0].strip(), read_header(stem).unit
    check_unit(target, unit)
    if word and header_key(stem) != header_key(target) and (unit or not read_header(target).unit):
        return stem
    if unit and read_header(target).unit != unit:
        return f"{target.split('(')[0].strip()} ({unit})"
    return target


def check_unit(target: str, unit: str | None) -> None:
    """To name what columns hold converts nothing: mg/L are no removal. A length is a wavelength."""
    wanted, dimension = read_header(target), unit and dimension_of(unit)
    is_a_share = wanted.quantity == "removal" or wanted.is_a_ratio
    if dimension not in (None, "length") and dimension != (
        wanted.dimension or ("percent" if is_a_share else dimension)
    ):
        hint = (
            f" For concentrations, write 'C ({unit})': you then get the removal too." * is_a_share
        )
        raise StudyError(
            f"targets: there is no column '{target}', and the columns that might hold it are in "
            f"{unit}. Name what they do hold.{hint}"
        )


def what_they_hold(
    stem: str, starts: pd.Series, ends: pd.Series, headers: list[str]
) -> tuple[str, list[Finding]]:
    """A name for the long column, where the target is one of the columns."""
    if stem.split("(")[0].strip():
        return stem, []
    unit = stem.strip("() ")
    for whole, name in [(1, "C/C0"), (100, "C/C0 (%)")] * (unit in ("", "%")):
        is_whole = (
            np.isclose(starts.dropna(), whole, rtol=_NEARLY).mean() > 0.9
            if starts.count()
            else False
        )
        if is_whole and ends.median() < whole:
            return name, []
    name = f"{UNKNOWN_RESULT} {stem}".strip()
    message = (
        f"What do the columns {quoted(headers)} hold? Until that is known, they are '{name}', "
        "with no kinetics. Name it as the target, such as 'Removal (%)' or 'C (mg/L)'. If they are "
        "different results, set data.layout: long."
    )
    return name, [about_columns("doubtful_layout", message, name)]


def refuse_unnamed(target: str, stems: list[str]) -> StudyError:
    return StudyError(
        f"targets: there is no column '{target}'. The columns with a time in their header hold "
        f"{quoted(stems)}: name one of those. If they are runs, give each run a row of its own."
    )
