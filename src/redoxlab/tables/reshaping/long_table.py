"""Puts the rectangles together as the long table."""

from collections.abc import Mapping, Sequence

import pandas as pd

from redoxlab.errors import StudyError, did_you_mean
from redoxlab.findings import Finding
from redoxlab.schema.columns import Role
from redoxlab.schema.declared import declared_units
from redoxlab.schema.headers import read_header
from redoxlab.schema.names import header_key, match_column
from redoxlab.study import Columns, Target
from redoxlab.tables.cells.numbers import cell_text, is_a_word
from redoxlab.tables.cells.typed_columns import with_typed_columns
from redoxlab.tables.files.opening import TableFile, checksum
from redoxlab.tables.files.size_limits import check_extent
from redoxlab.tables.layout.added_columns import ADDED_MARK, added_earlier
from redoxlab.tables.layout.captions import read_caption, words_sought
from redoxlab.tables.layout.origins import Origins
from redoxlab.tables.layout.raw_table import RawTable, Reshaping
from redoxlab.tables.reshaping.conditions import CONDITION
from redoxlab.tables.reshaping.experiments import with_runs
from redoxlab.tables.reshaping.layout_findings import (
    described,
    doubts,
    lacking_columns,
    unlike_replicates,
)
from redoxlab.tables.reshaping.matching import SILENT, match_of
from redoxlab.tables.reshaping.numbering import numbered_rows
from redoxlab.tables.reshaping.part import (
    COLUMN,
    PART,
    PLACE,
    ROW,
    Part,
    axis_among,
    is_a_replicate,
)
from redoxlab.tables.reshaping.stacking import stacked, under_one_header, without_copies

_FILES_NAMED = 3


def long_table(
    files: Sequence[TableFile],
    every_part: Sequence[Part],
    findings: list[Finding],
    targets: Mapping[str, Target],
    columns: Columns,
) -> RawTable:
    """Returns the parts as one table. Rows to predict on, or to choose from, have no `targets`."""
    parts = [part for part in every_part if len(part.frame)] or every_part[:1]
    for part in parts:
        part.frame, part.units = with_typed_columns(part.frame, part.units)
    declared = declared_units(columns, [name for part in parts for name in part.frame])
    units = under_one_header(parts, declared, targets)
    held = list(dict.fromkeys(part.holds for part in parts if part.holds))
    names = {key: name for key in targets if (name := _name_of(key, parts, held))}
    results = list(names.values())
    table, roles = stacked(parts, results), dict[str, Role]()
    if results and len(table) and (held or parts[1:]):
        _check_for_results(parts, results)
        table, copies = without_copies(_in_order(table, parts, results), parts, results[0])
        table, roles = with_runs(table, parts, results, columns)
        roles |= {name: "result" for name in held if name not in results}
        for axis in filter(None, (axis_among(part.above) for part in parts)):
            roles[axis] = "sweep" if read_header(axis).quantity == "load" else "time"
        lacking = lacking_columns(table, parts, [*roles, *results])
        asked = doubts(table, parts, {names[key]: (key, targets[key]) for key in names}, columns)
        findings = [*described(parts), *findings, *copies, *lacking, *asked]
        findings += unlike_replicates(parts)
    check_extent(len(table), table.shape[1] - len(PLACE), "The long table")
    index, origins, located = numbered_rows(table, parts, every_part)
    frame = table[[*table.columns.drop([*PLACE, *held]), *held]].set_axis(index)
    given = dict.fromkeys([CONDITION, *(name for part in parts for name in part.given)])
    unnamed = [name for name in given if name.startswith(CONDITION) and name in frame]
    places = [
        {"file": part.sheet.file.name if files[1:] else None, "sheet": part.sheet.grid.sheet}
        for part in every_part
    ]
    reshaping = Reshaping(
        Origins(origins, held),
        roles,
        {key: name for key, name in names.items() if not match_column(key, [name])},
        labels=[name for name in unnamed if frame[name].map(is_a_word).any()],
        sheet_headers=_sheet_headers(parts, frame, results),
        tables=[
            part.table.model_copy(update=place)
            for part, place in zip(every_part, places, strict=True)
        ],
    )
    title = ", ".join(file.name for file in files[:_FILES_NAMED])
    title += f" and {len(files) - _FILES_NAMED} more" * (len(files) > _FILES_NAMED)
    units = {name: unit for name, unit in units.items() if name in frame}
    return RawTable(
        frame, units, list(dict.fromkeys(findings + located)), title, checksum(files), reshaping
    )


