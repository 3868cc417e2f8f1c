"""Merge the synonyms that a study lists, such as two names of one compound."""

from collections.abc import Mapping

import pandas as pd

from redoxlab.errors import StudyError, suggest
from redoxlab.findings import Finding, about_rows, quoted
from redoxlab.schema.names import find_column, match_column
from redoxlab.tables.labels import label_texts, match_label

Aliases = Mapping[str, Mapping[str, str]]  # by column, then by synonym


def check_aliases(cells: pd.DataFrame, aliases: Aliases) -> None:
    for name, synonyms in aliases.items():
        labels = label_texts(cells[find_column(name, cells.columns, "columns.aliases")]).unique()
        for synonym in synonyms:
            if match_label(synonym, labels) is None:
                hint = suggest(synonym, labels)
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
