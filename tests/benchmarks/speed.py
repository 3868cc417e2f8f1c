"""Time beside the plain script, as ratios within one run: `python -m tests.benchmarks.speed`."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import click
import numpy as np
import pandas as pd
import psutil
from joblib.externals.loky import get_reusable_executor

import redoxlab
from redoxlab.chemistry.kinetics import first_order_removal
from redoxlab.models.search.tuning import search_models
from redoxlab.models.validation.splits import assign_folds, make_splits
from redoxlab.simulate.oxidation import simulate_oxidation
from tests.benchmarks import plain_script
from tests.benchmarks.campaigns import campaign
from tests.benchmarks.landscapes import LANDSCAPES
from tests.helpers import CARBON, PROJECT, SHARED, cleaned, on_queue_of, study_of

TARGET = "Removal Efficiency(%)"
MOST_GIGABYTES = 4
MISSED = []


def report(what, seconds, beside, limit, extra=""):
    print(
        f"{what:42}{seconds:6.1f} s {seconds / beside:7.4f} (at most {limit}) {extra}", flush=True
    )
    if seconds / beside > limit:
        MISSED.append(what)


def timed(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return result, time.perf_counter() - start


def whole_run(params, folder, watched=False, options=()):
    """Its seconds, start-up included. If `watched`, which slows it, also its most memory in GB."""
    command = [sys.executable, "-m", "kedro", "run", *options]
    command += ["--params", f"{params},output_dir={folder}"]
    start, most = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(command, cwd=PROJECT, stdout=log, stderr=log)
        while watched and process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                most = max(most, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
        process.wait()
        log.seek(0)
        if process.returncode:
            sys.exit(log.read().decode())
    return time.perf_counter() - start, most / 1e9


def against_the_script(folder):
    grids = plain_script.reference_grids()
    settings = {
        "targets": {"y": {"range": [0, 100]}},  # as no removal, which would be held from falling
        "cleaning": {"outliers": "none", "duplicates": "none"},
        "modelling": {
            "models": list(grids),
            "grids": {n: g | plain_script.LIBRARY_DEFAULTS.get(n, {}) for n, g in grids.items()},
            "search": "grid",
            "forms": "plain",
        },
    }
    study = study_of(**settings, output_dir=folder / "grid", compute={"cache_mb": 1000})
    cells = pd.read_excel(SHARED / CARBON, engine="calamine").rename(columns={TARGET: "y"})
    table = cleaned(cells, **settings)
    x, y, fold = table.inputs, table.targets["y"], assign_folds(table.group, 5, 0)
    plain_searches, searching = timed(plain_script.search, x, y, fold, grids)
    get_reusable_executor().shutdown()
    _, explaining = timed(plain_script.explain, plain_searches["lightgbm"].best_estimator_, x)
    total = searching + explaining
    print(f"The plain script: {searching:.0f} s to search, {explaining:.0f} s to explain.")

    splits = replace(make_splits(table, study.validation, 0), fold=fold, test_rows=x.index[:0])
    with on_queue_of(study):
        search, seconds = timed(search_models, table, splits, "y", study.cleaning, study.modelling)
    gap, agree = (
        plain_script.largest_gap(plain_searches, search),
        plain_script.same_winner(plain_searches, search),
    )
    verdict = f"RMSEs differ by {gap:.0e} at most; the winner {'agrees' if agree else 'differs'}"
    report("The exhaustive search", seconds, searching, 0.5, verdict)
    if gap > 1e-6 or not agree:
        MISSED.append("GridSearchCV's scores")

    report("One suggest: 40 rows, 2,000 candidates", one_suggestion(), total, 0.003)

    for count in (12, 23):
        asked = {"bounds": {f"x{number}": [10, 30] for number in range(count)}}
        plan = partial(redoxlab.design, "y", optimization=asked, design={"kind": "optimal"})
        report(f"An optimal design of {count} factors", timed(plan)[1], total, 0.25)

    descriptions(folder, total)

    carbon = f"study=oxidation,data.path={SHARED / CARBON}"
    bounded = "optimization.bounds.Initial pH=[3,9]"
    for what, params, place, limit in [
        ("A default run on carbon anodes", carbon, "carbon", 0.4),
        ("Again, with other bounds", f"{carbon},{bounded}", "carbon", 0.12),
        ("The bundled default study", "seed=0", "default", 0.2),
        ("Again, with other bounds", bounded, "default", 0.2),
    ]:
        report(what, whole_run(params, folder / place)[0], total, limit)

    for count in (15, 36, 60):
        rows = LANDSCAPES["smooth"].sample(count, np.random.default_rng(0))
        study = drafted(rows, folder / f"rows_{count}.csv")[0]
        seconds = whole_run(f"study={study}", folder / "small")[0]
        report(f"A default run on {count} rows", seconds, total, 0.1)
    study = drafted(twenty_curves(), folder / "curves.csv")[0]
    seconds = whole_run(f"study={study}", folder / "small")[0]
    report("A default run on 20 curves of six points", seconds, total, 0.13)
    for what, rows, limit in [
        ("A draft of 500 × 30, 5 % blank", wide_table(500, 30, 0.05), 0.02),
        ("A draft of 2,000 × 300", wide_table(2000, 300, 0), 0.05),
    ]:
        report(what, drafted(rows, folder / f"wide_{len(rows)}.csv")[1], total, limit)
    study = drafted(wide_table(5000, 30, 0.4, labels=100), folder / "gaps.csv")[0]
    seconds = whole_run(f"study={study}", folder / "gaps")[0]
    report("5,000 × 30, 40 % blank, 100 labels", seconds, total, 1.2)


def descriptions(folder, total):
    lab, alone = PROJECT / "tests/description/simulated", ["--pipelines", "description"]
    log = pd.read_csv(lab / "logger.csv", index_col=0, parse_dates=True)
    when = pd.date_range(log.index[0], log.index[-1], 1_000_000).round("s").rename("Date/Time")
    noise = np.random.default_rng(0).normal(0, 2, (len(when), log.shape[1]))
    dense = log.reindex(when, method="nearest") + noise
    dense.round(1).to_csv(folder / "logger.csv")
    rig = {"resistance": {"value": 1000, "unit": "ohm"}, "volume": {"value": 28, "unit": "mL"}}
    thesis = {"data": {"path": str(lab / "thesis_master.xlsx")}}
    thesis |= {"targets": ["C (mg/L)", "TOC (mg/L)"]}
    logger = {"data": {"path": ["logger.csv", str(lab / "cod.xlsx")]}}
    logger |= {"targets": ["Voltage (mV)"], "columns": {"roles": rig}}
    for what, study, limit in [
        ("describe, on a thesis chapter", thesis, 0.06),
        ("describe, on a million lines of a logger", logger, 0.2),
    ]:
        (file := folder / "described.yml").write_text(json.dumps(study))
        is_large = study is logger
        seconds, gigabytes = whole_run(f"study={file}", folder / str(limit), is_large, alone)
        report(what, seconds, total, limit, f"{gigabytes:.2f} GB" * is_large)
        if gigabytes >= 1:
            MISSED.append("a logger's memory")


def drafted(rows, file):
    """The study file for the last column, and the seconds that `redoxlab new` took."""
    rows.to_csv(file, index=False)
    command = [sys.executable, "-m", "redoxlab", "new", str(file), "--target", rows.columns[-1]]
    _, seconds = timed(lambda: subprocess.run(command, check=True, capture_output=True))
    return file.with_suffix(".yml"), seconds


def twenty_curves():
    """Simulated first-order removal, with a rate that follows the smooth landscape."""
    generator, landscape = np.random.default_rng(0), LANDSCAPES["smooth"]
    runs = landscape.sample(20, generator).assign(**{"Time (min)": 60})
    runs = runs.assign(k=landscape.truth(runs) / 2000).drop(columns=["Time (min)", "Removal (%)"])
    rows = runs.merge(pd.Series([0, 10, 20, 30, 45, 60], name="Time (min)"), how="cross")
    noise = generator.normal(0, 1.5, len(rows)) * (rows["Time (min)"] > 0)
    removal = first_order_removal(rows.pop("k"), rows["Time (min)"]) + noise
    return rows.assign(**{"Removal (%)": removal.clip(0, 100).round(1)})


def wide_table(rows, columns, blank, labels=0):
    """Simulated: three of the numbers matter, and so does the label."""
    generator = np.random.default_rng(0)
    x = generator.uniform(0, 10, (rows, columns - 1 - bool(labels))).round(2)
    y = 20 + 3 * x[:, 0] + 5 * np.sin(x[:, 1]) + x[:, 2] + generator.normal(0, 1, rows)
    table = pd.DataFrame(x).add_prefix("x").mask(generator.random(x.shape) < blank)
    if labels:
        label = generator.integers(0, labels, rows)
        table["Material"] = [f"M{number}" for number in label]
        y += generator.normal(0, 3, labels)[label]
    return table.assign(**{"Removal (%)": y.round(1)})


def one_suggestion():
    """The median seconds of five, each from other rows."""
    table, targets = campaign("oxygen_evolution")
    orders = [table.sample(frac=1, random_state=seed) for seed in range(5)]
    calls = [
        (shuffled[:40], targets, shuffled[40:2040].drop(columns=list(targets)))
        for shuffled in orders
    ]
    return median(timed(redoxlab.suggest, *call)[1] for call in calls)


def simulated_rows(count):
    """The default study's generator under many seeds, each with laboratories of its own."""
    tables = (simulate_oxidation(seed) for seed in range(count // 500 + 1))
    named = (table.assign(Source=table["Source"] + f"-{n}") for n, table in enumerate(tables))
    return pd.concat(named).head(count)


def ten_times_the_rows(folder):
    measured = []
    for count in (1500, 15000):
        file = folder / f"simulated_{count}.csv"
        simulated_rows(count).to_csv(file, index=False)
        measured.append(whole_run(f"data.path={file}", folder / str(count), watched=True))
    (small, _), (large, gigabytes) = measured
    report(f"15,000 rows, against {small:.0f} s for 1,500", large, small, 12, f"{gigabytes:.1f} GB")
    if gigabytes >= MOST_GIGABYTES:
        MISSED.append("memory")


PARTS = {"script": against_the_script, "rows": ten_times_the_rows}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(parts):
    """Run nothing else meanwhile."""
    for part in parts or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch))
    if MISSED:
        sys.exit(f"Missed: {'; '.join(MISSED)}.")


if __name__ == "__main__":
    main()
