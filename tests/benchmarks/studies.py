"""The bundled studies, whole: `python -m tests.benchmarks.studies`."""

import json
import sys
import tempfile
from pathlib import Path

from tests.helpers import CARBON, SHARED
from tests.lab import kedro

PAPERS_LEADING_INPUTS = {"Reaction time (min)", "Pollutant", "Current density (mA/cm²)"}


def run(params, folder):
    process = kedro("run", "--params", f"{params},output_dir={folder}")
    printed = process.communicate()[0]
    if process.returncode:
        sys.exit(printed)
    return json.loads(next(folder.glob("*/*/*/*/summary.json")).read_text())["targets"]


def shown(scores):
    return f"R² {scores['r2']:.3f}, RMSE {scores['rmse']:.3g}"


def main(folder):
    studies = {
        name: f"study={name},data.path={SHARED / CARBON}"
        for name in ("oxidation_paper", "oxidation")
    }
    for name in ("mfc_power", "mfc_voltage", "mfc_search", "mfc_swarm", "simulated_oxidation"):
        studies[name] = f"study={name}"
    results = {}
    for study, params in studies.items():
        results[study] = run(params, folder / study)
        for name, target in results[study].items():
            best = target["best_model"]
            print(f"{study}, {name}: {best}; test: {shown(target['models'][best]['test'])}")
            for level, scores in target["validation"].items():
                print(f"    new {level}: {shown(scores)}", flush=True)

    (searched,) = results["mfc_search"].values()
    print("mfc_search, lowest log(1 + MSE):")
    for line in searched["searches"]:
        print("    {model:18} {search:9} {log_1_plus_mse:.2f} of {evaluations}".format(**line))

    (paper,) = results["oxidation_paper"].values()
    print("oxidation_paper, by model:")
    for name, model in paper["models"].items():
        print(f"    {name:18} cv: {shown(model['cv'])}; test: {shown(model['test'])}")
    leading = list(paper["importance"])[:3]
    print("    leading inputs:", leading)
    return paper["models"]["lightgbm"]["cv"]["r2"] >= 0.90 and {*leading} == PAPERS_LEADING_INPUTS


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch)) else "oxidation_paper does not agree with the paper.")
