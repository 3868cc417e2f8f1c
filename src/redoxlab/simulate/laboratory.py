"""Simulates a laboratory's own records: a design, a thesis chapter and a fuel cell's log.

All rates and surfaces are invented, and reproduce no paper.
"""

from itertools import combinations, product

import numpy as np
import pandas as pd

_BOX = {"pH": (3, 9), "Current density (mA/cm2)": (5, 45), "Time (min)": (20, 60)}
_ANODES = {"BDD": 0.042, "Ti/RuO2": 0.012}  # k at the baseline, per minute
_CELLS = {"R1": "Carbon cloth", "R2": "Carbon cloth", "R3": "Carbon brush", "R4": "Carbon brush"}
_CYCLES, _HOURS_A_CYCLE = 6, 72


def simulate_design(seed: int = 0) -> pd.DataFrame:
    """Returns a Box-Behnken design of 15 runs, whose true top is 92 % at pH 5.1, 31 and 48."""
    generator, coded = np.random.default_rng(seed), np.zeros((15, 3))
    edges = product(combinations(range(3), 2), product([-1, 1], repeat=2))
    for row, (pair, signs) in enumerate(edges):
        coded[row, list(pair)] = signs
    coded = generator.permutation(coded)
    low, high = np.transpose(list(_BOX.values()))
    runs = pd.DataFrame((low + high + coded * (high - low)) / 2, columns=list(_BOX))
    removal = 92 - (coded - [-0.3, 0.3, 0.4]) ** 2 @ [14, 11, 8] + generator.normal(0, 1, 15)
    return runs.assign(**{"Removal (%)": removal.round(1)})


def simulate_thesis(seed: int = 0) -> pd.DataFrame:
    """Returns series of one factor on two anodes, in duplicate, with a row for each run."""
    generator, rows = np.random.default_rng(seed), list[dict[str, object]]()
    series = [(j, 7, "none") for j in (30, 10, 20, 50, 0)]
    series += [(30, 3, "none"), (30, 10, "none"), (30, 7, "Methanol")]
    for anode, (j, ph, scavenger), _ in product(_ANODES, series, range(2)):
        k = (
            _ANODES[anode]
            * 2
            * j
            / (j + 30)
            * (1.25 - ph / 28)
            * (1 if scavenger == "none" else 0.3)
        )
        k = k * generator.lognormal(0, 0.04) + 0.0002
        row: dict[str, object] = {"Run": len(rows) + 1, "Anode": anode, "j (mA/cm2)": j, "pH": ph}
        row |= {"Scavenger": scavenger, "Volume (mL)": 250, "Anode area (cm2)": 10}
        row["Cell voltage (V)"] = round((3.2 + 0.09 * j + generator.normal(0, 0.1)) * (j > 0), 1)
        for name, start, rate, times in [
            ("C", 20, k, (0, 10, 20, 40, 60, 90)),
            ("TOC", 12.7, 0.22 * k, (0, 40, 90)),
        ]:
            left = start * np.exp(-rate * np.array(times)) * generator.normal(1, 0.015, len(times))
            row |= {f"{name} {t} min (mg/L)": round(c, 2) for t, c in zip(times, left, strict=True)}
        rows.append(row)
    return pd.DataFrame(rows)


def simulate_logger(seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Returns the voltages of four fed-batch cells on 1 kΩ, and the sheet of their feeds."""
    generator, feeds = np.random.default_rng(seed), []
    hours = np.arange(0, _CYCLES * _HOURS_A_CYCLE + 0.5, 0.5)
    when = pd.Timestamp("2026-03-02 09:00") + pd.to_timedelta(hours, "h")
    cycle = np.minimum(hours // _HOURS_A_CYCLE, _CYCLES - 1).astype(int)
    since, log = hours - cycle * _HOURS_A_CYCLE, pd.DataFrame({"Date/Time": when})
    for number, (reactor, anode) in enumerate(_CELLS.items(), 1):
        usual = (560 if "brush" in anode else 470) * generator.normal(1, 0.015)
        peaks = usual * np.array([0.3, 0.75, 1, 1, 1, 1]) * generator.normal(1, 0.015, _CYCLES)
        shape = (1 - np.exp(-since / 1.5)) / (1 + np.exp((since - 36) / 4))
        log[f"CH{number} (mV)"] = (
            peaks[cycle] * shape + generator.normal(0, 1.5, len(hours))
        ).round(1)
        for fed in when[:: 2 * _HOURS_A_CYCLE][:_CYCLES]:
            feeds.append(
                (reactor, anode, fed, *generator.normal([840, 90], 12).round().astype(int))
            )
    columns = ["Reactor", "Anode", "Fed", "COD in (mg/L)", "COD out (mg/L)"]
    return log, pd.DataFrame(feeds, columns=columns)
