"""Looks text up in `words.toml`."""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources
from typing import Any, NamedTuple

from redoxlab.chemistry.units import convert

_HAN = "\u3400-\u9fff"
_LETTER = re.compile(rf"[^\W_{_HAN}]")  # or digit. Chinese has no spaces between its words
_WORD = re.compile(f"{_LETTER.pattern}+|[{_HAN}]")
_APART = ("symbols", "capitals", "units", "cells", "chloride", "topics")


@dataclass(frozen=True)
class Words:
    """Holds the concepts that some text names."""

    concepts: frozenset[str]
    unknown: tuple[str, ...]  # the words that no entry touched


class _Entry(NamedTuple):
    concept: str
    text: str
    open_before: bool
    open_after: bool

    def spans(self, plain: str) -> Iterator[tuple[int, int]]:
        start = plain.find(self.text)
        while start >= 0:
            end = start + len(self.text)
            begins = self.open_before or start == 0 or not _LETTER.match(plain[start - 1])
            if begins and (self.open_after or not _LETTER.match(plain[end : end + 1])):
                yield start, end
            start = plain.find(self.text, start + 1)


@cache
def _file() -> dict[str, Any]:
    return tomllib.loads(resources.files(__package__).joinpath("words.toml").read_text("utf-8"))


def _plain(text: str) -> str:
    """Returns the text in lower case, without accents, and with one space between words."""
    text = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z]{2})", " ", text)  # CurrentDensity
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(re.findall(r"[^\W_]+", "".join(letters).casefold()))


def _entries(by_concept: Mapping[str, Mapping[str, str]]) -> list[_Entry]:
    return [
        _Entry(concept, _plain(entry), not _LETTER.match(entry), not _LETTER.match(entry[-1]))
        for concept, by_language in by_concept.items()
        for entries in by_language.values()
        for entry in entries.split(", ")
    ]


@cache
def _header_entries() -> list[_Entry]:
    return _entries({n: section for n, section in _file().items() if n not in _APART})


@cache
def _entries_under(section: str) -> list[_Entry]:
    return _entries(_file()[section])


@lru_cache(maxsize=2**14)
def read_words(text: str) -> Words:
    plain = _plain(text)
    entries = (entry for entry in _header_entries() if entry.text in plain)
    found = [(entry.concept, *span) for entry in entries for span in entry.spans(plain)]
    concepts = {
        name
        for name, start, end in found
        if not any(a <= start and end <= b and b - a > end - start for _, a, b in found)
    }
    unknown = [
        word[0]
        for word in _WORD.finditer(plain)
        if not any(start < word.end() and word.start() < end for _, start, end in found)
    ]
    return Words(frozenset(concepts - {"filler"}), tuple(unknown))


@lru_cache(maxsize=2**12)
def found_under(section: str, text: str) -> frozenset[str]:
    """Returns the entries under `chloride`, `topics` or `cells` that the text holds."""
    plain, entries = _plain(text), _entries_under(section)
    return frozenset(entry.concept for entry in entries if any(entry.spans(plain)))


def symbol_for(text: str) -> str | None:
    return _listed_under("symbols", text.strip())


def meaning_by_case(word: str) -> str | None:
    return _listed_under("capitals", word)


def standard_unit(text: str, expected: Collection[str] = ()) -> str:
    """Returns the unit that the text spells, in one of the `expected` dimensions if it can.

    A text that Pint reads rightly stays as it is, and so does one that spells no known unit.
    """
    units = units_spelt(text)
    if not (fitting := [units[dimension] for dimension in expected if dimension in units]):
        fitting = list(units.values()) if len(units) == 1 and not expected and text[1:] else []
    is_right = any(convert(1.0, text, unit) == 1 for unit in fitting)
    return fitting[0] if fitting and not is_right else text


def units_spelt(text: str) -> dict[str, str]:
    """Returns, for each dimension in which the text spells a unit, that unit."""
    return _units().get(_squashed(text), {})


@cache
def _units() -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for dimension, units in _file()["units"].items():
        for spellings in map(str.split, units):
            for spelling in spellings:
                found.setdefault(_squashed(spelling), {})[dimension] = spellings[0]
    return found


def _squashed(unit: str) -> str:
    text = unicodedata.normalize("NFKC", unit).casefold().replace("−", "-")
    return re.sub(r"[ _]per[ _]|(?<=[lg])\^?-1|(?<=.)/|-(?=[23])|[ _.·⋅^]", "", text)


def _listed_under(section: str, text: str) -> str | None:
    return next(
        (name for name, words in _file()[section].items() if text in words.split(", ")), None
    )


@lru_cache(maxsize=2**16)
def cell_says(text: str) -> str | None:
    """Returns the entry under `cells` that is this whole cell, so "nd" for 'n.d.' and 'N/D'."""
    plain = _plain(text)
    plain = plain.replace(" ", "") if re.fullmatch(r"\w( \w)+", plain) else plain
    for entry in _entries_under("cells"):
        is_a_stem = entry.open_after and entry.text.isascii()
        if plain == entry.text or (is_a_stem and plain.startswith(entry.text)):
            return entry.concept
    return None


def begins_like_a_summary(text: str) -> bool:
    plain = _plain(text)
    entries = (
        e for e in _entries_under("cells") if e.concept == "summary" and plain.startswith(e.text)
    )
    return any(start == 0 for entry in entries for start, _ in entry.spans(plain))
