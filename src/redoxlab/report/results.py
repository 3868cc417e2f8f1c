"""Gathers everything that a run found, for the summary, the workbook and the page."""

from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from redoxlab.description.measured import Measured
from redoxlab.designs.analysis.analyse import DesignAnalysis
from redoxlab.explain.explanation import Explanation
from redoxlab.findings import Finding, quoted
from redoxlab.models.fitted import FittedModel
from redoxlab.models.search.comparison import Comparison
from redoxlab.models.validation.splits import Splits
from redoxlab.optimize.recommend import Recommendations
from redoxlab.report.figures.style import without_a_font
from redoxlab.report.tables.kinetics import kinetics_table
from redoxlab.schema.columns import Schema
from redoxlab.schema.overrides import overridden
from redoxlab.study import Study


@dataclass(frozen=True)
class Results:
    """Holds the outputs of every stage of one run."""

    study: Study
    comparisons: dict[str, Comparison]
    model: FittedModel
    recommendations: Recommendations
    description: pd.DataFrame
    correlations: pd.DataFrame
    explanations: dict[str, Explanation]
    residuals: pd.DataFrame
    measured: Measured

    @property
    def splits(self) -> Splits:
        """Returns the splits that the models were compared on."""
        return next(iter(self.comparisons.values())).search.splits

    @cached_property
    def schema(self) -> Schema:
        study = self.study
        return overridden(self.model.table.schema, study.targets, study.columns, study.optimization)

    @property
    def designs(self) -> dict[str, DesignAnalysis]:
        return {
            name: explanation.design
            for name, explanation in self.explanations.items()
            if explanation.design
        }

    @property
    def is_by_equations(self) -> bool:
        """Tells whether every target's model is the equation of a design."""
        return all(target.equation for target in self.model.targets.values())

    @cached_property
    def rate_constants(self) -> dict[str, pd.DataFrame]:
        return {name: kinetics_table(kinetics) for name, kinetics in self.measured.kinetics.items()}

    @cached_property
    def findings(self) -> list[Finding]:
        """Returns the findings, by the rows of the user's own sheets."""
        return self.model.table.origins.located(self.findings_by_long_row)

    @cached_property
    def findings_by_long_row(self) -> list[Finding]:
        """Returns the findings of every stage, with the rows of equal ones joined."""
        rows: dict[Finding, set[int]] = {}
        for finding in [
            *self.schema.findings,
            *self.model.table.findings,
            *self.splits.findings,
            *(f for target in self.model.targets.values() for f in target.outliers),
            *(f for comparison in self.comparisons.values() for f in comparison.findings),
            *self.recommendations.findings,
            *self.measured.findings,
            *self.model.findings,
            *self._about_fonts(),
        ]:
            rows.setdefault(replace(finding, rows=()), set()).update(finding.rows)
        return [replace(key, rows=tuple(sorted(numbers))) for key, numbers in rows.items()]

    def _about_fonts(self) -> list[Finding]:
        table = self.model.table
        boxed = without_a_font(
            [*table.frame, *(n for labels in table.labels.values() for n in labels)]
        )
        message = (
            f"No font on this computer has every character of {quoted(boxed)}, so the figures show "
            "boxes. Install one, such as Noto Sans CJK SC, and delete matplotlib's font list, "
            "fontlist-*.json in its cache folder. The SVG files hold the right text."
        )
        return [Finding("no_font", message)] * bool(boxed)
