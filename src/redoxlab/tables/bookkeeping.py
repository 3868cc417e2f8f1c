"""The cells that describe a table's rows and are no inputs: runs, sources, the split, totals."""

import re

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.tables.findings import Finding, about_rows
from redoxlab.tables.labels import BLANK, label_texts, read_labels

_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|mean|average|avg|median|sd|std|stdev|min|max)[.:]?", re.IGNORECASE
)
_IS_TEST = {"train": False, "training": False, "test": True, "testing": True, BLANK: False}


def summary_rows(cells: pd.DataFrame) -> pd.Index:
    """Rows that begin with 'Total', 'Mean' or the like, unless that is an everyday label there."""
    filled = (cells != "").to_numpy()
    first = pd.Series(cells.to_numpy()[range(len(cells)), filled.argmax(axis=1)], cells.index)
    words = label_texts(first)
    marked = words.str.fullmatch(_SUMMARY)
    return cells.index[marked & (words.map(words.value_counts()) <= max(1, 0.1 * len(cells)))]


def read_grouping(cells: pd.Series) -> tuple[pd.Series, list[Finding]]:
    """Run or source labels. A blank cell continues the label above it."""
    labels, findings = read_labels(cells)
    blank = labels == BLANK
    if blank.all():
        raise StudyError(f"The column '{cells.name}' is empty, so it cannot group the rows.")
    message = f"A blank '{cells.name}' was taken to continue the one above."
    findings += about_rows("filled_down", message, labels.index[blank])
    return labels.mask(blank).ffill().fillna(BLANK), findings


def read_split(cells: pd.Series) -> tuple[pd.Series, list[Finding]]:
    """Whether each row is a test row."""
    words = label_texts(cells).str.casefold()
    unknown = cells[~words.isin(_IS_TEST)]
    if not unknown.empty:
        raise StudyError(
            f"columns.split: row {unknown.index[0]} of '{cells.name}' says '{unknown.iloc[0]}'. "
            "Write train or test."
        )
    message = f"Rows with a blank '{cells.name}' are training rows."
    findings = about_rows("blank_split", message, words.index[words == BLANK])
    return words.map(_IS_TEST).astype(bool), findings
