"""Choose a batch run by run: each is the one that adds most to those before it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances_argmin_min

from redoxlab.findings import Finding
from redoxlab.optimize.experiments.campaign import Campaign, about_pending
from redoxlab.optimize.experiments.improvement import Improvement, Runs
from redoxlab.optimize.experiments.surrogate import Surrogate
from redoxlab.optimize.experiments.trials import Trials
from redoxlab.optimize.space.contexts import matching
from redoxlab.optimize.space.objectives import Objective
from redoxlab.optimize.space.search_space import unlikeness

_MOST_RIVALS, _MOST_PENDING = 300, 100
_TRIALS_IN_ALL, _FEWEST_TRIALS = 1500, 60  # for a single case, and for each of many
_ROUNDS, _PARENTS, _CHILDREN = 2, 12, 150  # of breeding, for each run of the batch
_AT_ONCE = 250
_SMALL_LOSS = 0.03  # of the expected improvement
_SAME = 1e-4  # as a distance, where an input's range counts as 1
_SPACING = 0.15  # between two runs that come from no list
_NEIGHBOURS = 3


@dataclass(frozen=True)
class Screen:
    """A trained model's say, where the study constrains a result."""

    passes: Callable[[pd.DataFrame], np.ndarray]
    known_to_pass: pd.DataFrame


@dataclass(frozen=True)
class Batch:
    """The most promising run first."""

    settings: pd.DataFrame
    outcomes: pd.DataFrame
    nearest_rows: list[str]
    candidate_rows: list[int] | None
    context: list[str]
    objectives: list[Objective]  # none if it explores: there is no goal, or no model to trust
    lacks_a_goal: bool


def sought_in_a_batch(objectives: list[Objective]) -> list[Objective]:
    """With no goal at all, one open objective for each target, and the batch explores."""
    settled = [own for own in objectives if not own.is_open]
    return settled or [own for own in objectives if own.direction > 0]


def propose(
    campaign: Campaign,
    objectives: list[Objective],
    surrogates: dict[str, Surrogate],
    screen: Screen | None = None,
) -> tuple[pd.DataFrame, list[Finding]]:
    """The settings. Those from a list of candidates stand under their row in it."""
    plan, findings = campaign.plan, campaign.space.findings + about_pending(campaign.pending.index)
    chosen = _Choice(campaign, objectives, surrogates, screen).make(plan.settings.batch_size)
    if len(chosen) < plan.settings.batch_size and not screen:
        what = "candidates" if plan.candidates else "different settings"
        message = (
            f"The batch has {len(chosen)} of its {plan.settings.batch_size} runs. Any other {what} "
            "are measured, are pending, or break a constraint."
        )
        findings.append(Finding("short_batch", message))
    return chosen.rows, findings


def nearest_rows(campaign: Campaign, settings: pd.DataFrame) -> list[str]:
    points = (campaign.axes.points(campaign.imputed(own)) for own in (settings, campaign.measured))
    order = cdist(*points).argsort(axis=1, kind="stable")[:, :_NEIGHBOURS]
    return list(map(campaign.plan.table.origins.each, campaign.measured.index.to_numpy()[order]))


