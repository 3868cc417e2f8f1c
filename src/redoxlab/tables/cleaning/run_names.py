"""What to call each run, so that a reader finds it in the spreadsheet."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import pandas as pd

from redoxlab.schema.columns import BLANK
from redoxlab.schema.groups import typical_values
from redoxlab.tables.cells.labels import label_texts
from redoxlab.tables.cleaning.bookkeeping import fill_down
from redoxlab.tables.cleaning.clean_table import CleanTable

_FEW_CONDITIONS = 2


@dataclass(frozen=True)
class NamedRun:
    name: str  # its label in the run column, or its number in the table's order
    rows: tuple[int, ...]
    conditions: dict[str, object]  # the usual value of every input but the axis
    telling: dict[str, object]  # the few of them that say most about it


def name_runs(table: CleanTable) -> dict[int, NamedRun]:
    """By the numbers in `table.runs`."""
    runs, inputs = table.runs, table.inputs
    steady = inputs.drop(columns=[runs.axis] if runs.curves else [])
    typical = typical_values(steady, runs.number).to_dict("index")
    telling = list(steady)
    if len(telling) > _FEW_CONDITIONS:
        usual = pd.DataFrame(typical).T.nunique().sort_values(ascending=False, kind="stable")
        telling = table.schema.measuring("pollutant")[:1] or list(usual.index[:_FEW_CONDITIONS])
    run = table.schema.first("run")
    labels = fill_down(table.cells[run]) if run else None
    if labels is not None and table.source is not None:
        labels = labels[table.source.index]
        if labels.nunique() < runs.number.nunique():  # each paper counts its runs from 1
            labels = labels + " of " + table.source
    named = {}
    for position, (number, own) in enumerate(runs.number.groupby(runs.number, sort=False), 1):
        conditions, first = typical.get(number, {}), own.index[0]
        named[number] = NamedRun(
            str(position) if labels is None else labels[first],
            tuple(map(int, own.index)),
            conditions,
            {name: conditions[name] for name in telling if pd.notna(conditions[name])},
        )
    return named


def new_run_labels(table: CleanTable, column: str) -> Iterator[int | str]:
    used = set(label_texts(table.cells[column])) - {BLANK}
    if all(label.isdecimal() for label in used):
        return count(1 + max(map(int, used)))
    return (label for number in count(1) if (label := f"New {number}") not in used)
