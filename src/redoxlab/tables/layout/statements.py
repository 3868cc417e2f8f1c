"""Reads conditions that a text gives with their values, as "10 mA", "pH 3" and "Anode: BDD" do."""

import re
from typing import NamedTuple

from redoxlab.chemistry.units import dimension_of
from redoxlab.schema.columns import SPECIES
from redoxlab.schema.headers import AMOUNTS, expected_dimensions, read_header
from redoxlab.schema.words import standard_unit, units_spelt
from redoxlab.tables.cells.numbers import possible_values
from redoxlab.tables.cells.typed_units import UNIT
from redoxlab.tables.files.grids import Cell
from redoxlab.tables.layout.wording import (
    as_a_unit,
    is_a_filler,
    is_a_kind,
    is_a_setting,
    is_sought,
)

NOUNS = {  # for an amount that has no word beside it
    "time": "Time",
    "current": "Current",
    "current_density": "Current density",
    "voltage": "Voltage",
    "resistance": "External resistance",
    "temperature": "Temperature",
    "mass_concentration": "Concentration",
    "molarity": "Concentration",
    "flow": "Flow",
    "frequency": "Stirring",
    "length": "Gap",
    "area": "Area",
    "volume": "Volume",
    "mass": "Dose",
    "power": "Applied power",
}
_QUALIFIERS = {"initial", "supplied", "treatment", "vessel", "calendar", "electrolyte", "symbol"}
_NUMBER = re.compile(r"(?:(?<![^\s(=:\[])[-+])?(?<![\d.,^/])\d+(?:[.,]\d+)?")
_UNIT_WORD = r"(?:[^\s,;()\[\]-]|-(?=\d))+"
_UNIT_AFTER = re.compile(rf"[ -]?({_UNIT_WORD})(?: per| /)?( {_UNIT_WORD})?")
_WORD_AFTER = re.compile(
    rf" (?:of )?((?>{SPECIES.pattern}(?![^\s,;)\]])|[^\s,;()\[\]]+))(?! ?[\d=:])"
)
_SPECIES_OR_BREAK = re.compile(rf"{SPECIES.pattern}|([,;:()\[\]]|\. )")
_CONCENTRATION_OF = re.compile(r"(?<![\w)])((?i:initial) )?\[([^\[\]]+)\](_?[0₀oi])?$")
_NEXT_WORD = re.compile(r" [^\W\d]")
_RANGE = re.compile(r"\s*(?:[-–]|to\b)\s*\d")
_NAMED_LABEL = re.compile(r"([^\W\d_][^,;:=]*?)\s*[:=]\s*([^\W\d_][^,;:=]*)")
_LONGEST_NAME = 3  # words


class Statement(NamedTuple):
    """Holds one stated condition: its word, its value and its unit."""

    word: str
    value: Cell
    unit: str

    @property
    def dimension(self) -> str:
        return dimension_of(self.unit) or "" if self.unit else read_header(self.word).quantity or ""

    @property
    def name(self) -> str:
        if not self.unit:
            return self.word
        return f"{self.word if self.word[1:] else NOUNS.get(self.dimension, '')} ({self.unit})"


def statements_in(text: str, sought: frozenset[str]) -> tuple[list[Statement], str]:
    """Returns them, and the rest of the text. The words `sought` never name a condition."""
    found, rest = _amounts(text, sought)

    def taken(match: re.Match[str]) -> str:
        if not is_a_kind(match[1]):
            return match[0]
        value, _, last = match[2].strip().rpartition(" ")
        is_a_statistic = value and read_header(last).says("fit", "error")
        found.append(Statement(match[1], value if is_a_statistic else match[2].strip(), ""))
        return last if is_a_statistic else ""

    return found, _NAMED_LABEL.sub(taken, rest)


def _amounts(text: str, sought: frozenset[str]) -> tuple[list[Statement], str]:
    found, rest, start = [], "", 0
    for number in _NUMBER.finditer(text):
        is_an_index = number[0] == "0" and text[: number.start()].endswith("pH")
        if is_an_index or number.start() < start or _RANGE.match(text, number.end()):
            continue
        before = text[start : number.start()]
        unit, length = _unit_after(text[number.end() :])
        end = number.end() + length
        word, unit, kept = _name_before(before, unit, sought)
        ends_a_word = before[-1:].isalpha() and not (word or unit)
        is_an_amount = word or dimension_of(unit) in (*NOUNS, "percent")
        if ends_a_word or text[end : end + 1].isalpha() or not is_an_amount:
            continue
        after = None if word else _WORD_AFTER.match(text, end)
        is_alone = not (after and _NEXT_WORD.match(text, after.end()))
        if after and _may_name(after[1], unit, sought, is_alone, only=("reagent", "pollution")):
            word, end = after[1], after.end()
        if word or dimension_of(unit) in NOUNS:
            found.append(Statement(word, possible_values(number[0])[0], unit))
            rest, start = f"{rest}{kept} ", end
    return found, rest + text[start:]


