"""The largest fall of any predicted removal curve: `python -m tests.benchmarks.time_courses`."""

import sys

import numpy as np

from tests.benchmarks.frozen_folds import all_cases
from tests.helpers import Trained

TIMES = 150
ROUNDING = 1e-9


def largest_fall(case):
    """Over every measured set of conditions, from time zero to ten times the longest run."""
    targets = {case.target: {"kind": "removal"}}
    table = case.rows[[*case.inputs, case.target]]
    target = Trained(table, targets=targets, modelling={}, compute={}).target
    time, rows = target.table.time, target.table.inputs
    times = np.append(0, np.geomspace(0.1, 10 * rows[time].max(), TIMES - 1))
    rows = rows.assign(**{time: 0.0}).drop_duplicates()
    curves = np.array([target.predictor.value(rows.assign(**{time: at})) for at in times])
    fall = (np.maximum.accumulate(curves) - curves).max()
    print(f"{case.name}: {len(rows)} curves of {TIMES} times; the largest fall is {fall:.2g}")
    return fall


def main():
    cases = [case for case in all_cases() if case.name in ("carbon-runs", "pfoa-runs")]
    if max(map(largest_fall, cases)) > ROUNDING:
        sys.exit("A predicted removal falls with time.")


if __name__ == "__main__":
    main()
