"""Finds the designs that lie around a centre point, among some points."""

from collections.abc import Iterator

import numpy as np

from redoxlab.designs.recognition.grids import (
    COMPLETE,
    LOOSELY,
    DesignProposal,
    grid_among,
    largest_correlation,
)

_CENTRES_TRIED = 3
_REGULAR = 0.75  # of the points: of eight, one may have failed and one been repeated
_EDGES = {2: lambda k: 2 * k * (k - 1), 3: lambda k: 8 * k, 4: lambda k: 12 * k}  # Box-Behnken's


def centred_among(
    points: np.ndarray, repeats: np.ndarray, is_a_number: np.ndarray
) -> Iterator[DesignProposal]:
    """Yields each design around a centre, with the points that belong to it.

    The `points` are distinct, and their levels are numbered in order. Each was run `repeats` times.
    """
    numbers = points[:, is_a_number]
    apart = np.abs(numbers - np.median(numbers, axis=0)).sum(axis=1)
    for centre in np.unique(numbers[np.argsort(apart, kind="stable")[:_CENTRES_TRIED]], axis=0):
        is_inner = (numbers.min(axis=0) < centre) & (centre < numbers.max(axis=0))
        if is_inner.sum() >= 2:
            is_centred = is_a_number.copy()
            is_centred[is_a_number] = is_inner
            for kind, is_planned in _around(points, is_centred, centre[is_inner]):
                planned = points[is_planned]
                signs = np.sign(planned[:, is_centred] - centre[is_inner])
                is_even = all(map(_is_even, planned[:, ~is_centred].T))
                is_even &= all(len(set(c)) == 2 for c in planned[:, is_a_number & ~is_centred].T)
                if kind in ("central_composite", "box_behnken"):
                    is_even &= _is_run_evenly(signs, planned[:, ~is_centred], repeats[is_planned])
                if is_even and largest_correlation(signs) <= max(LOOSELY, 1 / (len(signs) - 3)):
                    yield kind, is_planned


def _is_even(levels: np.ndarray) -> bool:
    counts = np.unique(levels, return_counts=True)[1]
    return len(counts) > 1 and counts.min() >= COMPLETE * counts.mean()


def _is_run_evenly(signs: np.ndarray, labels: np.ndarray, repeats: np.ndarray) -> bool:
    """Tells whether most points were run with every label, and as often as others of their shell.

    Runs that are scattered over a few levels hit a design's points too, but never evenly.
    """
    shell, crossings = np.count_nonzero(signs, axis=1), max([1, *(len(set(c)) for c in labels.T)])
    regular = sum(np.bincount(repeats[shell == moved]).max() for moved in set(shell) - {0})
    positions = max(len(np.unique(signs[shell > 0], axis=0)), 4 * signs.shape[1])
    return bool(regular >= _REGULAR * max(int((shell > 0).sum()), crossings * positions))


def _around(
    points: np.ndarray, is_centred: np.ndarray, centre: np.ndarray
) -> Iterator[DesignProposal]:
    offsets = points[:, is_centred] - centre
    count, moved, signs = len(centre), np.count_nonzero(offsets, axis=1), np.sign(offsets)
    is_on_the_cube = np.all([_is_usual(column) for column in offsets.T], axis=0)
    is_centre, is_corner = moved == 0, is_on_the_cube & (moved == count)

    def distinct(is_it: np.ndarray) -> int:
        return len(np.unique(signs[is_it], axis=0))

    is_star = _is_a_star_point(offsets, moved == 1)
    if distinct(is_corner) > count and distinct(is_star) >= 2 * count - 1:
        yield "central_composite", is_centre | is_corner | is_star
    for varied, edges in _EDGES.items():
        is_edge = is_on_the_cube & (moved == varied)
        if varied < count and distinct(is_edge) >= COMPLETE * edges(count):
            yield "box_behnken", is_centre | is_edge
    is_folded = (signs[:, None] == -signs).all(axis=2)[:, is_on_the_cube].any(axis=1)
    has_one_centred = is_on_the_cube & (moved == count - 1)
    pairs = distinct(has_one_centred & is_folded) // 2
    if count > 2 and count - 1 <= pairs <= count:
        is_kept = has_one_centred if pairs < count else has_one_centred & is_folded
        yield "definitive", is_centre | is_kept | (is_corner & is_folded)
    has_two_levels = all(len(set(column)) == 2 for column in points[is_corner].T)
    if has_two_levels and is_corner.sum() > 3 and (grid := grid_among(points[is_corner])):
        is_planned = is_centre.copy()
        is_planned[is_corner] = grid[1]
        yield grid[0], is_planned


def _is_usual(offsets: np.ndarray) -> np.ndarray:
    """Tells which lie on the centre, or on the commonest level to either side of it."""
    low, high = (int(np.bincount(side[side > 0]).argmax()) for side in (-offsets, offsets))
    return np.isin(offsets, [-low, 0, high])


def _is_a_star_point(offsets: np.ndarray, is_on_an_axis: np.ndarray) -> np.ndarray:
    """Tells which points lie furthest out along an axis."""
    along = np.hstack([offsets, -offsets]) * is_on_an_axis[:, None]
    return ((along == along.max(axis=0)) & (along > 0)).any(axis=1)
