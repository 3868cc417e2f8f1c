"""Turn a file into grids of cells: one for each sheet, or for each possible delimiter."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import PurePath

from bs4 import UnicodeDammit
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from redoxlab.errors import StudyError, suggest
from redoxlab.study import TableFormat
from redoxlab.tables.files import TableFile

Cell = str | float  # "" is an empty cell

_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_DELIMITERS = ",;\t|"
_FORMULA = re.compile(r"[=@]|[+-](?![\d.,]+([eE][+-]?\d+)?\s*%?$).")


@dataclass(frozen=True)
class Grid:
    rows: list[list[Cell]]  # from row 1 of the sheet
    sheet: str | None = None
    fault: str | None = None  # why reading stopped early


def read_grids(file: TableFile, form: TableFormat, section: str) -> list[Grid]:
    if PurePath(file.name).suffix.lower() in _WORKBOOKS:
        return _sheets(file, form.sheet, section)
    text = _decode(file, form.encoding, section)
    return [_delimited(text, delimiter) for delimiter in _DELIMITERS]


def guard_formula(text: str) -> str:
    """Mark text that a spreadsheet would run as a formula. Reading takes the mark off again."""
    return f"'{text}" if _FORMULA.match(text.lstrip()) else text


def _cell(value: object) -> Cell:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    text = str(value).strip()
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text


def _sheets(file: TableFile, wanted: str | None, section: str) -> list[Grid]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        names = book.sheet_names
        if wanted is not None and wanted not in names:
            hint = suggest(wanted, names)
            raise StudyError(f"{section}.sheet: {file.name} has no sheet '{wanted}'. {hint}")
        return [_sheet(book.get_sheet_by_name(name)) for name in ([wanted] if wanted else names)]
    except CalamineError as error:
        raise StudyError(f"{file.name} cannot be opened as a workbook: {error}.") from None


def _sheet(sheet: CalamineSheet) -> Grid:
    rows = [[_cell(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    return Grid(rows, sheet.name)


def _decode(file: TableFile, encoding: str | None, section: str) -> str:
    # This tries a byte-order mark and then each encoding in turn. A statistical detector such as
    # charset_normalizer takes UTF-8 with a few subscripts (Na₂SO₄) for Windows-1252.
    choices = [encoding.lower()] if encoding else ["utf-8", "cp1252"]
    text = UnicodeDammit(file.content, user_encodings=choices)
    if text.original_encoding not in (*choices, "utf-8", "utf-16le", "utf-16be"):
        raise StudyError(
            f"{file.name} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            f"Save it as CSV UTF-8 or xlsx, or set {section}.encoding."
        )
    return text.unicode_markup or ""


def _delimited(text: str, delimiter: str) -> Grid:
    # Without `strict`, one unclosed quote would swallow the rest of the file.
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: list[list[Cell]] = []
    try:
        for record in reader:
            rows.append([_cell(value) for value in record])
    except csv.Error as error:
        return Grid(rows, fault=f"row {len(rows) + 1} has a stray quotation mark ({error})")
    return Grid(rows)
