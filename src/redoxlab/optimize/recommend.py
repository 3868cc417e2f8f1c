"""The optima, the trade-off front and the next experiments of a study."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from redoxlab.compute.queue import run_tasks
from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_columns, quoted
from redoxlab.models.fitted import FittedModel
from redoxlab.models.posterior import Posterior
from redoxlab.optimize.batch import Batch, propose
from redoxlab.optimize.conflicts import Miss, check_plan
from redoxlab.optimize.evidence import header_of, outcomes
from redoxlab.optimize.front import Front, find_front
from redoxlab.optimize.givens import matching
from redoxlab.optimize.goals import Aim, Limit, names_in
from redoxlab.optimize.optima import Optima, solve
from redoxlab.optimize.plan import Plan, make_plan
from redoxlab.optimize.problem import Problem, pose
from redoxlab.optimize.sheets import Sheets
from redoxlab.study import Study

NO_OPTIMUM = "no_optimum"
# How far a next experiment may take an input towards its bounds, as a share of its range.
_BEYOND_THE_DATA = 0.1


@dataclass(frozen=True)
class Recommendations:
    aims: list[Aim]
    limits: list[Limit]
    quantities: list[str]  # the headers of charge and energy, as far as they are computed
    optima: dict[str, Optima]  # by `Aim.key`
    misses: list[Miss]
    front: Front | None
    batch: Batch | None
    frame: pd.DataFrame  # optima.csv
    front_frame: pd.DataFrame
    batch_frame: pd.DataFrame
    findings: list[Finding]


# Sums then run in the same order on any number of cores, and a search is sensitive to that.
@threadpool_limits.wrap(1)
def recommend(model: FittedModel, study: Study) -> Recommendations:
    plan = make_plan(model.table, study)
    check_plan(plan)

    _fit_posteriors(model, plan)

    def unknown(*names: str) -> list[str]:
        return [
            t for t in plan.targets_behind(names) if not model.targets[t].assessment.predictable
        ]

    hopes = [limit for limit in plan.limits if unknown(*limit.terms)]
    limits = [limit for limit in plan.limits if limit not in hopes]
    aims = [] if hopes else [aim for aim in plan.aims if not unknown(aim.name)]
    findings = plan.findings + [
        about_columns(
            NO_OPTIMUM,
            f"No optimum for '{aim.name}': it rests on {quoted(behind)}, "
            "which this table cannot predict.",
            *behind,
        )
        for aim in plan.aims
        if (behind := unknown(*names_in([aim], hopes))) and behind != [aim.name]
    ]

    def posed(some: list[Aim], leeway: float = 0) -> Problem | None:
        try:
            return pose(plan, model, some, limits, leeway)
        except StudyError as error:  # the plan fits the table, but not the rows of these targets
            names = quoted(aim.name for aim in some)
            message = (
                f"No advice on {names}: too few rows have a result for what is asked ({error})"
            )
            findings.append(Finding(NO_OPTIMUM, message))
            return None

    optima: dict[str, Optima] = {}
    misses, front, batch = [], None, None
    for aim in list(aims):
        if problem := posed([aim]):
            found, missed = solve(model, problem)
            optima |= {aim.key: found} if found else {}
            misses += missed
            findings += problem.space.findings + _about_misses(missed, len(problem.cases))
        else:
            aims.remove(aim)
    known = [found.settings for found in optima.values()]
    settled = [aim for aim in aims if not aim.is_open]
    if len(settled) > 1 and (problem := posed(settled)):
        front = find_front(model, problem, _as_starts(problem, known))
    batch_aims = _for_the_batch(aims or plan.aims)
    if (
        batch_aims
        and study.optimization.batch_size
        and (problem := posed(batch_aims, _BEYOND_THE_DATA))
    ):
        batch = propose(
            model, problem, _as_starts(problem, [front.settings] if front else known), hopes
        )
        findings += problem.space.findings
    sheets = Sheets(plan, outcomes(model, plan, plan.conditions.iloc[:0]))
    return Recommendations(
        plan.aims,
        plan.limits,
        [header_of(name, plan) for name in plan.quantities],
        optima,
        misses,
        front,
        batch,
        sheets.optima(optima.values()),
        sheets.front(front),
        sheets.batch(batch, batch_aims),
        list(dict.fromkeys(findings + _unopposed(plan))),
    )


def _for_the_batch(aims: list[Aim]) -> list[Aim]:
    """Those with a goal. With none, the batch explores."""
    return [aim for aim in aims if not aim.is_open] or [aim for aim in aims if aim.direction > 0]


def _fit_posteriors(model: FittedModel, plan: Plan) -> None:
    """Through the queue and its cache, before each task of the search would fit its own."""
    settings = plan.study.optimization
    names = plan.targets_behind(names_in(plan.aims, plan.limits))
    targets = [model.targets[name] for name in names if settings.deviations or settings.batch_size]
    tasks = [partial(Posterior, target.blueprint.process, target.training) for target in targets]
    for target, posterior in zip(
        targets, run_tasks(tasks, "Second opinion", plan.study), strict=True
    ):
        target.posterior = posterior


def _as_starts(problem: Problem, known: list[pd.DataFrame]) -> np.ndarray:
    """Each case's own rows of `known` in its cube, repeated to make as many for every case."""
    if not known:
        return problem.anchors[:, :0]
    rows = pd.concat(known)
    each = [case.units(rows[matching(rows, case.context)]) for case in problem.cases]
    most = max(map(len, each))
    return np.array(
        [
            np.resize(units if len(units) else anchors, (most, anchors.shape[1]))
            for units, anchors in zip(each, problem.anchors, strict=True)
        ]
    )


def _about_misses(misses: list[Miss], cases: int) -> list[Finding]:
    findings = []
    for reason in dict.fromkeys(miss.reason for miss in misses):
        alike = [miss for miss in misses if miss.reason == reason]
        message = f"No optimum for '{alike[0].objective}'"
        if cases > 1:
            names = quoted((miss.case for miss in alike), most=3)
            message += f" in {len(alike)} of {cases} cases ({names})"
        message += f": {reason}."
        if len(alike) == 1 and alike[0].nearest:
            message += f" The nearest has {alike[0].nearest}."
        findings.append(about_columns(NO_OPTIMUM, message, alike[0].objective))
    return findings


def _unopposed(plan: Plan) -> list[Finding]:
    if not plan.aims or plan.targets_behind(names_in(plan.aims, plan.limits)):
        return []
    message = (
        "No objective or constraint names a result, so the optimum may achieve nothing. "
        "Add a constraint, such as a removal of at least 90 %."
    )
    return [Finding("unopposed", message)]
