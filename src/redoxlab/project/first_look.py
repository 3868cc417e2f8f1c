"""Looks into files that have no study yet, and drafts one for the results that are ticked."""

import re
from collections.abc import Sequence
from pathlib import Path

from redoxlab.chemistry.units import with_unit
from redoxlab.errors import StudyError
from redoxlab.project.new_study import Settings, draft_for_an_instrument, draft_study
from redoxlab.project.open_table import OpenTable, if_possible
from redoxlab.project.study_edits import study_text
from redoxlab.study import Study, TableFormat, parse_study
from redoxlab.tables.cells.numbers import holds_numbers
from redoxlab.tables.files.opening import open_file
from redoxlab.tables.layout.captions import read_caption, shared_name
from redoxlab.tables.reshaping.cell_uses import SheetUses
from redoxlab.tables.reshaping.reading import read_table

_OF_AN_INSTRUMENT = "Voltage (mV)"
_COLUMN_OF_A_TWIN = re.compile(r" \(column [A-Z]+\)$")


class FirstLook:
    """Offers the results that some dropped files may hold."""

    def __init__(self, paths: list[Path], form: Settings, ticked: Sequence[str]) -> None:
        """Colours the sheets as they would be read for the results that are `ticked` so far."""
        targets = one_for_each_result(paths, [name for name in ticked if name], form)
        reading = OpenTable(_study(paths, targets or [_OF_AN_INSTRUMENT], form))
        self.recordings = if_possible(lambda: reading.recordings)
        self.on_offer = [_OF_AN_INSTRUMENT] if self.recordings else []
        self.sheets = [] if self.recordings else reading.sheets
        self.tabs = list(dict.fromkeys(filter(None, (s.sheet.grid.sheet for s in self.sheets))))
        self.is_coloured, self.doubts = bool(targets) and not reading.unreadable, list[str]()
        data = reading.study.data
        for path in [] if self.recordings else paths[:1]:
            table = TableFormat(sheet=next(iter(data.sheets), None), encoding=data.encoding)
            if raw := if_possible(lambda: read_table(open_file(path), table, [])):  # noqa: B023
                self.on_offer = [name for name in raw.frame if holds_numbers(raw.frame[name])]
                self.doubts = [found.message for found in raw.findings if found.kind == "encoding"]
        # Under "10 min" and "20 min" stands one result, which only a title or the user can name.
        conditions = [name for name in self.on_offer if _names_only_a_condition(name)]
        self.is_headed_by_conditions = len(conditions) > 1
        if self.is_headed_by_conditions:
            named = [name for name in self.on_offer if name not in conditions]
            self.on_offer = list(dict.fromkeys([*_results_in_titles(self.sheets), *named]))


def first_draft(paths: list[Path], ticked: list[str], form: Settings, is_pointed: bool) -> str:
    """Returns the study file. It is a bare one if the user is about to point at the readings."""
    folder = paths[0].parent
    if found := draft_for_an_instrument(paths, ticked, form, folder):
        return found[0]
    targets = one_for_each_result(paths, ticked, form)
    try:
        return draft_study(paths, targets, form, folder).text
    except StudyError:
        # What is wrong with a sheet that can be read is mended where its cells are shown.
        reading = OpenTable(_study(paths, targets, form))
        if not is_pointed and (
            reading.unreadable or not set(reading.rows.results) <= set(reading.raw.frame)
        ):
            raise
    names = [path.name for path in paths]
    return study_text(
        {"data": {"path": names if names[1:] else names[0]} | form, "targets": targets}
    )


def one_for_each_result(paths: list[Path], ticked: list[str], form: Settings) -> list[str]:
    """Gives one name to columns that are all ticked and hold one result, as along time."""
    targets, covered = list[str](), set[str]()
    for name in (name for name in ticked if name not in covered):
        reading = OpenTable(_study(paths, [name], form))
        origins = reading.raw.reshaping.origins.rows if ticked[1:] and reading.headers else {}
        headers = list(dict.fromkeys(origin.header for origin in origins.values() if origin.header))
        is_one_result = name in headers and set(headers) <= set(ticked)
        covered |= set(headers) if is_one_result else set()
        targets.append(shared_name(headers) if is_one_result else name)
    return targets


def _names_only_a_condition(header: str) -> bool:
    typed = _COLUMN_OF_A_TWIN.sub("", header)
    caption = read_caption(typed)
    tells_apart = bool(caption.statements) or typed != header
    return tells_apart and not (caption.measurand.words or caption.label)


def _results_in_titles(sheets: list[SheetUses]) -> list[str]:
    """Returns the quantities that are named by a cell that is alone in its row."""
    rows = (row[row != ""] for shown in sheets for row in shown.sheet.cells)
    titles = (read_caption(row[0]) for row in rows if len(row) == 1)
    return [
        with_unit(title.quantity.words or title.label, title.quantity.unit)
        for title in titles
        if (title.quantity.unit if title.label else title.quantity.words)
    ]


def _study(paths: list[Path], targets: list[str], form: Settings) -> Study:
    return parse_study({"data": {"path": paths} | form, "targets": targets})
