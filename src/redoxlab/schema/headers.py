"""Reads what a header says of its column, by its unit's dimension and by its words."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from redoxlab.chemistry.units import BRACKETED_END, convert, converts, dimension_of, header_endings
from redoxlab.schema.columns import FORMULA, SPECIES, Quantity
from redoxlab.schema.words import (
    Words,
    found_under,
    meaning_by_case,
    read_words,
    standard_unit,
    symbol_for,
    units_spelt,
)

# C/C0, COD(t)/COD0, [Dye]/[Dye]0, A/A0
_RATIO = re.compile(r"(?<!\w)\[?([^\W\d_]\w*?)\]?(?:_?t|\(t\))? ?/ ?\[?\1\]?_?[0oi](?!\w)")
AMOUNTS = ("mass_concentration", "molarity")
_OUTCOMES = ("removal", "efficiency", "yield", "of_electrons", "uptake", "rate_constant")
_BY_WORD: dict[str, Quantity] = {
    "temperature": "temperature",
    "spacing": "spacing",
    "flow": "flow",
    "stirring": "speed",
    "pressure": "pressure",
    "potential": "potential",
}
_BY_DIMENSION: dict[str | None, Quantity] = {
    "temperature": "temperature",
    "flow": "flow",
    "pressure": "pressure",
    "length": "length",
    "mass": "mass",
    "conductivity": "conductivity",
    "turbidity": "turbidity",
}
# The dimensions in which a word's quantity may be given.
_EXPECTED = {
    "time": ["time"],
    "preparation": ["time", "temperature"],
    "current": ["current", "current_density"],
    "current_density": ["current_density"],
    "power": ["power", "power_density"],
    "spacing": ["length"],
    "stirring": ["frequency"],
    "uptake": ["per_mass"],
    "dose": [*AMOUNTS, "mass", "volume", "percent"],
    "reagent": [*AMOUNTS, "mass", "volume", "percent"],
    **dict.fromkeys(["voltage", "potential"], ("voltage",)),
    **dict.fromkeys(["load", "resistance"], ("resistance",)),
    **dict.fromkeys(["removal", "efficiency", "yield", "of_electrons"], ("percent",)),
    **dict.fromkeys(["concentration", "pollution", "pollutant", "initial", "remaining"], AMOUNTS),
    **{name: [name] for name in ("area", "volume", "temperature", "flow", "power_density")},
}
_SWEPT = ("load", "current", "current_density")
# Two headers that differ in one of these are not of the same thing.
_TELLING = ("preparation", "fit", "error", "changed", "consumption", "produced", "ambient")


@dataclass(frozen=True)
class Header:
    """Holds the name, the unit and the concepts that one header states."""

    name: str
    unit: str | None
    dimension: str | None
    concepts: frozenset[str]
    unknown: tuple[str, ...]  # the words that mean nothing to us
    formulas: frozenset[str] = frozenset()

    def says(self, *concepts: str) -> bool:
        return not self.concepts.isdisjoint(concepts)

    def says_only(self, *concepts: str) -> bool:
        """Tells whether it says one of these and no more, but for a word such as "No."."""
        rest = self.concepts - {"number", *concepts}
        return self.says(*concepts) and not (rest or self.unknown or self.dimension)

    @property
    def is_a_ratio(self) -> bool:
        """Tells whether it names a ratio to the value at the start, such as C/C0."""
        return bool(_RATIO.search(unicodedata.normalize("NFKC", self.name)))

    @property
    def substance(self) -> set[str]:
        """Returns the words that name what it is an amount of."""
        words = re.findall(r"[^\W_]+", _cut(self.name)[0].casefold())
        named = set(filter(_names_a_substance, words))
        return named | {word.casefold() for word in [*self.unknown, *self.formulas] if word[1:]}

    def is_about(self, topic: str) -> bool:
        return topic in found_under("topics", self.name)

    @property
    def quantity(self) -> Quantity | None:
        """Returns the quantity that a column of numbers under this header holds."""
        if self.says("changed", "error"):
            return None
        return _outcome(self) or _electrical(self) or _condition(self)

    @property
    def is_a_sure_time(self) -> bool:
        """Tells whether it is the time for which the water was treated."""
        qualifiers = self.concepts - {"time", "vessel", "run", "counter", "symbol", "supplied"}
        is_of_the_treatment = self.says("treatment", "removal") or not (qualifiers or self.unknown)
        return (
            self.quantity == "duration"
            and is_of_the_treatment
            and not self.says("preparation", "calendar")
        )

    @property
    def is_an_axis(self) -> bool:
        """Tells whether curves are commonly sampled along such a column."""
        is_a_time = self.is_a_sure_time or (self.quantity == "duration" and self.says("calendar"))
        return (is_a_time or self.quantity in _SWEPT) and not re.search(r"(?<![\w^-])\d", self.name)

    def is_the_same_as(self, other: "Header") -> bool:
        """Tells whether two wordings name one quantity, in units that convert into each other."""
        kinds = [
            (h.quantity or h.is_about("absorbance"), h.is_a_ratio, h.concepts & set(_TELLING))
            for h in (self, other)
        ]
        units = self.unit, other.unit
        return (
            kinds[0] == kinds[1]
            and any(kinds[0][:2])
            and (None in units or units[0] == units[1] or converts(self.unit, str(other.unit)))
            and (self.substance == other.substance or not (self.substance and other.substance))
            and not any(
                a.says("initial") and b.says("final", "remaining")
                for a, b in [(self, other), (other, self)]
            )
        )


def _names_a_substance(word: str) -> bool:
    """Tells "phenol" and "persulfate" from "oxidant", which may be any."""
    concepts, is_a_kind = read_words(word).concepts, "kind" in found_under("topics", word)
    return "pollution" in concepts or ("reagent" in concepts and not is_a_kind)


@lru_cache(maxsize=2**12)
def read_header(name: str, unit_below: str | None = None) -> Header:
    """Reads a header's unit, dimension and concepts.

    `unit_below` was declared, typed in the cells or in a row of units. It counts first.
    """
    stem, unit = (name, None) if symbol_for(name) else _cut(name)
    stem = re.sub(r"^[A-Z]: ?", "", stem)  # Design-Expert letters its factors
    if unit_below and unit_below.strip("-–—/ ") not in ("", "pH"):
        unit = standard_unit(unit_below, expected_dimensions(stem))
    dimension, symbol = unit and dimension_of(unit), symbol_for(stem)
    if symbol in ("concentration", "initial", "remaining") and dimension not in AMOUNTS:
        symbol = symbol if len(stem.strip()) > 1 and not FORMULA.fullmatch(stem.strip()) else None
    words = Words(frozenset({symbol, "symbol"}), ()) if symbol else read_words(stem)
    if unit == "C" and "charge" not in words.concepts:
        unit, dimension = "°C", "temperature"
    concepts, unknown, formulas = set(words.concepts), list(words.unknown), set()
    for word in [] if symbol else re.findall(r"[A-Za-z0-9]+", unicodedata.normalize("NFKC", stem)):
        is_a_formula = word[1:] and word.casefold() in unknown and FORMULA.fullmatch(word)
        if concept := meaning_by_case(word) or (is_a_formula and "reagent"):
            concepts.add(concept)
            formulas.add(word)
            unknown = [other for other in unknown if other != word.casefold()]
    if re.search(r"±(?! ?\d)", name):
        concepts.add("error")
    if ratio := _RATIO.search(unicodedata.normalize("NFKC", name)):
        concepts = concepts - {"initial", "reading", "reagent"} | {"remaining"}
        # "Degradation (C/C0)" is what is left, and "Degradation (1 - C/C0)" is not.
        if not re.search(r"%|[-−–—][ (]*$", ratio.string[: ratio.start()]):
            concepts.discard("removal")
    if re.search(r"(?i)[ _]in$", stem.strip()) and dimension in AMOUNTS:  # COD in, COD out
        concepts.add("initial")
    if "#" in name:
        concepts.add("number")
    return Header(name, unit, dimension, frozenset(concepts), tuple(unknown), frozenset(formulas))


@lru_cache(maxsize=2**12)
def expected_dimensions(words: str) -> tuple[str, ...]:
    """Returns the dimensions in which what these words name may be given."""
    concepts = {symbol_for(words) or "", *read_words(words).concepts}
    if any(word[1:] and SPECIES.fullmatch(word) for word in words.split()):
        concepts.add("reagent")
    return tuple(name for concept in sorted(concepts) for name in _EXPECTED.get(concept, []))


@lru_cache(maxsize=2**12)
def _cut(name: str) -> tuple[str, str | None]:
    """Returns the header without its unit, and the unit."""
    is_bracketed = bool(BRACKETED_END.search(name))
    for stem, ending in header_endings(name):
        # Without brackets, "Initial As" and "O/C" end in what might be units.
        is_an_element = (len(ending) == 2 or name.endswith("/C")) and FORMULA.fullmatch(ending)
        may_be_a_unit = is_bracketed or not (is_an_element or _is_of_the_calendar(stem, ending))
        if may_be_a_unit and (unit := _unit_after(stem, ending, is_bracketed)):
            return stem, unit
    return (name.replace("%", " "), "%") if "%" in name else (name, None)


def _unit_after(stem: str, ending: str, is_bracketed: bool) -> str | None:
    """Returns the unit that the ending spells. To Pint nearly any word is one: Min, mega-inches."""
    if _RATIO.search(ending):  # C/C0 would be coulombs over the speed of light
        return None
    expected, spelt = expected_dimensions(stem), units_spelt(ending)
    is_plain = dimension_of(ending) in spelt
    # "Time (m)" is in minutes, but "Catalyst size (mm)" is not in mM.
    if not (
        is_plain and (read_words(stem).unknown or ("length" in spelt and "time" not in expected))
    ):
        ending = standard_unit(ending, expected)
    dimension = dimension_of(ending)
    is_spelt = dimension in spelt and convert(1.0, ending, spelt[dimension]) in (None, 1)
    if dimension and (is_spelt or dimension in expected or not ending.isalpha()):
        return ending
    # "(pH)" is a word, though it looks like a unit.
    is_a_word = read_words(ending).concepts & {"remaining", "ph"}
    is_known = "/" in ending or dimension or converts(ending, ending)
    is_sure = is_bracketed or dimension in ("turbidity", "money", "energy")
    return ending if is_sure and not is_a_word and (is_known or ending == "C") else None


def _is_of_the_calendar(stem: str, ending: str) -> bool:
    """Tells whether a header's last word is of the calendar, and so no unit.

    It is in "Operation day" and "Publication year", but not in "Time, days".
    """
    is_a_word = read_words(ending).concepts & {"calendar", "date"}
    return bool(is_a_word) and "time" not in read_words(stem).concepts


def _outcome(header: Header) -> Quantity | None:
    says, dimension = header.says, header.dimension
    if dimension == "time" or (says("time") and dimension is None):
        return "duration"
    if says("cost") or dimension == "money":
        return "cost"
    if dimension == "energy" or (says("energy") and not (says(*_OUTCOMES) or dimension)):
        return "energy"
    if says("rate_constant") and dimension in (None, "frequency"):
        return "rate_constant"
    if says("uptake") or (says("capacity", "removal") and dimension == "per_mass"):
        return "uptake"
    if dimension == "percent" or header.unit is None:
        of_the_cell = says("of_electrons", "charge", "energy", "power", "power_density", "voltage")
        removes = says("removal", "efficiency") or (says("reduction") and says("pollution"))
        removes |= says("adsorption") and dimension == "percent"
        is_a_condition = says("current", "dose", "ph", *_BY_WORD) and dimension is None
        if removes and not (of_the_cell or is_a_condition or says("reversed", "capacity", "dose")):
            return "removal"
        if says("yield", "log_removal"):
            return "yield"
        if says("of_electrons", "efficiency"):
            return "efficiency"
    return None


def _electrical(header: Header) -> Quantity | None:
    says, dimension = header.says, header.dimension
    if says("preparation", "property", "ph") or dimension in (*AMOUNTS, "percent"):
        return None
    # Designs letter their factors, so the (A) of "Dose (A)" is no ampere.
    unit = None if header.unit == "A" and says("dose", "concentration", *_BY_WORD) else dimension
    if says("power_density") or unit == "power_density":
        return "power_density"
    if says("current_density") or unit == "current_density":
        return "current_density"
    if says("power") or unit == "power":
        return "power"
    if says("charge") or unit == "charge":
        return "charge" if unit in (None, "charge") else None
    if says("current") or unit == "current":
        return "current"
    if says("load") or unit == "resistance":
        return "resistance" if says("hindrance") else "load"
    if says("voltage") or unit == "voltage":
        of_one_electrode = says("potential", "material", "hindrance", "open_circuit", "reading")
        return "potential" if of_one_electrode else "cell_voltage"
    return None


def _condition(header: Header) -> Quantity | None:
    says, dimension = header.says, header.dimension
    if says("property", "signal"):
        return None
    if says("ph") and header.unit in (None, "A") and not says("reagent", "dose"):
        return "pH"
    if says("count") and not (dimension or says("area", "volume", "concentration", *_BY_WORD)):
        return "count"
    if dimension == "area" or (says("area") and dimension is None):
        return "area"
    if dimension == "volume" or (says("volume") and dimension is None and not says("flow")):
        is_added = says("dose") or (says("reagent") and not says("electrolyte"))
        return "dose" if is_added else "volume"
    if says("dose") or (says("reagent") and dimension in (*AMOUNTS, "mass", "percent")):
        return "dose"
    if says("concentration") or dimension in AMOUNTS:
        return "dose" if says("reagent") else "concentration"
    if says("pollution", "pollutant", "remaining", "initial") and not (
        dimension or header.unknown or says(*_BY_WORD, "reading")
    ):
        return "concentration"
    by_word = (quantity for word, quantity in _BY_WORD.items() if says(word))
    return next(by_word, "speed" if header.unit == "rpm" else _BY_DIMENSION.get(dimension))
