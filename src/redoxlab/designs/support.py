"""Finds the equation that a design's points can support. A plan and its analysis both ask here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from redoxlab.designs.aliasing import by_rank, hidden_by_blocks, twins
from redoxlab.designs.kinds import GRIDS, TWO_LEVELS, RecognisedDesign
from redoxlab.designs.least_squares import Equation
from redoxlab.designs.terms import CURVATURE, Coded, Coding, Ends, Term

# A whole quadratic; Scheffé's models; effects that add up; effects and their interactions; or main
# effects, with more second-order terms than the runs can estimate at once.
Form = Literal["surface", "mixture", "additive", "effects", "selected"]

FEWEST_FOR_AN_ERROR = 2  # degrees of freedom
SPARE_FOR_LABELS = 3  # likewise, for labels to get interactions
_MOST_FOR_ALL_ORDERS = 8  # factors
_ENOUGH_ESTIMABLE = 2 / 3  # of the second-order terms, for all of those to be fitted
_MIXTURE_INFLATION = 1e6  # the parts of a narrow region always go together
_FOLLOWS_THE_FACTORS = 0.01  # as a p value


@dataclass(frozen=True)
class SupportedTerms:
    """Holds the terms that a design's points can tell apart."""

    form: Form
    coding: Coding
    points: Coded  # the planned ones, once each and at their nominal levels
    main: list[Term]  # with the intercept, the blocks and the covariates
    further: list[Term]
    planned_runs: int
    lost: tuple[str, ...] = ()  # factors that failed runs have left tied to the others

    @property
    def terms(self) -> list[Term]:
        return [*self.main, *self.further]

    @property
    def is_saturated(self) -> bool:
        """Tells whether the planned runs are only as many as what the design is there to find."""
        sought = self.terms if self.form == "mixture" else self.main
        return self.coding.size(sought) >= self.planned_runs

    @property
    def inestimable(self) -> list[Term]:
        """Returns the terms that the runs cannot tell from others, or from the blocks."""
        coding = self.coding
        wanted = coding.quadratic(with_labels=self.form not in ("surface", "mixture"))
        fitted = self.main if self.form == "selected" else self.terms
        hidden = [term for term, share in self.hidden.items() if share == 1]
        return [term for term in dict.fromkeys([*wanted, *hidden]) if term not in fitted]

    @property
    def hidden(self) -> dict[Term, float]:
        """Returns the share of each term that the blocks hide, if that is all of a higher one."""
        coding = self.coding
        terms = [*((name,) for name in coding.factors), *interactions(coding)]
        shares = hidden_by_blocks(coding, self.points, terms)
        return {term: share for term, share in shares.items() if len(term) < 3 or share == 1}


def support_of(
    design: RecognisedDesign,
    rows: pd.DataFrame,
    block: pd.Series | None,
    strength: Mapping[str, float] | None = None,
) -> SupportedTerms:
    """Chooses the terms by rank. Of aliased interactions, that of the strongest factors stays."""
    nominal, name = design.nominal(rows[design.factors]), None
    if block is not None:
        nominal, name = nominal.join(block), str(block.name)
    coding = Coding.of(nominal, design.coding, name, design.mixture)
    if design.kind == "orthogonal_array":
        levels = {n: design.levels.get(n) or sorted(set(nominal[n])) for n in coding.ends}
        coding = coding.by_level(levels)
    coding = coding.on_a_log_scale(design.logarithmic)
    planned = nominal[design.is_planned(rows)]
    planned = planned if len(planned) > 2 else nominal
    all_points, points = (coding.coded(runs.drop_duplicates()) for runs in (nominal, planned))
    bends = [CURVATURE] * bool(coding.curved) if design.kind in TWO_LEVELS else coding.squares
    main = by_rank(coding, all_points, [*coding.linear, *bends])
    covariates = _covariates(design, rows, Equation(coding, main, coding.coded(nominal)))
    spare = len(rows) - len(covariates)
    form: Form
    if design.mixture:
        form, (main, further) = "mixture", _scheffe(coding, all_points, spare)
    elif design.kind in ("orthogonal_array", "one_at_a_time"):
        form, further = "additive", []
    elif whole := _whole_quadratic(design, coding, all_points, spare):
        form, main, further = "surface", coding.linear, whole[len(coding.linear) :]
    else:
        products = [term for term in interactions(coding) if len(term) == 2 or not covariates]
        if strength:
            products.sort(key=lambda t: (len(t), -np.prod([strength.get(n, 0) for n in t])))
        is_two_levels = design.kind in TWO_LEVELS
        form, main, further = _screening(coding, main, products, points, all_points, is_two_levels)
        left = spare - coding.size([*main, *further])
        if left < FEWEST_FOR_AN_ERROR and (covariates or not is_two_levels):
            form = "selected"
    coding = replace(coding, covariates=covariates)
    main = [*coding.base, *(term for term in main if term not in coding.base)]
    found = {name for term in main for name in term}
    tied = tuple(n for n in design.factors if n not in found and n not in design.mixture)
    # A factor that is the block, or that never varied, is no sign of too few runs.
    is_short = len(nominal.drop_duplicates()) < 1 + sum(
        nominal[n].nunique() - 1 for n in design.factors
    )
    lost = tied if is_short and design.kind in GRIDS else ()
    return SupportedTerms(
        form, coding, coding.coded(planned.drop_duplicates()), main, further, len(planned), lost
    )


