"""Choose a model or a blend from out-of-fold errors, and score that choosing on other rows."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls

from redoxlab.models.blend import Blend, Choice, pooled
from redoxlab.models.search.tuning import Search
from redoxlab.models.validation.metrics import clearly_positive
from redoxlab.models.zoo import EQUATIONS, QUADRATIC

Weights = dict[int, float]  # by position in `Search.recipes`, heaviest first
Rule = Callable[[np.ndarray], Weights]  # from a mask of the rows that it may look at

_NEARLY_ALONE = 0.85  # beyond this weight, the rest are not worth their complexity
_ADEQUATE_R2 = 0.9
_MUCH_BETTER = 2.0  # as a ratio of RMSEs
_MOST_MEMBERS = 6
_LEAST_WEIGHT = 0.02
_RIDGE = 0.03  # of the best member's squared error: it shares weight among members that agree


@dataclass(frozen=True)
class FoldChoice:
    """What a rule chose without one fold's errors, and what that predicts for the fold."""

    choice: Choice
    rows: pd.Index
    predicted: np.ndarray
    disagreement: np.ndarray


class Selection:
    def __init__(
        self, search: Search, fold: pd.Series, group: pd.Series, models: Collection[str]
    ) -> None:
        """Only candidates of `models` are considered."""
        self._search, rows = search, search.measured.index
        self._fold, self._group = fold[rows].to_numpy(), pd.factorize(group[rows])[0]
        self._errors = search.errors
        self._squared = self._errors**2
        names = np.array([recipe.model for recipe in search.recipes])
        self._by_model = [np.flatnonzero(names == model) for model in models]
        self._all_rows = np.ones(len(rows), bool)
        self._blends: dict[bytes, Weights] = {}  # the rules ask for the same ones many times

    def single(self, seen: np.ndarray) -> Weights:
        return {int(self._best_of_each(seen)[0]): 1.0}

    def blend(self, seen: np.ndarray) -> Weights:
        if (key := seen.tobytes()) not in self._blends:
            pool = self._best_of_each(seen)
            errors = self._errors[pool][:, seen]
            weights = stack_a_few(errors * np.sqrt(trust_in_rows(errors, self._group[seen])))
            self._blends[key] = {int(pool[member]): weight for member, weight in weights.items()}
        return self._blends[key]

    def better_of_both(self, seen: np.ndarray) -> Weights:
        """The best candidate's own score is the luckiest of many, so both are cross-fitted.

        A tie goes to the blend, which depends less on the luck of the folds, unless the best
        candidate is an equation: between the points of a design, other members would only dent it.
        """
        weights, group, pool = self.blend(seen), self._group[seen], self._best_of_each(seen)
        if max(weights.values()) >= _NEARLY_ALONE:
            return {next(iter(weights)): 1.0}
        trust = trust_in_rows(self._errors[pool][:, seen], group)
        single, blend = (trust * self._errors_of(r, seen) ** 2 for r in (self.single, self.blend))
        if self._search.recipes[pool[0]].model in EQUATIONS:
            blend_wins = clearly_positive(single - blend, group, standard_errors=2)
        else:
            blend_wins = not clearly_positive(blend - single, group, standard_errors=1)
        return weights if blend_wins else self.single(seen)

    def for_few_rows(self, seen: np.ndarray) -> Weights:
        """Among a hundred candidates on a few dozen rows, one beats even the true equation."""
        errors = self._squared.mean(axis=1, where=seen)
        variance = (self._search.measured.to_numpy() / self._search.per_point)[seen].var()
        limit = min((1 - _ADEQUATE_R2) * variance, _MUCH_BETTER**2 * errors.min())
        for position in self._best_of_each(seen).tolist():
            if self._search.recipes[position].model in EQUATIONS and errors[position] <= limit:
                return {position: 1.0}
        return self.better_of_both(seen)

    def for_a_design(self, otherwise: Rule | None) -> Rule:
        """Its equation. One that lacks fit yields to `otherwise`, if that can do much better."""
        models = [recipe.model for recipe in self._search.recipes]

        def rule(seen: np.ndarray) -> Weights:
            own, errors = models.index(QUADRATIC), self._squared.mean(axis=1, where=seen)
            is_beaten = errors[own] > _MUCH_BETTER**2 * errors.min()
            return otherwise(seen) if otherwise and is_beaten else {own: 1.0}

        return rule

    def like(self, choice: Choice) -> Rule:
        """The rule that always makes a choice of this kind."""
        if isinstance(choice, Blend):
            return self.blend
        if choice.model in EQUATIONS:
            return lambda _: {self._search.recipes.index(choice): 1.0}
        return self.single

    def choose(self, rule: Rule) -> Choice:
        return self._as_choice(rule(self._all_rows))

    def cross_fit(self, rule: Rule) -> list[FoldChoice]:
        search = self._search
        return [
            FoldChoice(
                self._as_choice(weights),
                search.measured.index[held_out],
                *pooled(search.out_of_fold[list(weights)][:, held_out], list(weights.values())),
            )
            for held_out, weights in self._without_each_fold(rule, self._all_rows)
        ]

    def predictions(self, folds: list[FoldChoice]) -> pd.Series:
        parts = [pd.Series(fold.predicted, fold.rows) for fold in folds]
        return pd.concat(parts)[self._search.measured.index]

    def _without_each_fold(
        self, rule: Rule, seen: np.ndarray
    ) -> Iterator[tuple[np.ndarray, Weights]]:
        for number in np.unique(self._fold[seen]):
            held_out = self._fold == number
            yield held_out, rule(seen & ~held_out)

    def _errors_of(self, rule: Rule, seen: np.ndarray) -> np.ndarray:
        errors = np.empty(len(seen))
        for held_out, weights in self._without_each_fold(rule, seen):
            errors[held_out] = list(weights.values()) @ self._errors[list(weights)][:, held_out]
        return errors[seen]

    def _best_of_each(self, seen: np.ndarray) -> np.ndarray:
        """Each model's best candidate, best first."""
        totals = self._squared.sum(axis=1, where=seen)
        unseen, barred = set(np.unique(self._fold[~seen])), np.zeros(len(totals), bool)
        barred[[n for n, folds in self._search.barred.items() if folds & unseen]] = True
        best = np.array([own[np.lexsort((totals[own], barred[own]))[0]] for own in self._by_model])
        return best[np.argsort(totals[best], kind="stable")]

    def _as_choice(self, weights: Weights) -> Choice:
        members = tuple(self._search.recipes[position] for position in weights)
        return members[0] if len(members) == 1 else Blend(members, tuple(weights.values()))


