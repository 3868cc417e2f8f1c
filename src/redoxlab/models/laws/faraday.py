"""Applies Faraday's limit: an anode oxidises no more COD than its charge takes electrons from."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from redoxlab.schema.columns import Column
from redoxlab.tables.cleaning.apparatus import Apparatus
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.quantities.electricity import Electricity, numbers_of, read_electricity

_EFFICIENCY = "current_efficiency"
_ROUNDING = 0.5  # in points


@dataclass(frozen=True)
class FaradayLimit:
    """Computes the most COD that a row's charge can remove."""

    target: Column
    electricity: Electricity
    apparatus: Apparatus

    @classmethod
    def of(cls, table: CleanTable, y: pd.Series) -> Self | None:
        """Returns the limit if it can be worked out, and all plain oxidation obeys it."""
        target, apparatus = table.schema[str(y.name)], table.apparatus
        schema = apparatus.metered(table.schema, apparatus.columns)
        alone = replace(table, targets=table.targets[[target.name]])
        electricity = read_electricity(alone, schema)
        if not apparatus.is_a_batch or _EFFICIENCY not in electricity.quantities:
            return None
        rows = apparatus.completed(table.frame.loc[y.index])
        efficiency = electricity.compute(_EFFICIENCY, numbers_of(rows))
        if (efficiency[~apparatus.agents.in_rows(rows).to_numpy()] > 100 + _ROUNDING).any():
            return None
        return cls(target, electricity, apparatus)

    def most_removed(self, imputed: pd.DataFrame) -> np.ndarray:
        """Returns the largest fraction that each row can remove, or infinity if none is known."""
        all_gone = {self.target.name: self.target.complete_removal or 0.0}
        rows = self.apparatus.completed(imputed).assign(**all_gone)
        with np.errstate(divide="ignore"):
            most = 100 / self.electricity.compute(_EFFICIENCY, numbers_of(rows))
        return np.where(np.isnan(most) | self.apparatus.agents.in_rows(rows), np.inf, most)
