"""Put the rectangles together as the long table, and say where each of its rows came from."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from redoxlab.errors import StudyError, suggest
from redoxlab.findings import Finding, listed, question, quoted, setting_line
from redoxlab.schema.columns import Role
from redoxlab.schema.declared import declared_units
from redoxlab.schema.headers import read_header
from redoxlab.schema.names import header_key, match_column
from redoxlab.study import Rectangle, Study
from redoxlab.tables.cells.numbers import cell_text, is_a_word
from redoxlab.tables.cells.typed_columns import with_typed_columns
from redoxlab.tables.files.frames import FIRST_ROW
from redoxlab.tables.files.grids import column_letters
from redoxlab.tables.files.opening import TableFile, checksum
from redoxlab.tables.files.size_limits import check_extent
from redoxlab.tables.layout.added_columns import added_earlier
from redoxlab.tables.layout.captions import quantity_in, read_caption, words_sought
from redoxlab.tables.layout.origins import Origin, Origins
from redoxlab.tables.layout.raw_table import RawTable, Reshaping
from redoxlab.tables.layout.sheets import Sheet
from redoxlab.tables.reshaping.carrying_out import COLUMN, HEADER, ROW, Part
from redoxlab.tables.reshaping.conditions import CONDITION, TIME
from redoxlab.tables.reshaping.experiments import axis_among, with_runs
from redoxlab.tables.reshaping.readings import SILENT, match_of
from redoxlab.tables.reshaping.rectangles import UNKNOWN_RESULT
from redoxlab.tables.reshaping.stacking import (
    OURS,
    PART,
    lacking_columns,
    stacked,
    under_one_header,
    without_copies,
)


def long_table(
    files: Sequence[TableFile],
    sheets: Sequence[Sheet],
    every_part: Sequence[Part],
    findings: list[Finding],
    study: Study | None,
) -> RawTable:
    """Returns the parts as one table. With no `study`, they are rows to predict on or to choose from."""
    parts = [part for part in every_part if len(part.frame)] or every_part[:1]
    for part in parts:
        part.frame, part.units = with_typed_columns(part.frame, part.units)
    headers = [name for part in parts for name in part.frame]
    units = under_one_header(
        parts,
        declared_units(study.columns, headers) if study else {},
        list(study.targets) if study else [],
    )
    held = list(dict.fromkeys(part.holds for part in parts if part.holds))
    targets = _held_targets(list(study.targets) if study else [], parts, held)
    results = list(targets.values())
    table, roles = stacked(parts, results), dict[str, Role]()
    if study and len(table) and (held or parts[1:]):
        _check_targets(parts, results)
        table = _in_order(table, parts, held, results)
        if results and len({id(part.sheet.file) for part in parts}) < len(
            {
                (id(p.sheet), *p.rows[:1], *p.header, p.columns[0] * (p.holds == parts[0].holds))
                for p in parts
                if p.holds in (None, parts[0].holds)
            }
        ):
            table, copied = without_copies(table, parts, results[0], axis_among(list(table)))
            findings = findings + copied
        table, roles = with_runs(table, parts, results, study.columns)
        roles |= {name: "result" for name in held if name not in results}
        roles |= {
            a: "sweep" if read_header(a).quantity == "load" else "time"
            for p in parts
            if (a := axis_among([p.spelt[n] for n in p.above]))
        }
        findings = [
            *_described(parts),
            *findings,
            *lacking_columns(table, parts, [*roles, *results, *held]),
            *_doubts(table, parts, study),
        ]
    check_extent(len(table), table.shape[1] - len(OURS), "The long table")
    index, origins, located = _numbered(table, parts, sheets, every_part, bool(held))
    frame = table.drop(columns=OURS).set_axis(pd.Index(index, int, name="row"))
    frame = frame[[n for n in frame if n not in held] + held] if held else frame
    given = [part.spelt[n] for part in parts for n in [*part.above, *part.table.all]]
    reshaping = Reshaping(
        Origins(origins, held),
        roles,
        {key: name for key, name in targets.items() if not match_column(key, [name])},
        [
            n
            for n in dict.fromkeys([*given, CONDITION])
            if n in frame and n.startswith(CONDITION) and frame[n].map(is_a_word).any()
        ],
        sheet_headers=_sheet_headers(parts, frame, results),
        tables=[_written(part, files) for part in every_part],
    )
    names = listed((file.name for file in files), 3).removesuffix(
        ", ..."
    ) + f" and {len(files) - 3} more" * (len(files) > 3)
    return RawTable(
        frame,
        {n: u for n, u in units.items() if n in frame},
        list(dict.fromkeys(findings + located)),
        names,
        checksum(files),
        reshaping,
    )


def _written(part: Part, files: Sequence[TableFile]) -> Rectangle:
    return part.table.model_copy(
        update={"file": part.sheet.file.name if files[1:] else None, "sheet": part.sheet.grid.sheet}
    )


def _held_targets(targets: list[str], parts: Sequence[Part], held: list[str]) -> dict[str, str]:
    """Returns the long table's name for each target, which may have named one of its columns."""
    names, found = list(dict.fromkeys(n for part in parts for n in part.frame)), {}
    for target in targets:
        key = header_key(target)
        over = (
            p.holds
            for p in parts
            if p.holds
            for r in p.header
            for n in p.columns
            if header_key(p.sheet.text(r, n)) == key
        )
        rated = {
            name: match_of(quantity_in(read_caption(name, words_sought([target]))), target)
            for name in held
        }
        best = max(rated, key=rated.__getitem__, default="")
        if (
            name := match_column(target, names)
            or next(over, None)
            or (rated.get(best, 0) > SILENT and best not in found.values() and best)
        ):
            found[target] = name
    return found


