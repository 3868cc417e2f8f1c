"""Turns files into a long table: proposes a reading unless there is one, and carries it out."""

from collections.abc import Collection, Sequence

from redoxlab.errors import StudyError
from redoxlab.findings import Finding, quoted
from redoxlab.schema.declared import expected_headers, named_columns
from redoxlab.schema.names import match_column
from redoxlab.study import Columns, Data, Rectangle, Study, TableFormat
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.layout.raw_table import RawTable
from redoxlab.tables.layout.sheets import Sheet
from redoxlab.tables.quantities.worked_out import with_worked_out
from redoxlab.tables.reshaping.accounting import account_for
from redoxlab.tables.reshaping.corrections import apply_changes
from redoxlab.tables.reshaping.long_table import long_table
from redoxlab.tables.reshaping.part import Part
from redoxlab.tables.reshaping.placing import placed
from redoxlab.tables.reshaping.proposal import SheetSearch
from redoxlab.tables.reshaping.sheet_changes import check_fit
from redoxlab.tables.reshaping.sheets_to_read import sheets_to_read
from redoxlab.tables.reshaping.unpivoting import unpivoted


def read_long_table(
    files: Sequence[TableFile], study: Study, may_be_empty: bool = False
) -> RawTable:
    """Returns the long table of these files. The next experiments may start from a header alone."""
    return read_with_parts(files, study, may_be_empty)[0]


def read_with_parts(
    files: Sequence[TableFile], study: Study, may_be_empty: bool
) -> tuple[RawTable, list[Part]]:
    """Returns the long table, and each rectangle as it was read."""
    data, columns = study.data, study.columns
    measured = [
        name for name, target in study.targets.items() if not (target.product or target.quotient)
    ]
    gathered = measured if data.layout == "auto" else []
    expected = expected_headers(study.targets, columns)
    search = SheetSearch(
        gathered, expected, named_columns(columns), has_several_files=len(files) > 1
    )
    written, findings = sheets_to_read(files, data, search)
    findings += apply_changes(list(written), data)
    proposed = {} if all(written.values()) else search.proposed(list(written), bool(data.sheets))
    # What the study leaves out of the sheets that it describes is no condition of the others.
    described = [sheet for sheet, tables in written.items() if tables]
    left_out = {n for sheet in described for table in proposed.get(sheet, []) for n in table.all}
    left_out -= {name for tables in written.values() for table in tables for name in table.all}
    parts: list[Part] = []
    for sheet, given in written.items():
        tables = given or [
            _without_conditions(table, left_out) for table in proposed.get(sheet, [])
        ]
        blocks = search.blocks_of(sheet)
        read = [unpivoted(placed(t, sheet, blocks, tables), search.expected) for t in tables]
        check_fit(read if given else [], blocks)
        sheet.findings += account_for(sheet, blocks, read, measured, bool(given))
        parts += read
    if not may_be_empty:
        _check_for_rows(parts)
    table = long_table(files, parts, findings, study.targets, columns)
    _check_encoding(list(written), table, search)
    return with_worked_out(table, data, study.targets, columns), parts


def read_table(
    file: TableFile, form: TableFormat, expected: Collection[str], section: str = "data"
) -> RawTable:
    """Returns every row of the ordinary table whose header has most of the `expected` names."""
    search = SheetSearch([], expected, [], section)
    (sheet,), findings = sheets_to_read(
        [file], Data(sheet=form.sheet, encoding=form.encoding), search
    )
    blocks = search.blocks_of(sheet)
    tables = [
        found.tables[0].model_copy(update={"continues": []}) for found in search.among(blocks)
    ]
    parts = [unpivoted(placed(table, sheet, blocks, tables), expected, True) for table in tables]
    _check_for_rows(parts)
    table = long_table([file], parts, findings, {}, Columns())
    _check_encoding([sheet], table, search)
    return table


def _without_conditions(table: Rectangle, names: Collection[str]) -> Rectangle:
    titled = {name: value for name, value in table.all.items() if name not in names}
    return table.model_copy(update={"all": titled})


def _check_for_rows(parts: Sequence[Part]) -> None:
    if not any(len(part.frame) for part in parts):
        raise StudyError(f"{parts[0].sheet.file.name} has no rows below its header.")


def _check_encoding(sheets: Sequence[Sheet], table: RawTable, search: SheetSearch) -> None:
    """Adds a finding for a file that is not UTF-8, or raises an error if its headers are lost."""
    names, expected = [*table.frame, *table.reshaping.targets], search.expected
    accented = [name for name in table.frame if not name.isascii()]
    for sheet in (sheet for sheet in sheets if sheet.grid.is_windows_text):
        advice = (
            f"{sheet.file.name} is not UTF-8, so it was read as Windows-1252. If its headers or "
            f"labels look garbled, save it as CSV UTF-8 or xlsx, or set {search.section}.encoding: "
            "gbk for Chinese, shift_jis for Japanese, cp1250 for Central European or cp1251 for "
            "Cyrillic text."
        )
        if accented and expected and not any(match_column(name, names) for name in expected):
            raise StudyError(
                f"No header is {quoted(expected)}; they read {quoted(accented)}. {advice}"
            )
        table.findings.append(Finding("encoding", advice))
