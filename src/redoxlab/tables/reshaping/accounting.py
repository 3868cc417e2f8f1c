"""Accounts for every filled cell: it is a reading, a condition or a header, or shown as unused."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from redoxlab.findings import (
    Finding,
    about_columns,
    about_rows,
    listed,
    question,
    quoted,
    setting_line,
)
from redoxlab.schema.headers import read_header
from redoxlab.schema.words import cell_says
from redoxlab.tables.layout.added_columns import added_earlier
from redoxlab.tables.layout.blocks import Block
from redoxlab.tables.layout.captions import read_caption, words_sought
from redoxlab.tables.layout.sheets import EMPTY, NUMBER, WORD, Sheet, Span, column_number
from redoxlab.tables.layout.wording import as_a_unit
from redoxlab.tables.reshaping.matching import NAMED, match_of
from redoxlab.tables.reshaping.part import Part

_RANGES_NAMED = 6


def account_for(
    sheet: Sheet,
    blocks: Sequence[Block],
    parts: Sequence[Part],
    targets: Collection[str],
    is_written: bool,
) -> list[Finding]:
    """Returns a note on the cells that are plainly no readings, and a question on any others."""
    used = sheet.excluded.copy()
    for part in parts:
        labels = [*part.beside, *map(column_number, part.table.only)]
        rows = [*part.rows, *(row - 1 for row in part.table.above)]
        used[np.ix_(rows, part.columns + labels)] = True
    results = [*targets, *(part.holds for part in parts if part.holds)]
    doubtful, plain = [span for part in parts for span in _unused_headers(part)], list[Span]()
    for block in blocks:
        used[:, _from_a_run_sheet(block, parts, results)] = True
        place = np.ix_(block.rows + block.footer, block.columns)
        if (spare := ~used[place] & (sheet.kinds[place] == NUMBER)).any():
            is_known = _are_explained(block, results, bool(used[place].any()))
            doubtful += _around(spare & ~is_known, block)
            plain += _around(spare & is_known, block)
    findings = _hidden(sheet, parts)
    if not any(part.table.all for part in parts):
        top = min((row for part in parts for row in [*part.header, *part.rows[:1]]), default=0)
        above = np.flatnonzero((sheet.kinds[:top] != EMPTY).any(axis=1)) + 1
        findings += about_rows("above_header", "Rows above the header give no condition.", above)
    if plain:
        where = listed((sheet.address(str(span)) for span in plain), _RANGES_NAMED)
        message = (
            f"These cells hold statistics, fits or other quantities, and are not used: {where}."
        )
        findings.append(Finding("other_table", message))
    return findings + [_question(sheet, doubtful, is_written)] * bool(doubtful)


def _from_a_run_sheet(block: Block, parts: Sequence[Part], results: Collection[str]) -> list[int]:
    """Returns the columns that came with our next experiments, and the time that they are for."""
    if not (block.header and any(part.holds for part in parts)):
        return []
    columns = {block.sheet.text(block.header[-1], column): column for column in block.columns}
    cells = block.sheet.cells[np.ix_(block.rows, list(columns.values()))]
    added = added_earlier(pd.DataFrame(cells, columns=list(columns)), results)
    along = [name for part in parts for name in part.above if added and name in columns]
    return [columns[name] for name in added + along]


def _question(sheet: Sheet, spans: list[Span], is_written: bool) -> Finding:
    ranges = [sheet.address(str(span)) for span in spans]
    message = (
        f"Are the cells {listed(ranges, _RANGES_NAMED)} of {sheet.file.name} part of the "
        "experiments? They are not used. To use them, give their range under data.tables."
    )
    answers = {"No, leave them out": setting_line("data.exclude", ranges)}
    if is_written:
        answers["Yes, look at the file afresh"] = setting_line("data.tables", None)
    return question("unused_cells", message, answers)


def _around(cells: np.ndarray, block: Block) -> list[Span]:
    """Returns ranges that hold these cells of a block, and no row or column that has none."""
    rows = np.array(block.rows + block.footer)[cells.any(axis=1)]
    columns = np.array(block.columns)[cells.any(axis=0)]
    down, across = (np.split(n, np.flatnonzero(np.diff(n) > 1) + 1) for n in (rows, columns))
    return [Span(r[0], c[0], r[-1], c[-1]) for r in down for c in across if len(r)]


def _are_explained(block: Block, results: Collection[str], is_read: bool) -> np.ndarray:
    """Tells for each cell whether a caption names it as a statistic, or as another quantity.

    A setting's name explains a column only along an axis, where it was logged. Elsewhere it may
    give the conditions of the readings.
    """
    sheet, sought, rows = block.sheet, words_sought(results), block.rows + block.footer

    def is_another(text: str, may_be_set: bool = False) -> bool:
        caption = read_caption(text, sought)
        quantity = caption.measurand if may_be_set else caption.quantity
        return bool(quantity.words) and all(match_of(quantity, name) != NAMED for name in results)

    def explains(text: str, may_be_set: bool) -> bool:
        is_a_statistic = read_caption(text.removesuffix("s"), sought).statistic
        is_derived = cell_says(text) == "summary" or read_header(text).says_only("fit", "symbol")
        return bool(is_a_statistic or is_derived or is_another(text, may_be_set))

    headers = [[sheet.text(row, column) for row in block.header] for column in block.columns]
    is_titled = any(explains(text, read_caption(text).setting == text) for text in block.titles)
    if not is_read and (is_titled or any(is_another(text) for texts in headers for text in texts)):
        return np.ones((len(rows), len(block.columns)), bool)
    is_logged = not is_read and any(read_header(text).is_an_axis for text in headers[0])
    by_column = [any(explains(text, is_logged) for text in texts) for texts in headers]
    words = (
        sheet.cells[row, block.columns][sheet.kinds[row, block.columns] == WORD] for row in rows
    )
    return np.logical_or.outer(
        [any(explains(text, True) for text in texts[:3]) for texts in words], by_column
    )


def _unused_headers(part: Part) -> list[Span]:
    """Returns the header rows that tell the readings apart, and give them no condition."""
    sheet, sought, spans = part.sheet, words_sought([part.holds or ""]), []
    for row in (row for row in part.header if part.holds and row + 1 not in part.table.above):
        texts = filter(
            None, (sheet.text(row, n) for n in part.columns if not sheet.excluded[row, n])
        )
        captions = [read_caption(text, sought) for text in texts if not as_a_unit(text)]
        if len({(caption.label, caption.statements, caption.mark) for caption in captions}) > 1:
            spans.append(Span(row, part.columns[0], row, part.columns[-1]))
    return spans


def _hidden(sheet: Sheet, parts: Sequence[Part]) -> list[Finding]:
    hidden_rows, hidden_columns = sheet.grid.out_of_sight()
    read = hidden_rows.intersection(row for part in parts for row in part.rows)
    rows = [row + 1 for row in sorted(read) if not sheet.excluded[row].all()]
    message = (
        "These rows are hidden or filtered out in the sheet, and are used like any others. "
        "data.exclude leaves a row out."
    )
    line = setting_line("data.exclude", [sheet.address(str(row)) for row in rows])
    findings = about_rows("hidden", message, rows, setting=line)
    if columns := [name for part in parts for n, name in part.names.items() if n in hidden_columns]:
        message = (
            f"These columns are hidden in the sheet, and are read like any others: "
            f"{quoted(columns, 20)}. columns.ignore leaves a column out."
        )
        line = setting_line("columns.ignore", columns)
        findings.append(about_columns("hidden", message, *columns, setting=line))
    return findings
