import pandas as pd

from redoxlab.optimize.conflicts import check_plan
from redoxlab.optimize.plan import make_plan
from redoxlab.optimize.recommend import Recommendations
from redoxlab.study import Study
from redoxlab.tables.cleaning import CleanTable


def check_settings(table: CleanTable, study: Study) -> None:
    """Needs only the table, so a misspelt column stops the run before any model is trained."""
    check_plan(make_plan(table, study))


def tabulate(recommendations: Recommendations) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    return recommendations.frame, recommendations.front_frame, recommendations.batch_frame
