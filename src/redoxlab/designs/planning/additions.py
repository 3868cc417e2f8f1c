"""Plans more runs for a table: star points, a fold-over, or those that help its quadratic most."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from redoxlab.designs.kinds import RecognisedDesign
from redoxlab.designs.planning.classical import star
from redoxlab.designs.planning.factors import Factors
from redoxlab.designs.planning.new_design import Layout
from redoxlab.designs.planning.optimal import SPARE_RUNS, OptimalDesign
from redoxlab.designs.terms import Term
from redoxlab.errors import StudyError
from redoxlab.study import Planning

_CENTRES = 2  # tie the new block to the old ones


def best_further(
    factors: Factors, made: pd.DataFrame, block: pd.Series, asked: Planning, seed: int
) -> Layout:
    """Plans for the equation that the analysis will fit to the old runs and the new."""
    optimal, taken = OptimalDesign(factors, seed), block.nunique()

    def lacking(terms: list[Term]) -> int:
        # The new block takes one run, and each old one but the first may have taken another.
        return optimal.size_of(terms) + 1 - min(optimal.size_of(terms, made), len(made) + 1 - taken)

    quadratic = optimal.coding.quadratic()
    count = asked.runs or max(SPARE_RUNS, lacking(quadratic) + SPARE_RUNS // 2)
    richest = optimal.richest(len(made) + count - taken) or quadratic
    is_within_reach = len(richest) > len(quadratic) and lacking(richest) <= count
    runs = optimal.runs(count, richest if is_within_reach else quadratic, made, block)
    return Layout("optimal", runs, np.zeros(count, int))


def around_the_cube(
    cube: Factors,
    design: RecognisedDesign,
    made: pd.DataFrame,
    farthest: Mapping[str, float],
    asked: Planning,
) -> Layout:
    """Adds runs to a two-level design. `farthest` is how far out each number may go, coded."""
    corners = cube.coded(design.nominal(made)[design.is_planned(made)]).round(1)
    corners = corners[(corners[cube.numbers].abs() == 1).all(axis=1)]
    if asked.add == "fold_over":
        kind, coded, centres = design.kind, _folded(corners.drop_duplicates()), 0
    else:
        kind, coded, centres = (
            "central_composite",
            _star(cube, len(corners), farthest, asked),
            _CENTRES,
        )
    centres = centres if asked.centre_points is None else asked.centre_points
    coded = pd.concat([coded, *[cube.centres(centres)] * bool(centres)] * asked.replicates)
    runs = cube.rows(coded.reset_index(drop=True))
    if not cube.allows(runs).all():
        raise StudyError(f"design.add: {asked.add} would break a constraint. Use add: optimal.")
    return Layout(kind, runs, np.zeros(len(runs), int))


def _folded(corners: pd.DataFrame) -> pd.DataFrame:
    """Reverses every sign. Where that gives the same runs, one factor's, which frees its pairs."""
    for names in [list(corners), *([name] for name in corners)]:
        mirrored = corners.assign(**{name: -corners[name] for name in names})
        if len(mirrored.merge(corners)) < len(corners) / 2:
            return mirrored
    raise StudyError("design.add: the table has every corner, so a fold-over would only repeat it.")


def _star(
    cube: Factors, corners: int, farthest: Mapping[str, float], asked: Planning
) -> pd.DataFrame:
    """Returns star points as far out as is rotatable, if the bounds allow.

    Without bounds, they stay on the faces.
    """
    if len(cube.numbers) < 2 or cube.flat:
        raise StudyError("design.add: star points need two numbers or more, with middle levels.")
    repeats = asked.replicates * np.prod([len(labels) for labels in cube.labels.values()])
    reach = np.full(len(cube.numbers), (corners / repeats) ** 0.25)
    if asked.star_points != "outside":
        most = [
            max(1, farthest[name]) if asked.star_points == "inside" else 1 for name in cube.numbers
        ]
        reach = np.minimum(reach, most)
    return cube.crossed(pd.DataFrame(star(len(reach), reach), columns=cube.numbers))
