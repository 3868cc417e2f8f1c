"""Writes small workbooks in each format. A cell may be a `Percent`."""

import io

import openpyxl
import xlwt
from odf import opendocument, table, text


class Percent(float):
    """Marks a fraction that is shown as a percentage."""


def xlsx(sheets, merges=()):
    """Returns the bytes of an xlsx workbook.

    `merges` are (top, left, bottom, right), from 0, on the last sheet or by a sheet's name.
    """
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for r, row in enumerate(rows, 1):
            for c, value in enumerate(row, 1):
                cell = sheet.cell(r, c, value)
                cell.number_format = "0.0%" if isinstance(value, Percent) else "General"
    for title, ranges in (merges if isinstance(merges, dict) else {name: merges}).items():
        for top, left, bottom, right in ranges:
            book[title].merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    return saved(book.save)


def xls(sheets, merges=()):
    book, percent = xlwt.Workbook(), xlwt.easyxf(num_format_str="0.0%")
    for name, rows in sheets.items():
        sheet = book.add_sheet(name, cell_overwrite_ok=True)
        for r, row in enumerate(rows):
            for c, value in enumerate(row):
                sheet.write(r, c, value, *[percent] * isinstance(value, Percent))
    for top, left, bottom, right in merges:
        sheet.merge(top, bottom, left, right)
    return saved(book.save)


def ods(sheets, merges=()):
    book = opendocument.OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        sheet, cells = table.Table(name=name), {}
        book.spreadsheet.addElement(sheet)
        for r, row in enumerate(rows):
            sheet.addElement(line := table.TableRow())
            for c, value in enumerate(row or [None]):
                line.addElement(cells.setdefault((r, c), ods_cell(value)))
    for top, left, bottom, right in merges:
        cells[top, left].setAttribute("numberrowsspanned", bottom - top + 1)
        cells[top, left].setAttribute("numbercolumnsspanned", right - left + 1)
    return saved(book.write)


def ods_cell(value):
    if value is None:
        return table.TableCell()
    if isinstance(value, str):
        cell = table.TableCell(valuetype="string")
        cell.addElement(text.P(text=value))
        return cell
    return table.TableCell(
        valuetype="percentage" if isinstance(value, Percent) else "float", value=value
    )


def saved(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


BOOKS = {"xlsx": xlsx, "xls": xls, "ods": ods}
