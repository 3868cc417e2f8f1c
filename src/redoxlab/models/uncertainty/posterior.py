"""How unsure the data leave a result, apart from the noise of measuring it.

The winning model may be a forest, which cannot say. A Gaussian process of the same rows can.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from redoxlab.models.preparation.preprocessing import columns_of
from redoxlab.models.recipe import Recipe, TrainingSet

GAUSSIAN_PROCESS = "gaussian_process"
MOST_POSTERIOR_ROWS = 1500  # the cost of each variance grows as their square


def smooth_process(like: Recipe, curves: bool) -> Recipe:
    """A Gaussian process in the form of another recipe, and with its basis if it has one.

    A rough kernel may predict well, but it passes through every reading and is sure of the
    luckiest. Only curves get a second, fine scale, for what sets one run apart from the next.
    """
    basis = like.params.get("basis", "constant")
    params = {"kernel": "matern52", "basis": basis, "scales": 2 if curves else 1}
    return replace(like, model=GAUSSIAN_PROCESS, params=params)


class Posterior:
    """Takes imputed rows, and answers in the target's units and within its limits."""

    def __init__(self, recipe: Recipe, training: TrainingSet) -> None:
        if len(training.y) > MOST_POSTERIOR_ROWS:
            y = training.y.sample(MOST_POSTERIOR_ROWS, random_state=recipe.seed)
            training = replace(training, inputs=training.inputs.loc[y.index], y=y)
        self.fitted = recipe.fit(training)
        self._process = self.fitted.estimator
        self._whitener = self._process.whitener()

    def predict(self, imputed: pd.DataFrame) -> np.ndarray:
        return self.fitted.predict(imputed)

    def band(self, imputed: pd.DataFrame, deviations: float) -> np.ndarray:
        """The centre, the low end and the high end, as three rows."""
        columns = columns_of(imputed)
        mean, deviation = self._process.marginals(self.fitted.encode(columns), self._whitener)
        shifts = deviations * np.outer([0, -1, 1], deviation)
        return self.fitted.finish(columns, mean + shifts)

    def draws(self, imputed: pd.DataFrame, normals: np.ndarray) -> np.ndarray:
        """Surfaces that fit the data, from standard `normals` of the shape (draws, rows)."""
        mean, root = self._process.joint(self.fitted.encode(imputed), self._whitener)
        return self.fitted.finish(imputed, mean + normals @ root.T)

    @property
    def leave_one_out_error(self) -> float:
        """The RMSE of the process's own response (Rasmussen and Williams 2006, equation 5.12)."""
        residuals = self._process.coefficients_ / (self._whitener**2).sum(axis=0)
        size = self._process.size_ / self.fitted.response_factor
        return float(size * np.sqrt(np.mean(residuals**2)))
