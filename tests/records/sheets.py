"""Writes one simulated study of curves in each layout that a lab may keep."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd

import redoxlab
from redoxlab.project.new_study import draft_study
from redoxlab.project.yaml_text import load_yaml
from tests.helpers import quick
from tests.tables.books import xlsx

SIMULATED = Path(__file__).parent / "simulated"
J, C0, TIME = "Current density (mA/cm2)", "C0 (mg/L)", "Time (min)"
CONDITIONS, TIMES = [J, "pH", C0], [0, 10, 20, 30, 45, 60]
PROCESS = {"gaussian_process": {"basis": ["quadratic"], "max_iter": [15]}}
SETTINGS = {
    "modelling": {"models": list(PROCESS), "grids": PROCESS, "forms": ["rate"]},
    "reporting": {"surfaces": 0, "shap_rows": 10},
    "compute": {"workers": 1},
}
ANY_MODEL = SETTINGS | {"modelling": quick("gaussian_process") | {"forms": ["plain", "log_inputs"]}}


def rate(rows):
    return (
        0.02
        * (rows[J] / 15) ** 0.7
        * np.exp(-(((rows["pH"] - 4.5) / 4) ** 2))
        * (rows[C0] / 30) ** -0.35
    )


def study(result="Removal (%)", runs=14, replicates=1, seed=0):
    """Returns the long table.

    `result` is a removal, "C (mg/L)" or "C/C0", all from the same readings.
    """
    generator = np.random.default_rng(seed)
    conditions = pd.DataFrame(
        {
            "Run": np.arange(runs) + 1,
            J: generator.permutation(np.arange(5, 5 + 2 * runs, 2)),
            "pH": generator.choice([3, 4, 5, 6, 7, 9], runs),
            C0: np.resize([10, 50], runs),
        }
    )
    samples = pd.DataFrame({"Replicate": np.arange(replicates) + 1}).merge(
        pd.DataFrame({TIME: TIMES}), "cross"
    )
    long = conditions.merge(samples, "cross")
    noise = generator.normal(0, 0.005, len(long)) * (long[TIME] > 0)
    left = (np.exp(-rate(long) * long[TIME]) + noise).round(3)
    values = {"Removal (%)": 100 * (1 - left), "C (mg/L)": left * long[C0], "C/C0": left}[result]
    return long.assign(**{result: values.round(6)}).drop(columns=["Replicate"] * (replicates == 1))


def times_across(long, header):
    """Spreads the times over columns.

    `header` has a place for the time, and may have one for the replicate.
    """
    apart = [TIME, *["Replicate"] * ("{1}" in header)]
    conditions = [name for name in long.columns[:-1] if name not in apart]
    wide = long.pivot(index=conditions, columns=apart, values=long.columns[-1]).sort_index(axis=1)
    return wide.set_axis([header.format(*np.ravel(key)) for key in wide], axis=1).reset_index()


def rows_of(frame):
    return [list(frame), *frame.to_numpy().tolist()]


def written(folder, name, rows):
    """Writes a file, and returns its path.

    `rows` are those of a CSV file, or by their name those of a workbook's sheets.
    """
    if isinstance(rows, dict):
        (folder / name).write_bytes(xlsx(rows))
    else:
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows_of(rows) if isinstance(rows, pd.DataFrame) else rows)
    return folder / name


def conditions_on_top(long):
    runs = long.drop_duplicates("Run")
    curves = long.pivot(index=TIME, columns="Run", values=long.columns[-1]).reset_index()
    return [*([name, *runs[name]] for name in ["Run", *CONDITIONS]), [TIME], *rows_of(curves)[1:]]


def sheet_for_each_run(long):
    return {
        f"Run {run}": [
            *([n, curve[n].iloc[0]] for n in CONDITIONS),
            [],
            *rows_of(curve.iloc[:, -2:]),
        ]
        for run, curve in long.groupby("Run")
    }


def drafted(paths, *targets, **form):
    paths = paths if isinstance(paths, list) else [paths]
    return draft_study(paths, list(targets), form, paths[0].parent)


def from_the_draft(paths, *targets, settings=SETTINGS, **form):
    """Returns the result of the unedited draft, but for a smaller zoo."""
    written = load_yaml(drafted(paths, *targets, **form).text)
    del written["data"]["path"]
    return redoxlab.analyse(paths, written.pop("targets"), **written | settings)
