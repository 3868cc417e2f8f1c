"""Compares two long tables: which rows are new, which are gone, and which cells changed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Self

import pandas as pd

from redoxlab.study import Study
from redoxlab.tables.cells.numbers import NumberReader, holds_numbers, possible_values
from redoxlab.tables.cleaning.steps import declared_for
from redoxlab.tables.cleaning.targets import result_columns
from redoxlab.tables.layout.added_columns import added_earlier
from redoxlab.tables.layout.origins import Origin, Origins
from redoxlab.tables.layout.raw_table import RawTable
from redoxlab.tables.reshaping.conditions import RUN, SOURCE


@dataclass(frozen=True)
class Rows:
    """Holds the user's own cells of a long table, as texts in which 1,50 equals 1.5."""

    cells: pd.DataFrame
    places: pd.DataFrame
    results: list[str]

    @classmethod
    def of(cls, raw: RawTable, study: Study, files: Sequence[str]) -> Self:
        frame, shape = raw.frame, raw.reshaping
        targets = declared_for(raw, study).targets
        results = [n for n in result_columns(frame, targets) if n not in shape.worked_out]
        made_up = [n for n in shape.roles if n.startswith((RUN, SOURCE))]
        ours = [*added_earlier(frame, targets), *shape.worked_out, *made_up]
        cells = frame.drop(columns=ours, errors="ignore")
        cells = comparable(cells, study.data.decimal)
        return cls(cells, places_of(shape.origins, frame.index, files), results or list(cells))

    @cached_property
    def is_measured(self) -> pd.Series:
        return (self.cells[self.results] != "").any(axis=1)

    @property
    def filled(self) -> list[str]:
        """Returns the columns that hold anything."""
        return [name for name in self.cells if (self.cells[name] != "").any()]

    def repeated_files(self) -> dict[str, str]:
        """Returns for each file whose readings mostly stand in a larger one, that larger file."""
        cells, files = self.cells[self.is_measured], self.places["file"][self.is_measured]
        # A label that is the same throughout each file may be only that file's name.
        names = [
            n
            for n in cells
            if holds_numbers(cells[n]) or cells[n].groupby(files).nunique().max() > 1
        ]
        rows = {
            file: set(part.itertuples(index=False)) for file, part in cells[names].groupby(files)
        }
        by_size = sorted(rows, key=lambda file: len(rows[file]))
        return {
            small: large
            for small, large in combinations(by_size, 2)
            if 2 * len(rows[small] & rows[large]) > len(rows[small])
        }

    def of_files(self, names: Collection[str]) -> Self:
        return self.where(self.places["file"].isin(list(names)))

    def where(self, is_wanted: pd.Series) -> Self:
        return replace(self, cells=self.cells[is_wanted], places=self.places[is_wanted])

    def renamed(self, headers: dict[str, str]) -> Self:
        results = [headers.get(name, name) for name in self.results]
        return replace(self, cells=self.cells.rename(columns=headers), results=results)

    def shown(self, rows: Collection[int]) -> pd.DataFrame:
        """Returns these rows under the names of their places, without their empty columns."""
        cells = self.cells.loc[list(rows)].set_axis(self.places.loc[list(rows), "name"])
        return cells.loc[:, (cells != "").any()]


@dataclass(frozen=True)
class RowChanges:
    """Holds the rows, cells and columns in which a new table differs from the old one."""

    added: pd.DataFrame
    gone: pd.DataFrame
    cells: pd.DataFrame  # where, column, from, to
    columns_added: list[str]
    columns_gone: list[str]
    noun: str  # for a row of the long table, which may be one cell of the user's

    @classmethod
    def between(cls, before: Rows, after: Rows, conditions: Collection[str]) -> Self:
        pairs = paired(before, after, conditions, ["file", "place"])
        shared = before.cells.columns.intersection(after.cells.columns)
        old = before.cells.loc[list(pairs.values()), shared].set_axis(list(pairs))
        new = after.cells.loc[list(pairs), shared]
        differs = (old != new).stack()
        lines = [
            (after.places.at[row, "name"], name, old.at[row, name], new.at[row, name])
            for row, name in differs.index[differs.to_numpy(bool)]
        ]
        return cls(
            after.shown(after.cells.index.difference(list(pairs))),
            before.shown(before.cells.index.difference(list(pairs.values()))),
            pd.DataFrame(lines, columns=["where", "column", "from", "to"]),
            [name for name in after.filled if name not in before.cells],
            [name for name in before.filled if name not in after.cells],
            "reading" if after.places["letters"].any() else "row",
        )

    @property
    def counts(self) -> dict[str, int]:
        """Returns how often each kind of change occurs, and leaves out those that do not."""
        filled_in = int((self.cells["from"] == "").sum())
        counts = {
            f"{self.noun}s added": len(self.added),
            "cells filled in": filled_in,
            "cells changed": len(self.cells) - filled_in,
            f"{self.noun}s gone": len(self.gone),
            "columns added": len(self.columns_added),
            "columns gone": len(self.columns_gone),
        }
        return {kind: count for kind, count in counts.items() if count}


