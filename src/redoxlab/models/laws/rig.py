"""Scales to another rig: at equal current density, a batch electrolysis goes with area/volume."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from redoxlab.models.uncertainty.ranges import RangesByLabel, RangesOfACase, subject_of
from redoxlab.schema.columns import worked_out_again
from redoxlab.schema.groups import typical_values
from redoxlab.tables.cleaning.apparatus import SIZES
from redoxlab.tables.cleaning.clean_table import CleanTable

_ROUNDING, _DECIMALS = 1e-3, 12  # the first as a ratio
_BORROWED = 0.25  # of what is unknown with no law, where other pollutants' runs show that rig


@dataclass(frozen=True)
class Scaling:
    """Says how each row's rig differs from the nearest that the data speak for."""

    equivalent: pd.DataFrame  # the rows on that rig, at the same density and the equivalent time
    sampled: pd.DataFrame  # the same, but within the times at which their case was sampled
    stretch: np.ndarray  # the first time over the second
    size: np.ndarray  # the logarithm of the ratio, of the size that differs most
    discord: np.ndarray  # among several areas or volumes, of which nobody said which counts
    unknown: np.ndarray  # as `size`, where the law does not hold

    @classmethod
    def none(cls, rows: pd.DataFrame) -> Self:
        zeros = np.zeros(len(rows))
        return cls(rows, rows, zeros + 1, zeros, zeros, zeros)


