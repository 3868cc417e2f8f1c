"""Put the columns of a wide sheet under one another."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from redoxlab.chemistry.units import with_unit
from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_columns, about_rows, quoted
from redoxlab.schema.columns import Role
from redoxlab.schema.groups import numbered
from redoxlab.schema.headers import read_header
from redoxlab.schema.inference.results import is_a_known_setting
from redoxlab.schema.names import match_column
from redoxlab.schema.runs import share_on_curves
from redoxlab.schema.wide_headers import OHMS, is_an_axis, statistic_in
from redoxlab.tables.cells.loads import is_an_open_circuit
from redoxlab.tables.cells.numbers import holds_numbers, is_a_word
from redoxlab.tables.cleaning.bookkeeping import fill_down
from redoxlab.tables.files.grids import Cell, column_letters
from redoxlab.tables.layout.added_columns import added_earlier
from redoxlab.tables.layout.origins import Origin, Origins
from redoxlab.tables.layout.reading import RawTable, Reshaping, Sheet
from redoxlab.tables.layout.summary_rows import summary_rows
from redoxlab.tables.reshaping.run_labels import (
    Conditions,
    conditions_in,
    labels_among,
    only_number_the_runs,
    unused,
)
from redoxlab.tables.reshaping.spread import MEASURED, Member, Spread, check_unit

RUN, REPLICATE = "Run", "Replicate"
_HOW = {
    "times": "are samples of the run in each row",
    "replicates": "are replicates of each row",
    "runs": "are a run each",
}


def _axis_header(unit: str | None) -> str:
    return f"External resistance ({unit})" if unit == OHMS else with_unit("Time", unit)


def melted(sheet: Sheet, spread: Spread, targets: Collection[str]) -> RawTable:
    raw, members = sheet.table, spread.members
    held = list(dict.fromkeys(member.holds for member in members))
    added = added_earlier(raw.frame, held)
    cells = raw.frame.drop(columns=spread.statistics + added, errors="ignore")
    summaries, findings = summary_rows(cells)
    means = _means_of_replicates(cells.drop(summaries))
    findings += about_rows("summary_row", "Rows of totals or averages were dropped.", means)
    cells = cells.drop(summaries.union(means))
    for member in members:
        check_unit(member.holds, raw.units.get(member.header))
    own = cells.drop(columns=[member.header for member in members])
    used_above, labels = set[int](), list[str]()
    if spread.kind == "runs":
        blocks, roles, used_above, labels = _by_column(sheet, cells, own, members)
        remarks = [row for row, cell in own[members[0].axis].items() if _is_a_remark(cell)]
        findings += about_rows("summary_row", "Rows that are no samples were dropped.", remarks)
        blocks = [(member, block.drop(remarks)) for member, block in blocks]
    else:
        blocks, roles = _by_row(cells, own, spread, targets, raw.frame[added])
        after = _results_after(cells, members, raw.units, [*targets, *roles])
        drifts = [name for name in held if name.removeprefix(MEASURED) in own]
        roles |= {name: "unused" for name in after + drifts if name not in spread.targets.values()}
        message = (
            f"{quoted(after, 10)}, to the right of the samples, {'are' if after[1:] else 'is'} "
            "taken for what a run gave, and left out. If you set one, list it under columns.keep."
        )
        findings += [about_columns("column_left_out", message, *after)] * bool(after)
    long = pd.concat(
        [block for _, block in blocks], keys=range(len(blocks)), names=["block", "row"]
    )
    long = long[[name for name in long if name not in held] + held].fillna("").astype(object)
    is_measured = (long[held] != "").any(axis=1)
    if spread.kind == "runs":
        long = long[is_measured]
    else:  # a row with no result yet is pending, and needs its last sample alone
        is_pending = ~is_measured.groupby("row").transform("any")
        is_last = long.index.get_level_values("block") == len(blocks) - 1
        long = long[is_measured | (is_pending & is_last)].sort_index(level=["row", "block"])
    first = int(raw.frame.index.max()) + 1
    origins = {
        number: Origin(
            "", row, column_letters(sheet.positions[header]), header, spread.kind == "runs"
        )
        for number, (block, row) in enumerate(long.index, first)
        for header in [blocks[block][0].header]
    }
    message = (
        f"The columns {quoted(own.header for own in members)} {_HOW[spread.kind]}, so they were "
        f"put under one another as {quoted(held)}."
        + f" These are no readings of it, and were left out: {quoted(spread.statistics)}."
        * bool(spread.statistics)
    )
    units = {own.holds: raw.units[own.header] for own in members if own.header in raw.units}
    return replace(
        raw,
        frame=long.set_axis(pd.Index(origins, name="row")),
        units={name: unit for name, unit in (raw.units | units).items() if name in long},
        aside=[name for name in raw.aside if name in long],
        findings=[
            Finding("reshaped", message),
            *spread.findings,
            *without_rows_above(raw.findings, used_above),
            *findings,
        ],
        reshaping=Reshaping(
            Origins(origins, held),
            roles,
            {key: name for key, name in spread.targets.items() if key != name},
            labels,
            sheet_headers=[
                n
                for n in raw.frame
                if n not in added
                and n in {*long, *spread.statistics, *(m.header for m in members)}
                and not (n in roles and roles[n] in ("time", "sweep"))
            ]
            * (spread.kind != "runs"),
        ),
    )


def _means_of_replicates(cells: pd.DataFrame) -> pd.Index:
    """Rows that say "Mean" or "SD" where the others have their replicate's number."""
    labels = cells[[name for name in cells if read_header(name).says_only("replicate")]]
    is_a_mean = labels.map(lambda cell: is_a_word(cell) and bool(statistic_in(cell)))
    return cells.index[is_a_mean.any(axis=1)]


