"""Reads what a header, a label or a title says of the readings that it stands over.

"COD removal, BDD, 10 mA, rep 2 (%)" names a quantity, a label, an amount and a replicate.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import dropwhile

from redoxlab.chemistry.units import with_unit
from redoxlab.schema.columns import FORMULA
from redoxlab.schema.headers import read_header
from redoxlab.schema.names import match_column
from redoxlab.schema.words import cell_says, found_under, read_words
from redoxlab.tables.cells.numbers import cell_text, possible_values
from redoxlab.tables.files.grids import Cell
from redoxlab.tables.layout.statements import Statement, statements_in
from redoxlab.tables.layout.wording import (
    BRACKETS,
    as_a_unit,
    is_a_filler,
    is_a_kind,
    is_a_setting,
    is_sought,
    without_unit,
)

# Words of these concepts name a thing or a way of working, and no quantity.
_OF_LABELS = {
    *("material", "reagent", "electrolyte", "separator", "pollutant", "pollution", "water"),
    *("substance", "vessel", "run", "number", "counter", "replicate", "block", "supplied"),
    *("treatment", "preparation", "source", "reference", "records", "verdict", "notes", "series"),
}
_EFFLUENT = {"water", "remaining"}
_MARK = re.compile(r"(?:([^\W\d_]*)[ .#-]*?(\d{1,3}(?:[.,]\d+)?)|(?<!\S)([a-fA-F]))$")
_COUNTED = re.compile(r"\b([^\W\d_]+?)(?:[ .#-]*(?=\d)| )(\d{1,3}[a-f]?|[A-F])\b")
_PROPORTION = re.compile(r"[\d.]+(?::[\d.]+)+")
_HOURS_AND_MINUTES = re.compile(r"(\d+) ?h(?: ?(?=\d+ ?min)|(?=\d\d\b))(\d+)(?: ?min)?")
_CLAUSE_END = re.compile(
    r"(?:[,;:|]|\.\s|\s[-–—]\s|\b(?:at|after|on|vs\.?|versus|with|using)\s)(?![^()\[\]]*[)\]])"
)
_POLLUTANT = "(pollutant)"  # among the words sought: then other pollutants are other results


@dataclass(frozen=True)
class Measurand:
    """Says what some readings are of. A nearer caption overrules a farther one, part by part."""

    measure: str = ""  # "removal"
    analyte: str = ""  # "COD"
    unit: str = ""

    def under(self, farther: "Measurand") -> "Measurand":
        unit = self.unit or ("" if self.measure else farther.unit)
        return Measurand(self.measure or farther.measure, self.analyte or farther.analyte, unit)

    @property
    def words(self) -> str:
        return f"{self.analyte} {self.measure}".strip()

    @property
    def name(self) -> str:
        return with_unit(self.words, self.unit).strip()


@dataclass(frozen=True)
class Caption:
    """Holds what one header, label or title says."""

    text: str
    statements: tuple[Statement, ...] = ()
    mark: str = ""  # the 2 of "rep 2", of "BDD 2" or of a bare 2
    marked: str = ""  # the word before it, unless that belongs to the label
    statistic: str = ""  # "mean", or "error" for a deviation or a fit
    quantity: Measurand = field(default_factory=Measurand)
    setting: str = ""  # one that it names with no value, such as "Time (min)"
    label: str = ""

    @property
    def is_bare(self) -> bool:
        """Tells whether it is a number and nothing more."""
        return bool(self.mark) and self.mark == self.text

    @property
    def tells_apart(self) -> bool:
        """Tells whether it gives its readings a condition or a number."""
        return bool(self.statements or self.mark or self.label)

    @property
    def measurand(self) -> Measurand:
        """Returns what it names as measured, where a setting that it names is meant so."""
        words, unit = without_unit(self.setting)
        return self.quantity if self.quantity.words or not words else Measurand(words, "", unit)


def is_a_name(text: str) -> bool:
    """Tells whether a cell names a row or a column, as "pH", "Anode" and "Run" do."""
    header, caption = read_header(text), read_caption(text)
    is_known = header.quantity or is_a_kind(text) or header.says_only("run", "replicate", "number")
    is_numbered = caption.mark and not (caption.mark == "0" and header.says("initial", "ph"))
    return bool(is_known) and not (caption.statements or is_numbered or cell_says(text) == "none")


def words_sought(targets: Iterable[str], headers: Collection[str] = ()) -> frozenset[str]:
    """Returns the words that name the targets. Of one of the `headers`, "BDD" names only a run."""
    words = []
    for target in targets:
        caption = read_caption(target)
        words += [caption.quantity.words, without_unit(caption.setting)[0]]
        if is_a_pollutant := read_header(caption.label).says("pollution"):
            words.append(_POLLUTANT)
        words += [caption.label] * (is_a_pollutant or not match_column(target, headers))
    return frozenset(word for text in words for word in text.casefold().split())


def shared_name(headers: Sequence[str]) -> str:
    """Returns the C (mg/L) of "C 0 min (mg/L)" and "C 5 min (mg/L)", or else the first header."""
    captions = [read_caption(header, words_sought(headers[:1])) for header in headers]
    name, *others = {
        (caption.quantity.words or caption.label, caption.quantity.unit) for caption in captions
    }
    return with_unit(*name) if name[0] and not others else headers[0]


@lru_cache(maxsize=2**14)
def read_caption(cell: Cell, sought: frozenset[str] = frozenset()) -> Caption:
    """Sorts the words of a cell. Those `sought` name the targets, and never a condition."""
    typed = cell_text(cell)
    if re.fullmatch(r"[-+]?[\d.,]+", typed) and possible_values(typed):
        return Caption(typed, mark=typed)
    text = unicodedata.normalize("NFC", typed).replace("−", "-").replace("_", " ")
    text = _HOURS_AND_MINUTES.sub(lambda m: f"{60 * int(m[1]) + int(m[2])} min", text)
    statements, rest = statements_in(text, sought)
    caption, rest = Caption(typed, tuple(statements)), rest.strip()
    is_nothing = cell_says(rest) in ("none", "open_circuit") or read_header(rest).is_about("absent")
    if is_nothing or _PROPORTION.fullmatch(rest):
        label, unit = without_unit(rest)
        return replace(caption, label=label, quantity=Measurand(unit=unit))
    clauses = _clauses(rest)
    for clause in clauses:
        header, words = read_header(clause), without_unit(clause)[0]
        has_no_value = len(clauses) > 1 or not (statements or _MARK.search(words))
        # "Pt (%)" may name a run.
        is_a_name_alone = is_a_setting(header) and header.concepts - _OF_LABELS and has_no_value
        if is_a_name_alone and not (header.unknown or is_sought(words, sought)):
            caption = replace(caption, setting=clause)
        else:
            caption = _with_words(caption, clause, sought)
    return caption


def _clauses(text: str) -> list[str]:
    """Cuts at commas and at words such as "at", but leaves a unit with what it follows."""
    clauses: list[str] = []
    parts = _CLAUSE_END.split(re.sub(r"[(\[]\s*[)\]]", " ", text) + " ")
    for part in filter(None, (part.strip(" -–—/") for part in parts)):
        if clauses and (len(part) > 1 or part == "%") and as_a_unit(part):
            clauses[-1] += f" ({as_a_unit(part)})"
        else:
            clauses.append(" ".join(part.split()))
    return clauses


def _with_words(caption: Caption, clause: str, sought: frozenset[str]) -> Caption:
    """Returns the caption with this clause's words sorted into a quantity, a label and a mark."""
    text, unit = without_unit(clause)
    text, whole = " ".join(BRACKETS.sub(r" \1 ", text).split()), read_header(text, unit or None)
    is_measured = whole.says("water", "symbol") or is_sought(text, sought)
    if whole.says("fit", "error") and not is_measured:
        # Cells of "mean ± SD" hold both.
        return replace(caption, statistic="mean" if whole.is_about("mean") else "error")
    text, mark, marked = _without_mark(text, sought)
    caption = replace(caption, mark=mark, marked=marked) if mark else caption
    measures, analytes, labels = list[str](), list[str](), list[str]()
    for position, word in enumerate(text.split()):
        header, key = read_header(word, unit or None), word.casefold()
        is_a_symbol = header.says("symbol") and position == 0 and not header.says("fit")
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
    quantity = Measurand(" ".join(measures), " ".join(analytes), unit)
    # "Secondary effluent" is a kind of water, where "Effluent (mg/L)" is a reading.
    is_a_water = labels and not unit and read_header(quantity.words).concepts == _EFFLUENT
    if is_a_water or not _is_measurable(quantity.words, sought):
        labels, quantity = [w for w in text.split() if w in labels + measures], Measurand(unit=unit)
    labels = [*dropwhile(is_a_filler, [*dropwhile(is_a_filler, labels)][::-1])][::-1]
    label = ", ".join(filter(None, [caption.label, " ".join(labels)]))
    quantity = replace(quantity.under(caption.quantity), unit=unit or caption.quantity.unit)
    return replace(caption, quantity=quantity, label=label)


