"""Find the table in a file. Cells stay as they were typed; `cleaning` gives them types."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_columns, about_rows, quoted, setting_line
from redoxlab.schema.columns import Role
from redoxlab.schema.inference.bookkeeping import UNNAMED
from redoxlab.schema.names import header_key
from redoxlab.schema.wide_headers import is_an_axis
from redoxlab.study import PhysicalRoles, TableFormat, Target
from redoxlab.tables.cells.numbers import cell_text, is_a_word, possible_values
from redoxlab.tables.files.frames import FrameTable
from redoxlab.tables.files.grids import Cell, Grid, Rows, column_letters, filled
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.files.text_files import text_grids
from redoxlab.tables.files.workbooks import is_a_workbook, sheet_grids
from redoxlab.tables.layout.body import find_body, set_aside
from redoxlab.tables.layout.header_row import find_header, widest_titles
from redoxlab.tables.layout.origins import Origins
from redoxlab.tables.layout.wide_heading import (
    in_one_row,
    on_its_side,
    wide_row,
    with_names_from_above,
)


@dataclass(frozen=True)
class Reshaping:
    """How the long table came from the user's sheets. By default it is one sheet, as it stands."""

    origins: Origins = field(default_factory=Origins)
    roles: dict[str, Role] = field(default_factory=dict)  # that the layout leaves no doubt of
    targets: dict[str, str] = field(default_factory=dict)  # by the study's name, where it differs
    labels: list[str] = field(default_factory=list)  # columns of names, though some are numbers
    also: list[str] = field(default_factory=list)  # targets that the study's own imply
    worked_out: list[str] = field(default_factory=list)  # columns that the user does not fill in
    by_roles: PhysicalRoles | None = None  # under which a target was worked out
    sheet_headers: list[str] = field(default_factory=list)  # of a sheet with a row for each run

    def as_read(self, targets: dict[str, Target]) -> dict[str, Target]:
        """The study's targets, under the long table's names."""
        own = {self.targets.get(key, key): target for key, target in targets.items()}
        return own | dict.fromkeys(self.also, Target())


@dataclass(frozen=True)
class RawTable:
    frame: pd.DataFrame  # cells as typed, indexed by the row number that a spreadsheet shows
    units: dict[str, str]  # from a row of units under the header
    aside: list[str]  # columns of another table, to the right
    findings: list[Finding]
    file_name: str
    sha256: str
    sheet: str | None
    reshaping: Reshaping = field(default_factory=Reshaping)


@dataclass(frozen=True)
class Sheet:
    table: RawTable
    positions: dict[str, int]  # of its columns
    above: dict[int, list[Cell]]  # the rows above its header, by their number


def read_table(
    file: TableFile, form: TableFormat, expected: Collection[str], section: str = "data"
) -> RawTable:
    """Read the table whose header row holds most of the `expected` column names."""
    return read_sheet(file, form, expected, section).table


def read_sheet(
    file: TableFile,
    form: TableFormat,
    expected: Collection[str],
    section: str = "data",
    may_be_empty: bool = False,
    spread: Collection[str] = (),
) -> Sheet:
    """Those of `expected` that are `spread` may stand in several columns, under other headers."""
    if isinstance(file, FrameTable):
        grids: list[Grid] = [file]
    elif is_a_workbook(file):
        grids = sheet_grids(file, form.sheet, section)
    else:
        grids = text_grids(file, form.encoding, section)
    header = find_header(file, grids, expected, section)
    everything = header.grid.rows()
    first, last, titles = _heading(everything, header.position, spread)
    below = everything[last + 1 :]
    advice = (
        f"{file.name} is not UTF-8, so it was read as Windows-1252. If its headers or labels look "
        f"garbled, save it as CSV UTF-8 or xlsx, or set {section}.encoding: gbk for Chinese, "
        "shift_jis for Japanese, cp1250 for Central European or cp1251 for Cyrillic text."
    )
    accented = [str(title) for title in titles if not str(title).isascii()]
    is_lost = not header.matches and not (spread and wide_row(everything) is not None)
    if header.grid.is_windows_text and accented and is_lost and expected:
        raise StudyError(f"No header is {quoted(expected)}; they read {quoted(accented)}. {advice}")
    rows = {n: row for n, row in enumerate(below, last + 2) if filled(row)}
    titles = widest_titles(file, titles, rows, last + 1)
    for number, row in rows.items():
        extra = row[len(titles) :]
        # Lines of next_experiments.csv bring cells of their own, among them in_domain.
        has_numbers = filled(extra) and any(possible_values(cell_text(cell)) for cell in row)
        if has_numbers and not {"True", "False"} & set(extra):
            raise StudyError(
                f"{file.name}: row {number} has more cells than the header. "
                "A comma inside a number or a label needs quotation marks around the cell."
            )
    titles += [""] * (max(map(len, rows.values()), default=0) - len(titles))
    padded = [row[: len(titles)] + [""] * (len(titles) - len(row)) for row in rows.values()]
    frame = pd.DataFrame(padded, pd.Index(rows, int, name="row"), range(len(titles)), dtype=object)
    body = find_body(frame, titles, file.name)
    frame, titles, units, findings = body.frame, body.titles, body.units, body.findings
    above = {n: row for n, row in enumerate(everything[:first], 1) if filled(row)}
    findings += about_rows("above_header", "Rows above the header were skipped.", above)
    if frame.empty and not may_be_empty:
        raise StudyError(f"{file.name} has no rows below its header.")
    used = [n for n, title in enumerate(titles) if title != "" or (frame[n] != "").any()]
    names, renamed = _names(file, {n: titles[n] for n in used}, units, frame, expected)
    findings += [Finding("encoding", advice)] * header.grid.is_windows_text
    findings += _hidden(header.grid, frame.index, names)
    table = RawTable(
        frame[list(names)].set_axis(list(names.values()), axis=1),
        {names[position]: unit for position, unit in units.items() if position in names},
        [names[n] for n in set_aside(frame, used) if n in names],
        findings + renamed,
        file.name,
        file.sha256,
        header.grid.sheet,
    )
    return Sheet(table, {name: position for position, name in names.items()}, above)


