"""Finds what a column's values show, whatever its header says."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from redoxlab.schema.columns import BLANK

_MOST_LEVELS, _ON_LEVELS, _MOSTLY_ROUND = 10, 0.8, 0.7
_MOST_LABELS = 12
_MOST_ROWS, _FEWEST_VALUES = 500, 8
_MOST_CAUSES, _TRIED_CAUSES = 5, 12
_LEAST_SHARE, _CHANCE = 0.02, 0.01  # that each cause must explain, and be unlikely to by luck
_INDEPENDENT = 0.3  # as a rank correlation, beyond what chance gives


def is_numeric(column: pd.Series) -> bool:
    return pd.api.types.is_float_dtype(column)


def known_values(column: pd.Series) -> pd.Series:
    return column.dropna() if is_numeric(column) else column[column != BLANK]


def are_whole(column: pd.Series) -> bool:
    return bool((column.dropna() % 1 == 0).all())


def round_share(column: pd.Series) -> float:
    """Returns the share of values that are round, as 3, 20, 0.5, 25 and 125 are, but not 8.14."""
    values = np.abs(column.dropna().to_numpy(float))
    sizes = values[values > 0]
    digits = np.round(sizes / 10 ** np.floor(np.log10(sizes)) * 1e5)  # the first six
    is_round = (digits % 100_000 == 0) | (digits == 120_000)
    is_round |= (digits % 10_000 == 5_000) | (digits % 100_000 == 50_000)
    return float(1 - (~is_round).sum() / max(1, len(values)))


def is_at_levels(column: pd.Series) -> bool:
    """Tells whether a column keeps to a few values, or to round ones, as a setting does."""
    counts = column.value_counts()
    few = counts.iloc[: min(_MOST_LEVELS, max(3, counts.sum() // 3))]
    is_even = len(counts) and counts.min() == counts.max() > 1
    return (
        bool(is_even or few.sum() >= _ON_LEVELS * counts.sum())
        or round_share(column) >= _MOSTLY_ROUND
    )


def is_reused(column: pd.Series) -> bool:
    """Tells whether experiments share values far more often than rounding explains.

    They do in a compilation. A reading is about as likely to equal another as to be one last digit
    above it. The lowest and the highest do not count, since results pile up at their limits.
    """
    counts = column.value_counts().sort_index().iloc[1:-1]
    if len(counts) < 2:
        return True
    gaps, sizes = np.diff(counts.index), counts.to_numpy()
    neighbours = (sizes[:-1] * sizes[1:])[gaps < 1.5 * gaps.min()].sum()
    return bool((sizes * (sizes - 1)).sum() > 4 * neighbours + 2 * sizes.sum())


def moves_within_runs(column: pd.Series, run: pd.Series) -> bool:
    """Tells whether a column changes at each sample of most runs, beyond a logger's flicker."""
    by_run = column.dropna().groupby(run)
    sizes = by_run.size().loc[lambda size: size >= 3]
    fresh = by_run.nunique()[sizes.index] > 0.6 * sizes
    within = (column - by_run.transform("mean")).var()
    return bool(len(sizes) >= 3 and fresh.mean() > 0.6 and within > 0.05 * column.var())


def changes_daily(column: pd.Series, reactor: pd.Series) -> bool:
    """Tells whether a reactor's value mostly differs from one day to the next.

    A log is so long that its readings come round again, but seldom on the next day.
    """
    return bool((column.dropna().groupby(reactor).diff().dropna() != 0).mean() > 0.5)


def is_a_linear_sum(column: pd.Series, others: pd.DataFrame) -> bool:
    """Tells whether a column is a weighted sum of the others, as the last part of a mixture is.

    Such a column has no scatter, so it was not measured.
    """
    rows = pd.concat([column, others.select_dtypes("number")], axis=1).dropna().head(_MOST_ROWS)
    if len(rows) < rows.shape[1] + _FEWEST_VALUES:
        return False
    z = ((rows - rows.mean()) / rows.std().replace(0, 1)).to_numpy()
    return _squares_left(z[:, 1:], z[:, 0])[0] < 1e-3 * len(z)


@dataclass(frozen=True)
class Association:
    """Says how far a column follows from others."""

    causes: list[str]
    r2: float  # adjusted, of the ranks
    chance: float  # of so close a fit to unrelated columns
    causes_are_independent: bool

    @property
    def is_clear(self) -> bool:
        return self.r2 >= 0.6 and self.chance < 1e-4

    @property
    def is_likely(self) -> bool:
        return self.r2 >= 0.5 and self.chance < 0.01


