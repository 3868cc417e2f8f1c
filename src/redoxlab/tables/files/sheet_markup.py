"""Reads what python-calamine does not tell of a workbook.

That is which cells are shown as percentages or hidden, which are merged in an ods file, and how far
a sheet reaches: calamine fills the whole rectangle, so one stray cell in the far corner takes all
memory.
"""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from xml.etree import ElementTree

import xlrd

from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.files.size_limits import (
    MOST_CELLS,
    MOST_COLUMNS,
    MOST_ROWS,
    MOST_UNPACKED_BYTES,
    check_bytes,
    check_extent,
)

Position = tuple[int, int]  # row and column, from 0

XLS_SIGNATURE = xlrd.compdoc.SIGNATURE
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # in a number format: 0"%" only appends the sign
_FILLED_CELL = re.compile(
    rb'(<(?:\w+:)?c\b[^>]*?\br="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>)(?=[^<]|<[^/])'
)
_HIDDEN = re.compile(rb'<(?:\w+:)?(row|col)\b([^>]*\bhidden="(?:1|true)"[^>]*)>')
_STYLE = re.compile(rb'\bs="(\d+)"')
_BUILT_IN_PERCENTAGES = {"9": "0%", "10": "0.00%"}
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_CHUNK_BYTES = 2**24


class Markup:
    """Finds a workbook's percent formats, merged cells and hidden lines."""

    def percent_cells(self, sheet: str) -> Iterator[Position]:
        return iter([])

    def merges(self, sheet: str) -> list[tuple[Position, Position]]:
        return []

    def hidden(self, sheet: str) -> tuple[set[int], set[int]]:
        """Returns the hidden rows and columns. A filter hides its rows in the same way."""
        return set(), set()


def read_markup(file: TableFile) -> Markup:
    """Refuses a workbook that is too large to open."""
    if file.content.startswith(XLS_SIGNATURE):
        return _Xls(file)
    if not zipfile.is_zipfile(io.BytesIO(file.content)):
        return Markup()  # calamine will say what is wrong with it
    archive = zipfile.ZipFile(io.BytesIO(file.content))
    unpacked = sum(member.file_size for member in archive.infolist())
    check_bytes(unpacked, MOST_UNPACKED_BYTES, f"{file.name} unpacks to")
    return _Ods(file, archive) if "content.xml" in archive.namelist() else _Xlsx(file, archive)


def _is_percent(number_format: str) -> bool:
    return "%" in _LITERAL.sub("", number_format)


def _check_rectangle(rows: int, columns: int, file: TableFile) -> None:
    """Raises an error for a sheet that is too large to open.

    Short of that, a long log on another sheet does no harm.
    """
    if rows * columns > 2 * MOST_CELLS:
        check_extent(rows, columns, f"A sheet of {file.name}")


class _Xls(Markup):
    def __init__(self, file: TableFile) -> None:
        self._file = file

    @cached_property
    def _book(self) -> xlrd.Book:
        return xlrd.open_workbook(
            file_contents=self._file.content, formatting_info=True, logfile=io.StringIO()
        )

    def hidden(self, sheet: str) -> tuple[set[int], set[int]]:
        worksheet = self._book.sheet_by_name(sheet)
        rows, columns = worksheet.rowinfo_map.items(), worksheet.colinfo_map.items()
        return {n for n, row in rows if row.hidden}, {n for n, column in columns if column.hidden}

    def percent_cells(self, sheet: str) -> Iterator[Position]:
        book = self._book
        formats = [book.format_map.get(style.format_key) for style in book.xf_list]
        percent = [bool(found and _is_percent(found.format_str)) for found in formats]
        for row, cells in enumerate(book.sheet_by_name(sheet).get_rows()):
            yield from ((row, n) for n, cell in enumerate(cells) if percent[cell.xf_index])


