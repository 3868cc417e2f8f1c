"""Finds the optima, the trade-off front and the next experiments of a study."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_columns, listed, quoted
from redoxlab.models.fitted import FittedModel
from redoxlab.optimize.conflicts import Miss
from redoxlab.optimize.evidence import header_of, usual_case
from redoxlab.optimize.experiments.advisor import Advisor
from redoxlab.optimize.experiments.batch import Batch, propose, sought_in_a_batch
from redoxlab.optimize.experiments.campaign import Campaign
from redoxlab.optimize.front import Front, find_front
from redoxlab.optimize.leak_check import GIVEN_AWAY, beyond_a_limit, too_good
from redoxlab.optimize.optima import Optima, solve
from redoxlab.optimize.problem import Problem, build_problem
from redoxlab.optimize.sheets import Sheets
from redoxlab.optimize.space.contexts import matching
from redoxlab.optimize.space.objectives import Objective, SumLimit, names_in
from redoxlab.optimize.space.plan import Plan
from redoxlab.schema.chloride import Chloride
from redoxlab.tables.layout.added_columns import REPEAT_ROW

NO_OPTIMUM = "no_optimum"
_UNOPPOSED = (
    "No objective or constraint names a result, so the optimum may achieve nothing. "
    "Add a constraint, such as a removal of at least 90 %."
)


@dataclass(frozen=True)
class Recommendations:
    """Holds a study's advice. `find_optima` begins it; `add_front` and `add_batch` complete it."""

    objectives: list[Objective]
    constraints: list[SumLimit]
    demands: list[str]  # those, and the limits on the inputs
    quantities: list[str]  # the headers of charge and energy, as far as they are computed
    searched: list[Objective]  # those that this table can give advice on
    optima: dict[str, Optima]  # by `Objective.key`
    misses: list[Miss]
    findings: list[Finding]
    frame: pd.DataFrame  # optima.csv
    front_frame: pd.DataFrame
    batch_frame: pd.DataFrame
    chloride: Chloride
    from_a_list: bool  # of candidates
    front: Front | None = None
    batch: Batch | None = None


# Sums then run in the same order on any number of cores, and a search is sensitive to that.
@threadpool_limits.wrap(1)
def find_optima(model: FittedModel, plan: Plan) -> Recommendations:
    search, searched, misses = _ProblemSource(model, plan, plan.findings), [], []
    optima: dict[str, Optima] = {}
    search.note(*filter(None, (too_good(model.targets[name], plan) for name in plan.targets)))
    for objective in plan.objectives:
        unknown = search.unpredictable(names_in([objective], search.soft))
        if unknown and unknown != [objective.name]:
            message = (
                f"No optimum for '{objective.name}': it rests on {quoted(unknown)}, "
                "which this table cannot predict."
            )
            search.note(about_columns(NO_OPTIMUM, message, *unknown))
        if not unknown and (problem := search.problem([objective])):
            found, missed = solve(model, problem)
            promised = {t.name: found.outcomes for t in problem.targets if found}
            search.note(
                *filter(
                    None, (beyond_a_limit(model, plan, *promise) for promise in promised.items())
                )
            )
            if search.is_stopped([objective]):
                continue
            searched.append(objective)
            optima |= {objective.key: found} if found else {}
            misses += missed
            search.note(*_about_misses(missed, len(problem.cases)))
    if plan.objectives and not plan.targets:
        search.note(Finding("unopposed", _UNOPPOSED))
    sheets = Sheets(plan, model)
    return Recommendations(
        plan.objectives,
        plan.constraints,
        plan.demands,
        [header_of(name, plan) for name in plan.quantities],
        searched,
        optima,
        misses,
        search.findings,
        *(sheets.optima(optima.values()), sheets.front(None), sheets.batch(None)),
        plan.chloride,
        plan.candidates is not None,
    )


@threadpool_limits.wrap(1)
def add_front(model: FittedModel, plan: Plan, found: Recommendations) -> Recommendations:
    search, front = _ProblemSource(model, plan, found.findings), None
    settled = [objective for objective in found.searched if not objective.is_open]
    if len(settled) > 1 and (problem := search.problem(settled)):
        front = find_front(model, problem, _as_starts(problem, found.optima.values()))
    sheet = Sheets(plan, model).front(front)
    return replace(found, front=front, front_frame=sheet, findings=search.findings)