class RigLaw:
    """Finds the nearest measured rig, and the equivalent time on it."""

    @classmethod
    def of(cls, table: CleanTable, rows: pd.Index) -> Self | None:
        """Learns the rigs of these rows, and returns None if the table gives no size."""
        measured = table.apparatus.completed(table.inputs.loc[rows])
        # A negative size is a coded level.
        sizes = [name for name in table.apparatus.holding(*SIZES) if measured[name].min() >= 0]
        return cls(table, measured, sizes) if sizes else None

    def __init__(self, table: CleanTable, measured: pd.DataFrame, sizes: list[str]) -> None:
        apparatus, time = table.apparatus, table.time
        self._apparatus, self._formulas = apparatus, table.schema.formulas
        self._sizes, self._time = sizes, time
        counted = (apparatus.sure[quantity] or apparatus.holding(quantity) for quantity in SIZES)
        self._areas, self._volumes = (np.isin(sizes, names) for names in counted)
        is_sure = np.isin(sizes, [name for quantity in SIZES for name in apparatus.sure[quantity]])
        self._doubtful = (self._areas | self._volumes) & ~is_sure
        rigs = measured[table.labels_to_choose + sizes]
        if table.runs.curves:  # where a compilation's sizes drift in a run, its usual ones count
            rigs = pd.concat([rigs, typical_values(rigs, table.runs.number)], ignore_index=True)
        self._ranges = RangesOfACase(table, rigs, pd.DataFrame(self._places(rigs), rigs.index))
        later = measured[measured[time] > 0] if time else measured
        self._times = RangesByLabel(later[subject_of(table)], later[[time] if time else []])
        has_a_dark_period = time and measured[time].min() < 0
        self._is_plain = bool(apparatus.drive and apparatus.is_a_batch and not has_a_dark_period)

    def scaling(self, rows: pd.DataFrame) -> Scaling | None:
        """Returns how the rows scale to their pollutant's rigs, or None if all are on those."""
        asked = self._places(rows)
        beyond_its_rigs = np.abs(self._excess(asked, *self._ranges.ends(rows, or_of_all=True)))
        if not beyond_its_rigs.any():
            return None
        ratios = self._excess(asked, *self._ranges.ends_for(rows, asked))
        nearest = (rows[self._sizes] / np.exp(ratios)).round(_DECIMALS)
        by_area, speed = self._area_and_speed(ratios)
        within = self._within_the_samples(rows, speed)
        counted = [ratios[:, kind] for kind in (self._areas, self._volumes) if kind.any()]
        size = np.abs(np.hstack(counted)).max(axis=1)
        is_lawful = self._is_plain & ~ratios[:, self._doubtful].any(axis=1)
        is_lawful &= ~self._apparatus.agents.in_rows(rows).to_numpy()
        # With materials that its pollutant never had, a row has nothing of its own to scale from.
        borrowed = beyond_its_rigs[:, self._areas | self._volumes].max(axis=1) - size
        return Scaling(
            self._moved(rows, nearest, -by_area, speed),
            self._moved(rows, nearest, -by_area, within),
            np.exp((speed - within) * ~(rows[self._time] <= 0).to_numpy() if self._time else speed),
            size,
            np.sum([np.ptp(kind_ratios, axis=1) for kind_ratios in counted], axis=0),
            size * ~is_lawful + _BORROWED * borrowed.clip(min=0),
        )

    def equivalent(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Returns the rows, moved to a rig that their case was measured on."""
        scaling = self.scaling(self._apparatus.completed(rows))
        return scaling.equivalent if scaling else rows

    def on_a_given_rig(self, rows: pd.DataFrame, given: Mapping[str, object]) -> pd.DataFrame:
        """Returns measured rows as they would be run there, where that rig is new to their case."""
        here = self._apparatus.completed(rows)
        there = here.assign(**{name: given[name] for name in self._sizes if name in given})
        if not (scaling := self.scaling(there)):
            return rows
        there[scaling.size == 0] = here
        by_area, speed = self._area_and_speed(self._ratios(there, here))
        return self._moved(here, there[self._sizes], by_area, -speed)[list(rows)]

    def _excess(self, asked: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """Returns the logarithms of each size over that of the nearest rig within these ends."""
        nearest = np.clip(asked, low, high)
        # Each size may have been measured, and yet no such area over volume.
        speed = self._speed(nearest[:, :-1])
        too_fast = np.nan_to_num(speed - np.clip(speed, low[:, -1], high[:, -1]))
        ratios = np.nan_to_num(asked - nearest)[:, :-1] - too_fast[:, None] * self._volumes
        return np.where(np.abs(ratios) > _ROUNDING, ratios, 0)

    def _within_the_samples(self, rows: pd.DataFrame, speed: np.ndarray) -> np.ndarray:
        """Returns as much of `speed` as keeps each time among the samples, or where it was."""
        if not self._time:
            return 0 * speed
        first, last = (ends[:, 0] for ends in self._times.ends(rows, or_of_all=True))
        times = rows[self._time].where(rows[self._time] > 0).to_numpy(float)
        ends = np.log([np.minimum(first, times) / times, np.maximum(last, times) / times])
        return np.nan_to_num(np.clip(speed, *ends))

    def _moved(
        self, rows: pd.DataFrame, sizes: pd.DataFrame, current: np.ndarray, time: np.ndarray
    ) -> pd.DataFrame:
        """Multiplies the current and the time by e to these powers."""
        changed = {n: rows[n] * np.exp(current) for n in self._apparatus.holding("current")}
        if self._time:
            times = rows[self._time]
            changed[self._time] = times.where(times < 0, times * np.exp(time))
        return worked_out_again(self._formulas, rows, rows.assign(**changed, **sizes))

    def _area_and_speed(self, ratios: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns the logarithms of the ratios of area and of rate, or 0 with no electrolysis."""
        is_driven = np.full(len(ratios), bool(self._apparatus.drive))
        # Of several areas that differ in their ratio, only what all agree on is counted.
        area, volume = (
            np.clip(0, ratios[:, kind].min(axis=1), ratios[:, kind].max(axis=1))
            if kind.any()
            else 0.0
            for kind in (self._areas, self._volumes)
        )
        return area * is_driven, (area - volume) * is_driven

    def _ratios(self, rows: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
        return np.nan_to_num(self._logarithms(rows) - self._logarithms(others))

    def _places(self, rows: pd.DataFrame) -> np.ndarray:
        """Returns the logarithms of each rig's sizes, and of its area over its volume."""
        return np.column_stack([logarithms := self._logarithms(rows), self._speed(logarithms)])

    def _speed(self, logarithms: np.ndarray) -> np.ndarray:
        area, volume = (
            logarithms[:, kind].sum(axis=1) / max(1, kind.sum())
            for kind in (self._areas, self._volumes)
        )
        return area - volume

    def _logarithms(self, rows: pd.DataFrame) -> np.ndarray:
        sizes = np.column_stack([rows[name].to_numpy(float) for name in self._sizes])
        return np.log(np.where(sizes > 0, sizes, np.nan))
