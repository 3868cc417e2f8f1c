"""Simulated batch electrolyses, whose rate goes with the anode's area over the volume."""

import numpy as np
import pandas as pd

from redoxlab.chemistry.kinetics import first_order_removal

J, PH, TIME, TARGET = "j (mA/cm2)", "pH", "Time (min)", "Removal (%)"
AREA, VOLUME = "Anode area (cm2)", "Volume (mL)"
MINUTES = [0, 5, 10, 20, 40, 60, 90]
ANODES = {"BDD": 1.0, "Ti/RuO2": 0.6}


def truth(rows, idle=0.0):
    """Takes `idle` for the rate with no current, and a column "speed" for any other factor."""
    rate = 1.6 * rows[J] / (rows[J] + 25) * rows[AREA] / rows[VOLUME] * rows["Anode"].map(ANODES)
    rate *= (1.3 - 0.05 * rows[PH]) * rows.get("speed", 1.0)
    return first_order_removal(rate + idle, rows[TIME])


def conditions(runs, generator):
    levels = {"Anode": list(ANODES), J: [10.0, 20.0, 30.0, 50.0], PH: [3.0, 5.0, 7.0, 9.0]}
    rows = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    rows = rows.sample(runs, replace=runs > len(rows), random_state=generator, ignore_index=True)
    return rows.assign(**{AREA: 10.0, VOLUME: 250.0})


def measured(runs, generator, idle=0.0, noise=1.0):
    rows = runs.merge(pd.Series(MINUTES, name=TIME, dtype=float), how="cross")
    readings = truth(rows, idle) + generator.normal(0, noise, len(rows)) * (rows[TIME] > 0)
    return rows.assign(**{TARGET: readings.clip(0, 100).round(1)}).drop(
        columns="speed", errors="ignore"
    )


def bench(runs=20, seed=0, controls=0, idle=0.0):
    generator = np.random.default_rng(seed)
    rows = conditions(runs, generator)
    rows = pd.concat([rows, rows.drop_duplicates("Anode")[:controls].assign(**{J: 0.0})])
    return measured(rows, generator, idle)


def on_rigs(rows, volumes, areas):
    """Returns the rows on each rig, given as multiples of the bench's volume and area."""
    rigs = pd.DataFrame({VOLUME: 250.0 * np.array(volumes), AREA: 10.0 * np.array(areas)})
    return rows.drop(columns=[AREA, VOLUME]).merge(rigs, how="cross")


def pollutants(count, runs_each, generator, described=False):
    """Returns runs of pollutants that differ in speed, which a property may tell."""
    size = generator.normal(0, 1, count)
    names = pd.DataFrame({"Pollutant": [f"Compound {n}" for n in range(count)]})
    names["speed"] = np.exp(0.5 * size + generator.normal(0, 0.05, count))
    if described:
        names["log Kow"] = (2 + size).round(2)
    frames = [conditions(runs_each, generator).assign(**row) for row in names.to_dict("records")]
    return pd.concat(frames, ignore_index=True)
