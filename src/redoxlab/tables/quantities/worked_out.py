"""Adds the columns that a lab's records imply: a fuel cell's output, and the day of operation."""

from dataclasses import replace

import pandas as pd

from redoxlab.chemistry.units import convert
from redoxlab.errors import StudyError
from redoxlab.findings import about_columns
from redoxlab.schema.cell_meters import UNITS, reading_in
from redoxlab.schema.headers import read_header
from redoxlab.schema.inference.logs import (
    FEWEST_DAYS,
    FEWEST_READINGS,
    OUTPUTS,
    is_in_days,
    names_a_reactor,
)
from redoxlab.schema.inference.moments import CLOCK, moments
from redoxlab.schema.names import match_column
from redoxlab.schema.runs import CURVE_POINTS
from redoxlab.study import Columns, Data, Target
from redoxlab.tables.cells.loads import as_numbers
from redoxlab.tables.cells.numbers import cell_text
from redoxlab.tables.layout.raw_table import RawTable
from redoxlab.tables.quantities.cell_readings import (
    COULOMBIC_EFFICIENCY,
    RECOVERY_BY_COD,
    RECOVERY_BY_VOLUME,
    cell_readings,
    peak_in,
)
from redoxlab.tables.reshaping.conditions import CONDITION

DAY = "Day"
_POWERS = {
    "power per area": "Power density (mW/m²)",
    "power per volume": "Power density (W/m³)",
    "power": "Power (mW)",
}
_FEED = "the volume and the time or else the flow"
_BY_FORMULA = {  # how it is worked out, and what that needs beside the load and the voltage
    "current": ("I = U / R", ""),
    "power": ("P = U I", ""),
    "current per area": ("I / A", "an area"),
    "power per area": ("U I / A", "an area"),
    "current per volume": ("I / V", "a volume"),
    "power per volume": ("U I / V", "a volume"),
    COULOMBIC_EFFICIENCY: ("8 I / (F q ΔCOD)", f"the COD in and out, and {_FEED}"),
    RECOVERY_BY_VOLUME: ("P / q", _FEED),
    RECOVERY_BY_COD: ("P / (q ΔCOD)", f"the COD in and out, and {_FEED}"),
}


def results_behind(targets: list[str], headers: list[str]) -> list[str]:
    """Returns the results to look for in a sheet.

    Where a sheet has voltages, they are what its columns hold, and the rest is worked out.
    """
    if len(_voltages(headers)) < 2 and not _voltages(targets):
        return targets
    measured = [name for name in targets if match_column(name, headers) or not _reading_for(name)]
    return measured or ["Voltage"]


def _voltages(headers: list[str]) -> list[str]:
    return [name for name in headers if read_header(name).dimension == "voltage"]


def with_worked_out(
    table: RawTable, data: Data, targets: dict[str, Target], columns: Columns
) -> RawTable:
    frame = table.frame.copy()
    loads = [name for name in frame if read_header(name, table.units.get(name)).quantity == "load"]
    for name in loads:
        unit = read_header(name, table.units.get(name)).unit
        frame[name] = as_numbers(frame[name], unit)
        if unit is None and not frame[name].equals(table.frame[name]):  # 4k7 is in ohms
            table = replace(table, units=table.units | {name: "ohm"})
    table = _with_days(replace(table, frame=frame), targets, columns)
    held = {table.reshaping.targets.get(key, key): target for key, target in targets.items()}
    lacking = [
        name
        for name, target in held.items()
        if not (target.product or target.quotient or match_column(name, frame.columns))
        and _reading_for(name)
    ]
    is_swept = any(frame[name].nunique() >= CURVE_POINTS for name in loads)
    # A voltage has no best value, but the power that it implies does.
    wants_power = is_swept and all(
        target.goal is None
        and (target.kind == "voltage" or read_header(name).dimension == "voltage")
        for name, target in held.items()
    )
    wants_power &= not any(read_header(n).quantity in ("power", "power_density") for n in frame)
    if frame.empty or not (lacking or wants_power):
        return table
    readings = cell_readings(frame, table.units, data.decimal, columns.roles)
    if readings["power"].isna().all():
        return table
    if wants_power:
        power = next(title for reading, title in _POWERS.items() if readings[reading].notna().any())
        table, lacking = replace(table, reshaping=replace(table.reshaping, also=[power])), [power]
    peak = peak_in(frame, table.units, columns.roles)
    for name in lacking:
        if peak and _reading_for(name) not in UNITS:
            raise StudyError(
                f"Is '{peak}' held for the whole of each cycle? '{name}' needs the mean, and a "
                "peak would overstate it. Add a column of the mean voltage, or describe the "
                "logger's file. If it is steady, name that column under columns.roles."
            )
        table = _with_reading(table, name, readings)
    return replace(table, reshaping=replace(table.reshaping, by_roles=columns.roles))


