"""Types the input columns as numbers or labels, and deals with their blanks."""

import pandas as pd

from redoxlab.errors import RowError, StudyError
from redoxlab.findings import Finding, about_rows
from redoxlab.schema.columns import BLANK, Schema, property_values
from redoxlab.schema.declared import Declared
from redoxlab.schema.headers import read_header
from redoxlab.schema.runs import Runs
from redoxlab.tables.cells.labels import label_texts, read_labels, without_gaps
from redoxlab.tables.cells.numbers import NumberReader, holds_numbers
from redoxlab.tables.files.size_limits import MOST_LABELS


def read_columns(
    cells: pd.DataFrame, declared: Declared, reader: NumberReader
) -> tuple[pd.DataFrame, dict[str, list[Finding]]]:
    """Reads each column as numbers or labels.

    A column's findings matter only if it turns out to be an input.
    """
    columns, findings = {}, {}
    headers = [read_header(name) for name in cells]
    # Beside a date or the elapsed time, a clock only tells the time of day.
    has_another_clock = any(
        h.says("date") or (h.is_a_sure_time and holds_numbers(cells[h.name])) for h in headers
    )
    numbers = cells[[n for n in cells if n not in declared.categorical and holds_numbers(cells[n])]]
    for name in cells:
        numeric = name in numbers
        if not (numeric or name in declared.categorical or has_another_clock):
            _check_for_clock_times(cells[name])
        if name == declared.first("time", "sweep") and not numeric and len(cells):
            why = f"'{name}' is the time or sweep column, so it must hold numbers, but"
            raise RowError(why, cells.index[-1:], f" says '{cells[name].iloc[-1]}'.")
        columns[name], findings[name] = (
            reader.read(cells[name]) if numeric else read_labels(without_gaps(cells[name], numbers))
        )
    return pd.DataFrame(columns, index=cells.index), findings


def check_inputs(inputs: pd.DataFrame, left_out: list[Finding]) -> None:
    if inputs.shape[1] == 0:
        reasons = " ".join(finding.message for finding in left_out)
        raise StudyError(
            "The table has no column left to use as an input. To plan experiments that vary one, "
            f"give it optimization.bounds or .categories. {reasons}".strip()
        )
    for name, count in inputs.select_dtypes(exclude="number").nunique().items():
        if count > MOST_LABELS:
            raise StudyError(
                f"'{name}' has {count:,} different labels, and the limit is {MOST_LABELS:,}. "
                "List it under columns.ignore, or name it as columns.run or columns.source."
            )


def _check_for_clock_times(cells: pd.Series) -> None:
    clocks = cells[label_texts(cells).str.fullmatch(r"(\d+ days?, )?\d+:\d\d(:\d\d)?")]
    if 2 * len(clocks) > len(cells) and read_header(str(cells.name)).quantity == "duration":
        raise RowError(
            f"'{cells.name}',",
            clocks.index[:1],
            f": '{clocks.iloc[0]}' could be hours, minutes or a time of day. Write durations as "
            "plain numbers, add (hh:mm) or (mm:ss) to the header, or list it under columns.ignore.",
        )


def fill_from_own_run(inputs: pd.DataFrame, runs: Runs) -> tuple[pd.DataFrame, list[Finding]]:
    """Fills blanks from the rest of their run, whose conditions are often typed only once."""
    filled, findings = inputs.copy(), []
    for name in inputs.columns.drop(runs.axis) if runs.curves else []:
        known = inputs[name].where(inputs[name] != BLANK)
        by_run = known.groupby(runs.number)
        rows = known.index[known.isna() & (by_run.transform("nunique") == 1)]
        filled.loc[rows, name] = by_run.transform("first")[rows]
        message = f"A blank '{name}' was given the value that the rest of its run has."
        findings += about_rows("filled_from_run", message, rows, name)
    return filled, findings


def fill_from_labels(inputs: pd.DataFrame, schema: Schema) -> tuple[pd.DataFrame, list[Finding]]:
    """Fills blank properties from other rows with that label. They are often typed only once."""
    filled, findings = inputs.copy(), []
    for name in schema.named("property"):
        column = schema[name]
        known = pd.Series(property_values(column, inputs[column.label]), inputs.index)
        is_blank, is_unknown = (
            values.isna() | (values == BLANK) for values in (inputs[name], known)
        )
        rows = inputs.index[is_blank & ~is_unknown]
        filled.loc[rows, name] = known[rows]
        message = f"A blank '{name}' was given the value that its '{column.label}' has elsewhere."
        findings += about_rows("filled_from_label", message, rows, name)
    return filled, findings


def describe_blanks(inputs: pd.DataFrame) -> list[Finding]:
    findings = []
    for name, column in inputs.items():
        message = f"A blank '{name}' is estimated from the most similar training rows."
        findings += about_rows("imputed", message, column.index[column.isna()], name)
        message = f"A blank '{name}' counts as a label of its own, {BLANK}."
        findings += about_rows("blank_label", message, column.index[column == BLANK], name)
    return findings
