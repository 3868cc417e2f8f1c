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


def hopeless(
    squared_errors: np.ndarray, leaders: np.ndarray, fold: np.ndarray, group: np.ndarray
) -> bool:
    """Whether it is clearly behind its model's leader, whichever one fold is set aside.

    The headline asks what the other folds would have chosen for each fold. If that fold alone
    could rule a candidate out, the headline would be spared its mistakes, and would flatter.
    """
    behind = squared_errors - leaders
    return all(
        clearly_positive(behind[fold != aside], group[fold != aside], _STANDARD_ERRORS)
        for aside in np.unique(fold)
    )
