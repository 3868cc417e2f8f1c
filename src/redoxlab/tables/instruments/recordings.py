"""Reads a logger's voltages along time, or a potentiostat's sweeps."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from pathlib import PurePath

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from redoxlab.chemistry.units import convert
from redoxlab.errors import StudyError
from redoxlab.schema.cell_meters import cell_meters
from redoxlab.schema.headers import Header, read_header
from redoxlab.schema.inference.moments import CLOCK, DATE, moments
from redoxlab.schema.names import match_column
from redoxlab.study import PhysicalRoles, Study, TableFormat
from redoxlab.tables.files.frames import FrameTable
from redoxlab.tables.files.opening import TableFile, checksum
from redoxlab.tables.files.text_files import decoded
from redoxlab.tables.instruments.bodies import Body, bodies_in, numbers_in
from redoxlab.tables.layout.raw_table import RawTable
from redoxlab.tables.reshaping.reading import read_table

_FEWEST_OF_A_LOG, _FEWEST_OF_A_SWEEP = 200, 50  # readings
_LONGEST_INTERVAL, _SHORTEST_LOG = 2.0, 3.0  # hours
_LARGEST_STEP = 0.1  # of a sweep's range. A table of several curves jumps back further
_MOST_OF_A_CELL = 1.5  # volts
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
        recorded = {}
        for sheet, text in _texts_of(file, study, headers):
            if (found := _recording_in(text, list(study.targets), headers)) is not None:
                recorded[sheet] = found
            elif recorded:
                beside.append((file, sheet))
            else:  # its first sheet says whether a workbook is an instrument's
                break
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
        if (sweep := _sweep_in(body, names)) is not None:
            return True, sweep
        if (log := _log_in(body, targets)) is not None:
            return False, log
    return None


def _feeds_among(sheets: list[tuple[TableFile, str]]) -> RawTable | None:
    """Returns the first sheet that gives a COD. The others hold notes or the logger's settings."""
    for file, sheet in sheets:
        with suppress(StudyError):
            table = read_table(file, TableFormat(sheet=sheet), [])
            meters = cell_meters({n: table.units.get(n) for n in table.frame}, PhysicalRoles())
            if meters.keys() & {"COD in", "COD out", "COD removal"}:
                return table
    return None


def _sweep_in(body: Body, targets: list[str]) -> pd.DataFrame | None:
    volts, amperes = (
        [n for n, h in enumerate(body.headers) if h.dimension == kind]
        for kind in ("voltage", "current")
    )
    if not (volts and amperes):
        return None
    cells, columns = body.read(), {}
    for unit, places in [("V", volts), ("A", amperes)]:
        # What the user names comes first, and what was only set comes last.
        at = min(
            places,
            key=lambda n: (
                not match_column(body.headers[n].name, targets),
                body.headers[n].is_about("set_point"),
            ),
        )
        columns[unit] = numbers_in(cells[at], body.has_decimal_commas) * convert(
            1.0, str(body.headers[at].unit), unit
        )
    sweep = pd.DataFrame(columns).dropna()
    sweep = sweep[(sweep["A"] != 0) | (sweep["A"].shift(-1) != 0)]  # of a rest, only its end
    steps, span = sweep["V"].diff().abs(), np.ptp(sweep["V"]) if len(sweep) else 0
    # Its voltage moves in small steps, and is never held for long.
    is_swept = steps.max() < _LARGEST_STEP * span and np.histogram(sweep["V"], 10)[
        0
    ].max() < 0.25 * len(sweep)
    return sweep if len(sweep) >= _FEWEST_OF_A_SWEEP and is_swept else None


