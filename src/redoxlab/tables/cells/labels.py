"""Reads labels, and tells which spellings and synonyms mean the same thing."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

import pandas as pd

from redoxlab.errors import StudyError, did_you_mean
from redoxlab.findings import Finding, about_rows, quoted
from redoxlab.schema.columns import BLANK, FORMULA
from redoxlab.schema.names import find_column, match_column
from redoxlab.schema.words import cell_says
from redoxlab.tables.cells.numbers import cell_text

_ABBREVIATED = 4  # letters at most

Aliases = Mapping[str, Mapping[str, str]]  # by column, then by synonym


def _plain(label: str) -> str:
    """Returns a label without differences of spacing, dash or Unicode form (Na₂SO₄ is Na2SO4)."""
    return "".join(re.sub("[‐‑–—−]", "-", unicodedata.normalize("NFKC", label)).split())


def _same_label(one: str, other: str) -> bool:
    one, other = _plain(one), _plain(other)
    if one == other:
        return True
    # Co and CO are both formulas, of different substances.
    both_formulas = FORMULA.fullmatch(one) and FORMULA.fullmatch(other)
    return one.casefold() == other.casefold() and not both_formulas


def match_label(label: str, known: Iterable[str]) -> str | None:
    alike = [other for other in known if _same_label(label, other)]
    return label if label in alike else next(iter(alike), None)


def label_texts(cells: pd.Series) -> pd.Series:
    return cells.map(lambda cell: cell_text(cell) or BLANK).astype(str)


def without_gaps(cells: pd.Series, numbers: pd.DataFrame) -> pd.Series:
    """Blanks the labels that say "not reported".

    NR may also be neutral red, so an abbreviation counts only if it stands among the `numbers` too.
    """
    gaps = [text for text in label_texts(cells).unique() if cell_says(text) == "missing"]
    sure = [text for text in gaps if text[_ABBREVIATED:] or (numbers == text).any(axis=None)]
    return cells.mask(cells.isin(sure), "") if sure else cells


def read_labels(cells: pd.Series) -> tuple[pd.Series, list[Finding]]:
    """Reads labels under their most common spelling.

    `None`, `NA` and `NO` are labels like any other.
    """
    typed = label_texts(cells)
    kept_by_key: dict[str, list[str]] = {}
    spelling = {}
    for label in typed.value_counts(sort=False).sort_values(ascending=False, kind="stable").index:
        kept = kept_by_key.setdefault(_plain(label).casefold(), [])
        spelling[label] = match_label(label, kept) or label
        if spelling[label] == label:
            kept.append(label)
    labels = typed.map(spelling)
    findings = []
    changed = typed[typed != labels]
    for label, variants in changed.groupby(labels, sort=False):
        message = f"In '{cells.name}', {quoted(variants)} was read as '{label}'."
        findings += about_rows("merged_spelling", message, variants.index, cells.name)
    for kept in kept_by_key.values():
        if len(kept) > 1:
            message = f"In '{cells.name}', {quoted(kept)} are different formulas and stay apart."
            findings += about_rows(
                "similar_labels", message, labels.index[labels.isin(kept)], cells.name
            )
    return labels, findings


def check_aliases(cells: pd.DataFrame, aliases: Aliases) -> None:
    for name, synonyms in aliases.items():
        labels = label_texts(cells[find_column(name, cells.columns, "columns.aliases")]).unique()
        for synonym in synonyms:
            if match_label(synonym, labels) is None:
                hint = did_you_mean(synonym, labels)
                raise StudyError(f"columns.aliases.{name}: no row says '{synonym}'. {hint}")


def standard_label(label: str, column: str, aliases: Aliases) -> str:
    synonyms = aliases.get(match_column(column, aliases) or "", {})
    return synonyms.get(match_label(label, synonyms) or "", label)


def merge_aliases(cells: pd.DataFrame, aliases: Aliases) -> tuple[pd.DataFrame, list[Finding]]:
    merged, findings = cells.copy(), []
    for column in filter(None, (match_column(name, cells.columns) for name in aliases)):
        typed = label_texts(cells[column])
        labels = typed.map({text: standard_label(text, column, aliases) for text in typed.unique()})
        changed = typed[typed != labels]
        merged.loc[changed.index, column] = labels
        for label, synonyms in changed.groupby(labels, sort=False):
            message = f"In '{column}', {quoted(synonyms)} was read as '{label}' (columns.aliases)."
            findings += about_rows("alias", message, synonyms.index, column)
    return merged, findings
