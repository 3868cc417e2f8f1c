"""How near the recommendation comes to a known optimum: `python -m tests.benchmarks.optima`."""

import sys

import numpy as np
import pandas as pd
import yaml

from tests.benchmarks.landscapes import LANDSCAPES, NOISE, TARGET
from tests.helpers import PROJECT, Trained, advise

SEEDS, ROWS = range(10), 80
MOST_SHORTFALL, COVERAGE, WIDEST = 1.3, (85, 95), 20
TARGETS = {TARGET: {"kind": "removal", "goal": "maximize"}}


def papers_recipe():
    settings = yaml.safe_load((PROJECT / "conf/studies/mfc_swarm.yml").read_text())
    del settings["optimization"]["bounds"]
    settings["optimization"]["batch_size"] = 0
    return {key: settings[key] for key in ("cleaning", "validation", "modelling", "optimization")}


def optimum(table, seed, **settings):
    trained = Trained(table, **{"modelling": {}} | settings, targets=TARGETS, seed=seed, compute={})
    return advise(trained.model, trained.study).frame


def trial(landscape, seed):
    generator = np.random.default_rng(seed)
    table = landscape.sample(ROWS, generator)
    best = optimum(table, seed)
    repeats = landscape.truth(best) + generator.normal(0, NOISE, 1000)
    low, predicted, high = (best.loc[0, f"{TARGET} {p}"] for p in ("low", "predicted", "high"))
    return {
        "redoxlab": landscape.shortfall(best)[0],
        "paper's recipe": landscape.shortfall(optimum(table, seed, **papers_recipe()))[0],
        "best measured row": landscape.shortfall(table.nlargest(1, TARGET))[0],
        "predicted minus true": predicted - landscape.truth(best)[0],
        "interval covers, %": 100 * np.mean((low <= repeats) & (repeats <= high)),
        "its width": high - low,
    }


def main():
    means = {}
    for name, landscape in LANDSCAPES.items():
        trials = pd.DataFrame(trial(landscape, seed) for seed in SEEDS)
        means[name] = trials.mean()
        print(f"{name}: shortfalls of {trials['redoxlab'].round(1).tolist()} %", flush=True)
    table = pd.DataFrame(means).T
    table.loc["all"] = table.mean()
    print("Mean shortfall from the true optimum, in % of it (simulated):")
    print(table.round(2).to_string())
    mean = table.loc["all"]
    met = {
        "the shortfall": mean["redoxlab"] <= MOST_SHORTFALL,
        "the coverage": COVERAGE[0] <= mean["interval covers, %"] <= COVERAGE[1],
        "the width": mean["its width"] <= WIDEST,
    }
    if missed := [what for what, is_met in met.items() if not is_met]:
        sys.exit(f"Missed: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
