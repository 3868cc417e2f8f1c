"""Makes the test split and the folds, and keeps whole in both what the study's level names."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from redoxlab.designs.kinds import FEWEST_RUNS
from redoxlab.errors import NoModel, StudyError
from redoxlab.findings import Finding, about_rows
from redoxlab.schema.groups import join_groups
from redoxlab.schema.runs import CURVE_POINTS
from redoxlab.study import Level, Validation
from redoxlab.tables.cleaning.clean_table import CleanTable

FEWEST_FOLDS = 3
FEWEST_TRAINING_ROWS = 8
CURVES_BY_NAME = "curves_by_name"
# Rows in a fold below zero only ever train: a log's first days, and the centre of a design.
_LEAD_IN, _CENTRE = -1, -2
_LEAD_IN_SHARE, _PERIODS = 1 / 3, 20
_REACTORS_TO_HOLD_OUT = 6
_MEANWHILE = (
    "redoxlab next proposes more experiments from any number of rows, and describe needs no model."
)
SMALL_TABLE_ROWS = 60  # below this, a fifth of the rows is too few to score on


@dataclass(frozen=True)
class Splits:
    """Says which rows are the test rows, and to which fold each other row belongs."""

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

    @property
    def count(self) -> int:
        """Returns the number of folds that are held out."""
        return int(self.fold[self.fold >= 0].nunique())

    def apart_from(self, held_out: pd.Index, rows: pd.Index) -> pd.Index:
        """Returns those of the `rows` that a model may learn from, to be tested on `held_out`."""
        group, tested = self.group[rows], self.group[held_out]
        is_earlier = group < tested.min()
        return rows[
            is_earlier if self.level == "days" and is_earlier.any() else ~group.isin(tested)
        ]

    def joined(self) -> "Splits":
        """Returns the splits, with a long leave-one-out joined into twice the usual folds."""
        count = 2 * self.folds
        if not self.leave_one_out or self.count <= count:
            return self
        return replace(self, fold=self.fold % count, leave_one_out=False, folds=count)

    def deal(self, group: pd.Series) -> pd.Series:
        """Deals other groups, or other rows, into folds."""
        return assign_folds(group, self.count if self.leave_one_out else self.folds, self.seed)

    @property
    def frame(self) -> pd.DataFrame:
        part = np.where(self.group.index.isin(self.test_rows), "test", "train")
        return pd.DataFrame({"group": self.group, "part": part, "fold": self.fold.astype("Int64")})


def groups_by_level(table: CleanTable) -> dict[Level, pd.Series]:
    """Returns each row's group, for each level of validation that exists in this table."""
    levels: dict[Level, pd.Series] = {"rows": table.group.index.to_series()}
    if table.runs.method != "none":
        levels["runs"] = table.group
    if table.source is not None:
        levels["sources"] = join_groups(table.source, table.group)
    if day := table.runs.day:
        # Periods in order of time. Neighbouring days err together.
        order = table.inputs[day].rank(method="dense").fillna(1) - 1
        levels["days"] = (order * _PERIODS // (order.max() + 1)).astype(int)
    return levels


def make_splits(table: CleanTable, validation: Validation, seed: int) -> Splits:
    levels = groups_by_level(table)
    level, findings = (
        _usual_level(table, levels) if validation.by == "auto" else (validation.by, [])
    )
    if level == "days" and level not in levels:
        raise StudyError("validation.by: days, but the table is no log. Name columns.day.")
    if level not in levels:
        raise StudyError(
            "validation.by: runs, but no runs were found. Name columns.run, time or sweep."
        )
    group = levels[level]
    given = table.given_test if table.given_test is not None and table.given_test.any() else None
    # A three-level factorial with time as a factor lines up as curves, and needs all of them.
    has_curves = table.runs.curves and _most_points(table) > CURVE_POINTS
    small = len(group) < SMALL_TABLE_ROWS and not has_curves and level != "days"
    leave_one_out = small and given is None
    is_centre = _centre_of_a_design(table) & (level == "runs" and has_curves)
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
            "cross-validation on all of them."
        )
        findings.append(Finding("leave_one_out", message))
    elif level == "days":
        is_test = group > group.quantile(1 - validation.test_size, "lower")
    else:
        is_test = _draw_test(group[~is_centre], validation.test_size, seed).reindex(
            group.index, fill_value=False
        )
    training = group[~is_test & ~is_centre]
    count = len(training) if leave_one_out else validation.folds
    fold = (
        forward_folds(training, count) if level == "days" else assign_folds(training, count, seed)
    )
    fold, test_rows = fold.reindex(group.index[~is_test], fill_value=_CENTRE), group.index[is_test]
    splits = Splits(level, group, fold, test_rows, leave_one_out, validation.folds, seed, findings)
    _check_size(table, splits)
    return splits


