"""A weighted mean of several models' predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from redoxlab.models.preparation.forms import Clock
from redoxlab.models.preparation.preprocessing import Columns
from redoxlab.models.recipe import FittedRecipe, Recipe, TrainingSet, prepare
from redoxlab.study import Cleaning
from redoxlab.tables.cleaning.clean_table import CleanTable

BLEND = "blend"


@dataclass(frozen=True)
class Blend:
    members: tuple[Recipe, ...]  # heaviest first
    weights: tuple[float, ...]  # positive, with a sum of 1

    model: ClassVar[str] = BLEND

    @property
    def clock(self) -> Clock | None:
        """Only if every member follows it."""
        clocks = {member.clock for member in self.members}
        return clocks.pop() if len(clocks) == 1 else None

    def fit(self, training: TrainingSet) -> "FittedBlend":
        return FittedBlend(self, [member.fit(training) for member in self.members])


@dataclass(frozen=True)
class FittedBlend:
    recipe: Blend
    members: list[FittedRecipe]

    def predict(self, inputs: pd.DataFrame) -> np.ndarray:
        return self.vote(inputs)[0]

    def vote(self, inputs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        if inputs.empty:
            return np.empty(0), np.empty(0)

        def each(imputed: Columns) -> np.ndarray:
            return np.array([member.predict_imputed(imputed) for member in self.members])

        # Only an equation may be free to fall.
        lead = min(self.members, key=lambda member: member.rising is None)
        return pooled(lead.filling_blanks(each, inputs), self.recipe.weights)


def pooled(predictions: ArrayLike, weights: Sequence[float]) -> tuple[np.ndarray, np.ndarray]:
    """The weighted mean of the members' predictions, and their standard deviation about it."""
    members, shares = np.asarray(predictions), np.array(weights)[:, None]
    # Rounding must not carry the mean past a physical limit at which all members stand.
    mean = np.clip((shares * members).sum(axis=0), members.min(axis=0), members.max(axis=0))
    return mean, np.sqrt((shares * (members - mean) ** 2).sum(axis=0))


Choice = Recipe | Blend
FittedChoice = FittedRecipe | FittedBlend


class Votes(NamedTuple):
    rows: pd.Index
    predicted: np.ndarray
    disagreement: np.ndarray


@dataclass(frozen=True)
class Refit:
    """Fits a choice to some of a table's rows, with all its preparation learned from those."""

    choice: Choice
    table: CleanTable
    target: str
    cleaning: Cleaning

    @property
    def fingerprint(self) -> object:
        return repr((self.choice, self.target, self.cleaning)), self.table.fingerprint

    def on(self, rows: pd.Index) -> FittedChoice:
        return self.choice.fit(prepare(self.table, self.target, rows, self.cleaning))

    def votes(self, rows: pd.Index, held_out: pd.Index) -> Votes:
        training = prepare(self.table, self.target, rows, self.cleaning)
        predicted, disagreement = self.choice.fit(training).vote(self.table.inputs.loc[held_out])
        return Votes(held_out, training.as_measured(predicted, held_out), disagreement)
