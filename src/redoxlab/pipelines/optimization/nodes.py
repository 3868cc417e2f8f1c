"""Holds the nodes that lead from a model to its optima, their trade-off and the next runs."""

import pandas as pd

from redoxlab.models.fitted import FittedModel
from redoxlab.optimize.conflicts import check_plan
from redoxlab.optimize.desirability import ends_of
from redoxlab.optimize.recommend import Recommendations, add_batch, add_front, find_optima
from redoxlab.optimize.space.from_table import space_over
from redoxlab.optimize.space.plan import Plan, make_plan
from redoxlab.schema.columns import Schema
from redoxlab.study import Study
from redoxlab.tables.cleaning.candidates import CandidateList, read_list
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.files.opening import TableFile


def define(table: CleanTable, schema: Schema, candidates: TableFile | None, study: Study) -> Plan:
    return plan_of(table, study, read_list(candidates, study.data, table.headers), schema)


def plan_of(
    table: CleanTable,
    study: Study,
    listed: CandidateList | None = None,
    schema: Schema | None = None,
) -> Plan:
    """Returns the plan of the search, checked against what the study asks.

    It needs no model, so a misspelt column stops the run before training.
    """
    plan = make_plan(table, schema or table.schema, study, listed)
    plan.choices.check_some_were_tried(table.inputs)
    for objective in plan.objectives if plan.desirability else []:
        ends_of(plan, objective)
    results = table.targets.loc[plan.sound_rows, plan.guides]
    check_plan(plan, space_over(plan, results.dropna(how="all").index))
    return plan


def tabulate(advice: Recommendations) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    return advice.frame, advice.front_frame, advice.batch_frame


def recommend(model: FittedModel, plan: Plan) -> Recommendations:
    """Runs the three searches in turn, for the library."""
    return add_batch(model, plan, add_front(model, plan, find_optima(model, plan)))
