"""What a header, a label or a title says of the readings that it stands over.

"COD removal, BDD, 10 mA, rep 2 (%)" names a quantity, a label, an amount and a replicate.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from redoxlab.chemistry.units import dimension_of, with_unit
from redoxlab.schema.columns import FORMULA
from redoxlab.schema.headers import Header, expected_dimensions, read_header
from redoxlab.schema.names import match_column
from redoxlab.schema.words import cell_says, found_under, read_words, standard_unit, units_spelt
from redoxlab.tables.cells.numbers import cell_text, possible_values
from redoxlab.tables.cells.typed_units import UNIT
from redoxlab.tables.files.grids import Cell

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
_SETTINGS = (
    *("duration", "current", "current_density", "cell_voltage", "potential", "load", "pH", "dose"),
    *("temperature", "spacing", "flow", "speed", "pressure", "area", "volume", "count"),
)
# Words of these concepts name a thing or a way of working, and no quantity.
_OF_LABELS = {
    *("material", "reagent", "electrolyte", "separator", "pollutant", "pollution", "water"),
    *("substance", "vessel", "run", "number", "counter", "replicate", "block", "supplied"),
    *("treatment", "preparation", "source", "reference", "records", "verdict", "notes", "series"),
}
_QUALIFIERS = {"initial", "supplied", "treatment", "vessel", "calendar", "electrolyte", "symbol"}
_NUMBER = re.compile(r"(?:(?<![^\s(=:\[])[-+])?(?<![\d.,^/])\d+(?:[.,]\d+)?")
_UNIT_WORD = r"(?:[^\s,;()\[\]-]|-(?=\d))+"
_UNIT_AFTER = re.compile(rf"[ -]?({_UNIT_WORD})(?: per| /)?( {_UNIT_WORD})?")
_RANGE = re.compile(r"\s*(?:[-–]|to\b)\s*\d")
_BRACKETS = re.compile(r"[(\[（]\s*([^()\[\]（）]*?)[\s,;]*[)\]）]")
_STATEMENT = re.compile(r"([^\W\d_][^,;:=]*?)\s*[:=]\s*([^\W\d_][^,;:=]*)")
_MARK = re.compile(r"(?:([^\W\d_]*)[ .#-]*?(\d{1,3})|(?<!\S)([a-fA-F]))$")
_COUNTED = re.compile(r"\b([^\W\d_]+?)(?:[ .#-]*(?=\d)| )(\d{1,3}[a-f]?|[A-F])\b")
_HOURS_AND_MINUTES = re.compile(r"(\d+) ?h(?: ?(?=\d+ ?min)|(?=\d\d\b))(\d+)(?: ?min)?")
_POLLUTANT = "(pollutant)"  # among the words sought: then other pollutants are other results
_LONGEST_NAME = 3  # words


class Statement(NamedTuple):
    """One condition with its value, as "10 mA", "pH 3" and "Anode: BDD" are."""

    word: str
    value: Cell
    unit: str

    @property
    def dimension(self) -> str:
        return dimension_of(self.unit) or "" if self.unit else read_header(self.word).quantity or ""

    @property
    def name(self) -> str:
        is_a_word = self.word[1:] or not self.unit
        return with_unit(self.word if is_a_word else NOUNS.get(self.dimension, ""), self.unit)


@dataclass(frozen=True)
class Quantity:
    """What some readings are of. A nearer caption overrules a farther one, part by part."""

    measure: str = ""  # "removal"
    analyte: str = ""  # "COD"
    unit: str = ""

    def under(self, farther: "Quantity") -> "Quantity":
        unit = self.unit or ("" if self.measure else farther.unit)
        return Quantity(self.measure or farther.measure, self.analyte or farther.analyte, unit)

    @property
    def words(self) -> str:
        return f"{self.analyte} {self.measure}".strip()

    @property
    def name(self) -> str:
        return with_unit(self.words, self.unit).strip()


@dataclass(frozen=True)
class Caption:
    text: str
    statements: tuple[Statement, ...] = ()
    mark: str = ""  # the 2 of "rep 2", of "BDD 2" or of a bare 2
    marked: str = ""  # the word before it, unless that belongs to the label
    statistic: str = ""  # "mean", or "error" for a deviation or a fit
    quantity: Quantity = Quantity()
    setting: str = ""  # one that it names with no value, such as "Time (min)"
    label: str = ""

    @property
    def is_bare(self) -> bool:
        """Tells whether it is a number and nothing more."""
        return bool(self.mark) and self.mark == self.text


def is_a_setting(header: Header) -> bool:
    """Tells whether it names what a lab may set, and no more."""
    is_given = header.says("initial") and header.quantity is not None
    is_after = header.says("final", "remaining", "fit", "removal", "produced")
    return (header.quantity in _SETTINGS or is_given) and not is_after


def is_a_name(text: str) -> bool:
    """Tells whether a cell names a row or a column, as "pH", "Anode" and "Run" do."""
    header, caption = read_header(text), read_caption(text)
    is_known = header.quantity or is_a_kind(text) or header.says_only("run", "replicate", "number")
    is_numbered = caption.mark and not (caption.mark == "0" and header.says("initial", "ph"))
    return bool(is_known) and not (caption.statements or is_numbered or cell_says(text) == "none")


def is_a_kind(text: str) -> bool:
    """Tells "Anode" and "Type of salt" from "BDD" and "Fe anode"."""
    words = [word for word in text.split() if not _is_a_filler(word)]
    return bool(words) and all("kind" in found_under("topics", word) for word in words)


def as_a_unit(text: str) -> str:
    """Returns the unit that a whole cell is, or ""."""
    unit = text.strip("()[] ")
    is_spelt = units_spelt(unit) and unit[1:] and not FORMULA.fullmatch(unit)
    is_a_unit = (
        UNIT.fullmatch(unit) or is_spelt or ("/" in unit and " " not in unit and dimension_of(unit))
    )
    return unit if is_a_unit or (text[:1] in "([" and _BRACKETS.fullmatch(text)) else ""


def words_sought(targets: Iterable[str], headers: Collection[str] = ()) -> frozenset[str]:
    """Returns the words that name the targets. Of one of the `headers`, "BDD" names only a run."""
    words = []
    for target in targets:
        caption = read_caption(target)
        words += [caption.quantity.words, _without_unit(caption.setting)[0]]
        if is_a_pollutant := read_header(caption.label).says("pollution"):
            words.append(_POLLUTANT)
        words += [caption.label] * (is_a_pollutant or not match_column(target, headers))
    return frozenset(word for text in words for word in text.casefold().split())


def quantity_in(caption: Caption) -> Quantity:
    """Returns what it names as measured, where a setting that it names is meant so."""
    words, unit = _without_unit(caption.setting)
    return caption.quantity if caption.quantity.words or not words else Quantity(words, "", unit)


@lru_cache(maxsize=2**14)
def read_caption(cell: Cell, sought: frozenset[str] = frozenset()) -> Caption:
    """`sought` has the words of the targets, which never name a condition."""
    typed = cell_text(cell)
    if re.fullmatch(r"[-+]?[\d.,]+", typed) and possible_values(typed):
        return Caption(typed, mark=typed)
    text = unicodedata.normalize("NFC", typed).replace("−", "-").replace("_", " ")
    text = _HOURS_AND_MINUTES.sub(lambda m: f"{60 * int(m[1]) + int(m[2])} min", text)
    statements, text = _statements(text, sought)
    caption = Caption(typed, tuple(statements))
    if cell_says(text.strip()) in ("none", "open_circuit") or read_header(text).is_about("absent"):
        return replace(caption, label=text.strip())
    clauses = _clauses(text)
    for clause in clauses:
        header = read_header(clause)
        is_all = len(clauses) == 1 and not statements and not _MARK.search(_without_unit(clause)[0])
        is_a_name_alone = (
            is_a_setting(header) and not header.unknown and (is_all or len(clauses) > 1)
        )
        is_a_name_alone &= bool(header.concepts - _OF_LABELS)  # "Pt (%)" may name a run
        if is_a_name_alone and not _is_sought(_without_unit(clause)[0], sought):
            caption = replace(caption, setting=clause)
        else:
            caption = _with_words(caption, clause, sought)
    return caption


def _statements(text: str, sought: frozenset[str]) -> tuple[list[Statement], str]:
    """Returns the conditions that the text gives with their values, and the rest of the text."""
    found, rest, start = [], "", 0
    for number in _NUMBER.finditer(text):
        is_an_index = number[0] == "0" and text[: number.start()].endswith("pH")
        if is_an_index or number.start() < start or _RANGE.match(text, number.end()):
            continue
        before = text[start : number.start()]
        unit, length = _unit_after(text[number.end() :])
        end = number.end() + length
        word, unit, kept = _name_before(before, unit, sought)
        is_in_a_word = (before[-1:].isalpha() and not (word or unit)) or text[
            end : end + 1
        ].isalpha()
        if is_in_a_word or not (word or dimension_of(unit) in (*NOUNS, "percent")):
            continue
        following = re.match(r" (?:of )?([^\s,;()\[\]]+)(?! ?[\d=:])", text[end:])
        if (
            not word
            and following
            and _may_name(following[1], unit, sought, ("reagent", "pollution"))
        ):
            word, end = following[1], end + following.end()
        if word or dimension_of(unit) in NOUNS:
            found.append(Statement(word, possible_values(number[0])[0], unit))
            rest, start = f"{rest}{kept} ", end

    def stated(match: re.Match[str]) -> str:
        if not is_a_kind(match[1]):
            return match[0]
        value, _, last = match[2].strip().rpartition(" ")
        is_a_statistic = value and read_header(last).says("fit", "error")
        found.append(Statement(match[1], value if is_a_statistic else match[2].strip(), ""))
        return last if is_a_statistic else ""

    return found, _STATEMENT.sub(stated, rest + text[start:])


def _unit_after(text: str) -> tuple[str, int]:
    """Returns the unit with which the text begins, and its length there."""
    if not (match := _UNIT_AFTER.match(text)):
        return "", 0
    for end in (match.end(), match.end(1)):
        spelt = text[match.start(1) : end].rstrip(".:")
        unit = "min" if spelt in ("'", "′") else standard_unit(spelt)
        is_known = UNIT.fullmatch(unit) or dimension_of(unit) in units_spelt(unit)
        if is_known and dimension_of(unit) and unit != "nm" and not (unit != spelt == "Mn"):
            return unit, match.start(1) + len(spelt)
    return "", 0


def _name_before(text: str, unit: str, sought: frozenset[str]) -> tuple[str, str, str]:
    """Returns the words that name the number after them, its unit, and the text before those."""
    stem = text.rstrip(" =:@")
    is_explicit = not set(text[len(stem) :]).isdisjoint("=:")
    if not unit and (bracket := re.search(r"[(\[]([^()\[\]]+)[)\]]$", stem)):
        stem, unit = stem[: bracket.start()].rstrip(), as_a_unit(bracket[1])
        is_explicit = is_explicit or is_a_setting(read_header(stem, unit))
        if not is_explicit:
            return "", "", text
    words = re.split(r"[,;:()\[\]]|\. ", stem)[-1].split()[-_LONGEST_NAME:]
    for name in (" ".join(words[first:]) for first in range(len(words))):
        is_joined = text.endswith(name) and not unit and read_header(name).quantity != "pH"
        if not is_joined and _may_name(name, unit, sought):
            is_a_day = read_header(name).says_only("calendar", "time") and not unit
            is_a_day &= read_header(name).says("calendar")
            is_a_time = read_header(name).says_only("time", "treatment") and bool(unit)
            kept = stem[
                : stem.rindex(name.split()[0], 0, len(stem) - len(name) + len(name.split()[0]))
            ]
            return "" if is_a_day or is_a_time else name, "d" if is_a_day else unit, kept
    if (
        is_explicit
        and words
        and words[-1][0].isalpha()
        and words[-1].casefold() not in sought - {"a", "v", "t"}
    ):
        return words[-1], unit, stem.removesuffix(words[-1])
    return "", unit if stem == text.rstrip(" =:@") else "", text.rstrip("@= ")


def _may_name(name: str, unit: str, sought: frozenset[str], only: tuple[str, ...] = ()) -> bool:
    """Tells whether each of these words can be part of the name of an amount in that unit."""
    header, words = read_header(name, unit or None), name.split()
    if header.unknown or _is_a_filler(words[0]) or _is_sought(name, sought):
        return False
    if (only and not header.says(*only)) or (
        header.is_about("analyte") and not header.says("initial")
    ):
        return False
    if not unit:
        things = header.says("material", "reagent") and not header.says("dose", "concentration")
        return is_a_setting(header) and not things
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


def _clauses(text: str) -> list[str]:
    """Cuts at commas and at words such as "at", but leaves a unit with what it follows."""
    clauses: list[str] = []
    text = re.sub(r"[(\[]\s*[)\]]", " ", text)
    cuts = (
        r"(?:[,;:|]|\.\s|\s[-–—]\s|\b(?:at|after|on|vs\.?|versus|with|using)\s)(?![^()\[\]]*[)\]])"
    )
    for part in filter(None, (part.strip(" -–—/") for part in re.split(cuts, f"{text} "))):
        if clauses and (len(part) > 1 or part == "%") and as_a_unit(part):
            clauses[-1] += f" ({as_a_unit(part)})"
        else:
            clauses.append(" ".join(part.split()))
    return clauses


def _without_unit(clause: str) -> tuple[str, str]:
    for bracket in _BRACKETS.finditer(clause):
        if unit := read_header(f"x ({bracket[1]})").unit:
            rest = f"{clause[: bracket.start()]} {clause[bracket.end() :]}".strip()
            return rest, read_header(f"{rest} ({bracket[1]})").unit or unit
    unit = read_header(clause).unit or ""
    if unit == "%":
        return re.sub(r"%|\bpct\b|\bpercent\b", " ", clause).strip(), unit
    words = clause.split()
    cuts = (n for n in range(1, len(words)) if standard_unit(" ".join(words[n:])) == unit)
    return (" ".join(words[:cut]).rstrip(" /"), unit) if (cut := next(cuts, 0)) else (clause, "")


def _with_words(caption: Caption, clause: str, sought: frozenset[str]) -> Caption:
    """Returns the caption with this clause's words sorted into a quantity, a label and a mark."""
    text, unit = _without_unit(clause)
    text, whole = " ".join(_BRACKETS.sub(r" \1 ", text).split()), read_header(text, unit or None)
    if whole.says("fit", "error") and not (
        whole.says("water", "symbol") or _is_sought(text, sought)
    ):
        # Cells of "mean ± SD" hold both.
        return replace(caption, statistic="mean" if whole.is_about("mean") else "error")
    text, mark, marked = _without_mark(text, sought)
    caption = replace(caption, mark=mark, marked=marked) if mark else caption
    measures, analytes, labels = [], [], []
    for position, word in enumerate(text.split()):
        header, key = read_header(word, unit or None), word.casefold()
        is_a_symbol = header.says("symbol") and position == 0
        is_a_symbol &= bool(word[1:] or unit or caption.statements or caption.mark)
        is_in_a_phrase = key in read_words(word).unknown and key not in whole.unknown
        is_in_a_phrase &= bool(whole.concepts - _OF_LABELS) and not FORMULA.fullmatch(word)
        if "mean" in found_under("topics", word) and key not in sought:
            caption = replace(caption, statistic=caption.statistic or "mean")
        elif header.is_about("analyte") or (header.says("pollution") and _POLLUTANT in sought):
            analytes.append(word)
        elif is_a_symbol or is_in_a_phrase or header.is_a_ratio or (key in sought and word[1:]):
            measures.append(word)
        else:
            is_a_measure = read_words(word).concepts - _OF_LABELS or key in ("nm", "od")
            (measures if is_a_measure else labels).append(word)
    quantity = Quantity(" ".join(measures), " ".join(analytes), unit)
    named = read_header(quantity.words)
    is_a_quantity = named.quantity or named.is_about("absorbance") or named.is_a_ratio
    if not (
        is_a_quantity or named.says("symbol") or sought & set(quantity.words.casefold().split())
    ):
        labels, quantity = [w for w in text.split() if w in labels + measures], Quantity(unit=unit)
    while labels and _is_a_filler(labels[0]):
        labels.pop(0)
    while labels and _is_a_filler(labels[-1]):
        labels.pop()
    label = ", ".join(filter(None, [caption.label, " ".join(labels)]))
    quantity = replace(quantity.under(caption.quantity), unit=unit or caption.quantity.unit)
    return replace(caption, quantity=quantity, label=label)


