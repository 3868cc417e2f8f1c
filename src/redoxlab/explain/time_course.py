"""Whether predicted removal ever falls as time passes. No form of model rules that out."""

from dataclasses import dataclass

import numpy as np

from redoxlab.explain.dependence import curves_along
from redoxlab.explain.sampling import at_random
from redoxlab.models.fitted import TargetModel

_TIMES, _CONDITIONS = 40, 200
_ROUNDING = 1e-9


@dataclass(frozen=True)
class TimeCourse:
    curves: int
    times: int
    falling: int  # curves that lie below an earlier point of their own somewhere
    largest_fall: float  # in the target's units


def check_time_course(model: TargetModel, seed: int) -> TimeCourse | None:
    """Predict a grid over the measured times, for a sample of the measured conditions."""
    clock = model.choice.clock
    if clock is None:
        return None
    known, time = model.inputs, clock.time
    conditions = known[~known.assign(**{time: 0.0}).duplicated()]
    rows = at_random(conditions, _CONDITIONS, seed)
    curves = curves_along(model, time, _TIMES, rows)
    falls = (np.maximum.accumulate(curves) - curves).max(axis=0)
    falls[falls < _ROUNDING * clock.complete] = 0.0
    return TimeCourse(len(rows), len(curves), int(np.count_nonzero(falls)), float(falls.max()))
