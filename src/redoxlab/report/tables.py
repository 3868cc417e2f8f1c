"""A run's results as flat tables."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import pandas as pd

from redoxlab.models.comparison import Comparison
from redoxlab.report.results import Results
from redoxlab.report.wording import params_text, rows_text
from redoxlab.tables.findings import Finding


def metrics_table(comparisons: Mapping[str, Comparison]) -> pd.DataFrame:
    return pd.DataFrame(
        {"target": target, "model": name}
        | {
            f"{part} {metric}": value
            for part, scores in contender.scores.items()
            for metric, value in asdict(scores).items()
        }
        | {
            "hyperparameters": params_text(contender.recipe.params) if contender.recipe else "",
            "error": contender.error,
        }
        for target, comparison in comparisons.items()
        for name, contender in comparison.contenders.items()
    )


def findings_table(findings: Sequence[Finding]) -> pd.DataFrame:
    rows = [(finding.kind, finding.message, rows_text(finding.rows)) for finding in findings]
    return pd.DataFrame(rows, columns=["kind", "message", "rows"])


def workbook_sheets(results: Results) -> dict[str, pd.DataFrame]:
    comparisons, explanations = results.comparisons, results.explanations
    data = results.study.data
    validation = [
        {"target": name, "new": level, **asdict(scores)}
        | {"rmse of the mean": model.assessment.baselines[level].rmse}
        for name, model in results.model.targets.items()
        for level, scores in model.assessment.scores.items()
    ]
    candidates = [
        {"target": name, "model": recipe.model, "hyperparameters": params_text(recipe.params)}
        | {f"cv {metric}": value for metric, value in asdict(scores).items()}
        for name, comparison in comparisons.items()
        for recipe, scores in comparison.candidates
    ]
    importance = [
        {"target": name, "input": column, "mean absolute SHAP": value}
        for name, explanation in explanations.items()
        for column, value in explanation.attribution.importance.items()
    ]
    dependence = [
        {"target": name, "input": column, "value": value, "mean prediction": mean}
        for name, explanation in explanations.items()
        for column, curve in explanation.curves.items()
        for value, mean in curve.items()
    ]
    about = {
        "study": results.study.title or results.study.study,
        "table": results.model.table.file_name,
        "SHA-256": results.model.table.sha256,
        "simulated": "yes" if data.simulated else "no",
        "description": data.description,
    }
    return {
        "Optima": results.recommendations.frame,
        "Validation": pd.DataFrame(validation),
        "Metrics": metrics_table(comparisons),
        "Candidates": pd.DataFrame(candidates),
        "Importance": pd.DataFrame(importance),
        "Partial dependence": pd.DataFrame(dependence),
        "Findings": findings_table(results.findings),
        "Statistics": results.description.frame,
        **{
            method: matrix.reset_index(names="column", allow_duplicates=True)
            for method, matrix in results.description.correlations.items()
        },
        "Clean table": results.model.table.frame.reset_index(allow_duplicates=True),
        "Splits": results.splits.frame.reset_index(),
        "About": pd.DataFrame(about.items(), columns=["item", "value"]),
    }
