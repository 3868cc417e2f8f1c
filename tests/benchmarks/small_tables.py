"""The true error of a lab-sized study: `python -m tests.benchmarks.small_tables`.

A few rows or runs of a large measured table are the study, and all the rest is the truth.
"""

import sys
import warnings
from dataclasses import dataclass, field

import click
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import gmean
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.preprocessing import minmax_scale

import redoxlab
from tests.benchmarks.frozen_folds import all_cases
from tests.helpers import SHARED

ROWS, RUNS = 36, 24
MUST_REACH = {"rows": 0.95, "curves": 1.0}


@dataclass(frozen=True)
class Table:
    name: str
    inputs: pd.DataFrame
    y: pd.Series
    run: pd.Series | None = None
    scored: pd.Series | bool = True
    settings: dict = field(default_factory=dict)

    @property
    def kind(self):
        return "rows" if self.run is None else "curves"

    def study(self, seed):
        """Marks the rows that are trained on."""
        unit = self.y.index.to_series() if self.run is None else self.run
        count = ROWS if self.run is None else RUNS
        return unit.isin(np.random.default_rng(seed).choice(unit.unique(), count, replace=False))


def all_tables():
    for file in [*sorted((SHARED / "small").glob("*.csv")), SHARED / "campaigns/barrels.csv"]:
        rows = pd.read_csv(file)
        yield Table(file.stem, rows.iloc[:, :-1], rows.iloc[:, -1])
    for case in all_cases():
        if case.level == "runs":
            settings = {"target": {"kind": case.kind}, "columns": case.axis}
            inputs, y, run = case.rows[case.inputs], case.rows[case.target], case.rows["run"]
            yield Table(case.name.removesuffix("-runs"), inputs, y, run, case.scored, settings)


def by_plain_models(table, known, seed):
    x = minmax_scale(pd.get_dummies(table.inputs).astype(float))
    kernel = ConstantKernel() * Matern(np.ones(x.shape[1]), nu=2.5) + WhiteKernel()
    models = {
        "extra trees": ExtraTreesRegressor(300, random_state=seed),
        "Gaussian process": GaussianProcessRegressor(kernel, normalize_y=True),
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return {name: m.fit(x[known], table.y[known]).predict(x) for name, m in models.items()}


def true_errors(table, seed):
    known = table.study(seed)
    groups = None if table.run is None else table.run[known]
    regressor = redoxlab.Regressor(**table.settings, seed=seed)
    regressor.fit(table.inputs[known], table.y[known], groups)
    predicted = {"redoxlab": regressor.predict(table.inputs)} | by_plain_models(table, known, seed)
    errors = pd.DataFrame(predicted).sub(table.y, axis=0)[~known & table.scored]
    return (errors**2).mean() ** 0.5


@click.command()
@click.option("--seeds", default=10)
@click.option("--jobs", default=-1)
def main(seeds, jobs):
    """Print each table's geometric mean RMSE, over that of the better plain model."""
    ratios = {kind: [] for kind in MUST_REACH}
    for table in all_tables():
        errors_by_seed = Parallel(jobs)(delayed(true_errors)(table, seed) for seed in range(seeds))
        rmse = pd.DataFrame(errors_by_seed).apply(gmean)
        ratios[table.kind].append(rmse["redoxlab"] / rmse.drop("redoxlab").min())
        line = "".join(f"{name} {value:<9.4g}" for name, value in rmse.items())
        print(f"{table.name:14}{line}ratio {ratios[table.kind][-1]:.3f}", flush=True)
    for kind, limit in MUST_REACH.items():
        print(f"On {kind}: {gmean(ratios[kind]):.3f} (at most {limit})")
    if missed := [kind for kind, limit in MUST_REACH.items() if gmean(ratios[kind]) > limit]:
        sys.exit(f"Missed: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
