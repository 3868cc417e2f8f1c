"""Imputes, scales and encodes inputs, all as learned from the rows given to `fit`."""

from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.impute import KNNImputer
from sklearn.preprocessing import StandardScaler

from redoxlab.models.preparation.neighbours import filled_from_neighbours

Encoding = Literal[
    "one_hot",  # an array, with a column for each label
    "scaled",  # the same, with z-scored numbers
    "label",  # a frame, with the labels as whole numbers
    "category",  # a frame, with the labels as pandas categories
    "named",  # a frame as the user has it, only imputed
]

MOST_DONORS = 4000  # rows that a blank is filled from
_MEGABYTES_AT_ONCE = 32
_SIZE = 100.0  # of a number that is freed of its unit


class Labels(NamedTuple):
    """Holds a column of labels as positions in a list of their names."""

    codes: np.ndarray
    names: list[str]


# Rows as plain arrays. A search predicts hundreds of times, and pandas costs more than the models.
Columns = dict[str, Any]


def columns_of(rows: pd.DataFrame | Columns) -> Columns:
    if not isinstance(rows, pd.DataFrame):
        return rows
    columns: Columns = {}
    for name, column in rows.items():
        if column.dtype.kind in "fiu":
            columns[name] = column.to_numpy()
        else:
            codes, names = pd.factorize(column.array, use_na_sentinel=False)
            columns[name] = Labels(codes, list(names))
    return columns


def frame_of(columns: Columns) -> pd.DataFrame:
    return pd.DataFrame(
        {
            name: np.array(column.names, object)[column.codes]
            if isinstance(column, Labels)
            else column
            for name, column in columns.items()
        }
    )


def taken(columns: Columns, rows: np.ndarray) -> Columns:
    return {
        name: column._replace(codes=column.codes[rows])
        if isinstance(column, Labels)
        else column[rows]
        for name, column in columns.items()
    }


class Encoder:
    """Encodes rows under the user's column names (floats, and labels as text) for a model.

    A `neutral` one gives the same numbers whatever the units. Trees take a difference below a
    fixed size for none, so they would never split on 1e-9 A.
    """

    def __init__(self, neutral: bool = False) -> None:
        self.neutral = neutral

    def fit(self, inputs: pd.DataFrame | Columns) -> Self:
        columns = columns_of(inputs)
        self.columns_ = list(columns)
        self.labels_ = {n: c.names for n, c in columns.items() if isinstance(c, Labels)}
        self.numeric_ = [name for name in columns if name not in self.labels_]
        self.factors_ = np.array([_factor(columns[name]) for name in self.numeric_])
        if self.numeric_:
            self.scaler_ = StandardScaler().fit(self._numbers(columns))
        return self

    def encode(
        self, imputed: pd.DataFrame | Columns, encoding: Encoding
    ) -> np.ndarray | pd.DataFrame:
        """Encodes the numbers, then the labels. An unseen label is all zeros, -1 or missing."""
        columns = columns_of(imputed)
        if encoding == "named":
            return frame_of(columns)
        numbers = self._numbers(columns)
        if encoding == "scaled" and self.numeric_:
            numbers = (numbers - self.scaler_.mean_) / self.scaler_.scale_
        labels = [(codes_in(known, columns[n]), len(known)) for n, known in self.labels_.items()]
        if encoding in ("one_hot", "scaled"):
            return np.hstack([numbers, *(c[:, None] == np.arange(count) for c, count in labels)])
        encoded = [
            pd.Categorical.from_codes(codes, range(count)) if encoding == "category" else codes
            for codes, count in labels
        ]
        # The boosters reject names with brackets, commas or "<", which units bring.
        return pd.DataFrame({f"x{n}": column for n, column in enumerate([*numbers.T, *encoded])})

    def origins(self, encoding: Encoding) -> list[tuple[str, str | None]]:
        """Returns each encoded column's name in the user's table and, if one-hot, its label."""
        one_hot = encoding in ("one_hot", "scaled")
        return [(name, None) for name in self.numeric_] + [
            (name, label)
            for name, known in self.labels_.items()
            for label in (known if one_hot else [None])
        ]

    def _numbers(self, columns: Columns) -> np.ndarray:
        first = next(iter(columns.values()))
        count = len(first.codes if isinstance(first, Labels) else first)
        numbers = np.array([floats_of(columns[name]) for name in self.numeric_])
        numbers = numbers.reshape(len(self.numeric_), count).T
        return _unit_free(numbers, self.factors_) if self.neutral else numbers


