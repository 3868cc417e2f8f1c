"""Name the constraints that cannot be met together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from redoxlab.errors import StudyError
from redoxlab.optimize.evidence import best_measured
from redoxlab.optimize.problem import OUT_OF_REACH, Problem
from redoxlab.optimize.space.objectives import Constraint
from redoxlab.optimize.space.parameters import NumericParameter, Setting
from redoxlab.optimize.space.plan import Plan
from redoxlab.optimize.space.search_space import Case, SearchSpace
from redoxlab.schema.columns import conditions_text

_INFEASIBLE = 2  # scipy.optimize.milp's status


@dataclass(frozen=True)
class Miss:
    """A case without an optimum."""

    objective: str
    context: dict[str, Setting]
    reason: str
    nearest: str  # what the best attempt gave

    @property
    def case(self) -> str:
        return conditions_text(self.context)


def check_plan(plan: Plan, space: SearchSpace) -> None:
    """Refuse what arithmetic alone shows to be impossible for every case."""
    constraints = plan.constraints + space.range_constraints
    if plan.candidates or not plan.constraints:
        return
    if any(_solvable(plan, case, constraints) for case in space.cases):
        return
    case = space.cases[0]
    conflict = _smallest_conflict(constraints, lambda some: _solvable(plan, case, some))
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
    """Why each case of the problem has no optimum, given the best attempt at it."""
    tried = problem.space.around(np.hstack([best[:, None], problem.anchors]), problem.plan.seed)
    scored, misses = problem.score(tried), []
    for number, case in enumerate(problem.cases):
        broken = scored.broken[:, number, scored.fault[number] < OUT_OF_REACH]

        def met(some: Sequence[Constraint], broken: np.ndarray = broken) -> bool:
            return not broken[list(map(problem.constraints.index, some))].any(axis=0).all()

        nearest = ""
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
            at_best = scored.sums[:, number, 0]
            sums = {own.sum_text: at_best[problem.constraints.index(own)] for own in conflict}
            nearest = " and ".join(f"{text} = {value:.4g}" for text, value in sums.items())
            if row := best_measured(problem, case)[1]:
                nearest += f", though row {problem.plan.table.origins.name(row)} measured enough"
        misses.append(Miss(problem.objectives[0].name, case.context, reason, nearest))
    return misses


def _together(constraints: Sequence[Constraint]) -> str:
    return " together with ".join(map(str, constraints))


def _smallest_conflict(
    constraints: list[Constraint], met: Callable[[list[Constraint]], bool]
) -> list[Constraint]:
    """Drop each constraint in turn if the rest still cannot be met."""
    conflict = list({str(constraint): constraint for constraint in constraints}.values())
    for constraint in list(conflict):
        rest = [other for other in conflict if other is not constraint]
        if rest and not met(rest):
            conflict = rest
    return conflict


def _range(plan: Plan, case: Case, name: str) -> tuple[float, float, float | None]:
    """The lowest and highest value, and the step."""
    if isinstance(parameter := case.parameters.get(name), NumericParameter):
        return parameter.scale.low, parameter.scale.high, parameter.step
    if name in case.constants and not np.isnan(value := float(case.constants[name])):
        return value, value, None
    if name in plan.table.targets:
        return *plan.schema[name].limits_after(plan.table.targets[name]), None
    return 0 if plan.is_computed(name) else -np.inf, np.inf, plan.choices.steps.get(name)


def _solvable(plan: Plan, case: Case, constraints: Sequence[Constraint]) -> bool:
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
