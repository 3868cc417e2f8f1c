"""Puts the rectangles of several blocks, sheets and files under one another."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from redoxlab.chemistry.units import BRACKETED_END, converts
from redoxlab.findings import Finding, quoted
from redoxlab.schema.groups import numbered
from redoxlab.schema.headers import read_header
from redoxlab.schema.names import header_key, match_column
from redoxlab.tables.cells.numbers import NumberReader, cell_text, holds_numbers, possible_values
from redoxlab.tables.files.grids import Cell
from redoxlab.tables.reshaping.part import PART, PLACE, Part, axis_among

_ONE_OF_A_KIND = ("current", "current_density", "pH", "load", "spacing", "speed")


def under_one_header(
    parts: Sequence[Part], declared: Mapping[str, str], targets: Collection[str]
) -> dict[str, str]:
    """Gives the parts one spelling of each column, and returns the units that headers do not give.

    A number in another unit takes that unit along, and each file has its own decimal mark.
    """
    known, stated = dict[str, str | None](), dict[str, str]()
    are_several = len({id(part.sheet.file) for part in parts}) > 1
    # The first part that spells a target as the study does has its way.
    for part in sorted(
        parts, key=lambda p: not any(match_column(n, p.frame.columns) for n in targets)
    ):
        frame = _with_points(part.frame) if are_several else part.frame
        for header in frame.columns.drop(PLACE):
            beneath = declared.get(header) or part.units.get(header)
            unit = read_header(header, beneath).unit
            spare = {n: known[n] for n in known if n not in frame and n not in part.spelt.values()}
            name = part.spelt[header] = (
                header if header in known else _the_same(header, unit, spare)
            )
            if name not in known:
                known[name] = unit
                stated |= {name: beneath} if beneath else {}
            elif unit and known[name] and unit != known[name]:
                frame[header] = [_in_unit(cell, unit) for cell in frame[header]]
        part.frame = frame.rename(columns=part.spelt)
    return stated


def _the_same(name: str, unit: str | None, others: Mapping[str, str | None]) -> str:
    """Returns the one header that names the same in another wording or unit, or else this one."""
    stem, header = header_key(BRACKETED_END.sub("", name)), read_header(name, unit)

    def is_the_same(other: str) -> bool:
        other_header = read_header(other, others[other])
        if header_key(BRACKETED_END.sub("", other)) == stem:
            return converts(unit, other_header.unit or "")
        # An unknown word tells one dose or time from another, but a cell has only one current.
        is_of_one_thing = (
            header.substance == other_header.substance or header.quantity in _ONE_OF_A_KIND
        )
        return (
            header.is_the_same_as(other_header)
            and is_of_one_thing
            and bool(unit) == bool(other_header.unit)
        )

    alike = list(filter(is_the_same, others))
    return match_column(name, others) or (alike[0] if len(alike) == 1 else name)


def _in_unit(cell: Cell, unit: str) -> Cell:
    is_bare = possible_values(cell_text(cell)) and not str(cell)[-1:].isalpha()
    return f"{cell_text(cell)} {unit}" if is_bare else cell


def _with_points(frame: pd.DataFrame) -> pd.DataFrame:
    def with_a_point(cell: Cell) -> Cell:
        is_plain = isinstance(cell, str) and not cell.strip("0123456789.,+-eE")
        return possible_values(str(cell))[-1] if is_plain and possible_values(str(cell)) else cell

    cells = frame.drop(columns=PLACE)
    if NumberReader(cells, None, "data").usual != "comma":
        return frame
    numeric = [name for name in cells if holds_numbers(cells[name])]
    return frame.assign(**{name: frame[name].map(with_a_point).astype(object) for name in numeric})


def stacked(parts: Sequence[Part], results: Collection[str]) -> pd.DataFrame:
    """Returns the parts under one another, with each file's other quantities beside its first.

    Such a quantity adds rows of its own only if it is among the `results`.
    """
    by_quantity = defaultdict(list)
    leads = {id(part.sheet.file): part.holds for part in parts[::-1]}
    for number, part in enumerate(parts):
        is_a_lead = part.holds == leads[id(part.sheet.file)]
        by_quantity[None if is_a_lead else part.holds].append(part.frame.assign(**{PART: number}))
    table = _joined(by_quantity.pop(None))
    for holds, frames in by_quantity.items():
        other = _joined(frames)
        shared = other.columns.intersection(table.columns).drop([holds, *PLACE], errors="ignore")
        keys, other_keys = (_keys(frame[shared]) for frame in (table, other))
        found = other[holds].set_axis(other_keys).reindex(keys).set_axis(table.index)
        table[holds] = found.where(found.notna(), table.get(holds, "")).astype(object)
        if holds in results:
            table = _joined([table, other[~other_keys.isin(keys)]])
    return table


def _keys(conditions: pd.DataFrame) -> pd.Index:
    """Returns for each row its conditions, and how many rows before it have the same."""
    texts = pd.Series(["\n".join(map(cell_text, row)) for row in conditions.to_numpy()])
    return pd.MultiIndex.from_arrays([texts, texts.groupby(texts).cumcount()])


def _joined(frames: list[pd.DataFrame]) -> pd.DataFrame:
    if len(frames) == 1:
        return frames[0]
    return pd.concat(frames, ignore_index=True).astype(object).fillna("")


def without_copies(
    table: pd.DataFrame, parts: Sequence[Part], result: str
) -> tuple[pd.DataFrame, list[Finding]]:
    """Counts once a run that stands in several places of one file, as a baseline often does.

    What only one of those places says of it also holds for the rest of the other's readings.
    """
    files = [id(parts[number].sheet.file) for number in table[PART].unique()]
    if len(set(files)) == len(files):
        return table, []
    conditions = list(
        table.columns.drop([result, axis_among(table.columns), *PLACE], errors="ignore")
    )
    texts = table[conditions].map(cell_text)
    runs = [rows for _, rows in table.groupby(numbered(table[PART], texts), sort=False)]
    by_readings = defaultdict(list)
    for rows in runs:
        readings = tuple(map(cell_text, rows[result]))
        if any(reading.strip("0.") for reading in readings):
            by_readings[id(parts[rows[PART].iloc[0]].sheet.file), readings].append(rows)
    table, dropped = table.copy(), list[int]()
    for original, *others in by_readings.values():
        first = original.index[0]
        copies = [
            r
            for r in others
            if r[PART].iloc[0] != table.at[first, PART] and _agree(texts.loc[[first, r.index[0]]])
        ]
        dropped += [row for rows in copies for row in rows.index]
        twins = table.loc[[first, *(rows.index[0] for rows in copies)]]
        known = twins[conditions].replace("", None).bfill().iloc[0].dropna() if copies else {}
        for number in twins[PART] if copies else []:
            for name in (name for name in dict(known) if name not in parts[number].frame):
                table.loc[table[PART] == number, name] = known[name]
    places = quoted(
        parts[n].sheet.grid.sheet or parts[n].table.cells for n in table.loc[dropped, PART]
    )
    message = f"{len(dropped)} readings in {places} repeat earlier ones exactly, and count once."
    return table.drop(dropped), [Finding("copied_run", message)] * bool(dropped)


def _agree(rows: pd.DataFrame) -> bool:
    return bool((rows.replace("", None).nunique() <= 1).all())