def interactions(coding: Coding) -> list[Term]:
    """Lists the products of the factors, the simplest first."""
    count = len(coding.factors)
    orders = range(2, 1 + (count if count <= _MOST_FOR_ALL_ORDERS else 3))
    return [term for order in orders for term in combinations(coding.factors, order)]


def _covariates(design: RecognisedDesign, rows: pd.DataFrame, main: Equation) -> Ends:
    """Returns their ends. One that the factors move, as a current does a voltage, hides them."""
    found: Ends = {}
    for name in design.covariates:
        if name in rows and rows[name].nunique() > 1 and rows[name].notna().all():
            values = rows[name].to_numpy(float)
            has_spare_runs = main.residual.df - len(found) > FEWEST_FOR_AN_ERROR
            if has_spare_runs and main.with_result(values).p >= _FOLLOWS_THE_FACTORS:
                half = float(np.ptp(values)) / 2
                found[name] = (float(values.mean()) - half, float(values.mean()) + half)
    return found


def _whole_quadratic(
    design: RecognisedDesign, coding: Coding, points: Coded, runs: int
) -> list[Term] | None:
    """Returns its terms if it can be tested. Labels get interactions if the runs can spare them."""
    if design.kind in TWO_LEVELS and not (coding.curved and coding.curved == list(coding.ends)):
        return None
    for with_labels, spare in [(True, SPARE_FOR_LABELS), (False, 1)]:
        terms = coding.quadratic(with_labels)
        if coding.size(terms) + spare <= runs and by_rank(coding, points, terms) == terms:
            return terms
    return None


def _scheffe(coding: Coding, points: Coded, runs: int) -> tuple[list[Term], list[Term]]:
    """Returns the linear terms, and those of each higher model of which all can be estimated."""
    linear = by_rank(coding, points, coding.linear, _MIXTURE_INFLATION)
    triples = list(combinations(coding.mixture, 3))
    with_labels = coding.size(coding.quadratic(with_labels=True)) + SPARE_FOR_LABELS <= runs
    for quadratic in dict.fromkeys(
        tuple(coding.quadratic(labelled)) for labelled in (with_labels, False)
    ):
        for terms in ([*quadratic, *triples], list(quadratic)):
            if by_rank(coding, points, terms, _MIXTURE_INFLATION) == terms:
                return linear, terms[len(linear) :]
    return linear, []


def _screening(
    coding: Coding,
    main: list[Term],
    products: list[Term],
    planned: Coded,
    all_points: Coded,
    is_two_levels: bool,
) -> tuple[Form, list[Term], list[Term]]:
    """Settles a fraction's terms on its own points, so that a run to confirm changes none."""
    pairs: list[Term] = [term for term in products if len(term) == 2]
    if is_two_levels:
        points, wanted = planned, pairs
    else:
        points, wanted, products = all_points, [*coding.squares, *pairs], [*coding.squares, *pairs]
        main = [term for term in main if len(term) < 2]
    further = [term for term in by_rank(coding, points, [*main, *products]) if term not in main]
    same = twins(coding, points, [*main, *further]).values()
    lost = set(wanted).difference(further, hidden_by_blocks(coding, points, wanted), *same)
    lost = {term for term in lost if np.ptp(coding.columns(points, term))}
    estimable = sum(len(term) == 2 for term in further)
    if estimable < _ENOUGH_ESTIMABLE * (estimable + len(lost)):
        return "selected", main, further
    return "effects", main, further
