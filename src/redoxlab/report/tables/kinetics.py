"""Tabulates rate constants, alike for the page, the workbook and the summary."""

import math

import pandas as pd

from redoxlab.chemistry.rate_laws import FIRST_ORDER, ORDERS, PLATEAU, RateFit
from redoxlab.description.kinetics import Kinetics, RunKinetics
from redoxlab.report.tables.curves import run_cells
from redoxlab.report.tables.scores import stacked
from redoxlab.report.text.wording import number_text

_CLOSE = 2.0  # in AICc, within which the points do not tell two laws apart


def rate_unit(kinetics: Kinetics) -> str:
    return f"/{kinetics.time_unit}" if kinetics.time_unit else "per unit of time"


def kinetics_table(kinetics: Kinetics) -> pd.DataFrame:
    """Returns a row of kinetics for each run. Its k is of first order, whichever law is best."""
    rate, time = rate_unit(kinetics), kinetics.time_unit or "in the table's unit"
    is_repeated = any(run.replicates[1:] for run in kinetics.runs)
    is_late = any(map(_starts_late, kinetics.runs))
    lines = []
    for run in kinetics.runs:
        line = run_cells(run.run)
        line |= {"points": int(run.points["fitted to"].sum()), f"k ({rate})": run.fit.k}
        if is_repeated:
            line |= {f"SD ({rate})": run.rate_constants().std(), "replicates": len(run.replicates)}
        line |= {
            f"standard error ({rate})": run.fit.standard_error,
            f"95 % low ({rate})": run.fit.interval[0],
            f"95 % high ({rate})": run.fit.interval[1],
            f"half-life ({time})": run.fit.half_life,
            "R²": run.fit.r2,
            "RMSE": run.fit.rmse * run.whole,
        }
        line |= {"removed by time zero (%)": 100 * run.before} if is_late else {}
        lines.append(line | _best_law(kinetics, run) | {"note": _note(run)})
    return pd.DataFrame(lines)


def _starts_late(run: RunKinetics) -> bool:
    return run.is_dark_first or run.before > 0.1


def _best_law(kinetics: Kinetics, run: RunKinetics) -> dict[str, object]:
    best = run.best or RateFit()
    k, unit = _in_its_unit(kinetics, run, best)
    return {
        "best law": best.law if run.best else "",
        "its k": k,
        "its unit": unit if run.best else "",
        "its plateau (%)": 100 * best.plateau if best.law == PLATEAU else math.nan,
        "its R²": best.r2,
    }


def _in_its_unit(kinetics: Kinetics, run: RunKinetics, fit: RateFit) -> tuple[float, str]:
    """Returns a fit's k and its unit.

    Those of zero and second order need the concentration, or are for C/C₀.
    """
    order, rate = ORDERS[fit.law], rate_unit(kinetics)
    if order == 1:
        return fit.k, rate
    if not run.concentration > 0:
        return fit.k, f"{rate}, of C/C₀"
    amount = f"({kinetics.concentration_unit})"
    return fit.k * (run.concentration * fit.start) ** (
        1 - order
    ), f"{'/' * (order == 2)}{amount} {rate}"


def _note(run: RunKinetics) -> str:
    notes = [run.fit.note]
    notes += ["half-life beyond the last sample"] * bool(
        run.fit.half_life > run.points["time"].max()
    )
    if run.best and run.best.law != FIRST_ORDER and run.fit.aicc - run.best.aicc < _CLOSE:
        notes.append("first order fits as well")
    if run.is_dark_first and not (run.points["time"] == 0).any():
        notes.append("no sample at time zero, so k includes what went before")
    return "; ".join(filter(None, notes))


def to_show(table: pd.DataFrame) -> pd.DataFrame:
    """Returns the first-order fits for the page, with k ± SD in one cell."""
    is_spare = table.columns.str.match("95 |its |best law|rows|points|RMSE")
    is_spare |= table.columns.str.startswith("standard error") & ("replicates" in table)
    shown = _without_blank_columns(table.loc[:, ~is_spare])
    for deviation in [name for name in shown if name.startswith("SD (")]:
        k = deviation.replace("SD", "k", 1)
        pairs = zip(shown[k], shown.pop(deviation), strict=True)
        shown[k] = [
            number_text(mean) + f"\xa0±\xa0{number_text(sd, 2)}" * (sd >= 0) for mean, sd in pairs
        ]
        shown = shown.rename(columns={k: f"{k}, mean ± SD"})
    return shown


def other_laws(table: pd.DataFrame) -> pd.DataFrame:
    """Returns the runs that first order does not fit best."""
    runs = table[~table["best law"].isin([FIRST_ORDER, ""])]
    return _without_blank_columns(runs.filter(regex="^(run|conditions|best law|its .*)$"))


def _without_blank_columns(table: pd.DataFrame) -> pd.DataFrame:
    return table.loc[:, (table.notna() & (table != "")).any()].copy()


def laws_table(kinetics: Kinetics) -> pd.DataFrame:
    """Returns every law's fit to every replicate."""
    lines = []
    for run in kinetics.runs:
        for replicate in run.replicates:
            least = pd.Series([fit.aicc for fit in replicate.fits.values()]).min()
            for fit in replicate.fits.values():
                k, unit = _in_its_unit(kinetics, run, fit)
                lines.append(
                    {"run": run.run.name, "replicate": replicate.name, "law": fit.law}
                    | {"k": k, "unit": unit}
                    | {"plateau (%)": 100 * fit.plateau if fit.law == PLATEAU else math.nan}
                    | {"R²": fit.r2, "RMSE": fit.rmse * run.whole, "AICc": fit.aicc}
                    | {"ΔAICc": fit.aicc - least, "note": fit.note}
                )
    return pd.DataFrame(lines)


def means_table(kinetics: Kinetics) -> pd.DataFrame:
    """Returns the mean k over all curves with equal conditions.

    It has no rows unless that joins some runs.
    """
    (conditions, k), rate = kinetics.by_conditions, rate_unit(kinetics)
    if len(k) == sum(run.fit.k > 0 for run in kinetics.runs) or not kinetics.factors:
        return pd.DataFrame()
    headers = {"mean": f"k ({rate})", "std": f"SD ({rate})", "count": "curves"}
    return pd.concat([conditions, k.rename(columns=headers)], axis=1)


def kinetics_sheets(
    found: dict[str, Kinetics], fits: dict[str, pd.DataFrame]
) -> dict[str, pd.DataFrame]:
    if not found:
        return {}
    points = {
        name: pd.concat(
            run.points.reset_index(names="row").assign(run=run.run.name) for run in kinetics.runs
        )
        for name, kinetics in found.items()
    }
    means = {name: table for name, kinetics in found.items() if len(table := means_table(kinetics))}
    return {
        "Kinetics": stacked(fits),
        **({"k by conditions": stacked(means)} if means else {}),
        "Rate laws": stacked({name: laws_table(kinetics) for name, kinetics in found.items()}),
        "Removal curves": stacked(points),
    }