class _Choice:
    def __init__(
        self,
        campaign: Campaign,
        objectives: list[Objective],
        surrogates: dict[str, Surrogate],
        screen: Screen | None,
    ) -> None:
        self._campaign, self._screen = campaign, screen
        plan, space = campaign.plan, campaign.space
        rivals = [self._rivals(number, objectives[0]) for number in range(len(space.cases))]
        self._leaders = [rows[:1] for rows in rivals]
        measured = campaign.runs(dict(enumerate(rivals)))
        self._improvement = Improvement(plan, objectives, surrogates, measured)
        self._subjects = [
            tuple(value for value in case.context.values() if isinstance(value, str))
            for case in space.cases
        ]
        # Two runs are one experiment if they differ only in what nobody sets, or along a curve.
        self._unset = [n for n, part in space.parts.items() if part in ("observed", "latest")]
        self._unset += [] if campaign.listed else list(space.following)
        has_curves = plan.table.runs.curves and len(space.cases[0].parameters) > 1
        self._along = [plan.table.runs.axis] * has_curves
        self._done = campaign.axes.points(campaign.imputed(plan.table.inputs))
        self._taken = self._pending()
        if len(self._taken):
            apart = np.unique(self._steady(self._taken), axis=0, return_index=True)[1]
            self._improvement.plan(self._taken.at(np.sort(apart)[-_MOST_PENDING:]))
        self._trials = None if campaign.listed else Trials(space, campaign.measured, plan.seed)
        self._pool = self._first_pool(rivals)
        self._hopes = np.full(len(self._pool), np.inf)  # what each was last worth: it only falls
        self._is_current = np.zeros(len(self._pool), bool)

    def make(self, size: int) -> Runs:
        chosen, turns = self._pool.at([]), Counter[tuple[str, ...]]()
        while len(chosen) < size:
            # Each pollutant gets a turn.
            shares = 1 / (1 + np.array([turns[subject] for subject in self._subjects]))
            order = self._ranking(shares)
            for _ in range(_ROUNDS if self._trials and len(order) else 0):
                order = self._breed(order, shares)
            if not len(order):
                break
            run = self._pool.at(order[:1])
            run = self._with_fewest_changes(run) if self._trials else run
            self._improvement.plan(run)
            self._is_current[:] = False
            chosen, self._taken = chosen + run, self._taken + run
            turns[self._subjects[run.case[0]]] += 1
        return chosen

    def _ranking(self, shares: np.ndarray) -> np.ndarray:
        """The positions of the runs that are open, with the best first."""
        gaps = _gaps(self._steady(self._pool), self._steady(self._taken))
        room = min(_SPACING, gaps.max(initial=0) / 2) if self._trials else 0
        open_ = np.flatnonzero(gaps > max(room, _SAME))
        while len(open_):
            hopes = self._hopes[open_] * shares[self._pool.case[open_]]
            open_ = open_[np.argsort(-hopes, kind="stable")]
            if self._is_current[open_[0]]:
                break
            unknown = np.isinf(self._hopes[open_]).sum()
            stale = open_[~self._is_current[open_]][: np.clip(unknown, _AT_ONCE, 8 * _AT_ONCE)]
            self._hopes[stale] = self._improvement.expected(self._pool.at(stale))
            self._is_current[stale] = True
        return open_

    def _breed(self, order: np.ndarray, shares: np.ndarray) -> np.ndarray:
        assert self._trials
        case = int(self._pool.case[order[0]])
        parents = self._pool.rows.iloc[order[self._pool.case[order] == case][:_PARENTS]]
        children = self._fresh(self._allowed({case: self._trials.bred(case, parents, _CHILDREN)}))
        self._pool += children
        self._hopes = np.append(self._hopes, np.full(len(children), np.inf))
        self._is_current = np.append(self._is_current, np.zeros(len(children), bool))
        return self._ranking(shares)

    def _with_fewest_changes(self, run: Runs) -> Runs:
        """Each setting is put back to that of the case's best run, if next to nothing is lost."""
        assert self._trials
        case, enough = int(run.case[0]), (1 - _SMALL_LOSS) * self._improvement.expected(run)[0]
        room = min(_SPACING, _gaps(self._steady(run), self._steady(self._taken))[0])
        while True:
            each = {case: self._trials.undone(case, run.rows, self._leaders[case])}
            simpler = self._fresh(self._allowed(each))
            gaps = _gaps(self._steady(simpler), self._steady(self._taken))
            simpler = simpler.at(np.flatnonzero(gaps >= room))
            if not len(simpler) or (hopes := self._improvement.expected(simpler)).max() < enough:
                return run
            run = simpler.at([int(hopes.argmax())])

    def _first_pool(self, rivals: list[pd.DataFrame]) -> Runs:
        each = self._campaign.listed or []
        if self._trials:
            cases = self._campaign.space.cases
            if self._screen:
                known = self._screen.known_to_pass
                own = [known[matching(known, case.context)] for case in cases]
                rivals = [
                    pd.concat(list(filter(len, pair))) for pair in zip(own, rivals, strict=True)
                ]
            each = self._trials.first(rivals, max(_FEWEST_TRIALS, _TRIALS_IN_ALL // len(cases)))
        pool = self._allowed(dict(enumerate(each)))
        fresh = self._fresh(pool)
        # Where all that can be set has been measured, it is worth knowing which to repeat.
        return fresh if len(fresh) or self._campaign.listed else pool

    def _allowed(self, each: dict[int, pd.DataFrame]) -> Runs:
        campaign = self._campaign
        runs = campaign.runs(each)
        runs = runs.at(np.flatnonzero(campaign.allows(runs.rows)))
        if self._screen and len(runs):
            runs = runs.at(np.flatnonzero(self._screen.passes(runs.rows.reset_index(drop=True))))
        return runs

    def _fresh(self, runs: Runs) -> Runs:
        new, old = (
            self._campaign.axes.without(own, self._unset) for own in (runs.points, self._done)
        )
        return runs.at(np.flatnonzero(_gaps(new, old) > _SAME))

    def _steady(self, runs: Runs) -> np.ndarray:
        return self._campaign.axes.without(runs.points, [*self._unset, *self._along])

    def _rivals(self, number: int, first: Objective) -> pd.DataFrame:
        """The measured rows of a case, best first, as they would be run in it."""
        space, measured = self._campaign.space, self._campaign.measured
        rows = measured.loc[space.cases[number].own]
        targets = list(self._campaign.plan.table.targets)
        by, direction = (first.name, first.direction) if first.name in targets else (targets[0], 1)
        rows = rows.sort_values(by, ascending=direction < 0, kind="stable")[:_MOST_RIVALS]
        return space.only([number]).rows(space.cases[number].units(rows)[None]).drop_duplicates()

    def _pending(self) -> Runs:
        """Each in the case that it is most like."""
        campaign, cases = self._campaign, self._campaign.space.cases
        case = unlikeness(campaign.pending, cases).argmin(axis=0)
        each = [
            campaign.space.completed(campaign.pending[case == n], own)
            for n, own in enumerate(cases)
        ]
        return campaign.runs(dict(enumerate(each)))


def _gaps(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """From each point to the nearest of the others."""
    if not (len(points) and len(others)):
        return np.full(len(points), np.inf)
    if not points.shape[1]:
        return np.zeros(len(points))
    return pairwise_distances_argmin_min(points, others)[1]
