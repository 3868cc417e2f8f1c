"""From cells as typed to a typed table of inputs and targets. Nothing here is learned."""

from dataclasses import dataclass, replace
from typing import TypeVar

import pandas as pd

from redoxlab.study import Study, Target
from redoxlab.tables.added_columns import added_earlier
from redoxlab.tables.aliases import check_aliases, merge_aliases
from redoxlab.tables.audit import Audit, audit_rows
from redoxlab.tables.bookkeeping import guess_run_column, read_grouping, read_split
from redoxlab.tables.currents import check_currents
from redoxlab.tables.findings import Finding, about_rows, quoted
from redoxlab.tables.input_columns import describe_blanks, fill_from_own_run, read_input_columns
from redoxlab.tables.numbers import NumberReader, holds_numbers
from redoxlab.tables.reading import RawTable
from redoxlab.tables.repeats import link_repeats, without_duplicates
from redoxlab.tables.roles import Roles, assign_roles
from redoxlab.tables.runs import Runs, find_runs, likely_axes, reads_like_time, time_of
from redoxlab.tables.summary_rows import summary_rows
from redoxlab.tables.targets import read_targets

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
    def fingerprint(self) -> object:
        """All that a model may learn from, for the cache: no file name, finding or goal."""
        kinds = [(target.kind, target.range) for target in self.target_settings.values()]
        runs = self.runs
        series = [*(column for _, column in self.frame.items()), runs.number, self.group]
        return repr((kinds, runs.method, runs.axis, runs.curves, runs.time, list(self.frame))), [
            pd.util.hash_pandas_object(values).to_numpy() for values in series
        ]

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
    added, aside = noted(_foreign_columns(raw, roles))
    roles = replace(roles, candidates=[n for n in roles.candidates if n not in added + aside])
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
    inputs = noted(read_input_columns(cells.loc[rows], targets, roles, reader))

    runs = find_runs(
        inputs, [roles.axis] if roles.axis else likely_axes(inputs, roles.target_words), run, source
    )
    findings += _describe_runs(runs, roles)
    inputs = noted(fill_from_own_run(inputs, runs))
    group = link_repeats(runs, inputs, targets)
    axis = runs.axis or roles.axis
    is_time = study.columns.time or (axis and not study.columns.sweep and reads_like_time(axis))
    kept = noted(without_duplicates(inputs, targets, runs, study.cleaning.duplicates))
    inputs, targets = inputs.loc[kept], targets.loc[kept]
    source = None if source is None else source[kept]
    runs = replace(runs, number=runs.number[kept], axis=axis, time=axis if is_time else None)
    findings += check_currents(cells.loc[kept], study.columns.roles, reader)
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


def _foreign_columns(
    raw: RawTable, roles: Roles
) -> tuple[tuple[list[str], list[str]], list[Finding]]:
    """Those that an earlier run added, and those of another table."""
    unnamed = set(roles.candidates) - roles.keep - {roles.axis}
    added = [name for name in added_earlier(raw.frame, roles.targets) if name in unnamed]
    aside = [name for name in raw.aside if name in unnamed and name not in added]
    reasons = [(added, "an earlier run added them"), (aside, "they stand apart as a short table")]
    return (added, aside), [
        Finding("column_left_out", f"These are no inputs, since {why}: {quoted(names, 20)}.")
        for names, why in reasons
        if names
    ]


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
