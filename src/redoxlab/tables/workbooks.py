"""xlsx, xls and ods: a grid for each sheet, with its cells as the spreadsheet shows them."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from redoxlab.errors import StudyError, suggest
from redoxlab.tables.files import TableFile
from redoxlab.tables.grids import Grid, Rows, as_cell, filled
from redoxlab.tables.sheet_markup import Markup, read_markup
from redoxlab.tables.size_limits import check_extent

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}


def sheet_grids(file: TableFile, wanted: str | None, section: str) -> list[Grid]:
    with _opening(file):
        markup = read_markup(file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is not None and wanted not in names:
        hint = suggest(wanted, names)
        raise StudyError(f"{section}.sheet: {file.name} has no sheet '{wanted}'. {hint}")
    return [_Sheet(file, book, markup, name) for name in ([wanted] if wanted else names)]


@contextmanager
def _opening(file: TableFile) -> Iterator[None]:
    try:
        yield
    except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError) as error:
        raise StudyError(f"{file.name} cannot be opened as a workbook: {error}.") from None


@dataclass
class _Sheet:
    file: TableFile
    book: CalamineWorkbook
    markup: Markup
    sheet: str | None

    def head(self, count: int) -> Rows:
        return self._read(count)

    def rows(self) -> Rows:
        return self._read(None)

    def _read(self, count: int | None) -> Rows:
        name = str(self.sheet)
        with _opening(self.file):
            sheet = self.book.get_sheet_by_name(name)
        if count is None and sheet.end:
            check_extent(
                sheet.end[0] + 1, sheet.end[1] + 1, f"The sheet '{name}' of {self.file.name}"
            )
        rows = [[as_cell(v) for v in row] for row in sheet.to_python(False, count)]
        for row, column in self.markup.percent_cells(name) if count is None else []:
            if (
                row < len(rows)
                and column < len(rows[row])
                and isinstance(v := rows[row][column], float)
            ):
                rows[row][column] = float(f"{100 * v:.15g}")
        for (top, left), (bottom, right) in sheet.merged_cell_ranges or self.markup.merges(name):
            if top < len(rows) and left < len(rows[top]):
                # Alone in its row, a cell that spans columns is a title or a footnote.
                end = right + 1 if filled(rows[top]) > 1 else left + 1
                for cells in rows[top : bottom + 1]:
                    cells[left:end] = [rows[top][left]] * len(cells[left:end])
        return rows