def _without_mark(text: str, sought: frozenset[str]) -> tuple[str, str, str]:
    """Returns the text without a number that counts, that number, and the word before it."""
    for match in _COUNTED.finditer(text):
        if read_header(match[1]).says_only("run", "replicate", "counter", "number"):
            return f"{text[: match.start()]} {text[match.end() :]}".strip(), match[2], match[1]
    if not (mark := _MARK.search(text)) or _is_one_word(mark, text, sought):
        return text, "", ""
    letter = mark[1] if mark[1] and not mark[1][1:] else ""  # as of R2, Y1 and t10
    return text[: mark.start() + len(mark[1] or "") - len(letter)], mark[2] or mark[3], letter


def _is_sought(words: str, sought: frozenset[str]) -> bool:
    return sought.issuperset(words.casefold().split())


def _is_one_word(mark: re.Match[str], text: str, sought: frozenset[str]) -> bool:
    """Tells whether the number only ends a formula or an analyte, as in PbO2 and BOD5."""
    last = text.split()[-1]
    if mark[3]:
        return last == text or last.casefold() in sought
    is_a_formula = len(last) > len(mark[2]) + 1 and FORMULA.search(last.split("/")[-1])
    is_a_formula = is_a_formula and FORMULA.fullmatch(re.split(r"[/-]", last)[-1])
    is_a_formula = is_a_formula or read_header(last).is_a_ratio
    return bool(is_a_formula or (last[1:2].isalpha() and read_header(last).says("pollution", "ph")))


def _is_a_filler(word: str) -> bool:
    words = read_words(word)
    return not (words.concepts or words.unknown) and word not in ("L", "D", "+")
