"""Which figures a run gets. Each is a task of plain data, so an unchanged one is not redrawn."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from redoxlab.compute.queue import run_tasks
from redoxlab.explain.description import Description
from redoxlab.explain.electrochemistry import Electrochemistry
from redoxlab.explain.explanation import Explanation, ranked_inputs
from redoxlab.explain.residuals import Residuals
from redoxlab.explain.sampling import LEADING_INPUTS
from redoxlab.models.comparison import Comparison
from redoxlab.models.fitted import FittedModel, TargetModel
from redoxlab.optimize.recommend import Recommendations
from redoxlab.report import data_figures, dependence_figures, surface_figures
from redoxlab.report.charts import FONTS, Chart, Picture
from redoxlab.report.front_figures import front_charts
from redoxlab.report.kinetics_figures import kinetics_charts
from redoxlab.report.model_figures import parity_charts
from redoxlab.report.polarisation_figures import polarisation_charts
from redoxlab.report.residual_figures import residual_charts
from redoxlab.report.search_figures import search_charts
from redoxlab.report.shap_figures import shap_charts
from redoxlab.report.swarm_figures import convergence_charts
from redoxlab.study import Study
from redoxlab.tables.cleaning import CleanTable
from redoxlab.tables.column_units import with_unit

# A kind of figure, a function that draws some, and its arguments.
Job = tuple[str, Callable[..., list[Chart]], *tuple[Any, ...]]

KINDS = (
    *("category", "violin", "correlation", "parity", "search", "residual", "shap", "dependence"),
    *("interaction", "surface", "kinetics", "polarisation", "convergence", "front"),
)


def draw_figures(
    model: FittedModel,
    comparisons: dict[str, Comparison],
    residuals: dict[str, Residuals],
    description: Description,
    explanations: dict[str, Explanation],
    electrochemistry: Electrochemistry,
    recommendations: Recommendations,
    study: Study,
) -> dict[str, list[Picture]]:
    """By kind. They share one queue, the grids of many panels first."""
    jobs = [
        *_models(model, comparisons, residuals, study),
        *_curves(model, electrochemistry),
        *_table(model.table, description, explanations),
        *(job for n, own in explanations.items() for job in _explaining(model.targets[n], own)),
        *_recommendations(recommendations, model.table),
    ]
    # A cluster's workers may lack this machine's fonts.
    compute = study.compute.model_copy(update={"scheduler": None})
    tasks = [partial(_render, FONTS, *job[1:]) for job in jobs]
    drawn = run_tasks(tasks, "Figures", study.model_copy(update={"compute": compute}))
    pictures: dict[str, list[Picture]] = {kind: [] for kind in KINDS}
    for job, own in zip(jobs, drawn, strict=True):
        pictures[job[0]] += own
    return pictures


def _table(
    table: CleanTable, description: Description, explanations: dict[str, Explanation]
) -> list[Job]:
    leading = ranked_inputs(explanations)[:LEADING_INPUTS]
    shown = [name for name in table.frame if name in leading or name in table.targets]
    note = ""
    if len(leading) < table.inputs.shape[1]:
        note = f" Of {table.inputs.shape[1]} inputs, only the {len(leading)} leading are drawn."
    frame = table.frame[shown].rename(columns=partial(with_unit, table))
    jobs: list[Job] = [
        ("correlation", data_figures.correlation_charts, matrix.loc[shown, shown], method, note)
        for method, matrix in description.correlations.items()
    ]
    jobs.append(("violin", data_figures.violin_charts, frame, note))
    jobs.append(("category", data_figures.category_charts, frame, note))
    return jobs


def _models(
    model: FittedModel,
    comparisons: dict[str, Comparison],
    residuals: dict[str, Residuals],
    study: Study,
) -> list[Job]:
    jobs: list[Job] = []
    for name, comparison in comparisons.items():
        label, level = with_unit(model.table, name), model.targets[name].assessment.level
        measured = model.table.targets[name].dropna().rename(label)
        jobs.append(("parity", parity_charts, measured, comparison.contenders))
        jobs.append(("residual", residual_charts, label, residuals[name], level))
        if study.modelling.search not in (["race"], ["grid"]):
            jobs.append(("search", search_charts, label, comparison.histories))
    return jobs


def _explaining(model: TargetModel, found: Explanation) -> list[Job]:
    label = partial(with_unit, model.table)
    target, y = label(model.name), model.training.y.rename(label(model.name))
    scales = {label(name): scale for name, scale in model.domain.scales.items()}
    rows = model.table.inputs.loc[y.index, list(found.curves)].rename(columns=label)
    numeric = {label(n): curve for n, curve in found.curves.items() if label(n) in scales}
    labelled = {n: curve for n, curve in found.curves.items() if n in model.domain.labels}
    effects = {label(name): own for name, own in found.local_effects.items()}
    surfaces, slices = (
        [replace(s, x=s.x.rename(label(s.x.name)), y=s.y.rename(label(s.y.name))) for s in some]
        for some in (found.surfaces, found.interactions.slices)
    )
    interactions = replace(found.interactions, slices=slices)
    proxies = model.table.audit.source_proxies
    return [
        ("shap", shap_charts, target, found.attribution, found.fold_importance, proxies),
        ("dependence", dependence_figures.dependence_charts, target, numeric, rows, scales),
        ("dependence", dependence_figures.local_effect_charts, target, effects, rows, scales),
        ("dependence", dependence_figures.label_dependence_charts, target, labelled),
        ("interaction", surface_figures.interaction_charts, target, interactions, scales),
        *(("surface", surface_figures.surface_charts, own, rows, y, scales) for own in surfaces),
    ]


def _curves(model: FittedModel, found: Electrochemistry) -> list[Job]:
    label = partial(with_unit, model.table)
    jobs: list[Job] = [
        ("kinetics", kinetics_charts, k, label(n), label(k.time), model.targets[n].assessment.level)
        for n, k in found.kinetics.items()
    ]
    if cell := found.cell:
        jobs.append(("polarisation", polarisation_charts, cell, label(cell.current)))
    return jobs


def _recommendations(made: Recommendations, table: CleanTable) -> list[Job]:
    jobs: list[Job] = [
        ("convergence", convergence_charts, name, own.convergence, len(own.settings))
        for own in made.optima.values()
        for name in [with_unit(table, own.header.removesuffix(" predicted"))]
        if np.isfinite(own.convergence).any()
    ]
    if made.front:
        jobs.append(
            ("front", front_charts, made.front, {n: with_unit(table, n) for n in table.frame})
        )
    return jobs


def _render(fonts: tuple[str, ...], draw: Callable[..., list[Chart]], *data: Any) -> list[Picture]:
    """`fonts` serves the cache alone: a figure is drawn again once a font is installed."""
    return [chart.render() for chart in draw(*data)]
