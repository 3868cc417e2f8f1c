"""Converts the factors of a design between coded units and those of the bench."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Mixture:
    """Holds the parts of a mixture, which add up to a fixed whole."""

    bounds: dict[str, tuple[float, float]]  # of each part
    whole: float
    step: float


class Factors(ABC):
    """Describes the factors of a design.

    In coded units a number runs from -1 to 1, and a label has its own share of that range.
    """

    names: list[str]  # with any that follow from the others, as the rest of a mixture does
    steps: dict[str, float]  # of each free number, coded. It is 0 where the study gives none
    labels: dict[str, Sequence[float | str]]
    mixture: Mixture | None
    is_constrained: bool

    @abstractmethod
    def rows(self, coded: pd.DataFrame) -> pd.DataFrame:
        """Returns every input of these points, as it can be set."""

    @abstractmethod
    def coded(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Returns the free factors of these rows in coded units."""

    @abstractmethod
    def allows(self, rows: pd.DataFrame) -> np.ndarray:
        """Tells which rows meet the constraints."""

    @abstractmethod
    def sample(self, count: int, seed: int) -> pd.DataFrame:
        """Returns rows that meet the constraints, spread over all that those leave."""

    @property
    def numbers(self) -> list[str]:
        return list(self.steps)

    @property
    def flat(self) -> list[str]:
        """Returns the numbers whose step leaves no level between their bounds."""
        return [name for name, step in self.steps.items() if step > 1.5]

    @property
    def switches(self) -> list[str]:
        """Returns the labels that can be coded as -1 and 1."""
        return [name for name, labels in self.labels.items() if len(labels) == 2]

    def levels(self, name: str) -> np.ndarray:
        """Returns the labels of a factor in coded units."""
        count = len(self.labels[name])
        return 2 * (np.arange(count) + 0.5) / count - 1

    def crossed(self, coded: pd.DataFrame) -> pd.DataFrame:
        """Repeats the points with each combination of the labels, and ends, that they lack."""
        sides = {name: [-1.0, 1.0] for name in self.numbers if name not in coded}
        sides |= {name: list(self.levels(name)) for name in self.labels if name not in coded}
        settings = [dict(zip(sides, levels, strict=True)) for levels in product(*sides.values())]
        return pd.concat([coded.assign(**setting) for setting in settings], ignore_index=True)

    def centres(self, count: int) -> pd.DataFrame:
        """Returns centre points, in which the labels take turns."""
        turns = {name: np.resize(self.levels(name), count) for name in self.labels}
        return pd.DataFrame(dict.fromkeys(self.numbers, np.zeros(count)) | turns)