def _is_measurable(words: str, sought: frozenset[str]) -> bool:
    header = read_header(words)
    is_known = header.quantity or header.is_about("absorbance") or header.is_a_ratio
    return bool(is_known or header.says("symbol") or sought & set(words.casefold().split()))


def _without_mark(text: str, sought: frozenset[str]) -> tuple[str, str, str]:
    """Returns the text without a number that counts, that number, and the word before it."""
    for match in _COUNTED.finditer(text):
        if read_header(match[1]).says_only("run", "replicate", "counter", "number"):
            return f"{text[: match.start()]} {text[match.end() :]}".strip(), match[2], match[1]
    if not (mark := _MARK.search(text)) or _is_one_word(mark, text, sought):
        return text, "", ""
    letter = mark[1] if mark[1] and not mark[1][1:] else ""  # as of R2, Y1 and t10
    return text[: mark.start() + len(mark[1] or "") - len(letter)], mark[2] or mark[3], letter


def _is_one_word(mark: re.Match[str], text: str, sought: frozenset[str]) -> bool:
    """Tells whether the number only ends a formula or an analyte, as in PbO2 and BOD5."""
    last = text.split()[-1]
    if mark[3]:
        return last == text or last.casefold() in sought
    is_a_formula = len(last) > len(mark[2]) + 1 and FORMULA.search(last.split("/")[-1])
    is_a_formula = is_a_formula and FORMULA.fullmatch(re.split(r"[/-]", last)[-1])
    is_an_analyte = last[1:2].isalpha() and read_header(last).says("pollution", "ph")
    return bool(is_a_formula or is_an_analyte or read_header(last).is_a_ratio)
