"""Says which figures a run gets.

Each is a task of plain data, so an unchanged one is not redrawn.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from redoxlab.designs.analysis.analyse import DesignAnalysis
from redoxlab.designs.analysis.levels import SIGNAL_TO_NOISE
from redoxlab.designs.kinds import TWO_LEVELS
from redoxlab.explain.explanation import Explanation, ranked_inputs
from redoxlab.explain.sampling import LEADING_INPUTS
from redoxlab.explain.table_statistics import CORRELATIONS
from redoxlab.models.fitted import FittedModel, TargetModel
from redoxlab.models.search.comparison import Comparison
from redoxlab.optimize.recommend import Recommendations
from redoxlab.report.figures import data, dependence, designs, surfaces
from redoxlab.report.figures.accuracy import parity_charts, residual_charts, search_charts
from redoxlab.report.figures.answers import driver_charts, winner_charts
from redoxlab.report.figures.importance import shap_charts
from redoxlab.report.figures.measured import MEASURED_KINDS, measured_jobs
from redoxlab.report.figures.optimization import convergence_charts, front_charts
from redoxlab.report.figures.rendering import Job, Pictures, for_a_journal, rendered
from redoxlab.report.results import Results
from redoxlab.tables.cleaning.clean_table import CleanTable

KINDS = (
    *("category", "violin", "correlation", "parity", "search", "residual", "shap", "dependence"),
    *("interaction", "surface", "convergence", "front", "design", "winner", "driver"),
    *MEASURED_KINDS,
)
_FEWEST_FOR_A_VIOLIN = 8  # distinct values


def draw_figures(results: Results) -> Pictures:
    return rendered(jobs_of(results), KINDS)


def draw_for_a_journal(results: Results) -> dict[str, bytes]:
    return for_a_journal(jobs_of(results), results.study.reporting.journal)


def jobs_of(results: Results) -> list[Job]:
    """Lists the figures of a whole run. They share one queue, the grids of many panels first."""
    model, explained = results.model, results.explanations.items()
    levels: dict[str, str] = {
        name: target.assessment.level for name, target in model.targets.items()
    }
    is_planned = bool(model.table.design or results.measured.tests)
    return [
        *_models(model, results.comparisons, results.residuals),
        *measured_jobs(results.measured, levels),
        # The spread and the ties of levels that somebody chose say nothing.
        *([] if is_planned else _table(model.table, results.correlations, results.explanations)),
        *(job for name, found in explained for job in _explaining(model.targets[name], found)),
        *(job for name, found in explained for job in _design(model.targets[name], found.design)),
        *_recommendations(results.recommendations, model.table),
    ]


def _table(
    table: CleanTable, matrices: pd.DataFrame, explanations: dict[str, Explanation]
) -> list[Job]:
    leading = ranked_inputs(explanations)[:LEADING_INPUTS]
    shown = [name for name in table.frame if name in leading or name in table.targets]
    note = ""
    if len(leading) < table.inputs.shape[1]:
        note = f" Of {table.inputs.shape[1]} inputs, only the {len(leading)} leading are drawn."
    frame = table.frame[shown].rename(columns=table.with_unit)
    jobs: list[Job] = [
        ("correlation", data.correlation_charts, matrices.loc[how].loc[shown, shown], how, note)
        for how in CORRELATIONS
    ]
    jobs.append(
        ("violin", data.violin_charts, frame.loc[:, frame.nunique() >= _FEWEST_FOR_A_VIOLIN], note)
    )
    jobs.append(("category", data.category_charts, frame, note))
    return jobs


def _models(
    model: FittedModel, comparisons: dict[str, Comparison], residuals: pd.DataFrame
) -> list[Job]:
    jobs: list[Job] = []
    for name, comparison in comparisons.items():
        label, level = model.table.with_unit(name), model.targets[name].assessment.level
        measured = model.table.targets[name].dropna().rename(label)
        jobs.append(("parity", parity_charts, measured, comparison.contenders))
        tested = comparison.contenders[comparison.best.model].predictions["test"]
        held_out = (
            comparison.cross_fitted,
            tested,
            level,
            model.targets[name].assessment.splits_runs,
        )
        jobs.append(("winner", winner_charts, measured, *held_out))
        target_residuals = residuals[residuals["target"] == name]
        jobs.append(("residual", residual_charts, label, target_residuals, level))
        if model.study.modelling.search not in (["race"], ["grid"]):
            jobs.append(("search", search_charts, label, comparison.search.histories))
    return jobs


def _explaining(model: TargetModel, found: Explanation) -> list[Job]:
    label = model.table.with_unit
    target, y = label(model.name), model.measured.rename(label(model.name))
    scales = {label(name): scale for name, scale in model.scales.items()}
    rows = model.table.inputs.loc[y.index, list(found.curves)].rename(columns=label)
    numeric = {label(n): curve for n, curve in found.curves.items() if label(n) in scales}
    labelled = {n: curve for n, curve in found.curves.items() if n not in model.scales}
    effects = {label(name): effect for name, effect in found.local_effects.items()}
    pairs, slices = (
        [replace(s, x=s.x.rename(label(s.x.name)), y=s.y.rename(label(s.y.name))) for s in plotted]
        for plotted in (found.surfaces, found.interactions.slices)
    )
    interactions = replace(found.interactions, slices=slices)
    proxies = model.table.audit.source_proxies
    ranking: list[Job] = [
        ("driver", driver_charts, target, found.attribution.importance),
        ("shap", shap_charts, target, found.attribution, found.fold_importance, proxies),
    ]
    if not model.predictable:  # its curves would be pictures of noise
        return ranking
    return [
        *ranking,
        ("dependence", dependence.dependence_charts, target, numeric, rows, scales),
        ("dependence", dependence.local_effect_charts, target, effects, rows, scales),
        ("dependence", dependence.label_dependence_charts, target, labelled),
        ("interaction", surfaces.interaction_charts, target, interactions, scales),
        *(("surface", surfaces.surface_charts, surface, rows, y, scales) for surface in pairs),
    ]


def _design(model: TargetModel, found: DesignAnalysis | None) -> list[Job]:
    if found is None:
        return []
    target, labels = model.modelled_name, {n: model.table.with_unit(n) for n in model.table.inputs}
    by_level = (
        found.levels.means.set_index("level").groupby("factor", sort=False) if found.levels else []
    )
    ratios = {
        labels[n]: level_means[SIGNAL_TO_NOISE]
        for n, level_means in by_level
        if SIGNAL_TO_NOISE in level_means
    }
    means = {labels[factor]: level_means for factor, level_means in found.means.items()}
    is_charted = len(found.effects) and found.effects["p"].notna().all()
    tested = found.effects if is_charted and not found.fit.equation.coding.knots else []
    jobs: list[Job] = [
        ("design", designs.effect_charts, target, tested, found.fit.error.df),
        ("design", designs.level_charts, target, means, found.fit.design.kind in TWO_LEVELS),
        ("design", designs.level_charts, f"S/N ratio (dB) of {target}", ratios, False),
        ("design", designs.ternary_charts, target, found.ternaries, labels),
        ("design", designs.contour_charts, target, found.contours, labels),
        ("design", designs.diagnostic_charts, target, found.diagnostics, found.outlier_limit),
    ]
    return [job for job in jobs if len(job[3])]


def _recommendations(advice: Recommendations, table: CleanTable) -> list[Job]:
    jobs: list[Job] = [
        ("convergence", convergence_charts, name, optima.convergence, len(optima.settings))
        for optima in advice.optima.values()
        for name in [table.with_unit(optima.header.removesuffix(" predicted"))]
        if len(np.unique(optima.convergence[np.isfinite(optima.convergence)])) > 1
    ]
    if advice.front:
        labels = {name: table.with_unit(name) for name in table.frame}
        jobs.append(("front", front_charts, advice.front, labels))
    return jobs
