"""Imputation, scaling and encoding, all learned from the rows given to `fit`."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.impute import KNNImputer
from sklearn.preprocessing import StandardScaler

Encoding = Literal["one_hot", "scaled", "label", "category"]


class Encoder(BaseEstimator):
    """Takes rows under the user's column names: floats, and labels as text."""

    def fit(self, inputs: pd.DataFrame) -> Self:
        self.columns_ = list(inputs.columns)
        self.numeric_ = list(inputs.select_dtypes("number").columns)
        self.labels_ = {
            name: pd.Index(inputs[name].unique()) for name in inputs if name not in self.numeric_
        }
        if self.numeric_:
            self.scaler_ = StandardScaler().fit(self._numbers(inputs))
        return self

    def encode(self, imputed: pd.DataFrame, encoding: Encoding) -> np.ndarray | pd.DataFrame:
        """Numbers first, then labels. An unseen label is all zeros, -1 or missing."""
        numbers = self._numbers(imputed)
        if encoding == "scaled" and self.numeric_:
            numbers = (numbers - self.scaler_.mean_) / self.scaler_.scale_
        if encoding in ("one_hot", "scaled"):
            return self._with_labels(numbers, imputed)
        columns = list(numbers.T)
        for name, known in self.labels_.items():
            codes = known.get_indexer(imputed[name])
            as_category = encoding == "category"
            columns.append(
                pd.Categorical.from_codes(codes, range(len(known))) if as_category else codes
            )
        # The boosters reject names with brackets, commas or "<", which units bring.
        return pd.DataFrame({f"x{position}": column for position, column in enumerate(columns)})

    def origins(self, encoding: Encoding) -> list[tuple[str, str | None]]:
        """For each encoded column, the user's column and, if it is one-hot, the label."""
        one_hot = encoding in ("one_hot", "scaled")
        return [(name, None) for name in self.numeric_] + [
            (name, label)
            for name, known in self.labels_.items()
            for label in (known if one_hot else [None])
        ]

    def _numbers(self, rows: pd.DataFrame) -> np.ndarray:
        return rows[self.numeric_].to_numpy(dtype=float, copy=True)

    def _with_labels(self, numbers: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
        one_hot = [
            known.get_indexer(rows[name])[:, None] == np.arange(len(known))
            for name, known in self.labels_.items()
        ]
        return np.hstack([numbers, *one_hot])


class Preprocessor(Encoder):
    """An encoder that also fills blank numbers."""

    def __init__(self, neighbours: int = 5) -> None:
        self.neighbours = neighbours

    def fit(self, inputs: pd.DataFrame) -> Self:
        # A column that is empty in this fold becomes a constant, which no model uses.
        inputs = inputs.fillna(dict.fromkeys(inputs.columns[inputs.isna().all()], 0.0))
        super().fit(inputs)
        if self.numeric_:
            self.imputer_ = KNNImputer(n_neighbors=self.neighbours)
            self.imputer_.fit(self.encode(inputs, "scaled"))
        return self

    def impute(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """Fill blank numbers from the nearest training rows, by z-scores and labels."""
        rows = inputs[self.columns_]
        numbers = self._numbers(rows)
        gaps = np.isnan(numbers)
        if not gaps.any():
            return rows
        gappy = gaps.any(axis=1)
        estimates = self.imputer_.transform(self.encode(rows[gappy], "scaled"))
        filled = self.scaler_.inverse_transform(estimates[:, : len(self.numeric_)])
        numbers[gaps] = filled[gaps[gappy]]
        rows = rows.copy()
        rows[self.numeric_] = numbers
        return rows
