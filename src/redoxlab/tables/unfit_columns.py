"""Columns that must not be inputs: a model would score well by them and predict nothing."""

import re

import pandas as pd

from redoxlab.tables.bookkeeping import RUN_HEADER, holds_a_split, names_sources
from redoxlab.tables.cell_dials import one_dial
from redoxlab.tables.findings import Finding
from redoxlab.tables.labels import BLANK
from redoxlab.tables.leaks import give_aways
from redoxlab.tables.reading import UNNAMED
from redoxlab.tables.roles import Roles
from redoxlab.tables.runs import reads_like_time

_COUNTER_HEADER = re.compile(
    r"\b(no|nr|id|index|row|serial|order|sample|entry|test|n[º°])\b|#", re.IGNORECASE
)
_A_QUANTITY = re.compile(
    r"[(\[]\s*[^\W\d]|[%°] ?[C)]|\b(time|day|hour|cycle)s?\b|\bof\b", re.IGNORECASE
)
_NOTES_HEADER = re.compile(
    r"(.*\b)?(note|comment|remark|observation|obs\.?)s?( ?\(.*)?", re.IGNORECASE
)
_BOOKKEEPING = {
    "it organises the experiments and is no condition": re.compile(
        r"rep(licate|eat|etition)?s?( ?(no\.?|#))?|trial|blocks?|pttype|std|(std|run)[ _]?order",
        re.IGNORECASE,
    ),
    "it holds dates": re.compile(r"(.*[ _])?(date|datum|timestamp)([ _(].*)?", re.IGNORECASE),
    "it holds a fit to the results, or their error": re.compile(
        r".*(\b(predict(ed|ions?)|fitted|sd|stdev|std\.? dev|errors?)\b|±(?! ?\d)).*|residuals?",
        re.IGNORECASE,
    ),
}
DATE = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})([ T].*)?")


def unfit_columns(inputs: pd.DataFrame, targets: pd.DataFrame, roles: Roles) -> dict[str, Finding]:
    """The columns to leave out, each with its reason."""
    reasons = {name: _unfit(inputs[name], alone=inputs.shape[1] == 1) for name in inputs}
    fit = inputs[[name for name, reason in reasons.items() if not reason]]
    dial, followers = one_dial(fit, roles.target_words, roles.axis)
    reasons |= followers
    numbers = inputs.select_dtypes("number").dropna(axis=1, how="all")
    for name, target in roles.targets.items():
        leaks = give_aways(numbers, targets[name], target.kind)
        # However closely a result follows the time, the time was set. So was the dial.
        leaks = {n: why for n, why in leaks.items() if not reads_like_time(n) and n != dial}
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
    if names_sources(known):
        return "it names where the rows come from, which belongs under columns.source"
    if numeric and _A_QUANTITY.search(name):
        return None
    if numeric:
        serial = known.is_unique and (known % 1 == 0).all() and known.size > 5
        in_step = not alone and known.iloc[0] in (0, 1) and (known.diff() == 1).mean() > 0.8
        counts = serial and (in_step or _COUNTER_HEADER.search(name.replace("_", " ")))
        return "it numbers the rows" if counts else None
    if holds_a_split(known):
        return "it splits the rows, which belongs under columns.split"
    if known.str.fullmatch(DATE).mean() > 0.5:
        return "it holds dates"
    if _NOTES_HEADER.fullmatch(name) or known.nunique() > max(10, 0.7 * known.size):
        return "it is free text, or its labels hardly repeat"
    return None
