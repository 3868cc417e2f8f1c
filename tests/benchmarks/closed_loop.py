"""Proposed batches against random rows: `python -m tests.benchmarks.closed_loop`."""

import sys

import numpy as np
import pandas as pd

from tests.benchmarks.landscapes import LANDSCAPES, RANGES, TARGET
from tests.helpers import Trained, advise

SEEDS, START, BATCHES, SIZE = range(10), 20, 4, 5
FEWEST_WINS = 8
# The whole zoo would take half an hour more for these 240 studies.
MODELLING = {
    "models": ["gaussian_process", "svr", "quadratic"],
    "grids": {"gaussian_process": {}, "svr": {}},
    "forms": ["plain"],
}


def advice(table, seed):
    targets = {TARGET: {"kind": "removal"}}
    # The loop is told the box from which the random rows are drawn.
    trained = Trained(
        table, targets=targets, modelling=MODELLING, optimization={"bounds": RANGES}, seed=seed
    )
    return advise(trained.model, trained.study)


def outcome(landscape, table, seed):
    """The true shortfall of the best row that was run, and of what is then recommended."""
    optima = advice(table, seed).frame
    final = table.nlargest(1, TARGET) if optima.empty else optima
    return landscape.shortfall(table).min(), landscape.shortfall(final)[0]


def trial(landscape, seed):
    generator = np.random.default_rng(seed)
    table = landscape.sample(START, generator)
    at_random = pd.concat([table, landscape.sample(BATCHES * SIZE, generator)], ignore_index=True)
    for _ in range(BATCHES):
        batch = landscape.measure(advice(table, seed).batch_frame, generator)
        table = pd.concat([table, batch], ignore_index=True)
    return outcome(landscape, table, seed), outcome(landscape, at_random, seed)


def main():
    passed = True
    for name, landscape in LANDSCAPES.items():
        loop, random = np.swapaxes([trial(landscape, seed) for seed in SEEDS], 0, 1)
        wins = (loop < random).sum(axis=0)
        for side, measure in enumerate(["best row run", "final optimum"]):
            print(
                f"{name} (simulated), {measure}: nearer in {wins[side]} of {len(SEEDS)} seeds; "
                f"mean shortfall {loop[:, side].mean():.2f} %, "
                f"at random {random[:, side].mean():.2f} %",
                flush=True,
            )
        passed &= wins.min() >= FEWEST_WINS
    return passed


if __name__ == "__main__":
    sys.exit(0 if main() else f"The loop won fewer than {FEWEST_WINS} seeds.")
