"""Gives tables as a paper prints them: as text, with each mean beside its deviation."""

import math
from collections.abc import Collection

import pandas as pd

from redoxlab.description.conditions import deviation_header
from redoxlab.description.treatment import LATE, T90
from redoxlab.report.text.wording import number_text
from redoxlab.schema.columns import setting_text

_MOST_VALUES = 4  # in one table, beside the conditions


def with_deviation(mean: float, deviation: float) -> str:
    """Gives the mean three digits, or as many as leave the deviation one or two."""
    if not deviation > 0 or math.isnan(mean):
        return number_text(mean)
    sizes = max(deviation, 2e-3 * abs(mean)), max(abs(mean), deviation)
    of_the_deviation, of_the_mean = (math.floor(math.log10(size)) for size in sizes)
    decimals = min(1 - of_the_deviation, max(2 - of_the_mean, -of_the_deviation))
    decimals = max(0, decimals)
    deviation = max(deviation, 10.0**-decimals)  # rounded up, since ± 0 would claim no scatter
    return f"{mean:.{decimals}f} ±\xa0{deviation:.{decimals}f}"


def rounded(table: pd.DataFrame, exact: Collection[str] = ()) -> pd.DataFrame:
    """Returns a table as rounded text, without its blank columns.

    The `exact` ones are settings, and keep all their digits.
    """
    deviations = {deviation_header(name) for name in table if name not in exact}
    shown = {}
    for name, column in table.items():
        if name in deviations or name == LATE or not (column.notna() & (column != "")).any():
            continue
        if column.dtype == bool:
            shown[name] = column.map({True: "yes", False: "no"})
        elif name in exact or column.dtype.kind != "f":
            shown[name] = column.astype(object).fillna("").map(setting_text)
        else:
            spread = table.get(deviation_header(str(name)), column * math.nan)
            shown[name] = pd.Series(map(with_deviation, column, spread), table.index)
    if LATE in table and T90 in shown:
        shown[T90] += table[LATE].map({True: "*", False: ""})
    return pd.DataFrame(shown)


def in_parts(conditions: pd.DataFrame, settings: list[str]) -> list[pd.DataFrame]:
    """Splits a wide table of conditions, so that each part fits on a page."""
    table = rounded(conditions.drop(columns="cells", errors="ignore"), settings)
    keys = [name for name in ("run names", *settings, "runs") if name in table]
    values = [name for name in table if name not in (*keys, "note")]
    parts = []
    for start in range(0, len(values), _MOST_VALUES):
        headers, note = (
            values[start : start + _MOST_VALUES],
            ["note"] * ("note" in table and not start),
        )
        parts.append(table.loc[(table[headers] != "–").any(axis=1), keys + headers + note])
    return parts
