"""Choose a design for the factors and the budget, and lay out its runs."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import qmc

from redoxlab.errors import StudyError
from redoxlab.models.equations.design_fit import SPARE_FOR_LABELS
from redoxlab.models.preparation.axes import Axes
from redoxlab.optimize.designs.blocks import dealt
from redoxlab.optimize.designs.classical import points_of, usual_centres
from redoxlab.optimize.designs.factors import Factors
from redoxlab.optimize.designs.optimal import SPARE_RUNS, OptimalDesign
from redoxlab.optimize.experiments.first import far_apart
from redoxlab.schema.designs import TITLES, TWO_LEVELS, Kind
from redoxlab.study import DesignKind, Planning

_MOST_RUNS = 300
_MOST_FOR_A_SURFACE = 4  # factors, unless the study has the runs for more
_CENTRES_TO_SCREEN = 3
_CHOICE = 8  # settings looked at for each run that is to fill a constrained space


@dataclass(frozen=True)
class Layout:
    kind: Kind
    runs: pd.DataFrame  # every input, in the order in which to run them
    block: np.ndarray  # from 0
    why: str = ""


def new_design(factors: Factors, asked: Planning, seed: int) -> Layout:
    if asked.kind:
        return _laid_out(asked.kind, factors, asked, seed)
    for kind, why in _preferred(factors, asked):
        screens = kind in TWO_LEVELS and factors.numbers and not factors.flat
        centres = (
            _CENTRES_TO_SCREEN if screens and asked.centre_points is None else asked.centre_points
        )
        with suppress(StudyError):
            return _laid_out(
                kind, factors, asked.model_copy(update={"centre_points": centres}), seed, why
            )
    why = "no textbook design fits the number of runs"
    if factors.space.constraints or factors.labels or factors.flat or len(factors.names) == 1:
        why = "no textbook design suits " + (
            "constraints" if factors.space.constraints else "these factors"
        )
    return _laid_out("optimal", factors, asked, seed, why)


def _preferred(factors: Factors, asked: Planning) -> Iterator[tuple[DesignKind, str]]:
    count = len(factors.names)
    if factors.space.constraints:
        return
    if not factors.numbers:
        yield "factorial", "all factors are labels"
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
    if asked.centre_points and (not factors.numbers or factors.flat):
        raise StudyError("design.centre_points: every number needs a level between its bounds.")
    count, room = asked.centre_points or 0, budget and max(1, budget - (asked.centre_points or 0))
    if kind in ("optimal", "space_filling"):
        points = _by_search(kind, factors, asked, room, seed)
    else:
        points = factors.rows(points_of(kind, factors, asked, room))
        if asked.centre_points is None:
            count = usual_centres(kind, factors, len(points))
            count += -count % asked.blocks if count > 1 else 0
            if budget and count:  # a few centre points fewer may make it fit
                count = min(count, max(1, budget - len(points)))
    centres = factors.rows(factors.centres(count)) if count else points[:0]
    runs = pd.concat([points, centres] * asked.replicates, ignore_index=True)
    if len(runs) > (asked.runs or _MOST_RUNS):
        limit = f"design.runs allows {asked.runs}" if asked.runs else f"{_MOST_RUNS} are the most"
        raise StudyError(f"For these factors, {TITLES[kind]} has {len(runs)} runs, and {limit}.")
    if not factors.space.allows(runs).all():
        raise StudyError(
            "optimization.constraints: a run of this design would break them. Use design.kind: "
            "optimal, with no centre points."
        )
    block = _blocks(kind, factors, points, count, asked, seed)
    return in_random_order(Layout(kind, runs, block, why), seed)


def in_random_order(layout: Layout, seed: int) -> Layout:
    order = np.lexsort((np.random.default_rng(seed).random(len(layout.runs)), layout.block))
    runs = layout.runs.iloc[order].reset_index(drop=True)
    return Layout(layout.kind, runs, layout.block[order], layout.why)


def _by_search(
    kind: DesignKind, factors: Factors, asked: Planning, room: int | None, seed: int
) -> pd.DataFrame:
    optimal, taken = OptimalDesign(factors, seed), asked.blocks - 1
    sizes = {order: optimal.size_of(terms) + taken for order, terms in optimal.orders().items()}
    count = room or sizes["quadratic"] + SPARE_RUNS
    if kind == "space_filling":
        return _space_filling(factors, count, seed)
    if count < sizes["linear"]:
        raise StudyError(f"design.runs: to show each factor's effect takes {sizes['linear']} runs.")
    terms = optimal.orders()[next(order for order, size in sizes.items() if size <= count)]
    crossed = optimal.coding.quadratic(with_labels=True)
    if factors.labels and optimal.fits_in(crossed, count - taken - SPARE_FOR_LABELS):
        terms = crossed  # which the analysis will then fit
    return optimal.runs(
        count,
        terms,
        factors.rows(factors.centres(asked.centre_points or 1))[: asked.centre_points or 0],
    )


def _space_filling(factors: Factors, count: int, seed: int) -> pd.DataFrame:
    """A Latin hypercube. Under constraints, each run is the furthest from those before."""
    if factors.space.constraints:
        pool = factors.space.sample(_CHOICE * count, seed)
        points = Axes.over(pool[factors.names]).points(pool)
        return pool.iloc[far_apart(points, points[:0], count)]
    names = [*factors.numbers, *factors.labels]
    sampler = qmc.LatinHypercube(len(names), scramble=False, optimization="random-cd", rng=seed)
    return factors.rows(pd.DataFrame(2 * sampler.random(count) - 1, columns=names))


def _blocks(
    kind: DesignKind,
    factors: Factors,
    points: pd.DataFrame,
    centres: int,
    asked: Planning,
    seed: int,
) -> np.ndarray:
    """Of the points and then the centre points, for each replicate in turn."""
    size, blocks, replicates = len(points) + centres, asked.blocks, asked.replicates
    if replicates % blocks == 0:
        return np.repeat(np.arange(replicates) % blocks, size)
    each = blocks // replicates if blocks % replicates == 0 else blocks
    if len(points) < 2 * each:
        raise StudyError(f"design.blocks: {len(points)} points are too few for {blocks} blocks.")
    if kind == "central_composite" and each == 2:
        centre = factors.rows(factors.centres(1))[list(factors.numbers)].iloc[0]
        own = ((points[centre.index] != centre).sum(axis=1) == 1).to_numpy(int)
    else:
        own = dealt(points[factors.names], each, seed)
    own = np.append(own, np.arange(centres) % each)
    return np.concatenate([(own + turn * each) % blocks for turn in range(replicates)])
