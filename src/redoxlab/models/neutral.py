"""Show a model the same numbers, whatever the table's units and the order of its columns.

Trees take a difference below a fixed size for none, so a current of 1e-9 A would never be split
on. Forests and networks draw their random numbers column by column.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from redoxlab.models.preprocessing import Columns, Labels, columns_of, floats_of

_SIZE = 100.0  # as a percentage has, which the default grids suit
_DECIMALS = 9  # a change of unit leaves its rounding error well below these


def neutral_order(rows: pd.DataFrame | Columns) -> list[str]:
    """The columns in an order that follows from their values alone.

    First by how many they take, which keeps the order much the same from fold to fold.
    """
    keys = {
        name: (column.codes if isinstance(column, Labels) else _scaled(column, _factor(column)))
        for name, column in columns_of(rows).items()
    }
    return sorted(keys, key=lambda n: (len(np.unique(keys[n])), np.nan_to_num(keys[n]).tolist()))


@dataclass(frozen=True)
class NeutralView:
    factors: dict[str, float | None]  # in the order to show; None for labels
    response_factor: float

    @classmethod
    def of(cls, shown: Columns, response: np.ndarray | None) -> Self:
        """`response` is None where it has no unit."""
        factors = {
            name: None if isinstance(shown[name], Labels) else _factor(shown[name])
            for name in neutral_order(shown)
        }
        return cls(factors, 1.0 if response is None else _SIZE / (np.ptp(response) or _SIZE))

    def inputs(self, shown: Columns) -> Columns:
        return {
            name: shown[name] if factor is None else _scaled(shown[name], factor)
            for name, factor in self.factors.items()
        }

    def response(self, y: np.ndarray) -> np.ndarray:
        return np.round(y * self.response_factor, _DECIMALS)


def _factor(values: np.ndarray) -> float:
    return _SIZE / (np.nanmax(np.abs(values), initial=0.0) or _SIZE)


def _scaled(values: np.ndarray | Labels, factor: float) -> np.ndarray:
    # Single precision, which the trees use anyway, drops what a change of unit adds in rounding.
    return (floats_of(values) * factor).astype(np.float32).astype(float)
