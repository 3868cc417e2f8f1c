"""Finds rows within a rectangle that are no readings: the header again, notes and statistics."""

import numpy as np
import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.findings import about_rows, question, setting_line
from redoxlab.schema.headers import read_header
from redoxlab.tables.files.grids import Cell, filled
from redoxlab.tables.layout.captions import read_caption
from redoxlab.tables.layout.sheets import AMOUNT, EMPTY, NUMBER, WORD, column_number
from redoxlab.tables.layout.summary_rows import summary_rows
from redoxlab.tables.reshaping.part import Part

_MOST_PREDICTED = 5  # rows at the end of a table
_MOST_MARKS = 30


def repeated_headers(part: Part) -> list[int]:
    """Returns the rows that say what a header row says, and perhaps more."""
    sheet, rows = part.sheet, np.array(part.rows, int)
    columns = sorted({*part.columns, *part.beside} & {*range(sheet.cells.shape[1])})
    rows = rows[(sheet.kinds[rows][:, columns] >= AMOUNT).any(axis=1)]
    cells, is_repeated = sheet.cells[rows][:, columns], np.zeros(len(rows), bool)
    for header in sheet.cells[part.header][:, columns]:
        is_written = header != ""
        is_repeated |= (cells[:, is_written] == header[is_written]).all(axis=1) & is_written.any()
    return list(map(int, rows[is_repeated]))


def rows_with_readings(part: Part, keeps_notes: bool) -> list[int]:
    """Returns its rows without empty ones, headers and lines of text, and notes those."""
    sheet, repeats = part.sheet, repeated_headers(part)
    columns = sorted({*part.columns, *part.beside} & {*range(sheet.cells.shape[1])})
    rows = np.array(part.rows, int)
    rows = rows[~np.isin(rows, [*repeats, *(row - 1 for row in part.table.above)])]
    kinds, leads = sheet.kinds[rows][:, columns], sheet.cells[rows, columns[0]]
    counts = (kinds != EMPTY).sum(axis=1)
    is_a_note = (counts == 1) & (kinds[:, 0] >= AMOUNT) & (len(columns) > 1 and not keeps_notes)
    is_a_note[is_a_note] = ~pd.Series(leads[is_a_note]).isin(set(leads[counts > 1])).to_numpy()
    message = "Rows that repeat the header were skipped."
    part.findings += about_rows("repeated_header", message, (row + 1 for row in repeats))
    is_among = (rows < rows[counts > 1].max(initial=0)) & ~sheet.excluded[rows, columns[0]]
    is_among &= rows > rows[counts > 1].min(initial=len(sheet.rows)) if part.table.all else True
    if len(notes := rows[is_a_note & is_among] + 1):
        message = (
            f"Is '{sheet.text(notes[0] - 1, columns[0])}' only a note? Such lines among the rows "
            "were skipped. If they name a condition, give the first rows a heading too."
        )
        line = setting_line("data.exclude", [sheet.address(str(row)) for row in notes])
        part.findings.append(question("unused_cells", message, {"Yes": line}, rows=notes))
    return rows[(counts > 0) & ~is_a_note].tolist()


def check_widths(part: Part, rows: list[int]) -> None:
    """Raises an error for a line of a text file that is longer than its header."""
    sheet = part.sheet
    width = max(len(sheet.rows[row]) for row in part.header + repeated_headers(part))
    for row in rows if width < sheet.cells.shape[1] else []:
        extra = sheet.rows[row][width:]
        # Lines of next_experiments.csv bring cells of their own, among them in_domain.
        is_shifted = (
            filled(extra) and NUMBER in sheet.kinds[row] and {"True", "False"}.isdisjoint(extra)
        )
        if is_shifted and not sheet.excluded[row].all():
            raise StudyError(
                f"{sheet.file.name}: row {row + 1} has more cells than the header. "
                "A comma inside a number or a label needs quotation marks around the cell."
            )


def without_statistics(part: Part, cells: pd.DataFrame) -> pd.DataFrame:
    """Returns the rows without totals, means, deviations and predictions, and notes those."""
    dropped, marking = pd.Series(False, cells.index), list(map(column_number, part.table.only))
    for column, (name, *_) in part.beside.items():
        if WORD in part.sheet.kinds[cells.index, column] and not read_header(name).says("notes"):
            marks = _statistics_among(cells[column], name)
            marking += [column] * (marks is not None)
            dropped |= cells[column].isin(_predictions(cells[column]) if marks is None else marks)
    rest = cells[~dropped].drop(columns=marking).rename(index=lambda row: row + 1)
    summaries, doubtful = summary_rows(rest) if rest.size else ([], [])
    dropped |= (cells.index + 1).isin(summaries)
    message = "Rows of totals, averages, deviations or predictions were left out."
    part.findings += about_rows("summary_row", message, cells.index[dropped] + 1)
    for row in doubtful:
        address = part.sheet.address(str(row))
        message = (
            "Is the last row an average? Each of its numbers is the mean of its column, as at the "
            "centre of a design, so it is used as an experiment."
        )
        answers = {
            "Yes": setting_line("data.exclude", [address]),
            "No, it is an experiment": setting_line("data.confirmed", [address]),
        }
        if address not in part.sheet.confirmed:
            part.findings.append(question("doubtful_row", message, answers, rows=[row]))
    return cells[~dropped]


def _statistics_among(labels: pd.Series, name: str) -> list[Cell] | None:
    """Returns the labels of rows to leave out, if they only say "1", "2", "mean" and "SD"."""
    distinct = set(labels) - {""}
    captions = {cell: read_caption(cell) for cell in distinct if len(distinct) <= _MOST_MARKS}
    kinds = {cell: caption.statistic for cell, caption in captions.items() if caption.statistic}
    labelled = (read_header(caption.text) for caption in captions.values() if caption.label)
    names_things = any(not header.says("reading", "run") for header in labelled)
    is_plain = len(kinds) > 1 or len(distinct) == 2 or read_header(name).says("replicate")
    has_readings = len(kinds) < len(distinct)
    if names_things or not (kinds and is_plain and (has_readings or "mean" in kinds.values())):
        return None
    return [cell for cell, kind in kinds.items() if has_readings or kind == "error"]


def _predictions(labels: pd.Series) -> list[Cell]:
    """Returns labels such as "Predicted optimum", which stand once and at the end."""
    last = labels[~labels.duplicated(keep=False)].reindex(labels.index[-_MOST_PREDICTED:]).dropna()
    return [cell for cell in last if read_header(str(cell)).concepts == {"fit"}]
