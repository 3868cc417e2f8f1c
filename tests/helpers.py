"""Small simulated tables, and short ways to put them through the product."""

from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info

from redoxlab.chemistry.kinetics import first_order_removal
from redoxlab.compute.queue import TaskQueue, running_on
from redoxlab.explain.sampling import at_random
from redoxlab.explain.shap_values import attribute
from redoxlab.models.recipe import Recipe
from redoxlab.models.search.selection import Selection
from redoxlab.models.search.tuning import Search
from redoxlab.models.validation.splits import Splits, make_splits
from redoxlab.models.zoo import ZOO
from redoxlab.pipelines.modelling import nodes
from redoxlab.pipelines.optimization.nodes import plan_of, recommend
from redoxlab.study import parse_study
from redoxlab.tables.cleaning.steps import clean_table
from redoxlab.tables.files.opening import TableFile, open_file
from redoxlab.tables.reshaping.reading import read_long_table

PROJECT = Path(__file__).parents[1]
SHARED = PROJECT.parent / "shared" / "data"
CARBON = "oxidation_carbon_anode/DATA.xlsx"
PFOA = "oxidation_pfoa/pfoa-data.csv"

# Small ensembles, for tests whose subject is not accuracy.
QUICK_GRIDS = {
    "xgboost": {"n_estimators": [10, 30], "max_depth": [3]},
    "catboost": {"iterations": [10, 30], "learning_rate": [0.3], "depth": [3]},
    "random_forest": {"n_estimators": [5, 15]},
    "lightgbm": {"n_estimators": [10, 40], "num_leaves": [7]},
    "linear": {},
    "knn": {"n_neighbors": [2, 4]},
    "bagging": {"n_estimators": [5, 15], "max_features": [0.9]},
    "gradient_boosting": {"n_estimators": [10, 40]},
    "extra_trees": {"n_estimators": [5, 15]},
    "svr": {"C": [10]},
    "gaussian_process": {"max_iter": [8]},
    "neural_network": {"hidden_layer_sizes": [[8]], "max_iter": [60]},
    "quadratic": {},
}

# The quick tests take one model of trees and one that is smooth.
EVERY_MODEL = [
    pytest.param(name, marks=[pytest.mark.slow] * (name not in ("lightgbm", "gaussian_process")))
    for name in ZOO
]


def shared_file(name):
    if not (SHARED / name).exists():
        pytest.skip(f"{name} has no licence to be bundled, and ../shared/data is absent")
    return SHARED / name


def curves(runs=24, seed=0):
    """Simulated removal curves of five points, each run with conditions of its own."""
    generator = np.random.default_rng(seed)
    minutes = np.array([0, 10, 20, 40, 60])
    frames = []
    for run in range(runs):
        current, ph = round(generator.uniform(5, 30), 1), round(generator.uniform(3, 9), 1)
        salt = ["NaCl", "Na2SO4", "NO"][run % 3]
        rate = 0.0012 * current * (2 if salt == "NaCl" else 1)
        noise = generator.normal(0, 1, len(minutes)) * (minutes > 0)
        removal = (first_order_removal(rate, minutes) + noise).clip(0, 100).round(2)
        columns = {"j [mA/cm2]": current, "pH": ph, "Salt": salt, "Time, min": minutes}
        frames.append(pd.DataFrame(columns | {"y": removal}))
    return pd.concat(frames, ignore_index=True)


def scattered(truth, rows=80, noise=0.1, seed=0):
    """Simulated single experiments at random a and b in 0-10."""
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(generator.uniform(0, 10, (rows, 2)).round(2), columns=["a", "b"])
    return frame.assign(y=truth(frame["a"], frame["b"]) + generator.normal(0, noise, rows))


J, TIME, AREA, VOLUME = "j (mA/cm2)", "Time (min)", "Area (cm2)", "Volume (mL)"
REMOVAL = {"y": {"kind": "removal", "goal": "maximize"}}
ROLES = {"current_density": J, "area": AREA, "volume": VOLUME}


def treated(rows):
    """The true removal. Dye goes twice as fast as phenol, and a low current wastes least."""
    speed = (
        np.where(rows["Pollutant"] == "Dye", 2.0, 1.0) * (20 / rows["Initial conc (mg/L)"]) ** 0.3
    )
    rate = 2.5 * speed * rows[J] / (rows[J] + 20) * rows[AREA] / rows[VOLUME]
    return first_order_removal(rate * np.exp(-(((rows["pH"] - 5) / 6) ** 2)), rows[TIME])


def treatments(rows=120, seed=0):
    """Simulated batch treatments of two pollutants, most of them on one rig."""
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "Pollutant": generator.choice(["Phenol", "Dye"], rows),
            "Initial conc (mg/L)": generator.choice([20, 50], rows),
            AREA: generator.choice([10, 16], rows, p=[0.7, 0.3]),
            VOLUME: generator.choice([250, 200], rows, p=[0.7, 0.3]),
            "pH": generator.uniform(3, 9, rows).round(1),
            J: generator.uniform(5, 40, rows).round(1),
            TIME: generator.uniform(10, 120, rows).round(),
        }
    )
    return frame.assign(y=(treated(frame) + generator.normal(0, 0.7, rows)).clip(0, 100).round(2))


