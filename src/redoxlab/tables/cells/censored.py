"""Reads results at the limit of the method, such as '>99' or 'BDL'.

They are often the best rows.
"""

import re
from functools import cache

import numpy as np
import pandas as pd

from redoxlab.findings import TO_FILL_IN, Finding, about_rows, question, quoted, setting_line
from redoxlab.schema.inference.evidence import expected_from
from redoxlab.schema.words import cell_says
from redoxlab.tables.cells.numbers import NumberReader, is_a_word, possible_values
from redoxlab.tables.files.grids import Cell

CENSORED = "censored"
_BOUND = re.compile(
    r"(?P<words>\D*?)\(?(?P<sign>[<>≤≥＜＞⩽⩾]|(?i:less|more|greater) than)=?\s*"
    r"(?:(?P<name>[A-Za-z]+) ?\()?(?P<number>[^()*]+)\)?\*?"
)
_ABOUT = re.compile(r"[~≈]\s*(?P<about>.+)|(?P<marked>.+?)[*†]+")
_UNSEEN = ("trace", "below_detection", "nd")
_NO, _NOT_MEASURED = "No, nothing was measured", "not measured"
_FEWEST_ROWS = 8
_TAIL = 0.3  # of the rows, among which non-detects are expected
_TELLING = 0.75  # an estimate's error, as a share of the results' spread


def read_results(
    cells: pd.Series, is_removal: bool, inputs: pd.DataFrame, reader: NumberReader
) -> tuple[pd.Series, list[Finding]]:
    """Reads a column of results, and says how its unclear cells were taken.

    A bound counts as its number, and a non-detect as the limit of detection.
    """
    name, marks = str(cells.name), cells.map(cache(_mark))
    bounded, unseen = marks.isin(["<", ">"]), marks.isin(_UNSEEN)
    numbers = cells.mask(bounded, cells[bounded].map(lambda cell: _bound(cell)["number"]))
    rough = cells.map(_rough_number_text)
    values, findings = reader.read(numbers.mask(unseen, "").mask(rough != "", rough))
    message = f"In '{name}', {quoted(cells[rough != ''])} counts as the number that it names."
    findings += about_rows("rough_number", message, cells.index[rough != ""], name)
    findings += _ask_about_words(cells[values.isna() & (marks == "")])
    message = (
        f"In '{name}', {quoted(cells[bounded])} counts as the number that it names. The true "
        "result may lie beyond that."
    )
    findings += about_rows(CENSORED, message, values[bounded].dropna().index, name)
    measured = values.dropna()
    if not unseen.any() or measured.empty:
        return values, findings

    limits = values[marks == "<"].dropna()
    if len(limits):
        bottom = float(limits.min()), "the lowest limit that the column states"
    elif is_removal or measured.min() <= 0:
        bottom = min(0.0, measured.min()), "the lowest that there can be"
    else:
        bottom = measured.min() / 2, "half of the lowest reading"
    top = float(measured.max()), "the highest reading, since none of the pollutant was left"
    for mark in _UNSEEN:
        rows = cells.index[marks == mark]
        if rows.empty:
            continue
        end = _end_of_the_range(rows, measured, inputs)
        if is_removal and mark != "trace":  # the pollutant was not detected, or its removal was not
            is_a_control = (inputs.loc[rows] == 0).any() & (inputs.loc[measured.index] != 0).all()
            end = None if is_a_control.any() else end
        elif mark != "nd":
            end = "low"
        elif end is None:
            end = "low" if len(limits) or (marks == "below_detection").any() else None
        elif end == "high":
            end = None
        typed, reading = cells[rows], None
        if end in ("low", "high"):
            reading, convention = top if end == "high" else bottom
            values[rows] = reading
            message = f"In '{name}', {quoted(typed)} counts as {reading:g}: {convention}."
            findings += about_rows(CENSORED, message, rows, name)
        if mark == "nd" or (is_removal and mark != "trace"):
            findings += _question(typed, reading, top[0] if is_removal else bottom[0], is_removal)
    return values, findings


