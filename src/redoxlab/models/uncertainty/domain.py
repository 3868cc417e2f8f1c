"""Tells whether a set of conditions is like those that a model was trained on."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances_argmin_min, pairwise_distances_chunked

from redoxlab.models.preparation.axes import Axes
from redoxlab.models.preparation.scales import Scale
from redoxlab.models.training import TrainingSet
from redoxlab.models.uncertainty.ranges import DependentRanges
from redoxlab.tables.cleaning.clean_table import CleanTable

_SHORTEST_REACH = 0.25  # a quarter of one input's range
_ON_A_ROW = 1e-3
_AHEAD = 0.1  # of a log's length: about as far as each fold looks ahead
MOST_GAPS = 4000


class Domain:
    """Measures how far rows lie from the training rows: a number's range is 1, as is a label."""

    def __init__(self, table: CleanTable, training: TrainingSet) -> None:
        imputed, fit = training.inputs, training.design
        self._design = fit if fit and fit.design.is_made_for_an_equation else None
        measured, group = table.inputs.loc[imputed.index], table.group[imputed.index]
        self.ties, self._time = DependentRanges.of(table, imputed.index), table.time
        self._axes, self._day, self._columns = Axes.over(measured), table.runs.day, list(measured)
        self._sometimes_blank = set(measured.columns[measured.isna().any()])
        self._most_blanks = int(measured.isna().sum(axis=1).max())
        self._rows = imputed.index
        self._points = self._axes.points(imputed)
        usual, wide = np.quantile(self._gaps(group.to_numpy()), [0.5, 0.9])
        # The multiples take in the corners of an evenly filled design, which lie further from
        # its rows than those do from each other.
        self.reach = float(max(_SHORTEST_REACH, min(3 * usual, 2 * wide)))

    @property
    def scales(self) -> dict[str, Scale]:
        return {n: self._axes.scales[n] for n in self._columns if n in self._axes.scales}

    def nearest(self, imputed: pd.DataFrame) -> tuple[pd.Index, np.ndarray]:
        """Returns for each row the nearest training row, and the distance to it."""
        positions, distances = pairwise_distances_argmin_min(
            self._axes.points(imputed), self._points
        )
        return self._rows[positions], distances

    def neighbours(self, imputed: pd.DataFrame, count: int | None) -> list[list[int]]:
        """Returns for each row the nearest training rows, nearest first."""
        order = cdist(self._axes.points(imputed), self._points).argsort(axis=1, kind="stable")
        return self._rows.to_numpy()[order[:, :count]].tolist()

    def distance(self, rows: pd.DataFrame, imputed: pd.DataFrame) -> np.ndarray:
        """Returns how far each row is from the data, and more if they have no say on it."""
        distances = self.nearest(imputed)[1]
        is_out = self.ties.outside(rows, self._time) | self._beyond_the_design(rows, distances)[0]
        return distances + self.reach * is_out

    def _beyond_the_design(
        self, rows: pd.DataFrame, distances: np.ndarray
    ) -> tuple[np.ndarray, str]:
        if self._design is None:
            return np.zeros(len(rows), bool), ""
        is_beyond, why = self._design.beyond_the_design(rows)
        return is_beyond & (distances > _ON_A_ROW), why

    def objections(self, given: pd.DataFrame, imputed: pd.DataFrame) -> list[str]:
        """Says for each row why it is outside the domain, or "" if it is inside."""
        distances = self.nearest(imputed)[1]
        reasons: list[list[str]] = [[] for _ in range(len(given))]
        for name in filter(self._axes.labels.__contains__, self._columns):
            for position in np.flatnonzero(~given[name].isin(self._axes.labels[name])):
                reasons[position].append(
                    f"{name} '{given[name].iloc[position]}' was never measured"
                )
        too_blank = given.isna().sum(axis=1).to_numpy() > self._most_blanks
        untied = self.ties.objections(given, self._time)
        for name, scale in self.scales.items():
            values, beyond = given[name].to_numpy(), f"outside {scale.low:g} to {scale.high:g}"
            beyond = beyond if scale.low < scale.high else f"not the measured {scale.low:g}"
            high = scale.high + _AHEAD * (scale.high - scale.low) * (name == self._day)
            for position in np.flatnonzero((values < scale.low) | (values > high)):
                untied.pop((int(position), name), None)
                reasons[position].append(f"{name} {values[position]:g} is {beyond}")
            unusual = too_blank | (name not in self._sometimes_blank)
            for position in np.flatnonzero(np.isnan(values) & unusual):
                reasons[position].append(f"{name} is blank")
        for (row, _), reason in untied.items():
            reasons[row].append(reason)
        is_beyond, why = self._beyond_the_design(given, distances)
        for position in np.flatnonzero(is_beyond):
            reasons[position] = reasons[position] or [why]
        far = distances > self.reach
        return [
            "; ".join(found)
            or ("this combination is far from every measured row" if is_far else "")
            for found, is_far in zip(reasons, far, strict=True)
        ]

    def _gaps(self, group: np.ndarray) -> np.ndarray:
        """Returns the distance from each row to the nearest row of another experiment."""

        # Every row stays a neighbour, but in a large table only some are asked for theirs.
        asked = slice(None, None, -(-len(group) // MOST_GAPS))

        def to_other_groups(distances: np.ndarray, start: int) -> np.ndarray:
            same = group[asked][start : start + len(distances), None] == group
            return np.where(same | (distances < 1e-6), np.inf, distances).min(axis=1)

        chunks = pairwise_distances_chunked(
            self._points[asked], self._points, reduce_func=to_other_groups, working_memory=64
        )
        gaps = np.concatenate(list(chunks))
        return gaps[np.isfinite(gaps)] if np.isfinite(gaps).any() else np.zeros(1)
