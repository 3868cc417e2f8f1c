"""The optima, the trade-off front and the next experiments of a study."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_columns, quoted
from redoxlab.models.fitted import FittedModel
from redoxlab.optimize.conflicts import Miss
from redoxlab.optimize.estimates import estimate, meets
from redoxlab.optimize.evidence import header_of
from redoxlab.optimize.experiments.batch import Batch, Screen, propose, sought_in_a_batch
from redoxlab.optimize.experiments.campaign import Campaign
from redoxlab.optimize.front import Front, find_front
from redoxlab.optimize.optima import Optima, solve
from redoxlab.optimize.problem import Problem, build_problem
from redoxlab.optimize.sheets import Sheets
from redoxlab.optimize.space.contexts import matching
from redoxlab.optimize.space.objectives import Constraint, Objective, names_in
from redoxlab.optimize.space.plan import Plan
from redoxlab.schema.chloride import Chloride

NO_OPTIMUM = "no_optimum"
_UNOPPOSED = (
    "No objective or constraint names a result, so the optimum may achieve nothing. "
    "Add a constraint, such as a removal of at least 90 %."
)


@dataclass(frozen=True)
class Recommendations:
    """`find_optima` begins it, and `add_front` and `add_batch` complete it."""

    objectives: list[Objective]
    constraints: list[Constraint]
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
    search, searched, misses = _Search(model, plan, plan.findings), [], []
    optima: dict[str, Optima] = {}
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
    search, front = _Search(model, plan, found.findings), None
    settled = [objective for objective in found.searched if not objective.is_open]
    if len(settled) > 1 and (problem := search.problem(settled)):
        front = find_front(model, problem, _as_starts(problem, found.optima.values()))
    sheet = Sheets(plan, model).front(front)
    return replace(found, front=front, front_frame=sheet, findings=search.findings)


@threadpool_limits.wrap(1)
def add_batch(model: FittedModel, plan: Plan, found: Recommendations) -> Recommendations:
    search, batch = _Search(model, plan, found.findings), None
    wanted = sought_in_a_batch(found.searched or plan.objectives)
    if wanted and plan.settings.batch_size and (campaign := search.campaign(wanted)):
        is_trusted = not search.unpredictable(names_in(wanted, plan.constraints))
        proposed, findings = propose(
            campaign, wanted, model.predict, is_trusted, search.screen(found)
        )
        search.note(*findings)
        batch = proposed if len(proposed.settings) else None
    sheet = Sheets(plan, model).batch(batch)
    return replace(found, batch=batch, batch_frame=sheet, findings=search.findings)


class _Search:
    """A constraint on a target that cannot be predicted is soft: it only steers the batch."""

    def __init__(self, model: FittedModel, plan: Plan, findings: list[Finding]) -> None:
        self._model, self._plan, self.findings = model, plan, findings
        self.soft = [own for own in plan.constraints if self.unpredictable(own.terms)]
        self._hard = [own for own in plan.constraints if own not in self.soft]

    def unpredictable(self, names: Iterable[str]) -> list[str]:
        behind = self._plan.targets_behind(names)
        return [name for name in behind if not self._model.targets[name].predictable]

    def note(self, *findings: Finding) -> None:
        self.findings = list(dict.fromkeys([*self.findings, *findings]))

    def problem(self, objectives: list[Objective]) -> Problem | None:
        with self._unless_too_few_rows(objectives):
            problem = build_problem(self._plan, self._model, objectives, self._hard)
            self.note(*problem.space.findings)
            return problem
        return None

    def campaign(self, objectives: list[Objective]) -> Campaign | None:
        plan, trainings = self._plan, {n: own.training for n, own in self._model.targets.items()}
        guides = plan.targets_behind(names_in(objectives, plan.constraints)) or plan.guides
        with self._unless_too_few_rows(objectives):
            return Campaign(plan, trainings, guides)
        return None

    def screen(self, found: Recommendations) -> Screen | None:
        """No experiment is proposed that the model expects to break a constraint."""
        plan = self._plan
        limits = [own for own in self._hard if plan.targets_behind(own.terms)]
        names = plan.targets_behind(names_in([], limits))
        targets = [self._model.targets[name].predictor for name in names]

        def passes(rows: pd.DataFrame) -> np.ndarray:
            columns = estimate(rows, targets, 0, plan.electricity).columns
            return np.all([meets(own, columns, plan.electricity) for own in limits], axis=0)

        known = [own.settings for own in (found.front, *found.optima.values()) if own]
        return Screen(passes, pd.concat(known or [plan.conditions[:0]])) if limits else None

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
        findings.append(about_columns(NO_OPTIMUM, message, alike[0].objective))
    return findings
