"""Builds summary.json: a run's results for programs to read."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from redoxlab.designs.analysis.analyse import DesignAnalysis
from redoxlab.designs.analysis.response_surface import ResponseSurface
from redoxlab.models.blend import Blend
from redoxlab.models.search.comparison import Contender
from redoxlab.optimize.recommend import Recommendations
from redoxlab.report.results import Results
from redoxlab.report.tables.curves import efficiency_table, history_table, polarisation_table
from redoxlab.report.tables.scores import level_scores, misses_table, search_lines
from redoxlab.report.text.models import equation_text, headline_reason
from redoxlab.schema.columns import Column

SUMMARY_FORMAT = 1


def summarise(results: Results, methods: dict[str, str]) -> dict[str, Any]:
    table, splits, data = results.model.table, results.splits, results.study.data
    cell = results.measured.cell
    return {
        "format": SUMMARY_FORMAT,
        "study": results.study.study,
        "experiment": results.study.experiment,
        "seed": results.study.seed,
        "data": {"file": table.file_name, "sha256": table.sha256, "simulated": data.simulated},
        "rows": {
            "read": table.rows_read,
            "used": len(table.inputs),
            "train": len(splits.training_rows),
            "test": len(splits.test_rows),
        },
        "inputs": results.model.inputs,
        "columns": {name: _column(column) for name, column in results.schema.columns.items()},
        "source_proxies": table.audit.source_proxies,
        "runs": {
            "count": table.runs.number.nunique(),
            "found_by": table.runs.method,
            "axis": table.runs.axis,
        },
        "validation": {
            "by": splits.level,
            "folds": splits.count,
            "leave_one_out": splits.leave_one_out,
        },
        "findings": [
            asdict(finding) | {"severity": finding.severity} for finding in results.findings
        ],
        "targets": {name: _target(results, name) for name in results.model.targets},
        "optimization": _optimization(results.recommendations),
        "polarisation": cell and _records(polarisation_table(cell)),
        "efficiencies": _records(efficiency_table(results.measured, table)),
        "methods": " ".join(methods.values()),
    }


def _column(column: Column) -> dict[str, Any]:
    entry = {key: getattr(column, key) for key in ("role", "quantity", "unit", "why")}
    return entry | {"limits": [column.low, column.high]}


def _optimization(recommendations: Recommendations) -> dict[str, Any]:
    objectives = {}
    for objective in recommendations.objectives:
        optima = recommendations.optima.get(objective.name)
        goal = "maximize" if objective.direction > 0 else "minimize"
        objectives[objective.name] = {
            "goal": None if objective.is_open else goal if objective.aim is None else objective.aim,
            "optima": len(optima.settings) if optima else 0,
            "inputs": optima and optima.parts,
        }
    return {
        "objectives": objectives,
        "constraints": [str(constraint) for constraint in recommendations.constraints],
        "demands": recommendations.demands,
        "without_an_optimum": misses_table(recommendations).to_dict("records"),
    }


def _target(results: Results, name: str) -> dict[str, Any]:
    model, comparison = results.model.targets[name], results.comparisons[name]
    assessment, explanation = model.assessment, results.explanations[name]
    kinetics, design = results.rate_constants.get(name), explanation.design
    histories = results.measured.histories.get(name)
    beside = assessment.with_impossible_rows
    return {
        "best_model": comparison.best.model,
        "predictable": assessment.predictable,
        "verdict": model.verdict,
        "rows_trained_on": len(model.measured),
        "models": {key: _contender(value) for key, value in comparison.contenders.items()},
        "headline": {
            "level": assessment.level,
            "reason": headline_reason(assessment),
            "impossible_rows": assessment.impossible_rows,
            "with_impossible_rows": beside and asdict(beside),
        },
        "validation": {level: level_scores(r) for level, r in assessment.results.items()},
        "on_new_labels": {name: level_scores(r) for name, r in assessment.on_new_labels.items()},
        "baseline": {level: asdict(r.baseline) for level, r in assessment.results.items()},
        "searches": search_lines(comparison),
        "importance": explanation.attribution.importance.to_dict(),
        "importance_by_fold": {n: list(row) for n, row in explanation.fold_importance.iterrows()},
        "interactions": _records(explanation.interactions.strengths),
        "kinetics": None if kinetics is None else _records(kinetics),
        "reactors": None if histories is None else _records(history_table(histories)),
        "equations_are_of": model.modelled_name,
        "noise_floor": results.model.table.audit.noise_floors[name],
        "time_course": explanation.time_course and asdict(explanation.time_course),
        "quadratic": explanation.quadratic and _quadratic(explanation.quadratic),
        "reduced": design and design.reduced and _quadratic(design.reduced),
        "design": design and _design(design),
    }


def _contender(contender: Contender) -> dict[str, Any]:
    recipe, failure = contender.recipe, contender.failure
    entry: dict[str, Any] = {part: asdict(scores) for part, scores in contender.scores.items()}
    entry |= dict.fromkeys(["form", "params", "error", "left_out"])
    if isinstance(recipe, Blend):
        members = list(zip(recipe.members, recipe.weights, strict=True))
        entry["weights"] = {
            name: sum(weight for member, weight in members if member.model == name)
            for name in dict.fromkeys(member.model for member in recipe.members)
        }
    elif recipe:
        entry |= {"form": recipe.form.name, "params": recipe.params}
    elif failure:
        entry["left_out" if failure.unsuited else "error"] = failure.reason
    return entry


def _quadratic(surface: ResponseSurface) -> dict[str, Any]:
    figures = ["rows", "p", "lack_of_fit_p", "r2", "r2_within_blocks", "adjusted_r2"]
    figures += ["predicted_r2", "adequate_precision", "variation", "symbols", "coding"]
    stationary = asdict(surface.stationary) if surface.stationary else {}
    return {
        "equation": equation_text(surface, "actual"),
        "holds_from": surface.holds_from and dict([surface.holds_from]),
        "sampled_at": surface.sampled_at and dict([surface.sampled_at]),
        **{name: getattr(surface, name) for name in figures},
        "stationary_point": stationary.pop("point", None),
        "stationary": stationary or None,
        "coefficients": _records(surface.coefficients),
        "anova": _records(surface.anova),
    }


def _design(found: DesignAnalysis) -> dict[str, Any]:
    tables, levels = ("effects", "path", "orders", "diagnostics", "confirmation"), found.levels
    return {
        "kind": found.fit.design.kind,
        "runs": len(found.fit.equation.y),
        "significant": None if found.fit.is_saturated else found.fit.is_significant,
        "saturated": found.fit.is_saturated,
        "not_estimable": found.not_estimable,
        "hidden_by_blocks": found.hidden,
        "covariates": list(found.fit.equation.coding.covariates),
        "level_means": _records(levels.means) if levels else [],
        "factors": _records(levels.factors) if levels else [],
        "best_levels": levels and levels.best,
        "additive_optimum": levels and levels.additive_optimum,
        "sampled_at": found.sampled_at and dict([found.sampled_at]),
        "blocks": found.fit.block_shifts,
        "curvature_p": found.curvature_p,
        "box_cox": found.box_cox and asdict(found.box_cox),
    } | {name: _records(getattr(found, name)) for name in tables}


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
