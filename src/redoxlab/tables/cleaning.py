"""From cells as typed to a typed table of inputs and targets. Nothing here is learned."""

from dataclasses import dataclass, replace
from typing import TypeVar

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.study import Study, Target
from redoxlab.tables.added_columns import added_earlier
from redoxlab.tables.aliases import check_aliases, merge_aliases
from redoxlab.tables.audit import Audit, audit_rows
from redoxlab.tables.bookkeeping import guess_run_column, read_grouping, read_split
from redoxlab.tables.currents import check_currents
from redoxlab.tables.findings import Finding, about_rows, quoted
from redoxlab.tables.labels import BLANK, label_texts, read_labels
from redoxlab.tables.numbers import NumberReader, holds_numbers
from redoxlab.tables.reading import RawTable
from redoxlab.tables.repeats import link_repeats, without_duplicates
from redoxlab.tables.roles import Roles, assign_roles
from redoxlab.tables.runs import Runs, find_runs, likely_axes, reads_like_time, time_of
from redoxlab.tables.size_limits import MOST_LABELS
from redoxlab.tables.summary_rows import summary_rows
from redoxlab.tables.targets import read_targets
from redoxlab.tables.unfit_columns import unfit_columns

T = TypeVar("T")


@dataclass(frozen=True)
class CleanTable:
    """Every frame and series is indexed by the row number that a spreadsheet shows."""

    inputs: pd.DataFrame  # floats with NaN, and labels as text
    targets: pd.DataFrame
    target_settings: dict[str, Target]
    runs: Runs
    group: pd.Series  # the same for runs that repeat one curve
    source: pd.Series | None
    given_test: pd.Series | None
    findings: list[Finding]
    cells: pd.DataFrame  # the user's own columns, as typed, but for unused text
    units: dict[str, str]  # from a row of units, or as typed in the cells
    decimal: str | None
    roles: Roles
    audit: Audit
    rows_read: int
    file_name: str
    sha256: str

    @property
    def time(self) -> str | None:
        return time_of(self.inputs, self.runs)

    @property
    def frame(self) -> pd.DataFrame:
        return pd.concat([self.inputs, self.targets], axis=1)


def clean_table(raw: RawTable, study: Study) -> CleanTable:
    roles = assign_roles(list(raw.frame.columns), study)
    findings = list(raw.findings)

    def noted(result: tuple[T, list[Finding]]) -> T:
        findings.extend(result[1])
        return result[0]

    if study.data.download and study.data.download.sha256 != raw.sha256:
        message = f"{raw.file_name} is not the file that the study pins: its SHA-256 differs."
        findings.append(Finding("other_file", message))
    unnamed = set(roles.candidates) - roles.keep - {roles.axis}
    added = [name for name in added_earlier(raw.frame, roles.targets) if name in unnamed]
    if added:
        message = f"Columns that an earlier run added are no inputs: {quoted(added, most=20)}."
        findings.append(Finding("column_left_out", message))
        roles = replace(roles, candidates=[n for n in roles.candidates if n not in added])
    if study.data.download and study.data.download.sha256 != raw.sha256:
        message = f"{raw.file_name} is not the file that the study pins: its SHA-256 differs."
        findings.append(Finding("other_file", message))
    if aside := [name for name in raw.aside if name in unnamed and name not in added]:
        message = f"{quoted(aside, 20)} stands apart as a short table of its own, and is no input."
        findings.append(
            Finding("column_left_out", f"{message} List it under columns.keep to use it.")
        )
        roles = replace(roles, candidates=[n for n in roles.candidates if n not in aside])
    cells = raw.frame.drop(columns=added)
    reader = NumberReader(cells, study.data.decimal, "data", units=raw.units)
    totals = summary_rows(cells)
    findings += about_rows("summary_row", "Rows of totals or averages were dropped.", totals)
    check_aliases(cells, study.columns.aliases)
    cells = noted(merge_aliases(cells.drop(totals), study.columns.aliases))
    unclaimed = [name for name in roles.candidates if name not in roles.keep]
    if roles.run is None and (guess := guess_run_column(cells[unclaimed])):
        roles = replace(roles, run=guess, candidates=[n for n in roles.candidates if n != guess])

    targets = noted(read_targets(cells, roles.targets, reader))
    rows = targets.index
    # Labels are filled down first: a row with no result may be the one that names its run.
    run = noted(read_grouping(cells[roles.run]))[rows] if roles.run else None
    source = noted(read_grouping(cells[roles.source]))[rows] if roles.source else None
    given_test = noted(read_split(cells.loc[rows, roles.split])) if roles.split else None
    inputs = noted(_read_inputs(cells.loc[rows], targets, roles, reader))

    words = [*roles.targets, *(target.kind or "" for target in roles.targets.values())]
    runs = find_runs(
        inputs, [roles.axis] if roles.axis else likely_axes(inputs, words), run, source
    )
    findings += _describe_runs(runs, roles)
    inputs = noted(_fill_from_own_run(inputs, runs))
    group = link_repeats(runs, inputs, targets)
    axis = runs.axis or roles.axis
    is_time = study.columns.time or (axis and not study.columns.sweep and reads_like_time(axis))
    kept = noted(without_duplicates(inputs, targets, runs, study.cleaning.duplicates))
    inputs, targets = inputs.loc[kept], targets.loc[kept]
    source = None if source is None else source[kept]
    runs = replace(runs, number=runs.number[kept], axis=axis, time=axis if is_time else None)
    findings += check_currents(cells.loc[kept], reader.units, study.columns.roles, reader)
    audit = audit_rows(inputs, targets, roles.targets, runs, source, study)
    return CleanTable(
        inputs=inputs,
        targets=targets,
        target_settings=roles.targets,
        runs=runs,
        group=group[kept],
        source=source,
        given_test=None if given_test is None else given_test[kept],
        findings=findings + audit.findings + describe_blanks(inputs),
        cells=_without_unused_text(cells, {*inputs, roles.run, roles.source, roles.split}),
        units=reader.units,
        decimal=study.data.decimal or reader.usual,
        roles=roles,
        audit=audit,
        rows_read=len(raw.frame),
        file_name=raw.file_name,
        sha256=raw.sha256,
    )


def _read_inputs(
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


def _without_unused_text(cells: pd.DataFrame, used: set[str | None]) -> pd.DataFrame:
    """A stored model holds its table, and may be passed on: private notes stay out of it."""
    kept = cells.copy()
    for name, column in cells.items():
        alike = column.nunique() == 1
        if name not in used and not alike and not holds_numbers(column):
            kept[name] = ""
    return kept


def _describe_runs(runs: Runs, roles: Roles) -> list[Finding]:
    count = runs.number.nunique()
    if runs.method == "none":
        message = (
            "No curves were found, so each row counts as an experiment of its own. If some rows "
            "come from one experiment, name columns.run, or the scores will be too good."
        )
        return [Finding("runs", message)]
    if runs.method == "replicates":
        message = f"Most rows are replicates: each of the {count} distinct settings is one run."
    elif runs.method == "run column":
        message = f"The column '{roles.run}' names {count} runs."
    else:
        message = f"{count} runs were found along '{runs.axis}', by {runs.method}."
        if not roles.axis:
            message += " If the rows are separate experiments, set validation.by: rows."
    return [Finding("runs", message)]


def _fill_from_own_run(inputs: pd.DataFrame, runs: Runs) -> tuple[pd.DataFrame, list[Finding]]:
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
