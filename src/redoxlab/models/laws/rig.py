"""Another rig. At equal current density, a batch electrolysis goes with area over volume."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.models.uncertainty.ranges import RangesByLabel, subject_of
from redoxlab.schema.columns import worked_out_again
from redoxlab.schema.groups import typical_values
from redoxlab.tables.cleaning.apparatus import SIZES, Apparatus
from redoxlab.tables.cleaning.clean_table import CleanTable

_ROUNDING = 1e-3  # as a ratio
_AREA_OVER_VOLUME = "area over volume"


@dataclass(frozen=True)
class Scaling:
    """How each row's rig differs from its nearest measured one. All is 0 where the data speak."""

    nearest: pd.DataFrame  # that rig's sizes
    area: np.ndarray  # the logarithm of the ratio, as are the next two
    speed: np.ndarray
    size: np.ndarray  # of the size that differs most
    discord: np.ndarray  # among several areas or volumes, of which nobody said which counts
    is_lawful: np.ndarray  # false where nothing is known of what another rig does


class RigLaw:
    def __init__(self, table: CleanTable, rows: pd.Index, apparatus: Apparatus) -> None:
        self.apparatus, self._formulas, self._time = apparatus, table.schema.formulas, table.time
        measured = apparatus.completed(table.inputs.loc[rows])
        # A negative size is a coded level.
        self.sizes = [n for n in apparatus.holding(*SIZES) if measured[n].min() >= 0]
        self._areas, self._volumes = (
            np.isin(self.sizes, apparatus.sure[quantity] or apparatus.holding(quantity))
            for quantity in SIZES
        )
        sure = [name for quantity in SIZES for name in apparatus.sure[quantity]]
        self._doubtful = (self._areas | self._volumes) & ~np.isin(self.sizes, sure)
        subject = subject_of(table)
        # Where a compilation's sizes drift within a run, its usual ones are a rig too.
        rigs = measured[subject + self.sizes]
        usual = (
            typical_values(rigs, table.runs.number) if table.runs.curves and self.sizes else None
        )
        rigs = pd.concat([rigs, usual]).drop_duplicates()
        self._rigs = rigs[self.sizes].fillna(rigs[self.sizes].median())
        self._ranges = RangesByLabel(rigs[subject], self._logarithms(rigs))
        self._case_of_rigs = self._ranges.cases(rigs)
        has_a_dark_period = self._time and measured[self._time].min() < 0
        self._is_plain = bool(apparatus.drive and apparatus.is_a_batch and not has_a_dark_period)

    def scaling(self, rows: pd.DataFrame) -> Scaling | None:
        """Returns None if every row's rig lies among those on which its case was measured."""
        if not self.sizes:
            return None
        asked = self._logarithms(rows).to_numpy()
        low, high = self._ranges.ends(rows, or_of_all=True)
        is_other = ((asked < low - _ROUNDING) | (asked > high + _ROUNDING)).any(axis=1)
        if not is_other.any():
            return None
        known, case = self._logarithms(self._rigs).to_numpy(), self._ranges.cases(rows)
        distinct, same = np.unique(
            np.column_stack([case, np.nan_to_num(asked, nan=np.inf)])[is_other],
            axis=0,
            return_inverse=True,
        )
        gaps = np.nan_to_num((distinct[:, None, 1:] - known) ** 2, posinf=0).sum(axis=2)
        is_of_another_case = (distinct[:, :1] >= 0) & (distinct[:, :1] != self._case_of_rigs)
        nearest = np.where(is_of_another_case, np.inf, gaps).argmin(axis=1)[same]
        sizes, ratios = rows[self.sizes].to_numpy(float, copy=True), np.zeros(asked.shape)
        sizes[is_other] = self._rigs.to_numpy()[nearest]
        ratios[is_other] = np.nan_to_num(asked[is_other] - known[nearest])
        ratios, speed = ratios[:, :-1], ratios[:, :-1] @ self._powers
        counted = [ratios[:, kind] for kind in (self._areas, self._volumes) if kind.any()]
        is_understood = (np.abs(ratios[:, self._doubtful]) < _ROUNDING).all(axis=1)
        is_lawful = self._is_plain & is_understood & ~self.apparatus.agents.in_rows(rows).to_numpy()
        return Scaling(
            pd.DataFrame(sizes, rows.index, self.sizes),
            ratios @ self._powers.clip(min=0) * bool(self.apparatus.drive),
            speed * bool(self.apparatus.drive),
            np.abs(np.hstack(counted)).max(axis=1),
            np.sum([np.ptp(some, axis=1) / 2 for some in counted], axis=0),
            is_lawful,
        )

    def equivalent(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Returns any rows as the model knows them."""
        scaling = self.scaling(completed := self.apparatus.completed(rows))
        return self.on_the_nearest_rig(completed, scaling) if scaling else rows

    def on_the_nearest_rig(self, rows: pd.DataFrame, scaling: Scaling) -> pd.DataFrame:
        """Returns the rows at the same current density and the equivalent time."""
        return self._moved(rows, scaling.nearest, -scaling.area, scaling.speed)

    def on_a_given_rig(self, rows: pd.DataFrame, given: Mapping[str, object]) -> pd.DataFrame:
        """Returns measured rows as they would be run there, where that rig is new to their case."""
        here = self.apparatus.completed(rows)
        there = here.assign(**{name: given[name] for name in self.sizes if name in given})
        if not (scaling := self.scaling(there)):
            return rows
        there[scaling.size == 0] = here
        ratios = (self._logarithms(there) - self._logarithms(here)).fillna(0).to_numpy()[:, :-1]
        current, speed = ratios @ self._powers.clip(min=0), ratios @ self._powers
        is_driven = bool(self.apparatus.drive)
        return self._moved(here, there[self.sizes], current * is_driven, -speed * is_driven)[
            list(rows)
        ]

    def _moved(
        self, rows: pd.DataFrame, sizes: pd.DataFrame, current: np.ndarray, time: np.ndarray
    ) -> pd.DataFrame:
        """Multiplies the current and the time by e to these powers."""
        changed = {name: rows[name] * np.exp(current) for name in self.apparatus.holding("current")}
        if self._time:
            times = rows[self._time]
            changed[self._time] = times.where(times < 0, times * np.exp(time))
        return worked_out_again(self._formulas, rows, rows.assign(**changed, **sizes))

    @property
    def _powers(self) -> np.ndarray:
        return self._areas / max(1, self._areas.sum()) - self._volumes / max(1, self._volumes.sum())

    def _logarithms(self, rows: pd.DataFrame) -> pd.DataFrame:
        sizes = rows[self.sizes].to_numpy(float)
        logarithms = np.log(np.where(sizes > 0, sizes, np.nan))
        counts = self._powers != 0
        speed = logarithms[:, counts] @ self._powers[counts]
        names = [*self.sizes, _AREA_OVER_VOLUME]
        return pd.DataFrame(np.column_stack([logarithms, speed]), rows.index, names)
