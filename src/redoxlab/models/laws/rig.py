"""Another rig. At equal current density, a batch electrolysis goes with area over volume."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from redoxlab.models.uncertainty.ranges import RangesByLabel, subject_of
from redoxlab.schema.columns import worked_out_again
from redoxlab.schema.groups import typical_values
from redoxlab.tables.cleaning.apparatus import SIZES
from redoxlab.tables.cleaning.clean_table import CleanTable

_ROUNDING = 1e-3  # as a ratio


@dataclass(frozen=True)
class Scaling:
    """Says how each row's rig differs from its nearest measured one, if the data do not speak."""

    equivalent: pd.DataFrame  # the rows on that rig, at the same density and the equivalent time
    sampled: pd.DataFrame  # the same, but within the times at which their case was sampled
    stretch: np.ndarray  # the first time over the second
    size: np.ndarray  # the logarithm of the ratio, of the size that differs most
    discord: np.ndarray  # among several areas or volumes, of which nobody said which counts
    is_lawful: np.ndarray  # false where nothing is known of what another rig does

    @classmethod
    def none(cls, rows: pd.DataFrame) -> Self:
        zeros = np.zeros(len(rows))
        return cls(rows, rows, zeros + 1, zeros, zeros, zeros == 0)


class RigLaw:
    @classmethod
    def of(cls, table: CleanTable, rows: pd.Index) -> Self | None:
        """Learns the rigs of these rows, and returns None if the table gives no size."""
        measured = table.apparatus.completed(table.inputs.loc[rows])
        # A negative size is a coded level.
        sizes = [name for name in table.apparatus.holding(*SIZES) if measured[name].min() >= 0]
        return cls(table, measured, sizes) if sizes else None

    def __init__(self, table: CleanTable, measured: pd.DataFrame, sizes: list[str]) -> None:
        apparatus, subject, time = table.apparatus, subject_of(table), table.time
        self._apparatus, self._formulas = apparatus, table.schema.formulas
        self._sizes, self._time = sizes, time
        counted = (apparatus.sure[quantity] or apparatus.holding(quantity) for quantity in SIZES)
        self._areas, self._volumes = (np.isin(sizes, names) for names in counted)
        is_sure = np.isin(sizes, [name for quantity in SIZES for name in apparatus.sure[quantity]])
        self._doubtful = (self._areas | self._volumes) & ~is_sure
        rigs = measured[subject + sizes]
        if table.runs.curves:  # where a compilation's sizes drift in a run, its usual ones count
            rigs = pd.concat([rigs, typical_values(rigs, table.runs.number)])
        rigs = rigs.drop_duplicates()
        self._ranges = RangesByLabel(rigs[subject], pd.DataFrame(self._places(rigs), rigs.index))
        self._rigs, self._cases = rigs[sizes].fillna(rigs[sizes].median()), self._ranges.cases(rigs)
        later = measured[measured[time] > 0] if time else measured
        self._times = RangesByLabel(later[subject], later[[time] if time else []])
        has_a_dark_period = time and measured[time].min() < 0
        self._is_plain = bool(apparatus.drive and apparatus.is_a_batch and not has_a_dark_period)

    def scaling(self, rows: pd.DataFrame) -> Scaling | None:
        """Returns None if every row's rig lies among those on which its case was measured."""
        asked, (low, high) = self._places(rows), self._ranges.ends(rows, or_of_all=True)
        is_other = ((asked < low - _ROUNDING) | (asked > high + _ROUNDING)).any(axis=1)
        if not is_other.any():
            return None
        nearest = rows[self._sizes].copy()
        nearest[is_other] = self._rigs.to_numpy()[self._nearest(rows[is_other])]
        ratios = self._ratios(rows, nearest)
        by_area, speed = self._area_and_speed(ratios)
        within = self._within_the_samples(rows, speed)
        stretch = np.exp(speed - within)
        counted = [ratios[:, kind] for kind in (self._areas, self._volumes) if kind.any()]
        is_understood = (np.abs(ratios[:, self._doubtful]) < _ROUNDING).all(axis=1)
        is_alone = ~self._apparatus.agents.in_rows(rows).to_numpy()
        return Scaling(
            self._moved(rows, nearest, -by_area, speed),
            self._moved(rows, nearest, -by_area, within),
            np.where(rows[self._time] <= 0, 1, stretch) if self._time else stretch,
            np.abs(np.hstack(counted)).max(axis=1),
            np.sum([np.ptp(some, axis=1) / 2 for some in counted], axis=0),
            self._is_plain & is_understood & is_alone,
        )

    def equivalent(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Returns any rows on a rig that their case was measured on."""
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

    def _nearest(self, rows: pd.DataFrame) -> np.ndarray:
        """Returns the position of each row's nearest rig, among those of its case if it has any."""
        asked = np.column_stack([self._ranges.cases(rows), self._places(rows)])
        asked, same = np.unique(np.nan_to_num(asked, nan=np.inf), axis=0, return_inverse=True)
        gaps = np.nan_to_num((asked[:, None, 1:] - self._places(self._rigs)) ** 2, posinf=0)
        is_of_another_case = (asked[:, :1] >= 0) & (asked[:, :1] != self._cases)
        return np.where(is_of_another_case, np.inf, gaps.sum(axis=2)).argmin(axis=1)[same]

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
        is_driven = bool(self._apparatus.drive)
        area = ratios @ self._areas / max(1, self._areas.sum())
        volume = ratios @ self._volumes / max(1, self._volumes.sum())
        return area * is_driven, (area - volume) * is_driven

    def _ratios(self, rows: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
        return np.nan_to_num(self._logarithms(rows) - self._logarithms(others))

    def _places(self, rows: pd.DataFrame) -> np.ndarray:
        """Returns the logarithms of each rig's sizes, and of its area over its volume."""
        logarithms = self._logarithms(rows)
        counted = np.where(self._areas | self._volumes, logarithms, 0)
        return np.column_stack([logarithms, self._area_and_speed(counted)[1]])

    def _logarithms(self, rows: pd.DataFrame) -> np.ndarray:
        sizes = np.column_stack([rows[name].to_numpy(float) for name in self._sizes])
        return np.log(np.where(sizes > 0, sizes, np.nan))
