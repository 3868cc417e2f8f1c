"""Writes results.xlsx, which holds every table."""

import io
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from redoxlab.designs.analysis.response_surface import ResponseSurface
from redoxlab.explain.residuals import by_source
from redoxlab.explain.table_statistics import CORRELATIONS
from redoxlab.optimize.operating_window import window_text
from redoxlab.optimize.recommend import Recommendations
from redoxlab.report.results import Results
from redoxlab.report.tables.curves import curve_sheets
from redoxlab.report.tables.kinetics import kinetics_sheets
from redoxlab.report.tables.scores import (
    level_scores,
    metrics_table,
    misses_table,
    search_lines,
    stacked,
)
from redoxlab.report.text.findings import findings_table
from redoxlab.report.text.models import equation_text, form_text, settings_text
from redoxlab.schema.columns import conditions_text


def write_workbook(sheets: dict[str, pd.DataFrame], path: Path) -> None:
    # XlsxWriter would hide a full disk behind an error of its own.
    path.write_bytes(workbook_bytes(sheets))


def workbook_bytes(sheets: dict[str, pd.DataFrame]) -> bytes:
    content = io.BytesIO()
    with pd.ExcelWriter(
        content, "xlsxwriter", engine_kwargs={"options": {"in_memory": True}}
    ) as writer:
        for name, frame in sheets.items():
            sheet = writer.book.add_worksheet(name)
            # Left alone, XlsxWriter turns text such as "=A1" or "{=A1}" into formulas.
            sheet.add_write_handler(str, _write_text)
            frame.to_excel(writer, sheet_name=name, index=False, freeze_panes=(1, 0))
            sheet.autofit(400)
    return content.getvalue()


def is_our_workbook(path: Path) -> bool:
    try:
        with CalamineWorkbook.from_path(path) as book:
            return {"Optima", "Checklist", "About"} <= set(book.sheet_names)
    except CalamineError:
        return False


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int | None:
    return sheet.write_string(row, column, text, *style) if text else None


def workbook_sheets(results: Results, methods: dict[str, str]) -> dict[str, pd.DataFrame]:
    comparisons, data, table = results.comparisons, results.study.data, results.model.table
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
    about = {
        "study": results.study.title or results.study.study,
        "table": results.model.table.file_name,
        "SHA-256": results.model.table.sha256,
        "simulated": "yes" if data.simulated else "no",
        "description": data.description,
        "experiment": results.study.experiment,
        "methods": " ".join(methods.values()),
    }
    return {
        **_advice_sheets(results.recommendations),
        "Validation": pd.DataFrame(validation),
        "Metrics": metrics_table(comparisons),
        "Candidates": pd.DataFrame(candidates),
        "Searches": pd.DataFrame(searches),
        **_equation_sheets(results),
        **kinetics_sheets(results.measured.kinetics, results.rate_constants),
        **curve_sheets(results.measured, table),
        **_explanation_sheets(results),
        "Columns": results.schema.frame,
        "Findings": findings_table(results.findings),
        "Statistics": results.description,
        **{
            how: results.correlations.loc[how].reset_index(names="column", allow_duplicates=True)
            for how in CORRELATIONS
        },
        "Clean table": table.frame.join(table.origins.frame(table.frame.index)).reset_index(
            allow_duplicates=True
        ),
        "Splits": results.splits.frame.reset_index(),
        "Checklist": pd.DataFrame(methods.items(), columns=["question", "answer"]),
        "About": pd.DataFrame(about.items(), columns=["item", "value"]),
    }


def _advice_sheets(recommendations: Recommendations) -> dict[str, pd.DataFrame]:
    windows = [
        {
            "objective": name,
            "case": conditions_text({given: row[given] for given in optima.context}),
        }
        | {"input": column, "optimum": row[column]}
        | (
            {"or": window_text(window)}
            if isinstance(window, list)
            else {"from": window[0], "to": window[1]}
        )
        for name, optima in recommendations.optima.items()
        for row, by_input in zip(optima.settings.to_dict("records"), optima.windows, strict=True)
        for column, window in by_input.items()
    ]
    optional = {
        "Nearly as good": pd.DataFrame(windows),
        "Without an optimum": misses_table(recommendations),
        "Trade-off": recommendations.front_frame,
        "Next experiments": recommendations.batch_frame,
    }
    return {"Optima": recommendations.frame} | {n: t for n, t in optional.items() if len(t)}


