"""Gives a model of format 1 or 2 its old intervals, since its user may have published them.

Such a model stores other signs of its held-out errors: the prediction, the disagreement within its
blend, and the distance to the nearest row. A ridge regression gives the width from those.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from redoxlab.models.fitted import Blueprint
from redoxlab.models.preparation.forms import needs_a_model
from redoxlab.models.preparation.preprocessing import columns_of
from redoxlab.models.training import TrainingSet
from redoxlab.models.uncertainty.domain import Domain
from redoxlab.models.uncertainty.held_out import (
    NORMAL_REACH,
    conformal_quantile,
    fit_process,
    mean_uncertainty,
)
from redoxlab.tables.cleaning.clean_table import CleanTable

_FEWEST_TO_ADAPT, _ENOUGH_TO_VOUCH, _SHRINKAGE = 20, 8, 10.0


class EarlierUncertainty:
    """Computes the spread of the errors as formats 1 and 2 did."""

    def __init__(
        self,
        blueprint: Blueprint,
        table: CleanTable,
        training: TrainingSet,
        domain: Domain,
        has_a_second_opinion: bool,
    ) -> None:
        self._domain, self._clock = domain, blueprint.choice.clock
        self._process = fit_process(blueprint.process, training)
        self._other = blueprint.process.fit(training) if has_a_second_opinion else None
        imputed = training.preprocessor.impute(table.inputs.loc[blueprint.held_out.index])
        is_modelled, transform = needs_a_model(self._clock, imputed), training.transform
        rows, imputed = blueprint.held_out[is_modelled], imputed[is_modelled]
        value = transform.to_modelled(imputed, rows["predicted"].to_numpy())
        measured = table.targets.loc[rows.index, str(training.y.name)].to_numpy()
        errors, fold = np.abs(transform.to_modelled(imputed, measured) - value), rows["fold"]
        spread = rows["disagreement"] / transform.per_point(imputed)
        signs = np.array([value, spread, rows["distance"]])
        self._level, self._tested, self._sizes = conformal_quantile(errors), np.sort(value), None
        is_enough = len(errors) >= _FEWEST_TO_ADAPT and np.ptp(fold) and np.median(errors) > 0
        if blueprint.assessment.predictable and is_enough:
            expected = np.empty(len(errors))
            for held_out in (fold.to_numpy() == number for number in fold.unique()):
                others = _ErrorSizes(signs[:, ~held_out], errors[~held_out])
                expected[held_out] = others.expect(signs[:, held_out])
            self._sizes = _ErrorSizes(signs, errors, conformal_quantile(errors / expected))

    def deviations(
        self, rows: pd.DataFrame, imputed: pd.DataFrame, value: np.ndarray, disagreement: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        margins = self._margins(rows, imputed, value, disagreement)
        return mean_uncertainty(self._process, imputed, value), margins / NORMAL_REACH

    def _margins(
        self, rows: pd.DataFrame, imputed: pd.DataFrame, value: np.ndarray, disagreement: np.ndarray
    ) -> np.ndarray:
        half, is_modelled = np.full(len(rows), self._level), needs_a_model(self._clock, imputed)
        if self._sizes:
            adapted = self._sizes.expect([value, disagreement, self._domain.nearest(imputed)[1]])
            is_inside = np.array(self._domain.objections(rows, imputed)) == ""
            half = np.where(is_modelled, np.maximum(adapted, half * ~is_inside), half)
        if self._other is None:
            return np.array([half, half])
        # Beyond most held-out predictions, the interval also takes in the Gaussian process.
        tested, inner = self._tested, min(_ENOUGH_TO_VOUCH, len(self._tested) // 4)
        spans = np.array([tested[inner] - tested[0], tested[-1] - tested[-1 - inner]])
        beyond = np.array([tested[inner] - value, value - tested[-1 - inner]])
        share = (beyond / np.maximum(spans, 1e-9 * self._level or 1.0)[:, None]).max(axis=0)
        gap = self._other.predict(columns_of(imputed)) - value
        wide = np.maximum(half, self._level) + np.array([-gap, gap]).clip(min=0)
        return half + share.clip(0, 1) * is_modelled * (wide - half)


@dataclass
class _ErrorSizes:
    signs: np.ndarray
    errors: np.ndarray
    factor: float = 1.0

    def __post_init__(self) -> None:
        ridge = make_pipeline(StandardScaler(), Ridge(_SHRINKAGE, positive=True))
        self._ridge = ridge.fit(self._logarithms(self.signs), _logarithm(self.errors, self.errors))

    def expect(self, signs: np.ndarray | list[np.ndarray]) -> np.ndarray:
        return self.factor * np.exp(self._ridge.predict(self._logarithms(signs)))

    def _logarithms(self, signs: np.ndarray | list[np.ndarray]) -> np.ndarray:
        seen = self.signs
        value, spread, distance = np.clip(signs, seen.min(1)[:, None], seen.max(1)[:, None])
        height = (value - seen[0].min()) / (np.ptp(seen[0]) or 1.0)
        rest = _logarithm(spread, seen[1]), _logarithm(distance, seen[2])
        return np.column_stack([np.log(0.05 + height), np.log(1.05 - height), *rest])


def _logarithm(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    return np.log(values + (0.1 * float(seen.mean()) or 1.0))
