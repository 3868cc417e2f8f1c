"""Chooses what predicts from held-out errors, and scores that choosing on other rows.

Few experiments cannot choose among many models. So the weights start at the standard blend, which
counts as some experiments more, and move from it as far as the real ones carry them.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from redoxlab.models.blend import Blend, Choice, pooled
from redoxlab.models.search.tuning import Search
from redoxlab.models.zoo import EQUATIONS

Weights = dict[int, float]  # by position in `Search.recipes`, heaviest first
Rule = Callable[[np.ndarray], Weights]  # from a mask of the rows that it may look at

_PRIOR_EXPERIMENTS = 16
_WILD = 4  # times the usual squared error: a run that far off has half the say
_MOST_MEMBERS, _LEAST_WEIGHT = 5, 0.04
_ADEQUATE_R2 = 0.9
# An equation stands unless a rival's RMSE is that many times smaller. Its error is not the
# luckiest of many, and between the rows other members would only dent a surface that is right.
_AS_GOOD, MUCH_BETTER = 1.1, 2.0


@dataclass(frozen=True)
class CrossFit:
    """Holds what a rule chose without each fold, and what those choices predict."""

    choices: list[tuple[Choice, pd.Index]]  # each with its fold's rows
    predicted: pd.Series


class Selection:
    """Chooses a model or a blend from the candidates' out-of-fold predictions."""

    def __init__(self, search: Search, models: Collection[str]) -> None:
        """Prepares to choose among the search's candidates of `models` alone."""
        self._search, rows, self._errors = search, search.measured.index, search.errors
        self._fold = search.splits.fold[rows].to_numpy()
        self._group = search.splits.group[rows].to_numpy()
        self._names, self._models = np.array([recipe.model for recipe in search.recipes]), models

    def best_of(self, *models: str) -> Rule:
        """Returns the rule that takes the best candidate of these models, or of all."""
        among = np.flatnonzero(np.isin(self._names, list(models or self._models)))
        return lambda seen: {int(among[(self._errors[among][:, seen] ** 2).sum(1).argmin()]): 1.0}

    def blend(self, seen: np.ndarray) -> Weights:
        """Weighs the standard blend's members and each model's best candidate."""
        best = {model: next(iter(self.best_of(model)(seen))) for model in self._models}
        prior, recipes = dict.fromkeys(best.values(), 0.0), self._search.recipes
        for recipe, share in self._search.standard:
            if recipe.model in best:  # under another grid, the model's best takes its place
                position = recipes.index(recipe) if recipe in recipes else best[recipe.model]
                prior[position] = prior.get(position, 0.0) + share
        errors, group = self._errors[list(prior)][:, seen], pd.factorize(self._group[seen])[0]
        weights = stack(errors * _row_weights(errors, group), group.max() + 1, [*prior.values()])
        return {list(prior)[member]: weight for member, weight in weights.items()}

    def blend_or_equation(self, design: tuple[str, float] | None = None) -> Rule:
        """Returns the default rule. A `design` names its equation, and how far that may trail."""
        equations = [design[0]] if design else sorted(EQUATIONS.intersection(self._models))
        results = self._search.measured.to_numpy() / self._search.per_point

        def rule(seen: np.ndarray) -> Weights:
            blend = self.blend(seen)
            if not equations:
                return blend
            equation = self.best_of(*equations)(seen)
            error, *rivals = (self._rmse(w, seen) for w in (equation, blend, self.best_of()(seen)))
            if design:
                return blend if error / design[1] > min(rivals) else equation
            is_adequate = error**2 <= (1 - _ADEQUATE_R2) * results[seen].var()
            return equation if is_adequate and error <= _AS_GOOD * rivals[0] else blend

        return rule

    def choose(self, rule: Rule) -> Choice:
        return self._as_choice(rule(self._search.is_scored))

    def cross_fit(self, rule: Rule) -> CrossFit:
        search, choices = self._search, []
        predicted = pd.Series(np.nan, search.measured.index)
        for number in np.unique(self._fold):
            held_out = self._fold == number
            weights = rule(search.is_scored & ~held_out)
            predicted[held_out] = self._predicted(weights)[held_out]
            choices.append((self._as_choice(weights), predicted.index[held_out]))
        return CrossFit(choices, predicted)

    def as_fitted(self, rule: Rule) -> pd.Series:
        """Returns the held-out predictions of what the rule chooses on all folds, which flatter."""
        search = self._search
        return pd.Series(self._predicted(rule(search.is_scored)), search.measured.index)

    def _predicted(self, weights: Weights) -> np.ndarray:
        return pooled(self._search.out_of_fold[list(weights)], list(weights.values()))

    def _rmse(self, weights: Weights, seen: np.ndarray) -> float:
        errors = list(weights.values()) @ self._errors[list(weights)][:, seen]
        return float(np.sqrt(np.mean(errors**2)))

    def _as_choice(self, weights: Weights) -> Choice:
        members = tuple(self._search.recipes[position] for position in weights)
        return members[0] if len(members) == 1 else Blend(members, tuple(weights.values()))


def stack(errors: np.ndarray, experiments: int, prior: list[float]) -> dict[int, float]:
    """Returns the weights of a few rows of `errors`, heaviest first, drawn towards the `prior`.

    They are positive, have a sum of 1, and minimise the blend's mean squared error plus a penalty
    on their squared distance from the prior. That penalty falls with the number of experiments.
    """
    least = np.linalg.norm(errors, axis=1)
    if least.min() <= 1e-6 * least.max():  # one member is as good as exact
        return {int(least.argmin()): 1.0}
    start = np.array(prior) / (sum(prior) or 1)
    # With a sum of 1, the weights less the prior are (I − prior 1ᵀ) w: errors of imagined rows.
    pull = np.sqrt(_PRIOR_EXPERIMENTS / experiments) * (np.eye(len(start)) - start[:, None])
    system = np.vstack([errors.T / least.min(), pull, np.ones(len(start))])
    wanted, kept = np.eye(1, len(system), len(system) - 1)[0], np.arange(len(start))
    while True:
        # Least squares with the sum as one more row has the direction of the exact solution.
        weights = nnls(system[:, kept], wanted)[0]
        order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
        kept, weights = kept[order], weights[order] / weights.sum()
        if len(kept) <= _MOST_MEMBERS and weights[-1] >= _LEAST_WEIGHT:
            return dict(zip(kept.tolist(), weights.tolist(), strict=True))
        kept = kept[:-1]


def _row_weights(errors: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Returns a factor on each row's errors, which falls as its group's usual error rises.

    Otherwise the few runs that every model gets wrong would decide, in favour of whichever model
    was lucky on them.
    """
    usual = np.median([np.bincount(group, row**2) for row in errors], axis=0) / np.bincount(group)
    wild = _WILD * (np.median(usual) or usual.mean() or 1.0)
    return np.sqrt(wild / (usual + wild))[group]
