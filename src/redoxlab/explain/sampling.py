"""Takes samples, where all rows or all inputs would be too many."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

T = TypeVar("T")

LEADING_INPUTS = 24  # beyond these, an input gets its importance but no curve, figure or slider
MOST_LABELS = 30


def at_random(rows: pd.DataFrame, most: int, seed: int) -> pd.DataFrame:
    return rows.sample(min(most, len(rows)), random_state=seed)


def evenly_spaced(items: Sequence[T], count: int) -> list[T]:
    """Returns `count` items at even spaces, from the first to the last."""
    return [items[round(at)] for at in np.linspace(0, len(items) - 1, count)]


def in_halves(rows: pd.DataFrame) -> list[pd.DataFrame]:
    """Splits rows for two tasks. More would spend longer on sending the model than they save."""
    return [rows.iloc[: len(rows) // 2], rows.iloc[len(rows) // 2 :]]
