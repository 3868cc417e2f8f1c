"""Turns conditions into points, between which a distance can be taken."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from redoxlab.models.preparation.preprocessing import codes_in, columns_of, floats_of, neutral_order
from redoxlab.models.preparation.scales import Scale

_DECIMALS = 9  # a change of unit leaves its rounding error well below these


@dataclass(frozen=True)
class Axes:
    """Maps rows to points, so that each number's range counts as 1, and so does another label."""

    scales: dict[str, Scale]
    labels: dict[str, list[str]]
    shares: Collection[str]  # the parts of a mixture, in which a little differs much from none

    @classmethod
    def over(cls, rows: pd.DataFrame, logarithmic: Collection[str] = ()) -> Self:
        numbers = rows.select_dtypes("number")
        names = neutral_order(rows)
        scales = {
            name: (Scale.logarithmic if name in logarithmic else Scale.of)(numbers[name])
            for name in names
            if name in numbers
        }
        labels = {name: list(rows[name].unique()) for name in names if name not in numbers}
        return cls(scales, labels, ())

    def with_mixture(self, parts: Iterable[str]) -> Self:
        linear = {name: Scale(self.scales[name].low, self.scales[name].high) for name in parts}
        return type(self)(self.scales | linear, self.labels, list(linear))

    @property
    def origins(self) -> list[str]:
        """Returns the name of the input behind each coordinate."""
        return [*self.scales, *(name for name, labels in self.labels.items() for _ in labels)]

    def points(self, rows: pd.DataFrame) -> np.ndarray:
        """Returns each row's coordinates. A blank lies in the middle of its range."""
        columns, parts = columns_of(rows), []
        for name, scale in self.scales.items():
            unit = np.nan_to_num(scale.to_unit(floats_of(columns[name])), nan=0.5)
            parts.append((np.sqrt(unit.clip(0)) if name in self.shares else unit)[:, None])
        for name, known in self.labels.items():
            parts.append((codes_in(known, columns[name])[:, None] == range(len(known))) / 2**0.5)
        return np.hstack(parts).round(_DECIMALS)

    def drop_inputs(self, points: np.ndarray, names: Collection[str | None]) -> np.ndarray:
        return points[:, [name not in names for name in self.origins]]
