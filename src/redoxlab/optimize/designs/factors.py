"""The factors of a design, between coded units and those of the bench."""

from collections.abc import Collection
from itertools import product

import numpy as np
import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.optimize.space.declared import declared_space
from redoxlab.optimize.space.parameters import CategoricalParameter, NumericParameter
from redoxlab.study import Optimization

_MOST = 23


class Factors:
    def __init__(self, asked: Optimization, targets: Collection[str]) -> None:
        """A context, such as the pollutant, is a factor like any other here."""
        if not (asked.bounds or asked.categories):
            raise StudyError(
                "A design needs its factors: give optimization.bounds, as {pH: [3, 9]}, or "
                "optimization.categories."
            )
        if asked.candidates:
            raise StudyError("optimization.candidates: to choose from a list, use redoxlab next.")
        single: dict[str, object] = {
            n: own[0] for n, own in asked.categories.items() if not own[1:]
        }
        single |= {name: low for name, (low, high) in asked.bounds.items() if low == high}
        settled = {"context": [], "fixed": single | asked.fixed}
        self.space = declared_space(asked.model_copy(update=settled), targets)
        self._case = self.space.cases[0]
        self.names = [n for n, part in self.space.parts.items() if part in ("free", "follows")]
        own = self._case.parameters
        self.numbers = {n: p for n, p in own.items() if isinstance(p, NumericParameter)}
        self.labels = {n: p.labels for n, p in own.items() if isinstance(p, CategoricalParameter)}
        if not 0 < len(self.names) <= _MOST:
            raise StudyError(
                f"A design takes 1 to {_MOST} factors, and this has {len(self.names)}."
            )
        for name, labels in self.labels.items():
            if all(isinstance(label, float) for label in labels):
                raise StudyError(
                    f"optimization.categories: '{name}' holds numbers. Give it bounds and steps."
                )
        for name, parameter in self.numbers.items():
            if not parameter.span:
                raise StudyError(f"optimization.steps.{name}: its bounds hold only one such step.")

    @property
    def flat(self) -> list[str]:
        """The numbers whose step leaves no level between their bounds."""
        return [name for name, own in self.numbers.items() if (own.step or 0) > 0.75 * own.span]

    @property
    def switches(self) -> list[str]:
        """The labels that can be coded as -1 and 1."""
        return [name for name, labels in self.labels.items() if len(labels) == 2]

    def rows(self, coded: pd.DataFrame) -> pd.DataFrame:
        """`coded` has each factor from -1 to 1. A label has its own share of that range."""
        rows = self.space.rows((coded[list(self._case.parameters)].to_numpy()[None] + 1) / 2)
        for name, own in self.numbers.items():
            if (beyond := coded[name].abs().to_numpy() > 1 + 1e-9).any():
                rows.loc[beyond, name] = _beyond(name, own, coded[name].to_numpy()[beyond])
        return rows

    def coded(self, rows: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(2 * self._case.units(rows) - 1, columns=list(self._case.parameters))

    def levels(self, name: str) -> np.ndarray:
        """Of a label, coded."""
        count = len(self.labels[name])
        return 2 * (np.arange(count) + 0.5) / count - 1

    def crossed(self, coded: pd.DataFrame) -> pd.DataFrame:
        """The points, once with each combination of the labels that they lack."""
        lacking = [name for name in self.labels if name not in coded]
        every = product(*map(self.levels, lacking))
        return pd.concat(
            [coded.assign(**dict(zip(lacking, own, strict=True))) for own in every],
            ignore_index=True,
        )

    def centres(self, count: int) -> pd.DataFrame:
        """The labels take turns."""
        turns = {name: np.resize(self.levels(name), count) for name in self.labels}
        return pd.DataFrame(dict.fromkeys(self.numbers, np.zeros(count)) | turns)


def _beyond(name: str, parameter: NumericParameter, coded: np.ndarray) -> np.ndarray:
    scale = parameter.scale
    start, end = scale.warp([scale.low, scale.high])
    warped = start + (coded + 1) / 2 * (end - start)
    values = parameter.rounded(warped if scale.knee is None else scale.knee * np.sinh(warped))
    if values.min() < 0 <= scale.low:
        raise StudyError(
            f"design.star_points: outside its bounds, '{name}' would be {values.min():g}. Narrow "
            "them, or leave the star points inside."
        )
    return values
