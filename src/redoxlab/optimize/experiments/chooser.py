"""Chooses a batch run by run: each is the one that adds most to those before it."""

from collections import Counter

import numpy as np
import pandas as pd
from sklearn.metrics import pairwise_distances_argmin_min

from redoxlab.optimize.experiments.advisor import Advisor
from redoxlab.optimize.experiments.campaign import Campaign
from redoxlab.optimize.experiments.improvement import Improvement, ProposedRuns
from redoxlab.optimize.particles import run_swarms
from redoxlab.optimize.simplify import levels_in_use, on_levels
from redoxlab.optimize.space.contexts import matching
from redoxlab.optimize.space.objectives import Objective, names_in
from redoxlab.optimize.space.search_space import unlikeness
from redoxlab.study import Swarm

_MOST_RIVALS, _MOST_PENDING = 300, 100
_AT_ONCE = 400
_SWARM = Swarm(particles=40, iterations=12)
_SMALL_LOSS = 0.03  # of the expected improvement
_SAME = 1e-4  # as a distance, where an input's range counts as 1
_MOST_EXPLORING = 2 / 5  # of a batch
_SPACING = 0.15  # between two runs that come from no list


class Chooser:
    """Builds one batch of next experiments."""

    def __init__(
        self, campaign: Campaign, objectives: list[Objective], advisor: Advisor | None
    ) -> None:
        self._campaign, self._advisor = campaign, advisor
        plan, space = campaign.plan, campaign.space
        rivals = [self._rivals(number, objectives[0]) for number in range(len(space.cases))]
        self._leaders = [rows[:1] for rows in rivals]
        measured = campaign.runs(dict(enumerate(rivals)))
        names = plan.targets_behind(names_in(objectives, plan.constraints))
        surrogates = {name: campaign.surrogate(name) for name in names}
        self._improvement = Improvement(plan, objectives, surrogates, measured)
        self._subjects = [
            tuple(value for value in case.context.values() if isinstance(value, str))
            for case in space.cases
        ]
        # Two runs are one experiment if they differ only in what nobody sets, or along a curve.
        unset = ("observed", "latest") if campaign.listed else ("observed", "latest", "follows")
        self._unset = [name for name, part in space.parts.items() if part in unset]
        has_curves = plan.table.runs.curves and len(space.cases[0].parameters) > 1
        self._along = [plan.table.runs.axis] * has_curves
        self._done = campaign.axes.points(campaign.imputed(plan.table.inputs))
        self._taken = self._in_their_cases(campaign.pending)
        if len(self._taken):
            apart = np.unique(self._steady(self._taken), axis=0, return_index=True)[1]
            self._improvement.plan(self._taken.at(np.sort(apart)[-_MOST_PENDING:]))
        self._may_repeat = self._needs_a_chance = False
        self._bars: dict[int, np.ndarray] = {}
        self._pool = self._first_pool(rivals)
        self._last_worth = np.full(len(self._pool), np.inf)  # of each run of the pool
        self.confirmation = self._confirmation()

    def make(self, size: int) -> tuple[ProposedRuns, list[bool]]:
        """Returns the runs, and which of them have next to no chance of beating the best."""
        chosen, explores = self._pool.at([]), list[bool]()
        if self.confirmation:
            chosen, explores = self._planned(self.confirmation), [False]
        while len(chosen) < size and (run := self._next(chosen)):
            is_a_long_shot = not (self._needs_a_chance or self._have_a_chance(run)[0])
            if is_a_long_shot and sum(explores) + 1 > _MOST_EXPLORING * size:
                kept, self._needs_a_chance = np.flatnonzero(self._have_a_chance(self._pool)), True
                self._pool, self._last_worth = self._pool.at(kept), self._last_worth[kept]
            else:
                chosen, explores = chosen + self._planned(run), [*explores, is_a_long_shot]
        return chosen, explores

    def _planned(self, run: ProposedRuns) -> ProposedRuns:
        self._improvement.plan(run)
        self._taken += run
        return run

    def _next(self, chosen: ProposedRuns) -> ProposedRuns | None:
        gaps = _gaps(self._steady(self._pool), self._steady(self._taken))
        least_gap = np.clip(
            gaps.max(initial=0) / 2, _SAME, _SAME if self._campaign.listed else _SPACING
        )
        if not (gaps > least_gap).any():
            return None
        # Each pollutant gets a turn.
        turns = Counter(self._subjects[case] for case in chosen.case)
        shares = 1 / (1 + np.array([turns[subject] for subject in self._subjects]))
        pool = self._best_first(np.flatnonzero(gaps > least_gap), shares[self._pool.case])
        run = pool.at([0]) if self._campaign.listed else self._refined(pool, least_gap)
        return pool.at([0]) if self._needs_a_chance and not self._have_a_chance(run)[0] else run

    def _confirmation(self) -> ProposedRuns | None:
        """Returns the optimum, unless it was run or is pending."""
        if self._advisor is None or self._advisor.to_confirm.empty:
            return None
        run = self._in_their_cases(self._advisor.to_confirm)
        if self._campaign.listed:  # the list's own row has its number
            run = self._pool.at(np.flatnonzero(_gaps(self._pool.points, run.points) <= _SAME)[:1])
        is_new = _gaps(self._steady(run), self._steady(self._taken)) > _SAME
        return run if is_new.any() else None

    def _have_a_chance(self, runs: ProposedRuns) -> np.ndarray:
        have = np.ones(len(runs), bool)
        if self._advisor and self._advisor.objectives:
            for number in np.unique(runs.case):
                if number not in self._bars:
                    self._bars[number] = self._advisor.bar(self._campaign.space.cases[number])
                rows = runs.rows[runs.case == number]
                have[runs.case == number] = self._advisor.have_a_chance(rows, self._bars[number])
        return have

    def _best_first(self, order: np.ndarray, shares: np.ndarray) -> ProposedRuns:
        """Ranks these runs of the pool. A run's worth only falls, so few need a fresh look."""
        is_fresh = np.zeros(len(self._pool), bool)
        while True:
            order = order[np.argsort(-(self._last_worth * shares)[order], kind="stable")]
            if is_fresh[order[0]]:
                return self._pool.at(order)
            stale = order[~is_fresh[order]][:_AT_ONCE]
            self._last_worth[stale] = self._improvement.expected(self._pool.at(stale))
            is_fresh[stale] = True

    def _refined(self, pool: ProposedRuns, least_gap: float) -> ProposedRuns:
        """Lets a swarm better the pool's first run, and then makes that easier to set up."""
        campaign, number = self._campaign, int(pool.case[0])
        space = campaign.space.only([number])
        if not space.cases[0].parameters:
            return pool.at([0])

        def worth(units: np.ndarray) -> np.ndarray:
            runs = campaign.runs({number: space.rows(units)})
            is_apart = _gaps(self._steady(runs), self._steady(self._taken)) > least_gap
            improvements = self._improvement.expected(runs)[None]
            return np.where(self._is_open(runs) & is_apart, improvements, -1)

        starts = space.units([pool.rows[pool.case == number][: _SWARM.particles]])
        found = run_swarms(lambda units, _: -worth(units), starts, _SWARM, campaign.plan.seed)
        best, enough = found.positions, (1 - _SMALL_LOSS) * -found.costs[0]
        if enough < 0:  # the first run's settings lie between those of the cube
            return pool.at([0])
        # Neither a new stock solution nor a change from the best run is worth next to nothing.
        in_use = levels_in_use(campaign.plan.table, campaign.measured.index)
        for levels in (in_use, dict(self._leaders[number].items())):
            best = on_levels(space.cases, best, levels, lambda units: worth(units) >= enough)
        return campaign.runs({number: space.rows(best[:, None])})

    def _first_pool(self, rivals: list[pd.DataFrame]) -> ProposedRuns:
        campaign, space = self._campaign, self._campaign.space
        if not (rows_by_case := campaign.listed):
            known = self._advisor.advised if self._advisor else rivals[0][:0]
            centres = [
                pd.concat(filter(len, [known[matching(known, case.context)], rows]))
                for case, rows in zip(space.cases, rivals, strict=True)
            ]
            points = space.around(space.units(centres), campaign.plan.seed)
            rows_by_case = [
                space.only([n]).rows(units[None]).drop_duplicates()
                for n, units in enumerate(points)
            ]
        pool = campaign.runs(dict(enumerate(rows_by_case)))
        # Where all that can be set has been measured, it is worth knowing which to repeat.
        if not ((is_open := self._is_open(pool)).any() or campaign.listed):
            self._may_repeat = True
            is_open = self._is_open(pool)
        return pool.at(np.flatnonzero(is_open))

    def _is_open(self, runs: ProposedRuns) -> np.ndarray:
        """Tells which runs are new, and keep to the constraints as far as anyone can tell."""
        axes, is_open = self._campaign.axes, self._campaign.allows(runs.rows)
        if not self._may_repeat:
            new, old = (
                axes.drop_inputs(points, self._unset) for points in (runs.points, self._done)
            )
            is_open &= _gaps(new, old) > _SAME
        if self._advisor and self._advisor.limits and is_open.any():
            is_open[is_open] = self._advisor.passes(runs.rows[is_open].reset_index(drop=True))
        return is_open

    def _steady(self, runs: ProposedRuns) -> np.ndarray:
        return self._campaign.axes.drop_inputs(runs.points, [*self._unset, *self._along])

    def _rivals(self, number: int, first: Objective) -> pd.DataFrame:
        """Returns the measured rows of a case, best first, as they would be run in it."""
        space, measured = self._campaign.space, self._campaign.measured
        rows = measured.loc[space.cases[number].measured_rows]
        targets = list(self._campaign.plan.table.targets)
        merits = first.merit(rows[first.name]) if first.name in targets else rows[targets[0]]
        rows = rows.loc[merits.sort_values(ascending=False, kind="stable").index[:_MOST_RIVALS]]
        return space.only([number]).rows(space.cases[number].units(rows)[None]).drop_duplicates()

    def _in_their_cases(self, rows: pd.DataFrame) -> ProposedRuns:
        """Puts each row into the case that it is most like."""
        space = self._campaign.space
        nearest = unlikeness(rows, space.cases).argmin(axis=0)
        rows_by_case = [
            space.completed(rows[nearest == n], case) for n, case in enumerate(space.cases)
        ]
        return self._campaign.runs(dict(enumerate(rows_by_case)))


def _gaps(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Returns the distance from each point to the nearest of the others."""
    if not (len(points) and len(others)):
        return np.full(len(points), np.inf)
    if not points.shape[1]:
        return np.zeros(len(points))
    return pairwise_distances_argmin_min(points, others)[1]
