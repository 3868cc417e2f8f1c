"""Holds the nodes that lead from a clean table and its splits to a model of each target."""

import pandas as pd

from redoxlab.compute.environment import library_versions
from redoxlab.explain.shap_values import importance_in_a_fold
from redoxlab.models.final_fit import fit_target
from redoxlab.models.fitted import FittedModel
from redoxlab.models.search.comparison import Comparison, compare_models
from redoxlab.models.search.tuning import Search, search_models
from redoxlab.models.validation.assessment import Assessment, assess
from redoxlab.models.validation.splits import Splits
from redoxlab.study import Cleaning, Modelling, Study
from redoxlab.tables.cleaning.clean_table import CleanTable

Searches = dict[str, Search]
Comparisons = dict[str, Comparison]
FoldImportance = dict[str, pd.DataFrame]  # a row for each input, a column for each fold


def tune(table: CleanTable, splits: Splits, cleaning: Cleaning, modelling: Modelling) -> Searches:
    return {n: search_models(table, splits, n, cleaning, modelling) for n in table.targets}


def compare(
    table: CleanTable, searches: Searches, cleaning: Cleaning, modelling: Modelling
) -> Comparisons:
    return {n: compare_models(table, search, cleaning, modelling) for n, search in searches.items()}


def validate(
    table: CleanTable, comparisons: Comparisons, cleaning: Cleaning
) -> dict[str, Assessment]:
    return {name: assess(table, comparison, cleaning) for name, comparison in comparisons.items()}


def refit(
    table: CleanTable, comparisons: Comparisons, assessments: dict[str, Assessment], study: Study
) -> tuple[FittedModel, FoldImportance]:
    """Fits the final models. Those of the folds give the intervals, and the dots beside SHAP."""
    targets, importance = {}, {}
    for name, comparison in comparisons.items():
        settled = comparison, assessments[name], study.cleaning
        targets[name], by_fold = fit_target(table, *settled, importance_in_a_fold)
        importance[name] = pd.DataFrame(dict(enumerate(by_fold, 1)), table.inputs.columns)
    return FittedModel(targets, table, study, library_versions()), importance


def train(
    table: CleanTable, splits: Splits, study: Study
) -> tuple[FittedModel, FoldImportance, Comparisons]:
    """Runs the nodes above in turn, for the library."""
    sections = study.cleaning, study.modelling
    comparisons = compare(table, tune(table, splits, *sections), *sections)
    assessments = validate(table, comparisons, study.cleaning)
    return *refit(table, comparisons, assessments, study), comparisons
