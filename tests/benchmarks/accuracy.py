"""redoxlab beside LightGBM and FLAML on frozen folds: `python -m tests.benchmarks.accuracy`."""

import logging
import sys
import tempfile
from pathlib import Path

import click
import lightgbm
import pandas as pd
import yaml

from tests.benchmarks.frozen_folds import GROUPING, all_cases
from tests.lab import kedro

COVERAGE = (0.86, 0.95)  # on new runs
WIDEST = {"carbon-runs": 34}


def by_redoxlab(case, known, new, seed):
    """As a user would: default settings, with only the columns' roles and the level given."""
    study = {
        "data": {"path": "known.csv"},
        "targets": {case.target: {"kind": case.kind}},
        "columns": case.axis | {role: role for role in GROUPING if role in known},
        "validation": {"by": case.level},
        "prediction": {"path": "new.csv"},
        "output_dir": "out",
        "seed": seed,
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        known.to_csv(folder / "known.csv", index=False)
        new.to_csv(folder / "new.csv", index=False)
        (folder / "study.yml").write_text(yaml.safe_dump(study))
        stages = "data_processing,modelling,prediction"
        process = kedro("run", "--pipelines", stages, "--params", f"study={folder / 'study.yml'}")
        printed = process.communicate()[0]
        if process.returncode:
            sys.exit(printed)
        answer = pd.read_csv(next(folder.glob("out/*/*/*/*/predictions.csv")))
    return {
        part: answer[f"{case.target} {part}"].to_numpy() for part in ("predicted", "low", "high")
    }


def with_categories(case, rows):
    inputs = case.rows[case.inputs]
    labels = dict.fromkeys(inputs.select_dtypes(exclude="number"), "category")
    return (
        inputs.astype(labels).loc[rows.index].rename(columns=lambda n: f"x{case.inputs.index(n)}")
    )


def within_limits(case, predicted):
    return {"predicted": predicted.clip(0, 100 if case.kind == "removal" else None)}


def by_lightgbm(case, known, new, seed):
    model = lightgbm.LGBMRegressor(
        n_estimators=800,
        learning_rate=0.08,
        num_leaves=24,
        min_child_samples=5,
        colsample_bytree=0.8,
        random_state=seed,
        verbose=-1,
    )
    model.fit(with_categories(case, known), known[case.target])
    return within_limits(case, model.predict(with_categories(case, new)))


def by_flaml(case, known, new, seed):
    from flaml import AutoML  # in the dependency group "benchmark"

    group = {"runs": "run", "sources": "source"}.get(case.level)
    grouped = {"split_type": "group", "groups": known[group].to_numpy()} if group else {}
    model = AutoML(task="regression", metric="rmse", eval_method="cv", n_jobs=2, verbose=0)
    x, y = with_categories(case, known), known[case.target]
    model.fit(x, y, time_budget=case.flaml_seconds, seed=seed, **grouped)
    return within_limits(case, model.predict(with_categories(case, new)))


TOOLS = {"redoxlab": by_redoxlab, "lightgbm": by_lightgbm, "flaml": by_flaml}


def pooled(case, tool, seed):
    folds = [pd.DataFrame(tool(case, known, new, seed), new.index) for known, new in case.splits()]
    answers = pd.concat(folds).assign(measured=case.rows[case.target])
    return answers[case.scored[answers.index]]


def report(case, tools, seed):
    """Print one line, and return the targets that it misses."""
    answers = {name: pooled(case, TOOLS[name], seed) for name in tools}
    rmse = {n: ((a["predicted"] - a["measured"]) ** 2).mean() ** 0.5 for n, a in answers.items()}
    line = f"{case.name:15}" + "".join(f"{name} {value:<9.4g}" for name, value in rmse.items())
    missed = []
    if (answer := answers.get("redoxlab")) is not None:
        coverage = answer["measured"].between(answer["low"], answer["high"]).mean()
        width = (answer["high"] - answer["low"]).mean()
        line += f"target {case.must_reach:<7}intervals cover {coverage:.1%}, mean width {width:.3g}"
        met = {
            "RMSE": rmse["redoxlab"] <= case.must_reach,
            "coverage": case.level != "runs" or COVERAGE[0] <= coverage <= COVERAGE[1],
            "width": width < WIDEST.get(case.name, float("inf")),
        }
        missed = [f"{case.name} {what}" for what, is_met in met.items() if not is_met]
    print(line, flush=True)
    return missed


@click.command()
@click.argument("names", nargs=-1)
@click.option("--tool", "tools", multiple=True, type=click.Choice(TOOLS), default=list(TOOLS))
@click.option("--seed", default=0)
def main(names, tools, seed):
    """Print the RMSE in each case named, such as carbon-runs, or else in all."""
    logging.disable(logging.INFO)  # FLAML's advice
    cases = {case.name: case for case in all_cases()}
    if unknown := set(names) - set(cases):
        raise click.UsageError(f"No case {', '.join(unknown)}. There are: {', '.join(cases)}.")
    missed = [what for name in names or cases for what in report(cases[name], tools, seed)]
    if missed:
        sys.exit(f"Missed: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