def _equation_sheets(results: Results) -> dict[str, pd.DataFrame]:
    full = {
        name: explanation.quadratic
        for name, explanation in results.explanations.items()
        if explanation.quadratic
    }
    reduced = {name: design.reduced for name, design in results.designs.items() if design.reduced}
    sheets = _surface_sheets(full, "Quadratic", "ANOVA")
    sheets |= _surface_sheets(reduced, "Reduced", "Reduced ANOVA")
    titles = {"effects": "Effects", "path": "Steepest path", "orders": "Orders in turn"}
    titles |= {"diagnostics": "Run diagnostics", "confirmation": "Confirmation"}
    for field, title in titles.items():
        tables = {n: t for n, design in results.designs.items() if len(t := getattr(design, field))}
        sheets |= {title: stacked(tables)} if tables else {}
    if levels := {name: found.levels for name, found in results.designs.items() if found.levels}:
        sheets["Level means"] = stacked({name: by_level.means for name, by_level in levels.items()})
        sheets["Factor ranks"] = stacked(
            {name: by_level.factors for name, by_level in levels.items()}
        )
    return sheets


def _surface_sheets(
    surfaces: dict[str, ResponseSurface], title: str, anova: str
) -> dict[str, pd.DataFrame]:
    if not surfaces:
        return {}
    fits = [
        {"target": name, "rows": s.rows, "r2": s.r2, "adjusted r2": s.adjusted_r2}
        | {"predicted r2": s.predicted_r2, "lack of fit p": s.lack_of_fit_p}
        | {"equation": equation_text(s, "actual")}
        | {"coded as -1 to 1": "; ".join(f"{n}: {a:g} to {b:g}" for n, (a, b) in s.coding.items())}
        | {"adequate precision": s.adequate_precision, "variation (%)": s.variation}
        for name, s in surfaces.items()
    ]
    return {
        title: pd.DataFrame(fits),
        f"{title} terms": stacked({name: s.coefficients for name, s in surfaces.items()}),
        anova: stacked({name: s.anova for name, s in surfaces.items()}),
    }


def _explanation_sheets(results: Results) -> dict[str, pd.DataFrame]:
    explanations, proxies = results.explanations, results.model.table.audit.source_proxies
    importance = [
        {"target": name, "input": column, "mean absolute SHAP": value}
        | explanation.fold_importance.loc[column].add_prefix("fold ").to_dict()
        | {"stands for its source": column in proxies}
        for name, explanation in explanations.items()
        for column, value in explanation.attribution.importance.items()
    ]
    dependence = [
        {"target": name, "input": column, "value": value, "mean prediction": mean}
        for name, explanation in explanations.items()
        for column, curve in explanation.curves.items()
        for value, mean in curve.mean.items()
    ]
    effects = [
        {"target": name, "input": column, "value": value, "effect": effect}
        | {"moves with": found.partner, "correlation": found.correlation}
        for name, explanation in explanations.items()
        for column, found in explanation.local_effects.items()
        for value, effect in found.curve.items()
    ]
    by_target = results.residuals.groupby("target", sort=False)
    sources = {
        name: by_source(residuals).reset_index()
        for name, residuals in by_target
        if "source" in residuals
    }
    sheets = {
        "Importance": pd.DataFrame(importance),
        "Partial dependence": pd.DataFrame(dependence),
        "Local effects": pd.DataFrame(effects),
        "Interactions": stacked({n: e.interactions.strengths for n, e in explanations.items()}),
        "Residuals": results.residuals,
        "Residuals by source": stacked(sources) if sources else pd.DataFrame(),
    }
    return {name: table for name, table in sheets.items() if len(table)}
