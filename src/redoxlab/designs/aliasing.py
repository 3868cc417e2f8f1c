"""Finds which terms some points can tell apart, and which go together."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from redoxlab.designs.terms import Coded, Coding, Term, term_name

MOST_INFLATION = 100  # of a coefficient's variance, beyond which its term counts as aliased
_WORTH_NAMING = 0.25  # as the correlation of two terms
_WHOLLY = 0.99
_MOST_FOR_TRIPLES = 8  # factors


def by_rank(
    coding: Coding, points: Coded, terms: Iterable[Term], most_inflation: float = MOST_INFLATION
) -> list[Term]:
    """Returns each of the terms in turn that the points tell apart from those kept before it."""
    count = len(points[coding.factors[0]])
    kept: list[Term] = [()]
    known, inverse = np.empty((count, 0)), np.empty((0, 0))
    for term in filter(None, terms):
        if known.shape[1] == count - 1:
            break
        columns = _standardised(coding.columns(points, term))
        ties = known.T @ columns
        weights = inverse @ ties
        rest = columns.T @ columns - ties.T @ weights
        if np.linalg.eigvalsh(rest)[0] * most_inflation < 1:
            continue
        corner = np.linalg.inv(rest)
        side = -weights @ corner
        wider = np.block([[inverse - side @ weights.T, side], [side.T, corner]])
        if wider.diagonal().max() <= most_inflation:  # each is a variance inflation
            kept, known, inverse = [*kept, term], np.hstack([known, columns]), wider
    return kept


def _standardised(columns: np.ndarray) -> np.ndarray:
    centred = columns - columns.mean(axis=0)
    sizes = np.linalg.norm(centred, axis=0)
    return centred / np.where(sizes > 1e-9, sizes, np.inf)


def aliases(coding: Coding, points: Coded, terms: list[Term]) -> dict[Term, dict[Term, float]]:
    """Returns for each term the interactions left out that go with it, and their correlation."""
    triples = combinations(coding.factors, 3) if len(coding.factors) <= _MOST_FOR_TRIPLES else []
    others = [term for term in [*coding.pairs(with_labels=True), *triples] if term not in terms]
    owners = [term for term in others for _ in coding.parts(term)]
    columns = _standardised(coding.matrix(points, [(), *others]))[:, 1:]
    found: dict[Term, dict[Term, float]] = {term: {} for term in terms if term}
    for term in found:
        ties = _standardised(coding.columns(points, term)).T @ columns
        strongest = ties[np.abs(ties).argmax(axis=0), range(len(owners))]
        for other, tie in zip(owners, strongest, strict=True):
            if abs(tie) > (_WORTH_NAMING if len(other) == 2 else _WHOLLY):
                found[term][other] = round(float(tie), 2)
    return found


def twins(coding: Coding, points: Coded, terms: list[Term]) -> dict[Term, dict[Term, float]]:
    """Returns for each term the pairs left out that are the same, with the sign of the tie."""
    return {
        term: {other: tie for other, tie in others.items() if len(other) == 2 and abs(tie) == 1}
        for term, others in aliases(coding, points, terms).items()
    }


def hidden_by_blocks(coding: Coding, points: Coded, terms: list[Term]) -> dict[Term, float]:
    """Returns the share of each term's variation that lies between the blocks, if it is much."""
    if not (coding.block and terms):
        return {}
    blocks = np.linalg.qr(_standardised(points[coding.block]))[0]
    ties_to_blocks = (blocks.T @ _standardised(coding.columns(points, term)) for term in terms)
    shares = [round(float((ties**2).sum(axis=0).max()), 2) for ties in ties_to_blocks]
    return {t: share for t, share in zip(terms, shares, strict=True) if share > _WORTH_NAMING**2}


def alias_text(others: dict[Term, float]) -> str:
    whole = [f"{'−' * (tie < 0)}{term_name(term)}" for term, tie in others.items() if abs(tie) == 1]
    partly = [term_name(term) for term, tie in others.items() if abs(tie) < 1]
    partly_text = "; ".join(partly) if len(partly) < 3 else f"{len(partly)} interactions"
    return "; ".join([*whole, *[f"partly {partly_text}"] * bool(partly)])
