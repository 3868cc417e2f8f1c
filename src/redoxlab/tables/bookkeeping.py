"""The cells that describe a table's rows and are no inputs: runs, sources and the split."""

import re

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.tables.findings import Finding, about_rows
from redoxlab.tables.labels import BLANK, label_texts, read_labels

RUN_HEADER = re.compile(r"(run|experiment|exp\.?)[ _]?(id|no\.?|number|#)?", re.IGNORECASE)
_SOURCE_HEADER = re.compile(
    r"(?:(paper|doi|authors?|citation|study|publication|lab|laboratory)|ref(erence)?|source)s?"
    r"\.?[ _]?(no\.?|id|#)?",
    re.IGNORECASE,
)
_IS_TEST = {"train": False, "training": False, "test": True, "testing": True, BLANK: False}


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


def names_sources(cells: pd.Series) -> bool:
    """A 'Source' may be a river and a 'Reference' an electrode: those need a number or a year."""
    header = _SOURCE_HEADER.fullmatch(str(cells.name))
    if header is None:
        return False
    labels = label_texts(cells).loc[lambda texts: texts != BLANK]
    cited = labels.str.contains(r"\b\d+[a-z]?\b(?! ?M\b)|et al").mean() > 0.5
    return labels.nunique() > 1 and bool(header[1] or cited)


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
