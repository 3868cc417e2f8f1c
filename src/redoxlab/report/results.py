"""Everything that a run found, gathered for the summary, the workbook and the page."""

from dataclasses import dataclass, replace

from redoxlab.explain.description import Description
from redoxlab.explain.electrochemistry import Electrochemistry
from redoxlab.explain.explanation import Explanation
from redoxlab.explain.residuals import Residuals
from redoxlab.explain.what_if import WhatIf
from redoxlab.findings import Finding
from redoxlab.models.comparison import Comparison
from redoxlab.models.fitted import FittedModel
from redoxlab.models.splits import Splits
from redoxlab.optimize.recommend import Recommendations
from redoxlab.schema.columns import Schema
from redoxlab.schema.overrides import overridden
from redoxlab.study import Study


@dataclass(frozen=True)
class Results:
    study: Study
    splits: Splits
    comparisons: dict[str, Comparison]
    model: FittedModel
    recommendations: Recommendations
    description: Description
    explanations: dict[str, Explanation]
    residuals: dict[str, Residuals]
    electrochemistry: Electrochemistry
    what_if: WhatIf

    @property
    def schema(self) -> Schema:
        return overridden(self.model.table.schema, self.study)

    @property
    def findings(self) -> list[Finding]:
        """From every stage, with the rows of equal ones joined."""
        rows: dict[Finding, set[int]] = {}
        for finding in [
            *self.schema.findings,
            *self.model.table.findings,
            *self.splits.findings,
            *(f for target in self.model.targets.values() for f in target.training.outliers),
            *(f for comparison in self.comparisons.values() for f in comparison.findings),
            *self.recommendations.findings,
            *self.electrochemistry.findings,
            *self.model.findings,
        ]:
            rows.setdefault(replace(finding, rows=()), set()).update(finding.rows)
        return [replace(key, rows=tuple(sorted(numbers))) for key, numbers in rows.items()]
