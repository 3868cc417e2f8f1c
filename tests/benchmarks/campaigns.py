"""Regret on campaigns whose every result is known: `python -m tests.benchmarks.campaigns`."""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import click
import numpy as np
import pandas as pd

import redoxlab
from tests.helpers import SHARED

START, BATCHES = 10, 6
# Each with its goal, and the regret of BayBE 0.15 by the same protocol over seeds 0 to 15.
CAMPAIGNS = {
    "oxygen_evolution": ("minimize", 0.022),
    "arylation": ("maximize", 0.042),
    "barrels": ("maximize", 0.083),
}
MOST_BEHIND = 0.03


def campaign(name):
    """The table, and its target as `suggest` takes it."""
    table = pd.read_csv(SHARED / "campaigns" / f"{name}.csv")
    return table, {table.columns[-1]: {"goal": CAMPAIGNS[name][0]}}


def trial(name, seed):
    table, targets = campaign(name)
    (target,), inside = targets, []
    run = list(np.random.default_rng(seed).choice(len(table), START, replace=False))
    for _ in range(BATCHES):
        rest = table.drop(index=run, columns=target)
        batch = redoxlab.suggest(table.loc[run], targets, rest, seed=seed)
        rows = rest.index[batch["candidate_row"] - 2]
        found = table.loc[rows, target].to_numpy()
        inside += list((batch[f"{target} low"] <= found) & (found <= batch[f"{target} high"]))
        run += list(rows)
    merit = table[target] * (1 if targets[target]["goal"] == "maximize" else -1)
    regret = (merit.max() - merit[run].max()) / (merit.max() - merit.median())
    return regret, np.mean(inside)


@click.command()
@click.option("--seeds", default=48)
def main(seeds):
    behind = []
    with ProcessPoolExecutor() as pool:
        for name, (_, peer) in CAMPAIGNS.items():
            regrets, covered = np.transpose(list(pool.map(partial(trial, name), range(seeds))))
            behind.append(regrets.mean() - peer)
            print(
                f"{name}: regret {regrets.mean():.3f} ± {regrets.std(ddof=1) / seeds**0.5:.3f} "
                f"(BayBE {peer}); the intervals covered {100 * covered.mean():.0f} %",
                flush=True,
            )
    peer_mean = np.mean([peer for _, peer in CAMPAIGNS.values()])
    print(f"mean: {peer_mean + np.mean(behind):.3f} (BayBE {peer_mean:.3f})")
    if np.mean(behind) > 0 or max(behind) > MOST_BEHIND:
        sys.exit("The regret is above its target.")


if __name__ == "__main__":
    main()
