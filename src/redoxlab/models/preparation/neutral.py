"""Keep the table's units, and the order of its columns, out of what is computed from it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from redoxlab.models.preparation.preprocessing import Columns, Labels, columns_of, floats_of

_SIZE = 100.0  # as a percentage has, which the default grids suit
_DECIMALS = 9  # a change of unit leaves its rounding error well below these


@dataclass(frozen=True)
class NeutralView:
    """The same numbers for a model, whatever the units.

    Trees take a difference below a fixed size for none, so they would never split on 1e-9 A.
    """

    factors: dict[str, float]  # of the inputs that are numbers
    response_factor: float

    @classmethod
    def of(cls, shown: Columns, response: np.ndarray | None) -> Self:
        """`response` is None where it has no unit."""
        factors = {n: _factor(own) for n, own in shown.items() if not isinstance(own, Labels)}
        return cls(factors, 1.0 if response is None else _SIZE / (np.ptp(response) or _SIZE))

    def inputs(self, shown: Columns) -> Columns:
        return shown | {name: _scaled(shown[name], by) for name, by in self.factors.items()}

    def response(self, y: np.ndarray) -> np.ndarray:
        return np.round(y * self.response_factor, _DECIMALS)


def neutral_order(rows: pd.DataFrame) -> list[str]:
    """The columns in an order that follows from their values alone."""
    keys = {
        name: (column.codes if isinstance(column, Labels) else _scaled(column, _factor(column)))
        for name, column in columns_of(rows).items()
    }
    return sorted(keys, key=lambda name: np.nan_to_num(keys[name]).tolist())


def _factor(values: np.ndarray) -> float:
    return _SIZE / (np.nanmax(np.abs(values), initial=0.0) or _SIZE)


def _scaled(values: np.ndarray | Labels, factor: float) -> np.ndarray:
    # Single precision, which the trees use anyway, drops what a change of unit adds in rounding.
    return (floats_of(values) * factor).astype(np.float32).astype(float)
