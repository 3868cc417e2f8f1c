from redoxlab.models.comparison import Comparison, compare_models
from redoxlab.models.search import Search, search_models
from redoxlab.models.splits import Splits
from redoxlab.models.validation import Assessment, assess
from redoxlab.study import Study
from redoxlab.tables.cleaning import CleanTable


def search(table: CleanTable, splits: Splits, study: Study) -> dict[str, Search]:
    return {target: search_models(table, splits, target, study) for target in table.targets}


def compare(
    table: CleanTable, splits: Splits, searches: dict[str, Search], study: Study
) -> dict[str, Comparison]:
    return {name: compare_models(table, splits, found, study) for name, found in searches.items()}


def validate(
    table: CleanTable, splits: Splits, comparisons: dict[str, Comparison], study: Study
) -> dict[str, Assessment]:
    return {
        name: assess(table, splits, comparison, study) for name, comparison in comparisons.items()
    }
