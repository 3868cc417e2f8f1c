"""Tells whether the levels of a series differ, by Tukey's test on all replicates' scatter."""

import math
import string
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats
from scipy.optimize import brentq

from redoxlab.description.conditions import Replicates
from redoxlab.description.series import Series, find_series
from redoxlab.designs.least_squares import SumOfSquares
from redoxlab.designs.significance import SIGNIFICANT
from redoxlab.schema.columns import conditions_text

NO_TEST, NEAR_ZERO = "no replicates, so no test", "too near zero for a logarithm, so not tested"
COLUMNS = ["factor", "level", "runs", "mean", "SD", "ratio", "low", "high", "p", "letters"]
_MOST_CONDITIONS, _MOST_LEVELS = 300, len(string.ascii_lowercase)


@dataclass(frozen=True)
class SeriesTest:
    """Holds the test of one series: each level's ratio to the baseline, and its letters."""

    measure: str
    series: Series
    within: dict[str, object]  # what sets its baseline apart from those of other series
    levels: pd.DataFrame  # the `COLUMNS`, by the number of the condition


def compare_levels(
    replicates: Replicates, measure: str, has_a_logarithm: pd.Series | None = None
) -> list[SeriesTest]:
    """Tests whether the levels of each series differ in a measure.

    It tests the values themselves or, given which of them have one, their logarithms.
    """
    condition, values = replicates.condition, replicates.values[measure]
    conditions = replicates.conditions
    if len(conditions) > _MOST_CONDITIONS:
        return []
    is_a_test = replicates.is_a_test.groupby(condition).any()
    tested = values
    if has_a_logarithm is not None:
        tested = np.log(values.where(has_a_logarithm.groupby(condition).transform("all")))
    means = tested.groupby(condition).agg(["mean", "count"]).query("count > 0")
    pure_error = float(((tested - condition.map(means["mean"])) ** 2).sum())
    error = SumOfSquares(pure_error, (means["count"].sum() - len(means)) * (pure_error > 0))
    summary = values.groupby(condition).agg(runs="count", mean="mean", SD="std")
    all_series = find_series(conditions, is_a_test.to_numpy())
    baselines, found = conditions.loc[[series.baseline for series in all_series]], []
    for series in all_series:
        levels = summary.loc[series.conditions].query("runs > 0").copy()
        if series.baseline not in levels.index or not 1 < len(levels) <= _MOST_LEVELS:
            continue
        levels["ratio"] = levels["mean"] / (levels.at[series.baseline, "mean"] or np.nan)
        tested_means = means.loc[levels.index.intersection(means.index, sort=False)]
        note = pd.Series(NEAR_ZERO if error.df else NO_TEST, levels.index).mask(
            levels.index.isin(tested_means.index) & bool(error.df), ""
        )
        if error.df and len(tested_means) > 1:
            tests = _tukey(tested_means, series.baseline, error, has_a_logarithm is not None)
            levels = tests.combine_first(levels).loc[levels.index]
        level = conditions.loc[levels.index, series.factor].astype(object)
        levels = levels.assign(factor=series.factor, level=level).reindex(columns=COLUMNS)
        levels["letters"] = levels["letters"].astype(object).fillna("")
        if has_a_logarithm is not None:
            levels["inhibition (%)"] = (100 * (1 - levels["ratio"])).where(is_a_test)
        levels = levels.assign(baseline=levels.index == series.baseline, note=note)
        apart = [n for n in baselines if baselines[n].nunique() > 1 and n != series.factor]
        found.append(
            SeriesTest(measure, series, conditions.loc[series.baseline, apart].to_dict(), levels)
        )
    return found


def comparisons_table(tests: list[SeriesTest]) -> pd.DataFrame:
    frames = [
        pd.concat(
            [
                pd.DataFrame(
                    {"of": test.measure, "within": conditions_text(test.within)}, test.levels.index
                ),
                test.levels,
            ],
            axis=1,
        )
        for test in tests
    ]
    return (
        pd.concat(frames, ignore_index=True)
        if frames
        else pd.DataFrame(columns=["of", "within", *COLUMNS])
    )


def _tukey(
    means: pd.DataFrame, baseline: int, error: SumOfSquares, is_a_logarithm: bool
) -> pd.DataFrame:
    """Returns letters, and each level against the baseline, by Tukey and Kramer's method."""
    mean, variance = means["mean"], error.mean / means["count"]
    limit, table = _critical_t(len(means), error.df), pd.DataFrame(index=means.index)
    differ = [
        (a, b)
        for a, b in combinations(means.index, 2)
        if (mean[a] - mean[b]) ** 2 > limit**2 * (variance[a] + variance[b])
    ]
    table["letters"] = _letters(list(mean.sort_values(ascending=False).index), differ)
    if baseline not in means.index:
        return table
    others, base, of_the_base = mean.drop(baseline), mean[baseline], variance[baseline]
    apart = np.sqrt(variance[others.index] + of_the_base)
    t = (others - base).abs() / apart
    table["p"] = pd.Series(_p_of(t.to_numpy(), len(means), error.df), others.index)
    if is_a_logarithm:
        table["ratio"] = np.exp(mean - base)
        low, high = (np.exp(others - base + side * limit * apart) for side in (-1, 1))
        return table.assign(low=low, high=high)
    # Fieller's interval, which has no ends if the baseline may be zero.
    lead = base**2 - limit**2 * of_the_base
    if lead <= 0:
        return table
    reach = limit * np.sqrt(others**2 * of_the_base + lead * variance[others.index])
    return table.assign(low=(others * base - reach) / lead, high=(others * base + reach) / lead)


@cache
def _critical_t(levels: int, df: float) -> float:
    alone, bonferroni = stats.t.isf([SIGNIFICANT / 2, SIGNIFICANT / (levels * (levels - 1))], df)
    if levels == 2:
        return float(alone)

    def excess(t: float) -> float:
        return math.log(stats.studentized_range.sf(math.sqrt(2) * t, levels, df) / SIGNIFICANT)

    # SciPy's own inverse searches from afar, and takes several times as long.
    return float(brentq(excess, alone, bonferroni, rtol=1e-7))


def _p_of(t: np.ndarray, levels: int, df: float) -> np.ndarray:
    """Returns Tukey's p for each t.

    It takes Bonferroni's bound where that is already tiny, since the exact value is slow.
    """
    p = levels * (levels - 1) * stats.t.sf(t, df)
    if levels > 2:
        p[p > 1e-5] = stats.studentized_range.sf(np.sqrt(2) * t[p > 1e-5], levels, df)
    return p


def _letters(descending: list[int], differ: list[tuple[int, int]]) -> pd.Series:
    """Gives two levels a letter in common unless they differ (Piepho 2004)."""
    groups = {frozenset(descending)}
    for pair in differ:
        split = {g - {level} if g >= set(pair) else g for g in groups for level in pair}
        groups = {group for group in split if not any(group < other for other in split)}
    ordered = sorted(groups, key=lambda group: sorted(map(descending.index, group)))
    named = list(zip(string.ascii_letters, ordered, strict=False))
    return pd.Series(
        {n: "".join(letter for letter, group in named if n in group) for n in descending}
    )
