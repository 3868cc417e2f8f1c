"""What stands under a header and is no experiment: units, the header again, other tables."""

from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_rows
from redoxlab.tables.cells.numbers import holds_numbers, is_a_word
from redoxlab.tables.cells.typed_units import UNIT
from redoxlab.tables.files.grids import Cell

_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Body:
    """Columns are known by their position."""

    frame: pd.DataFrame
    titles: list[Cell]
    units: dict[int, str]
    findings: list[Finding]


def find_body(frame: pd.DataFrame, titles: list[Cell], file_name: str) -> Body:
    # A header cell that is merged down over the row of units stands in both.
    cells = frame.where(frame != pd.Series(titles, dtype=object), "")
    again = frame.index[(cells == "").all(axis=1)]
    findings = about_rows("repeated_header", "Rows that repeat the header were skipped.", again)
    after_a_gap = frame.index[~(frame.index - 1).isin(frame.index)][1:]
    frame, cells, units = frame.drop(again), cells.drop(again), {}
    numeric = [n for n in frame if holds_numbers(frame[n].iloc[1:_SAMPLE_ROWS])]
    if len(frame) > 1 and (words := _only_words(cells.iloc[0])).keys() & numeric:
        names = {n: word for n, word in words.items() if not _is_a_unit(word)}
        is_a_second_line = any(titles.count(titles[n]) > 1 or titles[n] == "" for n in names)
        if any(titles[n] == "" for n in names):
            titles = [names.get(n, title) for n, title in enumerate(titles)]
            words = {n: word for n, word in words.items() if n not in names}
        if is_a_second_line or len(names) < len(words):
            alike = frame.index[(cells == cells.iloc[0]).all(axis=1)]
            message = "A row without numbers under the header holds units or more of the header."
            findings += about_rows("units_row", message, alike)
            frame, units = frame.drop(alike), {n: w.strip("()[] ") for n, w in words.items()}
    for row in after_a_gap.intersection(frame.index[:-1]):
        words = _only_words(frame.loc[row])
        if len({words[n] for n in numeric if n in words}) > 1:
            rest = frame.index[frame.index >= row]
            if 2 * len(rest) > len(frame):
                raise StudyError(
                    f"{file_name}: row {row} seems to begin another table. "
                    "Give each table a sheet of its own, or delete that row."
                )
            findings += about_rows("other_table", "Another table below was skipped.", rest)
            frame = frame.drop(rest)
            break
    return Body(frame, titles, units, findings + _headings(frame))


def set_aside(frame: pd.DataFrame, used: list[int]) -> list[int]:
    """The columns of a short table that stands to the right, past an empty column."""
    filled = frame != ""
    for before, position in pairwise(used):
        right = [n for n in used if n >= position]
        if position > before + 1 and not filled[right].iloc[len(frame) // 2 :].any(axis=None):
            return [n for n in right if filled[n].any()]
    return []


def _only_words(row: pd.Series) -> dict[int, str]:
    """The words of a row that has no number."""
    if any(holds_numbers(row[[position]]) for position in row.index):
        return {}
    return {position: cell for position, cell in row.items() if is_a_word(cell)}


def _is_a_unit(word: str) -> bool:
    return bool(UNIT.fullmatch(word) or "/" in word or word[0] in "([")


def _headings(frame: pd.DataFrame) -> list[Finding]:
    alone = ((frame != "").sum(axis=1) == 1) & (frame.shape[1] > 2)
    lone = frame[alone & ~alone[::-1].cummin()[::-1]]
    rows = [number for number, row in lone.iterrows() if any(map(is_a_word, row))]
    message = "These rows look like headings. If they name a condition, give it a column."
    return about_rows("heading", message, rows)
