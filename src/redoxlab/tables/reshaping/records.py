"""From the user's files to a long table: propose a reading unless the study has one, then carry it out."""

from collections.abc import Collection, Sequence

from redoxlab.errors import StudyError, suggest
from redoxlab.findings import Finding, quoted
from redoxlab.schema.declared import expected_headers, named_columns
from redoxlab.schema.names import match_column
from redoxlab.study import Data, Rectangle, Study, TableFormat
from redoxlab.tables.files.grids import Grid
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.layout.blocks import Block, find_blocks
from redoxlab.tables.layout.raw_table import RawTable
from redoxlab.tables.layout.sheets import FIRST_LOOK, Sheet, grids_of
from redoxlab.tables.quantities.worked_out import with_worked_out
from redoxlab.tables.reshaping.accounting import account_for
from redoxlab.tables.reshaping.carrying_out import Part, carry_out
from redoxlab.tables.reshaping.corrections import apply_changes
from redoxlab.tables.reshaping.fit import check_fit
from redoxlab.tables.reshaping.long_table import long_table
from redoxlab.tables.reshaping.proposal import (
    best_of,
    found_in,
    likeliest_table,
    with_titles,
)
from redoxlab.tables.reshaping.readings import no_such_readings
from redoxlab.tables.reshaping.rectangles import Found


def read_records(files: Sequence[TableFile], study: Study, may_be_empty: bool = False) -> RawTable:
    """Returns the long table of these files. The next experiments may start from a header alone."""
    data, columns = study.data, study.columns
    measured = [name for name, own in study.targets.items() if not (own.product or own.quotient)]
    search = _Search(
        measured if data.layout == "auto" else [],
        expected_headers(study.targets, columns),
        named_columns(columns),
    )
    written = _by_file(files, data.tables)
    sheets, findings = _sheets(files, data, written, search)
    findings += apply_changes(sheets, data)
    blocks = {sheet: find_blocks(sheet, search.targets or search.expected) for sheet in sheets}
    given = {sheet: _tables_on(sheet, written[id(sheet.file)], sheets) for sheet in sheets}
    tables = [(sheet, table) for sheet in sheets for table in given[sheet]]
    if not all(given.values()):
        each_file = [[b for s in sheets if s.file is file for b in blocks[s]] for file in files]
        found = [each for own in each_file for each in search.within(own, bool(data.sheets))]
        proposed = with_titles(found, measured, search.expected, blocks)
        # What the study left out of the sheets that it describes is no condition of the others.
        left_out = {n for sheet, table in proposed if given[sheet] for n in table.all}
        left_out -= {name for _, table in tables for name in table.all}
        for sheet, table in (pair for pair in proposed if not given[pair[0]]):
            titled = {name: value for name, value in table.all.items() if name not in left_out}
            tables.append((sheet, table.model_copy(update={"all": titled})))
    parts: list[Part] = []
    for sheet in sheets:
        own = [table for other, table in tables if other is sheet]
        read = [carry_out(table, sheet, blocks[sheet], own, search.expected) for table in own]
        for part in read if given[sheet] else []:
            check_fit(part, blocks[sheet])
        results = [*measured, *(part.table.holds for part in read if part.table.holds)]
        sheet.findings += account_for(sheet, blocks[sheet], read, results, bool(given[sheet]))
        parts += read
    if not (may_be_empty or any(len(part.frame) for part in parts)):
        raise StudyError(f"{parts[0].sheet.file.name} has no rows below its header.")
    table = long_table(files, sheets, parts, findings, study)
    _check_encoding(sheets, table, search.expected, "data")
    return with_worked_out(table, data, study.targets, columns)


def read_table(
    file: TableFile, form: TableFormat, expected: Collection[str], section: str = "data"
) -> RawTable:
    """Returns every row of the ordinary table whose header has most of the `expected` names."""
    data, search = (
        Data(sheet=form.sheet, encoding=form.encoding),
        _Search([], expected, [], section),
    )
    sheets, findings = _sheets([file], data, {id(file): []}, search)
    blocks = find_blocks(sheets[0], expected)
    found = search.within(blocks, False)
    tables = [each.tables[0].model_copy(update={"continues": []}) for each in found]
    parts = [carry_out(table, sheets[0], blocks, tables, expected, True) for table in tables]
    if not any(len(part.frame) for part in parts):
        raise StudyError(f"{file.name} has no rows below its header.")
    table = long_table([file], sheets, parts, findings, None)
    _check_encoding(sheets, table, expected, section)
    return table


class _Search:
    """What to look for. With no `targets` to gather, a table is taken as it stands."""

    def __init__(
        self,
        targets: Sequence[str],
        expected: Collection[str],
        apart: Collection[str],
        section: str = "data",
    ) -> None:
        self.targets, self.expected, self.apart, self.section = targets, expected, apart, section

    def within(self, blocks: Sequence[Block], takes_each_sheet: bool) -> list[Found]:
        """Returns what these blocks of one file hold, or else their likeliest table."""
        if takes_each_sheet:
            sheets = dict.fromkeys(block.sheet for block in blocks)
            return [
                f for s in sheets for f in self.within([b for b in blocks if b.sheet is s], False)
            ]
        found = found_in(blocks, self.targets, self.apart) if self.targets else []
        if best := best_of(found, next(iter(self.targets), "")):
            return best
        if others := [each.quantity for each in found if each.is_spread]:
            raise no_such_readings(self.targets[0], others)
        return likeliest_table(blocks, self.expected)


