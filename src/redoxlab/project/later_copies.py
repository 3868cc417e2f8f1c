"""What a study says of a file, carried over to a later copy of that file."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from redoxlab.project.data_edits import file_of
from redoxlab.project.open_table import OpenTable
from redoxlab.project.study_edits import Edits, differences
from redoxlab.project.yaml_text import load_yaml
from redoxlab.tables.reshaping.cell_uses import SheetUses
from redoxlab.tables.reshaping.corrections import find_cells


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


def addresses_that_hold(
    today: OpenTable, replaces: Collection[str], copy: Sequence[SheetUses]
) -> dict[str, str]:
    """Returns the new address of each exclusion or correction whose rows are as they were."""
    data, holding = today.study.data, dict[str, str]()
    sheets = [each.sheet for each in today.sheets if each.parts]
    twins = {old.sheet: new for old, new in _twin_sheets(today, replaces, copy)}
    for address in [*data.exclude, *data.corrections] if sheets else []:
        sheet, span = find_cells(sheets, address, "data")
        if file_of(address, data) in replaces and (new := twins.get(sheet)):
            rows = span.slices[0]
            before, after = (list(map(_filled, each.rows[rows])) for each in (sheet, new.sheet))
            # Cells may have been added to a row, but not within what the address names.
            is_kept = len(before) == len(after) and all(
                old.items() <= now.items() and (now.keys() - old.keys()).isdisjoint(columns)
                for old, now in zip(before, after, strict=False)
                for columns in [np.arange(new.uses.shape[1])[span.slices[1]]]
            )
            holding |= {address: f"{new.name}!{address.rpartition('!')[2]}"} if is_kept else {}
    return holding


def _filled(row: list[Any]) -> dict[int, Any]:
    return {column: cell for column, cell in enumerate(row) if cell != ""}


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
