"""Simulated files of loggers and potentiostats, against their truths."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import redoxlab

SIMULATED = Path(__file__).parent / "simulated"
LOGGER, FEEDS, VOLTAGE = SIMULATED / "logger.csv", SIMULATED / "cod.xlsx", "Voltage (mV)"
RIG = {"roles": {"resistance": {"value": 1, "unit": "kohm"}, "volume": {"value": 28, "unit": "mL"}}}
CHANNELS = {"channels": {f"CH{n}": f"R{n}" for n in range(1, 5)}}
EFFICIENCY = "coulombic efficiency (%)"


@pytest.fixture(scope="module")
def truth():
    return pd.read_csv(SIMULATED / "mfc_truth.csv")


@pytest.fixture(scope="module")
def log():
    return pd.read_csv(LOGGER, parse_dates=["Date/Time"])


def cycles_of(*files):
    return redoxlab.describe(list(files), VOLTAGE, columns=RIG, description=CHANNELS).cycles


def test_each_fed_cycle_has_its_true_charge_and_efficiency(truth):
    cycles = cycles_of(LOGGER, FEEDS)
    assert cycles["reactor"].tolist() == truth["Reactor"].tolist()
    whole = cycles["state"] != "gap"
    assert whole.mean() > 0.8
    for header, true_header in [("charge (C)", "Q (C)"), (EFFICIENCY, "CE"), ("duration (h)", "h")]:
        assert cycles[header][whole].tolist() == pytest.approx(
            truth[true_header][whole].tolist(), rel=0.02
        )
    assert set(cycles.query("cycle == 1")["state"]) == {"start-up"}


def test_without_feeds_a_cycle_starts_where_the_voltage_recovers(truth):
    cycles = cycles_of(LOGGER)
    whole = cycles["state"] != "gap"
    assert cycles["charge (C)"][whole].tolist() == pytest.approx(
        truth["Q (C)"][whole].tolist(), rel=0.02
    )


def test_anodes_are_compared_with_the_reactor_as_the_replicate():
    found = redoxlab.describe([LOGGER, FEEDS], VOLTAGE, columns=RIG)
    assert "channels" in set(found.questions["kind"])
    assert set(found.comparisons["factor"]) == {"Anode"}
    assert set(found.comparisons["runs"]) == {2}


def as_a_german_logger(log):
    when = log["Date/Time"].dt
    cells = {"Datum": when.strftime("%d.%m.%Y"), "Zeit": when.strftime("%H:%M:%S")}
    cells |= {f"CH{n} [V]": log[f"CH{n} (mV)"] / 1000 for n in range(1, 5)}
    text = pd.DataFrame(cells).to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n")
    return "Gerät;GL240\r\nIntervall;10 min\r\n\r\n" + text


def with_a_line_of_units(log):
    cells = log.assign(**{"Date/Time": log["Date/Time"].dt.strftime("%m/%d/%Y %I:%M:%S %p")})
    return "Time,CH1,CH2,CH3,CH4\n,mV,mV,mV,mV\n" + cells.to_csv(index=False, header=False)


def in_seconds_with_swapped_leads(log):
    seconds = (log["Date/Time"] - log["Date/Time"][0]).dt.total_seconds().rename("Time (s)")
    return pd.concat([seconds, -log.iloc[:, 1:]], axis=1).to_csv(sep="\t", index=False)


@pytest.mark.parametrize(
    "saved", [as_a_german_logger, with_a_line_of_units, in_seconds_with_swapped_leads]
)
def test_a_logger_gives_the_same_cycles_however_it_writes_them(saved, log, tmp_path):
    (file := tmp_path / "log.txt").write_bytes(saved(log).encode("cp1252"))
    found, expected = (cycles_of(path)["charge (C)"].tolist() for path in (file, LOGGER))
    assert found == pytest.approx(expected, rel=1e-6)


def test_a_cycle_with_a_long_gap_is_marked_and_not_compared(log):
    is_lost = log["Date/Time"].between("2026-03-09 06:00", "2026-03-09 20:00")
    found = redoxlab.describe([log[~is_lost], FEEDS], VOLTAGE, columns=RIG, description=CHANNELS)
    third = found.cycles.query("cycle == 3")
    assert set(third["state"]) == {"gap"}
    assert third["gap (h)"].tolist() == pytest.approx([14.3] * 4, abs=0.1)


def test_worked_values_of_a_steady_cycle():
    hours = np.linspace(0, 24, 241)
    log = pd.DataFrame({"Time (h)": hours, "CH1 (V)": 0.5})
    feeds = pd.DataFrame({"Reactor": ["CH1"], "COD in (mg/L)": 900, "COD out (mg/L)": 100})
    cycle = redoxlab.describe([log, feeds], VOLTAGE, columns=RIG).cycles.iloc[0]
    efficiency = 100 * 8 * 43.2 / (96485 * 0.028 * 0.8)
    expected = {"charge (C)": 43.2, "energy (J)": 21.6, EFFICIENCY: efficiency}
    assert cycle[list(expected)].to_dict() == pytest.approx(expected, rel=1e-4)


def test_a_channel_that_the_logger_lacks_is_named():
    with pytest.raises(redoxlab.StudyError, match="no channel 'CH9'"):
        redoxlab.describe(LOGGER, VOLTAGE, description={"channels": {"CH9": "R1"}})


def test_a_peak_voltage_gives_no_coulombic_efficiency():
    with pytest.raises(redoxlab.StudyError, match="a peak would overstate it"):
        redoxlab.describe(SIMULATED / "cycles.xlsx", "Coulombic efficiency (%)")


def test_an_overshoot_is_named_and_keeps_its_peak():
    found = redoxlab.describe(SIMULATED / "overshoot.xlsx", VOLTAGE).polarisation
    (curve,) = found[found["note"].str.contains("overshoot")].to_dict("records")
    assert "R2" in curve["run"]
    assert curve["peak power (mW)"] == pytest.approx(0.42, abs=0.01)


def as_gamry(volts, amperes):
    lines = [
        f"\t{n}\t{n:.1f}\t{v:.5E}\t{a:.5E}\t0.0E+000\t...........\r\n"
        for n, (v, a) in enumerate(zip(volts, amperes, strict=True))
    ]
    return (
        "EXPLAIN\r\nTAG\tLSV\r\nSCANRATE\tQUANT\t1.00000E+000\tScan Rate (mV/s)\r\nCURVE\tTABLE\r\n"
        "\tPt\tT\tVf\tIm\tVu\tOver\r\n\t#\ts\tV vs. Ref.\tA\tV\tbits\r\n" + "".join(lines)
    )


def as_autolab(volts, amperes):
    cells = {"Potential applied (V)": volts, "Time (s)": np.arange(len(volts))}
    cells |= {"WE(1).Current (A)": -amperes, "WE(1).Potential (V)": volts}
    return pd.DataFrame(cells).to_csv(sep=";", decimal=",", index=False)


@pytest.mark.parametrize("name", ["sweep_eclab.mpt", "sweep_chi.txt"])
def test_a_sweep_gives_its_peak_and_resistance(name):
    curve = redoxlab.describe(SIMULATED / name, "Voltage (V)").polarisation.iloc[0]
    assert curve["peak power (mW)"] == pytest.approx(0.749, rel=0.01)
    assert curve["internal resistance (Ω)"] == pytest.approx(145, rel=0.06)


@pytest.mark.parametrize("saved", [as_gamry, as_autolab])
def test_other_makers_and_either_sign(saved, tmp_path):
    volts = np.linspace(0.7, 0, 141)
    (file := tmp_path / "sweep.dta").write_text(saved(volts, (volts - 0.7) / 140), newline="")
    curve = redoxlab.describe(file, "Voltage (V)").polarisation.iloc[0]
    assert curve["peak power (mW)"] == pytest.approx(0.875, rel=0.005)
    assert curve["internal resistance (Ω)"] == pytest.approx(140, rel=0.005)


def test_a_sweep_is_read_beside_columns_of_flags_and_after_a_rest(tmp_path):
    volts = np.append(np.full(200, 0.7), np.linspace(0.7, 0, 141))
    cells = {"Potential (V)": volts, "Current (A)": (volts - 0.7) / 140, "Range": "1 mA"}
    pd.DataFrame(cells).to_csv(file := tmp_path / "sweep.txt", sep="\t", index=False)
    curve = redoxlab.describe(file, "Voltage (V)").polarisation.iloc[0]
    assert curve["peak power (mW)"] == pytest.approx(0.875, rel=0.005)


def test_the_surge_after_each_step_adds_no_power():
    volts, seconds = np.repeat(np.linspace(0.65, 0.05, 13), 60), np.tile(np.arange(60), 13)
    amperes = (0.7 - volts) / 140 * (1 + 0.5 * np.exp(-seconds / 8))
    steps = pd.DataFrame({"Potential (V)": volts, "Current (A)": amperes})
    curve = redoxlab.describe(steps, "Voltage (V)").polarisation.iloc[0]
    assert curve["peak power (mW)"] == pytest.approx(0.875, rel=0.02)


def test_an_anodes_voltammogram_gets_no_peak_power():
    volts = np.linspace(-0.6, 0.2, 200)
    amperes = 2e-3 / (1 + np.exp(-(volts + 0.35) / 0.03))
    with pytest.raises(redoxlab.StudyError, match="voltammograms"):
        redoxlab.describe(pd.DataFrame({"E (V)": volts, "I (A)": amperes}), "Voltage (V)")
