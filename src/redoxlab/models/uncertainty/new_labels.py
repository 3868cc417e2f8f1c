"""Finds how far off a prediction is for a label that no row has, by holding out each in turn."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.stats import t as student

from redoxlab.models.blend import Choice
from redoxlab.models.preparation.forms import needs_a_model
from redoxlab.models.uncertainty.held_out import COVERAGE, NORMAL_REACH
from redoxlab.models.validation.refits import on_new_labels
from redoxlab.schema.columns import BLANK
from redoxlab.study import Cleaning
from redoxlab.tables.cleaning.clean_table import CleanTable


@dataclass(frozen=True)
class NewLabels:
    """Gives the error for a new label. It refits only when asked about one, which is seldom."""

    choice: Choice
    table: CleanTable
    readings: pd.Series  # those that were trained on
    cleaning: Cleaning
    _deviations: dict[tuple[str, bool], float] = field(default_factory=dict)

    def deviations(self, rows: pd.DataFrame) -> np.ndarray:
        """Returns 0 for a row of known labels, and infinity if too few show what a new one does."""
        found = np.zeros(len(rows))
        for name in self.table.labels_to_choose:
            is_new = ~rows[name].isin(self.table.inputs.loc[self.readings.index, name].unique())
            if not is_new.any():
                continue
            # A blank stands for one of the known labels, whose results lie within the readings.
            widest = np.where(rows[name] == BLANK, self._span / NORMAL_REACH, np.inf)
            properties = rows[[column.name for column in self.table.schema.properties_of(name)]]
            is_described = (properties.notna() & (properties != BLANK)).all(axis=1)
            for described in is_described[is_new].unique():
                at = (is_new & (is_described == described)).to_numpy()
                deviation = self._deviation(name, bool(described))
                found[at] = found[at].clip(min=np.minimum(deviation, widest[at]))
        return found

    @property
    def _span(self) -> float:
        return float(np.ptp(self.table.as_removal(str(self.readings.name), self.readings)))

    def _deviation(self, name: str, is_described: bool) -> float:
        if (name, is_described) not in self._deviations:
            self._deviations[name, is_described] = self._measured(name, is_described)
        return self._deviations[name, is_described]

    def _measured(self, name: str, is_described: bool) -> float:
        table, y = self.table, self.readings
        predicted = on_new_labels(self.choice, table, y, self.cleaning, name, is_described)
        if predicted is None:
            return np.inf
        errors = (predicted - y) / table.per_point(str(y.name))[y.index]
        errors = errors[needs_a_model(self.choice.clock, table.inputs.loc[errors.index])]
        # The rows of one label err together, so the labels are the experiments.
        squares = (errors**2).groupby(table.inputs[name]).mean()
        reach = student.ppf((1 + COVERAGE) / 2, len(squares) - 1) * np.sqrt(squares.mean())
        return float(reach / NORMAL_REACH)
