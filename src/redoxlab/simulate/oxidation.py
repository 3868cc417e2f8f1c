"""Simulates removal runs on carbon anodes, in the columns of the oxidation paper's table.

Each run decays by pseudo-first-order kinetics. The rate constant rises with current density up
to a mass-transport limit, with area over volume, and with chloride; it peaks at a mildly acid
pH. Every constant is invented: the shapes are plausible, the numbers are no measurements.
"""

from typing import Any

import numpy as np
import pandas as pd

from redoxlab.chemistry.kinetics import first_order_removal

_POLLUTANTS = {"Phenol": 0.8, "Methylene blue": 2.0, "Tetracycline": 1.3, "Atrazine": 0.45}
_ELECTROLYTES = {"Na2SO4": 1.0, "NaCl": 1.8, "NaNO3": 0.8}
_ANODES = {"Graphite": 1.0, "Graphite felt": 1.15, "Carbon fiber": 1.05}
_CATHODES = ["Graphite", "Stainless steel", "Pt plate"]
_LEVELS: dict[str, list[Any]] = {
    "Electrolyte Concentration (mM)": [10, 25, 50, 100],
    "Initial pH": [3, 4, 5, 6, 7, 9],
    "Current density (mA/cm²)": [2, 5, 10, 15, 20, 30],
    "Pollutant Concentration (mg/L)": [10, 20, 50],
    "Electrolyte": list(_ELECTROLYTES),
}
_SCHEDULES = [[0, 5, 10, 20, 30, 45, 60], [0, 10, 20, 40, 60, 90], [0, 15, 30, 60, 90, 120]]
_SOURCES, _RUNS_PER_SOURCE = 8, 10


def rate_constant(run: dict[str, Any]) -> float:
    """Returns the true rate constant, per minute, before the scatter between sources and runs."""
    current = run["Current density (mA/cm²)"]
    salt = run["Electrolyte Concentration (mM)"]
    return float(
        0.13
        * current
        / (current + 10)
        * np.sqrt(run["Effective area (cm²)"] / run["Reactor volume (mL)"])
        * (0.5 + 0.5 * np.exp(-(((run["Initial pH"] - 5) / 2.5) ** 2)))
        * salt
        / (salt + 8)
        * (20 / run["Pollutant Concentration (mg/L)"]) ** 0.3
        * (2 / run["Spacing (cm)"]) ** 0.2
        * _POLLUTANTS[run["Pollutant"]]
        * _ELECTROLYTES[run["Electrolyte"]]
        * _ANODES[run["Anode"]]
    )


def simulate_oxidation(seed: int = 0) -> pd.DataFrame:
    generator = np.random.default_rng(seed)

    def pick(choices: list[Any]) -> Any:
        return choices[generator.integers(len(choices))]

    runs = []
    for source in range(_SOURCES):
        area = pick([10, 16, 25])
        rig = {
            "Single Electrode Area (cm²)": area,
            "Effective area (cm²)": area * pick([1, 2]),
            "Spacing (cm)": pick([1, 2, 3, 4]),
            "Reactor volume (mL)": pick([200, 250, 400, 500]),
            "Anode": pick(list(_ANODES)),
            "Cathode": pick(_CATHODES),
            "Reactor type": "Divided reactor" if source % 3 == 2 else "Undivided reactor",
            "Source": f"Simulated lab {source + 1}",
        }
        pollutants = [list(_POLLUTANTS)[(source + step) % len(_POLLUTANTS)] for step in (0, 1)]
        minutes = np.array(_SCHEDULES[source % len(_SCHEDULES)])
        bias = generator.lognormal(0, 0.1)
        for _ in range(_RUNS_PER_SOURCE):
            run = {name: pick(levels) for name, levels in _LEVELS.items()}
            run |= {"Pollutant": pick(pollutants), **rig}
            removal = first_order_removal(
                rate_constant(run) * bias * generator.lognormal(0, 0.06), minutes
            )
            removal += generator.normal(0, 1.5, len(minutes)) * (minutes > 0)
            curve = {
                "Reaction time (min)": minutes,
                "Removal Efficiency(%)": removal.clip(0, 100).round(1),
            }
            runs.append(pd.DataFrame(run | curve))
    return _with_faults(pd.concat(runs, ignore_index=True))


def _with_faults(table: pd.DataFrame) -> pd.DataFrame:
    """Adds what a real compilation has: gaps, slips, a stray spelling and a doubled line."""
    table = table.astype(object)
    table.loc[table["Source"] == "Simulated lab 3", "Spacing (cm)"] = None
    table.loc[[*range(70, 76), 301, 402], "Initial pH"] = None
    table.loc[[45, 333], "Removal Efficiency(%)"] = None
    table.loc[24, "Initial pH"] *= 10
    table.loc[158, "Current density (mA/cm²)"] *= 10
    table.loc[275, "Reactor volume (mL)"] //= 10
    table.loc[200:204, "Anode"] = table.loc[200:204, "Anode"].str.lower()
    table = pd.concat([table, table.loc[[110]]]).sort_index(kind="stable")
    numbers = ["Single Electrode Area (cm²)", "Effective area (cm²)", "Spacing (cm)"]
    numbers += ["Reactor volume (mL)", *list(_LEVELS)[:4], "Reaction time (min)"]
    labels = ["Anode", "Cathode", "Electrolyte", "Pollutant", "Reactor type", "Source"]
    return table[[*numbers, "Removal Efficiency(%)", *labels]].reset_index(drop=True)
