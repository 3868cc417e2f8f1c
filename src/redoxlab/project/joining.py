"""Joins a file that comes back from the bench to a study, with each measurement counted once.

People bring the new runs alone, or a sheet again with more results, or their whole table.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

from redoxlab.analysis.row_changes import Rows, paired
from redoxlab.errors import StudyError
from redoxlab.findings import quoted
from redoxlab.project.data_edits import (
    file_of,
    path_edits,
    table_edits,
    without_the_cells_of,
)
from redoxlab.project.doubles import addresses_of, curves_of, doubles_of, is_within
from redoxlab.project.later_copies import addresses_in_the_copy, header_edits, renamed_headers
from redoxlab.project.open_table import OpenTable, if_possible
from redoxlab.project.round_files import earlier_rounds, next_round, round_folder, round_of
from redoxlab.project.study_edits import Edits
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.instruments.recordings import Recordings, read_recordings

Trial = Callable[
    [Edits, Mapping[Path, bytes]], OpenTable
]  # the study with edits, and unsaved files


@dataclass(frozen=True)
class Choice:
    """Holds what the user says of a file. Where they say nothing, it is worked out."""

    replaces: list[str] | None = None
    sheets: list[str] | None = None
    counts_twice: bool = False  # rows that the study has already


@dataclass(frozen=True)
class Joined:
    """Holds the files to write and the edits to make, for a file to join a study."""

    edits: Edits
    files: dict[Path, bytes]  # to write
    name: str  # of the new file in the study
    replaces: list[str]
    headers: dict[str, str]  # that it spells anew
    doubles: int  # rows that stand in it and in an earlier file
    lacks: list[str]  # factors
    lapsed: list[str]  # addresses that were left out or corrected, and have changed in it


@dataclass(frozen=True)
class _Attempt:
    edits: Edits
    reading: OpenTable
    path: Path
    replaces: list[str]
    headers: dict[str, str]
    lapsed: list[str]

    @property
    def new_rows(self) -> Rows:
        return self.reading.rows.of_files([self.path.name])


class Joining:
    """Works out whether a returned file adds to a study or replaces one of its files."""

    def __init__(
        self, new: TableFile, today: OpenTable, text: str, folder: Path, trial: Trial
    ) -> None:
        """Takes the study's table, the text of its file and the folder of that file."""
        self._new, self._today, self._text = new, today, text
        self._folder, self._trial, self._data = folder, trial, today.study.data
        self._names = [path.name for path in self._data.paths]

    def joined(self, choice: Choice) -> Joined:
        replaces = self._likely_replaced() if choice.replaces is None else choice.replaces
        attempt = self._read([name for name in self._names if name in replaces], choice.sheets)
        edits, paths = dict(attempt.edits), self._data.paths
        replaced = [path for path in paths if path.name in attempt.replaces]
        number = max(map(round_of, replaced), default=next_round(paths))
        doubles, lacks, rounds = list[int](), list[str](), dict[str, bytes]()
        if not attempt.reading.recordings:
            lacks, doubles = self._checked(attempt), self._doubles(attempt)
            if doubles and not choice.counts_twice:
                left_out = addresses_of(attempt.reading.rows.places, doubles)
                edits["data", "exclude"] = attempt.reading.study.data.exclude + left_out
            number, rounds = self._round(attempt, replaced, number)
            # Written down, the reading of these files no longer depends on those that follow.
            edits |= table_edits(self._trial(edits, attempt.reading.unsaved).raw.reshaping.tables)
        folder = round_folder(self._folder, number)
        file = folder / attempt.path.name
        placed = [file if p == attempt.path else p for p in attempt.reading.study.data.paths]
        files = {file: self._new.content} | {folder / name: rounds[name] for name in rounds}
        edits |= path_edits(placed, self._folder)
        return Joined(
            edits,
            files,
            file.name,
            attempt.replaces,
            attempt.headers,
            len(doubles),
            lacks,
            attempt.lapsed,
        )

    def _likely_replaced(self) -> list[str]:
        """Returns the files of which it has most results, and of which it drops no planned run."""
        namesakes = [name for name in self._names if _stem(name) == _stem(self._new.name)]
        if not self._today.unreadable and self._today.recordings:
            return [f.name for f in self._today.files if self._records_again(f, namesakes)]
        if self._today.unreadable or not (added := if_possible(lambda: self._read([], None))):
            return namesakes or self._names * (len(self._names) == 1)
        new, found = added.new_rows, []
        for name in self._names:
            old = added.reading.rows.of_files([name])
            pairs = paired(old, new, self._conditions, ["place"])
            kept = [t for r, t in pairs.items() if name in namesakes or is_within(old, t, new, r)]
            lost = old.is_measured.drop(kept).sum()
            is_a_copy = lost < old.is_measured[kept].sum() if lost else kept or name in namesakes
            if is_a_copy and old.is_measured.drop(list(pairs.values())).all():
                found.append(name)
        return found

    def _records_again(self, file: TableFile, namesakes: list[str]) -> bool:
        """Tells a copy of an instrument's file from the next one, which often has the same name."""
        old, new = (self._recorded_in(each) for each in (file, self._new))
        if not (old and new):
            return old is new  # both list the feeds
        has_its_times = 2 * old.log.index.isin(new.log.index).sum() >= len(old.log)
        return file.content == self._new.content or (file.name in namesakes and has_its_times)

    def _recorded_in(self, file: TableFile) -> Recordings | None:
        return read_recordings([file], self._today.study)

    def _read(self, replaces: list[str], sheets: list[str] | None) -> _Attempt:
        """Tries each way to find the readings, and takes the first that leaves nothing to ask."""
        data, path = self._data, self._folder / "unsaved" / self._name_in_place_of(replaces)
        kept = (path if p.name in replaces else p for p in data.paths)
        edits = path_edits(list(dict.fromkeys([*kept, path])), self._folder)
        plain = self._trial(edits | table_edits([]), {path: self._new.content})
        copy = [shown for shown in plain.sheets if shown.sheet.file.name == path.name]
        headers = renamed_headers(self._today, replaces, copy)
        edits |= header_edits(self._text, headers)
        holding = addresses_in_the_copy(self._today, replaces, copy)
        lapsed = [address for address, places in holding.items() if not places]
        edits |= without_the_cells_of(replaces, data, holding)
        edits |= self._sheet_edits(replaces, [str(s.sheet.grid.sheet) for s in copy], sheets)
        attempts = []
        for tables in self._readings(replaces, path.name, has_other_sheets=sheets is not None):
            reading = self._trial(edits | tables, {path: self._new.content})
            attempts.append(_Attempt(edits | tables, reading, path, replaces, headers, lapsed))
            if not reading.unreadable and _unused_cells(reading) <= _unused_cells(self._today):
                break
        best = next((each for each in attempts[::-1] if not each.reading.unreadable), None)
        if best is None:
            raise StudyError(attempts[-1].reading.unreadable)
        return best

    def _readings(self, replaces: list[str], name: str, has_other_sheets: bool) -> Iterator[Edits]:
        """Yields the rectangles to try. A reading that the user corrected is kept where it fits."""
        data = self._data
        others = [table for table in data.tables if file_of(table.file, data) not in replaces]
        if len(replaces) == 1 and len(others) < len(data.tables) and not has_other_sheets:
            moved = {"file": name if data.paths[1:] else None}
            yield table_edits(
                [t if t in others else t.model_copy(update=moved) for t in data.tables]
            )
        # The names of files give a condition only beside each other, so all are looked at afresh.
        is_alone = len(data.paths) == 1 and not replaces
        fresh = self._trial(table_edits([]), {}) if is_alone and data.tables else None
        if fresh and not fresh.unreadable and fresh.raw.reshaping.tables == data.tables:
            yield table_edits([])
        yield table_edits(others)

    def _sheet_edits(self, replaces: list[str], tabs: list[str], ticked: list[str] | None) -> Edits:
        used = [s.sheet for s in self._today.sheets if s.parts and s.sheet.grid.sheet]
        others = [str(sheet.grid.sheet) for sheet in used if sheet.file.name not in replaces]
        if ticked is None and not self._data.sheets:
            return {}
        ticked = ticked or [tab for tab in tabs if tab in self._data.sheets]
        return {("data", "sheet"): list(dict.fromkeys(others + ticked)) or None}

    def _name_in_place_of(self, replaces: list[str]) -> str:
        """Keeps the name that the study knows, since a name such as pH 5.csv is a condition."""
        name = Path(self._new.name)
        name = name.with_stem(Path(replaces[0]).stem) if len(replaces) == 1 else name
        names = (name.with_stem(name.stem + f" ({n})" * (n > 1)).name for n in count(1))
        return next(each for each in names if each in replaces or each not in self._names)

    @cached_property
    def _conditions(self) -> list[str]:
        return [] if self._today.unreadable else self._today.conditions

    def _checked(self, attempt: _Attempt) -> list[str]:
        """Refuses a blank file or that of another study, and returns the factors that it lacks."""
        new, name = attempt.new_rows, self._new.name
        if not new.is_measured.any():
            raise StudyError(f"{name} has no results yet. Fill them in, save it, and try again.")
        known = [] if self._today.unreadable else self._today.factors
        factors = [attempt.headers.get(factor, factor) for factor in known]
        lacks = [factor for factor in factors if factor not in new.filled]
        if factors and lacks == factors:
            raise StudyError(
                f"{name} seems to be of another study: it has none of {quoted(factors, 8)}."
            )
        return lacks

    def _doubles(self, attempt: _Attempt) -> list[int]:
        """Returns the emptier of each two rows that stand in the new file and in an earlier one."""
        rows, new = attempt.reading.rows, attempt.new_rows
        old = rows.of_files(set(rows.places["file"]) - {attempt.path.name})
        doubles = doubles_of(attempt.reading, old, new, self._conditions)
        return [row if is_within(new, row, old, twin) else twin for row, twin in doubles.items()]

    def _round(
        self, attempt: _Attempt, replaced: list[Path], number: int
    ) -> tuple[int, dict[str, bytes]]:
        """Returns its round and, by its file's name, the list of its rows from earlier rounds."""
        if self._today.unreadable:
            return number, {}
        before, new = self._today.rows.renamed(attempt.headers), attempt.new_rows
        old = before.of_files(attempt.replaces) if replaced else before
        conditions = [attempt.headers.get(name, name) for name in self._conditions]
        pairs, table = (
            paired(old, new, conditions, ["place"]),
            if_possible(lambda: self._today.cleaned),
        )
        curve = curves_of(new, conditions, table.runs.axis or table.time) if table else None
        is_new = ~new.cells.index.isin(list(pairs))
        if curve is not None:  # more samples of a known run are no new run, but a repeat is one
            known = new.cells.columns.intersection(conditions)
            is_repeated = new.cells.duplicated(known, keep=False) if len(known) else False
            is_new &= (~curve.isin(curve[list(pairs)]) | is_repeated).to_numpy()
        paths = self._data.paths
        if not replaced:
            is_a_plan = not is_new.any() and not old.is_measured[list(pairs.values())].all()
            return number - is_a_plan, {}
        has_grown = len(new.cells) > len(old.cells) and is_new.any() and old.is_measured.any()
        number = next_round(paths) if has_grown else number
        if curve is not None:  # a further sample is of the round of its run
            of_curves = {curve[row]: twin for row, twin in pairs.items()}
            pairs = {row: of_curves[curve[row]] for row in curve.index[~is_new]} | pairs
        twins = old.places.loc[list(pairs.values())].set_axis(new.places.loc[list(pairs), "place"])
        return number, earlier_rounds(attempt.path.name, number, twins, paths)


def _stem(name: str) -> str:
    return Path(name).stem.casefold()


def _unused_cells(reading: OpenTable) -> int:
    findings = [] if reading.unreadable or reading.recordings else reading.raw.findings
    return sum(finding.kind == "unused_cells" for finding in findings)