def _unit_after(text: str) -> tuple[str, int]:
    """Returns the unit with which the text begins, and its length there."""
    if not (match := _UNIT_AFTER.match(text)):
        return "", 0
    for end in (match.end(), match.end(1)):
        spelt = text[match.start(1) : end].rstrip(".:")
        unit = "min" if spelt in ("'", "′") else standard_unit(spelt)
        is_known = UNIT.fullmatch(unit) or dimension_of(unit) in units_spelt(unit)
        # A wavelength names an absorbance, and Mn is manganese.
        if is_known and dimension_of(unit) and unit != "nm" and not (unit != spelt == "Mn"):
            return unit, match.start(1) + len(spelt)
    return "", 0


def _name_before(text: str, unit: str, sought: frozenset[str]) -> tuple[str, str, str]:
    """Returns the words that name the number after them, its unit, and the text before those."""
    whole = stem = text.rstrip(" =:@")
    is_explicit = not set(text[len(stem) :]).isdisjoint("=:")
    if not unit and (bracket := re.search(r"[(\[]([^()\[\]]+)[)\]]$", stem)):
        stem, unit = stem[: bracket.start()].rstrip(), as_a_unit(bracket[1])
        is_explicit = is_explicit or is_a_setting(read_header(stem, unit))
        if not is_explicit:
            return "", "", text
    square = _CONCENTRATION_OF.search(stem) if dimension_of(unit) in AMOUNTS else None
    if square and dimension_of(square[2]) not in AMOUNTS:
        is_treated = read_header(square[2]).says("pollution") or is_sought(square[2], sought)
        is_initial = bool(square[1] or square[3] or is_treated)
        return "Initial " * is_initial + square[2], unit, stem[: square.start()]
    start = max((found.end() for found in _SPECIES_OR_BREAK.finditer(stem) if found[1]), default=0)
    words = stem[start:].split()[-_LONGEST_NAME:]
    for first, word in enumerate(words):
        header = read_header(name := " ".join(words[first:]))
        is_joined = text.endswith(name) and not unit and header.quantity != "pH"
        if is_joined or not _may_name(name, unit, sought, is_alone=not words[1:]):
            continue
        kept = stem[: stem.rindex(word, 0, len(stem) - len(name) + len(word))]
        if not unit and header.says("calendar") and header.says_only("calendar", "time"):
            return "", "d", kept
        return "" if unit and header.says_only("time", "treatment") else name, unit, kept
    last = words[-1] if words else ""
    if is_explicit and last[:1].isalpha() and last.casefold() not in sought - {"a", "v", "t"}:
        return last, unit, stem.removesuffix(last)
    return "", unit if stem == whole else "", text.rstrip("@= ")


def _may_name(
    name: str, unit: str, sought: frozenset[str], is_alone: bool, only: tuple[str, ...] = ()
) -> bool:
    """Tells whether each of these words can be part of the name of an amount in that unit."""
    header, words = read_header(name, unit or None), name.split()
    is_measured = header.is_about("analyte") and not header.says("initial")
    if is_a_filler(words[0]) or is_sought(name, sought) or is_measured:
        return False
    if header.unknown:  # beside a concentration, a word of its own is the substance
        is_a_word = is_alone and name.isalpha() and name[1:] and not header.concepts
        return bool(is_a_word or SPECIES.fullmatch(name)) and dimension_of(unit) in AMOUNTS
    if only and not header.says(*only):
        return False
    if not unit:
        is_a_thing = header.says("material", "reagent") and not header.says("dose", "concentration")
        return is_a_setting(header) and not is_a_thing
    dimension = dimension_of(unit)
    strays = [
        word
        for word in words
        if read_header(word).concepts - _QUALIFIERS
        and dimension not in expected_dimensions(word)
        and not (dimension in ("area", "length", "voltage") and is_a_kind(word))
    ]
    is_after = header.says("final", "remaining", "removal", "efficiency")
    return dimension in expected_dimensions(name) and not (strays or is_after)
