"""The whole zoo on tables whose answer is known: `python -m tests.benchmarks.known_truths`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.helpers import PFOA, PROJECT, SHARED, box_behnken, box_truth
from tests.lab import Lab

SEEDS = range(2)
TOP = 92


def study(folder, table, target, kind="removal"):
    defaults = {section: {} for section in ("modelling", "optimization", "reporting", "compute")}
    lab = Lab(folder, table, targets={target: {"kind": kind}}, **defaults)
    process = lab.start()
    printed = process.communicate()[0]
    if process.returncode:
        sys.exit(printed)
    found = lab.summary()["targets"][target]
    return found, found["validation"][found["headline"]["level"]]["r2"], lab.csv("optima.csv")


def design_is_solved(folder, seed):
    found, r2, optima = study(folder / f"design{seed}", box_behnken(seed=seed), "y")
    reached = box_truth(optima)[0]
    print(
        f"simulated Box-Behnken {seed}: {found['best_model']}, R² {r2:.3f}; the optimum is "
        f"predicted as {optima.loc[0, 'y predicted']:.1f} and truly gives {reached:.2f} of {TOP}"
    )
    return r2 > 0.9 and reached > TOP - 0.5


def shuffle_is_refused(folder, table, target, kind):
    shuffled = table.assign(**{target: np.random.default_rng(0).permutation(table[target])})
    found, r2, optima = study(folder, shuffled, target, kind)
    print(f"shuffled {folder.name}: R² {r2:.3f}, {len(optima)} optima. {found['verdict']}")
    return not found["predictable"] and optima.empty


def main(folder):
    power = pd.read_csv(PROJECT / "data/01_raw/mfc_power_density.csv").iloc[:, :3]
    shuffles = {
        "power": (power, "Power density (mW/m2)", "power_density"),
        "pfoa": (pd.read_csv(SHARED / PFOA), "Removal efficiency %", "removal"),
    }
    solved = [design_is_solved(folder, seed) for seed in SEEDS]
    refused = [shuffle_is_refused(folder / name, *case) for name, case in shuffles.items()]
    return all(solved + refused)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch)) else "A known answer was missed.")