def _heading(rows: Rows, found: int, spread: Collection[str]) -> tuple[int, int, list[Cell]]:
    """Its first row, its last, and a title for each column."""
    if not spread:
        return found, found, rows[found]
    keys = [header_key(cell_text(cell)) for cell in rows[found]]
    # An appended batch has the target's name in its rows, among numbers.
    is_plain = sum(map(is_a_word, rows[found])) > max(1, filled(rows[found]) / 2)
    is_plain &= any(header_key(name) in keys for name in spread)
    wide = None if is_plain else wide_row(rows)
    position = found if wide is None else wide
    titles = rows[position]
    if wide is not None:
        titles = on_its_side(rows, position) or with_names_from_above(rows, position)
    for first in (position, position - 1) if titles == rows[position] else ():
        if 0 <= first < len(rows) - 2 and (joined := in_one_row(rows[first], rows[first + 1])):
            return first, first + 1, joined
    return position, position, titles


def _hidden(grid: Grid, rows: pd.Index, names: dict[int, str]) -> list[Finding]:
    hidden_rows, hidden_columns = grid.out_of_sight()
    message = (
        "These rows are hidden or filtered out in the sheet, and are used like any others. If they "
        "should not count, delete them in a copy."
    )
    findings = about_rows("hidden", message, (row for row in rows if row - 1 in hidden_rows))
    if columns := [name for position, name in names.items() if position in hidden_columns]:
        message = (
            f"These columns are hidden in the sheet, and are read like any others: "
            f"{quoted(columns, 20)}. columns.ignore leaves a column out."
        )
        line = setting_line("columns.ignore", columns)
        findings.append(about_columns("hidden", message, *columns, setting=line))
    return findings


def _names(
    file: TableFile,
    titles: dict[int, Cell],
    units: dict[int, str],
    frame: pd.DataFrame,
    expected: Collection[str],
) -> tuple[dict[int, str], list[Finding]]:
    """A distinct name for each column that says something of its own."""
    texts = {n: " ".join(cell_text(title).splitlines()) for n, title in titles.items()}
    names = {n: text or f"{UNNAMED} {column_letters(n)})" for n, text in texts.items()}
    findings = []
    for name in [name for name, count in Counter(names.values()).items() if count > 1]:
        first, *others = positions = [n for n in names if names[n] == name]
        letters = ", ".join(map(column_letters, positions))
        where = f"The header '{name}' is repeated, in columns {letters}"
        if all(frame[n].equals(frame[first]) for n in others):
            names = {n: text for n, text in names.items() if n not in others}
            findings.append(
                about_columns(
                    "repeated_header", f"{where}, over the same cells. One is used.", name
                )
            )
        elif len({units.get(n) for n in positions} - {None}) == len(positions):
            names |= {n: f"{name} ({units[n]})" for n in positions}
        elif header_key(name) in map(header_key, expected) and not is_an_axis(name):
            ways = " or, if they are replicates, number them"
            raise StudyError(
                f"{file.name}: {where[0].lower()}{where[1:]}. Rename all but one{ways}."
            )
        else:
            names |= {n: f"{name} (column {column_letters(n)})" for n in positions}
            message = f"{where}. They are told apart as {quoted(names[n] for n in positions)}."
            findings.append(about_columns("repeated_header", message, *map(names.get, positions)))
    if clash := [name for name, count in Counter(names.values()).items() if count > 1]:
        raise StudyError(f"{file.name}: the header {quoted(clash)} is repeated. Rename one.")
    return names, findings
