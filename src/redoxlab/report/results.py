"""Everything that a run found, gathered for the summary, the workbook and the page."""

from dataclasses import dataclass

from redoxlab.explain.description import Description
from redoxlab.explain.electrochemistry import Electrochemistry
from redoxlab.explain.explanation import Explanation
from redoxlab.explain.residuals import Residuals
from redoxlab.explain.what_if import WhatIf
from redoxlab.models.comparison import Comparison
from redoxlab.models.fitted import FittedModel
from redoxlab.models.splits import Splits
from redoxlab.optimize.recommend import Recommendations
from redoxlab.study import Study
from redoxlab.tables.findings import Finding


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
    def findings(self) -> list[Finding]:
        """From every stage, with the rows of equal messages joined."""
        rows: dict[tuple[str, str], set[int]] = {}
        for finding in [
            *self.model.table.findings,
            *self.splits.findings,
            *(f for target in self.model.targets.values() for f in target.training.outliers),
            *(f for comparison in self.comparisons.values() for f in comparison.findings),
            *self.recommendations.findings,
            *self.electrochemistry.findings,
            *self.model.findings,
        ]:
            rows.setdefault((finding.kind, finding.message), set()).update(finding.rows)
        return [Finding(*key, tuple(sorted(numbers))) for key, numbers in rows.items()]
