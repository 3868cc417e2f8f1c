"""Finds the parts of a mixture, and the design that its blends form."""

import numpy as np
import pandas as pd

from redoxlab.designs.kinds import Kind
from redoxlab.designs.recognition.grids import COMPLETE, DesignProposal
from redoxlab.designs.simplex import face_centres, on_bounds, vertices_of

MOST_PARTS = 10
_ROUNDING = 0.0151  # of the whole: three thirds are typed as 0.99
_IN_THE_SUM = 0.1  # as a part's weight in it, beside the largest
_NEAR = 0.04  # of the widest part's range


def parts_among(runs: pd.DataFrame) -> list[str]:
    """Returns the three or more numbers that have the same sum in every run."""
    numbers = runs.select_dtypes("number").dropna()
    numbers = numbers.loc[:, numbers.nunique() > 1]
    if not 3 <= numbers.shape[1] < len(numbers):
        return []
    weights = np.abs(np.linalg.svd((numbers - numbers.mean()) / numbers.std(), False)[2][-1])
    parts = numbers.loc[:, weights > _IN_THE_SUM * weights.max()]
    sums = parts.sum(axis=1)
    off = (sums - sums.median()).abs().max()
    is_constant = off <= min(_ROUNDING * sums.median(), 0.2 * np.ptp(parts, axis=0).min())
    is_a_mixture = is_constant and 3 <= parts.shape[1] <= MOST_PARTS and parts.min(axis=None) >= 0
    return list(parts) if is_a_mixture else []


def mixture_among(amounts: np.ndarray) -> DesignProposal | None:
    """Finds a design if the blends include the vertices of the region that they span."""
    blends = amounts / np.median(amounts.sum(axis=1))
    low, high = blends.min(axis=0), blends.max(axis=0)
    near, vertices = _NEAR * np.max(high - low), vertices_of(low, high)

    def is_among(points: np.ndarray, others: np.ndarray) -> np.ndarray:
        return (np.abs(points[:, None] - others).max(axis=2) <= near).any(axis=1)

    if len(vertices) < len(low) or is_among(vertices, blends).mean() < COMPLETE:
        return None
    faces = on_bounds(blends, low, high, near / 4)
    centres = face_centres(faces, vertices, on_bounds(vertices, low, high, near / 4))
    is_a_centre = (np.abs(blends - centres).max(axis=1) <= near) | is_among(blends, vertices)
    is_axial = is_among(blends, (vertices + vertices.mean(axis=0)) / 2)
    if np.abs(high - low - (1 - low.sum())).max() > near:
        return "extreme_vertices", is_a_centre | is_axial
    # A lattice has each of its blends with the parts in any order.
    is_on_a_lattice = is_among(np.roll(blends - low, 1, axis=1), blends - low)
    count = len(np.unique(faces[is_a_centre], axis=0))
    is_centroid = count >= 2 ** len(low) - 1 and (is_a_centre | is_axial)[is_on_a_lattice].all()
    kind: Kind = "simplex_centroid" if is_centroid else "simplex_lattice"
    return kind, is_a_centre | is_axial | is_on_a_lattice
