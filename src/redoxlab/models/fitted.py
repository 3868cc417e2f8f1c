"""Holds the result of modelling: each target's predictor, and the record of how it was made."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from redoxlab.findings import Finding
from redoxlab.models.blend import Choice, FittedChoice
from redoxlab.models.laws.laws import Laws
from redoxlab.models.predictor import INTERVAL, LeastSquaresUncertainty, Predictor, Uncertainty
from redoxlab.models.preparation.forms import needs_a_model
from redoxlab.models.preparation.outliers import impossible_in
from redoxlab.models.recipe import Recipe
from redoxlab.models.training import TrainingSet
from redoxlab.models.uncertainty.domain import Domain
from redoxlab.models.uncertainty.held_out import COVERAGE
from redoxlab.models.uncertainty.new_labels import NewLabels
from redoxlab.models.validation.assessment import Assessment
from redoxlab.models.zoo import QUADRATIC
from redoxlab.schema.columns import BLANK
from redoxlab.study import Cleaning, Study
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.layout.added_columns import DOMAIN_NOTE, IN_DOMAIN, removal_header

PARTS = ("predicted", "low", "high")


@dataclass(frozen=True)
class Blueprint:
    """Holds all that search and validation settled. With the table, one fit gives the model."""

    choice: Choice
    process: Recipe  # behind the uncertainty
    assessment: Assessment
    held_out: pd.DataFrame  # by row, what the intervals were calibrated on


class TargetModel:
    """Holds the chosen model or blend for one target, refitted on all rows."""

    def __init__(
        self,
        blueprint: Blueprint,
        table: CleanTable,
        training: TrainingSet,
        fitted: FittedChoice,
        domain: Domain,
        uncertainty: Uncertainty,
        cleaning: Cleaning | None,
    ) -> None:
        """Builds the predictor. With no `cleaning` (format 2), it has no laws or `NewLabels`."""
        self.blueprint, self.table, self.training = blueprint, table, training
        self.name, self.choice = str(training.y.name), blueprint.choice
        self.assessment, self.predictable = blueprint.assessment, blueprint.assessment.predictable
        self.inputs, self.outliers, self.scales = training.inputs, training.outliers, domain.scales
        self.measured = training.transform.to_planned(table.targets[self.name][training.y.index])
        self.equation = training.design if self.choice.model == QUADRATIC else None
        at_zero = training.y[~needs_a_model(self.choice.clock, training.inputs)].abs()
        headline, is_published = (
            self.assessment.headline,
            self.assessment.passes_its_tests is not None,
        )
        readings = table.targets[self.name][training.y.index]
        self.predictor = Predictor(
            self.name,
            fitted,
            LeastSquaresUncertainty(self.equation) if self.equation else uncertainty,
            domain,
            self.choice.clock,
            None if at_zero.empty else float(at_zero.quantile(COVERAGE)),
            float(np.ptp(training.y)),
            (headline.of_the_removal or headline.scores).rmse or 0.0,
            is_published,
            Laws.of(table, training) if cleaning else None,
            NewLabels(self.choice, table, readings, cleaning) if cleaning else None,
        )

    @property
    def fingerprint(self) -> object:
        """Returns all that its answers depend on, for the cache."""
        plan, laws = self.blueprint, self.predictor.laws
        ties = [(ranges.keys, ranges.names) for ranges in self.predictor.domain.ties.every]
        made = plan.choice, plan.process, self.training.preprocessor.neighbours, self.name
        rest = repr(
            (made, ties, self.predictable, laws and laws.apparatus, self.table.schema.meters)
        )
        return self.table.fingerprint, self.inputs.index.to_numpy(), plan.held_out.to_numpy(), rest

    @property
    def modelled_name(self) -> str:
        label = self.table.with_unit(self.name)
        return removal_header(label) if self.training.transform.start else label

    @property
    def is_untested(self) -> bool:
        """Tells whether the model is the equation of a saturated design."""
        return bool(self.equation and self.equation.is_saturated)

    @property
    def verdict(self) -> str | None:
        """Returns what to tell the user when the model is of no use."""
        if self.predictable:
            return None
        if self.equation and self.equation.support.lost:
            return f"This table cannot predict '{self.name}': its design lacks a run."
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
    """Predicts every target of a study. This is the model that a run stores."""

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
        """Returns the rows that the model of any target learned from."""
        rows = pd.concat([target.measured for target in self.targets.values()]).index
        return rows.unique().sort_values()

    def sound_rows(self, name: str) -> pd.Index:
        """Returns the rows that are neither impossible nor a slip. Most beyond 3σ are meant."""
        if self.study.cleaning.outliers == "slips":
            return self.targets[name].measured.index
        y = self.table.targets[name].dropna()
        return y.index.difference(impossible_in(self.table, y))

    def conditions_in(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Returns the rows' inputs, and what they give of a rig that the table never varied."""
        laws = next(iter(self.targets.values())).predictor.laws
        return rows[
            self.inputs + [n for n in (laws.apparatus.constants if laws else []) if n in rows]
        ]

    def predict(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """Returns the predictions, intervals and domain flag of rows under the user's names."""
        inputs = self.conditions_in(inputs).fillna(dict.fromkeys(self.table.labels, BLANK))
        columns: dict[str, object] = {}
        by_target = []
        for name, target in self.targets.items():
            predictor = target.predictor
            ends, imputed = predictor.quantiles(inputs, INTERVAL), predictor.impute(inputs)
            by_target.append(predictor.objections(inputs))
            # An interval with no end, for a new label of a result with no limit, predicts nothing.
            ends[:, np.isinf(ends).any(axis=0) | predictor.is_impossible(inputs)] = np.nan
            columns |= zip((f"{name} {part}" for part in PARTS), ends, strict=True)
            if start := self.table.schema[name].start:
                headers = (removal_header(name) + end for end in ("", " low", " high"))
                removals = start.removal(imputed, ends[[0, 2, 1]]).round(10)
                columns |= zip(headers, removals, strict=True)
            if target.verdict:
                columns[f"{name} verdict"] = target.verdict
        notes = [self._note(reasons) for reasons in zip(*by_target, strict=True)]
        columns |= {IN_DOMAIN: np.array([not note for note in notes], bool), DOMAIN_NOTE: notes}
        return pd.DataFrame(columns, index=inputs.index)

    def _note(self, reasons: tuple[str, ...]) -> str:
        """Joins the reasons, since targets with gaps have domains of their own."""
        if len(set(reasons)) == 1:
            return reasons[0]
        named = zip(self.targets, reasons, strict=True)
        return "; ".join(f"for {name}, {reason}" for name, reason in named if reason)
