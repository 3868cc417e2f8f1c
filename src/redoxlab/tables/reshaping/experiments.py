"""What the layout shows of which readings belong together: the runs, and their sources."""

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
from redoxlab.tables.reshaping.carrying_out import COLUMN, HEADER, PLACE, ROW, Part
from redoxlab.tables.reshaping.conditions import CONDITION, REPLICATE, RUN, SOURCE
from redoxlab.tables.reshaping.proposal import without_ending
from redoxlab.tables.reshaping.stacking import OURS, PART

_NOT_STEADY = ("final", "remaining", "number", "notes")


def axis_among(names: Collection[str]) -> str | None:
    """Returns the time, or else the load, along which samples were taken."""
    headers = [read_header(name) for name in names]
    times = (h.name for h in headers if h.is_an_axis and h.quantity == "duration")
    return next(times, None) or next((h.name for h in headers if h.quantity == "load"), None)


def _is_a_replicate(name: str) -> bool:
    return read_header(name).says_only("replicate")


def _run_labels(part: Part, rows: pd.DataFrame, results: Collection[str]) -> pd.Series | None:
    """Returns a number for each run that is a row of the sheet, and a name for each that is a curve."""
    above = [part.spelt[name] for name in part.above]
    given = [*above, *(part.spelt[name] for name in part.table.all)]
    beside = [n for n in part.frame.columns.drop(PLACE) if n not in [*given, part.holds, *results]]
    sampled, along = axis_among(above), axis_among(beside)
    # What is noted under a column, such as its voltage, may differ between replicates.
    noted = [
        part.spelt[n]
        for row, names in part.table.above.items()
        if row > rows[ROW].max() + 1
        for n in names
    ]
    telling = [
        name for name in given if name not in (sampled, *noted) and not _is_a_replicate(name)
    ]
    if (
        along
        and not sampled
        and _is_one_curve(rows[rows[COLUMN] == rows[COLUMN].min()][beside], along)
    ):
        headers = rows[HEADER].groupby(numbered(rows[telling].assign(_=0))).transform("first")
        if len(part.above) == 1 and not _is_a_replicate(part.above[0]):
            return headers
        varied = [name for name in telling if name in above or not part.sheet.place]
        said = rows[varied].map(cell_text).agg(", ".join, axis=1) if varied else ""
        return pd.Series(said, rows.index).replace("", without_ending(part.sheet.place))
    steady = [n for n in beside if n != along and not read_header(n).says(*_NOT_STEADY)]
    has_curves = along and share_on_curves(numbered(rows[steady].assign(_=0)), rows[along]) > 0.5
    if (
        sampled
        or is_a_batch(part.frame, results)
        or (any(map(_is_a_replicate, above)) and not has_curves)
    ):
        return numbered(rows[[ROW, *telling]]) + 1.0
    return None


def _is_one_curve(frame: pd.DataFrame, axis: str) -> bool:
    """Tells whether the axis goes one way, and no label or setting moves with it."""
    repeats = [name for name in frame if _is_a_replicate(name)]
    positions = frame[axis].map(rough_number).astype(float)
    curves = positions.dropna().groupby(numbered(frame[repeats].assign(_=0)))
    is_in_order = curves.agg(lambda own: own.is_monotonic_increasing or own.is_monotonic_decreasing)
    if len(frame) < 2 or frame.duplicated([axis, *repeats]).any() or not is_in_order.all():
        return False
    for name, cells in frame.drop(columns=[axis, *repeats]).items():
        header = read_header(str(name))
        is_a_label = not holds_numbers(cells) and not header.says("notes", "date", "counter")
        is_set = header.says("initial", "dose", "run") or (
            read_header(axis).quantity == "duration"
            and header.quantity in ("current", "current_density", "dose")
        )
        if (is_a_label or is_set) and cells[cells != ""].nunique() > 1:
            return False
    return True


