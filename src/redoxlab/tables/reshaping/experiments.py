"""Finds what the layout shows of which readings belong together: the runs, and their sources."""

from collections.abc import Collection, Sequence

import pandas as pd

from redoxlab.schema.columns import Role
from redoxlab.schema.groups import numbered
from redoxlab.schema.headers import read_header
from redoxlab.schema.names import match_column
from redoxlab.schema.runs import share_on_curves
from redoxlab.study import Columns
from redoxlab.tables.cells.numbers import cell_text, holds_numbers, rough_number
from redoxlab.tables.cleaning.bookkeeping import fill_down
from redoxlab.tables.layout.added_columns import is_a_batch
from redoxlab.tables.layout.sheets import without_ending
from redoxlab.tables.reshaping.conditions import CONDITION, REPLICATE, RUN, SOURCE
from redoxlab.tables.reshaping.part import (
    COLUMN,
    HEADER,
    PART,
    PLACE,
    ROW,
    Part,
    axis_among,
    is_a_replicate,
)

Labels = dict[Part, pd.Series | None]


def with_runs(
    table: pd.DataFrame, parts: Sequence[Part], results: Collection[str], named: Columns
) -> tuple[pd.DataFrame, dict[str, Role]]:
    """Returns the table with the runs and the sources that its layout shows, and their roles."""
    rows_of = {parts[rows[PART].iloc[0]]: rows for _, rows in table.groupby(PART, sort=False)}
    labels = {part: _run_labels(part, rows, results) for part, rows in rows_of.items()}
    first = next(iter(rows_of))
    users = [p for p in rows_of if p.sheet is first.sheet or not is_a_batch(p.frame, results)]
    given = [name for part in users for name in [*part.given, *[REPLICATE] * bool(part.holds)]]
    roles: dict[str, Role] = {n: "unused" for n in given if n in table and is_a_replicate(n)}
    counts = [0 if (found := labels[part]) is None else found.nunique() for part in users]
    if (all(counts) and sum(counts) > 1) or (named.run == RUN and RUN not in table):
        name = _run_column(rows_of[first], labels[first])
        table, roles[name] = _with_labels(table, name, _distinct(rows_of, labels, name)), "run"
        aside = [
            *PLACE,
            *roles,
            *(part.holds for part in parts),
            *results,
            axis_among(table.columns),
        ]
        varied = [n for n in table if n not in aside and table[n].nunique() > 1]
        if all(read_header(n).says("date") for n in varied) and len(users) == len(rows_of):
            table.insert(1, CONDITION, table[name])  # its name is all that is known of a run
    are_told_apart = len({tuple(part.table.all.items()) for part in users}) > 1 or {*counts} == {1}
    is_asked_for = named.source == SOURCE and SOURCE not in table
    if len({part.sheet for part in users}) > 1 and (is_asked_for or not are_told_apart):
        table, name = _with_sources(table, parts, named)
        roles[name] = "source"
    return table, roles


def _run_labels(part: Part, rows: pd.DataFrame, results: Collection[str]) -> pd.Series | None:
    """Returns a number for each run that is a row of the sheet, or a name for each curve."""
    beside = list(
        part.frame.columns.drop([*PLACE, *part.given, part.holds, *results], errors="ignore")
    )
    sampled, along = axis_among(part.above), axis_among(beside)
    # What is noted under a column, such as its voltage, may differ between replicates.
    beneath = [names for row, names in part.table.above.items() if row > rows[ROW].max() + 1]
    noted = [part.spelt[name] for names in beneath for name in names]
    telling = [n for n in part.given if n not in (sampled, *noted) and not is_a_replicate(n)]
    if (
        along
        and not sampled
        and _is_one_curve(rows.loc[rows[COLUMN] == rows[COLUMN].min(), beside], along)
    ):
        varied = [name for name in telling if name in part.above or not part.sheet.place]
        if len(part.above) == 1 and varied:
            return rows[HEADER].groupby(numbered(rows[varied])).transform("first")
        names = [", ".join(map(cell_text, row)) for row in rows[varied].to_numpy()]
        return pd.Series([name or without_ending(part.sheet.place) for name in names], rows.index)
    steady = [
        n
        for n in beside
        if n != along and not read_header(n).says("final", "remaining", "number", "notes")
    ]
    has_curves = along and share_on_curves(numbered(rows[steady].assign(_=0)), rows[along]) > 0.5
    has_replicates = any(map(is_a_replicate, part.above)) and not has_curves
    if sampled or has_replicates or is_a_batch(part.frame, results):
        return numbered(rows[[ROW, *telling]]) + 1.0
    return None


