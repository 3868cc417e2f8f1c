"""Holds the kinds of design, and the record of the one that a table is."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from redoxlab.study import DesignKind

Kind = Literal[DesignKind, "multilevel", "one_at_a_time", "balanced"]

TITLES: dict[Kind, str] = {
    "factorial": "a two-level full factorial design",
    "fractional": "a two-level fractional factorial design",
    "plackett_burman": "a Plackett-Burman design",
    "definitive": "a definitive screening design",
    "central_composite": "a central composite design",
    "box_behnken": "a Box-Behnken design",
    "orthogonal_array": "an orthogonal array",
    "simplex_lattice": "a simplex-lattice design",
    "simplex_centroid": "a simplex-centroid design",
    "extreme_vertices": "an extreme-vertices design",
    "optimal": "a D-optimal design",
    "space_filling": "a space-filling design",
    "multilevel": "a full factorial design",
    "one_at_a_time": "a one-factor-at-a-time design",
    "balanced": "a response-surface design",
}
TWO_LEVELS: tuple[Kind, ...] = ("factorial", "fractional", "plackett_burman")
SURFACES: tuple[Kind, ...] = ("central_composite", "box_behnken", "definitive")
MIXTURES: tuple[Kind, ...] = ("simplex_lattice", "simplex_centroid", "extreme_vertices")
GRIDS: tuple[Kind, ...] = (*TWO_LEVELS, "orthogonal_array", "multilevel")
FEWEST_RUNS = 4


@dataclass(frozen=True)
class RecognisedDesign:
    """Says which design a table is, and how its factors are coded."""

    kind: Kind
    factors: list[str]
    coding: dict[str, tuple[float, float]]  # for each number, the values that count as -1 and 1
    further: tuple[int, ...]  # rows that were added later, as to confirm an optimum
    is_made_for_an_equation: bool  # so that another model has little more to find
    levels: dict[str, list[float]] = field(default_factory=dict)  # that each number was meant at
    mixture: tuple[str, ...] = ()  # the factors that are parts of one whole
    covariates: tuple[str, ...] = ()  # measured beside the factors
    logarithmic: tuple[str, ...] = ()  # the factors whose levels are evenly spaced on a log scale

    def is_planned(self, rows: pd.DataFrame) -> np.ndarray:
        return ~rows.index.isin(self.further)

    def nominal(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Returns the rows with each planned run at the levels that it was meant to have."""
        meant = {}
        for name, levels in self.levels.items():
            values = rows[name].to_numpy(float)
            nearest = np.take(levels, np.abs(values[:, None] - levels).argmin(axis=1))
            meant[name] = np.where(self.is_planned(rows), nearest, values)
        return rows.assign(**meant)