@threadpool_limits.wrap(1)
def add_batch(model: FittedModel, plan: Plan, found: Recommendations) -> Recommendations:
    search, batch = _ProblemSource(model, plan, found.findings), None
    wanted = sought_in_a_batch(found.searched or plan.objectives)
    if wanted and plan.settings.batch_size and (campaign := search.campaign(wanted)):
        is_trusted = not search.unpredictable(names_in(wanted, plan.constraints))
        proposed, findings = propose(
            campaign, wanted, model.predict, is_trusted, search.advisor(found, wanted)
        )
        search.note(*findings)
        batch = proposed if len(proposed.settings) else None
    sheet = Sheets(plan, model).batch(batch)
    return replace(found, batch=batch, batch_frame=sheet, findings=search.findings)


class _ProblemSource:
    """Builds the problems and campaigns of a study, and gathers the findings about them.

    A constraint on a target that cannot be predicted is soft: it only steers the batch.
    """

    def __init__(self, model: FittedModel, plan: Plan, findings: list[Finding]) -> None:
        self._model, self._plan, self.findings = model, plan, findings
        self.soft = [
            constraint for constraint in plan.constraints if self.unpredictable(constraint.terms)
        ]
        self._hard = [constraint for constraint in plan.constraints if constraint not in self.soft]

    def unpredictable(self, names: Iterable[str]) -> list[str]:
        behind = self._plan.targets_behind(names)
        return [name for name in behind if not self._model.targets[name].predictable]

    def is_stopped(self, objectives: list[Objective]) -> bool:
        """Tells whether the advice would rest on a target that some column may give away."""
        doubted = {finding.columns[-1] for finding in self.findings if finding.kind == GIVEN_AWAY}
        names = self._plan.targets_behind(names_in(objectives, self._plan.constraints))
        return not doubted.isdisjoint(names)

    def note(self, *findings: Finding) -> None:
        self.findings = list(dict.fromkeys([*self.findings, *findings]))

    def problem(self, objectives: list[Objective]) -> Problem | None:
        if self.is_stopped(objectives):
            return None
        with self._unless_too_few_rows(objectives):
            problem = build_problem(self._plan, self._model, objectives, self._hard)
            self.note(*problem.space.findings)
            return problem
        return None

    def campaign(self, objectives: list[Objective]) -> Campaign | None:
        if self.is_stopped(objectives):
            return None
        plan, trainings = (
            self._plan,
            {n: target.training for n, target in self._model.targets.items()},
        )
        guides = plan.targets_behind(names_in(objectives, plan.constraints)) or plan.guides
        with self._unless_too_few_rows(objectives):
            return Campaign(plan, trainings, guides)
        return None

    def advisor(self, found: Recommendations, wanted: list[Objective]) -> Advisor:
        """Gives the model's say in a batch that seeks the `wanted`, if those can be predicted."""
        plan, targets = self._plan, self._model.targets
        limits = [limit for limit in self._hard if plan.targets_behind(limit.terms)]
        advised = [advice.settings for advice in (found.front, *found.optima.values()) if advice]
        is_advice = not (
            self.unpredictable(names_in(wanted, plan.constraints)) or wanted[0].is_open
        )
        return Advisor(
            plan,
            {name: target.predictor for name, target in targets.items() if target.predictable},
            wanted if is_advice else [],
            limits,
            pd.concat(advised or [plan.conditions[:0]]),
            self._unconfirmed(found, wanted[0]) if is_advice else plan.conditions[:0],
        )

    def _unconfirmed(self, found: Recommendations, first: Objective) -> pd.DataFrame:
        """Returns the advice that the report leads with, unless that is to repeat a run."""
        if front := found.front:
            settings = front.settings[front.compromise]
            return settings.iloc[[usual_case(self._model, settings, front.parts)]]
        if (optima := found.optima.get(first.key)) is None:
            return self._plan.conditions[:0]
        usual = [usual_case(self._model, optima.settings, optima.parts)]
        return optima.settings.iloc[usual][optima.evidence[REPEAT_ROW].iloc[usual].isna()]

    @contextmanager
    def _unless_too_few_rows(self, objectives: list[Objective]) -> Iterator[None]:
        try:
            yield
        except StudyError as error:  # the plan fits the table, but not the rows of these targets
            names = quoted(objective.name for objective in objectives)
            why = f"too few rows have a result for what is asked ({error})"
            self.note(Finding(NO_OPTIMUM, f"No advice on {names}: {why}"))


def _as_starts(problem: Problem, known: Collection[Optima]) -> np.ndarray:
    """Returns each case's own optima in its cube, or else its first anchor."""
    rows = pd.concat([*(o.settings for o in known), problem.space.rows(problem.anchors[:, :1])])
    return problem.space.units([rows[matching(rows, case.context)] for case in problem.cases])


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
        if limits := listed((limit for miss in alike for limit in miss.blocked_by), most=6):
            message += f" In the way: {limits}."
        findings.append(about_columns(NO_OPTIMUM, message, alike[0].objective))
    return findings
