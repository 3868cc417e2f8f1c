"""Assesses how well the whole procedure predicts what it has not seen, and if that is of use."""

import hashlib
from dataclasses import dataclass, field

import pandas as pd

from redoxlab.errors import FitFailure
from redoxlab.models.blend import Choice
from redoxlab.models.search.comparison import Comparison
from redoxlab.models.training import prepare
from redoxlab.models.uncertainty.ranges import subject_of
from redoxlab.models.validation.metrics import Scores, Spread, clearly_positive, score, spread
from redoxlab.models.validation.refits import cross_validated, label_folds, on_new_labels
from redoxlab.models.validation.splits import (
    CURVES_BY_NAME,
    FEWEST_FOLDS,
    forward_folds,
    groups_by_level,
)
from redoxlab.models.validation.starts import common_starts
from redoxlab.models.zoo import QUADRATIC
from redoxlab.study import Cleaning, Level
from redoxlab.tables.cleaning.clean_table import CleanTable

STANDARD_ERRORS = 2.0
_ABSENT: dict[Level, str] = {
    "runs": "the table has no curves or replicates, and no columns.run",
    "sources": "the study names no columns.source",
}


@dataclass(frozen=True)
class LevelResult:
    """Holds the held-out scores at one level: new rows, new runs or new sources."""

    scores: Scores
    spread: Spread
    baseline: Scores  # of predicting the mean of the other folds
    r2_after_the_start: float | None  # where all curves start alike
    beats_the_mean: bool
    groups: int
    of_the_removal: Scores | None = None  # that a concentration implies

    @property
    def r2_of_the_removal(self) -> float | None:
        """Returns the removal's R² if it differs from `scores`, as with several initial amounts."""
        removal_r2, usual = (self.of_the_removal or self.scores).r2, self.scores.r2
        return (
            removal_r2
            if removal_r2 is not None and usual is not None and abs(removal_r2 - usual) > 1e-6
            else None
        )


@dataclass(frozen=True)
class Assessment:
    """Holds one target's scores at every level, and whether it counts as predictable."""

    level: Level  # the study's own, which gives the headline
    results: dict[Level, LevelResult]
    unscored: dict[Level, str]  # why the other levels have no result
    has_runs: bool
    # Digests of the scored rows with their results, and of their folds. Two headlines can be
    # compared only where both agree.
    scored_rows: str
    scored_folds: str
    passes_its_tests: bool | None = None  # where a design's equation is the model
    is_by_name: bool = False  # the curves have no conditions but their name
    impossible_rows: int = 0  # which no score counts but the next, beside the headline
    with_impossible_rows: Scores | None = None
    on_new_labels: dict[str, LevelResult] = field(default_factory=dict)  # by column

    @property
    def headline(self) -> LevelResult:
        return self.results[self.level]

    @property
    def splits_runs(self) -> bool:
        """Tells whether the headline holds out single rows of a table that has runs."""
        return self.level == "rows" and self.has_runs

    @property
    def predictable(self) -> bool:
        """Tells whether the model beats the mean or, as a design's equation, passes its tests.

        A design has no run to spare, so leaving one out says less than those tests.
        """
        by_tests = self.passes_its_tests
        return self.headline.beats_the_mean if by_tests is None else by_tests


