"""The optima, the trade-off front and the next experiments of a study."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_columns, quoted
from redoxlab.models.fitted import FittedModel, domain_of
from redoxlab.models.recipe import prepare
from redoxlab.optimize.batch import Batch, propose
from redoxlab.optimize.conflicts import Miss, check_plan
from redoxlab.optimize.evidence import header_of
from redoxlab.optimize.front import Front, find_front
from redoxlab.optimize.optima import Optima, solve
from redoxlab.optimize.problem import Problem, build_problem
from redoxlab.optimize.sheets import Sheets
from redoxlab.optimize.space.choices import read_choices
from redoxlab.optimize.space.contexts import matching
from redoxlab.optimize.space.from_table import space_over
from redoxlab.optimize.space.objectives import Constraint, Objective, names_in
from redoxlab.optimize.space.plan import Plan, make_plan
from redoxlab.schema.columns import Schema
from redoxlab.schema.overrides import overridden
from redoxlab.study import Cleaning, Columns, Optimization, Target
from redoxlab.tables.cleaning.clean_table import CleanTable

NO_OPTIMUM = "no_optimum"
# How far a next experiment may take an input towards its bounds, as a share of its range.
_BEYOND_THE_DATA = 0.1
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
    front: Front | None = None
    batch: Batch | None = None


def define_search_space(
    table: CleanTable,
    schema: Schema,
    targets: dict[str, Target],
    columns: Columns,
    cleaning: Cleaning,
    optimization: Optimization,
    seed: int,
) -> Plan:
    """It needs no model, so a misspelt column stops a run before any training."""
    schema = overridden(schema, targets, columns, optimization)
    choices = read_choices(table, schema, optimization, columns.aliases)
    plan = make_plan(table, choices, targets, optimization, seed)
    guides = plan.targets or list(table.targets)[:1]
    sound = [prepare(table, name, table.inputs.index, cleaning) for name in guides]
    rows = pd.concat([own.y for own in sound]).index.unique().sort_values()
    space_over(plan, rows, any(domain_of(table, own).clustered for own in sound))
    check_plan(plan)
    return plan


def recommend(model: FittedModel, plan: Plan) -> Recommendations:
    return add_batch(model, plan, add_front(model, plan, find_optima(model, plan)))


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
    search, batch, wanted = _Search(model, plan, found.findings), None, found.searched
    wanted = (wanted or plan.objectives) if plan.settings.batch_size else []
    # With no goal at all, the batch explores.
    wanted = [own for own in wanted if not own.is_open] or [o for o in wanted if o.direction > 0]
    if wanted and (problem := search.problem(wanted, _BEYOND_THE_DATA)):
        starts = _as_starts(problem, [found.front] if found.front else found.optima.values())
        batch = propose(model, problem, starts, search.soft)
    sheet = Sheets(plan, model).batch(batch)
    return replace(found, batch=batch, batch_frame=sheet, findings=search.findings)


class _Search:
    """A constraint on a target that cannot be predicted is soft: it only steers the batch."""

    def __init__(self, model: FittedModel, plan: Plan, findings: list[Finding]) -> None:
        self._model, self._plan, self.findings = model, plan, findings
        self.soft = [own for own in plan.constraints if self.unpredictable(own.terms)]
        if plan.settings.deviations or plan.settings.batch_size:
            model.fit_posteriors(plan.targets)

    def unpredictable(self, names: Iterable[str]) -> list[str]:
        behind = self._plan.targets_behind(names)
        return [name for name in behind if not self._model.targets[name].predictable]

    def note(self, *findings: Finding) -> None:
        self.findings = list(dict.fromkeys([*self.findings, *findings]))

    def problem(self, objectives: list[Objective], extrapolation: float = 0) -> Problem | None:
        hard = [own for own in self._plan.constraints if own not in self.soft]
        try:
            problem = build_problem(self._plan, self._model, objectives, hard, extrapolation)
        except StudyError as error:  # the plan fits the table, but not the rows of these targets
            names = quoted(objective.name for objective in objectives)
            why = f"too few rows have a result for what is asked ({error})"
            self.note(Finding(NO_OPTIMUM, f"No advice on {names}: {why}"))
            return None
        self.note(*problem.space.findings)
        return problem


def _as_starts(problem: Problem, known: Collection[Optima | Front]) -> np.ndarray:
    """Each case's own rows of `known` in its cube, repeated to make as many for every case."""
    if not known:
        return problem.anchors[:, :0]
    rows = pd.concat([own.settings for own in known])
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
