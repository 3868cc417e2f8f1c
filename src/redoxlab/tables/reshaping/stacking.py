"""One long table from the rectangles of several blocks, sheets and files."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from redoxlab.chemistry.units import BRACKETED_END, converts
from redoxlab.findings import Finding, about_columns, quoted
from redoxlab.schema.groups import numbered
from redoxlab.schema.headers import read_header
from redoxlab.schema.inference.bookkeeping import UNNAMED
from redoxlab.schema.names import header_key, match_column
from redoxlab.tables.cells.numbers import NumberReader, cell_text, holds_numbers, possible_values
from redoxlab.tables.files.grids import Cell
from redoxlab.tables.layout.added_columns import added_earlier
from redoxlab.tables.reshaping.carrying_out import PLACE, Part

PART = "\n4"  # the position of a row's rectangle
OURS = [*PLACE, PART]


def under_one_header(
    parts: Sequence[Part], declared: Mapping[str, str], targets: Collection[str]
) -> dict[str, str]:
    """Gives the parts the first one's spelling of each column, and returns the columns' units.

    A number in another unit takes that unit along, and each file has its own decimal mark.
    """
    known: dict[str, str | None] = {}
    units: dict[str, str] = {}
    # The spelling of a target counts, wherever it stands.
    parts = sorted(
        parts, key=lambda part: not any(match_column(n, part.frame.columns) for n in targets)
    )
    for part in parts:
        frame, spelt = part.frame, dict[str, str]()
        if (
            part.sheet.file is not parts[0].sheet.file
            or parts[-1].sheet.file is not part.sheet.file
        ):
            frame = _with_points(frame)
        for header in frame.columns.drop(PLACE):
            beneath = declared.get(header) or part.units.get(header)
            unit = read_header(header, beneath).unit
            spare = [n for n in known if n not in frame and n not in spelt.values()]
            same = header if header in known else match_column(header, spare)
            same = same or _the_same(header, unit, {n: known[n] for n in spare})
            if same and unit and known[same] and unit != known[same]:
                frame[header] = [_in_unit(cell, unit) for cell in frame[header]]
            spelt[header] = same or header
            if spelt[header] not in known:
                known[header], units = unit, units | ({header: beneath} if beneath else {})
        part.frame = frame.rename(columns=spelt)
        part.spelt = spelt
    return units


def _the_same(header: str, unit: str | None, others: Mapping[str, str | None]) -> str | None:
    """Returns the one other header that names the same thing, in any wording or unit."""
    stem, own = header_key(BRACKETED_END.sub("", header)), read_header(header, unit)
    alike = [
        name
        for name, other in others.items()
        if (header_key(BRACKETED_END.sub("", name)) == stem and converts(unit, other or ""))
        or (
            own.is_the_same_as(read_header(name, other))
            and (unit is None) == (other is None)
            and own.substance - _vague(own)
            == read_header(name).substance - _vague(read_header(name))
        )
    ]
    return alike[0] if len(alike) == 1 else None


def _vague(header):
    return (
        set()
        if header.quantity in ("dose", "concentration", "removal", "duration", "area", "volume")
        else header.substance
    )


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
    """Returns the parts under one another, with other quantities beside the first.

    Such a quantity adds rows of its own only if it is among the `results`.
    """
    by_quantity: dict[str | None, list[pd.DataFrame]] = {}
    leads = {part.sheet.file.name: part.holds for part in parts[::-1]}
    for number, part in enumerate(parts):
        is_a_lead = part.holds in (None, leads[part.sheet.file.name])
        frames = by_quantity.setdefault(None if is_a_lead else part.holds, [])
        frames.append(part.frame.assign(**{PART: number}))
    table = _joined(by_quantity.pop(None))
    for holds, frames in by_quantity.items():
        other = _joined(frames)
        keys = [n for n in other if n in table and n not in (holds, *OURS)]
        sides = [
            own.assign(_key=own[keys].map(cell_text).agg("\n".join, axis=1) if keys else "")
            for own in (table, other)
        ]
        sides = [own.assign(_count=own.groupby("_key").cumcount()) for own in sides]
        places = [pd.MultiIndex.from_frame(own[["_key", "_count"]]) for own in sides]
        found = other[holds].set_axis(places[1]).reindex(places[0]).set_axis(table.index)
        table[holds] = found.where(found.notna(), table.get(holds, "")).astype(object)
        if holds in results:
            table = _joined([table, other[~places[1].isin(places[0])]])
    return table


def _joined(frames: list[pd.DataFrame]) -> pd.DataFrame:
    return (
        frames[0]
        if len(frames) == 1
        else pd.concat(frames, ignore_index=True).astype(object).fillna("")
    )


def without_copies(
    table: pd.DataFrame, parts: Sequence[Part], result: str, axis: str | None
) -> tuple[pd.DataFrame, list[Finding]]:
    """Counts once a run that stands in several places of one file, as a baseline often does.

    What only one of those places says of it also holds for the rest of the other's readings.
    """
    conditions = [n for n in table if n not in (result, axis, *OURS)]
    texts = table[[*conditions, result]].map(cell_text)
    run = numbered(table[PART], texts[conditions]) if conditions else table[PART]
    originals, dropped = dict[tuple[str, tuple[str, ...]], list[int]](), list[int]()
    twins = defaultdict(list)  # by the first row of a run, that of each copy
    for _, rows in texts.groupby(run, sort=False):
        first, readings = rows.index[0], tuple(rows[result])
        earlier = originals.setdefault((parts[table.at[first, PART]].sheet.file.name, readings), [])
        for row in earlier if any(reading.strip("0.") for reading in readings) else []:
            old, new = texts.loc[row, conditions], texts.loc[first, conditions]
            is_alike = ((old == new) | (old == "") | (new == "")).all()
            if is_alike and table.at[row, PART] != table.at[first, PART]:
                twins[row].append(first)
                dropped += list(rows.index)
                break
        else:
            earlier.append(first)
    table = table.copy()
    for rows in ([row, *copies] for row, copies in twins.items()):
        known = table.loc[rows, conditions].replace("", None).bfill().iloc[0].dropna()
        for number in table.loc[rows, PART]:
            lacking = [name for name in known.index if name not in parts[number].frame]
            table.loc[table[PART] == number, lacking] = known[lacking].to_numpy()
    places = quoted(
        parts[n].sheet.grid.sheet or parts[n].table.cells for n in table.loc[dropped, PART]
    )
    message = (
        f"{len(dropped)} readings in {places} repeat earlier ones digit for digit, and count once."
    )
    return table.drop(dropped), [Finding("copied_run", message)] * bool(dropped)


def lacking_columns(
    table: pd.DataFrame, parts: Sequence[Part], optional: Collection[str]
) -> list[Finding]:
    """Returns a finding for each column that some sheets, files or blocks do not have."""
    ours = added_earlier(table, optional)
    findings = []
    for name in table.columns.drop([*OURS, *ours, *optional], errors="ignore"):
        is_blank = (table[name] == "").groupby(table[PART]).all()
        without = [parts[n] for n in is_blank.index[is_blank] if name not in parts[n].frame]
        if without and table[name].replace("", None).nunique() > 1 and not name.startswith(UNNAMED):
            places = list(dict.fromkeys(part.sheet.place or part.table.cells for part in without))
            message = (
                f"{quoted(places)} {'have' if places[1:] else 'has'} no column '{name}', so it is "
                "blank there. If it goes by another header, make the two alike."
            )
            findings.append(about_columns("column_lacking", message, name))
    return findings
