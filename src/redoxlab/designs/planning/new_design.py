"""Chooses a design for the factors and the budget, and lays out its runs."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.stats import qmc

from redoxlab.designs.kinds import MIXTURES, SURFACES, TITLES, TWO_LEVELS, Kind
from redoxlab.designs.planning.blocks import dealt
from redoxlab.designs.planning.classical import points_of, usual_centres
from redoxlab.designs.planning.factors import Factors
from redoxlab.designs.planning.mixtures import blends_of
from redoxlab.designs.planning.optimal import SPARE_RUNS, OptimalDesign
from redoxlab.designs.terms import Coding
from redoxlab.errors import StudyError
from redoxlab.study import MOST_RUNS, DesignKind, Planning

_MOST_FOR_A_SURFACE = 4  # factors, unless the study has the runs for more
_CENTRES_TO_SCREEN = 3
_CHOICE = 8  # settings looked at for each run that is to fill a constrained space


@dataclass(frozen=True)
class Layout:
    """Holds the runs of a new design, and why its kind was chosen."""

    kind: Kind
    runs: pd.DataFrame  # every input, in the order in which to run them
    block: np.ndarray  # from 0
    why: str = ""


def new_design(factors: Factors, asked: Planning, seed: int) -> Layout:
    if asked.kind:
        return _laid_out(asked.kind, factors, asked, seed)
    for kind, why in _preferred(factors, asked):
        with suppress(StudyError):
            return _laid_out(kind, factors, asked, seed, why)
    why = "no textbook design fits the number of runs"
    if factors.is_constrained or factors.labels or factors.flat or len(factors.names) == 1:
        unsuited = "constraints" if factors.is_constrained else "these factors"
        why = f"no textbook design suits {unsuited}"
    return _laid_out("optimal", factors, asked, seed, why)


def _preferred(factors: Factors, asked: Planning) -> Iterator[tuple[DesignKind, str]]:
    count = len(factors.names)
    if factors.is_constrained:
        return
    if asked.levels:
        yield "orthogonal_array", "the study gives design.levels"
    if not factors.numbers:
        yield "factorial", "all factors have their levels listed"
        yield "orthogonal_array", "the runs are too few for every combination of the levels"
    if not factors.labels and (count <= _MOST_FOR_A_SURFACE or asked.runs):
        why = f"it needs few runs for a quadratic in {count} factors"
        if count <= _MOST_FOR_A_SURFACE and asked.blocks == 1:
            yield "box_behnken", why
        yield "central_composite", why
    terms = (count + 1) * (count + 2) // 2
    if asked.runs and asked.runs >= asked.replicates * (terms + 2):
        return
    if count > _MOST_FOR_A_SURFACE or asked.runs:
        why = f"a quadratic in {count} factors has {terms} terms, so first find those that matter"
        for kind in ("definitive", "fractional", "plackett_burman"):
            yield kind, why


def _laid_out(
    kind: DesignKind, factors: Factors, asked: Planning, seed: int, why: str = ""
) -> Layout:
    budget = asked.runs and asked.runs // asked.replicates
    if budget == 0:
        raise StudyError(
            f"design.runs: {asked.runs} are too few for {asked.replicates} replicates."
        )
    points, centres = _points_and_centres(kind, factors, asked, budget, seed)
    runs = pd.concat([points, centres] * asked.replicates, ignore_index=True)
    _check_size(kind, len(runs), asked)
    if not factors.allows(runs).all():
        raise StudyError(
            "optimization.constraints: a run of this design would break them. Use design.kind: "
            "optimal, with no centre points."
        )
    block = _blocks(kind, factors, points, len(centres), asked, seed)
    return in_random_order(Layout(kind, runs, block, why), seed)


def _check_size(kind: DesignKind, runs: int, asked: Planning) -> None:
    if runs > (asked.runs or MOST_RUNS):
        limit = f"design.runs allows {asked.runs}" if asked.runs else f"{MOST_RUNS} are the most"
        raise StudyError(f"For these factors, {TITLES[kind]} has {runs} runs, and {limit}.")


def _points_and_centres(
    kind: DesignKind, factors: Factors, asked: Planning, budget: int | None, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    count = asked.centre_points
    if count and (not factors.numbers or factors.flat):
        raise StudyError("design.centre_points: every number needs a level between its bounds.")
    most_points = budget and max(1, budget - (count or 0))
    if kind in MIXTURES:
        coded, centres = blends_of(kind, factors, asked.levels, count)
        points = factors.rows(coded)
    elif kind in ("optimal", "space_filling"):
        points, centres = (
            _by_search(kind, factors, asked, most_points, seed),
            factors.centres(count or 0),
        )
    else:
        points = factors.rows(points_of(kind, factors, asked, most_points))
        if count is None:
            count = usual_centres(kind, factors, len(points))
            if kind in TWO_LEVELS and not asked.kind and factors.numbers and not factors.flat:
                count = _CENTRES_TO_SCREEN
            count += -count % asked.blocks if count > 1 else 0
        centres = factors.centres(count)
    if budget and asked.centre_points is None:  # a few centre points fewer may make it fit
        centres = centres[: max(int(kind in SURFACES), budget - len(points))]
    return points, factors.rows(centres) if len(centres) else points[:0]


def in_random_order(layout: Layout, seed: int) -> Layout:
    order = np.lexsort((np.random.default_rng(seed).random(len(layout.runs)), layout.block))
    runs = layout.runs.iloc[order].reset_index(drop=True)
    return Layout(layout.kind, runs, layout.block[order], layout.why)


def _by_search(
    kind: DesignKind, factors: Factors, asked: Planning, most_points: int | None, seed: int
) -> pd.DataFrame:
    optimal, taken, centres = (
        OptimalDesign(factors, seed),
        asked.blocks - 1,
        asked.centre_points or 0,
    )
    count = most_points or optimal.size_of(optimal.coding.quadratic()) + taken + SPARE_RUNS
    _check_size(kind, count * asked.replicates, asked)
    if kind == "space_filling":
        return _space_filling(factors, count, seed)
    if (terms := optimal.richest(count - taken)) is None:
        fewest = optimal.size_of(optimal.coding.linear) + taken
        raise StudyError(f"design.runs: to show each factor's effect takes {fewest} runs.")
    return optimal.runs(count, terms, factors.rows(factors.centres(centres or 1))[:centres])


def _space_filling(factors: Factors, count: int, seed: int) -> pd.DataFrame:
    """Returns a Latin hypercube. Under constraints, each run is the furthest from those before."""
    if factors.is_constrained:
        pool = factors.sample(_CHOICE * count, seed)
        coding = Coding.of(pool[factors.names], {})
        points = coding.matrix(coding.coded(pool), coding.linear)
        return pool.iloc[far_apart(points, points[:0], count)]
    names = [*factors.numbers, *factors.labels]
    sampler = qmc.LatinHypercube(len(names), scramble=False, optimization="random-cd", rng=seed)
    return factors.rows(pd.DataFrame(2 * sampler.random(count) - 1, columns=names))


def far_apart(points: np.ndarray, taken: np.ndarray, count: int) -> list[int]:
    """Returns the positions of so many points, each the furthest from all before it."""
    gaps, chosen = cdist(points, taken).min(axis=1, initial=np.inf), list[int]()
    while len(chosen) < count and gaps.max() > 0:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, cdist(points, points[chosen[-1:]])[:, 0])
    return chosen


def _blocks(
    kind: DesignKind,
    factors: Factors,
    points: pd.DataFrame,
    centres: int,
    asked: Planning,
    seed: int,
) -> np.ndarray:
    """Returns the blocks of the points and then the centre points, for each replicate in turn."""
    size, blocks, replicates = len(points) + centres, asked.blocks, asked.replicates
    if replicates % blocks == 0:
        return np.repeat(np.arange(replicates) % blocks, size)
    per_replicate = blocks // replicates if blocks % replicates == 0 else blocks
    if len(points) < 2 * per_replicate:
        raise StudyError(f"design.blocks: {len(points)} points are too few for {blocks} blocks.")
    if kind == "central_composite" and per_replicate == 2:
        centre = factors.rows(factors.centres(1))[factors.numbers].iloc[0]
        block = ((points[centre.index] != centre).sum(axis=1) == 1).to_numpy(int)
    else:
        block = dealt(points[factors.names], per_replicate, seed)
    block = np.append(block, np.arange(centres) % per_replicate)
    return np.concatenate([(block + turn * per_replicate) % blocks for turn in range(replicates)])
