"""Settings to consider: spread over a search space, or bred from the most promising so far."""

import numpy as np
import pandas as pd

from redoxlab.optimize.space.parameters import NumericParameter
from redoxlab.optimize.space.search_space import Case, SearchSpace

_CHANGES = 2.0  # settings in which a child differs from its parent, on average
_STEPS = [0.05, 0.15, 0.3]
_NEAR_A_LEVEL = 0.03  # of the range


class Trials:
    def __init__(self, space: SearchSpace, measured: pd.DataFrame, seed: int) -> None:
        self._space, self._measured, self._seed = space, measured, seed
        self._generator = np.random.default_rng(seed)

    def first(self, parents: list[pd.DataFrame], count: int) -> list[pd.DataFrame]:
        """About `count` for each case. Its `parents` come best first, and are among them."""
        spread = self._space.spread(count // 3, self._seed, cornered=True)
        units = [
            np.vstack([own, self._children(case, rows, count - count // 3), case.units(rows)])
            for own, case, rows in zip(spread, self._space.cases, parents, strict=True)
        ]
        return [self._rows(number, own) for number, own in enumerate(units)]

    def bred(self, number: int, parents: pd.DataFrame, count: int) -> pd.DataFrame:
        return self._rows(number, self._children(self._space.cases[number], parents, count))

    def undone(self, number: int, row: pd.DataFrame, usual: pd.DataFrame) -> pd.DataFrame:
        """The row with one setting put back to the usual, for each in which the two differ."""
        own, other = (self._space.cases[number].units(rows)[0] for rows in (row, usual))
        units = np.where(np.eye(len(own), dtype=bool), other, own)[~np.isclose(own, other)]
        return self._rows(number, units) if len(units) else row[:0]

    def _rows(self, number: int, units: np.ndarray) -> pd.DataFrame:
        return self._space.only([number]).rows(units[None]).drop_duplicates()

    def _children(self, case: Case, parents: pd.DataFrame, count: int) -> np.ndarray:
        """A changed setting is another parent's, a step away, at an end, or anywhere."""
        random, units = self._generator.random, case.units(parents)
        shape = count, units.shape[1]
        own, other = units[(len(units) * random((2, count)) ** 3).astype(int)]
        steps = self._generator.normal(size=shape) * self._generator.choice(_STEPS, (count, 1))
        ways = [other, own + steps, own + steps, random(shape).round(), random(shape)]
        changed = np.choose(self._generator.integers(len(ways), size=shape), ways)
        changes = random(shape) < min(0.6, _CHANGES / max(1, shape[1]))
        return self._on_levels(case, np.where(changes, changed, own).clip(0, 1))

    def _on_levels(self, case: Case, units: np.ndarray) -> np.ndarray:
        """A value close to one that several rows have is not worth a new stock solution."""
        for side, (name, parameter) in enumerate(case.parameters.items()):
            values = self._measured[name]
            if isinstance(parameter, NumericParameter) and len(units):
                levels = np.append(parameter.to_unit(values[values.duplicated()].unique()), [0, 1])
                gaps = np.abs(units[:, [side]] - levels)
                is_near = gaps.min(axis=1) < _NEAR_A_LEVEL
                units[is_near, side] = levels[gaps.argmin(axis=1)][is_near]
        return units
