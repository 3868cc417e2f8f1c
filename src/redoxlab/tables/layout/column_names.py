"""Reads the names and the units that header rows give to columns."""

from collections import Counter
from collections.abc import Collection

from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_columns, quoted
from redoxlab.schema.headers import read_header
from redoxlab.schema.inference.bookkeeping import UNNAMED
from redoxlab.schema.names import header_key
from redoxlab.tables.files.grids import column_letters
from redoxlab.tables.layout.sheets import EMPTY, GAP, NUMBER, Sheet
from redoxlab.tables.layout.wording import as_a_unit


def header_of(sheet: Sheet, rows: list[int], column: int) -> tuple[str, str]:
    """Returns the lowest name over a column, and any unit beneath it."""
    rows = [row for row in rows if sheet.kinds[row, column] not in (EMPTY, GAP)]
    # Under "Time | BDD | Pt", the row "pH | 3 | 7" has a name of its own.
    plain = [row for row in rows if NUMBER not in sheet.kinds[row]]
    if plain and read_header(sheet.text(plain[0], column)).is_an_axis:
        rows = plain
    texts = list(dict.fromkeys(sheet.text(row, column) for row in rows))
    unit = as_a_unit(texts[-1]) if texts[1:] else ""
    return next(reversed(texts[: -1 if unit else None]), ""), unit


def column_names(
    sheet: Sheet, header: list[int], rows: list[int], columns: list[int], expected: Collection[str]
) -> tuple[dict[int, str], dict[str, str], list[Finding]]:
    """Returns a distinct name for each column of an ordinary table, and the units under them."""
    keys = set(map(header_key, expected))

    def standing(row: int) -> tuple[int, int, int]:
        texts = {sheet.text(row, column) for column in columns} - {""}
        names = {text for text in texts if not as_a_unit(text)}
        return len(keys & set(map(header_key, texts))), len(names), row

    main = max(header, key=standing)
    lower = header[header.index(main) :]
    titles = {column: sheet.text(main, column) for column in columns}
    names, units = {}, {}
    for column, title in titles.items():
        name, units[column] = header_of(sheet, header, column)
        is_a_group = title == titles.get(column - 1) or "" in (title, titles.get(column + 1))
        is_a_group |= title == titles.get(column + 1)
        beneath = header_of(sheet, lower, column)[0]
        names[column] = (
            title if (title and not is_a_group) or header_key(title) in keys else beneath or name
        )
    is_used = (sheet.cells[rows][:, columns] != "").any(axis=0)
    names = {
        column: names[column] or f"{UNNAMED} {column_letters(column)})"
        for column, has_cells in zip(columns, is_used, strict=True)
        if has_cells or names[column]
    }
    names, findings = _told_apart(sheet, names, units, rows, keys)
    return names, {name: units[column] for column, name in names.items() if units[column]}, findings


def _told_apart(
    sheet: Sheet, names: dict[int, str], units: dict[int, str], rows: list[int], keys: set[str]
) -> tuple[dict[int, str], list[Finding]]:
    findings = []
    for name in [name for name, count in Counter(names.values()).items() if count > 1]:
        first, *others = columns = [column for column in names if names[column] == name]
        letters = ", ".join(map(column_letters, columns))
        where = f"he header '{name}' is repeated, in columns {letters}"
        if (sheet.cells[rows][:, others] == sheet.cells[rows][:, [first]]).all():
            names = {column: text for column, text in names.items() if column not in others}
            message = f"T{where}, over the same cells. One is used."
        elif len({units[column] for column in columns} - {""}) == len(columns):
            names |= {column: f"{name} ({units[column]})" for column in columns}
            continue
        elif header_key(name) in keys:
            ways = "Rename all but one or, if they are replicates, number them."
            raise StudyError(f"{sheet.file.name}: t{where}. {ways}")
        else:
            names |= {column: f"{name} (column {column_letters(column)})" for column in columns}
            message = f"T{where}. They are told apart as {quoted(names[n] for n in columns)}."
        findings.append(
            about_columns("repeated_header", message, *filter(None, map(names.get, columns)))
        )
    if clash := [name for name, count in Counter(names.values()).items() if count > 1]:
        raise StudyError(f"{sheet.file.name}: the header {quoted(clash)} is repeated. Rename one.")
    return names, findings
