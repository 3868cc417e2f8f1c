"""A campaign whose rounds are files: which of them a new file replaces, and each round's best."""

from collections.abc import Mapping, Sequence

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.models.preparation.outliers import slips_in
from redoxlab.schema.columns import conditions_text
from redoxlab.study import Study
from redoxlab.tables.cells.numbers import cell_text, possible_values
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.steps import declared_for
from redoxlab.tables.cleaning.targets import result_columns
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.layout.added_columns import added_earlier
from redoxlab.tables.layout.origins import Origins
from redoxlab.tables.reshaping.records import read_records

_MOSTLY = 0.5


def superseded_by(new: TableFile, files: Sequence[TableFile], study: Study) -> dict[str, int]:
    """The files of which `new` is a later copy, each with the number of its results that differ.

    People bring back the new runs alone, or a sheet again with more results, or their whole table.
    """
    raw = read_records([*files, new], study)
    cells, targets = raw.frame, declared_for(raw, study).targets
    results = result_columns(cells, targets)
    file = file_of_each_row(raw.reshaping.origins, cells.index, [own.name for own in [*files, new]])
    has_a_result = (cells[results] != "").any(axis=1)
    if not has_a_result[file == new.name].any():
        raise StudyError(f"{new.name} has no results yet. Fill them in, save it, and try again.")
    labels = [n for n, role in raw.reshaping.roles.items() if role in ("run", "source")]
    cells = cells.drop(columns=[*added_earlier(cells, targets), *labels]).map(_comparable)
    found = {}
    for own in files:
        before, after = cells[(file == own.name) & has_a_result], cells[file == new.name]
        shared = [
            name for name in cells if (before[name] != "").any() and (after[name] != "").any()
        ]
        shared = list(dict.fromkeys(shared + results[:1]))
        known = set(after[shared].itertuples(index=False))
        lost = sum(row not in known for row in before[shared].itertuples(index=False))
        if lost <= _MOSTLY * len(before):
            found[own.name] = lost
    return found


def _comparable(cell: str | float) -> str:
    values = possible_values(cell_text(cell))
    return f"{values[0]:.10g}" if values else cell_text(cell)


def file_of_each_row(origins: Origins, rows: pd.Index, names: Sequence[str]) -> pd.Series:
    def file(row: int) -> str:
        place = origins.rows[row].sheet if row in origins.rows else ""
        return next((n for n in names if place == n or place.startswith(f"{n}, ")), names[0])

    return pd.Series(map(file, rows), rows)


def best_by_round(table: CleanTable, study: Study, round_of: Mapping[str, int]) -> pd.DataFrame:
    """Of each target with a goal, without the slips. `round_of` is by the file's name.

    Pollutants differ in ease, so each that a later round tried is followed alone.
    """
    slips = [row for finding in slips_in(table, study.cleaning) for row in finding.rows]
    rows = table.inputs.index.difference(slips)
    rounds = file_of_each_row(table.origins, rows, list(round_of)).map(round_of)
    given = [name for name in table.schema.named("context") if name in table.labels]
    contexts = table.inputs.loc[rows, given].to_dict("index")
    case = pd.Series({row: conditions_text(contexts.get(row, {})) for row in rows})
    followed = case.isin(case[rounds > 1]) | (rounds.max() == 1)
    lines = []
    for name in table.targets:
        sign = {"maximize": 1, "minimize": -1}.get(table.schema[name].goal or "")
        y = table.targets.loc[rows[followed], name].dropna()
        for (label, number), own in y.groupby([case, rounds]) if sign else []:
            row, runs = (sign * own).idxmax(), table.runs.number[own.index].nunique()
            lines.append((name, label, int(number), runs, own[row], table.origins.name(row), sign))
    found = pd.DataFrame(lines, columns=["target", "case", "round", "runs", "best", "row", "sign"])
    sign = found.pop("sign")
    so_far = (sign * found["best"]).astype(float).groupby([found["target"], found["case"]]).cummax()
    return found.assign(**{"best so far": sign * so_far})
