"""Proposes the next experiments with no trained model. The surrogates say what to expect."""

from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from redoxlab.errors import StudyError
from redoxlab.findings import Finding
from redoxlab.models.fitted import PARTS
from redoxlab.models.forecast import Forecast
from redoxlab.models.laws.laws import Laws
from redoxlab.models.predictor import INTERVAL
from redoxlab.models.training import prepare
from redoxlab.models.uncertainty.domain import Domain
from redoxlab.models.uncertainty.held_out import NORMAL_REACH
from redoxlab.optimize.conflicts import check_plan
from redoxlab.optimize.experiments.batch import Batch, propose, sought_in_a_batch
from redoxlab.optimize.experiments.campaign import Campaign
from redoxlab.optimize.space.plan import Plan
from redoxlab.study import Cleaning
from redoxlab.tables.layout.added_columns import DOMAIN_NOTE, IN_DOMAIN

# With fewer different results, neither their scatter nor a trend can be told.
_FEWEST_TO_PREDICT = 5
# The process takes its settings as known, and the runs are chosen where it is most hopeful.
_WIDER = 1.5


@threadpool_limits.wrap(1)
def batch_alone(plan: Plan, cleaning: Cleaning) -> tuple[Batch, list[Finding]]:
    table, objectives = plan.table, sought_in_a_batch(plan.objectives)
    if not objectives:
        raise StudyError("No target has a goal. Give one goal: maximize or goal: minimize.")
    trainings = {name: prepare(table, name, table.inputs.index, cleaning) for name in table.targets}
    campaign = Campaign(plan, trainings, plan.guides)
    check_plan(plan, campaign.space)
    is_trusted = all(trainings[name].y.nunique() >= _FEWEST_TO_PREDICT for name in plan.targets)
    batch, findings = propose(campaign, objectives, partial(_predictions, campaign), is_trusted)
    return batch, plan.findings + findings


def _predictions(campaign: Campaign, settings: pd.DataFrame) -> pd.DataFrame:
    table, columns = campaign.plan.table, dict[str, object]()
    laws = {name: Laws.of(table, training) for name, training in campaign.trainings.items()}
    for name, training in campaign.trainings.items():
        ends = np.full((len(PARTS), len(settings)), np.nan)
        if len(settings) and training.y.nunique() >= _FEWEST_TO_PREDICT:
            forecast = laws[name].forecast(settings, partial(_forecast, campaign, name))
            ends = forecast.quantiles(INTERVAL)
        columns |= zip((f"{name} {part}" for part in PARTS), ends, strict=True)
    notes, guide = [], campaign.plan.guides[0]
    if len(settings):
        known = laws[guide].on_a_known_rig(settings)[list(table.inputs)]
        objections = Domain(table, campaign.trainings[guide]).objections(
            known, campaign.imputed(known)
        )
        notes = laws[guide].explained(settings, objections)
    return pd.DataFrame(columns | {IN_DOMAIN: [not note for note in notes], DOMAIN_NOTE: notes})


def _forecast(campaign: Campaign, name: str, known: pd.DataFrame) -> Forecast:
    rows, surrogate = campaign.imputed(known), campaign.surrogate(name)
    points, transform = campaign.axes.points(rows), campaign.trainings[name].transform
    belief = surrogate.belief(points, points[:0])
    half = _WIDER * NORMAL_REACH * np.hypot(belief.deviation, surrogate.noise)
    results = surrogate.result(rows, belief.mean + np.outer([0, -1, 1], half))
    value, *ends = transform.to_modelled(rows, results)
    deviations = np.abs(ends - value) / NORMAL_REACH
    return Forecast(rows, transform, results[0], deviations, deviations)
