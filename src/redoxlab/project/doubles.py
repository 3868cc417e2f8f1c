"""Finds the rows that stand in two of a study's files, so that each counts once."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from redoxlab.analysis.row_changes import Rows, paired
from redoxlab.project.open_table import OpenTable, if_possible
from redoxlab.tables.cells.numbers import holds_numbers


def doubles_of(reading: OpenTable, old: Rows, new: Rows, known: Collection[str]) -> dict[int, int]:
    """Returns for rows of `new` the row of `old` that has their conditions and no other result.

    `known` names the conditions that the study has while each row counts once.
    """
    rows = reading.rows
    # Files with rows in common get their names as a label, which must not tell those apart.
    conditions = [
        name
        for name in rows.cells.columns.intersection(reading.conditions)
        if name in known or holds_numbers(rows.cells[name])
    ]
    pairs = {
        row: twin
        for row, twin in paired(old, new, conditions, ["place"]).items()
        if old.cells.loc[twin, conditions].equals(new.cells.loc[row, conditions])
    }
    doubles = {row: twin for row, twin in pairs.items() if is_within(old, twin, new, row)}
    table = if_possible(lambda: reading.cleaned)
    if table and (axis := table.runs.axis) in conditions:
        # Every curve starts alike, so a curve is a double only if no sample differs.
        curve = curves_of(new, conditions, axis)
        repeated = set(curve[[row for row in pairs if row not in doubles]])
        doubles = {row: twin for row, twin in doubles.items() if curve[row] not in repeated}
    return doubles


def left_out_for(name: str, today: OpenTable, whole: OpenTable) -> list[str]:
    """Returns the addresses that are left out of other files because this file has their rows.

    `whole` is today's table with nothing left out.
    """
    if today.unreadable or today.recordings or whole.unreadable:
        return []
    rows = whole.rows
    is_used = rows.places["name"].isin(today.rows.places["name"])
    is_of_the_file = rows.places["file"] == name
    hidden, used = rows.where(~is_used & ~is_of_the_file), rows.where(is_used & is_of_the_file)
    doubles = doubles_of(whole, hidden, used, today.conditions)
    return addresses_of(rows.places, list(doubles.values()))


def is_within(rows: Rows, row: int, others: Rows, other: int) -> bool:
    """Tells whether the other row has every result that this one has."""
    results, theirs = rows.cells.loc[row, rows.results], others.cells.loc[other, rows.results]
    return bool(((results == theirs) | (results == "")).all())


def curves_of(rows: Rows, conditions: list[str], axis: str | None) -> pd.Series:
    """Numbers the rows that differ only along the axis. With no axis, each is alone."""
    steady = [name for name in rows.cells if name in conditions and name != axis]
    if axis is None:
        return pd.Series(np.arange(len(rows.cells)), rows.cells.index)
    return rows.cells[steady].assign(**{"\n": ""}).groupby([*steady, "\n"]).ngroup()


def addresses_of(places: pd.DataFrame, rows: list[int]) -> list[str]:
    """Returns a sheet's whole row where all its readings are meant, and otherwise their cells."""
    is_meant = pd.Series(places.index.isin(rows), places.index)
    is_whole = is_meant.groupby([places[n] for n in ("file", "sheet", "row")]).transform("all")
    chosen = places.assign(letters=places["letters"].mask(is_whole, ""))[is_meant]
    cells = chosen[["file", "sheet", "letters", "row"]].to_numpy()
    return list(dict.fromkeys("!".join(filter(None, [f, s, f"{c}{r}"])) for f, s, c, r in cells))
