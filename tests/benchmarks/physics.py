"""What electrochemistry knows, on simulated rigs: `python -m tests.benchmarks.physics [part]`."""

import sys

import numpy as np
import pandas as pd
import yaml
from scipy.special import ndtr

from redoxlab.chemistry.rate_laws import FIRST_ORDER, fit_law
from tests.benchmarks import electrolyses as cells
from tests.benchmarks.electrolyses import TARGET, TIME, J
from tests.benchmarks.landscapes import LANDSCAPES, NOISE, PLATEAUS
from tests.benchmarks.optima import TARGETS, optimum
from tests.helpers import CARBON, PROJECT, SHARED, Trained, advise

SEEDS = range(5)
PARTS = [f"{TARGET} {part}" for part in ("low", "predicted", "high")]


def model_of(table):
    return Trained(table, targets=TARGETS, modelling={}, compute={}).model


def rigs():
    """Each of the table's conditions at 60 min, on other volumes and anodes."""
    volumes, errors, covered = np.array([0.1, 0.5, 2, 10, 50, 200]), [], []
    for seed in SEEDS:
        table = cells.bench(seed=seed)
        areas = [*np.ones(len(volumes)), *volumes**0.67, *volumes]
        rows = cells.on_rigs(table[table[TIME] == 60], np.tile(volumes, 3), areas)
        low, value, high = model_of(table).predict(rows)[PARTS].to_numpy().T
        errors += list(np.abs(value - cells.truth(rows)))
        covered += list(cells.truth(rows).between(low, high))
    print(
        f"Rigs of 0.1 to 200 times the volume: errors of {np.mean(errors):.2f} points on average "
        f"and {max(errors):.1f} at most; {np.mean(covered):.0%} of the intervals hold the truth"
    )
    return max(errors) <= 5


def no_current():
    excess = []
    for seed in SEEDS:
        table = cells.bench(seed=seed, controls=seed % 3, idle=0.0004 * bool(seed % 3))
        predicted = model_of(table).predict(table.assign(**{J: 0.0}))[PARTS[1]]
        controls = table[table[J] == 0].groupby(TIME)[TARGET].max()
        excess.append((predicted - table[TIME].map(controls).fillna(0)).max())
    print(f"With no current: at most {max(excess):.1f} points above the controls")
    return max(excess) <= 2


def at_an_optimum():
    shapes = {"peak": LANDSCAPES["smooth"], "bound": LANDSCAPES["on a bound"]} | PLATEAUS
    passed = True
    for name, landscape in shapes.items():
        trials = []
        for seed in range(10):
            best = optimum(landscape.sample((80, 36)[seed % 2], np.random.default_rng(seed)), seed)
            ends = best.loc[0, [PARTS[0], PARTS[2]]].to_numpy(float)
            trials.append([*np.diff(ndtr((ends - landscape.truth(best)) / NOISE)), np.ptp(ends)])
        coverage, width = np.mean(trials, axis=0)
        print(f"At the optimum, {name}: covers {coverage:.0%}, width {width:.1f}", flush=True)
        passed &= coverage >= 0.82
    return passed


def new_labels():
    passed = True
    for described in (False, True):
        trials = []
        for seed in SEEDS:
            generator = np.random.default_rng(seed)
            table = cells.measured(cells.pollutants(48, 4, generator, described), generator)
            is_known = table["Pollutant"].isin(table["Pollutant"].unique()[:8])
            new = table[~is_known & (table[TIME] > 0)]
            low, value, high = model_of(table[is_known]).predict(new)[PARTS].to_numpy().T
            error = np.sqrt(np.mean((value - new[TARGET]) ** 2))
            trials.append([new[TARGET].between(low, high).mean(), np.mean(high - low), error])
        coverage, width, error = np.mean(trials, axis=0)
        print(
            f"New pollutants {'with' if described else 'without'} a property, from eight: covers "
            f"{coverage:.0%}, width {width:.1f}, RMSE {error:.1f}"
        )
        passed &= coverage >= 0.82
    return passed


def rate_constants():
    generator, minutes, passed = np.random.default_rng(0), np.array(cells.MINUTES, float), True
    for noise in ("constant", "proportional"):
        covered = []
        for k in generator.uniform(0.005, 0.06, 2000):
            true = np.exp(-k * minutes)
            read = true + generator.normal(0, 0.02, len(true)) * (
                1 if noise == "constant" else true
            )
            low, high = fit_law(FIRST_ORDER, minutes, 1 - read / read[0]).interval
            covered.append(low <= k <= high)
        print(f"The 95 % interval of k, under {noise} noise: covers {np.mean(covered):.1%}")
        passed &= 0.91 <= np.mean(covered) <= 0.98
    return passed


def rivals(model, optimum, free, generator):
    """Returns up to 3,000 random settings in the domain, for that optimum's case and rig."""
    inputs, found = model.table.inputs.loc[model.trained_on], []
    kin = inputs[inputs["Pollutant"] == optimum["Pollutant"]]
    while sum(map(len, found)) < 3000 and len(found) < 10:
        rows = pd.DataFrame(optimum[model.inputs].to_dict(), range(3000))
        like = kin.sample(3000, replace=True, random_state=generator, ignore_index=True)
        for name in free:  # each as in one run of its pollutant, or anywhere in their range
            known = kin[name].dropna()
            anywhere = generator.choice(known.unique(), 3000)
            if name not in model.table.labels:
                anywhere = generator.uniform(known.min(), known.max(), 3000)
            rows[name] = like[name].where(
                like[name].notna() & (generator.random(3000) < 0.5), anywhere
            )
        predicted = model.predict(rows)
        found.append(predicted[predicted["in_domain"]])
    return pd.concat(found)[:3000]


def best_optima():
    tables = {"simulated_oxidation": PROJECT / "data/01_raw/simulated_oxidation.csv"}
    passed, target = True, "Removal Efficiency(%)"
    for name, table in (tables | {"oxidation": SHARED / CARBON}).items():
        study = yaml.safe_load((PROJECT / f"conf/studies/{name}.yml").read_text("utf-8"))
        settings = {key: study[key] for key in ("targets", "columns", "optimization")}
        trained = Trained(table, **settings, modelling={}, compute={})
        advice, generator = advise(trained.model, trained.study), np.random.default_rng(0)
        free = [n for n, part in advice.optima[target].parts.items() if part == "free"]
        gaps = np.array(
            [
                rivals(trained.model, row, free, generator)[f"{target} low"].max()
                - row[f"{target} predicted"]
                for _, row in advice.frame.iterrows()
            ]
        )
        print(
            f"{name}: {(gaps > 2).sum()} of {len(gaps)} optima lie over 2 points below another "
            f"setting's whole interval; the largest gap is {np.nanmax(gaps):.1f}",
            flush=True,
        )
        passed &= not (gaps > 2).any()
    return passed


if __name__ == "__main__":
    every = [rigs, no_current, rate_constants, new_labels, at_an_optimum, best_optima]
    asked = [part for part in every if part.__name__ in sys.argv[1:]] or every
    missed = [part.__name__ for part in asked if not part()]
    sys.exit(f"Missed: {', '.join(missed)}." if missed else 0)