def trust_in_rows(errors: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Each row's say in the weights, which falls as its group's usual squared error rises.

    Otherwise the few runs that every model gets wrong would decide, in favour of whichever model
    was lucky on them.
    """
    group = np.unique(group, return_inverse=True)[1]
    usual = np.median([np.bincount(group, row**2) for row in errors], axis=0) / np.bincount(group)
    floor = np.median(usual) or usual.mean() or 1.0
    return floor / (usual + floor)[group]


def stack_a_few(errors: np.ndarray) -> dict[int, float]:
    """Stack all, then the heaviest few again. Weights by row of `errors`, heaviest first."""
    weights = _stack(errors)
    kept = np.argsort(-weights, kind="stable")[:_MOST_MEMBERS]
    kept = kept[weights[kept] >= _LEAST_WEIGHT]
    members = zip(kept.tolist(), _stack(errors[kept]).tolist(), strict=True)
    return {row: weight for row, weight in sorted(members, key=lambda m: -m[1]) if weight > 0}


def _stack(errors: np.ndarray) -> np.ndarray:
    """The weights, none negative and with a sum of 1, that minimise the blend's squared error."""
    products = errors @ errors.T
    own = products.diagonal()
    if own.min() <= 1e-12 * own.max():  # one member is as good as exact
        return np.eye(len(errors))[own.argmin()]
    # Minimising w'Aw - 2 Σw over w ≥ 0 gives the same direction as w'Aw under Σw = 1.
    lower = cholesky(products / own.min() + _RIDGE * np.eye(len(errors)), lower=True)
    weights = nnls(lower.T, solve_triangular(lower, np.ones(len(errors)), lower=True))[0]
    return weights / weights.sum()
