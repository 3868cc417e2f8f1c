"""Scores points of a search space by their distance from the data, constraints and objectives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from redoxlab.models.fitted import FittedModel
from redoxlab.models.predictor import Predictor
from redoxlab.optimize.estimates import estimate
from redoxlab.optimize.space.from_table import shared_rows, space_over
from redoxlab.optimize.space.objectives import Objective, SumLimit, names_in
from redoxlab.optimize.space.plan import Plan
from redoxlab.optimize.space.search_space import Case, SearchSpace

# A point's fault is 0 if even the conservative estimate meets every constraint, and otherwise one
# of these plus a fraction that tells how badly.
THIN_MARGIN, BREAKS_A_CONSTRAINT, OUT_OF_REACH = 1, 2, 3

_QUOTIENTS = ("energy_per_order", "current_efficiency")
_AS_GOOD = 0.01  # of a target's measured range, or of a cost
_WITHIN_THE_ERROR = 0.1  # of the model's RMSE
_ANCHORS_IN_ALL, _ANCHORS = 3000, (80, 300)  # for each case, the least and the most
_ROUNDING, _FAR = 1e-9, 1e9


@dataclass(frozen=True)
class Scored:
    """Holds scores in arrays that end in the shape (cases, points), with NaN where out of reach."""

    expected: np.ndarray  # by objective
    conservative: np.ndarray  # by objective
    sums: np.ndarray  # by constraint
    broken: np.ndarray  # by constraint
    distance: np.ndarray
    fault: np.ndarray
    rows: pd.DataFrame


@dataclass(frozen=True)
class Problem:
    """Turns a plan and its predictors into the costs that a swarm or NSGA-II lowers."""

    plan: Plan
    space: SearchSpace
    objectives: list[Objective]
    constraints: list[SumLimit]
    targets: list[Predictor]  # those that are predicted
    guides: list[Predictor]  # those whose rows the search stays near
    measured: pd.DataFrame  # their rows on the study's rig, imputed, with every target
    anchors: np.ndarray  # for each case, the rows that are most like it, moved into its cube
    reach: np.ndarray  # for each case, the furthest from the data
    stranded: np.ndarray  # for each case, whether it lies outside the domain while others do not
    all_cases: int  # of the study, however few are here

    @property
    def cases(self) -> list[Case]:
        return self.space.cases

    @property
    def rough(self) -> Self:
        return replace(self, targets=[target.rough for target in self.targets])

    def only(self, numbers: Sequence[int] | np.ndarray) -> Self:
        by_case = {name: getattr(self, name)[numbers] for name in ("anchors", "reach", "stranded")}
        return replace(self, space=self.space.only(numbers), **by_case)

    def of_cases(self, cases: list[Case]) -> Self:
        """Returns the problem for these cases, with the rows that each is searched from."""
        space, guide = replace(self.space, cases=cases), self.guides[0]
        count = int(np.clip(_ANCHORS_IN_ALL // self.all_cases, *_ANCHORS))
        alike = (_most_alike(self.measured, guide, self.objectives[0], case) for case in cases)
        anchors = space.units([self.measured.iloc[positions[:count]] for positions in alike])
        reach, stranded = np.full(len(cases), np.inf), np.zeros(len(cases), bool)
        if self.plan.choices.near_data:
            # Fixed inputs can put a whole case out of reach; it then stays as near as it can.
            closest = self.distances(space.rows(anchors)).reshape(anchors.shape[:2]).min(axis=1)
            edge = min(guide.domain.reach for guide in self.guides)
            reach = np.where(closest <= edge, edge, 1.1 * closest)
            stranded = (closest > edge) & (closest <= edge).any()
        return replace(self, space=space, anchors=anchors, reach=reach, stranded=stranded)

    def distances(self, rows: pd.DataFrame) -> np.ndarray:
        return np.max([guide.distance(rows) for guide in self.guides], axis=0)

    def usable(self, scored: Scored) -> np.ndarray:
        return (scored.fault < BREAKS_A_CONSTRAINT) & ~self.stranded[:, None]

    def negligible(self, expected: np.ndarray) -> np.ndarray:
        """Returns a gain in the one objective that is too small to move a setting for."""
        if self._sought is None:
            return _AS_GOOD * np.abs(expected)
        return np.minimum(_WITHIN_THE_ERROR * self.yardsticks[1], self.as_good)

    @property
    def as_good(self) -> np.ndarray:
        """Returns what the one objective, if a target, may give up for less time or charge."""
        is_exact = self._sought and self._sought.is_published
        return (_ROUNDING if is_exact else _AS_GOOD) * self.yardsticks[0]

    @property
    def yardsticks(self) -> np.ndarray:
        """Returns the one objective's measured range and usual error, each as a column by case."""
        if self._sought is None:
            return np.zeros((2, len(self.cases), 1))
        return self._sought.yardsticks(self.space.rows(self.anchors[:, :1]))[..., None]

    @property
    def _sought(self) -> Predictor | None:
        return next(
            (target for target in self.targets if target.name == self.objectives[0].name), None
        )

    def score(self, units: np.ndarray) -> Scored:
        """Scores points of the unit cube. `units` has the shape (cases, points, dimensions)."""
        return self._scored(self.space.rows(units), np.ones(units.shape[:2], bool))

    def judge(self, rows_by_case: list[pd.DataFrame]) -> Scored:
        """Scores whole rows for each case, and pads a case of fewer with points out of reach."""
        sizes = np.array([len(rows) for rows in rows_by_case])
        given = np.arange(max(1, sizes.max())) < sizes[:, None]
        fillers = self.space.rows(self.anchors[:, :1])
        rows = pd.concat(
            [fillers.iloc[:1], *(case_rows for case_rows in rows_by_case if len(case_rows))],
            ignore_index=True,
        )
        positions = np.where(given.ravel(), given.cumsum(), 0)
        return self._scored(rows.iloc[positions].reset_index(drop=True), given)

    def _scored(self, rows: pd.DataFrame, given: np.ndarray) -> Scored:
        distance = np.full(len(rows), _FAR)
        if given.any():
            distance[given.ravel()] = self.distances(rows if given.all() else rows[given.ravel()])
        near = given.ravel() & (distance <= np.repeat(self.reach, given.shape[1]))
        deviations = self.plan.settings.deviations
        estimates = estimate(rows[near], self.targets, deviations, self.plan.electricity)

        def for_all(near_values: list[np.ndarray]) -> np.ndarray:
            values = np.full((len(near_values), len(rows)), np.nan)
            values[:, near] = np.reshape(near_values, (len(near_values), near.sum()))
            return values.reshape(len(near_values), *given.shape)

        every = [target.name for target in self.targets]
        doubted = [target.name for target in self.targets if target.takes_caution]
        wanted, needed, counted_on = self.objectives, self.constraints, estimates.conservative
        expected = for_all([estimates.expected(objective.terms) for objective in wanted])
        # A quotient, such as an energy per order, magnifies any error in a small removal.
        conservative = for_all(
            [estimates.at_worst(o, doubted, o.name in _QUOTIENTS) for o in wanted]
        )
        sums = for_all([estimates.expected(constraint.terms) for constraint in needed])
        safe = for_all([counted_on(c.terms, c.direction, every, of_a_run=True) for c in needed])
        breaches = self._breaches(sums)
        breach = breaches.sum(axis=0) + np.isnan(expected).sum(axis=0)  # undefined never wins
        doubt = self._breaches(safe).sum(axis=0)
        distance, near = distance.reshape(breach.shape), near.reshape(breach.shape)
        grades = [(OUT_OF_REACH, distance), (BREAKS_A_CONSTRAINT, breach), (THIN_MARGIN, doubt)]
        faults = [grade + amount / (1 + amount) for grade, amount in grades]
        fault = np.select([~near, breach > 0, doubt > 0], faults)
        return Scored(expected, conservative, sums, breaches > 0, distance, fault, rows)

    def _breaches(self, sums: np.ndarray) -> np.ndarray:
        return np.reshape(list(map(self.plan.breach, self.constraints, sums)), sums.shape)


