"""Holds the nodes that read the user's files and clean their table."""

import pandas as pd

from redoxlab.chemistry.units import with_unit
from redoxlab.errors import NoModel
from redoxlab.schema.columns import Schema
from redoxlab.study import Study
from redoxlab.tables.cells.numbers import cell_text
from redoxlab.tables.cleaning.candidates import read_list
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.steps import clean_table
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.instruments.recordings import read_recordings
from redoxlab.tables.layout.raw_table import RawTable
from redoxlab.tables.reshaping.reading import read_long_table


def read_table(files: list[TableFile], study: Study) -> RawTable:
    if recordings := read_recordings(files, study):
        raise NoModel(
            f"{recordings.name} holds an instrument's readings, and no experiments to model."
        )
    return read_long_table(files, study)


def long_table(raw: RawTable) -> pd.DataFrame:
    """Returns the table as it was read, and where each row came from. It can be read again."""
    cells = raw.frame.map(cell_text).rename(columns=lambda n: with_unit(n, raw.units.get(n)))
    places = raw.reshaping.origins.frame(cells.index)
    return pd.concat(
        [cells.drop(columns=places.columns, errors="ignore"), places], axis=1
    ).reset_index(drop=True)


def clean(raw: RawTable, candidates: TableFile | None, study: Study) -> tuple[CleanTable, Schema]:
    """Returns the clean table and its schema.

    It takes the whole study, since nearly every section can say what a column is.
    """
    table = clean_table(raw, study, read_list(candidates, study.data, list(raw.frame)))
    return table, table.schema
