"""More runs for a table: star points, a fold-over, or those that help its quadratic most."""

from typing import Any

import numpy as np
import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.optimize.designs.classical import star
from redoxlab.optimize.designs.factors import Factors
from redoxlab.optimize.designs.new_design import Layout, in_random_order
from redoxlab.optimize.designs.optimal import SPARE_RUNS, OptimalDesign
from redoxlab.optimize.space.choices import Choices
from redoxlab.optimize.space.plan import Plan
from redoxlab.schema.designs import TITLES, TWO_LEVELS, Design
from redoxlab.study import Optimization, Planning, Study

_CENTRES = 2  # tie the new block to the old ones


def runs_of(plan: Plan) -> pd.DataFrame:
    """Returns the settings of each run that was made, without the slips."""
    table = plan.table
    unset = [*table.schema.named("property", "observed"), *[table.runs.axis] * table.runs.curves]
    rows = table.inputs.loc[plan.sound_rows].drop(columns=unset, errors="ignore").dropna()
    return rows[~table.runs.number[rows.index].duplicated()] if table.runs.curves else rows


def added_to(plan: Plan, study: Study) -> Layout:
    asked, made, design, choices = study.design, runs_of(plan), plan.table.design, plan.choices
    if asked.add == "optimal":
        factors = _factors(made, choices, study, {})
        return in_random_order(_best_further(factors, made, asked, study.seed), study.seed)
    if design is None or design.kind not in TWO_LEVELS:
        what = TITLES[design.kind] if design else "no design that redoxlab knows"
        raise StudyError(
            f"design.add: {asked.add} needs a two-level design, and the table is {what}. "
            "Use add: optimal."
        )
    cube = _factors(made, choices, study, design.coding)
    corners = cube.coded(made.drop(list(design.further), errors="ignore")).round(1)
    corners = corners[(corners[list(cube.numbers)].abs() == 1).all(axis=1)].drop_duplicates()
    if asked.add == "fold_over":
        kind, coded = design.kind, _folded(corners)
        centres = asked.centre_points or 0
    else:
        kind, coded = "central_composite", _star(cube, design, len(corners), choices, asked)
        centres = _CENTRES if asked.centre_points is None else asked.centre_points
    runs = cube.rows(
        pd.concat([coded, cube.centres(centres)] if centres else [coded], ignore_index=True)
    )
    if not cube.space.allows(runs).all():
        raise StudyError(f"design.add: {asked.add} would break a constraint. Use add: optimal.")
    return in_random_order(Layout(kind, runs, np.zeros(len(runs), int)), study.seed)


def _factors(
    made: pd.DataFrame, choices: Choices, study: Study, ends: dict[str, tuple[float, float]]
) -> Factors:
    """Over `ends` or, for a factor that has none, as the study or else the table has it."""
    numbers = made.select_dtypes("number")
    measured = {name: (own.min(), own.max()) for name, own in numbers.items()}
    labels: dict[str, list[Any]] = {
        name: list(own.unique()) for name, own in made.drop(columns=list(numbers)).items()
    }
    asked = Optimization(
        bounds=measured | {n: own for n, own in choices.bounds.items() if n in made} | ends,
        categories=labels if ends else {**labels, **choices.categories},
        fixed={} if ends else {n: own for n, own in choices.fixed.items() if n in made},
        steps={name: step for name, step in choices.steps.items() if name in made},
        log_scale=[name for name in choices.log_scale if name in made],
        constraints=study.optimization.constraints,
    )
    return Factors(asked, study.targets)


def _best_further(factors: Factors, made: pd.DataFrame, asked: Planning, seed: int) -> Layout:
    optimal = OptimalDesign(factors, seed)
    terms = optimal.orders()["quadratic"]
    lacking = optimal.size_of(terms) + 1 - optimal.size_of(terms, made)  # one is for the new block
    count = asked.runs or max(SPARE_RUNS, lacking + SPARE_RUNS // 2)
    return Layout(
        "optimal", optimal.runs(count, terms, made, in_a_new_block=True), np.zeros(count, int)
    )


def _folded(corners: pd.DataFrame) -> pd.DataFrame:
    """Every sign reversed. Where that gives the same runs, one factor's, which frees its pairs."""
    for names in [list(corners), *([name] for name in corners)]:
        mirrored = corners.assign(**{name: -corners[name] for name in names})
        if len(mirrored.merge(corners)) < len(corners) / 2:
            return mirrored
    raise StudyError("design.add: the table has every corner, so a fold-over would only repeat it.")


def _star(
    cube: Factors, design: Design, corners: int, choices: Choices, asked: Planning
) -> pd.DataFrame:
    """As far out as is rotatable, if the bounds allow. With none, they stay on the faces."""
    if len(cube.numbers) < 2 or cube.flat:
        raise StudyError("design.add: star points need two numbers or more, with middle levels.")
    reach = dict.fromkeys(cube.numbers, corners**0.25 if asked.star_points != "face" else 1.0)
    for name, own in cube.numbers.items() if asked.star_points == "inside" else []:
        low, high = 2 * own.scale.to_unit(choices.bounds.get(name, design.coding[name])) - 1
        reach[name] = max(1.0, min(reach[name], -low, high))
    return cube.crossed(
        pd.DataFrame(star(len(reach), np.array([*reach.values()])), columns=list(reach))
    )
