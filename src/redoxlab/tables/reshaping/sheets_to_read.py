"""Finds which sheets of which files hold a study's readings."""

from collections.abc import Sequence
from contextlib import suppress

from redoxlab.errors import StudyError, did_you_mean
from redoxlab.findings import Finding, question, quoted, setting_line
from redoxlab.study import Data, Rectangle
from redoxlab.tables.files.grids import Grid
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.layout.sheets import FIRST_LOOK, Sheet, grids_of
from redoxlab.tables.reshaping.proposal import SheetSearch


def sheets_to_read(
    files: Sequence[TableFile], data: Data, search: SheetSearch
) -> tuple[dict[Sheet, list[Rectangle]], list[Finding]]:
    """Returns each with the rectangles that the study gives it, and a finding on the others."""
    names = [file.name for file in files]
    for name in (table.file for table in data.tables if table.file and table.file not in names):
        raise StudyError(f"data.tables: '{name}' is not in data.path. {did_you_mean(name, names)}")
    sheets, findings, titles = dict[Sheet, list[Rectangle]](), list[Finding](), list[str]()
    for number, file in enumerate(files, 1):
        # A rectangle that names no file is of the first, and likewise of a file's first sheet.
        tables = [t for t in data.tables if t.file == file.name or (not t.file and number == 1)]
        grids = grids_of(file, data.encoding, search.expected, search.section)
        titles += [grid.sheet for grid in grids if grid.sheet]
        chosen = _chosen(file, grids, data.sheets, tables, search)
        passed = [g.sheet for g in grids if g not in chosen and any(map(any, g.head(FIRST_LOOK)))]
        if passed and not data.sheets:
            message = f"These sheets of {file.name} are not used: {quoted(passed, 10)}."
            asked = _about_new_sheets(file, grids, chosen, search) if tables else None
            findings.append(asked or Finding("other_table", message))
        name = file.name if names.count(file.name) == 1 else f"{file.name} {number}"
        for grid in chosen:
            place = [name] * (len(files) > 1) + [str(grid.sheet)] * (len(chosen) > 1)
            prefix = "".join(f"{part}!" for part in place[number == 1 < len(files) :])
            sheet = Sheet(
                file, grid, grid.rows(), ", ".join(place), prefix, confirmed=data.confirmed
            )
            if not any(map(any, sheet.rows)):
                raise StudyError(f"{sheet.title} is empty.")
            sheets[sheet] = [t for t in tables if grid.sheet in (t.sheet or chosen[0].sheet, None)]
    for title in (title for title in data.sheets if titles and title not in titles):
        where = f"{names[0]} has no" if len(files) == 1 else "no file has a"
        raise StudyError(
            f"{search.section}.sheet: {where} sheet '{title}'. {did_you_mean(title, titles)}"
        )
    return sheets, findings


def _about_new_sheets(
    file: TableFile, grids: list[Grid], chosen: list[Grid], search: SheetSearch
) -> Finding | None:
    """Returns a question on sheets that hold readings, and that the study's reading leaves out."""
    added = []
    with suppress(StudyError):  # the study may read a workbook for which nothing can be proposed
        added = [grid.sheet for grid in _chosen(file, grids, [], [], search) if grid not in chosen]
    if not added:
        return None
    message = (
        f"Do the sheets {quoted(added, 10)} of {file.name} belong to the study? They seem to hold "
        "readings, and are not used."
    )
    answers = {
        "No, leave them out": setting_line("data.sheet", [grid.sheet for grid in chosen]),
        "Yes, look at the file afresh": setting_line("data.tables", None),
    }
    return question("unused_cells", message, answers)


def _chosen(
    file: TableFile,
    grids: list[Grid],
    asked: list[str],
    tables: list[Rectangle],
    search: SheetSearch,
) -> list[Grid]:
    """Returns the sheets that the study names, or else those whose first rows hold readings."""
    by_name = {str(grid.sheet): grid for grid in grids}
    if len(grids) == 1 and not grids[0].sheet:
        return grids
    named = [name for name in asked if name in by_name] or [t.sheet for t in tables if t.sheet]
    for name in (name for name in named if name not in by_name):
        raise StudyError(
            f"data.tables: {file.name} has no sheet '{name}'. {did_you_mean(name, by_name)}"
        )
    if named or len(grids) == 1:
        return [by_name[name] for name in dict.fromkeys(named)] or grids
    firsts = [Sheet(file, grid, grid.head(FIRST_LOOK)) for grid in grids]
    if not (blocks := [block for sheet in firsts for block in search.blocks_of(sheet)]):
        raise StudyError(f"{file.name} is empty.")
    sheets = dict.fromkeys(found.block.sheet for found in search.among(blocks))
    if len(sheets) > 1 and not search.targets:
        raise StudyError(
            f"{file.name}: the sheets {quoted(sheet.grid.sheet for sheet in sheets)} all have the "
            f"columns asked for. Choose one with {search.section}.sheet."
        )
    return [sheet.grid for sheet in sheets]
