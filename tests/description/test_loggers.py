"""Simulated logs and sheets of feeds, with the flaws that they have in a lab."""

import numpy as np
import pandas as pd
import pytest

import redoxlab

RIG = {"roles": {"resistance": {"value": 1, "unit": "kohm"}, "volume": {"value": 28, "unit": "mL"}}}
START, HOURS = pd.Timestamp("2026-03-02 09:00"), np.arange(0, 240, 0.25)
WHEN = START + pd.to_timedelta(HOURS, "h")
MILLIVOLTS = 500 * (1 - np.exp(-(HOURS % 48))) / (1 + np.exp((HOURS % 48 - 34) / 2))
CHARGE, EFFICIENCY = 59.4, 22.0  # 0.5 mA for 33 h; from 28 mL that lose 800 mg/L
LOG = pd.DataFrame({"Timestamp": WHEN, "CH1 (mV)": MILLIVOLTS, "CH2 (mV)": MILLIVOLTS})
FEEDS = pd.DataFrame(
    {"Reactor": reactor, "Fed": START + pd.Timedelta(days=day)}
    | {"COD in (mg/L)": 1000, "COD out (mg/L)": 200}
    for reactor in ("CH1", "CH2")
    for day in range(0, 10, 2)
)
LINES = LOG.melt("Timestamp", var_name="Channel", value_name="Voltage (mV)").assign(
    Channel=lambda lines: lines["Channel"].str[:3]
)
LAG = pd.to_timedelta(LINES["Channel"].eq("CH2") * 2, "s")  # a logger scans its channels in turn


def described(*tables, **settings):
    return redoxlab.describe(list(tables), "Voltage (mV)", columns=RIG, **settings)


@pytest.mark.parametrize(
    "log",
    [
        LOG.assign(Timestamp=WHEN.strftime("%Y-%m-%dT%H:%M:%S+08:00")),
        LOG.assign(Timestamp=(WHEN - pd.Timestamp(0)).total_seconds()).rename(
            columns={"Timestamp": "Time (s)"}
        ),
        LOG.assign(Alarm="LLLL"),
        LOG.assign(**{"CH1 (mV)": LOG["CH1 (mV)"].mask(LOG.index.isin([50, 51, 52]), 9.9e37)}),
        LINES,
        LINES.sort_values("Timestamp", kind="stable").assign(Status="OK"),
        LINES.assign(Timestamp=LINES["Timestamp"] + LAG).sort_values("Timestamp"),
        LINES.rename(columns={"Voltage (mV)": "Value"}),
    ],
    ids=[
        *("time zone", "unix seconds", "alarms", "out of range"),
        *("stacked", "in turn", "lagging", "no unit"),
    ],
)
def test_a_log_meets_its_feeds_however_it_is_written(log):
    cycles = described(log, FEEDS).cycles
    assert cycles["start"][0] == "2026-03-02 09:00"
    assert cycles["duration (h)"].tolist() == pytest.approx([48] * 10, abs=0.3)
    assert cycles["coulombic efficiency (%)"].tolist() == pytest.approx([EFFICIENCY] * 10, rel=0.01)


@pytest.mark.parametrize("listed", [[0], [0, 1, 2], [0, 1, 3, 4], [2, 3, 4]])
def test_a_feed_that_the_sheet_lacks_still_starts_a_cycle(listed):
    cycles = described(LOG.iloc[:, :2], FEEDS.iloc[listed]).cycles
    assert cycles["charge (C)"].tolist() == pytest.approx([CHARGE] * 5, rel=0.01)
    assert cycles["coulombic efficiency (%)"].dropna().index.tolist() == listed


@pytest.mark.parametrize("days", [-365, 365])
def test_feeds_of_another_year_give_no_efficiency(days):
    found = described(LOG, FEEDS.assign(Fed=FEEDS["Fed"] + pd.Timedelta(days=days)))
    assert found.cycles["charge (C)"].tolist() == pytest.approx([CHARGE] * 10, rel=0.01)
    assert "within the log" in repr(found)


def test_a_time_of_day_and_an_operator_are_no_conditions():
    feeds = FEEDS.assign(Fed=FEEDS["Fed"].dt.normalize(), Time="08:30", Anode="Felt")
    found = described(LOG, feeds.assign(Operator=np.repeat(["Ana", "Bo"], 5)))
    assert found.cycles["start"][1] == "2026-03-04 08:30"
    assert found.conditions["runs"].tolist() == [2]


@pytest.mark.parametrize("dead", [0, np.random.default_rng(0).normal(0, 0.3, len(LOG)), "OVER"])
def test_a_dead_channel_is_named_and_left_out(dead):
    found = described(LOG.assign(**{"CH2 (mV)": dead}))
    assert set(found.cycles["reactor"]) == {"CH1"}
    assert "'CH2'" in repr(found)


