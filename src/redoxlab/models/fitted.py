"""The result of modelling. Explanation, optimisation and prediction know only this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from redoxlab.models.domain import Domain
from redoxlab.models.recipe import FittedRecipe, Recipe, TrainingSet, prepare
from redoxlab.models.splits import Splits, assign_folds, each_fold
from redoxlab.models.validation import Assessment
from redoxlab.study import Study
from redoxlab.tables.cleaning import CleanTable
from redoxlab.tables.labels import BLANK

IN_DOMAIN = "in_domain"
DOMAIN_NOTE = "domain_note"


class TargetModel:
    """The chosen recipe for one target, refitted on all rows."""

    def __init__(
        self,
        name: str,
        recipe: Recipe,
        assessment: Assessment,
        table: CleanTable,
        splits: Splits,
        study: Study,
    ) -> None:
        self.name = name
        self.assessment = assessment
        self.training: TrainingSet = prepare(table, name, table.inputs.index, study.cleaning)
        self.fitted: FittedRecipe = recipe.fit(self.training)
        rows = self.training.inputs.index
        self.domain = Domain(table.inputs.loc[rows], self.training.inputs, table.group[rows])
        self._table, self._cleaning = table, study.cleaning
        self._fold = assign_folds(splits.group[rows], study.validation.folds, study.seed)

    def predict(self, inputs: pd.DataFrame) -> np.ndarray:
        return self.fitted.predict(inputs)

    def interval(self, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The 90 % prediction interval, within the target's physical limits."""
        half_width, bounded = self.assessment.half_width, self.fitted.bounded
        return bounded(predicted - half_width), bounded(predicted + half_width)

    def spread(self, inputs: pd.DataFrame) -> np.ndarray:
        """The standard deviation of the fold models' predictions."""
        return np.std([model.predict(inputs) for model in self.fold_models], axis=0, ddof=1)

    def objections(self, inputs: pd.DataFrame) -> list[str]:
        return self.domain.objections(inputs, self.fitted.preprocessor.impute(inputs))

    @cached_property
    def fold_models(self) -> list[FittedRecipe]:
        """Fitted on first use: stored, they would multiply the size of every run."""
        return [
            self.fitted.recipe.fit(prepare(self._table, self.name, rows, self._cleaning))
            for rows, _ in each_fold(self._fold)
        ]

    @property
    def verdict(self) -> str | None:
        """What to tell the user when the model is of no use."""
        if self.assessment.predictable:
            return None
        return (
            f"This table cannot predict '{self.name}': on new {self.assessment.level} the best "
            "model does not clearly beat predicting the mean."
        )


@dataclass(frozen=True)
class FittedModel:
    targets: dict[str, TargetModel]
    table: CleanTable
    study: Study

    @property
    def inputs(self) -> list[str]:
        return list(self.table.inputs.columns)

    @property
    def labels(self) -> dict[str, list[str]]:
        """The labels of each categorical input."""
        columns = self.table.inputs.select_dtypes(exclude="number")
        return {name: list(column.unique()) for name, column in columns.items()}

    def predict(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """For rows under the user's column names: predictions, intervals and the domain flag."""
        inputs = inputs[self.inputs].fillna(dict.fromkeys(self.labels, BLANK))
        columns: dict[str, object] = {}
        for name, target in self.targets.items():
            predicted = target.predict(inputs)
            low, high = target.interval(predicted)
            columns |= {f"{name} predicted": predicted, f"{name} low": low, f"{name} high": high}
            if target.verdict:
                columns[f"{name} verdict"] = target.verdict
        by_target = [target.objections(inputs) for target in self.targets.values() if len(inputs)]
        notes = [self._note(reasons) for reasons in zip(*by_target, strict=True)]
        columns |= {IN_DOMAIN: np.array([not note for note in notes], bool), DOMAIN_NOTE: notes}
        return pd.DataFrame(columns, index=inputs.index)

    def _note(self, reasons: tuple[str, ...]) -> str:
        """Targets with gaps have domains of their own."""
        if len(set(reasons)) == 1:
            return reasons[0]
        named = zip(self.targets, reasons, strict=True)
        return "; ".join(f"for {name}, {reason}" for name, reason in named if reason)
