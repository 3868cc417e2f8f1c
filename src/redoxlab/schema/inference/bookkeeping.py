"""Columns that describe the rows and are no conditions. A model would score well by them."""

import re

import numpy as np
import pandas as pd

from redoxlab.schema.columns import BLANK
from redoxlab.schema.headers import Header
from redoxlab.schema.inference.evidence import are_whole, is_numeric, known_values
from redoxlab.schema.inference.survey import Survey, Verdict, ask
from redoxlab.schema.words import cell_says

UNNAMED = "(unnamed column"
DATE = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})([ T].*)?")
_CITED = r"\b\d+[a-z]?\b(?! ?M\b)|et al"
_NUMBERING = ("run", "number", "counter", "replicate")
_FEWEST_COUNTED = 6
_THE_SAME = 0.9999  # as a correlation


def bookkeeping(survey: Survey) -> dict[str, Verdict]:
    verdicts = {str(name): _verdict(survey, str(name)) for name in survey.values}
    found = {name: verdict for name, verdict in verdicts.items() if verdict}
    return found | _copies(survey.without(list(found)))


def labels_runs(labels: pd.Series) -> bool:
    """Whether numbered labels, filled down, each mark one block of rows."""
    known = labels[labels != BLANK]
    in_blocks = (known != known.shift()).sum() == known.nunique()
    return bool(in_blocks and known.nunique() > 3 and known.str.contains(r"\d").all())


def counts_groups(survey: Survey) -> list[str]:
    """Columns that go 1, 2, 3, ... over groups of rows, under a header that names no quantity."""
    found = []
    for name, column in survey.values.items():
        header, known = survey.headers[str(name)], known_values(column)
        if header.quantity or header.unit or header.concepts - set(_NUMBERING):
            continue
        numbers = known
        if not is_numeric(column):
            parts = known.str.extract(r"^(\D*)(\d+)$")
            numbers = parts[1].astype(float) if parts[0].nunique(dropna=False) == 1 else known[:0]
        distinct = numbers.dropna().drop_duplicates()
        if _FEWEST_COUNTED <= len(distinct) <= len(column) / 2 and _count_up(distinct):
            found.append(str(name))
    return found


def holds_conditions_still(group: pd.Series, conditions: pd.DataFrame) -> bool:
    """As a run does: within it one column moves, its axis, and between runs others do."""
    moving = (conditions.groupby(group).nunique() > 1).mean() > 0.25
    return bool(moving.sum() <= 1 and not moving.all())


def run_by_values(name: str) -> Verdict:
    question = ask(
        name,
        f"Is '{name}' a condition that you set?",
        "It counts 1, 2, 3, ... over groups of rows, so it is taken to number the runs.",
        "optimization.free",
    )
    return Verdict("run", "it counts up over groups of rows with equal conditions", False, question)


def _copies(survey: Survey) -> dict[str, Verdict]:
    """A factor's coded levels beside its real ones, or one quantity in two units."""
    numbers = survey.numbers.loc[:, survey.numbers.nunique() > 2]
    is_coded = (numbers.min() + numbers.max()).abs() < 0.01 * numbers.max()
    # The one to keep comes first.
    names = sorted(numbers, key=lambda name: (is_coded[name], survey.headers[name].unit is None))
    alike = numbers[names].corr(min_periods=_FEWEST_COUNTED).to_numpy() > _THE_SAME
    verdicts = {}
    for first, second in zip(*np.nonzero(np.triu(alike, 1)), strict=True):
        kept, copy = survey.headers[names[first]], survey.headers[names[second]]
        is_converted = kept.quantity == copy.quantity and kept.concepts == copy.concepts
        if is_coded[copy.name] > is_coded[kept.name] or (is_converted and kept.unit != copy.unit):
            verdicts[copy.name] = Verdict("unused", f"it is '{kept.name}' on another scale")
    return verdicts


def _verdict(survey: Survey, name: str) -> Verdict | None:
    column, header = survey.values[name], survey.headers[name]
    known = known_values(column)
    if known.empty:
        return Verdict("unused", "it is empty", is_proven=True)
    if name.startswith(UNNAMED):
        return Verdict("unused", "it has no header")
    if header.says("date") and not header.says("time") and header.dimension in (None, "time"):
        return Verdict("unused", "it holds dates", quantity="date")
    if not is_numeric(column) and known.str.fullmatch(DATE).mean() > 0.5:
        return Verdict("unused", "it holds dates", quantity="date")
    if column.nunique() == 1:
        return Verdict("unused", "it has only one value", is_proven=True)
    is_numbered = is_numeric(column) or known.str.contains(r"\d").all()
    if header.says_only("run") and is_numbered:
        return Verdict("unused", "it numbers the experiments")
    if header.says_only("block") and (is_numbered or known.str.len().max() <= 2):
        return Verdict("block", "it names the block in which a run was made")
    if header.says_only("replicate", "records"):
        return Verdict("unused", "it organises the experiments and is no condition")
    if _names_sources(header, known):
        return Verdict("source", "it names where the rows come from")
    if survey.originals is not None:  # a row's number or name was repeated for each sample
        known = known[known.index.intersection(survey.originals)]
    if is_numeric(column):
        return _numbers_rows(header, known, alone=survey.values.shape[1] == 1)
    return _unfit_labels(survey, name, known)


def _names_sources(header: Header, known: pd.Series) -> bool:
    """A 'Source' may be a river and a 'Reference' an electrode: those need a number or a year."""
    if header.says_only("source", "reference") and known.nunique() > 1:
        is_cited = is_numeric(known) or known.str.contains(_CITED).mean() > 0.5
        return header.says("source") or bool(is_cited)
    return False


def _numbers_rows(header: Header, known: pd.Series, alone: bool) -> Verdict | None:
    name = header.name
    if header.quantity or header.unit or header.concepts - {*_NUMBERING, "block", "date"}:
        return None
    if not (known.is_unique and are_whole(known) and len(known) >= _FEWEST_COUNTED):
        return None
    if header.says(*_NUMBERING):
        return Verdict("unused", "it numbers the rows")
    if alone or not _count_up(known):
        return None
    question = ask(
        name,
        f"Is '{name}' a condition that you set?",
        "It counts 1, 2, 3, ... as a row number does, so it is left out.",
        "optimization.free",
    )
    return Verdict("unused", "it counts up as a row number does", question=question)


def _count_up(distinct: pd.Series) -> bool:
    """In any order, and with a few left out."""
    steps = distinct.sort_values().diff().dropna()
    return are_whole(distinct) and distinct.min() in (0, 1) and (steps == 1).mean() > 0.8


def _unfit_labels(survey: Survey, name: str, known: pd.Series) -> Verdict | None:
    header, said = survey.headers[name], {cell_says(label) for label in known.unique()}
    if "test" in said and said <= {"train", "test"}:
        why = "it splits the rows, which belongs under columns.split"
        return Verdict("unused", why, quantity="split")
    if header.says("notes"):
        return Verdict("unused", "it holds notes")
    if known.nunique() <= max(10, 0.7 * len(known)):
        return None
    if header.says_only(*_NUMBERING):
        return Verdict("unused", "it names the rows")
    things = ("material", "reagent", "pollutant", "pollution", "substance", "water")
    if header.says(*things) or survey.labels_say(name, *things):
        return None
    question = ask(
        name,
        f"Is '{name}' a condition that you choose?",
        "Its labels hardly repeat, as with names or free text, so it is left out.",
        "optimization.free",
    )
    return Verdict("unused", "it is free text, or its labels hardly repeat", question=question)