def censored_rows(findings: list[Finding], target: str) -> list[int]:
    censored = [f for f in findings if f.kind == CENSORED and target in f.columns]
    return [row for finding in censored for row in finding.rows]


def _bound(cell: Cell) -> dict[str, str]:
    is_at_least = isinstance(cell, str) and cell.endswith("+")  # 99+
    match = _BOUND.fullmatch(f">{str(cell)[:-1]}" if is_at_least else str(cell))
    is_plain = match and (not match["words"] or cell_says(match["words"]))
    return match.groupdict() if match and is_plain and possible_values(match["number"]) else {}


def _rough_number_text(cell: Cell) -> str:
    """Returns the number in '~100' or '98*', or "" for any other cell."""
    match = _ABOUT.fullmatch(cell) if isinstance(cell, str) else None
    number = (match["about"] or match["marked"]) if match else ""
    return number if possible_values(number) else ""


def _ask_about_words(cells: pd.Series) -> list[Finding]:
    """Asks about words among the results.

    Text such as 'complete' or 'TNTC' is a result, and often an extreme one.
    """
    said = cells[[is_a_word(cell) for cell in cells]]
    message = (
        f"Is {quoted(said)} in '{cells.name}' a result? Until it has a number, these rows are not "
        "used."
    )
    meanings = {
        "Yes, it stands for this number, or a limit such as >99": TO_FILL_IN,
        _NO: _NOT_MEASURED,
    }
    answers = _aliases(str(cells.name), list(said[:10]), meanings)
    return [question("doubtful_cells", message, answers, cells.name, rows=said.index)] * bool(
        len(said)
    )


def _aliases(name: str, spellings: list[str], meanings: dict[str, str]) -> dict[str, str]:
    return {
        label: setting_line("columns.aliases", {name: dict.fromkeys(spellings, meaning)})
        for label, meaning in meanings.items()
    }


def _mark(cell: Cell) -> str:
    if bound := _bound(cell):
        return "<" if bound["sign"][0] in "<≤＜⩽lL" else ">"
    is_a_word = isinstance(cell, str) and cell[:1] != ">" and not possible_values(cell)
    return (is_a_word and cell_says(str(cell))) or ""


def _end_of_the_range(rows: pd.Index, measured: pd.Series, inputs: pd.DataFrame) -> str | None:
    """Returns where these rows' conditions put them: "low", "high", "neither" or None (unclear)."""
    labels = inputs.select_dtypes(exclude="number")
    is_new = [not column[rows].isin(column[measured.index]).all() for _, column in labels.items()]
    inputs = inputs.drop(columns=labels.columns[np.array(is_new, bool)])
    if len(measured) < _FEWEST_ROWS or inputs.empty:
        return None
    expected, error = expected_from(inputs, measured)
    if not error < _TELLING * measured.std():
        return None
    place = (expected[measured.index] < expected[rows].median()).mean()
    if any(is_new) and _TAIL < place < 1 - _TAIL:
        return None  # a label that was never measured may be the reason
    return "low" if place <= _TAIL else "high" if place >= 1 - _TAIL else "neither"


def _question(
    typed: pd.Series, reading: float | None, limit: float, is_removal: bool
) -> list[Finding]:
    name, spellings = str(typed.name), list(typed.unique())
    meaning = "that none of the pollutant was left" if is_removal else '"not detected"'
    until = "Until the study says, these rows have no result."
    if reading is not None:
        until = f"Until the study says, it counts as {reading:g}."
    message = f"Does {quoted(spellings)} in '{name}' mean {meaning}? {until}"
    bound = f"{'>' if is_removal else '<'}{limit:g}"
    answers = _aliases(name, spellings, {f"Yes, {bound}": bound, _NO: _NOT_MEASURED})
    return [question("doubtful_cells", message, answers, name, rows=typed.index)]