def _check_targets(parts: Sequence[Part], results: list[str]) -> None:
    for sheet in dict.fromkeys(part.sheet for part in parts):
        names = [n for part in parts if part.sheet is sheet for n in part.frame if n not in OURS]
        if (
            results
            and sheet.place
            and not set(results) & set(names)
            and not any(p.holds for p in parts if p.sheet is sheet)
        ):
            hint = suggest(results[0], names)
            raise StudyError(
                f"'{sheet.place}' has no column '{results[0]}', as the others do. {hint}"
            )


def _in_order(
    table: pd.DataFrame, parts: Sequence[Part], held: list[str], results: list[str]
) -> pd.DataFrame:
    """Returns the readings run by run. A run with none yet keeps one row, as a pending experiment."""
    pieces = []
    for number, rows in table.groupby(PART, sort=False):
        part = parts[int(str(number))]
        if part.holds:
            above = [part.spelt[name] for name in part.above]
            is_across = bool(axis_among(above)) or all(
                read_header(n).says("replicate") for n in above
            )
            replicates = [n for n in above if read_header(n).says_only("replicate")] * bool(
                axis_among(above)
            )
            rows = rows.sort_values(
                [ROW, *replicates, COLUMN] if is_across else [COLUMN, ROW],
                key=lambda own: own.map(cell_text) if own.name in replicates else own,
                kind="stable",
            )
            is_read = (rows[[name for name in held if name in results] or held] != "").any(axis=1)
            is_last = ~rows[ROW].duplicated(keep="last")
            is_pending = ~is_read.groupby(rows[ROW]).transform("any") & is_last & is_across
            # A result of the whole run belongs to its end.
            of_the_run = [name for name in results if name not in held and name in rows]
            rows.loc[~(is_last | (not is_across)), of_the_run] = ""
            rows = rows[is_read | is_pending | (rows[of_the_run] != "").any(axis=1)]
        pieces.append(rows)
    return pd.concat(pieces, ignore_index=True)


def _described(parts: Sequence[Part]) -> list[Finding]:
    """Returns a sentence on how each kind of rectangle was read."""
    kinds: dict[tuple[str | None, ...], list[str]] = {}
    for part in parts:
        kind = part.holds, quoted(part.above, 8), quoted(part.table.all, 8)
        kinds.setdefault(kind, []).append(part.sheet.address(part.table.cells))
    findings = []
    for (holds, above, titled), places in kinds.items():
        message = f"The cells {listed(places)} " + (
            f"hold '{holds}'." if holds else "are an ordinary table."
        )
        message += f" Their headers give {above}." * bool(
            above
        ) + f" Their titles give {titled}." * bool(titled)
        findings.append(Finding("reshaped", message))
    return findings


