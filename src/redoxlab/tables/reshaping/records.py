"""The one step from the user's files to a long table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from redoxlab.errors import StudyError, suggest
from redoxlab.findings import quoted
from redoxlab.schema.declared import expected_headers, named_columns
from redoxlab.schema.names import match_column
from redoxlab.schema.wide_headers import is_a_time
from redoxlab.study import Columns, Study, TableFormat
from redoxlab.tables.cells.numbers import holds_numbers
from redoxlab.tables.files.frames import FrameTable
from redoxlab.tables.files.opening import TableFile, checksum
from redoxlab.tables.files.workbooks import is_a_workbook, sheet_grids
from redoxlab.tables.layout.added_columns import added_earlier, is_a_batch
from redoxlab.tables.layout.reading import RawTable, Sheet, read_sheet
from redoxlab.tables.reshaping.across import replicates_across, times_across
from redoxlab.tables.reshaping.beside import runs_beside
from redoxlab.tables.reshaping.melting import melted, without_rows_above
from redoxlab.tables.reshaping.run_labels import stated_above
from redoxlab.tables.reshaping.stacking import renumbered, stacked
from redoxlab.tables.reshaping.worked_out import (
    results_behind,
    with_days_of_several_cells,
    with_worked_out,
)


def read_records(files: Sequence[TableFile], study: Study, may_be_empty: bool = False) -> RawTable:
    """The next experiments may start from the header alone."""
    data, targets, columns = study.data, study.targets, study.columns
    measured = [name for name, own in targets.items() if not (own.product or own.quotient)]
    spread = measured if data.layout == "auto" else []
    expected, parts = expected_headers(targets, columns), {}
    wanted, batches = list(_sheets_of(files, data.sheets)), []
    for name, file, sheet_name in wanted:
        form = TableFormat(sheet=sheet_name, encoding=data.encoding, decimal=data.decimal)
        sheet = read_sheet(file, form, expected, "data", may_be_empty or len(wanted) > 1, spread)
        table = _long(
            replace(sheet, table=with_days_of_several_cells(sheet.table)), spread, columns
        )
        batches += [name] * (len(wanted) > 1 and is_a_batch(sheet.table.frame, targets))
        parts[name] = _with_what_stands_above(table, sheet) if len(wanted) > 1 else table
    parts = {name: part for name, part in parts.items() if len(part.frame)} or parts
    table = next(iter(parts.values()))
    if table.frame.empty and not may_be_empty:
        raise StudyError(f"{quoted(parts)} have no rows below their headers.")
    if len(wanted) > 1 and len(table.frame):
        names = ", ".join(file.name for file in files[:3]) + f" and {len(files) - 3} more" * (
            len(files) > 3
        )
        table = stacked(parts, measured, columns, batches)
        table = replace(table, file_name=names, sha256=checksum(files), sheet=None)
    elif table.reshaping.origins.rows:
        table = renumbered({"": table})
    return with_worked_out(table, data, targets, columns)


def _sheets_of(
    files: Sequence[TableFile], sheets: list[str]
) -> Iterator[tuple[str, TableFile, str | None]]:
    """Each with a name. Of several workbooks, each gives those of the sheets that it has."""
    if len(files) == 1:
        several = sheets if is_a_workbook(files[0]) else sheets[:1]
        yield from ((own or "", files[0], own) for own in _or_the_default(several))
        return
    found: list[str] = []
    for number, file in enumerate(files, 1):
        is_unique = sum(other.name == file.name for other in files) == 1
        name = file.name if is_unique else f"{file.name} {number}"
        has_sheets = sheets and not isinstance(file, FrameTable) and is_a_workbook(file)
        own = [str(grid.sheet) for grid in sheet_grids(file, None, "data")] if has_sheets else []
        found += own
        chosen = [sheet for sheet in sheets if sheet in own]
        for each in _or_the_default(chosen):
            yield f"{name}, {each}" if chosen[1:] else name, file, each
    for sheet in (sheet for sheet in sheets if sheet not in found):
        raise StudyError(f"data.sheet: no file has a sheet '{sheet}'. {suggest(sheet, found)}")


def _or_the_default(sheets: list[str]) -> Sequence[str | None]:
    return sheets or [None]


def _long(sheet: Sheet, targets: list[str], columns: Columns) -> RawTable:
    """A column that the study gives a part of its own stays a column."""
    cells = sheet.table.frame
    if cells.empty or not targets:
        return sheet.table
    apart = {match_column(name, cells.columns) for name in named_columns(columns)}
    apart |= {*sheet.table.aside, *added_earlier(cells, targets)}
    headers = [
        name
        for name, own in cells.items()
        if name not in apart and (holds_numbers(own[:200]) or (own == "").all())
    ]
    wanted = results_behind(targets, list(cells), sheet.table.units) or targets
    ways = [times_across, replicates_across, runs_beside]
    if any(is_a_time(name) and cells[name].is_unique for name in headers):
        ways.reverse()  # beside it, a time in a header is a condition, as of a coating
    spread = next(filter(None, (way(cells, headers, wanted) for way in ways)), None)
    return melted(sheet, spread, wanted) if spread else sheet.table


def _with_what_stands_above(table: RawTable, sheet: Sheet) -> RawTable:
    """A sheet for one run often gives its conditions in a few lines at the top."""
    skipped = {row for own in table.findings if own.kind == "above_header" for row in own.rows}
    lines = stated_above({number: row for number, row in sheet.above.items() if number in skipped})
    frame = table.frame.copy()
    stated = {name: cell for line in lines.values() for name, cell in line.items()}
    for name, cell in reversed(stated.items()):
        if name not in frame:
            frame.insert(0, name, cell)
    return replace(
        table, frame=frame.astype(object), findings=without_rows_above(table.findings, lines)
    )
