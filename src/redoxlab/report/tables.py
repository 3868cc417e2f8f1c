"""A run's results as flat tables."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from redoxlab.models.comparison import Comparison
from redoxlab.models.validation import LevelResult
from redoxlab.optimize.givens import case_text
from redoxlab.optimize.leeway import leeway_text
from redoxlab.optimize.recommend import Recommendations
from redoxlab.report.finding_lines import findings_table
from redoxlab.report.model_wording import equation_text, form_text, settings_text
from redoxlab.report.results import Results


def metrics_table(comparisons: Mapping[str, Comparison]) -> pd.DataFrame:
    return pd.DataFrame(
        {"target": target, "model": name}
        | {
            f"{part} {metric}": value
            for part, scores in contender.scores.items()
            for metric, value in asdict(scores).items()
        }
        | {
            "form": contender.recipe and form_text(contender.recipe),
            "hyperparameters": contender.recipe and settings_text(contender.recipe),
            "why unscored": contender.setback and contender.setback.reason,
        }
        for target, comparison in comparisons.items()
        for name, contender in comparison.contenders.items()
    )


def level_scores(result: LevelResult) -> dict[str, Any]:
    verdict: dict[str, Any] = {"groups": result.groups, "beats_the_mean": result.beats_the_mean}
    if result.r2_after_the_start is not None:
        verdict["r2_after_the_start"] = result.r2_after_the_start
    return asdict(result.scores) | asdict(result.spread) | verdict


def search_lines(comparison: Comparison) -> list[dict[str, Any]]:
    """How each strategy did for each model, by the polarisation paper's log(1 + MSE)."""
    lines = []
    for (model, strategy), errors in comparison.histories.items():
        scored = bool(np.isfinite(errors).any())
        lines.append(
            {
                "model": model,
                "search": strategy,
                "evaluations": len(errors),
                "log_1_plus_mse": float(np.log1p(min(errors))) if scored else None,
                "found_at": int(np.argmin(errors)) + 1 if scored else None,
            }
        )
    return lines


def workbook_sheets(results: Results) -> dict[str, pd.DataFrame]:
    comparisons, explanations = results.comparisons, results.explanations
    data = results.study.data
    validation = [
        {"target": name, "new": level, "headline": level == model.assessment.level}
        | level_scores(result)
        | {"rmse of the mean": result.baseline.rmse}
        for name, model in results.model.targets.items()
        for level, result in model.assessment.results.items()
    ]
    candidates = [
        {"target": name, "model": recipe.model, "form": form_text(recipe)}
        | {"hyperparameters": settings_text(recipe)}
        | {f"cv {metric}": value for metric, value in asdict(scores).items()}
        for name, comparison in comparisons.items()
        for recipe, scores in comparison.candidates
    ]
    searches = [
        {"target": name} | line
        for name, comparison in comparisons.items()
        for line in search_lines(comparison)
    ]
    importance = [
        {"target": name, "input": column, "mean absolute SHAP": value}
        | {"stands for its source": column in results.model.table.audit.source_proxies}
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
        **_advice_sheets(results.recommendations),
        "Validation": pd.DataFrame(validation),
        "Metrics": metrics_table(comparisons),
        "Candidates": pd.DataFrame(candidates),
        "Searches": pd.DataFrame(searches),
        **_quadratic_sheets(results),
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


def misses_table(recommendations: Recommendations) -> pd.DataFrame:
    rows = [(m.objective, m.case, m.reason, m.nearest) for m in recommendations.misses]
    return pd.DataFrame(rows, columns=["objective", "case", "reason", "nearest"])


def _advice_sheets(recommendations: Recommendations) -> dict[str, pd.DataFrame]:
    leeway = [
        {"objective": name, "case": case_text(row[optima.named("context")].to_dict())}
        | {"input": column, "optimum": row[column]}
        | (
            {"or": leeway_text(room)}
            if isinstance(room, list)
            else {"from": room[0], "to": room[1]}
        )
        for name, optima in recommendations.optima.items()
        for (_, row), rooms in zip(optima.settings.iterrows(), optima.leeway, strict=True)
        for column, room in rooms.items()
    ]
    optional = {
        "Nearly as good": pd.DataFrame(leeway),
        "Without an optimum": misses_table(recommendations),
        "Trade-off": recommendations.front_frame,
        "Next experiments": recommendations.batch_frame,
    }
    return {"Optima": recommendations.frame} | {n: t for n, t in optional.items() if len(t)}


def _quadratic_sheets(results: Results) -> dict[str, pd.DataFrame]:
    surfaces = {name: e.quadratic for name, e in results.explanations.items() if e.quadratic}
    if not surfaces:
        return {}
    fits = [
        {"target": name, "rows": s.rows, "r2": s.r2, "adjusted r2": s.adjusted_r2}
        | {"predicted r2": s.predicted_r2, "lack of fit p": s.lack_of_fit_p}
        | {"equation": equation_text(s, "actual")}
        | {"coded as -1 to 1": "; ".join(f"{n}: {a:g} to {b:g}" for n, (a, b) in s.coding.items())}
        for name, s in surfaces.items()
    ]

    def stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(tables, names=["target"]).reset_index("target")

    return {
        "Quadratic": pd.DataFrame(fits),
        "Quadratic terms": stacked({name: s.coefficients for name, s in surfaces.items()}),
        "ANOVA": stacked({name: s.anova for name, s in surfaces.items()}),
    }
