"""Reads the settings of `optimization.candidates` as rows of a search space."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from redoxlab.errors import StudyError, rows_text
from redoxlab.findings import quoted
from redoxlab.optimize.space.choices import Choices
from redoxlab.optimize.space.contexts import matching
from redoxlab.optimize.space.search_space import SearchSpace, unlikeness
from redoxlab.schema.columns import BLANK
from redoxlab.tables.cells.labels import Aliases
from redoxlab.tables.cleaning.candidates import CandidateList
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.new_rows import read_inputs


@dataclass(frozen=True)
class Candidates:
    """Holds the listed settings among which a search must choose."""

    listed: CandidateList
    rows: pd.DataFrame  # by their row in the list: those that the study allows, in its inputs

    @classmethod
    def of(
        cls, listed: CandidateList, table: CleanTable, choices: Choices, aliases: Aliases
    ) -> "Candidates":
        given = [name for name in table.inputs if name in listed.cells]
        cells = listed.cells.reindex(columns=list(table.inputs), fill_value="")
        rows = read_inputs(replace(listed.raw, frame=cells), table, aliases)[0][given]
        for name in set(given) & set(table.labels):
            rows[name] = rows[name].where((rows[name] != BLANK) | (BLANK in table.labels[name]))
        for name in set(given) & set(choices.fixed):
            rows[name] = rows[name].fillna(choices.fixed[name])
        fixed = {name: value for name, value in choices.fixed.items() if name in given}
        rows = rows[choices.allow(rows) & matching(rows, fixed)]
        if rows.empty:
            raise StudyError(
                f"optimization.candidates: no row of {listed.raw.file_name} keeps to what the "
                "study gives under fixed, bounds and categories."
            )
        return cls(listed, rows)

    def check_gives(self, chosen: Iterable[str]) -> None:
        where = f"optimization.candidates: {self.listed.raw.file_name}"
        if missing := [name for name in chosen if name not in self.rows]:
            raise StudyError(
                f"{where} lacks {quoted(missing, 10)}. Give it a column for each setting, or give "
                "the setting one value under optimization.fixed."
            )
        for name in chosen:
            if blank := list(self.rows.index[self.rows[name].isna()]):
                raise StudyError(f"{where} has no value for '{name}' in row {rows_text(blank, 7)}.")

    def by_case(self, space: SearchSpace, or_nearest: bool = False) -> list[pd.DataFrame]:
        """Returns the candidates of each case, as whole rows.

        With `or_nearest`, a row of a context that was never measured joins the most alike.
        """
        unlike = unlikeness(self.rows, space.cases)
        belongs = unlike == 0
        if or_nearest:
            belongs[unlike.argmin(axis=0), np.arange(len(self.rows))] = True
        cases = zip(belongs, space.cases, strict=True)
        return [space.completed(self.rows[is_in_case], case) for is_in_case, case in cases]
