"""Headers that hold a part of their row: a sampling time, or the number of a replicate."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from redoxlab.chemistry.units import BRACKETED_END, convert
from redoxlab.schema.headers import read_header
from redoxlab.schema.words import found_under, read_words, standard_unit

_NUMBER = r"(?P<number>(?:(?<![^\s(=\[])-)?\d+(?:[.,]\d+)?)"
_LEAD = r"(?:(?<![^\W_])(?:at|after|nach|à|a los|aos|após|t|time)[\s_]*=?\s*|@\s*)?"
_TIMED = re.compile(
    rf"(?i){_LEAD}(?<![\d.,]){_NUMBER}[\s_-]?(?P<unit>[a-zà-ÿ]++|分钟|小时|[分天秒'′])(?![/^]|-?\d)"
)
_LOADED = re.compile(rf"(?i){_LEAD}(?<![\d.,]){_NUMBER} ?(?P<kilo>k)?(Ω|ohms?)\b")
OHMS = "Ω"
_DAYS = re.compile(r"(?P<unit>[^\W\d_]{3,})[\s_]?(?P<number>\d+)")
_UNITLESS = re.compile(rf"(?i){_LEAD}(?<![\d.,]){_NUMBER}(?=\s*(?:[(\[].*)?$)")
_MARK = re.compile(
    r"(?:(?<![^\W_])(?P<word>[^\W\d_]+)\.?[\s_#-]*|#\s*|(?<=[\s_.(-])|^)"
    r"(?<!\d[.,])(?P<mark>\d\d?|(?<![^\W_])[a-fA-F])(?=\s*(?:$|[)(\[]|,(?!\d)))"
)
_TIME_AND_UNIT = re.compile(
    r"(?:\b(?:at|after|vs\.?) )?(?P<word>\w+)\s*[(\[,/]\s*(?P<unit>\w+)[)\]]?"
)
_HOURS_AND_MINUTES = re.compile(r"(\d+) ?h(?: ?(?=\d+ ?min)|(?=\d\d\b))(\d+)(?: ?min)?")
_SECONDS = (1, 60, 3600, 86400, 604800)
_SET = ("current", "current_density", "pH", "dose", "temperature", "load", "spacing", "flow")
_SWEPT = ("load", "current", "current_density")


@dataclass(frozen=True)
class Timed:
    rest: str  # of the header
    time: float
    unit: str | None


@dataclass(frozen=True)
class Numbered:
    rest: str
    mark: str
    is_a_replicate: bool  # in so many words


@lru_cache(maxsize=2**14)
def time_in(header: str) -> Timed | None:
    """As in "Removal 10 min (%)", "t = 2 h" or "Day 3"."""
    text, start = _plain(header), 0
    while match := _TIMED.search(text, start):
        if unit := _unit_of_time(match["unit"]):
            return Timed(_without(text, match), _value(match), unit)
        start = match.end("number")
    for match in _DAYS.finditer(text):
        if "calendar" in read_words(match["unit"]).concepts:
            return Timed(_without(text, match), _value(match), "d")
    return None


def load_in(header: str) -> Timed | None:
    """As in "470 Ω" or "Voltage at 1 kΩ (mV)". A resistor stands where a time would, in ohms."""
    text = _plain(header)
    if match := _LOADED.search(text):
        return Timed(_without(text, match), _value(match) * (1000 if match["kilo"] else 1), OHMS)
    return None


def number_in(header: str) -> Timed | None:
    """What may be a time with no unit, as in "t10", "C20 (mg/L)" or a bare "30"."""
    text = _plain(header)
    match = _UNITLESS.search(text)
    return match and Timed(_without(text, match), _value(match), None)


@lru_cache(maxsize=2**12)
def mark_in(header: str) -> Numbered | None:
    """As in "Rep 2", "BDD R2", "Removal 2 (%)" or "Pt b"."""
    text = _plain(header)
    for match in reversed(list(_MARK.finditer(text))):
        word = match["word"] or ""
        is_said = "replicate" in read_words(word).concepts
        start = match.start() if is_said or word in ("", "R", "r") else match.start("mark")
        is_in_a_formula = start == match.end("word") and len(word) > 1 and not word[1:].islower()
        if not is_in_a_formula:
            return Numbered(_tidy(text[:start] + text[match.end() :]), match["mark"], is_said)
    return None


def statistic_in(header: str) -> tuple[str, str] | None:
    """Whether it is a "mean" or an "error" of replicates, and the rest of the header."""
    text = _plain(header)
    if read_header(text).says("error"):
        return "error", text
    for match in re.finditer(r"[^\W\d_]+", text):
        if "mean" in found_under("topics", match[0]):
            return "mean", _without(text, match)
    return None


def times_are_in(title: str) -> tuple[str, str] | None:
    """Of a title over bare numbers, such as "Removal (%) at time (min)": the rest, and the unit."""
    for match in _TIME_AND_UNIT.finditer(text := _plain(title)):
        if (unit := _unit_of_time(match["unit"])) and read_header(match[0]).quantity == "duration":
            rest = _without(text, match)
            return "" if read_header(rest).says_only("treatment") else rest, unit
    return None


def as_a_condition(title: str, number: str) -> str | None:
    """Of a title over bare numbers, such as "pH" or "Current (mA)", if that is something set."""
    header = read_header(title)
    if header.quantity not in _SET:
        return None
    return f"{BRACKETED_END.sub('', title).strip()} {number} {header.unit or ''}".strip()


def is_an_axis(header: str) -> bool:
    """Whether curves are commonly sampled along a column with this header."""
    own = read_header(header)
    is_a_time = own.is_a_sure_time or (own.quantity == "duration" and own.says("calendar"))
    return (is_a_time or own.quantity in _SWEPT) and not re.search(r"(?<![\w^-])\d", header)


def is_a_time(header: str) -> bool:
    return is_an_axis(header) and read_header(header).quantity == "duration"


def _unit_of_time(word: str) -> str | None:
    """Not by Pint alone, for which "ma" and "a" are times too."""
    spellings = [word, word.lower()] if word[2:] or word == "H" else [re.sub("['′]", "min", word)]
    units = map(standard_unit, spellings)
    return next((unit for unit in units if convert(1.0, unit, "s") in _SECONDS), None)


def _plain(header: str) -> str:
    text = unicodedata.normalize("NFC", header).replace("−", "-").strip()
    return _HOURS_AND_MINUTES.sub(lambda m: f"{60 * int(m[1]) + int(m[2])} min", text)


def _value(match: re.Match[str]) -> float:
    return float(match["number"].replace(",", "."))


def _without(text: str, match: re.Match[str]) -> str:
    return _tidy(text[: match.start()] + " " + text[match.end() :])


def _tidy(text: str) -> str:
    text = re.sub(r"[\s,;_-]+(?=[)\]])|(?<=[(\[])[\s,;_-]+", "", text)
    text = re.sub(r"\(\)|\[\]", "", text)
    return re.sub(r"[\s,;:_-]*\s[\s,;_-]*", " ", text).strip(" ,;:._-")
