"""Drop a candidate that is hopeless after some folds. The rounds are fixed, never timed."""

import math

import numpy as np

from redoxlab.models.metrics import clearly_positive

FEWEST_ROWS = 200  # on fewer, some folds say too little about the rest, and fits are quick
_GATES = (0.4, 0.6)  # shares of the folds after which candidates are judged
_STANDARD_ERRORS = 1.0


def laps(folds: int) -> list[range]:
    ends = sorted({max(2, math.ceil(gate * folds)) for gate in _GATES} | {folds})
    return [range(start, end) for start, end in zip([0, *ends], ends, strict=False)]


def hopeless_without(
    squared_errors: np.ndarray, fold: np.ndarray, group: np.ndarray
) -> list[set[int]]:
    """For each candidate of one model, the folds without which it is clearly behind the leader.

    A candidate is dropped only if that is every fold so far. The headline asks what the other
    folds would have chosen for each fold, so there a candidate is barred by the others' verdict
    alone: were a fold's own errors to keep it in the race, the headline would flatter.
    """
    verdicts: list[set[int]] = [set() for _ in squared_errors]
    for aside in np.unique(fold).tolist():
        errors, groups = squared_errors[:, fold != aside], group[fold != aside]
        leader = errors[errors.mean(axis=1).argmin()]
        for verdict, own in zip(verdicts, errors, strict=True):
            if clearly_positive(own - leader, groups, _STANDARD_ERRORS):
                verdict.add(aside)
    return verdicts