def _by_file(files: Sequence[TableFile], tables: Sequence[Rectangle]) -> dict[int, list[Rectangle]]:
    """Returns the study's rectangles for each file. One that names no file is of the first."""
    names = [file.name for file in files]
    for name in (table.file for table in tables if table.file and table.file not in names):
        raise StudyError(f"data.tables: '{name}' is not in data.path. {suggest(name, names)}")
    return {
        id(file): [
            t for t in tables if t.file == file.name or (t.file is None and file is files[0])
        ]
        for file in files
    }


def _tables_on(sheet: Sheet, tables: list[Rectangle], sheets: Sequence[Sheet]) -> list[Rectangle]:
    first = next(other for other in sheets if other.file is sheet.file)
    return [
        t
        for t in tables
        if sheet.grid.sheet in (t.sheet, None) or (t.sheet is None and sheet is first)
    ]


def _sheets(
    files: Sequence[TableFile], data: Data, written: dict[int, list[Rectangle]], search: _Search
) -> tuple[list[Sheet], list[Finding]]:
    """Returns the sheets to read, whole, and a finding on those that were passed over."""
    sheets, findings, names = list[Sheet](), list[Finding](), list[str]()
    for number, file in enumerate(files, 1):
        grids = grids_of(file, data.encoding, search.expected, search.section)
        names += [grid.sheet for grid in grids if grid.sheet]
        chosen = _chosen(file, grids, data, written[id(file)], search)
        if not data.sheets and (
            passed := [
                g.sheet for g in grids if g not in chosen and any(map(any, g.head(FIRST_LOOK)))
            ]
        ):
            message = f"These sheets of {file.name} are not used: {quoted(passed, 10)}."
            findings.append(Finding("other_table", message))
        is_unique = sum(other.name == file.name for other in files) == 1
        name = (file.name if is_unique else f"{file.name} {number}") * (len(files) > 1)
        for grid in chosen:
            place = [name, grid.sheet if chosen[1:] else ""]
            prefix = [name * (number > 1), grid.sheet if chosen[1:] else ""]
            sheets.append(
                Sheet(
                    file,
                    grid,
                    grid.rows(),
                    ", ".join(filter(None, place)),
                    "".join(f"{p}!" for p in prefix if p),
                )
            )
            if not sheets[-1].cells.any() if sheets[-1].cells.size else True:
                raise StudyError(f"{sheets[-1].title if grid.sheet else file.name} is empty.")
    for sheet in (sheet for sheet in data.sheets if names and sheet not in names):
        where = f"{files[0].name} has no" if len(files) == 1 else "no file has a"
        raise StudyError(
            f"{search.section}.sheet: {where} sheet '{sheet}'. {suggest(sheet, names)}"
        )
    return sheets, findings


def _chosen(
    file: TableFile, grids: list[Grid], data: Data, tables: list[Rectangle], search: _Search
) -> list[Grid]:
    """Returns the sheets that the study names, or else those whose first rows hold the readings."""
    by_name = {grid.sheet: grid for grid in grids}
    if asked := [by_name[name] for name in data.sheets if name in by_name]:
        return asked
    wanted = [table.sheet for table in tables if table.sheet and grids[0].sheet]
    for name in (name for name in wanted if name not in by_name):
        hint = suggest(name, map(str, by_name))
        raise StudyError(f"data.tables: {file.name} has no sheet '{name}'. {hint}")
    if wanted or len(grids) == 1:
        return [by_name[name] for name in dict.fromkeys(wanted)] or grids
    firsts = [Sheet(file, grid, grid.head(FIRST_LOOK)) for grid in grids]
    blocks = [
        block for sheet in firsts for block in find_blocks(sheet, search.targets or search.expected)
    ]
    if not blocks:
        raise StudyError(f"{file.name} is empty.")
    chosen = list(
        {
            id(each.block.sheet): each.block.sheet.grid for each in search.within(blocks, False)
        }.values()
    )
    if chosen[1:] and not search.targets:
        raise StudyError(
            f"{file.name}: the sheets {quoted(grid.sheet for grid in chosen)} all have the columns "
            f"asked for. Choose one with {search.section}.sheet."
        )
    return chosen


def _check_encoding(
    sheets: Sequence[Sheet], table: RawTable, expected: Collection[str], section: str
) -> None:
    """Adds a finding for a file that is not UTF-8, or raises an error if its headers are lost."""
    for sheet in (sheet for sheet in sheets if sheet.grid.is_windows_text):
        advice = (
            f"{sheet.file.name} is not UTF-8, so it was read as Windows-1252. If its headers or "
            f"labels look garbled, save it as CSV UTF-8 or xlsx, or set {section}.encoding: gbk for "
            "Chinese, shift_jis for Japanese, cp1250 for Central European or cp1251 for Cyrillic text."
        )
        accented, names = (
            [n for n in table.frame if not n.isascii()],
            [*table.frame, *table.reshaping.targets],
        )
        if accented and expected and not any(match_column(name, names) for name in expected):
            raise StudyError(
                f"No header is {quoted(expected)}; they read {quoted(accented)}. {advice}"
            )
        table.findings.append(Finding("encoding", advice))
