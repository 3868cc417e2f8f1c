"""How a file that comes back from the bench relates to those that a study has.

People bring the new runs alone, or a sheet again with more results, or their whole table.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.study import Study
from redoxlab.tables.cells.numbers import cell_text, possible_values
from redoxlab.tables.cleaning.steps import declared_for
from redoxlab.tables.cleaning.targets import result_columns
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.layout.added_columns import added_earlier, is_a_batch
from redoxlab.tables.layout.origins import Origin, Origins
from redoxlab.tables.reshaping.records import read_records


@dataclass(frozen=True)
class Overlap:
    """What a new file has of an earlier one."""

    measured: int  # the earlier file's rows that have a result
    lost: int  # those of them that the new file changes or lacks
    lost_columns: list[str]
    twins: dict[str, str]  # by a row's place in the new file, its place in the earlier

    @property
    def is_complete(self) -> bool:
        """Then the new file can take its place, and nothing need be asked."""
        return not (self.lost or self.lost_columns)


@dataclass(frozen=True)
class Returned:
    overlaps: dict[str, Overlap]  # for each earlier file of which it may be a later copy
    has_new_runs: bool


def compare_with_earlier(
    new: TableFile, files: Sequence[TableFile], study: Study, inputs: Collection[str]
) -> Returned:
    """`inputs` are the study's, or none if they are not known yet."""
    raw = read_records([*files, new], study)
    cells, targets = raw.frame, declared_for(raw, study).targets
    results, ours = result_columns(cells, targets), added_earlier(cells, targets)
    names = [own.name for own in [*files, new]]
    places = places_of(raw.reshaping.origins, cells.index, names)
    is_new, is_measured = places["file"] == new.name, (cells[results] != "").any(axis=1)
    if not is_measured[is_new].any():
        raise StudyError(f"{new.name} has no results yet. Fill them in, save it, and try again.")
    others = cells.columns.drop([*results, *ours, *raw.reshaping.roles], errors="ignore")
    conditions = [name for name in cells if name in inputs] or list(others)
    values, overlaps = cells[conditions + results].map(_comparable), {}
    for name in names[:-1]:
        earlier = places["file"] == name
        before, after = values[earlier & is_measured], values[is_new]
        filled = [column for column in values if (before[column] != "").any()]
        lost_columns = [column for column in filled if (after[column] == "").all()]
        kept = _found_again(before[[own for own in filled if own not in lost_columns]], after)
        by_conditions = _twins(values[earlier], after, conditions)
        # A correction may have changed every row's conditions, or every row's results.
        twins = max(by_conditions, _twins(before, after, results[:1]), key=len)
        if 2 * len(twins) >= len(before) or 2 * kept >= is_measured[is_new].sum():
            by_place = {
                places.at[own, "place"]: places.at[old, "place"] for own, old in twins.items()
            }
            overlaps[name] = Overlap(len(before), len(before) - kept, lost_columns, by_place)
    # More samples of a batch's runs are no new runs.
    has_grown = is_new.sum() > places["file"].isin(overlaps).sum()
    return Returned(overlaps, bool(has_grown and not is_a_batch(cells[is_new], targets)))


def places_of(origins: Origins, rows: pd.Index, files: Sequence[str]) -> pd.DataFrame:
    """Each row's `file`, and its `place` there, which is the same beside any other files."""

    def place(row: int) -> tuple[str, str]:
        own = origins.rows.get(row, Origin("", row))
        named = (n for n in files if own.sheet == n or own.sheet.startswith(f"{n}, "))
        file = next(named, files[0])
        sheet = own.sheet.removeprefix(file).removeprefix(", ")
        return file, f"{sheet}!{own.letters}{own.row}"

    return pd.DataFrame(map(place, rows), rows, ["file", "place"])


def _comparable(cell: str | float) -> str:
    values = possible_values(cell_text(cell))
    return f"{values[0]:.10g}" if values else cell_text(cell)


def _found_again(before: pd.DataFrame, after: pd.DataFrame) -> int:
    """How many rows of `before` are in `after`, where a blank may since have been filled."""
    count = 0
    for pattern, own in before.groupby((before != "").apply(tuple, axis=1)) if before.size else []:
        columns = before.columns[list(pattern)]
        old, new = (Counter(map(tuple, rows[columns].to_numpy())) for rows in (own, after))
        count += (old & new).total()
    return count


def _twins(before: pd.DataFrame, after: pd.DataFrame, columns: list[str]) -> dict[int, int]:
    """Rows that agree in these columns, paired in their order."""
    waiting: dict[tuple[str, ...], list[int]] = {}
    for row, *key in before[columns][::-1].itertuples():
        waiting.setdefault(tuple(key), []).append(row)
    rows = after[columns].itertuples()
    return {row: old.pop() for row, *key in rows if (old := waiting.get(tuple(key)))}
