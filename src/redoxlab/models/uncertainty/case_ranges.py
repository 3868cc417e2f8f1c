"""The times and currents at which each pollutant was treated.

Another pollutant's six-day run is no evidence for this one, and nor is its control with no current.
"""

import numpy as np
import pandas as pd

from redoxlab.schema.columns import conditions_text
from redoxlab.tables.cleaning.clean_table import CleanTable

_SLACK = 0.05  # of each end, since a current that follows from its density is rounded


class CaseRanges:
    def __init__(self, table: CleanTable, rows: pd.Index) -> None:
        measured, schema, self._time = table.inputs.loc[rows], table.schema, table.time
        self.subject = [n for n in table.labels if schema.inferred[n].role == "context"]
        currents = schema.measuring("current_density", "current") if schema.drive else []
        self.judged = [n for n in [self._time, *currents] if self.subject and n and n in measured]
        if self.judged:
            cases = measured.groupby(self.subject)[self.judged]
            self._low, self._high = cases.min(), cases.max()

    def outside(self, rows: pd.DataFrame) -> np.ndarray:
        """Which rows have a time or a current that their case never had."""
        return self._ends(rows)[2].sum(axis=1) > 0 if self.judged else np.zeros(len(rows), bool)

    def objections(self, rows: pd.DataFrame) -> dict[tuple[int, str], str]:
        """By the row's position and the input."""
        if not self.judged:
            return {}
        (low, high, outside), found = self._ends(rows), {}
        values, cases = rows[self.judged].to_numpy(float), rows[self.subject].to_numpy()
        for at in zip(*np.nonzero(outside), strict=True):
            name, span = self.judged[at[1]], dict.fromkeys(f"{end[at]:g}" for end in (low, high))
            case = conditions_text(dict(zip(self.subject, cases[at[0]], strict=True)))
            found[int(at[0]), name] = (
                f"{name} is {values[at]:g}, but {case} was measured only at {' to '.join(span)}"
            )
        return found

    def _ends(self, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's lows, its highs, and what lies beyond them. A new case has no ends."""
        labels = rows[self.subject]
        case = pd.MultiIndex.from_frame(labels) if labels.shape[1] > 1 else labels.iloc[:, 0].array
        low, high = (ends.reindex(case).to_numpy(float) for ends in (self._low, self._high))
        values = rows[self.judged].to_numpy(float)
        # Every treatment starts at time zero, whether or not a sample was taken then.
        is_a_start = (values == 0) & [name == self._time for name in self.judged]
        below, above = values < low - _SLACK * np.abs(low), values > high + _SLACK * np.abs(high)
        return low, high, (below | above) & ~is_a_start
