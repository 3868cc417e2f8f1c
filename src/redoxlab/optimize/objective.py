"""The cost that the swarm minimises for one target."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.models.fitted import TargetModel
from redoxlab.optimize.space import Case

OUT_OF_REACH = 1e6  # in standard deviations of the target: worse than any prediction
# A tree model is flat between its splits. Of settings that it cannot tell apart, take the one
# nearest to a measured row and, of those, the shortest run.
_DISTANCE_TIE_BREAK = 1e-5
_TIME_TIE_BREAK = 1e-6


@dataclass(frozen=True)
class Objective:
    model: TargetModel
    direction: int
    cases: list[Case]
    time: str | None
    reach: np.ndarray | None  # for each case, the furthest from the data; None is the whole box

    def rows(self, units: np.ndarray) -> pd.DataFrame:
        """The settings at `units`, whose shape is (cases, points, dimensions)."""
        parts = [case.settings(points) for case, points in zip(self.cases, units, strict=True)]
        names = self.model.training.inputs.columns
        return pd.DataFrame({n: np.concatenate([part[n] for part in parts]) for n in names})

    def distances(self, units: np.ndarray) -> np.ndarray:
        return self.model.domain.nearest(self.rows(units))[1].reshape(units.shape[:2])

    def cost(self, units: np.ndarray) -> np.ndarray:
        rows = self.rows(units)
        cost = -self.direction * self.model.predict(rows) / self._spread
        if self.reach is not None:
            nearest, distance = self.model.domain.nearest(rows)
            cost += _DISTANCE_TIE_BREAK * distance
            if self.time:
                duration = self.model.training.inputs.loc[nearest, self.time]
                cost += _TIME_TIE_BREAK * self.model.domain.scales[self.time].to_unit(duration)
            too_far = distance > np.repeat(self.reach, units.shape[1])
            cost = np.where(too_far, OUT_OF_REACH * (2 + distance), cost)
        return cost.reshape(units.shape[:2])

    def predictions(self, costs: np.ndarray) -> np.ndarray:
        """Costs in the target's units again; NaN for a point out of reach."""
        return np.where(costs < OUT_OF_REACH, -self.direction * costs * self._spread, np.nan)

    @property
    def _spread(self) -> float:
        return float(self.model.training.y.std()) or 1.0