def assess(table: CleanTable, comparison: Comparison, cleaning: Cleaning) -> Assessment:
    name, splits = comparison.target, comparison.search.splits
    refit = comparison.best, table, name, cleaning
    y = table.targets.loc[comparison.cross_fitted.index, name]
    # To know a row's block is no skill either. A design's equation has tests that allow for it.
    training, shifts = prepare(table, name, splits.training_rows, cleaning), pd.Series(0.0, y.index)
    if training.transform.shifts is not None and not table.design:
        shifts = training.transform.shifts[y.index]
    readings, y = y, y - shifts
    removal, start = table.as_removal(name, y), table.schema[name].start
    starts = common_starts(table, removal)
    controls = training.y.index[training.is_idle(training.inputs)]
    levels = {level: group[y.index] for level, group in groups_by_level(table).items()}
    if table.runs.day and splits.level != "rows":
        del levels["rows"]  # one day is too like the next

    def result_of(
        predicted: pd.Series, fold: pd.Series, group: pd.Series, count: int
    ) -> LevelResult:
        predicted = predicted - shifts[predicted.index]
        # To know the initial amount, where curves start, or what no current does, is no skill.
        implied, later = table.as_removal(name, predicted), predicted.index.difference(starts)
        return LevelResult(
            score(y, predicted),
            spread(y, predicted, group, splits.seed),
            score(y, _mean_of_others(y[fold >= 0], fold)),
            score(removal, implied[later]).r2 if len(starts) else None,
            _beats_the_mean(
                *(values[later.difference(controls)] for values in (removal, implied, fold, group))
            ),
            count,
            score(removal, implied) if start else None,
        )

    results, unscored = {}, {level: why for level, why in _ABSENT.items() if level not in levels}
    for level, group in levels.items():
        predicted: pd.Series | str
        if level == splits.level:
            fold, predicted = splits.fold[y.index], comparison.cross_fitted
        else:
            fold = forward_folds(group, splits.folds) if level == "days" else splits.deal(group)
            predicted = _cross_validate(refit, fold, level)
        if isinstance(predicted, str):
            unscored[level] = predicted
            continue
        groups = (table.inputs[table.runs.day] if level == "days" else group)[predicted.index]
        results[level] = result_of(predicted, fold, group, groups.nunique())
    on_labels = {}
    for column in _labels_that_may_be_new(table):
        labels = table.inputs.loc[y.index, column]
        if (
            held_out := on_new_labels(comparison.best, table, readings, cleaning, column)
        ) is not None:
            on_labels[column] = result_of(held_out, label_folds(labels), labels, labels.nunique())
    digests = _digest(readings), _digest(splits.fold[y.index])
    by_tests, has_runs = None, "runs" in levels
    if table.design and table.design.is_made_for_an_equation and comparison.best.model == QUADRATIC:
        fit = prepare(table, comparison.target, table.inputs.index, cleaning).design
        by_tests = fit.gives_advice if fit else None
    by_name = any(finding.kind == CURVES_BY_NAME for finding in splits.findings)
    every = comparison.cross_fit.predicted
    impossible = len(every) - len(y)
    beside = impossible, score(table.targets[name], every) if impossible else None
    return Assessment(
        splits.level, results, unscored, has_runs, *digests, by_tests, by_name, *beside, on_labels
    )


def _digest(values: pd.Series) -> str:
    return hashlib.sha256(
        values.sort_index().to_csv(header=False, lineterminator=";").encode()
    ).hexdigest()[:16]


def _cross_validate(
    refit: tuple[Choice, CleanTable, str, Cleaning], fold: pd.Series, level: Level
) -> pd.Series | str:
    """Returns the chosen model's predictions without retuning, or why there are none."""
    if fold.nunique() < FEWEST_FOLDS:
        return f"it needs {FEWEST_FOLDS} {level} among the training rows, and has {fold.nunique()}"
    predicted = cross_validated(*refit, fold, f"new {level}")
    if isinstance(predicted, FitFailure):  # as when the other sources are a few rows only
        return f"the model cannot be fitted without one of them ({predicted.reason})"
    return predicted


def _labels_that_may_be_new(table: CleanTable) -> list[str]:
    """Returns the pollutant, and any label whose properties the table gives."""
    subject = subject_of(table)
    return [n for n in table.labels_to_choose if n in subject or table.schema.properties_of(n)]


def _mean_of_others(y: pd.Series, fold: pd.Series) -> pd.Series:
    by_fold = y.groupby(fold)
    return (y.sum() - by_fold.transform("sum")) / (len(y) - by_fold.transform("size"))


def _beats_the_mean(y: pd.Series, predicted: pd.Series, fold: pd.Series, group: pd.Series) -> bool:
    # With few groups the other folds' mean is so poor that a model with R² below 0 can beat it.
    if fold.nunique() < 2 or (score(y, predicted).r2 or 0) <= 0:
        return False
    gain = (y - _mean_of_others(y, fold)) ** 2 - (y - predicted) ** 2
    return clearly_positive(gain.to_numpy(), group.to_numpy(), STANDARD_ERRORS)
