"""Columns that must not be inputs: a model would score well by them and predict nothing."""

import itertools
import re

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import reads_like_removal
from redoxlab.tables.bookkeeping import RUN_HEADER
from redoxlab.tables.findings import Finding
from redoxlab.tables.labels import BLANK
from redoxlab.tables.reading import UNNAMED
from redoxlab.tables.roles import Roles

_COUNTER_HEADER = re.compile(r"\b(no|nr|id|index|row|serial|order|sample|entry)\b|#", re.IGNORECASE)
_NOTES_HEADER = re.compile(r"(note|comment|remark)s?", re.IGNORECASE)
_BOOKKEEPING = {
    "it organises the experiments and is no condition": re.compile(
        r"rep(licate|eat|etition)?s?( ?(no\.?|#))?|trial|blocks?|pt ?type|std|(std|run)[ _]?order",
        re.IGNORECASE,
    ),
    "it holds a fit to the results, or their error": re.compile(
        r".*(\b(predict(ed|ions?)|fitted|sd|stdev|std\.? dev|errors?)\b|±).*|residuals?",
        re.IGNORECASE,
    ),
    "it names where the rows come from, which belongs under columns.source": re.compile(
        r"(ref(erence)?|paper|doi|authors?|citation|study|publication)\.?[ _]?(no\.?|id|#)?",
        re.IGNORECASE,
    ),
}
_DATE = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})([ T].*)?")
_MOST_COLUMNS_PAIRED = 60


def audit_inputs(inputs: pd.DataFrame, targets: pd.DataFrame, roles: Roles) -> dict[str, Finding]:
    """The columns to leave out, each with its reason."""
    reasons = {name: _unfit(inputs[name], alone=inputs.shape[1] == 1) for name in inputs}
    numbers = inputs.select_dtypes("number").dropna(axis=1, how="all")
    for name, target in roles.targets.items():
        leaks = _give_away(numbers, targets[name], target.kind)
        reasons = {column: reason or leaks.get(column) for column, reason in reasons.items()}
    return {
        name: Finding(
            "column_left_out",
            f"'{name}' is not an input: {reason}. List it under columns.keep to use it.",
        )
        for name, reason in reasons.items()
        if reason and name not in roles.keep and name != roles.axis
    }


def _unfit(column: pd.Series, alone: bool) -> str | None:
    name = str(column.name)
    numeric = pd.api.types.is_float_dtype(column)
    known = column.dropna() if numeric else column[column != BLANK]
    if known.empty:
        return "it is empty"
    if name.startswith(UNNAMED):
        return "it has no header"
    if column.nunique() == 1:
        return "it has only one value"
    if RUN_HEADER.fullmatch(name) and (numeric or known.str.contains(r"\d").all()):
        return "it numbers the experiments"
    for reason, header in _BOOKKEEPING.items():
        if header.fullmatch(name):
            return reason
    if numeric:
        serial = known.is_unique and (known % 1 == 0).all() and known.size > 5
        in_step = not alone and known.iloc[0] in (0, 1) and (known.diff() == 1).mean() > 0.8
        counts = serial and (in_step or _COUNTER_HEADER.search(name.replace("_", " ")))
        return "it numbers the rows" if counts else None
    if known.str.fullmatch(_DATE).mean() > 0.5:
        return "it holds dates"
    if _NOTES_HEADER.fullmatch(name) or known.nunique() > max(10, 0.7 * known.size):
        return "it is free text"
    return None


def _give_away(numbers: pd.DataFrame, target: pd.Series, kind: str | None) -> dict[str, str]:
    """Results that sit among the inputs: the final concentration for removal, V for P = j V."""
    found = {}
    values = {name: numbers[name].to_numpy() for name in numbers.columns[:_MOST_COLUMNS_PAIRED]}
    y = target.to_numpy()
    distinct = numbers.nunique()
    words = f"{target.name} {kind}".lower()
    is_power = "power" in words or "mw" in words
    is_voltage = "voltage" in words
    is_removal = kind == "removal" or reads_like_removal(str(target.name))
    whole = 100 if np.nanmedian(y) > 1 else 1
    with np.errstate(all="ignore"):
        for a, b in itertools.permutations(values, 2):
            ratio = values[a] / values[b]
            removal = _agree(whole * (1 - ratio), y)
            # Of a product's two factors, the measured one takes more values than the set one.
            power = is_power and (distinct[a], a) > (distinct[b], b)
            if (
                removal
                or (power and _proportional(values[a] * values[b], y))
                or (is_voltage and _proportional(ratio, y))
            ):
                found[a] = f"together with '{b}' it gives '{target.name}' away"
        for a, x in values.items():
            # What is left of the pollutant, as in C/C0, or removal itself on another scale.
            copy = _agree(x * 100, y) or _agree(x / 100, y)
            if is_removal and (copy or _proportional(x, whole - y)):
                found.setdefault(a, f"it gives '{target.name}' away")
    return found


def _proportional(formula: np.ndarray, y: np.ndarray) -> bool:
    factors = y / formula
    factors = factors[np.isfinite(factors)]
    return factors.size > 0 and _agree(formula * np.median(factors), y)


def _agree(formula: np.ndarray, y: np.ndarray) -> bool:
    """Equal but for rounding, in nine rows of ten."""
    both = np.isfinite(formula) & np.isfinite(y)
    if both.sum() < 10:
        return False
    return bool(np.quantile(np.abs(formula - y)[both], 0.9) < 0.03 * y[both].std())
