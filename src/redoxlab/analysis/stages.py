"""The stages that take more than one call, or one for each target. `pipelines` has their order."""

import pandas as pd

from redoxlab.chemistry.units import with_unit
from redoxlab.explain.curves.electrochemistry import Electrochemistry, analyse_curves
from redoxlab.explain.explanation import Explanation, explain, ranked_inputs
from redoxlab.explain.what_if import WhatIf, what_if
from redoxlab.findings import Finding, about_rows
from redoxlab.models.final_fit import fit_on_all_rows
from redoxlab.models.fitted import FittedModel
from redoxlab.models.search.comparison import Comparison, compare_models
from redoxlab.models.search.tuning import Search, search_models
from redoxlab.models.validation.assessment import Assessment, assess
from redoxlab.models.validation.splits import Splits
from redoxlab.optimize.recommend import Recommendations, define_search_space
from redoxlab.optimize.space.plan import Plan
from redoxlab.report.text.findings import findings_table
from redoxlab.schema.overrides import overridden
from redoxlab.study import (
    Cleaning,
    Columns,
    Modelling,
    Optimization,
    Prediction,
    Reporting,
    Study,
    Target,
)
from redoxlab.tables.cells.numbers import cell_text
from redoxlab.tables.cleaning.candidates import CandidateList
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.new_rows import beside, read_inputs
from redoxlab.tables.files.opening import TableFile
from redoxlab.tables.layout.added_columns import IN_DOMAIN
from redoxlab.tables.layout.reading import RawTable, read_table

Targets = dict[str, Target]
Searches = dict[str, Search]
Comparisons = dict[str, Comparison]


def long_table(raw: RawTable) -> pd.DataFrame:
    """The table as it was read, and where each of its rows came from. It can be read again."""
    cells = raw.frame.map(cell_text).rename(columns=lambda n: with_unit(n, raw.units.get(n)))
    places = raw.reshaping.origins.frame(cells.index)
    return pd.concat(
        [cells.drop(columns=places.columns, errors="ignore"), places], axis=1
    ).reset_index(drop=True)


def tune(table: CleanTable, splits: Splits, cleaning: Cleaning, modelling: Modelling) -> Searches:
    return {n: search_models(table, splits, n, cleaning, modelling) for n in table.targets}


def compare(
    table: CleanTable, splits: Splits, searches: Searches, cleaning: Cleaning, modelling: Modelling
) -> Comparisons:
    return {n: compare_models(table, splits, s, cleaning, modelling) for n, s in searches.items()}


def validate(
    table: CleanTable, splits: Splits, comparisons: Comparisons, cleaning: Cleaning
) -> dict[str, Assessment]:
    return {name: assess(table, splits, own, cleaning) for name, own in comparisons.items()}


def explain_models(
    model: FittedModel, comparisons: Comparisons, reporting: Reporting, seed: int
) -> dict[str, Explanation]:
    folds = model.study.validation.folds
    return {
        name: explain(target, reporting, folds, seed, comparisons[name].best_of("quadratic"))
        for name, target in model.targets.items()
    }


def analyse_the_curves(
    model: FittedModel, compared: Comparisons, targets: Targets, named: Columns, asked: Optimization
) -> Electrochemistry:
    """Under today's roles, which may have changed since the model was trained."""
    schema = overridden(model.table.schema, targets, named, asked)
    return analyse_curves(model, compared, schema, named.roles)


def move_each_input(
    model: FittedModel, explanations: dict[str, Explanation], advice: Recommendations
) -> WhatIf:
    settings = [advice.front.settings[advice.front.compromise]] if advice.front else []
    settings += [optima.settings for optima in advice.optima.values()]
    starts = pd.concat(settings or [model.table.inputs[:0]], ignore_index=True)
    return what_if(model, ranked_inputs(explanations), starts)


def predict_cells(
    raw: RawTable, model: FittedModel, decimal: str | None = None
) -> tuple[pd.DataFrame, list[Finding]]:
    """The prediction columns, by spreadsheet row."""
    inputs, findings = read_inputs(raw, model.table, model.study.columns.aliases, decimal)
    predicted = model.predict(inputs)
    message = "These rows lie outside the model's domain; the column domain_note says why."
    outside = about_rows("out_of_domain", message, predicted.index[~predicted[IN_DOMAIN]])
    return predicted, [*model.findings, *outside, *findings]


def predict(
    file: TableFile, model: FittedModel, form: Prediction
) -> tuple[pd.DataFrame, pd.DataFrame]:
    raw = read_table(file, form, model.inputs, "prediction")
    predicted, findings = predict_cells(raw, model, form.decimal)
    given = raw.frame.map(cell_text).reset_index(drop=True)
    return beside(given, predicted), findings_table(findings)


def train(table: CleanTable, splits: Splits, study: Study) -> tuple[FittedModel, Comparisons]:
    """The modelling pipeline in one call."""
    searches = tune(table, splits, study.cleaning, study.modelling)
    comparisons = compare(table, splits, searches, study.cleaning, study.modelling)
    assessments = validate(table, splits, comparisons, study.cleaning)
    return fit_on_all_rows(table, splits, comparisons, assessments, study), comparisons


def plan_of(table: CleanTable, study: Study, listed: CandidateList | None = None) -> Plan:
    return define_search_space(table, table.schema, study, listed)
