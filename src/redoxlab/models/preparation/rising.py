"""Holds any model to curves that never fall with time.

The model is asked at fixed times, the knots, and its answers are joined by straight lines. The
knot in the middle of the measurements keeps its answer. Each half is then treated alike, but may
not pass that answer, and so on down. A row thus needs only the few knots on its way down, where
sorting its curve would need them all, and no row depends on another.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from redoxlab.models.preparation.growth import Growth
from redoxlab.models.preparation.preprocessing import Columns, Labels, codes_in, floats_of, taken

_MOST_SAMPLE_TIMES = 64
# Knots in this ratio fill the gaps. A line between two misses a first-order curve by 0.2 points.
_RATIO = 1.2
_BEFORE, _BEYOND = 3.0, 100.0  # how many times they pass the first and the last sample


class Rising:
    """Makes the predictions along one curve rise with time."""

    def __init__(self, times: pd.Series, growth: Growth) -> None:
        self.time, self.growth = str(times.name), growth
        self._knots = knots = _knots_for(times)
        samples = np.searchsorted(knots, times[times > 0])
        # A knot at which nothing was measured yields to every one at which something was.
        weights = np.bincount(samples, minlength=len(knots)) + 0.1 / len(knots)
        self._earlier, self._later = np.arange(len(knots)), np.arange(len(knots))
        self._first = self._split(weights, 0, len(knots))

    def _split(self, weights: np.ndarray, start: int, stop: int) -> int:
        """Returns the middle knot of a stretch, and links it to the middle of each of its sides."""
        totals = weights[start:stop].cumsum()
        middle = start + int(np.searchsorted(totals, totals[-1] / 2))
        if start < middle:
            self._earlier[middle] = self._split(weights, start, middle)
        if middle + 1 < stop:
            self._later[middle] = self._split(weights, middle + 1, stop)
        return middle

    def holding(self, predict: Callable[[Columns], np.ndarray], rows: Columns) -> np.ndarray:
        """Returns what `predict` gives for the rows (its last axis), never falling with time."""
        is_free = np.zeros(len(floats_of(rows[self.time])), bool)
        for name, labels in self.growth.but_for.items():
            is_free |= codes_in(labels, rows[name]) >= 0
        if not is_free.any():
            return self._held(predict, rows)
        answers = predict(rows)
        if not is_free.all():
            answers[..., ~is_free] = self._held(predict, taken(rows, ~is_free))
        return answers

    def _held(self, predict: Callable[[Columns], np.ndarray], rows: Columns) -> np.ndarray:
        times = np.clip(floats_of(rows[self.time]), self._knots[0], self._knots[-1])
        ways = self._ways_down(times)
        # The points of one curve share their knots.
        keys = _conditions(rows, self.time) * len(self._knots) + ways
        _, asked, same = np.unique(keys, return_index=True, return_inverse=True)
        at_knots = taken(rows, asked % len(times)) | {self.time: self._knots[ways.ravel()[asked]]}
        answers = np.moveaxis(predict(at_knots)[..., same.reshape(ways.shape)], -2, 0)
        low, high = np.full(answers[0].shape, -np.inf), np.full(answers[0].shape, np.inf)
        start = end = times
        for knot, answer in zip(self._knots[ways], answers, strict=True):
            held = np.clip(answer, low, high)
            low, start = np.where(knot <= times, held, low), np.where(knot <= times, knot, start)
            high, end = np.where(knot >= times, held, high), np.where(knot >= times, knot, end)
        share = (times - start) / np.where(end > start, end - start, 1)
        return np.minimum(low + share * (high - low), high)

    def _ways_down(self, times: np.ndarray) -> np.ndarray:
        """Returns a column of the knots on the way to each time. A short way repeats its last."""
        ways = [np.full(len(times), self._first)]
        while True:
            here = ways[-1]
            sides = [times < self._knots[here], times > self._knots[here]]
            onward = np.select(sides, [self._earlier[here], self._later[here]], here)
            if (onward == here).all():
                return np.array(ways)
            ways.append(onward)


def _knots_for(times: pd.Series) -> np.ndarray:
    first, last = times[times > 0].min(), times.max()
    counts = times.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    sampled = np.array([*counts.index[:_MOST_SAMPLE_TIMES], times.min(), 0, first, last])
    ends = np.log([1 / _BEFORE, _BEYOND * last / first]) / np.log(_RATIO)
    ladder = first * _RATIO ** np.arange(*ends.round())
    is_needed = (np.abs(sampled / ladder[:, None] - 1) > (_RATIO - 1) / 4).all(axis=1)
    return np.unique([*sampled, *ladder[is_needed]])


def _conditions(rows: Columns, time: str) -> np.ndarray:
    """Numbers the rows, with the same number for those that differ in their time alone."""
    others = [column.codes if isinstance(column, Labels) else column for column in rows.values()]
    cells = np.ascontiguousarray(np.transpose(others), dtype=float)
    cells[:, list(rows).index(time)] = 0
    return np.unique(cells.view(f"V{cells[0].nbytes}").ravel(), return_inverse=True)[1]
