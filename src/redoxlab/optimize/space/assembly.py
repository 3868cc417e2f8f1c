"""Assembles every search space, be it declared by a study or found in a table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from redoxlab.optimize.space.followers import balance
from redoxlab.optimize.space.objectives import SumLimit, equalities
from redoxlab.optimize.space.parameters import Parameter
from redoxlab.optimize.space.search_space import Case, Follower, Part, SearchSpace


def assemble(
    by_part: Mapping[Part, Iterable[str]],
    ranges: dict[str, Parameter],
    cases: list[Case],
    constraints: list[SumLimit],
    followers: Sequence[Follower] = (),
) -> SearchSpace:
    """Gives each case the `ranges` of the free inputs, unless it has a range of its own.

    An input plays the last of the parts that name it. For each exact sum, one takes up the rest.
    """
    parts = {name: part for part, names in by_part.items() for name in names}
    constraints = [constraint for constraint in constraints if set(constraint.terms) <= set(parts)]
    sums = [s for s in equalities(constraints) if "follows" not in map(parts.get, s.terms)]
    if rest := balance(sums, {n: ranges[n] for n in parts if parts[n] == "free"}):
        parts |= dict.fromkeys(rest.parameters, "follows")
        followers = [rest, *followers]
    free = [name for name in ranges if parts[name] == "free"]
    cases = [
        replace(c, parameters={n: c.parameters.get(n, ranges[n]) for n in free}) for c in cases
    ]
    following = {name: ranges[name] for name in ranges if parts[name] == "follows"}
    return SearchSpace(parts, cases, list(followers), following, constraints)