class _Xlsx(Markup):
    def __init__(self, file: TableFile, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                rows = columns = 0
                for found in self._matches(_FILLED_CELL, name):
                    rows = max(rows, int(found[-1][2]))  # rows are stored in order
                    columns = max(columns, *map(_column_number, {cell[1] for cell in found}))
                    _check_rectangle(rows, columns, file)

    def percent_cells(self, sheet: str) -> Iterator[Position]:
        if not (styles := self._percent_styles()):
            return
        for found in self._matches(_FILLED_CELL, self._member(sheet)):
            for tag, letters, row in found:
                if int(next(iter(_STYLE.findall(tag)), 0)) in styles:
                    yield int(row) - 1, _column_number(letters) - 1

    def hidden(self, sheet: str) -> tuple[set[int], set[int]]:
        rows, columns = set[int](), set[int]()
        for found in self._matches(_HIDDEN, self._member(sheet)):
            for tag, attributes in found:
                numbers = {k: int(v) for k, v in re.findall(rb'\b(r|min|max)="(\d+)"', attributes)}
                if tag == b"col":
                    columns.update(range(numbers[b"min"] - 1, numbers[b"max"]))
                elif b"r" in numbers:
                    rows.add(numbers[b"r"] - 1)
        return rows, columns

    def _member(self, sheet: str) -> str:
        (link,) = [
            s for s in self._part("xl/workbook.xml", "sheets/{*}sheet") if s.get("name") == sheet
        ]
        identity = next(value for key, value in link.items() if key.endswith("}id"))
        links = self._part("xl/_rels/workbook.xml.rels", "Relationship")
        target = next(other.get("Target", "") for other in links if other.get("Id") == identity)
        return posixpath.join("/xl", target).lstrip("/")

    def _percent_styles(self) -> set[int]:
        formats = _BUILT_IN_PERCENTAGES | {
            element.get("numFmtId", ""): element.get("formatCode", "")
            for element in self._part("xl/styles.xml", "numFmts/{*}numFmt")
        }
        styles = enumerate(self._part("xl/styles.xml", "cellXfs/{*}xf"))
        return {n for n, style in styles if _is_percent(formats.get(style.get("numFmtId", ""), ""))}

    def _part(self, name: str, path: str) -> list[ElementTree.Element]:
        if name not in self._archive.namelist():
            return []
        return ElementTree.fromstring(self._archive.read(name)).findall(f"{{*}}{path}")

    def _matches(self, pattern: re.Pattern[bytes], name: str) -> Iterator[list[tuple[bytes, ...]]]:
        """Yields the pattern's groups, in batches. A few may come twice."""
        tail = b""
        with self._archive.open(name) as member:
            while chunk := member.read(_CHUNK_BYTES):
                if found := pattern.findall(tail + chunk):
                    yield found
                tail = chunk[-200:]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


class _Ods(Markup):
    def __init__(self, file: TableFile, archive: zipfile.ZipFile) -> None:
        self._file = file
        self._percent: dict[str, list[tuple[range, range]]] = defaultdict(list)
        self._merges: dict[str, list[tuple[Position, Position]]] = defaultdict(list)
        self._hidden: dict[str, tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
        sheet, row, column, self._width = "", 0, 0, 0
        with archive.open("content.xml") as content:
            for event, element in ElementTree.iterparse(content, ("start", "end")):
                if (event, element.tag) == ("start", f"{_TABLE}table"):
                    sheet, row, column, self._width = element.get(f"{_TABLE}name", ""), 0, 0, 0
                elif (event, element.tag) == ("end", f"{_TABLE}table-column"):
                    columns = range(column, column + _count(element, "columns-repeated"))
                    self._hidden[sheet][1].update(
                        columns[:MOST_COLUMNS] if _is_hidden(element) else ()
                    )
                    column = columns.stop
                elif (event, element.tag) == ("end", f"{_TABLE}table-row"):
                    rows = range(row, row + _count(element, "rows-repeated"))
                    self._note_row(sheet, rows, element)
                    self._hidden[sheet][0].update(rows[:MOST_ROWS] if _is_hidden(element) else ())
                    row = rows.stop
                    element.clear()

    def _note_row(self, sheet: str, rows: range, element: ElementTree.Element) -> None:
        columns = range(0)
        for cell in element:
            columns = range(columns.stop, columns.stop + _count(cell, "columns-repeated"))
            if (kind := cell.get(_VALUE_TYPE)) is None:
                continue
            self._width = max(self._width, columns.stop)
            _check_rectangle(rows.stop, self._width, self._file)
            if kind == "percentage":
                self._percent[sheet].append((rows, columns))
            down, across = (_count(cell, f"{way}-spanned") - 1 for way in ("rows", "columns"))
            if down or across:
                corners = (rows.start, columns.start), (rows.start + down, columns.start + across)
                self._merges[sheet].append(corners)

    def percent_cells(self, sheet: str) -> Iterator[Position]:
        return ((r, c) for rows, columns in self._percent[sheet] for r in rows for c in columns)

    def merges(self, sheet: str) -> list[tuple[Position, Position]]:
        return self._merges[sheet]

    def hidden(self, sheet: str) -> tuple[set[int], set[int]]:
        return self._hidden[sheet]


def _is_hidden(element: ElementTree.Element) -> bool:
    return element.get(f"{_TABLE}visibility") in ("collapse", "filter")


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
