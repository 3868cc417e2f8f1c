"""Read labels, and tell which spellings mean the same thing."""

import re
import unicodedata
from collections.abc import Iterable

import pandas as pd

from redoxlab.findings import Finding, about_rows, quoted
from redoxlab.schema.columns import BLANK, FORMULA
from redoxlab.tables.numbers import cell_text


def _plain(label: str) -> str:
    """A label without differences of spacing, dash or Unicode form (Na₂SO₄ is Na2SO4)."""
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


def read_labels(cells: pd.Series) -> tuple[pd.Series, list[Finding]]:
    """Labels under their most common spelling. `None`, `NA` and `NO` are labels like any other."""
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
