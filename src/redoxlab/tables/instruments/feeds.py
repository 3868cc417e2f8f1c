"""Reads what the study and a sheet of feeds say of each channel of a logger."""

from dataclasses import dataclass

import pandas as pd

from redoxlab.chemistry.units import BRACKETED_END
from redoxlab.errors import StudyError, did_you_mean
from redoxlab.findings import Finding, question, quoted, setting_line
from redoxlab.schema.headers import read_header
from redoxlab.schema.inference.logs import names_a_reactor
from redoxlab.schema.inference.moments import CLOCK, moments
from redoxlab.schema.names import match_column
from redoxlab.study import Study
from redoxlab.tables.cells.labels import match_label
from redoxlab.tables.cells.numbers import cell_text, holds_numbers
from redoxlab.tables.cleaning.bookkeeping import fill_down
from redoxlab.tables.instruments.logs import by_the_clock
from redoxlab.tables.instruments.recordings import Recordings
from redoxlab.tables.quantities.cell_readings import cell_readings

_READINGS = ["resistance", "area", "volume", "COD in", "COD out", "COD removal"]


@dataclass(frozen=True)
class Reactor:
    """Holds the conditions and the feeds of one logged reactor."""

    name: str
    channel: str
    conditions: dict[str, object]
    feeds: pd.DataFrame  # for each: the `_READINGS`, in the formulas' units, and when it was `fed`
    constants: pd.Series  # the `_READINGS` that hold for all its cycles


def reactors_of(recordings: Recordings, study: Study) -> tuple[list[Reactor], list[Finding]]:
    sheet = recordings.feeds.frame.copy() if recordings.feeds else pd.DataFrame(dtype=object)
    units = recordings.feeds.units if recordings.feeds else {}
    naming = next((name for name in sheet if names_a_reactor(read_header(name))), None)
    listed = fill_down(sheet[naming]) if naming else pd.Series(dtype=str)
    described, findings = _channels(list(recordings.log), list(listed.unique()), study)
    fed, timing = _feeding_times(sheet.map(cell_text))
    labels = [
        n
        for n in sheet.columns.difference([naming, *timing], sort=False)
        if not (holds_numbers(sheet[n]) or read_header(n).says("notes", "records"))
    ]
    loads = [n for n in sheet if read_header(n).quantity == "load"]
    by_reactor = sheet[labels + loads].replace("", None).groupby(listed) if naming else None
    steady = (
        by_reactor.first().loc[:, (by_reactor.nunique() == 1).all()]
        if by_reactor
        else pd.DataFrame()
    )
    reactors = []
    for channel, (name, conditions) in described.items():
        if naming and (name := match_label(name, listed) or name) in steady.index:
            conditions = steady.loc[name].to_dict() | conditions
        rows = sheet[listed == name] if naming else sheet
        both = (
            pd.concat([pd.DataFrame([conditions], [0]), rows.assign(**conditions)])
            .astype(object)
            .fillna("")
        )
        roles = study.columns.roles
        if any(read_header(n).quantity == "load" for n in conditions):  # before that of the study
            roles = roles.model_copy(update={"resistance": None})
        readings = cell_readings(both, units, study.data.decimal, roles)[_READINGS]
        feeds = readings.iloc[1:].assign(fed=pd.NaT if fed is None else fed)
        constants = readings[["resistance", "area", "volume"]].ffill().iloc[-1]
        reactors.append(Reactor(name, channel, conditions, feeds, constants))
    return reactors, findings


def _feeding_times(texts: pd.DataFrame) -> tuple[pd.Series | None, list[str]]:
    """Returns the first column of dates, with any time of day beside it, and their headers."""
    clocks = [name for name in texts if texts[name].str.fullmatch(CLOCK).mean() > 0.5]
    for name, dates in texts.items():
        if clocks:
            days = dates.str.removesuffix(" 00:00:00")
            dates = dates.where(days.str.contains(":"), days + " " + texts[clocks[0]]).str.strip()
        if (found := moments(dates)) is not None:
            return by_the_clock(found, dates), [str(name), *clocks]
    return None, clocks


def _channels(
    headers: list[str], listed: list[str], study: Study
) -> tuple[dict[str, tuple[str, dict[str, object]]], list[Finding]]:
    """Returns for each channel that is used its reactor's name and conditions."""
    short = {BRACKETED_END.sub("", header).strip() or header: header for header in headers}
    found: dict[str, tuple[str, dict[str, object]]] = {}
    for key, given in study.description.channels.items():
        if (
            header := match_column(key, headers) or short.get(match_column(key, short) or "")
        ) is None:
            raise StudyError(
                f"description.channels: there is no channel '{key}'. {did_you_mean(key, short)}"
            )
        conditions: dict[str, object] = (
            dict(given) if isinstance(given, dict) else {"reactor": given}
        )
        name = conditions.pop(match_column("reactor", conditions) or "", key)
        found[header] = cell_text(name), conditions  # type: ignore[arg-type]
    if (
        found
        and listed
        and (unknown := [n for n, _ in found.values() if not match_label(n, listed)])
    ):
        raise StudyError(
            f"description.channels: the sheet of feeds has no reactor '{unknown[0]}'. "
            + did_you_mean(unknown[0], listed)
        )
    if found and (unlisted := [header for header in headers if header not in found]):
        message = (
            f"The study does not list these channels, which are left out: {quoted(unlisted, 10)}."
        )
        return found, [Finding("unlisted_channel", message)]
    if found or not listed or any(match_label(name, listed) for name in short):
        return found or {header: (name, {}) for name, header in short.items()}, []
    guess = dict(zip(short, listed, strict=False))
    message = (
        f"Are the channels, in turn, the reactors {', '.join(guess.values())}? They were taken so. "
        "If not, correct the line of the answer."
    )
    asked = question("channels", message, {"Yes": setting_line("description.channels", guess)})
    return {short[channel]: (name, {}) for channel, name in guess.items()}, [asked]
