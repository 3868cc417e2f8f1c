"""Finds whether a table's curves show a removal that only grows, and which of them turn down."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from redoxlab.models.validation.metrics import clearly_positive
from redoxlab.models.validation.starts import MOST_EXCEPTIONS
from redoxlab.schema.runs import CURVE_POINTS, share_on_curves

_LEAST_SCATTER = 0.01  # of complete removal
_CLEARLY = 3.5  # standard errors, since many curves and labels are each given a chance
_FEWEST_TURNING = 2


@dataclass(frozen=True)
class Growth:
    """Says that removal only grows with time, but for the labels that it lists."""

    but_for: dict[str, list[str]]  # by column, the labels whose curves turn down
    is_a_factor: bool  # no curve is longer than the three levels of a design


def grows(y: pd.Series, times: pd.Series, run: pd.Series | None) -> bool:
    """Tells whether `y` rises with time, within each `run` if there are curves.

    Runs are judged one by one, because slow ones are sampled for longer than fast ones.
    """
    ranks = times.rank()
    centres = ranks.mean() if run is None else ranks.groupby(run).transform("mean")
    return bool(((ranks - centres) * y.rank()).sum() > 0)


def find_growth(
    removed: pd.Series, times: pd.Series, run: pd.Series, labels: pd.DataFrame
) -> Growth | None:
    """Returns how the fraction `removed` grows, or None unless most rows lie on rising curves.

    A curve that stays level counts as rising.
    """
    if share_on_curves(run, times) <= 0.5:
        return None
    means = removed.groupby([run, times]).mean()
    numbers, starts = np.unique(means.index.get_level_values(0), return_index=True)
    by_run = zip(numbers, np.split(means.to_numpy(), starts[1:]), strict=True)
    curves = {number: points for number, points in by_run if len(points) >= CURVE_POINTS}
    turns = _turns_down(curves)
    last_steps = pd.Series({number: points[-1] - points[-2] for number, points in curves.items()})
    but_for, kept = {}, pd.Series(True, turns.index)
    for name, label in labels.groupby(run).first().loc[turns.index].items():
        turning = [
            str(value)
            for value, runs in label.groupby(label).groups.items()
            if _curves_fall(turns[runs], last_steps[runs], share=0.5)
        ]
        # Another label that these runs happen to share is no second cause.
        if turning := [value for value in turning if (kept & (label == value)).any()]:
            but_for[str(name)] = turning
            kept &= ~label.isin(turning)
    if not kept.any() or _curves_fall(turns[kept], last_steps[kept], MOST_EXCEPTIONS):
        return None
    rising = run.isin(kept.index[kept])
    if not grows(removed[rising], times[rising], run[rising]):
        return None
    return Growth(but_for, max(map(len, curves.values())) <= CURVE_POINTS)


def _curves_fall(turns: pd.Series, last_steps: pd.Series, share: float) -> bool:
    """Tells whether over that share of the curves turn down, or all do a little at their end."""
    is_common = turns.sum() >= _FEWEST_TURNING and turns.mean() > share
    drops = -last_steps.to_numpy()
    together = len(drops) > CURVE_POINTS and drops.mean() > _LEAST_SCATTER / 2
    return bool(
        is_common or (together and clearly_positive(drops, np.arange(len(drops)), _CLEARLY))
    )


def _turns_down(curves: dict[int, np.ndarray]) -> pd.Series:
    """Tells which curves a rise and a fall fit better than a rise alone, beyond the scatter."""
    fits = [_humps(points) for points in curves.values()]
    rising = np.array([humps[-1][0] for humps in fits])
    humped, spare = np.transpose([min(humps) for humps in fits])
    variance = max(humped.sum() / max(spare.sum(), 1), _LEAST_SCATTER**2)
    return pd.Series(rising - humped > _CLEARLY**2 * variance, list(curves))


def _humps(points: np.ndarray) -> list[tuple[float, int]]:
    """Returns the squared residuals and their degrees of freedom, for each place of the peak.

    The last place is that of a curve that only rises.
    """
    if (np.diff(points) >= 0).all():
        return [(0.0, 0)]
    fits = []
    for peak in range(1, len(points) + 1):
        sides = points[:peak], points[peak:][::-1]
        fitted = [isotonic_regression(side).x for side in sides if len(side)]
        squares = ((np.concatenate(sides) - np.concatenate(fitted)) ** 2).sum()
        fits.append(
            (float(squares), sum(len(levels) - len(np.unique(levels)) for levels in fitted))
        )
    return fits
