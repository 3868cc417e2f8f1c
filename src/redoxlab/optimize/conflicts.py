"""Names the constraints that cannot be met together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.optimize import Bounds, LinearConstraint, milp

from redoxlab.errors import StudyError
from redoxlab.optimize.evidence import best_measured, on_a_bound
from redoxlab.optimize.problem import BREAKS_A_CONSTRAINT, OUT_OF_REACH, Problem
from redoxlab.optimize.space.objectives import SumLimit
from redoxlab.optimize.space.parameters import NumericParameter, Setting
from redoxlab.optimize.space.plan import Plan
from redoxlab.optimize.space.search_space import Case, SearchSpace
from redoxlab.schema.columns import conditions_text

_INFEASIBLE = 2  # scipy.optimize.milp's status


@dataclass(frozen=True)
class Miss:
    """Says why a case has no optimum."""

    objective: str
    context: dict[str, Setting]
    reason: str
    nearest: str  # what the best attempt gave
    blocked_by: tuple[str, ...] = ()  # limits on inputs

    @property
    def case(self) -> str:
        return conditions_text(self.context)


def check_plan(plan: Plan, space: SearchSpace) -> None:
    """Refuses what arithmetic alone shows to be impossible for every case."""
    constraints = plan.constraints + space.range_constraints
    if plan.candidates or not plan.constraints:
        return
    if any(_solvable(plan, case, constraints) for case in space.cases):
        return
    case = space.cases[0]
    conflict = _smallest_conflict(constraints, lambda subset: _solvable(plan, case, subset))
    ranges = [
        f"'{name}' is {low:g}"
        if low == high
        else f"'{name}' runs from {low:g} to {high:g}" + (f" in steps of {step:g}" if step else "")
        for name in dict.fromkeys(name for constraint in conflict for name in constraint.terms)
        for low, high, step in [_range(plan, case, name)]
        if np.isfinite(high) or low > 0
    ]
    where = f", where {' and '.join(ranges)}" if ranges else ""
    raise StudyError(f"optimization.constraints: nothing can have {_together(conflict)}{where}.")


def explain_misses(problem: Problem, best: np.ndarray) -> list[Miss]:
    """Says why each case of the problem has no optimum, given the best attempt at it."""
    tried = problem.space.around(np.hstack([best[:, None], problem.anchors]), problem.plan.seed)
    scored, misses = problem.score(tried), []
    for number, case in enumerate(problem.cases):
        broken = scored.broken[:, number, scored.fault[number] < OUT_OF_REACH]

        def met(subset: Sequence[SumLimit], broken: np.ndarray = broken) -> bool:
            return not broken[list(map(problem.constraints.index, subset))].any(axis=0).all()

        nearest, blocked_by = "", list[str]()
        if problem.stranded[number]:
            reason = "nothing like it was measured with the settings that the study fixes or bounds"
        elif met(problem.constraints):
            reason = f"{problem.objectives[0].name} is undefined wherever the search went"
        else:
            conflict = _smallest_conflict(problem.constraints, met)
            where = "near the data" if problem.plan.choices.near_data else "within the bounds"
            rig = map(problem.space.parts.get, problem.plan.schema.named("rig"))
            where += ", on the usual rig," * ("held" in rig)
            reason = (
                f"no setting was found {where} that can be expected to have {_together(conflict)}"
            )
            blocked_by = _blocking(
                problem.only([number]), scored.rows.iloc[[number * tried.shape[1]]]
            )
            at_best = scored.sums[:, number, 0]
            sums = {
                constraint.sum_text: at_best[problem.constraints.index(constraint)]
                for constraint in conflict
            }
            nearest = " and ".join(f"{text} = {value:.4g}" for text, value in sums.items())
            if row := best_measured(problem, case)[1]:
                nearest += f", though row {problem.plan.table.origins.name(row)} measured enough"
        misses.append(
            Miss(problem.objectives[0].name, case.context, reason, nearest, (*blocked_by,))
        )
    return misses


def _blocking(problem: Problem, attempt: pd.DataFrame) -> list[str]:
    """Names the fewest of the study's limits on inputs without which one case would succeed.

    It tries the case's measured rows, and the best attempt with each limited input as in those.
    If none succeeds, it names the ranges at whose ends that attempt lies.
    """
    plan, (case,), choices = problem.plan, problem.cases, problem.plan.choices
    limits = {n: text for n, text in choices.limits(plan.table.labels).items() if n in attempt}
    limits = {name: text for name, text in limits.items() if plan.schema[name].role != "context"}
    measured = plan.conditions.loc[case.measured_rows].reindex(columns=attempt.columns)
    trials = [measured.dropna(axis=1, how="all")]
    for name in limits:
        values = measured[name].dropna().unique()
        given = attempt.iloc[[0] * len(values)].assign(**{name: values})
        follow = [n for n, part in problem.space.parts.items() if part == "follows" and n != name]
        trials.append(given.drop(columns=follow))
    rows = pd.concat(
        [problem.space.completed(trial, case) for trial in trials if len(trial)], ignore_index=True
    )
    unlimited = [
        limit for limit in problem.constraints if limit not in problem.space.range_constraints
    ]
    succeeds = replace(problem, constraints=unlimited).judge([rows]).fault[0] < BREAKS_A_CONSTRAINT
    breaks = pd.DataFrame({name: ~choices.allow(rows[[name]]) for name in limits}, rows.index)
    for name in limits.keys() & choices.fixed.keys():
        breaks[name] = rows[name] != choices.fixed[name]
    breaks = breaks[succeeds & breaks.any(axis=1)]
    if len(breaks):
        fewest = breaks.loc[breaks.sum(axis=1).idxmin()]
        return [limits[name] for name in fewest.index[fewest]]
    ends = on_a_bound(case, attempt.iloc[0])
    return [limits.get(name, f"the measured range of '{name}'") for name in ends]


def _together(constraints: Sequence[SumLimit]) -> str:
    return " together with ".join(map(str, constraints))


def _smallest_conflict(
    constraints: list[SumLimit], met: Callable[[list[SumLimit]], bool]
) -> list[SumLimit]:
    """Drops each constraint in turn if the rest still cannot be met, and returns those left."""
    conflict = list({str(constraint): constraint for constraint in constraints}.values())
    for constraint in list(conflict):
        rest = [other for other in conflict if other is not constraint]
        if rest and not met(rest):
            conflict = rest
    return conflict


def _range(plan: Plan, case: Case, name: str) -> tuple[float, float, float | None]:
    """Returns the lowest and highest value that `name` can take in this case, and its step."""
    if isinstance(parameter := case.parameters.get(name), NumericParameter):
        return (
            parameter.scale.low,
            parameter.scale.high,
            None if parameter.origin else parameter.step,
        )
    if name in case.constants and not np.isnan(value := float(case.constants[name])):
        return value, value, None
    if name in plan.table.targets:
        return *plan.schema[name].limits_after(plan.table.targets[name]), None
    return 0 if plan.is_computed(name) else -np.inf, np.inf, plan.choices.steps.get(name)


def _solvable(plan: Plan, case: Case, constraints: Sequence[SumLimit]) -> bool:
    names = list(dict.fromkeys(name for constraint in constraints for name in constraint.terms))
    lows, highs, steps = zip(*(_range(plan, case, name) for name in names), strict=True)
    units = np.array([step or 1.0 for step in steps])
    weights = [[a.direction * a.terms.get(name, 0.0) for name in names] for a in constraints]
    result = milp(
        np.zeros(len(names)),
        constraints=LinearConstraint(weights * units, [a.direction * a.bound for a in constraints]),
        integrality=[step is not None for step in steps],
        bounds=Bounds(lows / units - 1e-9, highs / units + 1e-9),
    )
    return bool(result.status != _INFEASIBLE)