def build_problem(
    plan: Plan, model: FittedModel, sought: list[Objective], hard: list[SumLimit]
) -> Problem:
    targets = [model.targets[n].predictor for n in plan.targets_behind(names_in(sought, hard))]
    guides = targets or [next(iter(model.targets.values())).predictor]
    rows = shared_rows([model.targets[guide.name].measured for guide in guides])
    space = space_over(plan, rows)
    measured = plan.on_its_rig(rows).join(plan.table.targets)
    measured[model.inputs] = guides[0].impute(measured)
    hard, unplaced = hard + space.range_constraints, np.empty(0)
    parts = plan, space, sought, hard, targets, guides, measured
    return Problem(*parts, unplaced, unplaced, unplaced, len(space.cases)).of_cases(space.cases)


def _most_alike(
    measured: pd.DataFrame, guide: Predictor, first: Objective, case: Case
) -> np.ndarray:
    """Returns the rows' positions: those most like the case first, and of those the best."""
    unlike = np.zeros(len(measured))
    for name, value in case.constants.items():
        if scale := guide.domain.scales.get(name):
            unlike += np.nan_to_num(scale.to_unit(measured[name]) - scale.to_unit(value)) ** 2
        elif name in guide.fitted.preprocessor.columns_:
            unlike += (measured[name] != value).to_numpy()
    results = measured[guide.name].to_numpy()
    return np.lexsort((-(first.merit(results) if first.name == guide.name else results), unlike))