def _log_in(body: Body, targets: list[Header]) -> pd.DataFrame | None:
    headers = dict(enumerate(body.headers))
    first = body.text[body.start : body.start + 2000].splitlines()[0].split(body.delimiter)
    dated = [
        n
        for n, cell in enumerate(first)
        if DATE.fullmatch(c := cell.strip(' "')) or CLOCK.fullmatch(c)
    ]
    timed = (
        dated[:2] or [n for n, h in headers.items() if h.dimension == "time" or h.says("date")][:1]
    )
    units = {n: h.unit for n, h in headers.items() if h.dimension == "voltage"}
    stated = next((target.unit for target in targets if target.dimension == "voltage"), None)
    unnamed = [
        n
        for n, h in headers.items()
        if h.name and not (h.unit or h.quantity or h.says("number", "counter"))
    ]
    units = units or {n: stated for n in unnamed if n not in timed and stated}
    others = [h.name for n, h in headers.items() if n not in units]
    if not (timed and units) or any(match_column(target.name, others) for target in targets):
        return None
    cells = body.read()
    if (
        len(cells) < _FEWEST_OF_A_LOG
        or (when := _times(cells[timed], headers[timed[0]], body)) is None
    ):
        return None
    hours = when if when.dtype.kind == "f" else (when - when.min()) / pd.Timedelta(hours=1)
    steps = hours.diff()
    # Several runs under one another start their time again, and are an ordinary table.
    if (
        not 0 < steps.median() <= _LONGEST_INTERVAL
        or steps.min() < -_LONGEST_INTERVAL
        or hours.max() < _SHORTEST_LOG
    ):
        return None
    volts = {
        headers[n].name: _within_range(
            numbers_in(cells.pop(n), body.has_decimal_commas) * convert(1.0, str(unit), "V")
        )
        for n, unit in units.items()
    }
    log = pd.DataFrame(volts, copy=False).set_index(when)[when.notna().to_numpy()]
    is_a_channel = log.notna().any() | log.columns.isin([h.name for h in body.headers if h.unit])
    return log.loc[:, is_a_channel] if log.count().any() else None


def _within_range(volts: pd.Series) -> pd.Series:
    """Blanks the numbers, such as 9999 or 9.9E+37, that a logger writes when out of its range."""
    return volts.mask(volts.abs() > max(_MOST_OF_A_CELL, 3 * volts.abs().quantile(0.9)))


def _times(cells: pd.DataFrame, header: Header, body: Body) -> pd.Series | None:
    """Returns the moment of each reading, or else its hours since the start."""
    first = cells.iloc[:, 0]
    is_elapsed = not CLOCK.fullmatch(str(first.iloc[0])) and moments(first[:9].astype(str)) is None
    if header.dimension == "time" and is_elapsed:
        return numbers_in(first, body.has_decimal_commas) * convert(1.0, str(header.unit), "h")
    texts = (
        first.astype(str)
        if cells.shape[1] == 1
        else first.astype(str) + " " + cells.iloc[:, 1].astype(str)
    )
    if CLOCK.fullmatch(texts.iloc[0]):
        hours = pd.to_timedelta(texts, errors="coerce") / pd.Timedelta(hours=1)
        return hours + 24 * (hours.diff() < -12).cumsum() - hours.iloc[0]  # a clock passes midnight
    # To parse a million dates one by one takes a minute, so a sample settles their format.
    sample = texts.iloc[:: max(1, len(texts) // 500)]
    if (known := moments(sample)) is None:
        return None
    with warnings.catch_warnings(action="ignore"):
        forms = {
            guess_datetime_format(sample.iloc[1], dayfirst=is_first) for is_first in (False, True)
        }
    for form in filter(None, forms):
        if (pd.to_datetime(sample, format=form, errors="coerce", utc=True) == known).mean() > 0.9:
            return by_the_clock(
                pd.to_datetime(texts, format=form, errors="coerce", utc=True), texts
            )
    return None if (found := moments(texts)) is None else by_the_clock(found, texts)


def by_the_clock(found: pd.Series, texts: pd.Series) -> pd.Series:
    """Returns these moments in the time zone of the first, as a sheet of feeds would note them."""
    offset = re.search(r":[\d.]+ ?([+-]\d\d:?\d\d)$", texts[found.first_valid_index()])
    return (found.dt.tz_convert(offset[1]) if offset else found).dt.tz_localize(None)