def _is_one_curve(rows: pd.DataFrame, axis: str) -> bool:
    """Tells whether the axis goes one way, and no label or setting moves with it."""
    replicates = [name for name in rows if is_a_replicate(name)]
    positions = rows[axis].map(rough_number).astype(float).dropna()
    steps = positions.groupby(numbered(rows[replicates].assign(_=0))).diff().dropna()
    if not (len(steps) and ((steps > 0).all() or (steps < 0).all())):
        return False
    drives = ("current", "current_density") if read_header(axis).quantity == "duration" else ()
    for name, cells in rows.drop(columns=[axis, *replicates]).items():
        header = read_header(str(name))
        is_a_label = not holds_numbers(cells) and not header.says("notes", "date", "counter")
        is_set = header.says("initial", "dose", "run") or header.quantity in ("dose", *drives)
        if (is_a_label or is_set) and cells[cells != ""].nunique() > 1:
            return False
    return True


def _run_column(rows: pd.DataFrame, labels: pd.Series | None) -> str:
    """Returns the user's own column if it tells the runs apart, alone or with the replicate."""
    replicates = [name for name in rows if is_a_replicate(name)]
    for concepts in (["run"], ["number", "counter"]):
        for name in (n for n in rows if read_header(n).says_only(*concepts) and rows[n].any()):
            typed = numbered(rows[replicates].assign(_=fill_down(rows[name])))
            if labels is not None and (labels.groupby(typed).nunique() == 1).all():
                return name
    return f"{RUN} number" if RUN in rows and rows[RUN].any() else RUN


def _distinct(rows_of: dict[Part, pd.DataFrame], found: Labels, name: str) -> pd.Series:
    """Returns the label of each reading's run: the user's, if any. No two parts share one."""
    pieces, taken = [], set[str]()
    for part, rows in rows_of.items():
        is_alone = sum(other.sheet is part.sheet for other in rows_of) == 1
        place = (
            without_ending(part.sheet.place) if is_alone else part.sheet.address(part.table.cells)
        )
        if name in rows and rows[name].any():
            labels = rows[name].mask(rows[name] == "").ffill().fillna("")
        elif (labels := found[part]) is None:
            labels = pd.Series(place, rows.index)
        elif pd.api.types.is_float_dtype(labels):
            labels = labels + len(taken)
        if labels.map(cell_text).isin(taken).any():
            labels = labels.map(cell_text) + f" of {place}"
        pieces.append(labels.astype(object))
        taken.update(labels.map(cell_text))
    return pd.concat(pieces)


def _with_labels(table: pd.DataFrame, name: str, labels: pd.Series) -> pd.DataFrame:
    return table.assign(**{name: labels})[list(table) if name in table else [name, *table]]


def _with_sources(
    table: pd.DataFrame, parts: Sequence[Part], named: Columns
) -> tuple[pd.DataFrame, str]:
    """Returns the table with its sheet as the source of each row that has none, and that column."""
    headers = map(read_header, table.columns)
    headed = (h.name for h in headers if h.says("source") and h.says_only("source", "reference"))
    name = (named.source and match_column(named.source, table.columns)) or next(headed, SOURCE)
    places = table[PART].map(lambda n: without_ending(parts[n].sheet.place)).astype(object)
    if name in table:  # a blank continues the source above, but not into another sheet
        places = table[name].mask(~places.duplicated() & (table[name] == ""), places)
    return _with_labels(table, name, places), name
