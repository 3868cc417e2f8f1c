"""A fuel cell's load, current and current density are one dial. A model may see only one of them.

Apart, they would hide the curves, give the voltage away, and be set to values that no cell has.
"""

import pandas as pd

from redoxlab.tables.groups import numbered
from redoxlab.tables.headers import reading_like
from redoxlab.tables.runs import (
    CURVE_POINTS,
    reads_like_current,
    reads_like_load,
    reads_like_output,
)

_TIED = 0.3  # as a rank correlation


def one_dial(
    inputs: pd.DataFrame, target_words: list[str], axis: str | None
) -> tuple[str | None, dict[str, str]]:
    """The column that stands for the dial, and each one that must yield to it, with the reason."""
    numbers = inputs.select_dtypes("number")
    loads = [name for name in numbers if reads_like_load(name)]
    currents = [name for name in numbers if reads_like_current(name) and name not in loads]
    is_a_cell = any("power" in word.lower() for word in target_words) or (
        loads and any(map(reads_like_output, target_words))
    )
    if not (is_a_cell and currents):
        return None, {}
    lead = axis if axis in currents else (reading_like("current_density", currents) + currents)[0]
    ties = numbers[loads + currents].rank().corrwith(numbers[lead].rank()).abs()
    dials = list(ties.index[ties >= _TIED])
    loads = [name for name in loads if name in dials]
    if len(dials) < 2:
        return None, {}
    # A voltage that is set, and not measured, has a few levels.
    measured = numbers.columns[numbers.nunique() > len(numbers) / 4]
    results = [name for name in measured if reads_like_output(name) and name not in dials]
    conditions = inputs.drop(columns=dials + results).assign(_=0)
    points = numbers[lead].groupby(numbered(conditions)).transform("nunique")
    if axis not in loads and (axis == lead or points.median() > CURVE_POINTS):
        why = f"it changes with '{lead}' along each polarisation curve"
        return lead, dict.fromkeys([name for name in dials + results if name != lead], why)
    if not loads:
        return None, {}
    why = f"it is what the cell gave at the load '{loads[0]}', and so a result"
    return loads[0], dict.fromkeys([name for name in dials + results if name not in loads], why)