def neutral_order(rows: pd.DataFrame) -> list[str]:
    """Returns the columns in an order that follows from their values alone."""
    keys = {
        name: column.codes if isinstance(column, Labels) else _unit_free(column, _factor(column))
        for name, column in columns_of(rows).items()
    }
    return sorted(keys, key=lambda name: np.nan_to_num(keys[name]).tolist())


def _factor(values: np.ndarray) -> float:
    return _SIZE / (np.nanmax(np.abs(values), initial=0.0) or _SIZE)


def _unit_free(values: np.ndarray, factors: np.ndarray | float) -> np.ndarray:
    # Single precision, which the trees use anyway, drops what a change of unit adds in rounding.
    return (values * factors).astype(np.float32).astype(float)


def codes_in(known: list[str], column: Labels | np.ndarray) -> np.ndarray:
    """Returns each row's position among the `known` labels, or -1."""
    if not isinstance(column, Labels):  # a column of blanks alone
        return np.full(len(column), -1)
    position = {label: number for number, label in enumerate(known)}
    return np.array([position.get(name, -1) for name in column.names], dtype=int)[column.codes]


def floats_of(column: Labels | np.ndarray) -> np.ndarray:
    """Returns the column as floats, which a frame built from one row holds as objects."""
    if isinstance(column, Labels):
        return np.array(column.names, dtype=float)[column.codes]
    return column.astype(float, copy=False)


class Preprocessor(Encoder):
    """Encodes rows, and also fills their blank numbers."""

    def __init__(self, neighbours: int = 5) -> None:
        super().__init__()
        self.neighbours = neighbours

    def fit(self, inputs: pd.DataFrame) -> Self:
        # A column that is empty in this fold becomes a constant, which no model uses.
        inputs = inputs.fillna(dict.fromkeys(inputs.columns[inputs.isna().all()], 0.0))
        super().fit(inputs)
        if self.numeric_:
            self.donors_ = np.asarray(self.encode(_donors(inputs), "scaled"))
        return self

    def impute(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """Fills blank numbers from the nearest training rows, by z-scores and labels."""
        rows = inputs if list(inputs) == self.columns_ else inputs[self.columns_]
        numbers = rows[self.numeric_].to_numpy(dtype=float, copy=True)
        gaps = np.isnan(numbers)
        if not gaps.any():
            return rows
        gappy = gaps.any(axis=1)
        scaled = np.asarray(self.encode(rows[gappy], "scaled"))
        estimates = filled_from_neighbours(scaled, self.donors_, self.neighbours)
        if (rest := np.isnan(estimates).any(axis=1)).any():
            imputer = KNNImputer(n_neighbors=self.neighbours).fit(self.donors_)
            with config_context(working_memory=_MEGABYTES_AT_ONCE):
                estimates[rest] = imputer.transform(scaled[rest])
        filled = self.scaler_.inverse_transform(estimates[:, : len(self.numeric_)])
        numbers[gaps] = filled[gaps[gappy]]
        rows = rows.copy()
        rows[self.numeric_] = numbers
        return rows


def _donors(inputs: pd.DataFrame) -> pd.DataFrame:
    if len(inputs) <= MOST_DONORS:
        return inputs
    # A column that the sample left empty would be dropped by the imputer.
    return inputs.loc[
        inputs.sample(MOST_DONORS, random_state=0).index.union(inputs.notna().idxmax())
    ]