def with_runs(
    table: pd.DataFrame, parts: Sequence[Part], results: Collection[str], named: Columns
) -> tuple[pd.DataFrame, dict[str, Role]]:
    """Returns the table with a column for its runs and one for its sources, where the layout has them."""
    rows_of = {parts[int(str(number))]: rows for number, rows in table.groupby(PART, sort=False)}
    labels = {part: _run_labels(part, rows, results) for part, rows in rows_of.items()}
    first = next(iter(rows_of))
    own = [p for p in rows_of if p.sheet is first.sheet or not is_a_batch(p.frame, results)]
    given = [part.spelt[name] for part in own for name in [*part.above, *part.table.all]]
    roles: dict[str, Role] = dict.fromkeys(filter(_is_a_replicate, given), "unused")
    roles |= {name: "unused" for name in table if name == REPLICATE and first.holds}
    counts = [0 if (found := labels[part]) is None else found.nunique() for part in own]
    if (all(counts) and sum(counts) > 1) or (named.run == RUN and RUN not in table):
        name = _run_column(rows_of[first], labels[first])
        table, roles[name] = _with_run_labels(table, rows_of, labels, name), "run"
        aside = [*OURS, *roles, *results, *(part.holds for part in parts), axis_among(list(table))]
        varied = (n for n in table if n not in aside and table[n].nunique() > 1)
        if not any(not read_header(n).says("date") for n in varied) and len(own) == len(rows_of):
            table.insert(1, CONDITION, table[name])
    are_conditions = len({tuple(part.table.all.items()) for part in own}) > 1
    are_sources = not (are_conditions or set(counts) == {1}) or (
        named.source == SOURCE and SOURCE not in table
    )
    if len({part.sheet for part in own}) > 1 and are_sources:
        table, name = _with_sources(table, parts, named)
        roles[name] = "source"
    return table, roles


def _with_sources(
    table: pd.DataFrame, parts: Sequence[Part], named: Columns
) -> tuple[pd.DataFrame, str]:
    """Returns the table with each sheet's name as the source of rows that name none, and that column."""
    headers = [read_header(name) for name in table]
    headed = (
        h.name
        for h in headers
        if h.name == SOURCE or (h.says("source") and h.says_only("source", "reference"))
    )
    name = (named.source and match_column(named.source, table.columns)) or next(headed, SOURCE)
    places = (
        table[PART].map(lambda number: without_ending(parts[number].sheet.place)).astype(object)
    )
    if name not in table:
        return pd.concat([places.rename(name), table], axis=1), name
    is_first = ~places.duplicated() & (table[name] == "")
    return table.assign(**{name: table[name].mask(is_first, places)}), name


def _run_column(rows: pd.DataFrame, labels: pd.Series | None) -> str:
    """Returns the user's own column if it tells the runs apart, alone or with the replicate."""
    replicates = [name for name in rows if _is_a_replicate(name)]
    for concepts in [["run"], ["number", "counter"]] * (labels is not None):
        for name in (name for name in rows if read_header(name).says_only(*concepts)):
            typed = numbered(rows[replicates].assign(_=fill_down(rows[name])))
            is_each_its_own = labels is not None and (labels.groupby(typed).nunique() == 1).all()
            if (rows[name] != "").any() and is_each_its_own:
                return name
    return RUN if RUN not in rows or (rows[RUN] == "").all() else f"{RUN} number"


def _with_run_labels(
    table: pd.DataFrame,
    rows_of: dict[Part, pd.DataFrame],
    found: dict[Part, pd.Series | None],
    name: str,
) -> pd.DataFrame:
    """Returns the table with the user's own labels where it has them. Each part's stay apart."""
    labels, taken = pd.Series("", table.index, object), set[str]()
    for part, rows in rows_of.items():
        own, place = found[part], without_ending(part.sheet.place) or part.table.cells
        if name in rows and (rows[name] != "").any():
            own = rows[name].mask(rows[name] == "").ffill().fillna("")
        elif own is None:
            own = pd.Series(place, rows.index)
        elif pd.api.types.is_float_dtype(own):
            own = own + len(taken)
        texts = own.map(cell_text)
        if texts.isin(taken).any():
            is_alone = sum(other.sheet is part.sheet for other in rows_of) == 1
            own = texts = (
                texts + f" of {place if is_alone else part.sheet.address(part.table.cells)}"
            )
        labels[rows.index], taken = own, taken | set(texts)
    if name in table:
        return table.assign(**{name: labels})
    return pd.concat([labels.rename(name), table], axis=1)
