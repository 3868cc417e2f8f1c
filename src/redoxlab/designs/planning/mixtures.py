"""Builds the blends of the textbook designs for mixtures."""

from itertools import combinations, combinations_with_replacement

import numpy as np
import pandas as pd

from redoxlab.designs.kinds import TITLES
from redoxlab.designs.planning.factors import Factors, Mixture
from redoxlab.designs.simplex import face_centres, on_bounds, vertices_of
from redoxlab.errors import StudyError
from redoxlab.study import DesignKind

_USUAL_LEVELS, _MOST_PARTS = 3, 8


def blends_of(
    kind: DesignKind, factors: Factors, levels: int | None, centres: int | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Returns the coded points, with each setting of the other factors, and the centre points."""
    if (mixture := factors.mixture) is None or len(mixture.bounds) > _MOST_PARTS:
        raise StudyError(
            f"design.kind: {TITLES[kind]} needs 3 to {_MOST_PARTS} parts with one sum. Name them "
            "under optimization.constraints, as {terms: {A: 1, B: 1, C: 1}, min: 100, max: 100}."
        )
    low, high = np.transpose(list(mixture.bounds.values())) / mixture.whole
    if not low.sum() < 1 < high.sum():
        raise StudyError(
            f"optimization.bounds: no two blends within them add up to {mixture.whole:g}."
        )
    vertices, pure = vertices_of(low, high), low + (1 - low.sum()) * np.eye(len(low))
    if kind == "extreme_vertices":
        blends = _vertices_and_faces(vertices, low, high)
    elif (pure > high + 1e-9).any():
        raise StudyError(
            f"design.kind: {TITLES[kind]} would pass the upper bound of a part. "
            "Use kind: extreme_vertices."
        )
    elif kind == "simplex_lattice":
        degree = (levels or _USUAL_LEVELS) - 1
        blends = np.mean(list(combinations_with_replacement(pure, degree)), axis=1)
    else:
        sizes = range(1, len(low) + 1)
        blends = np.array(
            [np.mean(parts, axis=0) for n in sizes for parts in combinations(pure, n)]
        )
    middle = _coded(vertices.mean(axis=0)[None], factors, mixture)
    points = factors.crossed(_coded(blends, factors, mixture).drop_duplicates())
    if centres is None:  # three runs of one blend show the scatter
        centres = 3 - bool(len(points.merge(middle))) if len(points) == len(blends) else 0
    return points, factors.centres(centres).assign(**middle.iloc[0])


def _vertices_and_faces(vertices: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Adds the centres of the region and its faces, and of its edges if a quadratic needs them."""
    is_on, count = on_bounds(vertices, low, high), len(low)

    def centres(bounds: int) -> np.ndarray:
        bound_sets = combinations(np.eye(2 * count, dtype=bool), bounds)
        faces = np.array([np.any(bound_set, axis=0) for bound_set in bound_sets])
        held = [vertices[is_on[:, face].all(axis=1)] for face in faces]
        # A bound that only touches the region makes no face.
        size = count - 1 - bounds
        is_real = [len(v) > size and np.linalg.matrix_rank(v - v[0], 1e-9) == size for v in held]
        return face_centres(faces[is_real], vertices, is_on)

    blends = np.vstack([vertices, centres(1), vertices.mean(axis=0)])
    quadratic = np.column_stack([blends, *(a * b for a, b in combinations(blends.T, 2))])
    if np.linalg.matrix_rank(quadratic, 1e-9) < quadratic.shape[1]:
        blends = np.vstack([blends, centres(count - 2)])
    return blends


def _coded(blends: np.ndarray, factors: Factors, mixture: Mixture) -> pd.DataFrame:
    """Rounds each blend to whole steps with the same sum: the largest remainders go up."""
    steps = (blends * mixture.whole / mixture.step).round(6)
    rounded = np.floor(steps)
    lacking = (steps - rounded).sum(axis=1, keepdims=True).round()
    rounded += np.argsort(np.argsort(rounded - steps, kind="stable")) < lacking
    parts = pd.DataFrame(rounded * mixture.step, columns=list(mixture.bounds))
    whole_rows = factors.rows(factors.centres(len(parts))).assign(**parts)
    return factors.coded(whole_rows)[[name for name in parts if name in factors.numbers]]
