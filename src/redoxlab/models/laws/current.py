"""Takes removal towards what the controls show, below the lowest current that was measured."""

from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from scipy.spatial.distance import cdist

from redoxlab.chemistry.kinetics import log_decay
from redoxlab.models.preparation.axes import Axes
from redoxlab.models.preparation.preprocessing import Columns, floats_of, frame_of, taken
from redoxlab.models.uncertainty.ranges import RangesOfACase
from redoxlab.schema.columns import worked_out_again
from redoxlab.schema.groups import numbered
from redoxlab.tables.cleaning.apparatus import DRIVES, Apparatus
from redoxlab.tables.cleaning.clean_table import CleanTable

_ROUNDING = 1e-3  # as a ratio
_TELLING = (0.05, 0.95)  # the fractions removed that show a rate
_USUAL_ORDER, _ORDERS = 0.5, (0.2, 1.0)


class CurrentLaw:
    """Knows the lowest measured current, and what is removed without any."""

    @classmethod
    def of(
        cls, table: CleanTable, imputed: pd.DataFrame, y: pd.Series, complete: float
    ) -> Self | None:
        """Returns the law for the removals `y`, if a current of one sign drives them."""
        apparatus = table.apparatus
        if apparatus.drive is None:
            return None
        signs = set(np.sign(apparatus.completed(imputed)[apparatus.drive]))
        # A design that has no current as a level has a published equation for it.
        is_published = table.design and table.design.is_made_for_an_equation and 0 in signs
        is_lawful = len(signs - {0}) == 1 and not is_published
        return cls(table, imputed, y, complete, apparatus) if is_lawful else None

    def __init__(
        self,
        table: CleanTable,
        imputed: pd.DataFrame,
        y: pd.Series,
        complete: float,
        apparatus: Apparatus,
    ) -> None:
        # It keeps nothing that may change after training, or the cache would miss.
        self.drive, self.complete, self._time = str(apparatus.drive), complete, table.time
        self._agents, self._formulas = apparatus.agents, table.schema.formulas
        self._is_constant = self.drive in apparatus.constants
        self._currents = [
            self.drive,
            *(n for n in apparatus.holding(*DRIVES) if n != self.drive and n in imputed),
        ]
        self._tell = np.isin(
            self._currents, [self.drive, *apparatus.holding("current", "current_density")]
        )
        measured = apparatus.completed(table.inputs.loc[imputed.index])
        drive = measured[self.drive]
        self._sign, treated = np.sign(drive.sum()), measured[drive.abs() > 0]
        self._ranges = RangesOfACase(table, treated, treated[self._currents].abs())
        times = imputed[self._time] if self._time else pd.Series(1.0, imputed.index)
        self._controls = imputed[(drive == 0) & (times > 0)]
        self._curves: list[pd.Series] = []
        if len(self._controls):
            unset = [self._time, *self._currents, *table.as_inferred("observed")]
            conditions = imputed.drop(columns=unset, errors="ignore").assign(**{"": 0.0})
            self._axes, rows = Axes.over(conditions), self._controls.index
            run = table.runs.number[rows] if table.runs.curves else numbered(conditions.loc[rows])
            self._controls = self._controls[~run.duplicated()]
            for _, points in (y[rows] / complete).groupby(run, sort=False):
                means = points.groupby(times).mean()
                self._curves.append(pd.Series(isotonic_regression(means).x.clip(0, 1), means.index))

    @property
    def has_controls(self) -> bool:
        return bool(self._curves)

    def is_idle(self, rows: Columns) -> np.ndarray:
        """Tells in which rows nothing acts at all, so that no model is needed."""
        idle = floats_of(rows[self.drive]) == 0 if self.drive in rows else np.zeros(1, bool)
        if idle.any():
            idle[idle] = ~self._agents.in_rows(frame_of(taken(rows, idle))).to_numpy()
        return idle

    def within_the_data(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
        """Returns the rows at a current that the model knows, and their share of that current."""
        asked = rows[self._currents].to_numpy(float)
        low, high = self._ranges.ends_for(rows, np.abs(asked))
        # No model knows what a higher current does, if the table has only one.
        known = np.clip(np.abs(asked), low, high if self._is_constant else np.inf)
        # A current stands in for a density that was left blank, and the other way round.
        shares = (self._sign * asked / known)[:, self._tell]
        given = shares[np.arange(len(rows)), np.isnan(shares).argmin(axis=1)]
        share = np.nan_to_num(given, nan=1.0).clip(min=0)
        share[np.abs(share - 1) < _ROUNDING] = 1
        if (share == 1).all():
            return rows, share
        moved, signs = rows.copy(), np.where(asked == 0, self._sign, np.sign(asked))
        moved[self._currents] = np.where((share == 1)[:, None], asked, signs * known)
        return worked_out_again(self._formulas, rows, moved), share

    def with_no_current(self, imputed: pd.DataFrame) -> np.ndarray:
        """Returns the fraction removed by the nearest control, and the least and the most by any.

        Only a control of the same pollutant with the same other agents counts. With none, that is
        0, or NaN if an agent acts. Another pollutant's control may raise the most.
        """
        acts = self._agents.in_rows(imputed).to_numpy()
        unshown = np.tile(np.where(acts, np.nan, 0.0), (3, 1))
        if not self._curves:
            return unshown
        times = imputed[self._time].to_numpy(float) if self._time else np.ones(len(imputed))
        shown = np.array([np.interp(times, [0, *c.index], [0, *c]) for c in self._curves])
        is_alike = self._agents_of(self._controls)[:, None] == self._agents_of(imputed)
        unshown[2] += shown.max(axis=0, where=is_alike, initial=0)
        is_alike &= self._ranges.cases(self._controls)[:, None] == self._ranges.cases(imputed)
        points = (self._axes.points(rows.assign(**{"": 0.0})) for rows in (self._controls, imputed))
        gaps = np.where(is_alike, cdist(*points), np.inf)
        nearest = shown.mean(axis=0, where=gaps <= gaps.min(axis=0))
        ends = shown.min(0, where=is_alike, initial=1), shown.max(0, where=is_alike, initial=0)
        return np.where(is_alike.any(axis=0), [nearest, *ends], unshown)

    def _agents_of(self, rows: pd.DataFrame) -> np.ndarray:
        agents, names = self._agents, np.full(len(rows), "", object)
        for name, acts in agents.by_column(rows).items():
            names += np.where(acts, name if name in agents.amounts else rows[name], "")
        return names


def order_in_the_current(table: CleanTable, removed: pd.Series) -> float | None:
    """Returns the power of the current that the rate follows, or None for a voltage."""
    if table.apparatus.drive not in table.apparatus.holding("current", "current_density"):
        return None
    rows = table.apparatus.completed(table.inputs.loc[removed.index])
    currents = rows[table.apparatus.drive].abs()
    rows = rows[(currents > 0) & removed.between(*_TELLING)].assign(**{"": 0})
    logs = pd.DataFrame(
        {"rate": log_decay(removed[rows.index]), "current": np.log(currents[rows.index])}
    )
    alike = numbered(rows[["", *table.labels, *[table.time] * bool(table.time)]])
    rate, current = (logs - logs.groupby(alike).transform("mean")).to_numpy().T
    return float(np.clip((rate @ current + _USUAL_ORDER) / (current @ current + 1), *_ORDERS))
