"""Read numbers as people type them: decimal commas, thousands marks, units, and non-numbers."""

import math
import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.tables.findings import Finding, about_rows, quoted
from redoxlab.tables.grids import Cell

_NO_VALUE = re.compile(
    r"|[-–—?./]+|#.+|n[./]?\s?[adrm]\.?|nan|null|none|missing|b\.?d\.?l\.?|-?inf", re.IGNORECASE
)
# A bound, an estimate or a range: meant as a number, but not one.
_INEXACT = re.compile(r"[<>≤≥~≈]=?\s*\S+.*|[\d.,]+\s*(-|–|to|±|\+/-)\s*[\d.,]+(\s.*)?")
_NUMBER_AND_UNIT = re.compile(
    r"(?P<number>[+-]?[.,]?\d(?:[\d.,'’\s]*\d)?\.?(?:[eE][+-]?\d+)?)"
    r"(?:\s*(?P<sign>%|°C?|min|mL|mM|mA\S*|mV|cm\S?|m?g/[Ll])|\s+(?P<word>[^\W\d_]\S*))?"
)
# Not NFKC, which would also turn 10³ into 103.
_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("−"): ord("-")}


def _notation(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{thousands}'’\s]\d{{3}})+|\d*)"
    return re.compile(rf"[+-]?{whole}(?:[{decimal}]\d*)?(?:[eE][+-]?\d+)?")


_NOTATIONS = {"point": _notation(".", ","), "comma": _notation(",", ".")}


def cell_text(cell: Cell) -> str:
    """A cell as a spreadsheet shows it: 3, not 3.0."""
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def _split(cell: Cell) -> tuple[str, str] | None:
    """The digits and the unit of a text cell that holds a number."""
    match = _NUMBER_AND_UNIT.fullmatch(cell.translate(_ASCII)) if isinstance(cell, str) else None
    if match is None or not _readings(match["number"]):
        return None
    return match["number"], match["sign"] or match["word"] or ""


def _readings(digits: str) -> dict[str, float]:
    """The value under each notation that allows these digits."""
    return {
        name: float(
            re.sub(r"[,'’\s]" if name == "point" else r"[.'’\s]", "", digits).replace(",", ".")
        )
        for name, pattern in _NOTATIONS.items()
        if pattern.fullmatch(digits)
    }


def _notation_shown(cells: Iterable[Cell]) -> str | None:
    """The decimal mark, if some cells can be read one way only and they agree."""
    readings = (_readings(parts[0]) for parts in map(_split, cells) if parts)
    shown = {next(iter(reading)) for reading in readings if len(reading) == 1}
    return shown.pop() if len(shown) == 1 else None


def holds_numbers(cells: pd.Series) -> bool:
    """Whether most cells that say anything are numbers. '0.1 NaCl' beside '0.1 KCl' are labels."""
    said = [c for c in cells if isinstance(c, float) or not _NO_VALUE.fullmatch(c)]
    parts = [_split(cell) for cell in said]
    if len({part[1] for part in parts if part and part[1]}) > 1 and not any(
        isinstance(cell, float) or (part and not part[1])
        for cell, part in zip(said, parts, strict=True)
    ):
        return False
    exact = sum(isinstance(c, float) or bool(p) for c, p in zip(said, parts, strict=True))
    inexact = sum(isinstance(cell, str) and bool(_INEXACT.fullmatch(cell)) for cell in said)
    return exact > 0 and 2 * (exact + inexact) > len(said)


class NumberReader:
    """Reads the columns of one table, whose other cells can settle what '1,500' means."""

    def __init__(self, table: pd.DataFrame, decimal: str | None, section: str) -> None:
        self._declared = decimal
        self._section = section
        self._shown_by_table = _notation_shown(set(table.to_numpy().ravel()))

    def read(self, cells: pd.Series) -> tuple[pd.Series, list[Finding]]:
        distinct = list(dict.fromkeys(cells))
        units = list(dict.fromkeys(p[1] for p in map(_split, distinct) if p and p[1]))
        if len(units) > 1:
            row = next(row for row, c in cells.items() if (p := _split(c)) and p[1] == units[1])
            raise StudyError(
                f"'{cells.name}' mixes the units {quoted(units)} (row {row}: '{cells[row]}'). "
                "Convert them to one unit, or list the column under columns.categorical."
            )
        notation = self._declared or _notation_shown(distinct) or self._shown_by_table
        value_of = {cell: self._value(cell, notation, cells) for cell in distinct}
        values = cells.map(value_of).astype(float).replace([np.inf, -np.inf], np.nan)
        unread = cells[values.isna() & (cells != "")]
        message = f"'{cells.name}' holds numbers, so {quoted(unread)} was read as blank."
        return values, about_rows("not_a_number", message, unread.index)

    def _value(self, cell: Cell, notation: str | None, cells: pd.Series) -> float:
        if isinstance(cell, float):
            return cell
        parts = _split(cell)
        if parts is None:
            return math.nan
        readings = _readings(parts[0])
        if notation in readings:
            return readings[notation]
        if len(set(readings.values())) == 1 or "," not in parts[0]:
            return next(iter(readings.values()))
        raise StudyError(
            f"'{cells.name}', row {cells.index[cells == cell][0]}: '{cell}' could be "
            f"{readings['comma']:g} or {readings['point']:g}. "
            f"Set {self._section}.decimal to comma or point."
        )
