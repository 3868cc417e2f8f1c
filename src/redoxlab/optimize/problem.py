"""Score points of a search space by their distance from the data, constraints and objectives."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.stats import qmc

from redoxlab.models.fitted import FittedModel, TargetModel
from redoxlab.optimize.estimates import estimate, numbers_of, total
from redoxlab.optimize.space.from_table import shared_rows, space_over
from redoxlab.optimize.space.objectives import Constraint, Objective, Terms, names_in, spread_of
from redoxlab.optimize.space.plan import Plan
from redoxlab.optimize.space.search_space import Case, SearchSpace

# A point's fault is 0 if even the conservative estimate meets every constraint, and otherwise one
# of these plus a fraction that tells how badly.
THIN_MARGIN, BREAKS_A_CONSTRAINT, OUT_OF_REACH = 1, 2, 3

# A search ends on the edge of a constraint, just where the model is most hopeful. Caution there
# is that many times the usual.
_AT_AN_EDGE = 2
_AS_GOOD = 0.01  # of a target's measured range, or of a cost
_WITHIN_THE_ERROR = 0.1  # of the model's RMSE
_MOST_ANCHORS = 300
_ROUNDING, _FAR = 1e-9, 1e9
_IN_ALL, _FEWEST = 1500, 200  # for a single case, and for each of many
_SCATTERS = [0.03, 0.08, 0.2]
_MOST_CENTRES = 100


@dataclass(frozen=True)
class Scored:
    """Each array ends in the shape (cases, points), and is NaN for a point out of reach."""

    expected: np.ndarray  # by objective
    conservative: np.ndarray  # by objective
    sums: np.ndarray  # by constraint
    broken: np.ndarray  # by constraint
    distance: np.ndarray
    fault: np.ndarray
    rows: pd.DataFrame


@dataclass(frozen=True)
class Problem:
    plan: Plan
    space: SearchSpace
    objectives: list[Objective]
    constraints: list[Constraint]
    targets: list[TargetModel]  # those that are predicted
    guides: list[TargetModel]  # those whose rows the search stays near
    measured: pd.DataFrame  # their rows, imputed, with every target
    anchors: np.ndarray  # for each case, the rows that are most like it, moved into its cube
    reach: np.ndarray  # for each case, the furthest from the data
    stranded: np.ndarray  # for each case, whether it lies outside the domain while others do not
    all_cases: int  # of the study, however few are here
    _sizes: dict[str, float] = field(default_factory=dict)  # shared with every part of the problem

    @property
    def cases(self) -> list[Case]:
        return self.space.cases

    def only(self, numbers: Sequence[int] | np.ndarray) -> Self:
        by_case = {name: getattr(self, name)[numbers] for name in ("anchors", "reach", "stranded")}
        return replace(self, space=self.space.only(numbers), **by_case)

    def distances(self, rows: pd.DataFrame) -> np.ndarray:
        each = [guide.domain.penalised(rows, guide.nearest(rows)[1]) for guide in self.guides]
        return np.max(each, axis=0)

    def usable(self, scored: Scored) -> np.ndarray:
        return (scored.fault < BREAKS_A_CONSTRAINT) & ~self.stranded[:, None]

    def negligible(self, expected: np.ndarray) -> np.ndarray:
        """A gain in the one objective that is too small to move a setting for, by (case, point)."""
        if (target := self._sought) is None:
            return _AS_GOOD * np.abs(expected)
        headline = target.assessment.headline
        noise = _WITHIN_THE_ERROR * ((headline.of_the_removal or headline.scores).rmse or 0)
        return np.zeros_like(expected) + np.minimum(noise * self._per_point(target), self.as_good)

    @property
    def as_good(self) -> np.ndarray:
        """What the one objective, if it is a target, may give up for less time or charge."""
        if (target := self._sought) is None:
            return np.zeros((len(self.cases), 1))
        share = _ROUNDING if target.assessment.passes_its_tests else _AS_GOOD
        return share * self.measured_range

    @property
    def measured_range(self) -> np.ndarray:
        """Of the target that is the one objective, as a column by case."""
        target = self._sought
        assert target
        modelled = target.as_modelled(self.measured, self.measured[target.name]).dropna()
        return float(np.ptp(modelled)) * self._per_point(target)

    @property
    def _sought(self) -> TargetModel | None:
        return next((own for own in self.targets if own.name == self.objectives[0].name), None)

    def _per_point(self, target: TargetModel) -> np.ndarray:
        """As a column, by case: 0.5 mg/L is little of 500, and much of 5."""
        sizes = np.ones(len(self.cases))
        if target.training.start:
            sizes *= target.per_point(target.impute(self.space.rows(self.anchors[:, :1])))
        return sizes[:, None]

    def size_of(self, terms: Terms) -> float:
        if repr(terms) not in self._sizes:
            values = total(terms, numbers_of(self.measured), self.plan.electricity)
            self._sizes[repr(terms)] = spread_of(values)
        return self._sizes[repr(terms)]

    def score(self, units: np.ndarray) -> Scored:
        """`units` has the shape (cases, points, dimensions)."""
        return self._scored(self.space.rows(units), np.ones(units.shape[:2], bool))

    def judge(self, each: list[pd.DataFrame]) -> Scored:
        """Whole rows for each case. One with fewer is filled up with points out of reach."""
        sizes = np.array([len(rows) for rows in each])
        given = np.arange(max(1, sizes.max())) < sizes[:, None]
        fillers = self.space.rows(self.anchors[:, :1])
        rows = pd.concat([fillers.iloc[:1], *(own for own in each if len(own))], ignore_index=True)
        positions = np.where(given.ravel(), given.cumsum(), 0)
        return self._scored(rows.iloc[positions].reset_index(drop=True), given)

    def _scored(self, rows: pd.DataFrame, given: np.ndarray) -> Scored:
        distance = np.full(len(rows), _FAR)
        if given.any():
            distance[given.ravel()] = self.distances(rows if given.all() else rows[given.ravel()])
        near = given.ravel() & (distance <= np.repeat(self.reach, given.shape[1]))
        deviations = self.plan.settings.deviations
        estimates = estimate(rows[near], self.targets, deviations, self.plan.electricity)

        def for_all(each: list[np.ndarray]) -> np.ndarray:
            values = np.full((len(each), len(rows)), np.nan)
            values[:, near] = np.reshape(each, (len(each), near.sum()))
            return values.reshape(len(each), *given.shape)

        wanted, needed = self.objectives, self.constraints
        expected = for_all([estimates.expected(own.terms) for own in wanted])
        conservative = for_all([estimates.conservative(own.terms, own.direction) for own in wanted])
        sums = for_all([estimates.consensus(own.terms, own.direction) for own in needed])
        margins = for_all([c.direction * estimates.margin(c.terms, c.direction) for c in needed])
        breaches = self._breaches(sums)
        breach = breaches.sum(axis=0) + np.isnan(expected).sum(axis=0)  # undefined never wins
        doubt = self._breaches(sums - _AT_AN_EDGE * margins).sum(axis=0)
        distance, near = distance.reshape(breach.shape), near.reshape(breach.shape)
        grades = [(OUT_OF_REACH, distance), (BREAKS_A_CONSTRAINT, breach), (THIN_MARGIN, doubt)]
        faults = [grade + amount / (1 + amount) for grade, amount in grades]
        fault = np.select([~near, breach > 0, doubt > 0], faults)
        return Scored(expected, conservative, sums, breaches > 0, distance, fault, rows)

    def _breaches(self, sums: np.ndarray) -> np.ndarray:
        breaches = np.zeros(sums.shape)
        for number, own in enumerate(self.constraints):
            short = own.direction * (own.bound - sums[number]) / self.size_of(own.terms)
            breaches[number] = np.where(short <= _ROUNDING, 0, np.nan_to_num(short, nan=1.0))
        return breaches


def build_problem(
    plan: Plan, model: FittedModel, sought: list[Objective], hard: list[Constraint]
) -> Problem:
    targets = [model.targets[name] for name in plan.targets_behind(names_in(sought, hard))]
    guides = targets or list(model.targets.values())[:1]
    rows = shared_rows([guide.measured for guide in guides])
    space = space_over(plan, rows)
    measured = plan.values.loc[rows]
    measured[model.inputs] = guides[0].impute(measured)
    anchors = np.array([_anchors(measured, guides[0], sought[0], case) for case in space.cases])
    anywhere = np.full(len(anchors), np.inf), np.zeros(len(anchors), bool), len(anchors)
    hard = hard + space.range_constraints
    problem = Problem(plan, space, sought, hard, targets, guides, measured, anchors, *anywhere)
    if not plan.choices.near_data:
        return problem
    # Fixed inputs can put a whole case out of reach; it then stays as near as it can.
    closest = problem.distances(space.rows(anchors)).reshape(anchors.shape[:2]).min(axis=1)
    usual = min(guide.domain.search_reach for guide in guides)
    edge = min(guide.domain.reach for guide in guides)
    stretched = np.minimum(1.1 * closest, np.where(closest <= edge, edge, np.inf))
    reach = np.where(closest <= usual, usual, stretched)
    return replace(problem, reach=reach, stranded=(closest > edge) & (closest <= edge).any())


def _anchors(
    measured: pd.DataFrame, guide: TargetModel, first: Objective, case: Case
) -> np.ndarray:
    unlike = np.zeros(len(measured))
    for name, value in case.constants.items():
        if scale := guide.scales.get(name):
            unlike += np.nan_to_num(scale.to_unit(measured[name]) - scale.to_unit(value)) ** 2
        elif name in guide.inputs:
            unlike += (measured[name] != value).to_numpy()
    direction = first.direction if first.name == guide.name else 1
    order = np.lexsort((-direction * measured[guide.name].to_numpy(), unlike))
    return case.units(measured.iloc[order[:_MOST_ANCHORS]])


def candidates(problem: Problem, optima: np.ndarray) -> np.ndarray:
    """Spread over each cube, and round the data and the `optima`, by (case, point, dimension)."""
    cases, _, dimensions = problem.anchors.shape
    if dimensions == 0:
        return problem.anchors[:, :1]
    count = max(_FEWEST, _IN_ALL // cases) // 3
    generator = np.random.default_rng(problem.plan.seed)

    def around(centres: np.ndarray) -> np.ndarray:
        # The first centres are the most like the case, and get the most points.
        chosen = centres[:, (centres.shape[1] * generator.random(count) ** 2).astype(int)]
        moves = generator.normal(size=chosen.shape) * generator.choice(_SCATTERS, (cases, count, 1))
        # Among clustered rows, a point that moves in many inputs at once is out of reach.
        moving = generator.random(chosen.shape) < max(0.3, 3 / dimensions)
        return np.clip(chosen + moves * moving, 0, 1)

    spread = qmc.Halton(dimensions, rng=generator).random(count)
    measured = problem.anchors[:, :_MOST_CENTRES]
    parts = [optima, np.repeat(spread[None], cases, axis=0), around(measured)]
    return np.concatenate([*parts, around(optima if optima.size else measured)], axis=1)
