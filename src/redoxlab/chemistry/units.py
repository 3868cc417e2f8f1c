"""Units as chemists write them."""

import re
import unicodedata
from functools import cache

import pint

# For each role, the unit that the formulas take, and one to suggest.
ROLE_UNITS = {
    "current": ("A", "mA"),
    "current_density": ("A/m^2", "mA/cm^2"),
    "area": ("m^2", "cm^2"),
    "volume": ("L", "mL"),
    "cell_voltage": ("V", "V"),
    "time": ("h", "min"),
}

# Pint evaluates arithmetic, so it is given only names, each with a one-digit power.
_NAME_AND_POWER = re.compile(r"([^\W\d]+)(?:\^?(-?\d))?")
BRACKETED_END = re.compile(r"[(\[]\s*([^()\[\]]+?)\s*[)\]]\W*$")
_CAPITALS_SLIP = re.compile(r"\bM[LlAV]\b")  # no laboratory means megalitres by "ML"


@cache
def _registry() -> pint.UnitRegistry:
    return pint.UnitRegistry()


@cache
def conversion(unit: str, to: str) -> float | None:
    """The factor from `unit` to the unit `to`, or None if they are no units of one kind."""
    one, other = _for_pint(unit), _for_pint(to)
    try:
        return float(_registry().Quantity(1.0, one).to(other).magnitude) if one and other else None
    except Exception:  # Pint's parser raises many kinds, its own and Python's
        return None


def _for_pint(unit: str) -> str | None:
    text = unicodedata.normalize("NFKC", unit).replace("−", "-").replace("**", "^")
    text = " ".join(re.split(r"[\s·⋅.*]+", text.strip()))
    if _NAME_AND_POWER.sub("", text).strip(" /") or _CAPITALS_SLIP.search(text):
        return None
    return _NAME_AND_POWER.sub(lambda m: f"{m[1]}**{m[2]}" if m[2] else m[1], text)


def unit_in_header(header: str, like: str) -> str | None:
    """The unit that ends a header, as in 'j (mA/cm2)', 'Time, min', 't / h' or 'volume_mL'."""
    if bracketed := BRACKETED_END.search(header):
        endings = [bracketed[1]]
    else:
        endings = [header[mark.end() :] for mark in re.finditer(r"[,/_\s]+", header)]
        # A bare letter after a space may be a symbol: 'Cell voltage V', but also 'Current A'.
        endings = [
            e for e in endings if len(e) > 1 or not re.search(rf"\w\s+{re.escape(e)}$", header)
        ]
    return next((ending for ending in endings if conversion(ending, like)), None)


def written_unit(header: str, below: str | None, like: str) -> str | None:
    """The unit that a table itself gives, in a header or in the row of units `below` it."""
    return unit_in_header(header, like) or (below if below and conversion(below, like) else None)
