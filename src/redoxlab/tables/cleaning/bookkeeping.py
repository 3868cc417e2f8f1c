"""Reads the cells that describe a table's rows and are no inputs: runs, sources and the split."""

import pandas as pd

from redoxlab.designs.kinds import FEWEST_RUNS
from redoxlab.errors import RowError, StudyError
from redoxlab.findings import Finding, about_rows
from redoxlab.schema.columns import BLANK, Schema
from redoxlab.schema.headers import read_header
from redoxlab.tables.cells.labels import label_texts, read_labels

_IS_TEST = {"train": False, "training": False, "test": True, "testing": True, BLANK: False}


def fill_down(cells: pd.Series) -> pd.Series:
    """Reads run or source labels. A blank cell continues the label above it."""
    labels = read_labels(cells)[0]
    if _is_written_last(labels):
        return labels.mask(labels == BLANK).bfill()
    added = _added_without_a_number(labels)
    labels.loc[added] = [f"row {row}" for row in added]
    return labels.mask(labels == BLANK).ffill().fillna(BLANK)


def _is_written_last(labels: pd.Series) -> bool:
    """Tells whether each label stands once, on the last row of its group, as a reference may."""
    written = labels[labels != BLANK]
    return (
        len(labels) > 1
        and labels.iloc[0] == BLANK != labels.iloc[-1]
        and written.is_unique
        and len(written) > 1
    )


def _added_without_a_number(labels: pd.Series) -> pd.Index:
    """Returns the blank rows below rows that each have a label of their own.

    They continue none of those.
    """
    count = int((labels != BLANK).sum())
    above = labels.iloc[:count]
    is_one_each = count > FEWEST_RUNS and above.is_unique and (above != BLANK).all()
    return labels.index[count if is_one_each else len(labels) :]


def read_grouping(cells: pd.Series) -> tuple[pd.Series, list[Finding]]:
    """Reads a column that must group the rows, as `fill_down` does, and says what was changed."""
    labels, findings = read_labels(cells)
    blank = labels == BLANK
    if blank.all():
        raise StudyError(f"The column '{cells.name}' is empty, so it cannot group the rows.")
    side = "below" if _is_written_last(labels) else "above"
    message = f"A blank '{cells.name}' was taken to be the one {side}."
    continued = labels.index[blank].difference(_added_without_a_number(labels))
    findings += about_rows("filled_down", message, continued, cells.name)
    return fill_down(cells), findings


def read_split(cells: pd.Series) -> tuple[pd.Series, list[Finding]]:
    """Reads whether each row is a test row."""
    words = label_texts(cells).str.casefold()
    unknown = cells[~words.isin(_IS_TEST)]
    if not unknown.empty:
        said = f" of '{cells.name}' says '{unknown.iloc[0]}'. Write train or test."
        raise RowError("columns.split:", unknown.index[:1], said)
    message = f"Rows with a blank '{cells.name}' are training rows."
    findings = about_rows("blank_split", message, words.index[words == BLANK], cells.name)
    return words.map(_IS_TEST).astype(bool), findings


def replicate_labels(cells: pd.DataFrame, schema: Schema, rows: pd.Index) -> pd.Series | None:
    """Returns the labels of the column that numbers the replicates, if there is one."""
    names = [name for name in schema.named("unused") if read_header(name).says_only("replicate")]
    counted = (fill_down(cells[name])[rows].rename(name) for name in names if name in cells)
    # "Run order" gives each row a number of its own.
    return next((labels for labels in counted if 1 < labels.nunique() <= len(labels) / 2), None)
