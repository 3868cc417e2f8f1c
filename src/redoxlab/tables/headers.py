"""What each column is to a chemist: as `columns.roles` says, or else as its header reads.

This settles what a search may choose and what the audit compares.
Charge and energy never rest on a guess.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from redoxlab.chemistry.limits import reads_like_removal
from redoxlab.study import Target
from redoxlab.tables.names import header_key


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_SUBJECT = r"pollutant|contaminant|\bdyes?\b|\bcompounds?\b|analyte|waste ?water|effluent|influent"
_POLLUTANT = _words(
    rf"{_SUBJECT}|water (matrix|type|source)|^matrix|antibiotic|pharmaceutical|\bdrugs?\b"
    r"|(pesti|herbi)cide|heavy metal|pfas|^(substance|chemical|molecule|target)s?( name)?$"
)
_AMOUNT = _words(
    r"\bconc?(entration)?\b|\b(cod|toc|bod\d?|c ?[0o₀])\b|[mµμun]?g ?/ ?l|ppm|[mµμ]m\b"
)
_AT_THE_START = _words(rf"{_SUBJECT}|\b(initial|inlet|feed|starting|c ?[0₀])\b")
_ANY_CONCENTRATION = _words(r"^conc(entration)?\b|\bconc(entration)?\b.*([mµμun]g ?/? ?l|pp[mb])")
_ADDED = _words(
    r"electrolyte|salt|catalyst|oxidant|coagulant|dos(e|age)|chlori[dn]e|sul(f|ph)ate|peroxide"
    r"|\b(nacl|kcl|na2so4|h2o2|fe|iron|pms|pds|oxygen|do|buffer)\b|fe2"
)
_BY_ROLE = {
    "area": _words(r"^(?!.*(specific|\bbet\b|/ ?g)).*\barea\b|^[as] ?[(\[][cdm]?m\^?[2²][)\]]"),
    "volume": _words(
        r"^(?!.*(pore|flow|fraction|dos(e|age)|inocul|%|/ ?(s|min|h)\b)).*\bvol(ume)?\b"
        r"|^v ?[(\[](m?l|[cd]?m\^?[3³])[)\]]"
    ),
    "current_density": _words(
        r"current dens|^(j|cd)\b(?!.*/ ?l)|[(\[ mµμ]a[ /·.]+[cd]?m\^?[-−⁻]?[2²]"
    ),
    "current": _words(r"^(?!.*(dens|effic|/|m\^?[-−⁻][2²])).*(\bcurrent\b|[(\[][mµμ]?a[)\]])"),
    "cell_voltage": _words(r"^(?!.*open).*\bvoltage\b"),
    "spent": _words(r"\b(charge|energy|eec?|sec|eeo)\b(?!\))|\b(k?wh|m?ah)\b"),
}


@dataclass(frozen=True)
class Headers:
    pollutants: list[str]
    concentrations: list[str]
    by_role: dict[str, list[str]]  # the roles of columns.roles, and "spent" for charge and energy
    is_treatment: bool  # current is spent, and not drawn as from a fuel cell

    def only(self, role: str) -> str | None:
        names = self.by_role[role]
        return names[0] if len(names) == 1 else None

    @property
    def rig(self) -> list[str]:
        return self.by_role["area"] + self.by_role["volume"]

    @property
    def drive(self) -> str | None:
        """The column that says how hard a treatment is driven."""
        return (self.only("current_density") or self.only("current")) if self.is_treatment else None


def reading_like(role: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if _BY_ROLE[role].search(name.replace("_", " "))]


def read_headers(
    measured: pd.DataFrame, time: str | None, targets: dict[str, Target], declared: dict[str, str]
) -> Headers:
    """`declared` gives the column of each role that the study names."""
    time = declared.get("time") or time
    numbers = [name for name in measured.select_dtypes("number") if name != time]
    spelt = {name: name.replace("_", " ") for name in measured}
    spare = [name for name in numbers if name not in declared.values()]
    by_role = {"time": [time] if time and time in measured else []}
    for role in _BY_ROLE:
        alike = reading_like(role, spare)
        named = [declared[role]] if declared.get(role) in measured else []
        # A second area is as much a part of the rig as the one that carries the current.
        by_role[role] = named + alike if role in ("area", "volume") else named or alike

    removes = any(
        target.kind == "removal" or reads_like_removal(name) for name, target in targets.items()
    )
    labels = list(measured.select_dtypes(exclude="number"))
    at_the_start = [
        n for n in spare if _AT_THE_START.search(spelt[n]) and not _ADDED.search(spelt[n])
    ]
    # As in "C-1" beside "Initial C-1".
    pairs = {
        name: label
        for name in at_the_start
        for label in labels
        if header_key(spelt[name]) == header_key(f"initial {spelt[label]}")
    }
    pollutants = [n for n in labels if _POLLUTANT.search(spelt[n]) or n in pairs.values()]
    amounts = [n for n in at_the_start if _AMOUNT.search(spelt[n]) or n in pairs]
    amounts = amounts or [
        n for n in spare if _ANY_CONCENTRATION.search(spelt[n]) and not _ADDED.search(spelt[n])
    ]
    return Headers(
        pollutants, amounts if removes or pollutants else [], by_role, removes or bool(time)
    )
