"""Whether a set of conditions is like those that a model was trained on."""

import numpy as np
import pandas as pd
from sklearn.metrics import pairwise_distances_argmin_min, pairwise_distances_chunked

from redoxlab.models.scales import Scale

_SHORTEST_REACH = 0.25  # a quarter of one input's range


class Domain:
    """Distances count each number's range as 1, and a different label as 1."""

    def __init__(self, measured: pd.DataFrame, imputed: pd.DataFrame, group: pd.Series) -> None:
        self.scales = {name: Scale.of(measured[name]) for name in measured.select_dtypes("number")}
        self.labels = {n: list(measured[n].unique()) for n in measured if n not in self.scales}
        self._sometimes_blank = set(measured.columns[measured.isna().any()])
        self._most_blanks = int(measured.isna().sum(axis=1).max())
        self._rows = imputed.index
        self._points = self._embed(imputed)
        self.reach = max(_SHORTEST_REACH, self._usual_reach(group.to_numpy()))

    def nearest(self, imputed: pd.DataFrame) -> tuple[pd.Index, np.ndarray]:
        """For each row, the nearest training row and the distance to it."""
        positions, distances = pairwise_distances_argmin_min(self._embed(imputed), self._points)
        return self._rows[positions], distances

    def objections(self, given: pd.DataFrame, imputed: pd.DataFrame) -> list[str]:
        """For each row, why it is outside the domain, or "" if it is inside."""
        reasons: list[list[str]] = [[] for _ in range(len(given))]
        for name, known in self.labels.items():
            for position in np.flatnonzero(~given[name].isin(known)):
                reasons[position].append(
                    f"{name} '{given[name].iloc[position]}' was never measured"
                )
        too_blank = given.isna().sum(axis=1).to_numpy() > self._most_blanks
        for name, scale in self.scales.items():
            values = given[name].to_numpy()
            for position in np.flatnonzero((values < scale.low) | (values > scale.high)):
                reasons[position].append(
                    f"{name} {values[position]:g} is outside {scale.low:g} to {scale.high:g}"
                )
            unusual = too_blank | (name not in self._sometimes_blank)
            for position in np.flatnonzero(np.isnan(values) & unusual):
                reasons[position].append(f"{name} is blank")
        far = self.nearest(imputed)[1] > self.reach
        return [
            "; ".join(found)
            or ("this combination is far from every measured row" if is_far else "")
            for found, is_far in zip(reasons, far, strict=True)
        ]

    def _embed(self, imputed: pd.DataFrame) -> np.ndarray:
        parts = [scale.to_unit(imputed[name])[:, None] for name, scale in self.scales.items()]
        for name, known in self.labels.items():
            codes = pd.Index(known).get_indexer(imputed[name])
            parts.append((codes[:, None] == np.arange(len(known))) / np.sqrt(2))
        return np.hstack(parts)

    def _usual_reach(self, group: np.ndarray) -> float:
        """From the gaps between each row and the nearest row of another experiment.

        The multiples take in the corners of an evenly filled design, which lie further
        from the data than its rows do from each other.
        """

        def to_other_groups(distances: np.ndarray, start: int) -> np.ndarray:
            same = group[start : start + len(distances), None] == group
            return np.where(same | (distances < 1e-6), np.inf, distances).min(axis=1)

        chunks = pairwise_distances_chunked(
            self._points, reduce_func=to_other_groups, working_memory=128
        )
        gaps = np.concatenate(list(chunks))
        gaps = gaps[np.isfinite(gaps)]
        return float(min(3 * np.median(gaps), 2 * np.quantile(gaps, 0.9))) if gaps.size else 0.0
