"""Reads a list of the only settings that may be proposed, as the table is read."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import pandas as pd

from redoxlab.schema.names import match_column
from redoxlab.study import Data, TableFormat
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.layout.raw_table import RawTable
from redoxlab.tables.reshaping.reading import read_table


@dataclass(frozen=True)
class CandidateList:
    """Holds the list that `optimization.candidates` names."""

    raw: RawTable  # under the table's own spelling of each header that the two share

    @property
    def cells(self) -> pd.DataFrame:
        return self.raw.frame

    @property
    def varied(self) -> set[str]:
        """Returns the columns that offer a choice. Names and numbers of the rows do not."""
        return {
            str(name) for name, column in self.cells.items() if 1 < column.nunique() < len(column)
        }


def read_list(file: TableFile | None, data: Data, headers: Collection[str]) -> CandidateList | None:
    if file is None:
        return None
    raw = read_table(file, TableFormat(encoding=data.encoding, decimal=data.decimal), headers)
    spare = [name for name in raw.frame if name not in headers]
    # With inputs 't' and 'T', one must not stand in for the other.
    found = {match_column(name, spare): name for name in headers if name not in raw.frame}
    units = {found.get(name, name): unit for name, unit in raw.units.items()}
    return CandidateList(replace(raw, frame=raw.frame.rename(columns=found), units=units))
