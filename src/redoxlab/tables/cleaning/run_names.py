"""Names each run, so that a reader finds it in the spreadsheet."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import pandas as pd

from redoxlab.schema.columns import BLANK
from redoxlab.schema.groups import typical_values
from redoxlab.tables.cells.labels import label_texts
from redoxlab.tables.cleaning.bookkeeping import fill_down
from redoxlab.tables.cleaning.clean_table import CleanTable

_FEW_CONDITIONS = 4


@dataclass(frozen=True)
class NamedRun:
    """Holds the name of one run, and where its rows stand."""

    name: str  # its label in the run column, or its number in the table's order
    rows: tuple[int, ...]
    place: str  # those rows, as the user's own sheets have them
    conditions: dict[str, object]  # the usual value of every input but the axis
    telling: dict[str, object]  # those that set it apart from the other runs


def name_runs(table: CleanTable) -> dict[int, NamedRun]:
    """Returns the name, rows and conditions of each run, by its number in `table.runs`."""
    runs, inputs = table.runs, table.inputs
    steady = inputs.drop(columns=[runs.axis] if runs.curves else [])
    typical = typical_values(steady, runs.number).to_dict("index")
    if runs.day:  # a reactor is known by what never changed in it
        steady = steady.loc[:, (steady.groupby(runs.number).nunique() <= 1).all()]
    observed = table.schema.named("observed", "property")
    telling = _telling_columns(
        pd.DataFrame(typical).T.reindex(columns=steady.columns.drop(observed, errors="ignore")),
        table.schema.measuring("pollutant")[:1],
    )
    run = table.schema.first("run")
    labels = fill_down(table.cells[run]) if run else None
    if labels is not None and table.source is not None:
        labels = labels[table.source.index]
        if labels.nunique() < runs.number.nunique():  # each paper counts its runs from 1
            labels = labels + " of " + table.source
    named = {}
    for position, (number, rows) in enumerate(runs.number.groupby(runs.number, sort=False), 1):
        conditions, first = typical.get(number, {}), rows.index[0]
        named[number] = NamedRun(
            str(position) if labels is None else labels[first],
            tuple(map(int, rows.index)),
            table.origins.text(rows.index),
            conditions,
            {n: conditions[n] for n in telling.get(number, []) if pd.notna(conditions[n])},
        )
    return named


def _telling_columns(runs: pd.DataFrame, subject: list[str]) -> dict[int, list[str]]:
    """Returns for each run the columns that name it.

    They are its pollutant, and what tells it from that pollutant's other runs.
    """
    subject, telling = [name for name in subject if name in runs], {}
    codes = runs.apply(lambda column: pd.factorize(column)[0]) if runs.size else runs
    for _, alike in codes.groupby(subject) if subject else [(None, codes)]:
        varied = [name for name in alike if alike[name].nunique() > 1]
        names = varied if len(varied) <= _FEW_CONDITIONS else _enough_to_tell(alike[varied])
        is_unusual = alike[names] != alike[names].mode().iloc[0] if names else alike[[]]
        for number, unusual in zip(alike.index, is_unusual.to_numpy(), strict=True):
            differing = [name for name, differs in zip(names, unusual, strict=True) if differs]
            is_short = len(names) <= _FEW_CONDITIONS
            telling[number] = subject + (
                names if is_short else differing or names[:_FEW_CONDITIONS]
            )
    return telling


def _enough_to_tell(codes: pd.DataFrame) -> list[str]:
    """Picks the columns that split the runs most, one after another, until no two look alike."""
    chosen, group, distinct = list[str](), pd.Series(0, codes.index), len(codes.drop_duplicates())
    while group.nunique() < distinct or len(chosen) < 2:
        splits = {n: group * (len(codes) + 2) + codes[n] for n in codes if n not in chosen}
        chosen.append(best := max(splits, key=lambda name: splits[name].nunique()))
        group = pd.Series(pd.factorize(splits[best])[0], codes.index)
    return [name for name in codes if name in chosen]


def new_run_labels(table: CleanTable, column: str) -> Iterator[int | str]:
    used = set(label_texts(table.cells[column])) - {BLANK}
    if all(label.isdecimal() for label in used):
        return count(1 + max(map(int, used)))
    return (label for number in count(1) if (label := f"New {number}") not in used)


def reactors_for(table: CleanTable, column: str, settings: pd.DataFrame) -> list[int | str]:
    """Returns for each row a running reactor that is built as it needs, or else a new one."""
    reactor, new = fill_down(table.cells[column])[table.inputs.index], new_run_labels(table, column)
    parts = table.inputs[[*table.labels, *table.schema.named("rig")]].groupby(reactor, sort=False)
    builds = parts.first().loc[:, (parts.nunique() <= 1).all()]
    turns, names = Counter[str](), list[int | str]()
    for _, row in settings.iterrows():
        fitting = builds.index[(builds == row[builds.columns]).all(axis=1)]
        names.append(min(fitting, key=turns.__getitem__) if len(fitting) else next(new))
        turns[str(names[-1])] += 1
    return names


def without_reactor_numbers(labels: pd.Series) -> pd.Series:
    """Turns "R1 Carbon cloth" and "R2 Carbon cloth" into two of one kind, if all are named so."""
    parts = labels.astype(str).str.extract(r"^[^\W\d]+ ?(\d+)[ :,_-]+(.+)$")
    is_numbered = parts[0].notna().all() and parts[0].nunique() == labels.nunique()
    return parts[1] if is_numbered and 1 < parts[1].nunique() < labels.nunique() else labels
