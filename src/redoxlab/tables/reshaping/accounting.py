"""Account for every filled cell of a sheet: a reading, a condition, a header, or shown as unused."""

from collections.abc import Collection, Sequence

import numpy as np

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
from redoxlab.tables.layout.blocks import Block
from redoxlab.tables.layout.captions import as_a_unit, quantity_in, read_caption, words_sought
from redoxlab.tables.layout.sheets import EMPTY, NUMBER, WORD, Sheet, Span, column_number
from redoxlab.tables.reshaping.carrying_out import Part
from redoxlab.tables.reshaping.readings import NAMED, match_of


def account_for(
    sheet: Sheet,
    blocks: Sequence[Block],
    parts: Sequence[Part],
    results: Collection[str],
    is_written: bool,
) -> list[Finding]:
    """Returns a note on the cells that are plainly no readings, and a question on any others."""
    used = sheet.excluded.copy()
    for part in parts:
        labels = list(map(column_number, [*part.table.beside, *part.table.only]))
        rows = [*part.rows, *(row - 1 for row in part.table.above)]
        used[np.ix_(rows, [*part.columns, *labels])] = True
    spare, doubtful, plain = ~used & (sheet.kinds == NUMBER), list[Span](), list[Span]()
    for block in blocks:
        rows, is_read = block.rows + block.footer, used[np.ix_(block.rows, block.columns)].any()
        is_spare = spare[np.ix_(rows, block.columns)]
        if is_spare.any():
            unknown = is_spare & ~_are_explained(block, rows, results, bool(is_read))
            doubtful += _around(unknown, rows, block.columns)
            plain += _around(is_spare & ~unknown, rows, block.columns)
    doubtful += [span for part in parts for span in _unused_headers(part, sheet)]
    findings = _hidden(sheet, parts)
    top = min((row for part in parts for row in [*part.header, *part.rows[:1]]), default=0)
    above = np.flatnonzero((sheet.kinds[:top] != EMPTY).any(axis=1)) + 1
    if not any(part.table.all for part in parts):
        findings += about_rows("above_header", "Rows above the header give no condition.", above)
    if plain:
        where = listed(map(sheet.address, map(str, plain)), 6)
        message = (
            f"These cells hold statistics, fits or other quantities, and are not used: {where}."
        )
        findings.append(Finding("other_table", message))
    if doubtful:
        ranges = [sheet.address(str(span)) for span in doubtful]
        answers = {"No, leave them out": setting_line("data.exclude", ranges)}
        answers |= (
            {"Yes, look at the file afresh": setting_line("data.tables", None)}
            if is_written
            else {}
        )
        message = (
            f"Are the cells {listed(ranges, 6)} of {sheet.file.name} readings or their conditions? "
            "They are not used."
            + " If they are, give their range under data.tables."
            * (not is_written)
        )
        findings.append(question("unused_cells", message, answers))
    return findings


def _around(cells: np.ndarray, rows: list[int], columns: list[int]) -> list[Span]:
    """Returns ranges that hold these cells, and no row or column that has none of them."""
    found, across = np.array(rows)[cells.any(axis=1)], np.array(columns)[cells.any(axis=0)]
    down, sideways = (
        np.split(own, np.flatnonzero(np.diff(own) > 1) + 1) for own in (found, across)
    )
    return [
        Span(int(r[0]), int(c[0]), int(r[-1]), int(c[-1])) for r in down for c in sideways if len(r)
    ]


def _are_explained(
    block: Block, rows: list[int], results: Collection[str], is_read: bool
) -> np.ndarray:
    """Tells for each cell whether a caption names it as a statistic, or as another quantity."""
    sheet, sought = block.sheet, words_sought(results)

    def explains(text: str, may_be_set: bool = not is_read) -> bool:
        caption = read_caption(text, sought)
        quantity = quantity_in(caption) if may_be_set else caption.quantity
        is_another = quantity.words and all(match_of(quantity, name) != NAMED for name in results)
        return bool(
            caption.statistic
            or is_another
            or cell_says(text) == "summary"
            or read_header(text).says_only("fit", "symbol")
        )

    if not is_read and any(
        explains(title.removesuffix("s"), False)
        or (explains(title) and read_caption(title).setting == title)
        for title in block.titles
    ):
        return np.ones((len(rows), len(block.columns)), bool)
    by_column = [any(explains(sheet.text(row, n)) for row in block.header) for n in block.columns]
    results_of_its_own = (
        explains(sheet.text(r, n), False)
        for r in block.header
        for n in block.columns
        if not read_caption(sheet.text(r, n)).statistic
    )
    by_column = [True] * len(by_column) if not is_read and any(results_of_its_own) else by_column
    words = sheet.kinds[rows][:, block.columns] == WORD
    by_row = [
        any(explains(text, True) for text in np.array(block.texts(row))[is_a_word][:3])
        if is_a_word.any()
        else False
        for row, is_a_word in zip(rows, words, strict=True)
    ]
    return np.logical_or.outer(by_row, by_column)


def _unused_headers(part: Part, sheet: Sheet) -> list[Span]:
    """Returns the header rows that tell the readings apart, and give them no condition."""
    sought, spans = words_sought([part.table.holds or ""]), []
    for row in part.header if part.table.holds else []:
        cells = [sheet.cells[row, n] for n in part.columns if not sheet.excluded[row, n]]
        captions = [read_caption(cell, sought) for cell in cells if not as_a_unit(str(cell) or "x")]
        said = {(each.label, each.statements, each.mark) for each in captions if each.text}
        if row + 1 not in part.table.above and len(said) > 1:
            spans.append(Span(row, part.columns[0], row, part.columns[-1]))
    return spans


def _hidden(sheet: Sheet, parts: Sequence[Part]) -> list[Finding]:
    hidden_rows, hidden_columns = sheet.grid.out_of_sight()
    rows = [
        row + 1
        for part in parts
        for row in part.rows
        if row in hidden_rows and not sheet.excluded[row].all()
    ]
    message = (
        "These rows are hidden or filtered out in the sheet, and are used like any others. "
        "data.exclude leaves a row out."
    )
    line = setting_line("data.exclude", [sheet.address(str(row)) for row in dict.fromkeys(rows)])
    findings = about_rows("hidden", message, rows, setting=line)
    if columns := [name for part in parts for n, name in part.names.items() if n in hidden_columns]:
        message = (
            f"These columns are hidden in the sheet, and are read like any others: "
            f"{quoted(columns, 20)}. columns.ignore leaves a column out."
        )
        line = setting_line("columns.ignore", columns)
        findings.append(about_columns("hidden", message, *columns, setting=line))
    return findings
