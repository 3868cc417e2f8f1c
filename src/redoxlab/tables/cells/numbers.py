"""Reads numbers as people type them: decimal commas, thousands marks, units, and non-numbers."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import pandas as pd

from redoxlab.chemistry.units import convert
from redoxlab.errors import RowError
from redoxlab.findings import Finding, about_rows, question, quoted, setting_line
from redoxlab.schema.headers import read_header
from redoxlab.schema.words import cell_says, standard_unit
from redoxlab.tables.cells.typed_units import UNIT, in_one_unit
from redoxlab.tables.files.grids import Cell

_LARGEST = 1e30  # tree models compute in single precision
_NO_VALUE = re.compile(r"|[-–—?./]+|#.+")
_IN_PLACE_OF_A_NUMBER = ("none", "trace", "below_detection", "nd", "missing")
_DASH = re.compile(r"[-–—]+")
# Of these, "none" is 0. A pH of "none" was not adjusted.
_MAY_BE_NONE = (
    *("dose", "concentration", "mass", "current", "current_density", "power", "flow", "speed"),
)
# A bound, an estimate, a range or a marked number: meant as a number, but not plainly one.
_INEXACT = re.compile(
    r"[<>≤≥＜＞⩽⩾~≈]=?\s*\S+.*|[\d.,]+\s*(-|–|to)\s*[\d.,]+(\s.*|%)?|\([\d.,]+\)|[\d.,]+[-*†?]+"
)
_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")  # as nearly every cell is
# A deviation with the letters of a test, or in brackets a deviation or a factor's coded level.
_SPREAD = re.compile(
    r"\s*(±|\+/-)\s*[\d.,]+(\s?[a-fA-Fᵃᵇᶜᵈᵉᶠ*]{1,3}$)?|(?<=\d)\s*\([±+−-]?([\d.,]+|α)\)$"
)
_NUMBER_AND_UNIT = re.compile(
    r"(?P<money>[$€£])?(?P<number>[+-]?[.,]?\d(?:[\d.,'’\s]*\d)?\.?(?:[eE][+-]?\d+)?)"
    # 316L is a steel, and 304 SS too.
    rf"(?:(?!L$)\s*(?P<unit>{UNIT.pattern})|\s+(?P<word>[a-zµμ]\S*))?"
)
_PART_OF_A_TIME = r"(\d+) ?(days?|d|hours?|hrs?|h|minutes?|mins?|secs?|s)"
_TIMES_TEN = re.compile(r"\s*[×x*]\s*10(?:\^|(?=[-+⁻⁰¹²³⁴⁵⁶⁷⁸⁹]))([-+⁻]?[\d⁰¹²³⁴⁵⁶⁷⁸⁹]+)")
_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
# Not NFKC, which would also turn 10³ into 103.
_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys(
    map(ord, "−–"), ord("-")
)


def _notation(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{thousands}'’\s]\d{{3}})+|\d*)"
    return re.compile(rf"[+-]?{whole}(?:[{decimal}]\d*)?(?:[eE][+-]?\d+)?")


_NOTATIONS = {"point": _notation(".", ","), "comma": _notation(",", ".")}


def cell_text(cell: Cell) -> str:
    """Returns a cell as a spreadsheet shows it: 3, not 3.0."""
    return cell if isinstance(cell, str) else f"{cell:.15g}"


@lru_cache(maxsize=2**17)  # each cell is asked about several times
def _split(cell: Cell) -> tuple[str, str] | None:
    """Returns the digits and the unit of a text cell that holds a number."""
    if not isinstance(cell, str):
        return None
    if _PLAIN.fullmatch(cell):
        return cell, ""
    text = _SPREAD.sub("", cell.translate(_ASCII), count=1)
    text = re.sub(r"^(\d+ ?h ?\d\d)$", r"\1 min", text)
    if re.fullmatch(rf"(?:{_PART_OF_A_TIME} ?){{2,}}", text):  # 1 h 30 min
        parts = re.findall(_PART_OF_A_TIME, text)
        unit = parts[-1][1]
        return (
            f"{sum(convert(float(count), part_unit, unit) or 0 for count, part_unit in parts):.0f}",
            unit,
        )
    text = _TIMES_TEN.sub(lambda power: f"e{power[1].translate(_SUPERSCRIPTS)}", text)
    match = _NUMBER_AND_UNIT.fullmatch(text)
    if match is None or not _readings(match["number"]):
        return None
    return match["number"], standard_unit(match["unit"] or match["word"] or match["money"] or "")


@lru_cache(maxsize=2**17)
def _readings(digits: str) -> dict[str, float]:
    """Returns the value under each notation that allows these digits."""
    return {
        name: float(
            re.sub(r"[,'’\s]" if name == "point" else r"[.'’\s]", "", digits).replace(",", ".")
        )
        for name, pattern in _NOTATIONS.items()
        if pattern.fullmatch(digits)
    }


def possible_values(text: str) -> list[float]:
    parts = _split(text)
    return list(_readings(parts[0]).values()) if parts else []


def rough_number(cell: Cell) -> float:
    """Returns a cell's likely number or NaN, for a first look before the decimal mark is known."""
    if isinstance(cell, float) or _PLAIN.fullmatch(cell):
        return float(cell)
    return next(iter(possible_values(cell)), math.nan)


