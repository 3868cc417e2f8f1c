"""All that electrochemistry knows of one target, around whatever model was learned for it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from redoxlab.models.forecast import Forecast
from redoxlab.models.laws.bridge import Bridge
from redoxlab.models.laws.faraday import FaradayLimit
from redoxlab.models.laws.rig import RigLaw, Scaling
from redoxlab.models.training import TrainingSet
from redoxlab.schema.columns import conditions_text
from redoxlab.tables.cleaning.apparatus import SIZES, Apparatus
from redoxlab.tables.cleaning.clean_table import CleanTable

_ASSUMED = "by area over volume, which assumes the same gap, voltage and mass transfer"


@dataclass(frozen=True)
class Laws:
    training: TrainingSet
    apparatus: Apparatus
    rig: RigLaw | None
    faraday: FaradayLimit | None
    ends: dict[str, tuple[float, float]]  # of each size and current that was measured

    @classmethod
    def of(cls, table: CleanTable, training: TrainingSet) -> Self:
        apparatus, y = table.apparatus, training.y
        measured = apparatus.completed(table.inputs.loc[y.index])
        signed = apparatus.holding(*SIZES, "current", "current_density")
        ends = {name: (measured[name].min(), measured[name].max()) for name in signed}
        faraday = FaradayLimit.of(table, y) if apparatus.drive and training.complete else None
        return cls(training, apparatus, RigLaw.of(table, y.index), faraday, ends)

    def forecast(self, rows: pd.DataFrame, learned: Callable[[pd.DataFrame], Forecast]) -> Forecast:
        """Asks the `learned` model about conditions that it knows, and carries its answer over."""
        bridge, complete = self._bridge(rows), self.training.complete
        forecast = learned(bridge.known if bridge else rows)
        if bridge:
            forecast = bridge.carried(forecast, complete, complete or np.ptp(self.training.y))
        if self.faraday and complete:
            imputed = rows.assign(**self.training.preprocessor.impute(rows))
            ceiling = complete * self.faraday.most_removed(imputed)
            forecast = replace(forecast.at(np.minimum(forecast.modelled, ceiling)), ceiling=ceiling)
        return forecast

    def on_a_known_rig(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.rig.equivalent(rows) if self.rig else rows

    def impossibilities(self, rows: pd.DataFrame) -> np.ndarray:
        """Says for each row why it gets no prediction, or "" if it gets one."""
        rows, reasons = self.apparatus.completed(rows), np.full(len(rows), "", object)
        for name, (low, high) in self.ends.items():
            values = rows[name].to_numpy(float)
            is_new = ((values < 0) & (low >= 0)) | ((values > 0) & (high <= 0) & (low < 0))
            reasons[is_new] = f"{name} has a sign that it never had, so nothing is predicted"
            if name in self.apparatus.holding(*SIZES) and low > 0:
                reasons[values <= 0] = f"{name} is 0 or less, so nothing is predicted"
        return reasons

    def explained(self, rows: pd.DataFrame, objections: list[str]) -> list[str]:
        """Adds to each row's objections how it was carried over, or why it could not be."""
        notes = [[objection] for objection in objections]
        if bridge := self._bridge(rows):
            for position, note in [*self._about_currents(bridge), *self._about_rigs(bridge)]:
                notes[position].insert(0, note)
        pairs = zip(self.impossibilities(rows), notes, strict=True)
        return [impossible or "; ".join(filter(None, some)) for impossible, some in pairs]

    def _bridge(self, rows: pd.DataFrame) -> Bridge | None:
        """Returns None if the model can speak for all these rows by itself."""
        known, current = self.apparatus.completed(rows), self.training.current
        share, controls = np.ones(len(rows)), np.zeros((3, len(rows)))
        if scaling := self.rig and self.rig.scaling(known):
            known = scaling.sampled
        if current:
            known, share = current.within_the_data(known)
            if (is_other := share != 1).any():
                imputed = self.training.preprocessor.impute(known[is_other])
                controls[:, is_other] = current.with_no_current(imputed)
        if not scaling and (share == 1).all():
            return None
        return Bridge(known, scaling or Scaling.none(known), share, controls)

    def _about_rigs(self, bridge: Bridge) -> list[tuple[int, str]]:
        scaled, notes = np.flatnonzero(bridge.scaling.size), []
        rigs = bridge.known[self.apparatus.holding(*SIZES)].iloc[scaled].to_dict("records")
        for position, rig in zip(scaled, rigs, strict=True):
            nearest = f"the nearest measured rig ({conditions_text(rig)})"
            if bridge.scaling.is_lawful[position] and self.training.complete:
                notes.append((int(position), f"scaled from {nearest} {_ASSUMED}"))
            else:
                notes.append(
                    (int(position), f"how {nearest} carries over to this one is not known")
                )
        return notes

    def _about_currents(self, bridge: Bridge) -> list[tuple[int, str]]:
        current, notes = self.training.current, []
        for position in np.flatnonzero(bridge.share != 1) if current else []:
            drive = self.apparatus.drive
            if np.isnan(bridge.controls[0, position]):
                notes.append((int(position), f"no control shows what is removed with less {drive}"))
            elif bridge.share[position] or not (current and current.has_controls):
                known = bridge.known[drive].iloc[position]
                notes.append((int(position), f"the rate is taken to follow {drive} from {known:g}"))
        return notes
