"""Carries what a study says of a file over to a later copy of that file."""

from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd

from redoxlab.analysis.row_changes import comparable
from redoxlab.project.data_edits import file_of
from redoxlab.project.open_table import OpenTable
from redoxlab.project.study_edits import Edits, differences
from redoxlab.project.yaml_text import load_yaml
from redoxlab.tables.files.grids import column_letters
from redoxlab.tables.layout.sheets import Span
from redoxlab.tables.reshaping.cell_uses import SheetUses
from redoxlab.tables.reshaping.corrections import find_cells

_NEIGHBOURS = 10  # rows on each side, which tell like rows apart


def renamed_headers(
    today: OpenTable, replaces: Collection[str], copy: Sequence[SheetUses]
) -> dict[str, str]:
    """Returns the new spelling of each header that changed in its place, as for another unit."""
    renamed, elsewhere = dict[str, str](), _headers_beside(today, replaces)
    for old, new in _twin_sheets(today, replaces, copy):
        for part in (part for part in old.parts if part.header):
            row = part.header[0]
            before = {n: old.sheet.text(row, n) for n in part.beside}
            after = {n: _text_at(new, row, n) for n in before}
            changed = {before[n]: after[n] for n in before if before[n] not in after.values()}
            if 2 * len(changed) <= len(before):  # or it is another table
                known = {*before.values(), ""}
                renamed |= {
                    a: b for a, b in changed.items() if a not in elsewhere and b not in known
                }
    return renamed


def header_edits(text: str, renamed: dict[str, str]) -> Edits:
    """Spells these headers anew in every setting."""
    settings = load_yaml(text)

    def respelt(value: Any) -> Any:
        if isinstance(value, dict):
            return {renamed.get(name, name): respelt(entry) for name, entry in value.items()}
        if isinstance(value, list):
            return list(map(respelt, value))
        return renamed.get(value, value) if isinstance(value, str) else value

    changed = respelt({name: value for name, value in settings.items() if name != "data"})
    meanings = (changed.get("columns") or {}).get("meanings") or {}
    for name in renamed.values():
        (meanings.get(name) or {}).pop("unit", None)  # the new header gives it
    return {key: value for key, _, value in differences(settings, settings | changed)}


def addresses_in_the_copy(
    today: OpenTable, replaces: Collection[str], copy: Sequence[SheetUses]
) -> dict[str, list[str]]:
    """Returns where the copy has each exclusion and correction. A changed row has no place."""
    data, sheets = today.study.data, [each.sheet for each in today.sheets if each.parts]
    addresses = [a for a in [*data.exclude, *data.corrections] if file_of(a, data) in replaces]
    twins = _twin_sheets(today, replaces, copy) if addresses else []
    copies = {old.sheet: _CopiedSheet(old, new) for old, new in twins}
    found: dict[str, list[str]] = {address: [] for address in addresses}
    for address in addresses if copies else []:
        sheet, span = find_cells(sheets, address, "data")
        if copied := copies.get(sheet):
            merged = [other for other in copies.values() if other.name == copied.name]
            found[address] = copied.addresses(span, [row for o in merged for row in o.before])
    return found


class _CopiedSheet:
    """Finds a sheet's cells in its copy by what they say, since rows and columns may have moved."""

    def __init__(self, old: SheetUses, new: SheetUses) -> None:
        self.name, self._after, typed = new.name, _typed(new), _typed(old)
        rows = (typed[row] for part in old.parts for row in part.header[-1:])
        header = next(rows, {})
        theirs = max(self._after, key=lambda row: len({*row.values()} & {*header.values()}))
        self._columns = list(range(old.uses.shape[1]))
        for column, text in header.items():
            if len(named := [n for n in theirs if theirs[n] == text]) == 1:
                self._columns[column] = named[0]
        self.before = [{self._columns[n]: text for n, text in row.items()} for row in typed]

    def addresses(self, span: Span, earlier: list[dict[int, str]]) -> list[str]:
        """Takes the rows of all the sheets that the copy replaces as `earlier`."""
        rows = [row for row in range(len(self.before))[span.slices[0]] if self.before[row]]
        columns = self._columns[span.slices[1]]
        is_whole = (span.left, span.right) == (0, None)
        found = [self._row_like(row, columns, earlier) for row in rows]
        if not is_whole and (found, columns) == (rows, list(range(span.left, columns[-1] + 1))):
            return [f"{self.name}!{span}"]  # an open end stays open
        letters = [""] if is_whole else list(map(column_letters, columns))
        return [f"{self.name}!{n}{row + 1}" for row in found if row is not None for n in letters]

    def _row_like(self, row: int, columns: list[int], earlier: list[dict[int, str]]) -> int | None:
        """Returns its place in the copy. Cells may have been added, but not in these columns."""

        def has(old: int, new: int) -> bool:
            is_there = 0 <= old < len(self.before) and 0 <= new < len(self._after)
            return is_there and self.before[old].items() <= self._after[new].items()

        def fit(new: int) -> tuple[int, int]:
            around = range(-_NEIGHBOURS, _NEIGHBOURS + 1)
            return sum(has(row + step, new + step) for step in around), -abs(new - row)

        alike = [new for new in range(len(self._after)) if has(row, new)]
        if len(alike) < earlier.count(self.before[row]):  # the one that was meant may be gone
            return None
        found = max(alike, key=fit)
        added = self._after[found].keys() - self.before[row].keys()
        return found if added.isdisjoint(columns) else None


def _typed(shown: SheetUses) -> list[dict[int, str]]:
    """Returns the cells of each row that hold anything, by their column."""
    cells = comparable(pd.DataFrame(shown.sheet.rows, dtype=object).fillna(""), None)
    return [{n: text for n, text in enumerate(row) if text} for row in cells.to_numpy()]


def _twin_sheets(
    today: OpenTable, replaces: Collection[str], copy: Sequence[SheetUses]
) -> list[tuple[SheetUses, SheetUses]]:
    """Pairs each sheet that is read with the copy's of its name or, failing that, of its place."""
    by_name, pairs = {each.sheet.grid.sheet: each for each in copy}, []
    for name in replaces:
        earlier = [each for each in today.sheets if each.sheet.file.name == name]
        for old, in_its_place in zip(earlier, [*copy, *[None] * len(earlier)], strict=False):
            if old.parts and (new := by_name.get(old.sheet.grid.sheet, in_its_place)):
                pairs.append((old, new))
    return pairs


def _headers_beside(today: OpenTable, files: Collection[str]) -> set[str]:
    """Returns the headers of the study's other files."""
    sheets = [each for each in today.sheets if each.sheet.file.name not in files]
    return {name for each in sheets for part in each.parts for name in part.names.values()}


def _text_at(shown: SheetUses, row: int, column: int) -> str:
    height, width = shown.uses.shape
    return shown.sheet.text(row, column) if row < height and column < width else ""
