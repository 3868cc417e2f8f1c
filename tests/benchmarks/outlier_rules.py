"""What each outlier rule costs on unseen runs: `python -m tests.benchmarks.outlier_rules`."""

import statistics
import sys

import pandas as pd

from redoxlab.models.blend import fit_choice
from redoxlab.models.recipe import Recipe
from redoxlab.models.training import prepare
from redoxlab.models.validation.metrics import score
from redoxlab.models.validation.splits import each_fold
from redoxlab.study import Cleaning
from tests.helpers import CARBON, SHARED, cleaned

TARGET = "Removal Efficiency(%)"
# A plain LightGBM, with the library's own minimum counts in place of the zoo's.
LIGHTGBM = {"n_estimators": 800, "learning_rate": 0.08, "num_leaves": 24, "min_child_samples": 5}
LIGHTGBM |= {"min_data_in_bin": 3, "min_data_per_group": 100, "cat_smooth": 10}
SEEDS = range(5)
MOST_COST = 1.02


def error(table, folds, cleaning, seed):
    predicted = pd.Series(0.0, folds.index)
    for rows, held_out in each_fold(folds["fold_runs"]):
        model = fit_choice(
            Recipe("lightgbm", LIGHTGBM, seed), prepare(table, TARGET, rows, cleaning)
        )
        predicted[held_out] = model.predict(table.inputs.loc[held_out])
    return score(table.targets[TARGET], predicted[folds["scored"] == 1]).rmse


def main():
    table = cleaned(SHARED / CARBON, targets={TARGET: {"kind": "removal"}})
    folds = pd.read_csv(SHARED / "oxidation_carbon_anode/folds.csv", index_col="sheet_row")
    rmse = {}
    print("rule         rows flagged   RMSE  ratio to no rule")
    for rule in ("none", "slips", "three_sigma"):
        cleaning = Cleaning(outliers=rule)
        rmse[rule] = statistics.mean(error(table, folds, cleaning, seed) for seed in SEEDS)
        flagged = len(folds) - len(prepare(table, TARGET, folds.index, cleaning).y)
        print(f"{rule:12} {flagged:12} {rmse[rule]:6.2f}  {rmse[rule] / rmse['none']:.3f}")
    return rmse["slips"] <= MOST_COST * rmse["none"]


if __name__ == "__main__":
    sys.exit(0 if main() else f"The default rule costs more than {MOST_COST - 1:.0%}.")