UNRELATED = Association([], 0.0, 1.0, True)


def dependence(column: pd.Series, others: pd.DataFrame, by_value: bool = True) -> Association:
    """Finds how far a column follows from the others, by forward selection of a curve in each.

    With `by_value`, a value counts once, however often a run's samples repeat it.
    """
    distinct = column.dropna().drop_duplicates() if by_value else column.dropna()
    distinct = distinct.iloc[:: -(-len(distinct) // _MOST_ROWS) or 1]
    if len(distinct) < _FEWEST_VALUES or distinct.nunique() < 2 or others.empty:
        return UNRELATED
    y, rows = _ranks(distinct), others.loc[distinct.index]
    terms = {str(name): _terms(other) for name, other in rows.items()}
    alone = {name: _squares_left(curve, y)[0] for name, curve in terms.items()}
    tried = sorted(alone, key=alone.__getitem__)[:_TRIED_CAUSES]
    causes: list[str] = []
    total = left = float(y @ y)
    used, chance = 0, 1.0
    while tried and len(causes) < _MOST_CAUSES:
        fits = {n: _squares_left(np.hstack([terms[c] for c in [*causes, n]]), y) for n in tried}
        chances = {n: _p_of_added_terms(left, used, *fit, len(y)) for n, fit in fits.items()}
        best = min(tried, key=lambda name: (chances[name], fits[name][0]))
        # In a small design, the first causes are judged against what the rest have yet to explain.
        limit = _CHANCE if 1 - left / total > 0.5 else 10 * _CHANCE
        if chances[best] > limit or left - fits[best][0] < _LEAST_SHARE * total:
            break
        causes.append(best)
        tried.remove(best)
        left, used = fits[best]
        chance = _p_of_added_terms(total, 0, left, used, len(y))
    r2 = 1 - left / total * (len(y) - 1) / (len(y) - 1 - used)
    ties = [_tie(terms[a], terms[b]) for a, b in combinations(causes, 2)]
    return Association(causes, r2, chance, max(ties, default=0) < _INDEPENDENT + len(y) ** -0.5)


def expected_from(inputs: pd.DataFrame, y: pd.Series) -> tuple[pd.Series, float]:
    """Returns a rough y for every row, from the rows that have one, and its usual error."""
    x = np.hstack([np.empty((len(inputs), 0)), *(_terms(column) for _, column in inputs.items())])
    known, y = inputs.index.isin(y.index), y[inputs.index.intersection(y.index, sort=False)]
    x = x - x[known].mean(axis=0)
    ridge = np.linalg.inv(x[known].T @ x[known] + 0.05 * np.eye(x.shape[1]))
    expected = pd.Series(y.mean() + x @ ridge @ x[known].T.dot(y - y.mean()), inputs.index)
    leverage = np.einsum("ij,ij->i", x[known] @ ridge, x[known])
    return expected, float(np.sqrt((((y - expected[known]) / (1 - leverage)) ** 2).mean()))


def _ranks(column: pd.Series) -> np.ndarray:
    """Returns the ranks on a scale from -1 to 1, with a blank in the middle."""
    ranks = column.rank()
    return np.nan_to_num(((ranks - ranks.mean()) / max(1, ranks.count()) * 2).to_numpy())


def _terms(column: pd.Series) -> np.ndarray:
    if is_numeric(column):
        ranks = _ranks(column)
        terms = np.column_stack([ranks, ranks**2])
    else:
        common = column.value_counts().index[:_MOST_LABELS].to_numpy()
        terms = (column.to_numpy()[:, None] == common).astype(float)
    return terms - terms.mean(axis=0)


def _squares_left(x: np.ndarray, y: np.ndarray) -> tuple[float, int]:
    """Returns the residual sum of squares, and the number of independent terms."""
    coefficients, _, rank, _ = np.linalg.lstsq(x, y, rcond=1e-9)
    return float(((y - x @ coefficients) ** 2).sum()), int(rank)


def _p_of_added_terms(before: float, used_before: int, left: float, used: int, rows: int) -> float:
    """Returns the p value of an F test of the added terms."""
    added, spare = used - used_before, rows - 1 - used
    if added < 1 or spare < 3:
        return 1.0
    return float(fdtrc(added, spare, max(0, before - left) / added / max(left / spare, 1e-300)))


def _tie(one: np.ndarray, other: np.ndarray) -> float:
    first, second = one[:, 0], other[:, 0]
    return abs(float(first @ second)) / (np.linalg.norm(first) * np.linalg.norm(second) or 1.0)
