"""Tells what kind of thing some words of a header or a title name."""

import re

from redoxlab.chemistry.units import dimension_of
from redoxlab.schema.columns import FORMULA
from redoxlab.schema.headers import Header, read_header
from redoxlab.schema.words import found_under, read_words, standard_unit, units_spelt
from redoxlab.tables.cells.typed_units import UNIT

BRACKETS = re.compile(r"[(\[（]\s*([^()\[\]（）]*?)[\s,;]*[)\]）]")
_SETTINGS = (
    *("duration", "current", "current_density", "cell_voltage", "potential", "load", "pH", "dose"),
    *("temperature", "spacing", "flow", "speed", "pressure", "area", "volume", "count"),
)


def is_a_setting(header: Header) -> bool:
    """Tells whether it names what a lab may set, and no more."""
    is_given = header.says("initial") and header.quantity is not None
    is_after = header.says("final", "remaining", "fit", "removal", "produced")
    return (header.quantity in _SETTINGS or is_given) and not is_after


def is_a_kind(text: str) -> bool:
    """Tells "Anode" and "Type of salt" from "BDD" and "Fe anode"."""
    words = [word for word in text.split() if not is_a_filler(word)]
    return bool(words) and all("kind" in found_under("topics", word) for word in words)


def is_a_filler(word: str) -> bool:
    """Tells whether a word says nothing by itself, as "of" and "the" do not."""
    words = read_words(word)
    return not (words.concepts or words.unknown) and word not in ("L", "D", "+")


def is_sought(words: str, sought: frozenset[str]) -> bool:
    """Tells whether each of these words is among those that name the targets."""
    return sought.issuperset(words.casefold().split())


def as_a_unit(text: str) -> str:
    """Returns the unit that a whole cell is, or ""."""
    unit = text.strip("()[] ")
    is_spelt = units_spelt(unit) and unit[1:] and not FORMULA.fullmatch(unit)
    is_a_quotient = "/" in unit and " " not in unit and bool(dimension_of(unit))
    is_a_quotient = is_a_quotient and not read_header(unit).is_a_ratio
    is_in_brackets = text[:1] in "([" and BRACKETS.fullmatch(text)
    return unit if UNIT.fullmatch(unit) or is_spelt or is_a_quotient or is_in_brackets else ""


def without_unit(clause: str) -> tuple[str, str]:
    """Returns the words of a clause, and its unit."""
    for bracket in BRACKETS.finditer(clause):
        if unit := read_header(f"x ({bracket[1]})").unit:
            rest = f"{clause[: bracket.start()]} {clause[bracket.end() :]}".strip()
            return rest, read_header(f"{rest} ({bracket[1]})").unit or unit
    unit = read_header(clause).unit or ""
    if unit == "%":
        return re.sub(r"%|\bpct\b|\bpercent\b", " ", clause).strip(), unit
    words = clause.split()
    cuts = (n for n in range(1, len(words)) if standard_unit(" ".join(words[n:])) == unit)
    return (" ".join(words[:cut]).rstrip(" /"), unit) if (cut := next(cuts, 0)) else (clause, "")
