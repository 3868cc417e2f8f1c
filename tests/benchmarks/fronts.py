"""pareto.csv against known fronts: `python -m tests.benchmarks.fronts`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from pymoo.indicators.hv import HV
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting
from scipy.stats import qmc

from redoxlab.chemistry.kinetics import first_order_removal
from tests.benchmarks.landscapes import RANGES, bell, coded
from tests.lab import Lab

SEEDS, ROWS, NOISE = range(3), 80, 2.0
LEAST_SHARE = 0.95
CURRENT, TIME = "Current density (mA/cm2)", "Time (min)"


def two_peaks(rows):
    a, b, c, _ = coded(rows)
    return {
        "Power": 90 * bell(a, 0.2, 0.45) * bell(b, 0.3, 0.5) * bell(c, 0.5, 0.7),
        "COD removal (%)": 90 * bell(a, 0.8, 0.45) * bell(b, 0.7, 0.5) * bell(c, 0.5, 0.7),
    }


def removal(rows):
    a, _, c, _ = coded(rows)
    rate = 0.07 * rows[CURRENT] / (rows[CURRENT] + 20) * bell(a, 0.35, 0.4) * (0.7 + 0.3 * c)
    return {"Removal (%)": first_order_removal(rate, rows[TIME])}


# Each has its results, its settings, and its objectives as costs.
PROBLEMS = {
    "two results": (two_peaks, {}, lambda rows: [-y for y in two_peaks(rows).values()]),
    "removal and charge": (
        removal,
        {
            "columns": {
                "roles": {
                    "current_density": CURRENT,
                    "area": {"value": 10, "unit": "cm2"},
                    "volume": {"value": 250, "unit": "mL"},
                }
            },
            "optimization": {"objectives": {"Removal (%)": "maximize", "charge": "minimize"}},
        },
        lambda rows: [-removal(rows)["Removal (%)"], rows[CURRENT] * rows[TIME]],
    ),
}


def in_the_box(units):
    return pd.DataFrame(qmc.scale(units, *np.transpose(list(RANGES.values()))), columns=[*RANGES])


def share_of_the_hypervolume(costs, found):
    """By the true values of the settings found, up to a tenth beyond the true front's worst."""
    # Clipping puts points on the faces of the box too, where a front often lies.
    dense = np.clip(1.2 * qmc.Sobol(len(RANGES), rng=0).random_base2(20) - 0.1, 0, 1)
    everything = np.column_stack(costs(in_the_box(dense)))
    front = everything[NonDominatedSorting().do(everything, only_non_dominated_front=True)]
    volume = HV(ref_point=front.max(axis=0) + 0.1 * np.ptp(front, axis=0))
    return volume(np.column_stack(costs(found))) / volume(front)


def pareto(folder, results, settings, seed):
    generator = np.random.default_rng(seed)
    table = in_the_box(generator.random((ROWS, len(RANGES)))).round(2)
    measured = {
        n: (y + generator.normal(0, NOISE, ROWS)).round(2) for n, y in results(table).items()
    }
    defaults = {section: {} for section in ("modelling", "optimization", "compute")}
    lab = Lab(folder, table.assign(**measured), targets=list(measured), **defaults | settings)
    process = lab.start(f"seed={seed}", "data_processing,modelling,optimization")
    printed = process.communicate()[0]
    if process.returncode:
        sys.exit(printed)
    return lab.csv("pareto.csv")


def main(folder):
    shares = []
    for name, (results, settings, costs) in PROBLEMS.items():
        for seed in SEEDS:
            found = pareto(folder / f"{name} {seed}", results, settings, seed)
            shares.append(share_of_the_hypervolume(costs, found))
            print(f"{name} (simulated), seed {seed}: {shares[-1]:.1%} from {len(found)} points")
    return min(shares) >= LEAST_SHARE


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch)) else f"A front fell short of {LEAST_SHARE:.0%}.")
