"""Puts all that electrochemistry knows of one target around the model that was learned for it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from redoxlab.chemistry.course import Course, common_course
from redoxlab.models.forecast import Forecast
from redoxlab.models.laws.bridge import Bridge
from redoxlab.models.laws.current import order_in_the_current
from redoxlab.models.laws.faraday import FaradayLimit
from redoxlab.models.laws.rig import RigLaw, Scaling
from redoxlab.models.training import TrainingSet
from redoxlab.tables.cleaning.apparatus import SIZES, Apparatus
from redoxlab.tables.cleaning.clean_table import CleanTable

_MOST_CURVES = 20
_ASSUMED = "by area over volume, which assumes the same gap, voltage and mass transfer"


@dataclass(frozen=True)
class Laws:
    """Applies the laws of rig size, current and charge to one target's forecasts."""

    table: CleanTable
    training: TrainingSet
    rig: RigLaw | None
    faraday: FaradayLimit | None
    order: float | None  # of the rate in the current
    ends: dict[str, tuple[float, float]]  # of each size and current that was measured

    @classmethod
    def of(cls, table: CleanTable, training: TrainingSet) -> Self:
        apparatus, y, complete = table.apparatus, training.y, training.complete
        measured = apparatus.completed(table.inputs.loc[y.index])
        signed = apparatus.holding(*SIZES, "current", "current_density")
        ends = {name: (measured[name].min(), measured[name].max()) for name in signed}
        faraday = FaradayLimit.of(table, y) if apparatus.drive and complete else None
        order = order_in_the_current(table, y / complete) if complete else None
        return cls(table, training, RigLaw.of(table, y.index), faraday, order, ends)

    @property
    def apparatus(self) -> Apparatus:
        return self.table.apparatus

    def forecast(self, rows: pd.DataFrame, learned: Callable[[pd.DataFrame], Forecast]) -> Forecast:
        """Asks the `learned` model about conditions that it knows, and carries its answer over."""
        bridge, complete = self._bridge(rows), self.training.complete
        forecast = learned(bridge.known if bridge else rows)
        if bridge and complete:
            forecast = bridge.carried(forecast, complete, self._course, self.order)
        elif bridge:
            forecast = bridge.doubted(forecast, np.ptp(self.training.y))
        if self.faraday and complete:
            imputed = rows.assign(**self.training.preprocessor.impute(rows))
            ceiling = complete * self.faraday.most_removed(imputed)
            forecast = replace(forecast.at(np.minimum(forecast.modelled, ceiling)), ceiling=ceiling)
        return forecast

    def on_a_known_rig(self, rows: pd.DataFrame) -> pd.DataFrame:
        scaling = self.rig and self.rig.scaling(self.apparatus.completed(rows))
        return scaling.sampled if scaling else rows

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
            for position, note in [*self._about_rigs(bridge), *self._about_currents(bridge)]:
                notes[position].insert(-1, note)
        pairs = zip(self.impossibilities(rows), notes, strict=True)
        return [impossible or "; ".join(filter(None, row_notes)) for impossible, row_notes in pairs]

    @cached_property
    def _course(self) -> Course:
        """Returns the shape of the measured curves, from a sample of them."""
        table, training = self.table, self.training
        if not (table.runs.curves and table.runs.time):
            return Course()
        times = training.inputs[table.runs.time][~training.is_idle(training.inputs)]
        runs = [
            run_times
            for _, run_times in times[times > 0].groupby(table.runs.number)
            if len(run_times) > 1
        ]
        return common_course(
            (run_times.to_numpy(), (training.y[run_times.index] / training.complete).to_numpy())
            for run_times in runs[:: 1 + len(runs) // _MOST_CURVES]
        )

    def _bridge(self, rows: pd.DataFrame) -> Bridge | None:
        """Returns the bridge from known conditions to these rows, or None if they need none."""
        apparatus, current, time = self.apparatus, self.training.current, self.table.time
        rows = apparatus.completed(rows)
        scaling = (self.rig and self.rig.scaling(rows)) or Scaling.none(rows)
        known, stretch = scaling.sampled, scaling.stretch
        for name in apparatus.holding("time"):  # one that the table never varied
            stretch = stretch * (rows[name].to_numpy() / apparatus.constants[name]).clip(min=0)
        share, controls = np.ones(len(rows)), np.zeros((3, len(rows)))
        if current:
            known, share = current.within_the_data(known)
            if (is_other := share != 1).any():
                # What happens with no current is not hastened by a larger electrode.
                idle = known.assign(**{time: known[time].clip(upper=rows[time])}) if time else known
                imputed = self.training.preprocessor.impute(idle[is_other])
                controls[:, is_other] = current.with_no_current(imputed)
        if (
            not (scaling.size + scaling.unknown).any()
            and (stretch == 1).all()
            and (share == 1).all()
        ):
            return None
        return Bridge(known, scaling, stretch, share, controls)

    def _about_rigs(self, bridge: Bridge) -> list[tuple[int, str]]:
        scaling, notes = bridge.scaling, []
        others = np.flatnonzero(scaling.size + scaling.unknown)
        rigs = bridge.known[self.apparatus.holding(*SIZES)].iloc[others]
        for position, rig in zip(others.tolist(), rigs.to_numpy(), strict=True):
            sizes = ", ".join(
                f"{name} {float(f'{size:.4g}'):g}" for name, size in zip(rigs, rig, strict=True)
            )
            if not scaling.size[position]:
                notes.append((position, "only other pollutants were treated on such a rig"))
            elif scaling.unknown[position] < scaling.size[position] and self.training.complete:
                notes.append(
                    (position, f"scaled from the nearest rig in the data ({sizes}) {_ASSUMED}")
                )
            else:
                notes.append(
                    (
                        position,
                        f"how the nearest rig in the data ({sizes}) carries over is not known",
                    )
                )
        longer = np.flatnonzero((scaling.stretch > 1) & bool(self.table.time))
        notes += [(int(position), "that takes it past the last sample") for position in longer]
        for name in self.apparatus.holding("time"):
            only = self.apparatus.constants[name]
            note = f"{name} was always {only:g}" + ", so first order is assumed" * bool(
                self.training.complete
            )
            notes += [
                (position, note) for position in np.flatnonzero(bridge.known[name] != only).tolist()
            ]
        return notes

    def _about_currents(self, bridge: Bridge) -> list[tuple[int, str]]:
        current, notes = self.training.current, []
        for position in np.flatnonzero(bridge.share != 1) if current else []:
            drive = self.apparatus.drive
            if np.isnan(bridge.controls[0, position]):
                notes.append((int(position), f"no control shows what is removed with less {drive}"))
            elif bridge.share[position] or not (current and current.has_controls):
                notes.append((int(position), f"the rate is taken to follow {drive}"))
        return notes
