"""The 3σ test for a slip: one far value, where a slipped decimal or sign explains it."""

import numpy as np
import pandas as pd

DECIMAL_SHIFTS = 10.0 ** np.array([-4, -3, -2, -1, 1, 2, 3, 4])
_FEWEST_VALUES = 10
_FEWEST_FOR_LOW_SIDE = 25  # in fewer, one poor result is no surprise
_MOST_LEVELS = 12


def lone_values(column: pd.Series, sigma: float, low_side: bool) -> pd.Index:
    """Values that occur once, beyond a wide gap, over `sigma` from the rest.

    They are judged against the rest, or one slip would widen σ enough to hide another.
    """
    found = column.index[:0]
    if column.size < _FEWEST_VALUES:
        return found
    size = column.abs().sort_values(kind="stable")
    once = ~size.duplicated(keep=False)
    for count in range(min(_most_slips(column), once[::-1].cummin().sum()), 0, -1):
        top, rest = size.iloc[-count:], size.iloc[:-count]
        if all(_too_large(value, rest, sigma) for value in top):
            found, size = top.index, rest
            break
    low_side = low_side and column.size >= _FEWEST_FOR_LOW_SIDE
    most = min(_most_slips(column), once.cummin().sum()) if low_side else 0
    for count in range(most, 0, -1):
        bottom, rest = size.iloc[:count], size.iloc[count:]
        if all(_too_small(value, rest, sigma) for value in bottom):
            return found.union(bottom.index)
    return found


def stray_signs(column: pd.Series, sigma: float) -> pd.Index:
    """A rare negative value that is far from the rest, and would be among them without its sign."""
    negative, rest = column[column < 0], column[column >= 0]
    if len(rest) < _FEWEST_VALUES or len(negative) > _most_slips(column):
        return column.index[:0]
    far = negative < rest.mean() - sigma * rest.std()
    return negative.index[far & (-negative).between(rest.min(), rest.max())]


def _most_slips(column: pd.Series) -> int:
    return max(2, column.size // 50)


def _are_set_levels(values: pd.Series) -> bool:
    return bool(values.duplicated(keep=False).mean() > 0.5)


def _tried_once(values: pd.Series) -> bool:
    """Whether single trials of a level are the habit, as when one factor is varied at a time."""
    counts = values.value_counts()
    return bool(len(counts) > 1 and (counts == 1).mean() >= 1 / 3)


def _too_large(value: float, rest: pd.Series, sigma: float) -> bool:
    largest = rest.iloc[-1]
    if largest == 0 or value < 2 * largest or value <= rest.mean() + sigma * rest.std():
        return False
    if _are_set_levels(rest):
        # 1000 continues the series 1, 10, 100, but not 60, 80, 100.
        levels = rest[rest > 0].unique()
        upper = levels[(len(levels) - 1) // 2 :]
        leeway = 3.0 if _tried_once(rest) else 1.5
        expected = value < leeway * largest * (upper[1:] / upper[:-1]).max(initial=1.0)
    else:
        # Among measured values, a long tail is no surprise on the log scale.
        logs = np.log(rest[rest > 0])
        long_tail = abs(logs.skew()) < abs(rest.skew()) and largest > 3 * rest.median()
        expected = long_tail and (
            value < 3 * largest or np.log(value) <= logs.mean() + sigma * logs.std()
        )
    return not expected and (value >= 10 * largest or _fits_when_shifted(value, rest))


def _too_small(value: float, rest: pd.Series, sigma: float) -> bool:
    # Zero is a control, and in a column that reaches towards zero a small value is ordinary.
    smallest = rest.iloc[0]
    if value == 0 or value > smallest / 3 or rest.iloc[-1] > 6 * smallest:
        return False
    if not _are_set_levels(rest) or rest.nunique() > _MOST_LEVELS:
        return value < rest.mean() - sigma * rest.std() and _fits_when_shifted(value, rest)
    if _tried_once(rest) or (value % 1 == 0 and smallest - value <= np.diff(rest).max()):
        return False  # pH 1 continues the series 3, 5, 7
    logs = np.log(rest)
    is_a_shifted_level = np.isclose(value * DECIMAL_SHIFTS[:, None], rest.unique(), atol=0).any()
    return bool(is_a_shifted_level and np.log(value) < logs.mean() - sigma * logs.std())


def _fits_when_shifted(value: float, rest: pd.Series) -> bool:
    shifted = value * DECIMAL_SHIFTS
    return bool(((shifted >= 0.9 * rest.iloc[0]) & (shifted <= 1.1 * rest.iloc[-1])).any())