def paired(
    before: Rows, after: Rows, conditions: Collection[str], place: list[str]
) -> dict[int, int]:
    """Returns for rows of `after` the row of `before` that each most likely is.

    A correction may have changed a row's results or its conditions. `place` names the columns of
    `places` that a row which has not moved still has.
    """
    shared = before.cells.columns.intersection(after.cells.columns)
    settings = [name for name in shared if name in conditions]
    results = [name for name in shared if name in before.results]
    where = [f"\n{name}" for name in place]  # no header has a line break
    old, new = (
        rows.cells[shared].join(rows.places[place].set_axis(where, axis=1))
        for rows in (before, after)
    )
    pairs: dict[int, int] = {}

    def unpaired(columns: list[str], among: pd.Series | bool = True) -> dict[int, int]:
        waiting: dict[tuple[str, ...], list[int]] = {}
        is_free = ~old.index.isin(list(pairs.values())) & among
        for row, *key in old.loc[is_free, columns][::-1].itertuples():
            waiting.setdefault(tuple(key), []).append(row)
        rows = new.loc[~new.index.isin(list(pairs)), columns].itertuples()
        return {row: twins.pop() for row, *key in rows if (twins := waiting.get(tuple(key)))}

    every = list(shared)
    for columns in (every + where, every, settings + results, settings + where, settings):
        pairs |= unpaired(columns) if settings else {}
    # A result that several runs share, as at time zero, marks a row only if most others are found.
    is_unique = before.is_measured & ~before.cells.duplicated(before.results, keep=False)
    for among in (is_unique, before.is_measured):
        for columns in (results + where, results):
            pairs |= unpaired(columns, among) if results else {}
        if 2 * is_unique.loc[list(pairs.values())].sum() <= is_unique.sum():
            break
    # A planned run may have been made a little off its plan.
    for row, twin in unpaired(where, ~before.is_measured).items():
        if (old.loc[twin, settings] != new.loc[row, settings]).sum() <= len(settings) / 2:
            pairs[row] = twin
    return pairs


def places_of(origins: Origins, rows: pd.Index, files: Sequence[str]) -> pd.DataFrame:
    """Returns each row's `file`, and its `place` there, which no other file changes."""

    def place(row: int) -> tuple[str, str, str, int, str, str]:
        origin = origins.rows.get(row, Origin("", row))
        named = (n for n in files if origin.sheet == n or origin.sheet.startswith(f"{n}, "))
        file = next(named, files[0])
        sheet, cell = origin.sheet.removeprefix(file).removeprefix(", "), origin.letters
        name = ", ".join(filter(None, [file, sheet, f"{cell or 'row '}{origin.row}"]))
        return file, f"{sheet}!{cell}{origin.row}", sheet, origin.row, cell, name

    columns = ["file", "place", "sheet", "row", "letters", "name"]
    return pd.DataFrame(map(place, rows), rows, columns)


def comparable(cells: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
    """Returns the cells as texts, with each number written in one way."""
    mark = decimal or NumberReader(cells, None, "data").usual

    def text_of(cell: str | float) -> str:
        if not isinstance(cell, str):
            return f"{cell:.10g}"
        values = [] if cell.strip("0123456789.,+-eE") else possible_values(cell)
        has_a_comma = mark == "comma" if mark else "," in cell
        return f"{values[-1 if has_a_comma else 0]:.10g}" if values else cell

    return cells.map(text_of)
