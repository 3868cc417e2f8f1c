"""Reads a logger's voltages along time."""

import re
import warnings

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from redoxlab.chemistry.units import convert
from redoxlab.schema.headers import Header
from redoxlab.schema.inference.logs import names_a_reactor
from redoxlab.schema.inference.moments import CLOCK, DATE, moments
from redoxlab.schema.names import match_column
from redoxlab.tables.cells.numbers import cell_text
from redoxlab.tables.instruments.bodies import Body, numbers_in

_FEWEST_READINGS = 200  # of a channel
_LONGEST_INTERVAL, _SHORTEST_LOG = 2.0, 3.0  # hours
_MOST_CHANNELS = 100  # a column with more values holds readings
_MOST_OF_A_CELL = 1.5  # volts


def log_in(body: Body, targets: list[Header]) -> pd.DataFrame | None:
    """Returns the volts by channel and by time, or None if the numbers are no log."""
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
    if (channels := _channel_of_each_line(headers, cells, set(units))) is not None:
        units = {n: unit for n, unit in units.items() if n != channels.name}
        rest = cells.drop(columns=[*timed, *units, channels.name])
        if not units or _tells_channels_apart(rest, channels):
            return None  # a table with conditions, which a log would lose
    if (
        len(cells) < _FEWEST_READINGS * (1 if channels is None else channels.nunique())
        or (when := _times(cells[timed], headers[timed[0]], body)) is None
    ):
        return None
    hours = when if when.dtype.kind == "f" else (when - when.min()) / pd.Timedelta(hours=1)
    steps = hours.diff() if channels is None else hours.groupby(channels).diff()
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
    if channels is not None:
        return _by_channel(pd.DataFrame(volts), when, channels)
    log = pd.DataFrame(volts, copy=False).set_index(when)[when.notna().to_numpy()]
    is_a_channel = log.notna().any() | log.columns.isin([h.name for h in body.headers if h.unit])
    return log.loc[:, is_a_channel] if log.count().any() else None


def _channel_of_each_line(
    headers: dict[int, Header], cells: pd.DataFrame, voltages: set[int]
) -> pd.Series | None:
    """Returns the column that names each line's channel, unless each channel has a column."""
    named = [n for n, header in headers.items() if names_a_reactor(header)]
    if len(voltages.intersection(named)) > 1:
        return None
    return next((cells[n] for n in named if 1 < cells[n].nunique() <= _MOST_CHANNELS), None)


def _tells_channels_apart(labels: pd.DataFrame, channels: pd.Series) -> bool:
    """Tells whether any of these columns has one value for each channel, and not one for all."""
    return bool((labels.groupby(channels).nunique().max().eq(1) & labels.nunique().gt(1)).any())


def _by_channel(volts: pd.DataFrame, when: pd.Series, channels: pd.Series) -> pd.DataFrame:
    """Returns a log that has a line for each reading with a column for each channel."""
    log = volts.groupby([when, channels]).mean().unstack()
    names = [cell_text(label) + f" {name}" * (volts.shape[1] > 1) for name, label in log]
    return pd.DataFrame(log.to_numpy(), log.index, names)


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
