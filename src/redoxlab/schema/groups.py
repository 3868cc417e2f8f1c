"""Groups rows. A grouping is held as a number for each row."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def numbered(*keys: pd.Series | pd.DataFrame) -> pd.Series:
    """Numbers the rows in order of first appearance, alike where they agree in all keys."""
    frame = pd.concat(keys, axis=1, ignore_index=True)
    return frame.groupby([frame[name] for name in frame], sort=False, dropna=False).ngroup()


def typical_values(conditions: pd.DataFrame, group: pd.Series) -> pd.DataFrame:
    """Returns a row for each group, with the most common value of each condition."""
    group = group[conditions.index]
    typical = {name: _most_common(column, group) for name, column in conditions.items()}
    return pd.DataFrame(typical, index=np.unique(group))


def _most_common(values: pd.Series, group: pd.Series) -> pd.Series:
    """Returns each group's most common value. Of equally common values, it takes the first."""
    counts = values.groupby([group, values]).transform("size").dropna()
    rows = counts.groupby(group).idxmax()
    return values[rows].set_axis(rows.index)


def join_groups(one: pd.Series, other: pd.Series) -> pd.Series:
    """Returns the finest grouping that splits no group of either."""
    first, second = pd.factorize(one)[0], pd.factorize(other)[0]
    offset = first.max() + 1
    component = components(first, second + offset, offset + second.max() + 1)
    return pd.Series(pd.factorize(component[first])[0], one.index)


def components(first: np.ndarray, second: np.ndarray, size: int) -> np.ndarray:
    """Returns the connected group of each of `size` items, given links from `first` to `second`."""
    links = coo_array((np.ones(len(first)), (first, second)), shape=(size, size))
    return connected_components(links, directed=False)[1]
