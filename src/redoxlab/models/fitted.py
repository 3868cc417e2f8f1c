"""The result of modelling. Explanation, optimisation and prediction know only this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from redoxlab.models.blend import FittedChoice
from redoxlab.models.calibration import held_out_forecasts
from redoxlab.models.comparison import Comparison
from redoxlab.models.domain import Domain
from redoxlab.models.intervals import Signs, Widths
from redoxlab.models.posterior import GAUSSIAN_PROCESS, Posterior, smooth_process
from redoxlab.models.recipe import TrainingSet, prepare
from redoxlab.models.splits import Splits, assign_folds, each_fold
from redoxlab.models.validation import Assessment
from redoxlab.study import Study
from redoxlab.tables.added_columns import DOMAIN_NOTE, IN_DOMAIN
from redoxlab.tables.cleaning import CleanTable
from redoxlab.tables.labels import BLANK


class TargetModel:
    """The chosen model or blend for one target, refitted on all rows."""

    def __init__(
        self,
        comparison: Comparison,
        assessment: Assessment,
        table: CleanTable,
        splits: Splits,
        study: Study,
    ) -> None:
        self.name = name = comparison.target
        self.assessment = assessment
        self.training: TrainingSet = prepare(table, name, table.inputs.index, study.cleaning)
        self.fitted: FittedChoice = comparison.best.fit(self.training)
        rows = self.training.inputs.index
        self.domain = Domain(table.inputs.loc[rows], self.training.inputs, table.group[rows])
        held_out = held_out_forecasts(table, splits, comparison, self.training, self.domain, study)
        self.widths = Widths(held_out, self.training, comparison.best.clock, assessment.predictable)
        self._table, self._cleaning = table, study.cleaning
        model = comparison.best_of(GAUSSIAN_PROCESS) or comparison.candidates[0][0]
        self._process = smooth_process(model, table.runs.curves)
        count = len(rows) if splits.leave_one_out else study.validation.folds
        self._fold = assign_folds(splits.group[rows], count, study.seed)

    def predict(self, inputs: pd.DataFrame) -> np.ndarray:
        return self.fitted.predict(inputs)

    def forecast(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """`predicted`, its 90 % interval from `low` to `high`, and the domain's `objection`."""
        if inputs.empty:
            return pd.DataFrame(columns=["predicted", "low", "high", "objection"], dtype=float)
        imputed = self.training.preprocessor.impute(inputs)
        predicted, disagreement = self.fitted.vote(imputed)
        signs = Signs(predicted, disagreement, self.domain.nearest(imputed)[1])
        objections = self.domain.objections(inputs, imputed)
        half = self.widths.half_widths(signs, imputed, np.array(objections) == "")
        low, high = np.clip([predicted - half, predicted + half], *self.training.limits)
        columns = {"predicted": predicted, "low": low, "high": high, "objection": objections}
        return pd.DataFrame(columns, inputs.index)

    def spread(self, inputs: pd.DataFrame) -> np.ndarray:
        """The standard deviation of the fold models' predictions."""
        return np.std([model.predict(inputs) for model in self.fold_models], axis=0, ddof=1)

    @cached_property
    def fold_models(self) -> list[FittedChoice]:
        """Fitted on first use: stored, they would multiply the size of every run."""
        return [
            self.fitted.recipe.fit(prepare(self._table, self.name, rows, self._cleaning))
            for rows, _ in each_fold(self._fold)
        ]

    @cached_property
    def posterior(self) -> Posterior:
        return Posterior(self._process, self.training)

    @property
    def verdict(self) -> str | None:
        """What to tell the user when the model is of no use."""
        if self.assessment.predictable:
            return None
        starts_alike = self.assessment.headline.r2_after_the_start is not None
        when = ", beyond knowing where every curve starts" if starts_alike else ""
        return (
            f"This table cannot predict '{self.name}': on new {self.assessment.level} the best "
            f"model does not clearly beat predicting the mean{when}."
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
        by_target = []
        for name, target in self.targets.items():
            forecast = target.forecast(inputs)
            by_target.append(forecast.pop("objection"))
            columns |= {f"{name} {part}": values.to_numpy() for part, values in forecast.items()}
            if target.verdict:
                columns[f"{name} verdict"] = target.verdict
        notes = [self._note(reasons) for reasons in zip(*by_target, strict=True)]
        columns |= {IN_DOMAIN: np.array([not note for note in notes], bool), DOMAIN_NOTE: notes}
        return pd.DataFrame(columns, index=inputs.index)

    def _note(self, reasons: tuple[str, ...]) -> str:
        """Targets with gaps have domains of their own."""
        if len(set(reasons)) == 1:
            return reasons[0]
        named = zip(self.targets, reasons, strict=True)
        return "; ".join(f"for {name}, {reason}" for name, reason in named if reason)
