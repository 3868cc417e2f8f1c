"""Counts the electrons that turn a pollutant into carbon dioxide, water and ions."""

import re
import unicodedata
from collections import Counter

import numpy as np
from numpy.typing import ArrayLike
from scipy.constants import value

# The oxidation state in which each element ends, but for nitrogen.
_ENDS_AS = {"C": 4, "H": 1, "O": -2, "S": 6, "P": 5, "Na": 1, "K": 1}
_ENDS_AS |= dict.fromkeys(("F", "Cl", "Br", "I"), -1)
_NITROGEN = {"ammonium": -3, "nitrogen": 0, "nitrate": 5}
_SECONDS_BY_MILLIGRAMS = 4.32e7  # 3,600 s in an hour, times 12,000 mg in a mole of carbon


def atoms_of(formula: str) -> Counter[str]:
    """Counts the atoms of a formula such as C8H9NO2."""
    plain, atoms = unicodedata.normalize("NFKC", formula).strip(), Counter[str]()
    for element, count in re.findall(r"([A-Z][a-z]?)(\d*)", plain):
        atoms[element] += int(count or 1)
    is_known = atoms["C"] and set(atoms) <= {"N", *_ENDS_AS}
    if not (is_known and re.fullmatch(r"(?:[A-Z][a-z]?\d*)+", plain)):
        others = ", ".join(sorted({"N", *_ENDS_AS} - {"C"}))
        raise ValueError(f"write it as C8H9NO2, with carbon and any of {others}")
    return atoms


def electrons_of(formula: str, nitrogen: str) -> int:
    """Returns n, for one neutral molecule whose nitrogen ends in this form."""
    ends_as = _ENDS_AS | {"N": _NITROGEN[nitrogen]}
    return sum(count * ends_as[element] for element, count in atoms_of(formula).items())


def mineralisation_efficiency(
    toc_removed: ArrayLike, ah_per_litre: ArrayLike, formula: str, nitrogen: str
) -> np.ndarray:
    """Returns MCE = 100 n F V ΔTOC / (4.32×10⁷ m I t) in percent, from ΔTOC in mg/L."""
    per_carbon = electrons_of(formula, nitrogen) / atoms_of(formula)["C"]
    charge = np.where(np.greater(ah_per_litre, 0), ah_per_litre, np.nan)
    needed = per_carbon * value("Faraday constant") * np.asarray(toc_removed)
    return 100 * needed / (_SECONDS_BY_MILLIGRAMS * charge)