def test_files_are_joined_in_time_but_never_averaged():
    one = LOG.iloc[:, :2]
    assert len(described(one[:700], one).cycles) == 5
    cycles = described(one, one.assign(**{"CH1 (mV)": MILLIVOLTS / 2})).cycles
    assert cycles["charge (C)"].tolist() == pytest.approx([CHARGE] * 5 + [CHARGE / 2] * 5, rel=0.01)


def test_a_reactors_resistor_comes_before_that_of_the_study():
    channels = {"CH1": "R1", "CH2": {"reactor": "R2", "Resistance (ohm)": 500}}
    cycles = described(LOG, description={"channels": channels}).cycles
    assert cycles["charge (C)"].tolist() == pytest.approx([CHARGE] * 5 + [2 * CHARGE] * 5, rel=0.01)


def test_a_log_without_cycles_says_why_nothing_is_compared():
    assert "continuous flow" in repr(described(LOG.iloc[:, :1].assign(**{"CH1 (mV)": 500})))


def test_numbered_channels_are_no_voltages():
    numbered = LINES.assign(Channel=LINES["Channel"].map({"CH1": 101, "CH2": 102}))
    cycles = described(numbered.rename(columns={"Voltage (mV)": "Reading"})).cycles
    assert cycles["reactor"].tolist() == ["101"] * 5 + ["102"] * 5
    assert cycles["charge (C)"].tolist() == pytest.approx([CHARGE] * 10, rel=0.01)


def test_a_dead_channel_names_no_channels():
    noise = np.random.default_rng(0).integers(-1, 2, len(LOG))
    log = pd.DataFrame({"Timestamp": WHEN, "Channel 1": noise, "Channel 2": MILLIVOLTS})
    assert described(log).cycles["reactor"].tolist() == ["Channel 2"] * 5


def test_a_table_of_reactors_with_their_conditions_stays_a_table():
    rows = LINES.assign(Anode=LINES["Channel"].map({"CH1": "Felt", "CH2": "Cloth"}))
    found = described(rows.assign(Timestamp=rows["Timestamp"] + LAG).sort_values("Timestamp"))
    assert found.cycles.empty
    assert "a log of 2 reactors" in repr(found)
    assert repr(found).endswith("each reactor, day by day.")


def workbook(path, sheets):
    with pd.ExcelWriter(path) as book:
        for name, cells in sheets.items():
            cells.to_excel(book, sheet_name=name, index=False)
    return path


@pytest.mark.parametrize("first", ["Week 1", "Setup", "Empty", "Feeds"])
def test_the_sheets_of_a_workbook_are_read_as_files_would_be(tmp_path, first):
    notes = pd.DataFrame({"Setting": ["Function", "Range"], "Value": ["DC Voltage", "1 V"]})
    sheets = {"Week 1": LOG[:500], "Setup": notes, "Empty": pd.DataFrame()}
    sheets |= {"Week 2": LOG[500:], "Feeds": FEEDS}
    sheets = {first: sheets[first]} | sheets
    cycles = described(workbook(tmp_path / "cells.xlsx", sheets)).cycles
    assert cycles["coulombic efficiency (%)"].tolist() == pytest.approx([EFFICIENCY] * 10, rel=0.01)


def test_a_table_of_results_comes_before_the_log_behind_it(tmp_path):
    ohms = np.array([50, 100, 200, 500, 1000, 2000])
    loads = pd.DataFrame({"Resistance (ohm)": ohms, "Voltage (mV)": 600 * ohms / (ohms + 100)})
    file = workbook(tmp_path / "cell.xlsx", {"Polarisation": loads, "Raw": LOG})
    found = redoxlab.describe(file, "Voltage (mV)")
    assert found.cycles.empty
    assert found.conditions["peak power (mW)"].tolist() == pytest.approx([0.9], rel=0.02)


def test_each_sheet_of_sweeps_is_a_curve(tmp_path):
    volts = np.linspace(0.6, 0, 121)
    sheets = {
        name: pd.DataFrame({"Voltage (V)": volts, "Current (mA)": 1000 * (0.6 - volts) / ohms})
        for name, ohms in [("0.5 M", 100), ("0.1 M", 200)]
    }
    found = redoxlab.describe(workbook(tmp_path / "sweeps.xlsx", sheets), "Voltage (V)").conditions
    assert found.iloc[:, 0].tolist() == ["0.5 M", "0.1 M"]
    assert found["peak power (mW)"].tolist() == pytest.approx([0.9, 0.45])


def test_a_channel_that_the_study_does_not_list_is_named():
    found = described(LOG, description={"channels": {"CH1": "R1"}})
    assert set(found.cycles["reactor"]) == {"R1"}
    assert "left out: 'CH2 (mV)'" in repr(found)
