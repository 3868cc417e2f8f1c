"""Rate constants as tables, the same in the page, the workbook and the summary."""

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
    """The k is that of first order, whichever law is best."""
    rate, time = rate_unit(kinetics), kinetics.time_unit or "in the table's unit"
    is_repeated = any(own.replicates[1:] for own in kinetics.runs)
    is_late = any(map(_starts_late, kinetics.runs))
    lines = []
    for own in kinetics.runs:
        line = run_cells(own.run)
        line |= {"points": int(own.points["fitted to"].sum()), f"k ({rate})": own.fit.k}
        if is_repeated:
            line |= {f"SD ({rate})": own.rate_constants().std(), "replicates": len(own.replicates)}
        line |= {
            f"standard error ({rate})": own.fit.standard_error,
            f"95 % low ({rate})": own.fit.interval[0],
            f"95 % high ({rate})": own.fit.interval[1],
            f"half-life ({time})": own.fit.half_life,
            "R²": own.fit.r2,
            "RMSE": own.fit.rmse * own.whole,
        }
        line |= {"removed by time zero (%)": 100 * own.before} if is_late else {}
        lines.append(line | _best_law(kinetics, own) | {"note": _note(own)})
    return pd.DataFrame(lines)


def _starts_late(own: RunKinetics) -> bool:
    return own.is_dark_first or own.before > 0.1


def _best_law(kinetics: Kinetics, own: RunKinetics) -> dict[str, object]:
    best = own.best or RateFit()
    k, unit = _in_its_unit(kinetics, own, best)
    return {
        "best law": best.law if own.best else "",
        "its k": k,
        "its unit": unit if own.best else "",
        "its plateau (%)": 100 * best.plateau if best.law == PLATEAU else math.nan,
        "its R²": best.r2,
    }


def _in_its_unit(kinetics: Kinetics, own: RunKinetics, fit: RateFit) -> tuple[float, str]:
    """Those of zero and second order need the concentration, or are for C/C₀."""
    order, rate = ORDERS[fit.law], rate_unit(kinetics)
    if order == 1:
        return fit.k, rate
    if not own.concentration > 0:
        return fit.k, f"{rate}, of C/C₀"
    amount = f"({kinetics.concentration_unit})"
    return fit.k * (own.concentration * fit.start) ** (
        1 - order
    ), f"{'/' * (order == 2)}{amount} {rate}"


def _note(own: RunKinetics) -> str:
    notes = [own.fit.note]
    notes += ["half-life beyond the last sample"] * bool(
        own.fit.half_life > own.points["time"].max()
    )
    if own.best and own.best.law != FIRST_ORDER and own.fit.aicc - own.best.aicc < _CLOSE:
        notes.append("first order fits as well")
    if own.is_dark_first and not (own.points["time"] == 0).any():
        notes.append("no sample at time zero, so k includes what went before")
    return "; ".join(filter(None, notes))


def to_show(table: pd.DataFrame) -> pd.DataFrame:
    """The first-order fits for the page, with k ± SD in one cell."""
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
    """The runs that first order does not fit best."""
    own = table[~table["best law"].isin([FIRST_ORDER, ""])]
    return _without_blank_columns(own.filter(regex="^(run|conditions|best law|its .*)$"))


def _without_blank_columns(table: pd.DataFrame) -> pd.DataFrame:
    return table.loc[:, (table.notna() & (table != "")).any()].copy()


def laws_table(kinetics: Kinetics) -> pd.DataFrame:
    """Every law's fit to every replicate."""
    lines = []
    for own in kinetics.runs:
        for replicate in own.replicates:
            least = pd.Series([fit.aicc for fit in replicate.fits.values()]).min()
            for fit in replicate.fits.values():
                k, unit = _in_its_unit(kinetics, own, fit)
                lines.append(
                    {"run": own.run.name, "replicate": replicate.name, "law": fit.law}
                    | {"k": k, "unit": unit}
                    | {"plateau (%)": 100 * fit.plateau if fit.law == PLATEAU else math.nan}
                    | {"R²": fit.r2, "RMSE": fit.rmse * own.whole, "AICc": fit.aicc}
                    | {"ΔAICc": fit.aicc - least, "note": fit.note}
                )
    return pd.DataFrame(lines)


def means_table(kinetics: Kinetics) -> pd.DataFrame:
    """Over all curves with equal conditions. It has no rows unless that joins some runs."""
    (conditions, k), rate = kinetics.by_conditions, rate_unit(kinetics)
    if len(k) == sum(own.fit.k > 0 for own in kinetics.runs) or not kinetics.factors:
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
            own.points.reset_index(names="row").assign(run=own.run.name) for own in k.runs
        )
        for name, k in found.items()
    }
    means = {name: table for name, own in found.items() if len(table := means_table(own))}
    return {
        "Kinetics": stacked(fits),
        **({"k by conditions": stacked(means)} if means else {}),
        "Rate laws": stacked({name: laws_table(own) for name, own in found.items()}),
        "Removal curves": stacked(points),
    }