def _notation_shown(cells: Iterable[Cell]) -> str | None:
    """Returns the decimal mark, if some cells can be read one way only and they agree."""
    readings = (_readings(parts[0]) for parts in map(_split, cells) if parts)
    shown = {next(iter(reading)) for reading in readings if len(reading) == 1}
    return shown.pop() if len(shown) == 1 else None


def typed_unit(cell: Cell) -> str | None:
    """Returns "" for a bare number, and None for a cell that holds no number."""
    if isinstance(cell, float):
        return ""
    parts = _split(cell)
    return parts[1] if parts else None


def _is_no_value(cell: Cell) -> bool:
    if not isinstance(cell, str) or _split(cell):
        return False
    return bool(_NO_VALUE.fullmatch(cell)) or cell_says(cell) in _IN_PLACE_OF_A_NUMBER


def is_a_word(cell: Cell) -> bool:
    """Tells whether a cell is text that is no number, nor stands in for one."""
    is_text = isinstance(cell, str) and _split(cell) is None
    return is_text and not (_is_no_value(cell) or _INEXACT.fullmatch(str(cell)))


def _are_plain(cells: Iterable[Cell]) -> bool:
    """Tells whether each cell is blank, or a number with no unit and no mark but a point."""
    return all(isinstance(cell, float) or not cell or _PLAIN.fullmatch(cell) for cell in cells)


def holds_numbers(cells: pd.Series) -> bool:
    """Tells whether most cells that say anything are numbers."""
    counts = Counter(cells.tolist())
    if _are_plain(counts):
        return bool(counts.keys() - {""})
    said = {cell: count for cell, count in counts.items() if not _is_no_value(cell)}
    inexact = {cell for cell in said if isinstance(cell, str) and _INEXACT.fullmatch(cell)}
    kinds = {typed_unit(cell) for cell in said.keys() - inexact}
    if len(kinds) > 1 and not any(unit == "" or UNIT.fullmatch(unit or "") for unit in kinds):
        return False  # '304 steel' beside 'Ti' is a label
    exact = sum(count for cell, count in said.items() if typed_unit(cell) is not None)
    return exact > 0 and 2 * (exact + sum(said[cell] for cell in inexact)) > sum(said.values())


def _says_none(text: str) -> bool:
    """Tells "none", "off" and "no current" from "no data"."""
    return (cell_says(text) or cell_says(text.partition(" ")[0])) == "none"


def _may_say_none(text: str) -> bool:
    return bool(_DASH.fullmatch(text)) or read_header(text).is_about("absent")


