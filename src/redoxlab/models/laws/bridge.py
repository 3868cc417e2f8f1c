"""Carries the answer for conditions that a model knows over to those that were asked for."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from redoxlab.chemistry.course import Course
from redoxlab.models.forecast import Forecast
from redoxlab.models.laws.rig import Scaling
from redoxlab.models.uncertainty.held_out import NORMAL_REACH

_DOUBT_BY_SIZE = 0.1  # the deviation of a rate's logarithm, for each factor of e in the rig's size
_LEAST_ORDER = 0.05  # of the rate in the current
_LEAST_SCATTER = 0.015  # of complete removal: however little is removed, readings scatter


@dataclass(frozen=True)
class Bridge:
    """Links each row that was asked for to one on a measured rig, at a measured current."""

    known: pd.DataFrame
    scaling: Scaling
    stretch: np.ndarray  # each row's equivalent time over the known one
    share: np.ndarray  # its current over the known one
    controls: np.ndarray  # as `CurrentLaw.with_no_current`

    def carried(
        self, forecast: Forecast, complete: float, course: Course, order: float | None
    ) -> Forecast:
        """Carries a removal over. `order` is the rate's in the current, or None for a voltage."""
        known, sides = forecast.modelled / complete, np.array([[-1], [1]])
        value = self._removed(known, course, order)

        def carried(deviations: np.ndarray) -> np.ndarray:
            ends = (known + sides * NORMAL_REACH * deviations / complete).clip(0, 1)
            return complete * np.abs(self._removed(ends, course, order) - value) / NORMAL_REACH

        ends = np.array([self._removed(known, course, order, side) for side in (-1, 1)])
        least = forecast.scatters.clip(max=_LEAST_SCATTER * complete)
        scatters = np.maximum(carried(forecast.scatters), least)
        is_carried = (self.scaling.size > 0) | (self.stretch != 1) | (self.share != 1)
        moved = replace(
            forecast.at(np.where(is_carried, complete * value, forecast.modelled)),
            doubts=np.where(is_carried, carried(forecast.doubts), forecast.doubts),
            scatters=np.where(is_carried, scatters, forecast.scatters),
            assumed=is_carried * complete * np.abs(ends - value) / NORMAL_REACH,
        )
        return moved.doubted(complete * self.scaling.unknown.clip(max=1) / NORMAL_REACH)

    def doubted(self, forecast: Forecast, span: float) -> Forecast:
        """Widens the forecast of a result that no law carries over, up to its whole `span`."""
        stretched = np.abs(np.log(self.stretch.clip(min=np.exp(-1))))
        gap = np.max([self.scaling.size, self.scaling.unknown, stretched], axis=0)
        return forecast.doubted(span * gap.clip(max=1) / NORMAL_REACH)

    def _removed(
        self, known: np.ndarray, course: Course, order: float | None, side: int = 0
    ) -> np.ndarray:
        """Returns the fractions removed or, on a `side`, an end of what the laws leave open."""
        course, (nearest, least, most) = course.reaching(known), self.controls
        progress, idle = (
            course.progress(known),
            course.progress({-1: least, 0: nearest, 1: most}[side]),
        )
        idle = np.where(np.isnan(idle), progress * (1 + side) / 2, idle)
        # A curve may end where its samples do.
        stretch = self.stretch.clip(max=1) if side < 0 else self.stretch
        doubt = NORMAL_REACH * _DOUBT_BY_SIZE * self.scaling.size + self.scaling.discord
        driven = stretch * np.exp(side * doubt) * self._rate_share(order, side)
        carried = course.removed(
            (stretch.clip(max=1) * idle + driven * (progress - idle)).clip(min=0)
        )
        # At the plateau the progress is clipped, and more treatment must not give less.
        return np.maximum(carried, known * (driven >= 1))

    def _rate_share(self, order: float | None, side: int) -> np.ndarray:
        """Takes the rate to go as j / (j + K): first with the charge, then with mass transport."""
        is_steep = (self.share < 1) == (side < 0)
        orders = np.where(is_steep, 1.0, _LEAST_ORDER) if side else order or 1.0
        shares = self.share / (orders + (1 - orders) * self.share)
        # Below some voltage, which the table does not show, no current flows at all.
        return shares * (self.share >= 1) if order is None and side < 0 else shares
