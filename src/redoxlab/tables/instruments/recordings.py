"""Gathers the logs and sweeps in a study's files, with any sheet of feeds."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from pathlib import PurePath

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.schema.cell_meters import cell_meters
from redoxlab.schema.headers import Header, read_header
from redoxlab.study import PhysicalRoles, Study, TableFormat
from redoxlab.tables.files.frames import FrameTable
from redoxlab.tables.files.opening import TableFile, checksum
from redoxlab.tables.files.text_files import decoded
from redoxlab.tables.instruments.bodies import bodies_in
from redoxlab.tables.instruments.logs import log_in
from redoxlab.tables.instruments.sweeps import sweep_in
from redoxlab.tables.layout.raw_table import RawTable
from redoxlab.tables.reshaping.reading import read_table

_OPENING = 2000  # characters, which hold a sheet's headers
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OF_A_CELL = ("cell_voltage", "potential", "current", "current_density", "power", "power_density")


@dataclass(frozen=True)
class Recordings:
    """Holds all that a study's instrument files recorded."""

    name: str
    sha256: str
    log: pd.DataFrame  # volts by channel, and by the moment or the hours since the start
    sweeps: dict[str, pd.DataFrame]  # by file, each with its volts and amperes in their order
    feeds: RawTable | None

    @property
    def description(self) -> str:
        count = self.log.count().sum() + sum(map(len, self.sweeps.values()))
        return f"{self.name}: {count:,} readings."


def read_recordings(files: Sequence[TableFile], study: Study) -> Recordings | None:
    """Returns None unless an instrument wrote one of the files. Another may list the feeds."""
    headers = [read_header(name) for name in study.targets]
    is_of_a_cell = all(
        h.quantity in _OF_A_CELL or h.says("of_electrons") or not h.quantity for h in headers
    )
    if study.data.tables or study.columns.day or not is_of_a_cell:
        return None
    logs, prefixes, sweeps, others, beside = [], [], {}, [], []
    for number, file in enumerate(files, 1):
        # Files of different folders may share a name.
        name = f"{number} " * (sum(other.name == file.name for other in files) > 1) + file.name
        recorded, other_sheets = {}, []
        for sheet, text in _texts_of(file, study, headers):
            if (found := _recording_in(text, list(study.targets), headers)) is not None:
                recorded[sheet] = found
            elif recorded or not _has_results(text, list(study.targets)):
                other_sheets.append((file, sheet))
            else:  # a table of results comes before the raw readings that may follow it
                break
        beside += other_sheets if recorded else []
        others += [] if recorded else [file]
        for sheet, (is_a_sweep, readings) in recorded.items():
            stem = PurePath(name).stem
            title = f"{stem} " * (len(files) > 1) + sheet if len(recorded) > 1 else None
            if is_a_sweep:
                sweeps[title or name] = readings
            else:
                logs.append(readings)
                prefixes.append(f"{title or stem} ")
    if not (logs or sweeps):
        return None
    if others[bool(logs) :] or len({log.index.dtype.kind for log in logs}) > 1:
        raise StudyError(
            "data.path: beside a logger's files may stand one sheet of feeds, and beside sweeps "
            "only other sweeps. Give any other table a study of its own."
        )
    if any(_ran_side_by_side(*pair) for pair in combinations(logs, 2)):
        logs = [log.add_prefix(prefix) for log, prefix in zip(logs, prefixes, strict=True)]
    log = pd.concat(logs).groupby(level=0).mean() if logs else pd.DataFrame()
    feeds = read_table(others[0], TableFormat(), []) if others else _feeds_among(beside)
    return Recordings(", ".join(f.name for f in files), checksum(files), log, sweeps, feeds)


def _ran_side_by_side(one: pd.DataFrame, other: pd.DataFrame) -> bool:
    """Tells whether channels of the same name have different readings over the same time."""
    shared = one.columns.intersection(other.columns)
    during = other.loc[(other.index >= one.index.min()) & (other.index <= one.index.max()), shared]
    is_new = during.notna() & ~during.isin(one[~one.index.duplicated()])
    return is_new.any(axis=1).sum() > min(len(one), len(other)) / 2


def _texts_of(file: TableFile, study: Study, targets: list[Header]) -> Iterator[tuple[str, str]]:
    """Yields the name of each sheet, and its cells as delimited text."""
    if not (isinstance(file, FrameTable) or file.content.startswith(_WORKBOOKS)):
        yield "", decoded(file, study.data.encoding)[0]
    elif not any(target.quantity or target.dimension == "voltage" for target in targets):
        return
    elif isinstance(file, FrameTable):
        yield "", pd.DataFrame(file.cells).to_csv(index=False, header=False)
    else:
        try:
            book = pd.ExcelFile(io.BytesIO(file.content), "calamine")
        except Exception:  # the reader of tables says what is wrong, as it does of a missing sheet
            return
        with book:
            sheets = study.data.sheets or book.sheet_names
            for sheet in sheets if set(sheets) <= set(book.sheet_names) else []:
                cells = pd.read_excel(book, sheet, header=None)
                yield str(sheet), cells.to_csv(index=False, header=False)


def _recording_in(
    text: str, names: list[str], targets: list[Header]
) -> tuple[bool, pd.DataFrame] | None:
    """Returns whether the text holds a sweep and not a log, and its readings."""
    for body in bodies_in(text):
        if (sweep := sweep_in(body, names)) is not None:
            return True, sweep
        if (log := log_in(body, targets)) is not None:
            return False, log
    return None


def _has_results(text: str, targets: list[str]) -> bool:
    """Tells a sheet that is headed by a target or a cell's output from one of notes or feeds."""
    cells = {cell.strip(' "') for cell in re.split("[,\r\n]", text[:_OPENING])}
    headers = (read_header(cell) for cell in cells if re.search("[a-zA-Z]", cell))
    return any(h.name in targets or (h.unit and h.quantity in _OF_A_CELL) for h in headers)


def _feeds_among(sheets: list[tuple[TableFile, str]]) -> RawTable | None:
    """Returns the first sheet that gives a COD. The others hold notes or the logger's settings."""
    for file, sheet in sheets:
        with suppress(StudyError):
            table = read_table(file, TableFormat(sheet=sheet), [])
            meters = cell_meters({n: table.units.get(n) for n in table.frame}, PhysicalRoles())
            if meters.keys() & {"COD in", "COD out", "COD removal"}:
                return table
    return None
