"""The cells that describe a table's rows and are no inputs: runs, sources, the split, totals."""

import math
import re

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.tables.findings import Finding, about_rows
from redoxlab.tables.labels import BLANK, label_texts, read_labels
from redoxlab.tables.numbers import NumberReader, holds_numbers

_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|mean|average|avg|median|min(imum)?|max(imum)?"
    r"|sd|std|stdev|standard)"
    r"\.?( ?(values?|dev(iation)?|error))?[.:]?",
    re.IGNORECASE,
)
RUN_HEADER = re.compile(r"(run|experiment|exp\.?)[ _]?(id|no\.?|number|#)?", re.IGNORECASE)
SOURCE_HEADER = re.compile(
    r"(ref(erence)?|paper|doi|authors?|citation|study|publication)s?\.?[ _]?(no\.?|id|#)?",
    re.IGNORECASE,
)
_FEWEST_TO_TOTAL = 5
_IS_TEST = {"train": False, "training": False, "test": True, "testing": True, BLANK: False}


def summary_rows(cells: pd.DataFrame) -> pd.Index:
    """Rows that begin with 'Total', 'Mean' or the like, unless that is an everyday label there."""
    filled = (cells != "").to_numpy()
    first = pd.Series(cells.to_numpy()[range(len(cells)), filled.argmax(axis=1)], cells.index)
    words = label_texts(first)
    marked = words.str.fullmatch(_SUMMARY)
    return cells.index[marked & (words.map(words.value_counts()) <= max(1, 0.1 * len(cells)))]


def unmarked_total(cells: pd.DataFrame, reader: NumberReader) -> pd.Index:
    """The last row, if each of its numbers is the sum of its column, or each is the mean."""
    last = cells.iloc[-1:]
    numeric = [name for name in cells if holds_numbers(last[name])]
    if len(cells) < _FEWEST_TO_TOTAL or not numeric:
        return cells.index[:0]
    sums, means = True, True
    for name in numeric:
        try:
            column = reader.read(cells[name])[0]
        except StudyError:
            return cells.index[:0]  # said in its turn, if the column is used
        value, above = column.iloc[-1], column.iloc[:-1]
        sums &= value > above.max() and math.isclose(value, above.sum(), rel_tol=1e-3)
        # The centre of a design is the mean of each input too, but its result is not, exactly.
        means &= math.isclose(value, above.mean(), rel_tol=1e-7)
        if not (sums or means):
            return cells.index[:0]
    return last.index


def guess_run_column(cells: pd.DataFrame) -> str | None:
    """A column headed 'Run' or the like, whose numbered labels each mark one block of rows."""
    for name in filter(RUN_HEADER.fullmatch, cells.columns):
        labels = label_texts(cells[name])
        labels = labels[labels != BLANK]
        in_blocks = (labels != labels.shift()).sum() == labels.nunique()
        if in_blocks and labels.nunique() > 3 and labels.str.contains(r"\d").all():
            return str(name)
    return None


def read_grouping(cells: pd.Series) -> tuple[pd.Series, list[Finding]]:
    """Run or source labels. A blank cell continues the label above it."""
    labels, findings = read_labels(cells)
    blank = labels == BLANK
    if blank.all():
        raise StudyError(f"The column '{cells.name}' is empty, so it cannot group the rows.")
    message = f"A blank '{cells.name}' was taken to continue the one above."
    findings += about_rows("filled_down", message, labels.index[blank])
    return labels.mask(blank).ffill().fillna(BLANK), findings


def holds_a_split(cells: pd.Series) -> bool:
    words = label_texts(cells).str.casefold()
    return bool(words.isin(_IS_TEST).all() and words.map(_IS_TEST).any())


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
