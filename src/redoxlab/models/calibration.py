"""Predict every row from a model that has seen neither it nor its group, to calibrate intervals."""

from functools import partial

import numpy as np
import pandas as pd

from redoxlab.compute.queue import attempt
from redoxlab.errors import Setback
from redoxlab.models.blend import Votes, refit_and_vote
from redoxlab.models.comparison import Comparison
from redoxlab.models.domain import Domain
from redoxlab.models.splits import Splits
from redoxlab.study import Cleaning
from redoxlab.tables.cleaning import CleanTable


def calibration_tasks(
    table: CleanTable, splits: Splits, comparison: Comparison, cleaning: Cleaning
) -> list[partial[Votes | Setback]]:
    """Each fold by what was chosen without it, and the test rows as one more fold.

    The search's own predictions come from too few rows to speak for a model of all of them, so
    each is made again with the test rows added.
    """
    target = comparison.target
    known = table.targets[target].dropna().index
    test_rows = known.intersection(splits.test_rows)
    if test_rows.empty:
        return []
    parts = [(fold.choice, fold.rows) for fold in comparison.fold_choices]
    # A given split may cut through groups. Test rows then tell nothing about new ones.
    apart = test_rows[~splits.group[test_rows].isin(splits.group[splits.training_rows])]
    parts += [(comparison.best, apart)] if len(apart) else []
    return [
        partial(
            attempt, refit_and_vote, choice, table, target, cleaning, _others(splits, known, r), r
        )
        for choice, r in parts
    ]


def held_out_forecasts(
    refits: list[Votes | Setback],
    comparison: Comparison,
    splits: Splits,
    imputed: pd.DataFrame,
    domain: Domain,
) -> pd.DataFrame:
    """By row: the `fold`, and the signs `predicted`, `disagreement` and `distance`.

    Where a refit failed, as a quadratic does once new labels add terms, the search's own serve.
    """
    folds = [votes for votes in refits if not isinstance(votes, Setback)]
    if not refits or len(folds) < len(refits):
        folds = [Votes(f.rows, f.predicted, f.disagreement) for f in comparison.fold_choices]
    return pd.concat(
        pd.DataFrame(
            {
                "fold": np.full(len(rows), number),
                "predicted": predicted,
                "disagreement": disagreement,
                "distance": domain.gaps_to(imputed.loc[rows], _others(splits, imputed.index, rows)),
            },
            rows,
        )
        for number, (rows, predicted, disagreement) in enumerate(folds)
    )


def _others(splits: Splits, known: pd.Index, rows: pd.Index) -> pd.Index:
    return known[~splits.group[known].isin(splits.group[rows])]
