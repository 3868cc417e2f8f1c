"""The result of modelling. Explanation, optimisation and prediction know only this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from redoxlab.findings import Finding
from redoxlab.models.blend import Choice, FittedChoice
from redoxlab.models.domain import Domain
from redoxlab.models.intervals import HeldOut, Signs, Widths
from redoxlab.models.posterior import Posterior
from redoxlab.models.recipe import Recipe, TrainingSet, prepare
from redoxlab.models.splits import each_fold
from redoxlab.models.validation import Assessment
from redoxlab.schema.columns import BLANK
from redoxlab.study import Cleaning, Study
from redoxlab.tables.added_columns import DOMAIN_NOTE, IN_DOMAIN
from redoxlab.tables.cleaning import CleanTable


@dataclass(frozen=True)
class Blueprint:
    """All that the search and the validation settled. With the table, one fit gives the model."""

    choice: Choice
    process: Recipe  # for the posterior
    assessment: Assessment
    held_out: pd.DataFrame  # by row: its `fold` and the fields of `Signs`
    fold: pd.Series  # of each training row, for the fold models


def domain_of(table: CleanTable, training: TrainingSet) -> Domain:
    rows = training.inputs.index
    return Domain(table.inputs.loc[rows], training.inputs, table.group[rows])


class TargetModel:
    """The chosen model or blend for one target, refitted on all rows."""

    def __init__(
        self,
        blueprint: Blueprint,
        table: CleanTable,
        cleaning: Cleaning,
        training: TrainingSet,
        domain: Domain,
        fitted: FittedChoice,
    ) -> None:
        self.name, self.assessment = str(training.y.name), blueprint.assessment
        self.blueprint, self.table, self.cleaning = blueprint, table, cleaning
        self.training, self.domain, self.fitted = training, domain, fitted
        rows = blueprint.held_out
        held_out = HeldOut(
            training.preprocessor.impute(table.inputs.loc[rows.index]),
            table.targets.loc[rows.index, self.name].to_numpy(),
            Signs(*(rows[sign].to_numpy() for sign in Signs._fields)),
            rows["fold"].to_numpy(),
        )
        self.widths = Widths(
            held_out, training, blueprint.choice.clock, self.assessment.predictable
        )

    @property
    def fingerprint(self) -> object:
        """All that its answers depend on, for the cache."""
        plan = self.blueprint
        settled = repr((self.name, self.cleaning, plan.choice, self.assessment.predictable))
        return settled, self.table.fingerprint, plan.held_out.to_numpy(), plan.fold.to_numpy()

    def predict(self, inputs: pd.DataFrame) -> np.ndarray:
        return self.fitted.predict(inputs)

    def forecast(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """`predicted`, its 90 % interval from `low` to `high`, and the domain's `objection`."""
        if inputs.empty:
            return pd.DataFrame(columns=["predicted", "low", "high", "objection"], dtype=float)
        imputed = self.training.preprocessor.impute(inputs)
        predicted, disagreement = self.fitted.vote(imputed)
        signs = Signs(predicted, disagreement, self.domain.nearest(imputed)[1])
        objections = self.domain.objections(inputs, signs.distance)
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
            self.fitted.recipe.fit(prepare(self.table, self.name, rows, self.cleaning))
            for rows, _ in each_fold(self.blueprint.fold)
        ]

    @cached_property
    def posterior(self) -> Posterior:
        return Posterior(self.blueprint.process, self.training)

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
    libraries: dict[str, str]  # the versions that it was chosen under
    findings: tuple[Finding, ...] = ()  # about its loading

    @property
    def fingerprint(self) -> object:
        return [target.fingerprint for target in self.targets.values()]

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