class NumberReader:
    """Reads the columns of one table, whose other cells can settle what '1,500' means."""

    def __init__(
        self,
        table: pd.DataFrame,
        decimal: str | None,
        section: str,
        habit: str | None = None,
        units: dict[str, str] | None = None,
    ) -> None:
        """Notes the decimal mark that the table shows.

        `decimal` is declared for this file; `habit` serves where the file shows nothing.
        """
        self._declared, self._section = decimal, section
        self.usual = _notation_shown(set(table.to_numpy().ravel())) or habit
        self.units = dict(units or {})  # by column; those found in the cells are added

    def read(self, cells: pd.Series) -> tuple[pd.Series, list[Finding]]:
        distinct = list(dict.fromkeys(cells.tolist()))
        if (self._declared or self.usual) == "point" and _are_plain(distinct):
            values = cells.mask(cells == "").astype(float)
            if not (values.abs() >= _LARGEST).any():
                return values, []
        notation = self._declared or _notation_shown(distinct) or self.usual
        # 1.500 is one and a half, unless it stands among numbers such as 250.
        hundreds = any(re.fullmatch(r"\d{3}", cell) for cell in distinct if isinstance(cell, str))
        value_of = {cell: self._value(cell, notation, hundreds, cells) for cell in distinct}
        values = cells.map(value_of).astype(float)
        values = values.where(values.abs() < _LARGEST)
        typed = cells[values.notna()].map({cell: typed_unit(cell) for cell in distinct})
        values, unit, findings = in_one_unit(values, typed, self.units.get(str(cells.name)))
        self.units |= {str(cells.name): unit} if unit else {}
        unread = cells[values.isna() & (cells != "")]
        if len(unread):
            zeros, dashes, about_doses = self._in_a_dose(unread)
            values[zeros], unread = 0.0, unread.drop(zeros.union(dashes))
            findings += about_doses
        message = f"'{cells.name}' holds numbers, so {quoted(unread)} was read as blank."
        if self._section == "data" and any(str(cell).isalpha() for cell in unread):
            message += " If it holds labels, list it under columns.categorical."
        with_spread = [cell for cell in distinct if isinstance(cell, str) and _SPREAD.search(cell)]
        said = f"In '{cells.name}', only the number before a ± or a bracket was used."
        findings += about_rows(
            "spread_removed", said, values[cells.isin(with_spread)].dropna().index, cells.name
        )
        return values, findings + about_rows("not_a_number", message, unread.index, cells.name)

    def _in_a_dose(self, unread: pd.Series) -> tuple[pd.Index, pd.Index, list[Finding]]:
        """Returns the rows that say "none", and those with a dash or "control", which may."""
        name = str(unread.name)
        header = read_header(name, self.units.get(name))
        if not (header.quantity in _MAY_BE_NONE or header.says("reagent")):
            return unread.index[:0], unread.index[:0], []
        zeros = unread[[_says_none(str(cell)) for cell in unread]]
        is_a_dose = header.quantity == "dose" or not header.says("pollution", "remaining", "final")
        rest = unread.drop(zeros.index)
        dashes = rest[[is_a_dose and _may_say_none(str(cell)) for cell in rest]]
        message = f"In '{name}', {quoted(zeros)} was read as 0."
        findings = about_rows("none_is_zero", message, zeros.index, name)
        message = (
            f"Does {quoted(dashes)} in '{name}' mean that there was none? It may also mean that "
            "the amount is not known, so it is read as blank."
        )
        answers = {
            label: setting_line("columns.aliases", {name: dict.fromkeys(dashes, meaning)})
            for label, meaning in [("Yes, none", "0"), ("No, it is not known", "unknown")]
        }
        findings += [question("doubtful_cells", message, answers, name, rows=dashes.index)] * bool(
            len(dashes)
        )
        return zeros.index, dashes.index, findings

    def _value(self, cell: Cell, notation: str | None, hundreds: bool, cells: pd.Series) -> float:
        if isinstance(cell, float):
            return cell
        parts = _split(cell)
        if parts is None:
            return math.nan
        readings = _readings(parts[0])
        if notation in readings:
            return readings[notation]
        if len(set(readings.values())) == 1 or not (hundreds or "," in parts[0]):
            return next(iter(readings.values()))
        raise RowError(
            f"'{cells.name}',",
            cells.index[cells == cell][:1],
            f": '{cell}' could be {readings['comma']:g} or {readings['point']:g}. "
            f"Set {self._section}.decimal to comma or point.",
        )