def _doubts(table: pd.DataFrame, parts: Sequence[Part], study: Study) -> list[Finding]:
    """Returns a question for each name that only stands in until the user says what it is."""
    findings, meanings = [], study.columns.meanings
    given = {
        name
        for part in parts
        for name in part.frame
        if name not in part.names.values() or part.holds == name
    }
    if TIME in given and not (
        (TIME in meanings and meanings[TIME].unit)
        or (study.columns.roles.time and study.columns.roles.time.unit)
    ):
        message = (
            f"In which unit are the sampling times {listed(map(cell_text, table[TIME]))}? Until "
            "that is known, k has no unit and there is no charge. If they are no times, correct "
            "their name under data.tables."
        )
        answers = {
            noun: setting_line("columns.meanings", {TIME: {"unit": unit}})
            for noun, unit in [("Minutes", "min"), ("Hours", "h"), ("Seconds", "s"), ("Days", "d")]
        }
        findings.append(question("doubtful_layout", message, answers, TIME))
    for name in (name for name in given if name.startswith(UNKNOWN_RESULT)):
        key = next((k for k in study.targets if k not in table), name)
        if not (study.targets.get(key) and study.targets[key].kind):
            headers = quoted(table[HEADER])
            message = f"What do the columns {headers} hold? Until that is known, they are '{name}', with no kinetics."
            answers = {
                label: setting_line("targets", {key: {"kind": kind}})
                for label, kind in [
                    ("A removal, in %", "removal"),
                    ("What is left, such as a concentration", "remaining"),
                ]
            }
            findings.append(question("doubtful_layout", message, answers, name))
    return findings


def _numbered(
    table: pd.DataFrame,
    parts: Sequence[Part],
    sheets: Sequence[Sheet],
    every_part: Sequence[Part],
    is_gathered: bool,
) -> tuple[list[int], dict[int, Origin], list[Finding]]:
    """Returns each row's number and origin, and the findings under those numbers.

    Rows keep their own numbers where they are all whole rows of one sheet.
    """
    found = [(p.sheet, f) for p in every_part for f in p.findings] + [
        (s, f) for s in sheets for f in s.findings
    ]
    if len(sheets) == 1 and not is_gathered and table[ROW].is_unique:
        return [int(row) + 1 for row in table[ROW]], {}, [finding for _, finding in found]
    are_runs = [
        bool(
            part.holds
            and not axis_among(part.above)
            and any(not read_header(n).says("replicate") for n in part.above)
        )
        for part in parts
    ]
    origins = {
        number: Origin(
            parts[part].sheet.place,
            row + 1,
            column_letters(column) if header else "",
            header,
            are_runs[part],
            parts[part].sheet.prefix,
        )
        for number, (row, column, header, part) in enumerate(
            table[OURS].itertuples(index=False), FIRST_ROW
        )
    }
    index, numbers = (
        list(origins),
        {(o.sheet, o.row): n for n, o in origins.items() if not o.header},
    )

    def number(sheet: Sheet, row: int) -> int:
        if (sheet.place, row) not in numbers:
            numbers[sheet.place, row] = FIRST_ROW + len(origins)
            origins[FIRST_ROW + len(origins)] = Origin(sheet.place, row)
        return numbers[sheet.place, row]

    return (
        index,
        origins,
        [replace(f, rows=tuple(number(s, row) for row in f.rows)) for s, f in found],
    )


def _sheet_headers(parts: Sequence[Part], frame: pd.DataFrame, results: list[str]) -> list[str]:
    """Returns the headers of the user's sheet, if that has a row for each run and is the only one."""
    first = parts[0]
    own = [p for p in parts if p.sheet is first.sheet or not added_earlier(p.frame, results)]
    is_one = all(p.sheet is first.sheet and p.rows == first.rows and not p.table.only for p in own)
    axis = axis_among(first.above)
    is_by_row = all(name == axis or read_header(name).says("replicate") for name in first.above)
    if not (is_one and is_by_row and (first.holds or first.table.all)):
        return []
    names = {column: name for part in own for column, name in part.names.items()}
    if len(first.header) > 1 and first.holds:  # the run sheet has one header row
        for part in own:
            columns = part.frame.drop_duplicates(COLUMN)
            for _, row in columns.iterrows():
                said = [
                    f"{cell_text(row[n])} {read_header(n).unit or ''}".strip()
                    if n == axis
                    else f"rep {row[n]}"
                    for n in part.above
                ]
                names[row[COLUMN]] = " ".join([str(part.holds), *said])
    elif first.holds:
        names = {
            n: first.sheet.text(first.header[-1], n) for n in range(min(names), max(names) + 1)
        } | names
    ours = added_earlier(frame, results)
    return [
        name
        for _, name in sorted(names.items())
        if name and name not in ours and f"{name} (redoxlab)" not in ours
    ]
