"""Sums of inputs that must be exact, as in a mixture. No swarm would hit one by chance."""

from dataclasses import dataclass

import numpy as np

from redoxlab.optimize.dials import Dial, NumberDial, tidy
from redoxlab.optimize.goals import Limit

Rows = dict[str, np.ndarray]


@dataclass(frozen=True)
class Balance:
    """One input for each sum is solved for."""

    dials: dict[str, NumberDial]
    sums: list[Limit]

    def values(self, rows: Rows, case: np.ndarray) -> Rows:
        rests = [
            np.full(len(case), limit.bound)
            - sum(w * rows[name] for name, w in limit.terms.items() if name not in self.dials)
            for limit in self.sums
        ]
        solved = np.linalg.lstsq(_weights(self.sums, list(self.dials)), np.array(rests))[0]
        return {
            name: dial.rounded(values) if dial.step else tidy(values, 1e-6 * (dial.span or 1.0))
            for (name, dial), values in zip(self.dials.items(), solved, strict=True)
        }


def balance(sums: list[Limit], dials: dict[str, Dial]) -> Balance | None:
    """The inputs that can be set most finely take up the rest."""
    numbers = {n: d for n, d in dials.items() if isinstance(d, NumberDial)}
    names: list[str] = []
    for name in sorted(numbers, key=lambda n: (numbers[n].step or 0, -numbers[n].span)):
        if sums and np.linalg.matrix_rank(_weights(sums, [*names, name])) > len(names):
            names.append(name)
    return Balance({name: numbers[name] for name in names}, sums) if names else None


def _weights(sums: list[Limit], names: list[str]) -> np.ndarray:
    return np.array([[limit.terms.get(name, 0.0) for name in names] for limit in sums])