def smooth(*forms):
    grids = {"gaussian_process": {}}
    return {"models": ["gaussian_process"], "grids": grids, "forms": list(forms) or ["plain"]}


BOX = {"pH": (3, 9), "j (mA/cm2)": (5, 45), "Salt (g/L)": (0.5, 2.5), "Time (min)": (20, 60)}
PEAK = np.array([0.3, -0.25, 0.1, 0.45])  # in coded units


def box_truth(frame):
    """A quadratic with its top, 92, at `PEAK`."""
    x = np.column_stack([(2 * frame[n] - a - b) / (b - a) for n, (a, b) in BOX.items()]) - PEAK
    return 92 - x**2 @ [14, 10, 8, 9] + 5 * x[:, 0] * x[:, 1] - 4 * x[:, 2] * x[:, 3]


def box_behnken(noise=1.0, seed=0):
    """A simulated design of four factors: 24 edge points and the centre six times."""
    coded = np.zeros((30, 4))
    edges = product(combinations(range(4), 2), product([-1, 1], repeat=2))
    for row, (pair, signs) in enumerate(edges):
        coded[row, list(pair)] = signs
    low, high = np.transpose(list(BOX.values()))
    frame = pd.DataFrame((low + high + coded * (high - low)) / 2, columns=list(BOX))
    generator = np.random.default_rng(seed)
    frame["y"] = (box_truth(frame) + generator.normal(0, noise, 30)).round(2)
    return frame.sample(frac=1, random_state=seed, ignore_index=True)


def study_of(**settings):
    compute = {"cache_mb": 0} | settings.get("compute", {"workers": 1})
    base = {"data": {"path": "table.csv"}, "targets": {"y": {"goal": "maximize"}}}
    return parse_study(base | settings | {"compute": compute})


def quick(*models):
    return {"models": list(models), "grids": {name: QUICK_GRIDS[name] for name in models}}


def as_file(content, name="table.csv"):
    if isinstance(content, Path):
        return open_file(content)
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    return TableFile(name, content.encode() if isinstance(content, str) else content)


def cleaned(content, name="table.csv", **settings):
    study = study_of(**settings)
    return clean_table(read_long_table([as_file(content, name)], study), study)


def on_queue_of(study):
    return running_on(TaskQueue.of(study.compute, study.output_dir))


def advise(model, study):
    with on_queue_of(study):
        return recommend(model, plan_of(model.table, study))


def thread_pools():
    """A task for workers, which can import this module but no test file."""
    return threadpool_info()


def shap_of(target, rows, seed=0):
    return attribute(
        target.predictor.fitted, target.training, at_random(target.inputs, rows, seed), seed
    )


def selection_among(guesses, measured, names=None, standard=()):
    """Each row of `guesses` is the held-out predictions of a model, on five folds."""
    rows, names = pd.Series(range(len(measured))), names or [f"m{n}" for n in range(len(guesses))]
    splits = Splits("rows", rows, rows % 5, rows.index[:0], False, 5, 0, [])
    recipes, prior = [Recipe(n, {}, 0) for n in names], [(Recipe(n, {}, 0), 1) for n in standard]
    search = Search(splits, pd.Series(measured), recipes, guesses, np.ones(len(rows), bool), prior)
    return Selection(search, list(dict.fromkeys(names)))


def rows_of(findings, kind):
    return sorted(row for finding in findings if finding.kind == kind for row in finding.rows)


class Trained:
    """A table taken through the stages of modelling, with what each of them gave."""

    def __init__(self, content, **settings):
        settings.setdefault("modelling", quick("linear"))
        self.settings = settings
        self.study = study = study_of(**settings)
        self.table = table = cleaned(content, **settings)
        self.splits = splits = make_splits(table, study.validation, study.seed)
        sections = study.cleaning, study.modelling
        with on_queue_of(study):
            self.searches = nodes.tune(table, splits, *sections)
            self.comparisons = nodes.compare(table, self.searches, *sections)
            assessments = nodes.validate(table, self.comparisons, study.cleaning)
            self.model, self.by_fold = nodes.refit(table, self.comparisons, assessments, study)
        first = next(iter(self.comparisons))
        self.search, self.comparison = self.searches[first], self.comparisons[first]
        self.target = self.model.targets[first]

    def advice(self, roles=None, **optimization):
        """The recommendations under other settings. There is a batch only if one is asked for."""
        settings = {"optimization": {"batch_size": 0, "swarm": {"iterations": 25}} | optimization}
        settings["columns"] = self.settings.get("columns", {}) | {"roles": roles or {}}
        return advise(self.model, study_of(**self.settings | settings))
