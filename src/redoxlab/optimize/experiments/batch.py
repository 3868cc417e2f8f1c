"""Proposes the next experiments, with what is expected of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd
from scipy.spatial.distance import cdist

from redoxlab.findings import Finding
from redoxlab.optimize.evidence import NEIGHBOURS, with_quantities
from redoxlab.optimize.experiments.advisor import Advisor
from redoxlab.optimize.experiments.campaign import Campaign, about_pending
from redoxlab.optimize.experiments.chooser import Chooser
from redoxlab.optimize.front import Front
from redoxlab.optimize.space.objectives import Objective


@dataclass(frozen=True)
class Batch:
    """Holds the next runs: first the optimum, if it `confirms` that, then the most promising."""

    settings: pd.DataFrame
    outcomes: pd.DataFrame
    nearest_rows: list[str]
    candidate_rows: list[int] | None
    context: list[str]
    objectives: list[Objective]  # none if it explores: there is no goal, or no model to trust
    lacks_a_goal: bool
    confirms: bool
    explores: list[bool]  # for each run, whether it has next to no chance of beating the best


def with_more_runs(batch: Batch | None, front: Front, points: list[int]) -> Batch:
    """Returns the batch with these points of the front at its end."""
    settings, outcomes = front.settings.iloc[points], front.outcomes.iloc[points]
    none = Batch(
        settings[:0], outcomes[:0], [], None, front.context, front.objectives, False, False, []
    )
    batch = batch or none
    return replace(
        batch,
        settings=pd.concat([batch.settings, settings], ignore_index=True),
        outcomes=pd.concat([batch.outcomes, outcomes], ignore_index=True)[list(batch.outcomes)],
        nearest_rows=batch.nearest_rows + [""] * len(points),
        candidate_rows=None,
        explores=batch.explores + [False] * len(points),
    )


def sought_in_a_batch(objectives: list[Objective]) -> list[Objective]:
    """Returns the objectives with a goal or, if none has one, an open one for each target.

    With open objectives, the batch explores.
    """
    settled = [objective for objective in objectives if not objective.is_open]
    return settled or [objective for objective in objectives if objective.direction > 0]


def propose(
    campaign: Campaign,
    objectives: list[Objective],
    forecast: Callable[[pd.DataFrame], pd.DataFrame],
    is_trusted: bool,
    advisor: Advisor | None = None,
) -> tuple[Batch, list[Finding]]:
    """Returns the batch, with what `forecast` expects of it. One that is not trusted explores."""
    plan, findings = campaign.plan, campaign.space.findings + about_pending(campaign.pending.index)
    chooser = Chooser(campaign, objectives, advisor)
    chosen, explores = chooser.make(plan.settings.batch_size)
    if len(chosen) < plan.settings.batch_size and not (advisor and advisor.limits):
        what = "candidates" if plan.candidates else "different settings"
        hopeless = ", have next to no chance," if advisor and advisor.objectives else ","
        message = (
            f"The batch has {len(chosen)} of its {plan.settings.batch_size} runs. Any other {what} "
            f"are measured, are pending{hopeless} or break a constraint."
        )
        findings.append(Finding("short_batch", message))
    settings, measured = chosen.rows.reset_index(drop=True), campaign.known(campaign.measured)
    order = cdist(chosen.points, campaign.axes.points(measured)).argsort(kind="stable")
    batch = Batch(
        settings,
        with_quantities(forecast(settings), plan, settings),
        list(map(plan.table.origins.each, measured.index.to_numpy()[order[:, :NEIGHBOURS]])),
        list(chosen.rows.index) if plan.candidates else None,
        list(campaign.space.cases[0].context),
        objectives if is_trusted and not objectives[0].is_open else [],
        objectives[0].is_open,
        chooser.confirmation is not None,
        explores,
    )
    return batch, findings
