"""The values that a quantity can physically take."""

import math
import re

import numpy as np

from redoxlab.study import Target

Limits = tuple[float, float]

UNLIMITED: Limits = (-math.inf, math.inf)
PH_SCALE: Limits = (-1.0, 15.0)  # strong acids and bases pass 0 and 14 a little
_BY_KIND: dict[str, Limits] = {
    "removal": (0.0, 100.0),
    "power_density": (0.0, math.inf),
    "voltage": (0.0, math.inf),
}
_NOISE = 0.05  # a reading this share of the span past a limit is noise, not a fault
_REMOVAL = re.compile(r"remov|degrad|efficien|conversion|recovery", re.IGNORECASE)
_MAY_PASS_100 = re.compile(r"current eff|farad|increase|gain|change|relative|%\s*/", re.IGNORECASE)
_OF_ELECTRICITY = re.compile(r"co[lu]+ombic|columbic|energy", re.IGNORECASE)
_UNIT = re.compile(r"/|[(\[]\s*[^-\s]")
_AMOUNT = re.compile(
    r"conc|\bdos(e|age)|time\b|duration|area|volume|spacing|\bgap\b|distance|\bc[0₀]|g ?/ ?l\b|ppm"
    r"|[(\[,] ?(min|[mµμ]M)\b",
    re.IGNORECASE,
)
_SIGNED = re.compile(r"\b(log\d*|ln|diff\w*|delta|change|shift|coded)\b|Δ", re.IGNORECASE)
_WIDEST_CODE = 3.0  # the star points of a composite design
_OF_A_DOSE = re.compile(r"/|%|\b(m?M|m?[Ll]|m?g|min|h)\b")
_PH = re.compile(r"(?<![^\W_])ph[if]?(?![^\W\d_]|\s*(change|shift|drop))", re.IGNORECASE)


def declared_limits(target: Target) -> Limits:
    """What the study says of a target, by `range` or else by `kind`."""
    return target.range or _BY_KIND.get(target.kind or "", UNLIMITED)


def target_limits(name: str, target: Target, values: np.ndarray) -> Limits:
    """The declared limits or, where there are none, those that the header and values imply.

    A header such as "RE (%)" over values within 0-100 means a percentage, and "Removal" over
    values within 0-1 a fraction. Other results that were never negative stay so.
    """
    declared = declared_limits(target)
    if declared != UNLIMITED:
        return declared
    is_percent = "%" in name and not _MAY_PASS_100.search(name)
    wholes = [1.0, 100.0] if reads_like_removal(name) else [100.0] if is_percent else []
    for whole in wholes:
        if np.mean(impossible(values, (0.0, whole))) <= _NOISE:
            return (0.0, whole)
    return (0.0, math.inf) if values.min() >= 0 else UNLIMITED


def reads_like_removal(name: str) -> bool:
    unit_fits = "%" in name or not _UNIT.search(name)
    return bool(
        _REMOVAL.search(name)
        and unit_fits
        and not (_MAY_PASS_100.search(name) or _OF_ELECTRICITY.search(name))
    )


def complete_removal(name: str, target: Target, limits: Limits) -> float | None:
    """The value of complete removal, or None for a target that is no removal."""
    low, high = limits
    if (target.kind == "removal" or reads_like_removal(name)) and low == 0 and high <= 100:
        return 100.0 if high > 1 else 1.0
    return None


def input_limits(name: str, values: np.ndarray, is_time: bool = False) -> Limits:
    """By the header, unless the column as a whole is on another scale, as a coded factor is."""
    known = values[~np.isnan(values)]
    is_coded = known.size == 0 or (
        known.min() < 0
        and math.isclose(-known.min(), known.max(), rel_tol=0.1)
        and known.max() <= _WIDEST_CODE
    )
    if is_coded:
        return UNLIMITED
    if _PH.search(name) and not _OF_A_DOSE.search(name):
        return PH_SCALE if np.mean(impossible(known, PH_SCALE)) < 0.25 else UNLIMITED
    is_an_amount = is_time or (_AMOUNT.search(name) and not _SIGNED.search(name))
    return (0.0, math.inf) if is_an_amount and np.mean(known < 0) < 0.25 else UNLIMITED


def impossible(values: np.ndarray, limits: Limits) -> np.ndarray:
    """Which values lie beyond the limits by more than measurement noise."""
    low, high = limits
    known = values[~np.isnan(values)]
    span = high - low if math.isfinite(high - low) else np.abs(known).max(initial=0.0)
    return (values < low - _NOISE * span) | (values > high + _NOISE * span)
