"""The result of modelling. Explanation, optimisation and prediction know only this."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeVar

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import PERCENTAGE
from redoxlab.compute.queue import run_tasks
from redoxlab.findings import Finding
from redoxlab.models.blend import Choice, FittedChoice, Refit
from redoxlab.models.preparation.forms import needs_a_model
from redoxlab.models.recipe import FittedRecipe, Recipe, TrainingSet
from redoxlab.models.uncertainty.domain import Domain
from redoxlab.models.uncertainty.intervals import COVERAGE, HeldOut, Signs, Widths
from redoxlab.models.uncertainty.posterior import Posterior
from redoxlab.models.validation.assessment import Assessment
from redoxlab.models.validation.splits import each_fold
from redoxlab.models.zoo import QUADRATIC
from redoxlab.schema.columns import BLANK
from redoxlab.study import Cleaning, Study
from redoxlab.tables.audit.physical import impossible_rows
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.layout.added_columns import DOMAIN_NOTE, IN_DOMAIN, removal_header

Values = TypeVar("Values", np.ndarray, pd.Series)


@dataclass(frozen=True)
class Blueprint:
    """All that the search and the validation settled. With the table, one fit gives the model."""

    choice: Choice
    process: Recipe  # for the posterior
    assessment: Assessment
    held_out: pd.DataFrame  # by row: its `fold` and the fields of `Signs`
    fold: pd.Series  # of each training row, for the fold models


class TargetModel:
    """The chosen model or blend for one target, refitted on all rows.

    Only storage needs its `blueprint`, and only SHAP and the quadratic's ANOVA the `fitted` choice
    and its `training` set.
    """

    def __init__(
        self,
        blueprint: Blueprint,
        table: CleanTable,
        cleaning: Cleaning,
        training: TrainingSet,
        domain: Domain,
        fitted: FittedChoice,
        second_opinion: FittedRecipe | None,
    ) -> None:
        """The intervals of extreme predictions heed a `second_opinion`, if there is one."""
        self.name, self.assessment = str(training.y.name), blueprint.assessment
        self.choice, self.predictable = blueprint.choice, blueprint.assessment.predictable
        self.inputs, self.measured = training.inputs, training.y  # imputed, without the outliers
        self.limits, self.outliers = training.limits, training.outliers
        self.table, self.domain, self.scales = table, domain, domain.scales
        self.refit = Refit(self.choice, table, self.name, cleaning)
        self.blueprint, self.training, self.fitted = blueprint, training, fitted
        rows = blueprint.held_out
        imputed = self.impute(table.inputs.loc[rows.index])
        held_out = HeldOut(
            imputed,
            self.as_modelled(imputed, table.targets.loc[rows.index, self.name].to_numpy()),
            self._signs(imputed, *(rows[sign].to_numpy() for sign in Signs._fields)),
            rows["fold"].to_numpy(),
        )
        self.widths = Widths(held_out, training.as_removal, self.choice.clock, self.predictable)
        self.second_opinion = second_opinion
        # A design's equation needs no caution, and has its own intervals.
        self.equation = training.design if self.choice.model == QUADRATIC else None

    @property
    def fingerprint(self) -> object:
        """All that its answers depend on, for the cache."""
        held_out, fold = self.blueprint.held_out.to_numpy(), self.blueprint.fold.to_numpy()
        cases, other = self.domain.by_case, self.second_opinion and self.second_opinion.recipe
        rest = repr((cases.subject, cases.judged, other))
        return self.refit.fingerprint, self.predictable, held_out, fold, rest

    def impute(self, inputs: pd.DataFrame) -> pd.DataFrame:
        return self.training.preprocessor.impute(inputs)

    def as_modelled(self, imputed: pd.DataFrame, values: Values) -> Values:
        """What remains is modelled as its removal."""
        return self.training.start.removal(imputed, values) if self.training.start else values

    def per_point(self, imputed: pd.DataFrame) -> np.ndarray | float:
        """From a difference in what is modelled to one in the target."""
        return self.training.start.per_point(imputed) if self.training.start else 1.0

    @property
    def modelled_name(self) -> str:
        label = self.table.with_unit(self.name)
        return removal_header(label) if self.training.start else label

    def _signs(
        self, imputed: pd.DataFrame, predicted: np.ndarray, spread: np.ndarray, distance: np.ndarray
    ) -> Signs:
        return Signs(
            self.as_modelled(imputed, predicted), spread / self.per_point(imputed), distance
        )

    def nearest(self, inputs: pd.DataFrame) -> tuple[pd.Index, np.ndarray]:
        """For each row, the nearest training row and the distance to it."""
        return self.domain.nearest(self.impute(inputs))

    def folds(self, most: int) -> Iterator[tuple[pd.Index, pd.Index]]:
        """Rows to refit on, and rows held out. Under leave-one-out, folds are joined to `most`."""
        return each_fold(self.blueprint.fold % most)

    def predict(self, inputs: pd.DataFrame) -> np.ndarray:
        return self.fitted.predict(inputs)

    def forecast(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """`predicted`, its 90 % interval from `low` to `high`, and the domain's `objection`."""
        if inputs.empty:
            return pd.DataFrame(columns=["predicted", "low", "high", "objection"], dtype=float)
        imputed = self.impute(inputs)
        predicted, disagreement = self.fitted.vote(inputs)
        signs = self._signs(imputed, predicted, disagreement, self.domain.nearest(imputed)[1])
        objections = self.domain.objections(inputs, signs.distance)
        half = self.widths.half_widths(signs, imputed, np.array(objections) == "")
        centre = signs.predicted
        ends = np.array([centre - half, centre + half])
        if self.equation:
            own = centre + np.outer([-1, 1], self.equation.half_widths(imputed, COVERAGE))
            ends = np.where(needs_a_model(self.choice.clock, imputed), own, ends)
        elif other := self.second_opinion:
            ends = self.widths.at_the_extremes(
                centre, ends, imputed, lambda rows: self.as_modelled(rows, other.predict(rows))
            )
        if start := self.training.start:
            ends = start.left(imputed, np.clip(ends, *PERCENTAGE))[::-1]
        low, high = np.clip(ends, *self.limits)
        columns = {"predicted": predicted, "low": low, "high": high, "objection": objections}
        return pd.DataFrame(columns, inputs.index)

    @property
    def sound_rows(self) -> pd.Index:
        """Neither impossible nor a slip. What the three-sigma rule flags is mostly meant."""
        if self.refit.cleaning.outliers == "slips":
            return self.measured.index
        table, y = self.table, self.table.targets[self.name].dropna()
        inputs = table.inputs.loc[y.index]
        found = impossible_rows(inputs, y, table.schema, table.runs, table.time, self.limits)
        return y.index.difference([row for finding in found for row in finding.rows])

    @cached_property
    def posterior(self) -> Posterior:
        return Posterior(self.blueprint.process, self.training)

    @property
    def verdict(self) -> str | None:
        """What to tell the user when the model is of no use."""
        if self.predictable:
            return None
        if self.assessment.passes_its_tests is not None:
            return (
                f"This table cannot predict '{self.name}': the effects of the design's factors "
                "are no larger than its scatter could give."
            )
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
    def trained_on(self) -> pd.Index:
        """The rows that the model of any target learned from."""
        rows = pd.concat([target.measured for target in self.targets.values()]).index
        return rows.unique().sort_values()

    def fit_posteriors(self, names: Iterable[str]) -> None:
        """Through the queue and its cache, before each task of a search would fit its own."""
        lacking = [own for name in names if "posterior" not in vars(own := self.targets[name])]
        lacking = [own for own in lacking if not own.equation]
        tasks = [partial(Posterior, own.blueprint.process, own.training) for own in lacking]
        for own, posterior in zip(lacking, run_tasks(tasks, "Uncertainty"), strict=True):
            own.posterior = posterior

    def predict(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """For rows under the user's column names: predictions, intervals and the domain flag."""
        inputs = inputs[self.inputs].fillna(dict.fromkeys(self.table.labels, BLANK))
        columns: dict[str, object] = {}
        by_target = []
        for name, target in self.targets.items():
            forecast = target.forecast(inputs)
            by_target.append(forecast.pop("objection"))
            columns |= {f"{name} {part}": values.to_numpy() for part, values in forecast.items()}
            if start := self.table.schema[name].start:
                ends = forecast[["predicted", "high", "low"]].to_numpy().T
                removals = (
                    start.removal(target.impute(inputs), ends).round(10) if len(inputs) else ends
                )
                columns |= zip(
                    (removal_header(name) + end for end in ("", " low", " high")),
                    removals,
                    strict=True,
                )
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
