"""Type the input columns as numbers or labels, and deal with their blanks."""

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.tables.findings import Finding, about_rows
from redoxlab.tables.labels import BLANK, label_texts, read_labels
from redoxlab.tables.numbers import NumberReader, holds_numbers
from redoxlab.tables.roles import Roles
from redoxlab.tables.runs import Runs, reads_like_time
from redoxlab.tables.size_limits import MOST_LABELS
from redoxlab.tables.unfit_columns import unfit_columns


def read_input_columns(
    cells: pd.DataFrame, targets: pd.DataFrame, roles: Roles, reader: NumberReader
) -> tuple[pd.DataFrame, list[Finding]]:
    columns, notes = {}, {}
    for name in roles.candidates:
        numeric = name not in roles.categorical and holds_numbers(cells[name])
        if not numeric and name not in roles.categorical:
            _check_for_clock_times(cells[name])
        if name == roles.axis and not numeric:
            raise StudyError(
                f"'{name}' is the time or sweep column, so it must hold numbers, "
                f"but row {cells.index[-1]} says '{cells[name].iloc[-1]}'."
            )
        columns[name], notes[name] = (reader.read if numeric else read_labels)(cells[name])
    inputs = pd.DataFrame(columns, index=cells.index)
    left_out = unfit_columns(inputs, targets, roles)
    inputs = inputs.drop(columns=list(left_out))
    if inputs.shape[1] == 0:
        reasons = " ".join(finding.message for finding in left_out.values())
        raise StudyError(f"The table has no column left to use as an input. {reasons}".strip())
    for name, count in inputs.select_dtypes(exclude="number").nunique().items():
        if count > MOST_LABELS:
            raise StudyError(
                f"'{name}' has {count:,} different labels, and the limit is {MOST_LABELS:,}. "
                "List it under columns.ignore, or name it as columns.run or columns.source."
            )
    return inputs, [*left_out.values(), *(finding for name in inputs for finding in notes[name])]


def _check_for_clock_times(cells: pd.Series) -> None:
    clocks = cells[label_texts(cells).str.fullmatch(r"(\d+ days?, )?\d+:\d\d(:\d\d)?")]
    if 2 * len(clocks) > len(cells) and reads_like_time(str(cells.name)):
        raise StudyError(
            f"'{cells.name}', row {clocks.index[0]}: '{clocks.iloc[0]}' could be hours, minutes or "
            "a time of day. Write durations as plain numbers, or list it under columns.ignore."
        )


def fill_from_own_run(inputs: pd.DataFrame, runs: Runs) -> tuple[pd.DataFrame, list[Finding]]:
    """A run's conditions are often typed on its first row only."""
    filled, findings = inputs.copy(), []
    for name in inputs.columns.drop(runs.axis) if runs.curves else []:
        known = inputs[name].where(inputs[name] != BLANK)
        by_run = known.groupby(runs.number)
        rows = known.index[known.isna() & (by_run.transform("nunique") == 1)]
        filled.loc[rows, name] = by_run.transform("first")[rows]
        message = f"A blank '{name}' was given the value that the rest of its run has."
        findings += about_rows("filled_from_run", message, rows)
    return filled, findings


def describe_blanks(inputs: pd.DataFrame) -> list[Finding]:
    findings = []
    for name, column in inputs.items():
        message = f"A blank '{name}' is estimated from the most similar training rows."
        findings += about_rows("imputed", message, column.index[column.isna()])
        message = f"A blank '{name}' counts as a label of its own, {BLANK}."
        findings += about_rows("blank_label", message, column.index[column == BLANK])
    return findings
