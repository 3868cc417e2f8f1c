"""Reads xlsx, xls and ods, as a grid for each sheet with the cells as a spreadsheet shows them."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from redoxlab.errors import StudyError
from redoxlab.tables.files.grids import Grid, Rows, as_cell, column_letters, filled
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.files.sheet_markup import XLS_SIGNATURE, Markup, read_markup
from redoxlab.tables.files.size_limits import check_extent

_FEWEST_PERCENTAGES = 3


def is_a_workbook(file: TableFile) -> bool:
    """Tells whether a file is a workbook.

    The name ".xls" is no proof, since instruments give it to text.
    """
    named = PurePath(file.name).suffix.lower() in (".xlsx", ".xlsm", ".ods")
    return named or file.content.startswith((b"PK\x03\x04", XLS_SIGNATURE))


def sheet_grids(file: TableFile) -> list[Grid]:
    with _opening(file):
        markup = read_markup(file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    shown = {s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible}
    return [_WorkbookSheet(file, book, markup, name, name not in shown) for name in names]


@contextmanager
def _opening(file: TableFile) -> Iterator[None]:
    try:
        yield
    except StudyError:
        raise
    except Exception as error:  # a damaged file fails in many ways, in each of three libraries
        raise StudyError(f"{file.name} cannot be opened as a workbook: {error}.") from None


@dataclass
class _WorkbookSheet:
    file: TableFile
    book: CalamineWorkbook
    markup: Markup
    sheet: str | None
    hidden: bool
    is_windows_text: bool = False

    def head(self, count: int) -> Rows:
        return self._read(count)

    def rows(self) -> Rows:
        return self._read(None)

    def out_of_sight(self) -> tuple[set[int], set[int]]:
        with _opening(self.file):
            return self.markup.hidden(str(self.sheet))

    def _read(self, count: int | None) -> Rows:
        name = str(self.sheet)
        with _opening(self.file):
            sheet = self.book.get_sheet_by_name(name)
        if count is None and sheet.end:
            check_extent(
                sheet.end[0] + 1, sheet.end[1] + 1, f"The sheet '{name}' of {self.file.name}"
            )
        try:
            rows = [[as_cell(v) for v in row] for row in sheet.to_python(False, count)]
        except BaseException as error:  # calamine overflows, or panics beyond any Exception
            if type(error).__name__ not in ("OverflowError", "PanicException"):
                raise
            raise StudyError(
                f"The sheet '{name}' of {self.file.name} has a cell that is formatted as a time, "
                "and is far too large for one. Correct it, or format it as a number."
            ) from None
        if count is None:
            with _opening(self.file):
                self._show_percentages(rows, set(self.markup.percent_cells(name)))
        for (top, left), (bottom, right) in sheet.merged_cell_ranges or self.markup.merges(name):
            if top < len(rows) and left < len(rows[top]):
                # Alone in its row, a cell that spans columns is a title or a footnote.
                end = right + 1 if filled(rows[top]) > 1 else left + 1
                for cells in rows[top : bottom + 1]:
                    cells[left:end] = [rows[top][left]] * len(cells[left:end])
        return rows

    def _show_percentages(self, rows: Rows, cells: set[tuple[int, int]]) -> None:
        for column in sorted({column for _, column in cells}):
            numbers = {
                n: v
                for n, row in enumerate(rows)
                for v in row[column : column + 1]
                if isinstance(v, float)
            }
            shown = [n for n in numbers if (n, column) in cells]
            for number, value in numbers.items():
                if (number, column) in cells:
                    rows[number][column] = float(f"{100 * value:.15g}")
                elif 0 < value <= 1 and len(shown) >= _FEWEST_PERCENTAGES:
                    raise StudyError(
                        f"{self.file.name}: cell {column_letters(column)}{number + 1} could be "
                        f"{value:g} % or {100 * value:g} %. Format it as a percentage, as the "
                        "rest of its column is."
                    )