def _results_after(
    cells: pd.DataFrame, members: list[Member], units: dict[str, str], taken: list[str]
) -> list[str]:
    """Such as a fitted k, its R² and a half-life. Each would look like a run's setting."""
    last = max(cells.columns.get_loc(member.header) for member in members)
    return [
        name
        for name, own in cells.iloc[:, last + 1 :].items()
        if holds_numbers(own)
        and own.nunique() > 1
        and not (
            match_column(name, taken) or is_a_known_setting(read_header(name, units.get(name)))
        )
        and not read_header(name).says("pollution", "concentration")
    ]


def without_rows_above(findings: list[Finding], used: Collection[int]) -> list[Finding]:
    """Those rows above the header that gave conditions were not skipped."""
    kept = [
        replace(own, rows=tuple(row for row in own.rows if row not in used))
        if own.kind == "above_header"
        else own
        for own in findings
    ]
    return [own for own in kept if own.rows or own.kind != "above_header"]


Blocks = list[tuple[Member, pd.DataFrame]]  # each with the member that its rows are traced to


def _by_row(
    cells: pd.DataFrame,
    own: pd.DataFrame,
    spread: Spread,
    targets: Collection[str],
    ours: pd.DataFrame,
) -> tuple[Blocks, dict[str, Role]]:
    time, roles = _axis_header(spread.time_unit), dict[str, Role]()
    if spread.kind == "times":
        roles[time] = "sweep" if spread.time_unit == OHMS else "time"
        # An appended batch brings the time that its predictions are for.
        is_ours = (
            time in own and (own[time] == "").loc[(ours.loc[own.index] == "").all(axis=1)].all()
        )
        if time in own and not (is_ours or own[time].nunique() == 1):
            raise StudyError(
                f"The headers hold sampling times, and so does the column '{time}'. Rename that "
                "column if it is another time, or set data.layout: long."
            )
        own = own.drop(columns=time, errors="ignore")
    if spread.kind == "times" or not _has_curves(own):
        run = _run_column(own) or (RUN if RUN not in own else f"{RUN} number")
        roles[run] = "run"
        if run not in own:
            own = pd.concat([pd.Series(range(1, len(own) + 1), own.index, float, run), own], axis=1)
    replicate = unused(REPLICATE, own.columns) if any(m.replicate for m in spread.members) else None
    of_the_run = [name for target in targets if (name := match_column(target, own.columns))]
    samples: dict[tuple[str, float], list[Member]] = {}
    for member in sorted(
        spread.members, key=lambda member: member.holds not in spread.targets.values()
    ):
        samples.setdefault((member.replicate, member.time or 0), []).append(member)
    blocks = []
    for position, key in enumerate(sorted(samples), 1):
        block = own.assign(**{member.holds: cells[member.header] for member in samples[key]})
        if replicate:
            block[replicate], roles[replicate] = key[0], "unused"
        if spread.kind == "times":
            block[time] = key[1]
        if position < len(samples):  # a result of the whole run belongs to its end
            block[of_the_run] = ""
        blocks.append((samples[key][0], block))
    return blocks, roles


