"""Excludes or corrects the cells that the study names. The user's file is never changed."""

from collections.abc import Sequence

from redoxlab.errors import StudyError
from redoxlab.findings import Finding, listed
from redoxlab.study import Data
from redoxlab.tables.cells.numbers import cell_text
from redoxlab.tables.files.grids import as_cell
from redoxlab.tables.layout.sheets import Sheet, Span


def apply_changes(sheets: Sequence[Sheet], data: Data) -> list[Finding]:
    """Changes the sheets as the study says, and returns a finding for each change."""
    findings, left_out = [], []
    for address, value in data.corrections.items():
        sheet, span = find_cells(sheets, address, "data.corrections")
        if (span.top, span.left) != (span.bottom, span.right):
            raise StudyError(f"data.corrections: '{address}' must be one cell, such as D12.")
        before = sheet.text(span.top, span.left)
        sheet.correct(span.top, span.left, as_cell(value))
        message = f"Cell {address} says '{before}', and is read as '{cell_text(value)}'"
        findings.append(Finding("corrected", f"{message} (data.corrections)."))
    for address in data.exclude:
        sheet, span = find_cells(sheets, address, "data.exclude")
        sheet.excluded[span.slices] = True
        texts = [cell_text(cell) for cell in sheet.cells[span.slices].ravel()[:50] if cell != ""]
        left_out.append(f"{'row ' * address.isdecimal()}{address} ({listed(texts, 6)})")
    message = f"These are left out (data.exclude): {'; '.join(left_out)}."
    return findings + [Finding("excluded", message)] * bool(left_out)


def find_cells(sheets: Sequence[Sheet], address: str, setting: str) -> tuple[Sheet, Span]:
    """Reads an address such as C9, Sheet2!C9 or, for a further file, lab.xlsx!Sheet2!C9."""
    place, _, cells = address.rpartition("!")
    place = place.strip("'")
    names = {s: ("", s.file.name, s.grid.sheet, f"{s.file.name}!{s.grid.sheet}") for s in sheets}
    named = [sheet for sheet in sheets if place in names[sheet]]
    named = [sheet for sheet in named if sheet.file is named[0].file]
    if len(named) != 1:
        choices = listed(f"'{sheet.address(cells)}'" for sheet in sheets)
        raise StudyError(f"{setting}: which sheet is '{address}' on? Write one of {choices}.")
    span, (height, width) = Span.of(cells, setting), named[0].cells.shape
    if span.top >= height or span.left >= width:
        raise StudyError(f"{setting}: {named[0].title} ends before {cells}.")
    return named[0], span
