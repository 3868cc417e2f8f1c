"""How the answer for conditions that a model knows is carried over to those that were asked for."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from redoxlab.chemistry.kinetics import SHORT_OF_THE_ENDS
from redoxlab.models.forecast import Forecast
from redoxlab.models.laws.rig import Scaling
from redoxlab.models.uncertainty.held_out import NORMAL_REACH

# Standard deviations of the logarithm of a rate, for each factor of e by which a rig is larger,
# and by which the treatment is longer or the current lower than any that was measured.
_OF_A_SIZE, _OF_A_STRETCH = 0.1, 0.4
_OF_A_READING = 0.015  # of complete removal: however little is removed, readings scatter


@dataclass(frozen=True)
class Bridge:
    known: pd.DataFrame
    scaling: Scaling
    share: np.ndarray  # each row's current over the known one
    controls: np.ndarray  # as `CurrentLaw.with_no_current`

    def carried(self, forecast: Forecast, complete: float | None, span: float) -> Forecast:
        """Takes the value of `complete` removal if the result is one, and the result's range."""
        if complete:
            forecast = self._of_a_removal(forecast, complete)
        is_lawful = self.scaling.is_lawful & bool(complete)
        unknown = np.where(is_lawful, 0, self.scaling.size.clip(max=1)) * span / NORMAL_REACH
        doubts, scatters = np.hypot([forecast.doubts, forecast.scatters], unknown)
        return replace(forecast, doubts=doubts, scatters=scatters)

    def _of_a_removal(self, forecast: Forecast, complete: float) -> Forecast:
        known, sides = forecast.modelled / complete, np.array([[-1], [1]])
        value = self._removed(known)

        def carried(deviations: np.ndarray) -> np.ndarray:
            ends = (known + sides * NORMAL_REACH * deviations / complete).clip(0, 1)
            return complete * np.abs(self._removed(ends) - value) / NORMAL_REACH

        # The laws' own doubt is the same for all settings on a rig, so a search does not weigh it.
        of_the_laws = np.array([self._removed(known, side) for side in (-1, 1)]) - value
        scatters = np.hypot(carried(forecast.scatters), complete * of_the_laws / NORMAL_REACH)
        scatters = np.maximum(scatters, forecast.scatters.clip(max=_OF_A_READING * complete))
        is_carried = (self.scaling.size > 0) | (self.share != 1)
        return replace(
            forecast.at(np.where(is_carried, complete * value, forecast.modelled)),
            doubts=np.where(is_carried, carried(forecast.doubts), forecast.doubts),
            scatters=np.where(is_carried, scatters, forecast.scatters),
        )

    def _removed(self, known: np.ndarray, side: int = 0) -> np.ndarray:
        """Carries fractions over by first-order decay, and on a `side` to an end of the doubt."""
        nearest, least, most = self.controls
        shown = {-1: least, 0: nearest, 1: most}[side]
        decay, idle = (-np.log1p(-np.clip(f, 0, 1 - SHORT_OF_THE_ENDS)) for f in (known, shown))
        idle = np.where(np.isnan(idle), decay * (1 + side) / 2, idle)
        scaling, reach = self.scaling, side * NORMAL_REACH
        doubt = _OF_A_SIZE * scaling.size + _OF_A_STRETCH * np.log(scaling.stretch).clip(min=0)
        speed = scaling.stretch * np.exp(reach * doubt + side * scaling.discord)
        share = self.share ** (1 + reach * _OF_A_STRETCH * np.sign(self.share - 1))
        carried = -np.expm1(-speed * (idle + share * (decay - idle)).clip(min=0))
        # Near complete removal the logarithm is clipped, and more treatment must not give less.
        return np.maximum(carried, known * (speed * share >= 1))
