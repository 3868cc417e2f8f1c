import pandas as pd

from redoxlab.optimize.recommend import Recommendations
from redoxlab.optimize.space import define_cases
from redoxlab.study import Study
from redoxlab.tables.cleaning import CleanTable


def check_settings(table: CleanTable, study: Study) -> None:
    """Needs only the table, so a misspelt column stops the run before any model is trained."""
    define_cases(table.inputs, table.runs, study.optimization)


def tabulate(recommendations: Recommendations) -> pd.DataFrame:
    return recommendations.frame