def _has_curves(own: pd.DataFrame) -> bool:
    """Then a run is several rows, and is found as in any long table."""
    headers = {name: read_header(name) for name in own}
    steady = [n for n, h in headers.items() if not h.says("final", "remaining", "number", "notes")]
    return any(
        is_an_axis(axis)
        and share_on_curves(numbered(own[steady].assign(**{axis: 0})), own[axis]) > 0.5
        for axis in steady
    )


def _run_column(own: pd.DataFrame) -> str | None:
    """The user's own, if it tells the rows apart, alone or with the number of a replicate."""
    headers = {str(name): read_header(str(name)) for name in own}
    replicates = [name for name, header in headers.items() if header.says_only("replicate")]
    for concepts in (["run"], ["number", "counter"]):
        for name in (name for name, header in headers.items() if header.says_only(*concepts)):
            labels = own[replicates].assign(_=fill_down(own[name]))
            if (own[name] != "").any() and not labels.duplicated().any():
                return name
    return None


def _by_column(
    sheet: Sheet, cells: pd.DataFrame, own: pd.DataFrame, members: list[Member]
) -> tuple[Blocks, dict[str, Role], set[int], list[str]]:
    axis = members[0].axis
    shared = axis.split(" (column ")[0]
    own = own.drop(columns=list({member.axis for member in members}))
    names: list[Cell] = [member.name for member in members]
    conditions, used = _conditions_above(sheet, members, own.columns)
    # Where the time starts again further down, a column holds several runs.
    is_one_block = cells[axis][cells[axis] != ""].is_unique
    if not conditions and (is_one_block or not only_number_the_runs([m.name for m in members])):
        conditions = conditions_in([member.name for member in members], own.columns)
    roles: dict[str, Role] = {}
    if is_one_block and len(set(names)) > 1:
        run = unused(RUN, [*own, *conditions])
        conditions, roles[run] = {run: names} | conditions, "run"
    elif not conditions:
        members = [replace(member, replicate=member.replicate or member.name) for member in members]
    if any(member.replicate for member in members):
        replicate = unused(REPLICATE, [*own, *conditions])
        conditions[replicate], roles[replicate] = [m.replicate for m in members], "unused"
    blocks = []
    for position, member in enumerate(members):
        given = pd.DataFrame({name: each[position] for name, each in conditions.items()}, own.index)
        curve = {shared: cells[member.axis], member.holds: cells[member.header]}
        blocks.append((member, given.join(own).assign(**curve)))
    return blocks, roles, used, [] if used else labels_among(conditions)


def _conditions_above(
    sheet: Sheet, members: list[Member], taken: Collection[str]
) -> tuple[Conditions, set[int]]:
    """From rows such as "pH, 3, 5, 7" above the header, and the numbers of those rows."""
    conditions, used = {}, set()
    for number, row in sheet.above.items():
        padded = row + [""] * max(sheet.positions.values())
        name = padded[sheet.positions.get(members[0].axis, 0)]
        values = [padded[sheet.positions[member.header]] for member in members]
        if is_a_word(name) and 2 * sum(value != "" for value in values) > len(values):
            used.add(number)
            if not read_header(str(name)).says_only("run", "number", "counter"):
                conditions[unused(str(name), taken)] = values
    return conditions, used


def _is_a_remark(cell: Cell) -> bool:
    """As "k (1/min)" is, in the column of times."""
    return (
        is_a_word(cell)
        and not is_an_open_circuit(cell)
        and not any(map(str.isdigit, str(cell)[:1]))
    )
