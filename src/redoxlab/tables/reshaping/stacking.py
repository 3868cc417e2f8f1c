"""One table from several sheets or files: one for each run, or one for each laboratory."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from redoxlab.chemistry.units import BRACKETED_END, converts
from redoxlab.errors import StudyError, suggest
from redoxlab.findings import Finding, about_columns, quoted
from redoxlab.schema.columns import Role
from redoxlab.schema.headers import read_header
from redoxlab.schema.names import header_key, match_column
from redoxlab.schema.wide_headers import is_an_axis
from redoxlab.study import Columns
from redoxlab.tables.cells.numbers import NumberReader, cell_text, holds_numbers, possible_values
from redoxlab.tables.files.frames import FIRST_ROW
from redoxlab.tables.files.grids import Cell
from redoxlab.tables.files.size_limits import check_extent
from redoxlab.tables.layout.added_columns import added_earlier
from redoxlab.tables.layout.origins import Origin, Origins
from redoxlab.tables.layout.reading import RawTable, Reshaping
from redoxlab.tables.layout.summary_rows import summary_rows
from redoxlab.tables.reshaping.melting import RUN
from redoxlab.tables.reshaping.run_labels import conditions_in, labels_among

SOURCE = "Source"


def renumbered(parts: dict[str, RawTable]) -> RawTable:
    """The parts under one another, with rows numbered as in the saved long table."""
    origins: dict[int, Origin] = {}
    numbers: dict[tuple[str, int], int] = {}

    def number(sheet: str, row: int) -> int:
        if (sheet, row) not in numbers:
            own = parts[sheet].reshaping.origins.rows.get(row, Origin("", row))
            numbers[sheet, row] = FIRST_ROW + len(numbers)
            origins[numbers[sheet, row]] = own._replace(sheet=sheet)
        return numbers[sheet, row]

    frames = [
        part.frame.rename(index=lambda row, n=name: number(n, row)) for name, part in parts.items()
    ]
    frame = pd.concat(frames).fillna("").astype(object)
    check_extent(len(frame), frame.shape[1], "The long table")
    findings = [
        replace(finding, rows=tuple(number(name, row) for row in finding.rows))
        for name, part in parts.items()
        for finding in part.findings
    ]
    tables = list(parts.values())
    shapes = [part.reshaping for part in tables]
    return replace(
        tables[0],
        frame=frame,
        units={name: unit for part in tables[::-1] for name, unit in part.units.items()},
        aside=[name for part in tables for name in part.aside],
        findings=list(dict.fromkeys(findings)),
        reshaping=Reshaping(
            Origins(origins, [name for own in shapes for name in own.origins.gathered]),
            {name: role for own in shapes for name, role in own.roles.items()},
            {key: name for own in shapes for key, name in own.targets.items()},
            [name for own in shapes for name in own.labels],
            sheet_headers=[] if shapes[1:] else shapes[0].sheet_headers,
        ),
    )


def stacked(
    parts: dict[str, RawTable], targets: list[str], named: Columns, batches: Collection[str]
) -> RawTable:
    """The parts named in `batches` are filled sheets of next experiments, and no other source."""
    parts = _under_one_header({name: _on_its_own(part) for name, part in parts.items()})
    for name, part in parts.items():
        held = [part.reshaping.targets.get(target, target) for target in targets]
        is_lacking = not any(match_column(own, part.frame.columns) for own in held)
        if is_lacking and any(match_column(held[0], p.frame.columns) for p in parts.values()):
            hint = suggest(held[0], part.frame.columns)
            raise StudyError(f"'{name}' has no column '{held[0]}', as the others do. {hint}")
    lacking = _lacking(parts, targets)
    batches = [name for name in list(parts)[1:] if name in batches]
    first = {name: part for name, part in parts.items() if name not in batches}
    first, roles, how = _labelled(first, named) if len(first) > 1 else (first, {}, "")
    parts |= first
    for name in batches:
        parts[name] = _with_runs_of_its_own(name, parts)
        how += f" '{name}' is a further round of experiments."
    table, (only, *others) = renumbered(parts), first.values()
    said = Finding("reshaped", f"{quoted(parts)} were put under one another. {how.strip()}")
    return replace(
        table,
        findings=[said, *lacking, *table.findings],
        reshaping=replace(
            table.reshaping,
            roles=_with(table.reshaping.roles, roles),
            sheet_headers=[] if others else only.reshaping.sheet_headers,
        ),
    )


def _with_runs_of_its_own(name: str, parts: dict[str, RawTable]) -> RawTable:
    """The runs of a wide sheet are numbered from 1, in each sheet."""
    part = parts[name]
    for run in (header for header, role in part.reshaping.roles.items() if role == "run"):
        others = [own.frame[run] for n, own in parts.items() if n != name and run in own.frame]
        if any(part.frame[run].isin(cells).any() for cells in others):
            labels = [f"{cell_text(cell)} of {name}" for cell in part.frame[run]]
            part = replace(part, frame=part.frame.assign(**{run: labels}).astype(object))
    return part


def _with(roles: dict[str, Role], more: dict[str, Role]) -> dict[str, Role]:
    return {name: role for name, role in roles.items() if role not in more.values()} | more


def _on_its_own(part: RawTable) -> RawTable:
    """Each has its own rows of averages, and its own decimal mark."""
    summaries, findings = summary_rows(part.frame)
    frame = part.frame.drop(summaries)
    if NumberReader(frame, None, "data").usual == "comma":
        numeric = [name for name in frame if holds_numbers(frame[name])]
        frame[numeric] = frame[numeric].map(_with_a_point)
    return replace(part, frame=frame, findings=part.findings + findings)


def _with_a_point(cell: Cell) -> Cell:
    is_plain = (
        isinstance(cell, str) and not cell.strip("0123456789.,+-eE") and possible_values(cell)
    )
    return possible_values(str(cell))[-1] if is_plain else cell


def _under_one_header(parts: dict[str, RawTable]) -> dict[str, RawTable]:
    """As the first part spells it. A number in another unit takes that unit along."""
    known: dict[str, str | None] = {}
    united = {}
    for name, part in parts.items():
        frame, spelt = part.frame.copy(), {}
        spare = [header for header in known if header not in frame]
        for header in part.frame:
            unit = read_header(header, part.units.get(header)).unit
            same = header if header in known else match_column(header, spare)
            same = same or next(
                (n for n in spare if _is_converted(header, unit, n, known[n])), None
            )
            if same and unit and known[same] and unit != known[same]:
                frame[header] = [
                    f"{cell_text(c)} {unit}"
                    if possible_values(cell_text(c)) and not str(c)[-1:].isalpha()
                    else c
                    for c in frame[header]
                ]
            spelt[header] = same or header
            known.setdefault(spelt[header], unit)
        shape = part.reshaping
        united[name] = replace(
            part,
            frame=frame.rename(columns=spelt),
            units={spelt[header]: unit for header, unit in part.units.items()},
            reshaping=replace(shape, roles={spelt[n]: role for n, role in shape.roles.items()}),
        )
    return united


def _is_converted(header: str, unit: str | None, other: str, other_unit: str | None) -> bool:
    stems = {header_key(BRACKETED_END.sub("", name)) for name in (header, other)}
    return len(stems) == 1 and bool(other_unit) and converts(unit, str(other_unit))


def _lacking(parts: dict[str, RawTable], targets: list[str]) -> list[Finding]:
    headers = {
        header: None
        for part in parts.values()
        for header in part.frame.columns.drop(added_earlier(part.frame, targets))
        if header not in (SOURCE, *part.reshaping.roles)
    }
    findings = []
    for header in headers:
        if without := [name for name, part in parts.items() if header not in part.frame]:
            message = (
                f"{quoted(without)} {'have' if without[1:] else 'has'} no column '{header}', so it "
                "is blank there. If it goes by another header, make the two alike."
            )
            findings.append(about_columns("column_lacking", message, header))
    return findings


def _labelled(
    parts: dict[str, RawTable], named: Columns
) -> tuple[dict[str, RawTable], dict[str, Role], str]:
    """Each part with its name in a column, that column's role, and a sentence on it."""
    frames = {name: part.frame for name, part in parts.items()}
    taken = list(dict.fromkeys(header for frame in frames.values() for header in frame))
    labels = [
        name.rsplit(".", 1)[0]
        if name[-5:].lower().rpartition(".")[2] in _ENDINGS and "." in name
        else name
        for name in parts
    ]
    labels = labels if len(set(labels)) == len(labels) else list(parts)
    if all(map(_is_one_curve, frames.values())):
        column, how = RUN if RUN not in taken else f"{RUN} number", "Each is a run."
        steady = pd.DataFrame([f.iloc[0][f.nunique() == 1] for f in frames.values()])
        steady = steady[
            [n for n in steady if not read_header(n).says("run", "date", "records", "notes")]
        ]
        # The name may be all that tells what was changed.
        conditions = {} if (steady.nunique() > 1).any() else conditions_in(labels, taken)
        roles: dict[str, Role] = {column: "run"}
    else:
        own = (
            n
            for n in taken
            if (read_header(n).says_only("source", "reference") and read_header(n).says("source"))
            or n == SOURCE
        )
        column = (named.source and match_column(named.source, taken)) or next(own, SOURCE)
        conditions, roles, how = {}, {column: "source"}, f"Each is a source, named in '{column}'."
    labelled = {}
    for position, (name, frame) in enumerate(frames.items()):
        frame = frame.copy()
        for header, cells in ({column: labels} | conditions).items().__reversed__():
            if header not in frame:
                frame.insert(0, header, cells[position])
            elif frame[header].iloc[0] == "":
                frame.loc[frame.index[0], header] = cells[position]
        shape = parts[name].reshaping
        shape = replace(shape, labels=shape.labels + labels_among(conditions))
        labelled[name] = replace(parts[name], frame=frame, reshaping=shape)
    return labelled, roles, how


_ENDINGS = ("csv", "tsv", "txt", "xlsx", "xlsm", "xls", "ods")


def _is_one_curve(frame: pd.DataFrame) -> bool:
    """Its time, or its load, never comes back, and no label or setting moves with it."""
    axes = [name for name in frame if is_an_axis(name) and holds_numbers(frame[name])]
    repeats = [name for name in frame if read_header(name).says_only("replicate")]
    sampled = [name for name in axes if not frame.duplicated([name, *repeats]).any()]
    if not sampled or len(frame) < 2:
        return False
    others = frame.drop(columns=[*sampled, *repeats])
    return not any(
        own[own != ""].nunique() > 1
        and (
            (not holds_numbers(own) and not read_header(str(name)).says("notes", "date", "counter"))
            or read_header(str(name)).says("initial", "dose", "run")
        )
        for name, own in others.items()
    )
