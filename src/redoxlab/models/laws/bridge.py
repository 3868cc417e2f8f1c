"""From conditions that were asked for to some that a model knows, and from its answer back."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from redoxlab.chemistry.kinetics import SHORT_OF_THE_ENDS
from redoxlab.models.forecast import Forecast
from redoxlab.models.laws.faraday import FaradayLimit
from redoxlab.models.laws.rig import RigLaw, Scaling
from redoxlab.models.training import TrainingSet
from redoxlab.models.uncertainty.held_out import NORMAL_REACH
from redoxlab.models.uncertainty.ranges import RangesByLabel, subject_of
from redoxlab.schema.columns import conditions_text
from redoxlab.tables.cleaning.apparatus import SIZES
from redoxlab.tables.cleaning.clean_table import CleanTable

# Standard deviations of the logarithm of a rate, for each factor of e by which a rig is larger,
# and by which the treatment is longer or the current lower than any that was measured.
_OF_A_SIZE, _OF_A_STRETCH = 0.1, 0.4
_OF_A_READING = 0.015  # of complete removal: however little is removed, readings scatter
_ASSUMED = "by area over volume, which assumes the same gap, voltage and mass transfer"


@dataclass(frozen=True)
class Bridge:
    """Says for each row how its removal follows from that of its known conditions."""

    known: pd.DataFrame
    stretch: np.ndarray  # the equivalent time over the known one
    share: np.ndarray  # the current over the known one
    controls: np.ndarray  # as `CurrentLaw.with_no_current`
    rate_doubt: np.ndarray  # the standard deviation of the rate's logarithm
    ignorance: np.ndarray  # the reach of the interval, as a share of the result's whole range

    def removed(self, known: np.ndarray, side: int = 0) -> np.ndarray:
        """Carries fractions over by first-order decay, and on a `side` to an end of the doubt."""
        decay = -np.log1p(-np.clip(known, 0, 1 - SHORT_OF_THE_ENDS))
        idle = -np.log1p(-self.controls[[0, 2, 1][side]].clip(max=1 - SHORT_OF_THE_ENDS))
        idle = np.where(np.isnan(idle), decay * (1 + side) / 2, idle)
        reach = side * NORMAL_REACH
        share = self.share ** (1 + reach * _OF_A_STRETCH * np.sign(self.share - 1))
        speed = self.stretch * np.exp(reach * self.rate_doubt)
        carried = -np.expm1(-speed * (idle + share * (decay - idle)).clip(min=0))
        is_known = (speed == 1) & (share == 1)
        return np.where(is_known, known, np.maximum(carried, known * (speed * share >= 1)))


class Laws:
    def __init__(self, table: CleanTable, training: TrainingSet) -> None:
        self.apparatus = apparatus = table.apparatus
        self._time, self._complete = table.time, training.complete
        self._range = training.complete or float(np.ptp(training.y))
        self._impute = training.preprocessor.impute
        measured = apparatus.completed(table.inputs.loc[training.y.index])
        signed = measured[apparatus.holding(*SIZES, "current", "current_density")]
        self._signed = {name: (column.min(), column.max()) for name, column in signed.items()}
        self.rig = RigLaw(table, training.y.index, apparatus)
        sampled = measured[measured[table.time] > 0] if table.time else measured
        self._times = RangesByLabel(
            sampled[subject_of(table)], sampled[[table.time] if table.time else []]
        )
        self._current, self._faraday = training.current, None
        if apparatus.drive and training.complete:
            self._faraday = FaradayLimit.of(table, training.y, apparatus)
        self._scales = True

    @property
    def on_any_rig_alike(self) -> Self:
        """Returns them without the law of scale, which is assumed and was not seen in the rows."""
        laws = copy(self)
        laws._scales = False
        return laws

    def bridge(self, rows: pd.DataFrame) -> Bridge | None:
        """Returns None if the model can speak for all these rows by itself."""
        known, count = self.apparatus.completed(rows), len(rows)
        stretch, share, rate_doubt, ignorance = *np.ones((2, count)), *np.zeros((2, count))
        controls = np.zeros((3, count))
        if scaling := self.rig.scaling(known) if self._scales else None:
            known, stretch = self._within_the_samples(known, scaling)
            is_lawful = scaling.is_lawful & bool(self._complete)
            ignorance = np.where(is_lawful, 0, scaling.size.clip(max=1))
            rate_doubt = _OF_A_SIZE * scaling.size + scaling.discord / NORMAL_REACH
            rate_doubt += _OF_A_STRETCH * np.log(stretch).clip(min=0)
        if self._current:
            known, share = self._current.within_the_data(known)
            if (is_low := share != 1).any():
                controls[:, is_low] = self._current.with_no_current(self._impute(known[is_low]))
        if scaling is None and (share == 1).all():
            return None
        return Bridge(known, stretch, share, controls, rate_doubt, ignorance)

    def forecast(self, rows: pd.DataFrame, learned: Callable[[pd.DataFrame], Forecast]) -> Forecast:
        """Asks the `learned` model about conditions that it knows, and carries its answer over."""
        bridge = self.bridge(rows)
        forecast = learned(bridge.known if bridge else rows)
        if bridge and self._complete:
            forecast = self._carried(forecast, bridge, self._complete)
        if bridge:
            unknown = bridge.ignorance * self._range / NORMAL_REACH
            doubts, scatters = np.hypot([forecast.doubts, forecast.scatters], unknown)
            forecast = replace(forecast, doubts=doubts, scatters=scatters)
        if self._faraday and self._complete:
            imputed = rows.assign(**self._impute(rows))
            ceiling = self._complete * self._faraday.most_removed(imputed)
            forecast = replace(forecast.at(np.minimum(forecast.modelled, ceiling)), ceiling=ceiling)
        return forecast

    def impossibilities(self, rows: pd.DataFrame) -> list[str]:
        """Says for each row why it gets no prediction, or "" if it gets one."""
        rows, reasons = self.apparatus.completed(rows), np.full(len(rows), "", object)
        for name, (low, high) in self._signed.items():
            values, is_a_size = rows[name].to_numpy(float), name in self.apparatus.holding(*SIZES)
            if is_a_size and low > 0:
                reasons[values <= 0] = f"no rig has a {name} of 0 or less"
            is_new = ((values < 0) & (low >= 0)) | ((values > 0) & (high <= 0) & (low < 0))
            reasons[is_new & (reasons == "")] = f"{name} has a sign that it never had"
        return [f"{reason}, so nothing is predicted" if reason else "" for reason in reasons]

    def explained(self, rows: pd.DataFrame, objections: list[str]) -> list[str]:
        """Adds to each row's objections how it was carried over, or why it could not be."""
        bridge = self.bridge(rows)
        notes = self._notes(bridge) if bridge else [[] for _ in objections]
        return [
            impossible or "; ".join(filter(None, [*some, objection]))
            for impossible, some, objection in zip(
                self.impossibilities(rows), notes, objections, strict=True
            )
        ]

    def _notes(self, bridge: Bridge) -> list[list[str]]:
        notes: list[list[str]] = [[] for _ in bridge.share]
        sizes = bridge.known[self.rig.sizes]
        scaled = np.flatnonzero(bridge.rate_doubt)
        for position, rig in zip(scaled, sizes.iloc[scaled].to_dict("records"), strict=True):
            nearest = f"the nearest measured rig ({conditions_text(rig)})"
            notes[position].append(
                f"how {nearest} carries over to this one is not known"
                if bridge.ignorance[position]
                else f"scaled from {nearest} {_ASSUMED}"
            )
        drive = self.apparatus.drive
        for position in np.flatnonzero(bridge.share != 1):
            if np.isnan(bridge.controls[0, position]):
                notes[position].append(f"no control shows what is removed with less {drive}")
            elif bridge.share[position] or not self._current or not self._current.has_controls:
                known = bridge.known[drive].iloc[position]
                notes[position].append(f"the rate is taken to follow {drive} from {known:g}")
        return notes

    def _within_the_samples(
        self, rows: pd.DataFrame, scaling: Scaling
    ) -> tuple[pd.DataFrame, np.ndarray]:
        """Returns the rows on their nearest rig, and what is left of their equivalent time."""
        sampled = scaling.speed * 0
        if self._time:
            first, last = (ends[:, 0] for ends in self._times.ends(rows, or_of_all=True))
            times = rows[self._time].to_numpy(float)
            times = np.where(times > 0, times, np.nan)
            ends = np.log([np.minimum(first, times) / times, np.maximum(last, times) / times])
            sampled = np.nan_to_num(np.clip(scaling.speed, *ends))
            scaling = replace(scaling, speed=np.where(rows[self._time] <= 0, 0, scaling.speed))
        known = self.rig.on_the_nearest_rig(rows, replace(scaling, speed=sampled))
        return known, np.exp(scaling.speed - sampled)

    def _carried(self, forecast: Forecast, bridge: Bridge, complete: float) -> Forecast:
        known, sides = forecast.modelled / complete, np.array([[-1], [1]])
        value = bridge.removed(known)

        def carried(deviations: np.ndarray) -> np.ndarray:
            ends = (known + sides * NORMAL_REACH * deviations / complete).clip(0, 1)
            return complete * np.abs(bridge.removed(ends) - value) / NORMAL_REACH

        # The laws' own doubt is the same for all settings on a rig, so a search does not weigh it.
        of_the_laws = np.array([bridge.removed(known, side) for side in (-1, 1)]) - value
        scatters = np.hypot(carried(forecast.scatters), complete * of_the_laws / NORMAL_REACH)
        scatters = np.maximum(scatters, forecast.scatters.clip(max=_OF_A_READING * complete))
        is_carried = (bridge.rate_doubt > 0) | (bridge.share != 1)
        return replace(
            forecast.at(np.where(is_carried, complete * value, forecast.modelled)),
            doubts=np.where(is_carried, carried(forecast.doubts), forecast.doubts),
            scatters=np.where(is_carried, scatters, forecast.scatters),
        )
