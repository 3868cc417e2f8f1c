"""Predict every row from a model that has seen neither it nor its group, to calibrate intervals."""

from functools import partial

import numpy as np
import pandas as pd

from redoxlab.compute.queue import attempt
from redoxlab.errors import FitFailure
from redoxlab.models.blend import Refit, Votes
from redoxlab.models.search.comparison import Comparison
from redoxlab.models.uncertainty.domain import Domain
from redoxlab.models.validation.splits import Splits
from redoxlab.study import Cleaning
from redoxlab.tables.cleaning.clean_table import CleanTable


def calibration_tasks(
    table: CleanTable, splits: Splits, comparison: Comparison, cleaning: Cleaning
) -> list[partial[Votes | FitFailure]]:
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
    refits = [(Refit(choice, table, target, cleaning), rows) for choice, rows in parts]
    return [partial(attempt, Refit.votes, own, _others(splits, known, r), r) for own, r in refits]


def held_out_forecasts(
    refits: list[Votes | FitFailure],
    comparison: Comparison,
    splits: Splits,
    imputed: pd.DataFrame,
    domain: Domain,
) -> pd.DataFrame:
    """By row: the `fold`, and the signs `predicted`, `disagreement` and `distance`.

    Where a refit failed, as a quadratic does once new labels add terms, the search's own serve.
    """
    folds = [votes for votes in refits if not isinstance(votes, FitFailure)]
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
