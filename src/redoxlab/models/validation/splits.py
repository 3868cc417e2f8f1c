"""The test split and the folds. Whatever the study's level keeps whole stays whole in both."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_rows
from redoxlab.schema.designs import FEWEST_RUNS
from redoxlab.schema.groups import join_groups
from redoxlab.schema.runs import CURVE_POINTS
from redoxlab.study import Level, Validation
from redoxlab.tables.cleaning.clean_table import CleanTable

FEWEST_FOLDS = 3
FEWEST_TRAINING_ROWS = 8
_MEANWHILE = "redoxlab next proposes more experiments from any number of rows."
SMALL_TABLE_ROWS = 60  # below this, a fifth of the rows is too few to score on


@dataclass(frozen=True)
class Splits:
    level: Level
    group: pd.Series  # for every row: what stays whole
    fold: pd.Series  # for training rows only
    test_rows: pd.Index
    leave_one_out: bool
    folds: int  # that the study asks for
    seed: int  # the study's, for all that is drawn from here on
    findings: list[Finding]

    @property
    def training_rows(self) -> pd.Index:
        return self.fold.index

    def deal(self, group: pd.Series) -> pd.Series:
        """Other groups, or other rows, into folds of the same kind."""
        return assign_folds(group, len(group) if self.leave_one_out else self.folds, self.seed)

    @property
    def frame(self) -> pd.DataFrame:
        part = np.where(self.group.index.isin(self.test_rows), "test", "train")
        return pd.DataFrame({"group": self.group, "part": part, "fold": self.fold.astype("Int64")})


def groups_by_level(table: CleanTable) -> dict[Level, pd.Series]:
    """The levels that exist in this table."""
    levels: dict[Level, pd.Series] = {"rows": table.group.index.to_series()}
    if table.runs.method != "none":
        levels["runs"] = table.group
    if table.source is not None:
        levels["sources"] = join_groups(table.source, table.group)
    return levels


def make_splits(table: CleanTable, validation: Validation, seed: int) -> Splits:
    levels = groups_by_level(table)
    auto: Level = "runs" if "runs" in levels else "rows"
    level = auto if validation.by == "auto" else validation.by
    if level not in levels:
        raise StudyError(
            "validation.by: runs, but no runs were found. Name columns.run, time or sweep."
        )
    group = levels[level]
    findings = []
    given = table.given_test if table.given_test is not None and table.given_test.any() else None
    # A three-level factorial with time as a factor lines up as curves, and needs all of them.
    has_curves = table.runs.curves and _most_points(table) > CURVE_POINTS
    small = len(group) < SMALL_TABLE_ROWS and not has_curves
    leave_one_out = small and given is None
    if given is not None:
        is_test = given
        shared = group.index[given & group.isin(group[~given])]
        message = (
            f"The given split puts parts of the same {level} in training and test, so the test "
            f"score is not one for new {level}. Cross-validation does keep {level} whole."
        )
        findings += about_rows("split_cuts_groups", message, shared)
    elif leave_one_out:
        is_test = pd.Series(False, group.index)
        message = (
            f"With {len(group)} rows the table cannot spare a test split, so scores come from "
            "leave-one-out validation."
        )
        findings.append(Finding("leave_one_out", message))
    else:
        is_test = _draw_test(group, validation.test_size, seed)
    training = group[~is_test]
    fold = assign_folds(training, len(training) if leave_one_out else validation.folds, seed)
    test_rows = group.index[is_test]
    splits = Splits(level, group, fold, test_rows, leave_one_out, validation.folds, seed, findings)
    _check_size(table, splits)
    return splits


def _most_points(table: CleanTable) -> int:
    return int(table.inputs[table.runs.axis].groupby(table.runs.number).nunique().max())


def _shuffled_sizes(group: pd.Series, seed: int) -> pd.Series:
    sizes = group.value_counts(sort=False)
    return sizes.iloc[np.random.default_rng(seed).permutation(len(sizes))]


def _draw_test(group: pd.Series, share: float, seed: int) -> pd.Series:
    """Whole groups in random order, each taken if it brings the test rows nearer to `share`."""
    sizes = _shuffled_sizes(group, seed)
    wanted = share * len(group)
    taken: list[int] = []
    for label, size in sizes.items():
        if size < 2 * wanted and len(sizes) - len(taken) > FEWEST_FOLDS:
            taken.append(label)
            wanted -= size
    return group.isin(taken or [sizes.idxmin()])


def assign_folds(group: pd.Series, count: int, seed: int) -> pd.Series:
    """Whole groups in random order, each to the fold with the fewest rows so far."""
    filled = np.zeros(count, dtype=int)
    fold_of = {}
    for label, size in _shuffled_sizes(group, seed + 1).items():
        fold_of[label] = int(filled.argmin())
        filled[fold_of[label]] += size
    return group.map(fold_of)


def each_fold(fold: pd.Series) -> Iterator[tuple[pd.Index, pd.Index]]:
    """The rows to train on and the rows held out."""
    for number in np.unique(fold):
        yield fold.index[fold != number], fold.index[fold == number]


def _check_size(table: CleanTable, splits: Splits) -> None:
    spare = 0 if splits.leave_one_out else 1
    for name, y in table.targets.items():
        known = y.dropna().index
        folds = splits.fold[splits.training_rows.intersection(known)]
        if folds.nunique() < FEWEST_FOLDS and splits.level != "rows":
            raise StudyError(
                f"Too few {splits.level} to validate '{name}': it has "
                f"{splits.group[known].nunique()} distinct ones, {folds.nunique()} of them for "
                f"training, and needs {FEWEST_FOLDS + spare}, {FEWEST_FOLDS} of them for training. "
                "validation.by: rows would score new points of the same experiments only. "
                + _MEANWHILE
            )
        if len(folds) < (FEWEST_RUNS if table.design else FEWEST_TRAINING_ROWS):
            raise StudyError(
                f"Too few rows to validate '{name}': {len(known)} have a result, {len(folds)} of "
                f"them for training. At least {FEWEST_TRAINING_ROWS} training rows are needed. "
                + _MEANWHILE
            )
