"""Fills blanks as scikit-learn's `KNNImputer` does, where a short cut leaves no doubt.

It ranks all donors afresh for each column. Here each row's nearest few are found once.
"""

import numpy as np

_SHORTLIST = 12  # times the neighbours that are wanted
_TIE = 1e-9
_CELLS_AT_ONCE = 2**21


def filled_from_neighbours(rows: np.ndarray, donors: np.ndarray, count: int) -> np.ndarray:
    """Returns the rows with each blank filled by the mean of its `count` nearest donors.

    A blank stays where its last neighbour ties with the next, or too few are near.
    """
    size = min(_SHORTLIST * count, len(donors))
    if size <= count:
        return rows.copy()
    donor_known, values = (~np.isnan(donors)).astype(float), np.nan_to_num(donors)
    donor_terms = np.hstack([donor_known, values**2, -2 * values]).T
    filled = []
    for block in np.array_split(rows, -(-len(rows) * len(donors) // _CELLS_AT_ONCE)):
        known, block_values = (~np.isnan(block)).astype(float), np.nan_to_num(block)
        with np.errstate(invalid="ignore"):  # no column in common gives NaN, which sorts last
            distances = (
                np.hstack([block_values**2, known, block_values])
                @ donor_terms
                / (known @ donor_known.T)
            )
        near = np.argpartition(distances, size - 1)[:, :size]
        distances = np.take_along_axis(distances, near, 1)
        order = distances.argsort()
        near, distances = (np.take_along_axis(array, order, 1) for array in (near, distances))
        row, column = np.nonzero(known == 0)
        given = donors[near[row], column[:, None]]
        first = np.argsort(np.isnan(given), kind="stable")[:, : count + 1]
        given, gaps = (np.take_along_axis(array, first, 1) for array in (given, distances[row]))
        is_sure = ~np.isnan(given[:, -1]) & (gaps[:, -1] - gaps[:, -2] > _TIE * (1 + gaps[:, -1]))
        filled.append(block.copy())
        filled[-1][row, column] = np.where(is_sure, given[:, :-1].mean(axis=1), np.nan)
    return np.vstack(filled)
