"""Reads and converts units as chemists write them."""

import re
import unicodedata
from functools import cache
from typing import TypeVar

import numpy as np
import pint

Values = TypeVar("Values", float, np.ndarray)

# For each role, the unit that the formulas take, and one to suggest.
ROLE_UNITS = {
    "current": ("A", "mA"),
    "current_density": ("A/m^2", "mA/cm^2"),
    "area": ("m^2", "cm^2"),
    "volume": ("L", "mL"),
    "cell_voltage": ("V", "V"),
    "time": ("h", "min"),
    "resistance": ("ohm", "ohm"),
    "flow": ("L/h", "mL/min"),
}
_DIMENSIONS = {
    "time": ["s"],
    "frequency": ["s^-1"],
    "length": ["m"],
    "area": ["m^2"],
    "volume": ["L"],
    "mass": ["g"],
    "mass_concentration": ["g/L"],
    "molarity": ["mol/L"],
    "flow": ["L/s"],
    "temperature": ["K"],
    "pressure": ["bar"],
    "current": ["A"],
    "current_density": ["A/m^2", "A/m^3"],
    "voltage": ["V"],
    "resistance": ["ohm", "ohm m^2"],
    "conductivity": ["S/m"],
    "power": ["W"],
    "power_density": ["W/m^2", "W/m^3"],
    "charge": ["A h", "A h/L"],
    "energy": ["W h", "W h/g"],
    "per_energy": ["g/W/h", "mol/W/h", "L/W/h"],
    "per_mass": ["m^2/g", "L/g", "mol/g", "g/g"],
}
# Pint has no such units, or gives them a dimension that says nothing.
_BY_SPELLING = {
    "percent": re.compile(r"((wt|vol|at|mol)\.? ?)?%( ?[wv]/[wv])?|percent"),
    "mass_concentration": re.compile(r"pp[mb]", re.IGNORECASE),
    "turbidity": re.compile(r"NTU|FTU|FNU|UNT"),
    "energy": re.compile(r"[kmM]?(W[ ·.]?h|J)\b.*"),  # per volume, it has a pressure's dimension
    "money": re.compile(r"(US)?[$€£¥].*|(USD|EUR|GBP|CNY|RMB|INR|R\$|元)\b.*"),
    "per_mass": re.compile(r"[mμ]?g(/| )k?g(-1)?"),
}
_OF_A_SUBSTANCE = re.compile(r"(?<=g)[ _-]?(COD|BOD|TOC|DQO|DCO|CSB|O2|VSS|[NPC])\b")
_SPELLINGS = {"°C": "degC", "ºC": "degC", "oC": "degC", "°F": "degF", "°K": "K", "Ohm": "ohm"}

# Pint evaluates arithmetic, so it is given only names, each with a one-digit power.
_NAME_AND_POWER = re.compile(r"([^\W\d]+)(?:\^?(-?\d))?")
BRACKETED_END = re.compile(r"[(\[（]\s*([^()\[\]（）]+?)\s*[)\]）]\W*$")
_GAP = re.compile(r"[,/_\s]+")
_LONGEST_UNIT = 40  # under the wrong delimiter, a whole line of a file is tried as a header
_CAPITALS_SLIP = re.compile(r"\bM[LlAV]\b")  # no laboratory means megalitres by "ML"


@cache
def _registry() -> pint.UnitRegistry:
    return pint.UnitRegistry()


def convert(values: Values, unit: str, to: str) -> Values | None:
    """Converts the values to another unit, or returns None if the units are not of one kind.

    A temperature's offset is taken into account.
    """
    one, other = _for_pint(unit), _for_pint(to)
    if not (one and other):
        return None
    if "rad" not in one + other:
        # Pint counts a revolution as 2π, but a stirrer's 400 min⁻¹ are its 400 rpm.
        one, other = (re.sub(r"\brpm\b", "min**-1", text) for text in (one, other))
    try:
        return _registry().Quantity(values, one).to(other).magnitude
    except Exception:  # Pint's parser raises many kinds, its own and Python's
        return None


@cache
def converts(unit: str | None, to: str) -> bool:
    return unit is not None and convert(1.0, unit, to) is not None


@cache
def dimension_of(unit: str) -> str | None:
    """Returns what the unit measures, if that is something that an electrochemist's table holds."""
    text = without_substance(unit)
    spelt = (name for name, pattern in _BY_SPELLING.items() if pattern.fullmatch(text))
    parsed = (n for n, likes in _DIMENSIONS.items() if any(converts(text, to) for to in likes))
    return next(spelt, None) or next(parsed, None)


def without_substance(unit: str) -> str:
    """Returns the unit without the substance that it names, so mg/L for mg O2/L."""
    return _OF_A_SUBSTANCE.sub("", _plain(unit))


def _plain(unit: str) -> str:
    return unicodedata.normalize("NFKC", unit).replace("−", "-").replace("**", "^").strip()


def _for_pint(unit: str) -> str | None:
    text = _plain(unit)
    text = " ".join(re.split(r"[\s·⋅.*]+", _SPELLINGS.get(text.replace(" ", ""), text)))
    per = "1" if text.startswith("1/") else ""
    text = text.removeprefix(per)
    if not text or _NAME_AND_POWER.sub("", text).strip(" /") or _CAPITALS_SLIP.search(text):
        return None
    return per + _NAME_AND_POWER.sub(lambda m: f"{m[1]}**{m[2]}" if m[2] else m[1], text)


def header_endings(header: str) -> list[tuple[str, str]]:
    """Returns each way to cut a header into a name and a possible unit, the longest unit first.

    A unit may stand as in 'j (mA/cm2)', 'Time, min', 't / h' or 'volume_mL'.
    """
    if bracketed := BRACKETED_END.search(header):
        return [(header[: bracketed.start()], bracketed[1])]
    gaps = _GAP.finditer(header, max(0, len(header) - _LONGEST_UNIT))
    cuts = [(header[: gap.start()], header[gap.end() :]) for gap in gaps]
    # A bare letter after a space may be a symbol: 'Cell voltage V', but also 'Current A'.
    return [
        (name, end)
        for name, end in cuts
        if name and (len(end) > 1 or not re.search(rf"\w\s+{re.escape(end)}$", header))
    ]


def unit_in_header(header: str, like: str) -> str | None:
    return next((ending for _, ending in header_endings(header) if converts(ending, like)), None)


def with_unit(header: str, unit: str | None) -> str:
    """Returns the header with this unit at its end, in place of another that it has there."""
    written = BRACKETED_END.search(header)
    if not unit or (written and convert(1.0, written[1], unit) in (None, 1)):
        return header
    return f"{header[: written.start()].rstrip() if written else header} ({unit})"