def _reading_for(target: str) -> str | None:
    header = read_header(target)
    if header.says("of_electrons") and not header.says("may_pass_100"):
        return COULOMBIC_EFFICIENCY
    if header.quantity == "energy" and (header.says("produced") or target.startswith("NER")):
        units = {RECOVERY_BY_VOLUME: "kWh/m³", RECOVERY_BY_COD: "kWh/kg"}
        unit = (header.unit or "").removesuffix("COD").strip()
        return next((name for name, usual in units.items() if convert(1.0, unit, usual) == 1), None)
    reading = reading_in(header)
    return reading if reading in _BY_FORMULA else None


def _with_reading(table: RawTable, name: str, readings: pd.DataFrame) -> RawTable:
    reading = str(_reading_for(name))
    formula, needs = _BY_FORMULA[reading]
    if readings[reading].isna().all():
        raise StudyError(
            f"targets: there is no column '{name}', and to work it out needs {needs}. Give each a "
            "column with its unit, or a value under columns.roles. 'Power (mW)' needs none."
        )
    factor = convert(1.0, UNITS[reading], str(read_header(name).unit)) if reading in UNITS else 1.0
    values = (factor * readings[reading]).map(lambda v: "" if pd.isna(v) else float(f"{v:.6g}"))
    return _with_column(table, name, values, f"'{name}' is worked out for each row, as {formula}.")


def _with_column(table: RawTable, name: str, values: pd.Series, message: str) -> RawTable:
    return replace(
        table,
        frame=table.frame.assign(**{name: values.astype(object)}),
        findings=[*table.findings, about_columns("worked_out", message, name)],
        reshaping=replace(table.reshaping, worked_out=[*table.reshaping.worked_out, name]),
    )


def _with_days(table: RawTable, targets: dict[str, Target], columns: Columns) -> RawTable:
    """Adds the day of operation to a log that has dates alone.

    The dates of separate experiments mean nothing.
    """
    if columns.time or columns.sweep or (dates := _dates_in(table)) is None:
        return table
    reactors = [n for n in table.frame if names_a_reactor(read_header(n))]
    reactors += [CONDITION] * bool(table.reshaping.origins.gathered and CONDITION in table.frame)
    names = [table.reshaping.targets.get(name, name) for name in targets]
    is_of_a_cell = any(read_header(name).quantity in OUTPUTS for name in names)
    by_reactor = dates.groupby(table.frame[reactors[0]].astype(str) if reactors else dates.notna())
    fewest = FEWEST_READINGS if is_of_a_cell else FEWEST_DAYS
    is_daily = by_reactor.nunique().median() >= max(fewest, by_reactor.count().median() / 3)
    if not (columns.day == DAY or (is_daily and (reactors or is_of_a_cell))):
        return table
    message = f"'{DAY}' counts from the first '{dates.name}', as day 1."
    return _with_column(table, DAY, _days(dates), message)


def _days(dates: pd.Series) -> pd.Series:
    return ((dates - dates.min()) / pd.Timedelta(days=1) + 1).round(4).astype(object).fillna("")


def _dates_in(table: RawTable) -> pd.Series | None:
    """Returns the moment of each row, unless the table counts its days itself."""
    frame = table.frame
    headers = [read_header(name, table.units.get(name)) for name in frame]
    dated = [h.name for h in headers if h.says("date") or (h.says("time") and not h.unit)]
    if DAY in frame or any(map(is_in_days, headers)):
        return None
    texts = {name: frame[name].map(cell_text) for name in dated}
    clocks = [text for text in texts.values() if text.str.fullmatch(CLOCK).mean() > 0.5]
    for name, dates in texts.items():
        has_its_time = dates.str.contains(r"\d:\d").any() or not clocks
        if (found := moments(dates if has_its_time else dates + " " + clocks[0])) is not None:
            return found.rename(name)
    return None
