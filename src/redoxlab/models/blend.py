"""Fits what predicts a target: one recipe, or a weighted mean of several."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from redoxlab.models.laws.current import CurrentLaw
from redoxlab.models.preparation.forms import Clock
from redoxlab.models.preparation.preprocessing import (
    Columns,
    Preprocessor,
    columns_of,
    frame_of,
    taken,
)
from redoxlab.models.recipe import FittedRecipe, Recipe
from redoxlab.models.training import TrainingSet
from redoxlab.models.transform import TargetTransform

BLEND = "blend"


@dataclass(frozen=True)
class Blend:
    """Describes a weighted mean of recipes, and fits them all."""

    members: tuple[Recipe, ...]  # heaviest first
    weights: tuple[float, ...]  # positive, with a sum of 1

    model: ClassVar[str] = BLEND

    @property
    def clock(self) -> Clock | None:
        """Returns the rule for time zero, if every member follows it."""
        clocks = {member.clock for member in self.members}
        return clocks.pop() if len(clocks) == 1 else None


Choice = Recipe | Blend


def as_blend(choice: Choice) -> Blend:
    return choice if isinstance(choice, Blend) else Blend((choice,), (1.0,))


@dataclass(frozen=True)
class FittedChoice:
    """Predicts planned results with its fitted members, from rows under the user's column names."""

    members: list[FittedRecipe]
    weights: tuple[float, ...]
    preprocessor: Preprocessor
    transform: TargetTransform
    current: CurrentLaw | None

    @property
    def unheld(self) -> "FittedChoice":
        """Returns a copy whose curves are free to fall, which needs a fifth of the predictions."""
        return replace(self, members=[replace(member, rising=None) for member in self.members])

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        return self.vote(rows)[0]

    def vote(self, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Returns the prediction, and the members' standard deviation about it."""
        if not len(rows):
            return np.empty(0), np.empty(0)
        votes = self._once_imputed(rows)
        if rising := next((member.rising for member in self.members if member.rising), None):
            # A blank is filled afresh at each time, which could make a curve fall after all.
            rows, sign = rows[self.preprocessor.columns_], -1 if self.transform.start else 1
            if (gappy := (rows.isna().any(axis=1) & rows[rising.time].notna()).to_numpy()).any():
                votes[:, gappy] = sign * rising.holding(
                    lambda at: sign * self._once_imputed(frame_of(at)), columns_of(rows[gappy])
                )
        mean = pooled(votes, self.weights)
        return mean, np.sqrt(self.weights @ (votes - mean) ** 2)

    def _once_imputed(self, rows: pd.DataFrame) -> np.ndarray:
        imputed = columns_of(self.preprocessor.impute(rows))
        modelled = np.array([member.predict(imputed) for member in self.members])
        return as_planned(modelled, imputed, self.transform, self.current)


def as_planned(
    modelled: np.ndarray, imputed: Columns, transform: TargetTransform, current: CurrentLaw | None
) -> np.ndarray:
    """Turns some models' answers into planned results, and gives idle rows the controls' own."""
    if current and (idle := current.is_idle(imputed)).any():
        shown = current.with_no_current(frame_of(taken(imputed, idle)))[0]
        modelled[:, idle] = current.complete * shown
    return transform.from_modelled(imputed, modelled)


def fit_choice(choice: Choice, training: TrainingSet) -> FittedChoice:
    blend = as_blend(choice)
    members = [member.fit(training) for member in blend.members]
    return FittedChoice(
        members, blend.weights, training.preprocessor, training.transform, training.current
    )


def predict_readings(choice: Choice, training: TrainingSet, rows: pd.DataFrame) -> pd.Series:
    """Fits the choice, and predicts some of the table's own rows as they would be recorded."""
    planned = fit_choice(choice, training).predict(rows)
    return pd.Series(training.transform.to_readings(planned, rows.index), rows.index)


def pooled(predictions: ArrayLike, weights: Sequence[float]) -> np.ndarray:
    """Returns the weighted mean of the members' predictions."""
    members = np.asarray(predictions)
    mean = (np.array(weights)[:, None] * members).sum(axis=0)
    # Rounding must not carry the mean past a physical limit at which all members stand.
    return np.clip(mean, members.min(axis=0), members.max(axis=0))
