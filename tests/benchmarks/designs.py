"""From no data to an optimum, on simulated results: `python -m tests.benchmarks.designs`."""

import sys

import click
import numpy as np

import redoxlab
from tests.helpers import Trained, advise, quick

BOUNDS = {"pH": [3, 9], "Current (mA)": [50, 400], "Time (min)": [10, 90]}
TARGETS, TOP, NOISE = {"Yield (%)": {"goal": "maximize"}}, 90.0, 1.0
SURFACES = ("central_composite", "box_behnken", "definitive", "optimal", "space_filling")
SCREENINGS = ("factorial", "fractional", "plackett_burman", "orthogonal_array", "simplex_centroid")
BLEND = {f"{part} (%)": [0, 100] for part in ("Ru", "Ir", "Sn")}
MOST_SHORTFALL, MOST_FOOLED = 0.5, 0.1


def random_quadratic(generator):
    """With its top in the inner half of the box, and its axes turned at random."""
    top, turn = generator.uniform(-0.5, 0.5, 3), np.linalg.qr(generator.normal(size=(3, 3)))[0]
    bends, (low, high) = generator.uniform(5, 15, 3), np.transpose(list(BOUNDS.values()))

    def truth(rows):
        coded = (2 * rows[list(BOUNDS)].to_numpy(float) - low - high) / (high - low)
        return TOP - ((coded - top) @ turn) ** 2 @ bends

    return truth


def optimum(kind, truth, seed, generator, modelling):
    asked = {"bounds": BLEND if kind == "simplex_centroid" else BOUNDS, "batch_size": 0}
    runs = redoxlab.design(TARGETS, optimization=asked, design={"kind": kind}, seed=seed).runs
    runs["Yield (%)"] = (truth(runs) + generator.normal(0, NOISE, len(runs))).round(2)
    trained = Trained(
        runs, targets=TARGETS, optimization=asked, modelling=modelling, seed=seed, compute={}
    )
    return advise(trained.model, trained.study).frame


@click.command()
@click.option("--seeds", default=20, help="For each design. Noise gets twice as many.")
@click.option("--whole-zoo", is_flag=True, help="It takes several times as long.")
def main(seeds, whole_zoo):
    modelling = {} if whole_zoo else quick("quadratic", "linear", "knn", "gaussian_process")
    missed = []
    for number, kind in enumerate([*SURFACES, *SCREENINGS]):
        generator, line, shortfalls, covered = np.random.default_rng(number), f"{kind}:", [], []
        for seed in range(seeds if kind in SURFACES else 0):
            truth = random_quadratic(generator)
            best = optimum(kind, truth, seed, generator, modelling)
            shortfalls += list(100 * (1 - truth(best) / TOP))
            repeats = truth(best)[:, None] + generator.normal(0, NOISE, 1000)
            low, high = (best[[f"Yield (%) {end}"]].to_numpy() for end in ("low", "high"))
            covered += list(((low <= repeats) & (repeats <= high)).mean(axis=1))
        if shortfalls:
            line += f" {len(shortfalls)} of {seeds} got an optimum;"
            line += f" shortfall {np.mean(shortfalls):.2f} % (worst {max(shortfalls):.2f});"
            line += f" the interval covers {100 * np.mean(covered):.0f} %;"
            missed += [kind] * bool(np.mean(shortfalls) > MOST_SHORTFALL or len(shortfalls) < seeds)
        flat = (
            optimum(kind, lambda _: 50, seed, generator, modelling) for seed in range(2 * seeds)
        )
        fooled = sum(len(best) > 0 for best in flat)
        print(f"{line} noise got an optimum in {fooled} of {2 * seeds}", flush=True)
        missed += [f"{kind} on noise"] * (fooled > MOST_FOOLED * 2 * seeds)
    if missed:
        sys.exit(f"Missed: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