def _usual_level(table: CleanTable, levels: dict[Level, pd.Series]) -> tuple[Level, list[Finding]]:
    if "days" in levels:
        return "runs" if table.group.nunique() >= _REACTORS_TO_HOLD_OUT else "days", []
    conditions = table.inputs.drop(columns=[table.runs.axis] * table.runs.curves)
    conditions = conditions.drop(columns=table.schema.named("property"))
    is_by_name = table.runs.curves and conditions.select_dtypes("number").empty
    if is_by_name and conditions.shape[1] <= 1:
        message = (
            "The curves differ in their name alone, so there is no new experiment to predict, and "
            "the scores are for other points of these curves. To learn what makes one better, give "
            "each run's conditions."
        )
        return "rows", [Finding(CURVES_BY_NAME, message)]
    return "runs" if "runs" in levels else "rows", []


def _centre_of_a_design(table: CleanTable) -> pd.Series:
    """Tells which rows are the centre of a response-surface design.

    Its repeats are one group, and without them no model can tell one bend from another.
    """
    runs = table.runs.number.groupby(table.group).nunique()
    has_bends = table.design is not None and table.design.kind in (
        "box_behnken",
        "central_composite",
    )
    return table.group.isin(
        runs.index[(runs == runs.max()) & (runs > runs.median())][: int(has_bends)]
    )


def forward_folds(period: pd.Series, count: int) -> pd.Series:
    """Deals periods into folds in order of time, after a lead-in of the first periods."""
    periods = np.unique(period)
    later = np.array_split(periods[max(1, round(_LEAD_IN_SHARE * len(periods))) :], count)
    fold_of = {
        held_period: number
        for number, fold_periods in enumerate(later)
        for held_period in fold_periods
    }
    return period.map(lambda row_period: fold_of.get(row_period, _LEAD_IN))


def _most_points(table: CleanTable) -> int:
    return int(table.inputs[table.runs.axis].groupby(table.runs.number).nunique().max())


def _shuffled_sizes(group: pd.Series, seed: int) -> pd.Series:
    sizes = group.value_counts(sort=False)
    return sizes.iloc[np.random.default_rng(seed).permutation(len(sizes))]


def _draw_test(group: pd.Series, share: float, seed: int) -> pd.Series:
    """Marks test rows: whole groups in random order, each if it brings them nearer to `share`."""
    sizes = _shuffled_sizes(group, seed)
    wanted = share * len(group)
    taken: list[int] = []
    for label, size in sizes.items():
        if size < 2 * wanted and len(sizes) - len(taken) > FEWEST_FOLDS:
            taken.append(label)
            wanted -= size
    return group.isin(taken or [sizes.idxmin()])


def assign_folds(group: pd.Series, count: int, seed: int) -> pd.Series:
    """Deals whole groups in random order, each to the fold with the fewest rows so far."""
    filled = np.zeros(count, dtype=int)
    fold_of = {}
    for label, size in _shuffled_sizes(group, seed + 1).items():
        fold_of[label] = int(filled.argmin())
        filled[fold_of[label]] += size
    return group.map(fold_of)


def each_fold(fold: pd.Series) -> Iterator[tuple[pd.Index, pd.Index]]:
    """Yields each fold's training and held-out rows. After a lead-in, only earlier folds train."""
    is_forward = (fold == _LEAD_IN).any()
    for number in np.unique(fold[fold >= 0]):
        yield (
            fold.index[fold < number if is_forward else fold != number],
            fold.index[fold == number],
        )


def _check_size(table: CleanTable, splits: Splits) -> None:
    spare = 0 if splits.leave_one_out else 1
    for name, y in table.targets.items():
        known = y.dropna().index
        folds = splits.fold[splits.training_rows.intersection(known)]
        if folds.nunique() < FEWEST_FOLDS and splits.level != "rows":
            raise NoModel(
                f"Too few {splits.level} to validate '{name}': it has "
                f"{splits.group[known].nunique()} distinct ones, {folds.nunique()} of them for "
                f"training, and needs {FEWEST_FOLDS + spare}, {FEWEST_FOLDS} of them for training. "
                "validation.by: rows would score new points of the same experiments only. "
                + _MEANWHILE
            )
        if len(folds) < (fewest := FEWEST_RUNS if table.design else FEWEST_TRAINING_ROWS):
            raise NoModel(
                f"Too few rows to validate '{name}': {len(known)} have a result, {len(folds)} of "
                f"them for training. At least {fewest} training rows are needed. {_MEANWHILE}"
            )