def _name_of(target: str, parts: Sequence[Part], held: list[str]) -> str | None:
    """Returns the long table's name for a target, which may have named one of its columns."""
    if name := match_column(target, {name for part in parts for name in part.frame}):
        return name
    for part in (part for part in parts if part.holds):
        texts = (part.sheet.text(row, column) for row in part.header for column in part.columns)
        if header_key(target) in map(header_key, texts):
            return part.holds
    sought = words_sought([target])
    rated = {name: match_of(read_caption(name, sought).measurand, target) for name in held}
    return max((name for name in held if rated[name] > SILENT), key=rated.__getitem__, default=None)


def _check_for_results(parts: Sequence[Part], results: list[str]) -> None:
    for part in parts:
        if part.holds is None and part.frame.columns.intersection(results).empty:
            hint = did_you_mean(results[0], part.frame.columns.drop(PLACE))
            place = part.sheet.place or part.table.cells
            raise StudyError(f"'{place}' has no column '{results[0]}', as the others do. {hint}")


def _in_order(table: pd.DataFrame, parts: Sequence[Part], results: list[str]) -> pd.DataFrame:
    """Returns the readings run by run. A row with none yet is kept once, as a pending run."""
    held = [name for name in results if name in {part.holds for part in parts}]
    of_a_run = [name for name in results if name not in held]
    pieces = []
    for _, rows in table.groupby(PART, sort=False):
        part = parts[rows[PART].iloc[0]]
        if part.holds and part.has_a_run_in_each_row:
            replicates = [name for name in part.above if is_a_replicate(name) and part.above[1:]]
            keys = rows[[ROW, COLUMN]].join(rows[replicates].map(cell_text))
            rows = rows.loc[keys.sort_values([ROW, *replicates, COLUMN]).index]
            is_last, is_read = ~rows[ROW].duplicated(keep="last"), (rows[held] != "").any(axis=1)
            rows.loc[~is_last, of_a_run] = ""  # a result of the whole run belongs to its end
            is_pending = is_last & ~is_read.groupby(rows[ROW]).transform("any")
            rows = rows[is_pending | (rows[results] != "").any(axis=1)]
        elif part.holds:
            rows = rows[(rows[results] != "").any(axis=1)].sort_values([COLUMN, ROW])
        pieces.append(rows)
    return pd.concat(pieces, ignore_index=True)


def _sheet_headers(parts: Sequence[Part], frame: pd.DataFrame, results: list[str]) -> list[str]:
    """Returns the headers of the user's sheet, if it is the only one and has a row for each run."""
    first, added = parts[0], added_earlier(frame, results)
    users = [p for p in parts if p.sheet is first.sheet or not added_earlier(p.frame, results)]
    axis = axis_among(first.above)
    is_one_table = all(
        p.sheet is first.sheet and p.rows == first.rows and not p.table.only for p in users
    )
    is_by_row = all(name == axis or is_a_replicate(name) for name in first.above)
    if not (is_one_table and is_by_row and (first.holds or first.given)):
        return []
    # Columns of means keep their place, so that the rows can be pasted beneath.
    columns = [column for part in users for column in part.names]
    names = {
        n: first.sheet.text(first.header[-1], n) for n in range(min(columns), max(columns) + 1)
    }
    for part in users:
        names |= part.names
        for _, row in part.frame.drop_duplicates(COLUMN).iterrows() if axis else []:
            if not read_caption(names[row[COLUMN]]).statements:  # a bare time, under a title
                time = f"{cell_text(row[axis])} {read_header(axis or '').unit or ''}"
                marks = [f"rep {cell_text(row[name])}" for name in part.above if name != axis]
                names[row[COLUMN]] = " ".join([str(part.holds), time.strip(), *marks])
    return [name for name in names.values() if name and not {name, name + ADDED_MARK} & {*added}]
