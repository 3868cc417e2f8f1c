"""Gathers the replicates of each set of conditions, and their means."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from redoxlab.chemistry.units import BRACKETED_END
from redoxlab.schema.groups import numbered
from redoxlab.schema.inference.logs import numbers_the_reactors


def deviation_header(header: str) -> str:
    return f"{BRACKETED_END.sub('', header).strip()} SD"


def without_reactors(settings: pd.DataFrame) -> pd.DataFrame:
    """Leaves out a column that only numbers the reactors, since each of them is a replicate."""
    numbering = [
        name for name, labels in settings.items() if numbers_the_reactors(str(name), labels)
    ]
    others = settings.drop(columns=numbering)
    # Several runs of one reactor are not apart from each other, as replicates must be.
    return others if others.shape[1] and not settings.duplicated().any() else settings


@dataclass(frozen=True)
class Replicates:
    """Holds, in each frame, a row for each experiment that was made apart from the others."""

    settings: pd.DataFrame
    values: pd.DataFrame
    names: pd.DataFrame  # `run names` and `cells`, as the user's sheet has them
    is_a_test: pd.Series  # a control or a scavenger test

    @cached_property
    def condition(self) -> pd.Series:
        """Numbers each replicate's set of conditions, from 0 and in the table's order."""
        return pd.Series(
            pd.factorize(numbered(self.settings.assign(**{"": 0})))[0], self.settings.index
        )

    @cached_property
    def conditions(self) -> pd.DataFrame:
        return self.settings[~self.condition.duplicated()].reset_index(drop=True)

    @cached_property
    def means(self) -> pd.DataFrame:
        """Returns each set of conditions, with the mean and the SD of each value."""
        values, columns = self.values.groupby(self.condition), dict[str, pd.Series]()
        means, deviations = values.mean(), values.std()
        for name in self.values:
            columns |= {name: means[name], deviation_header(name): deviations[name]}
        names = self.names.groupby(self.condition).agg(
            lambda texts: ", ".join(dict.fromkeys(texts))
        )
        table = pd.concat(
            [self.conditions, values.size().rename("runs"), pd.DataFrame(columns), names], axis=1
        )
        return table.loc[:, ~table.columns.duplicated()]
