"""Finds columns that describe the rows and are no conditions. A model would score well by them."""

import numpy as np
import pandas as pd

from redoxlab.findings import question, quoted, setting_line
from redoxlab.schema.columns import setting_text
from redoxlab.schema.headers import Header, read_header
from redoxlab.schema.inference.electrical import CURRENTS
from redoxlab.schema.inference.evidence import are_whole, is_numeric, known_values
from redoxlab.schema.inference.logs import OUTPUTS
from redoxlab.schema.inference.moments import looks_like_a_moment
from redoxlab.schema.inference.survey import Survey, Verdict, Verdicts, in_doubt, stating
from redoxlab.schema.names import match_column
from redoxlab.schema.words import cell_says

UNNAMED, EMPTY = "(unnamed column", "it is empty"
_CITED = r"(?:\b|(?<=[a-z]{3})(?=\d\d))\d+[a-z]?\b(?! ?M\b)|et al"
_NUMBERING = ("run", "number", "counter", "replicate")
_FEWEST_COUNTED = 6
_THE_SAME = 0.9999  # as a correlation


def run_by_its_header(survey: Survey) -> Verdicts:
    """Returns the column under "Run" or the like, if its numbered labels each mark some rows."""
    for name in [] if survey.first("run") else survey.values:
        if survey.headers[name].says_only("run"):
            known = known_values(survey.table.filled_down(name))
            in_blocks = (known != known.shift()).sum() == known.nunique()
            if in_blocks and known.nunique() > 3 and known.str.contains(r"\d").all():
                return {name: Verdict("run", "its header names the runs")}
    return {}


def bookkeeping(survey: Survey) -> Verdicts:
    """Returns the columns that describe the rows, and those that say nothing or nothing new."""
    verdicts = {str(name): _verdict(survey, str(name)) for name in survey.values}
    found = {name: verdict for name, verdict in verdicts.items() if verdict}
    sources = [name for name, verdict in found.items() if verdict.role == "source"]
    second_source = Verdict("unused", "it names where the rows come from, as another column does")
    found |= dict.fromkeys(sources if survey.declared.source else sources[1:], second_source)
    return found | _copies(survey.without(found))


def counts_groups(survey: Survey) -> list[str]:
    """Returns the columns that go 1, 2, 3, ... over groups of rows, and name no quantity."""
    found = []
    for name, column in [] if survey.first("run") else survey.values.items():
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


def run_by_its_values(survey: Survey) -> Verdicts:
    """Returns a counter within which one column moves, its axis, and between which others do."""
    counters = counts_groups(survey)
    for name in counters:
        others = survey.values.drop(columns=counters)
        moving = (others.groupby(survey.values[name]).nunique() > 1).mean() > 0.25
        if moving.sum() <= 1 and not moving.all():
            return {
                name: in_doubt(
                    name, "run", "it counts up over groups of rows with equal conditions"
                )
            }
    return {}


def _copies(survey: Survey) -> Verdicts:
    """Finds copies: a factor's coded levels beside its real ones, or one quantity in two units."""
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
        return Verdict("unused", EMPTY, is_proven=True)
    if name.startswith(UNNAMED):
        is_a_reading = is_numeric(column) and 2 * len(known) > len(column) and not _count_up(known)
        verdict = Verdict("unused", "it has no header")
        return (
            in_doubt(name, "unused", verdict.why)
            if is_a_reading and known.nunique() > 1
            else verdict
        )
    if _holds_moments(header, known):
        return Verdict("unused", "it holds dates or times of day", quantity="date")
    if column.nunique() == 1:
        return Verdict("unused", "it has only one value", is_proven=True)
    is_numbered = is_numeric(column) or known.str.contains(r"\d").all()
    if header.says_only("run") and is_numbered:
        return Verdict("unused", "it numbers the experiments")
    if (
        header.says("block")
        and header.says_only("block", "vessel")
        and (is_numbered or known.str.len().max() <= 2)
    ):
        return Verdict("block", "it names the block in which a run was made")
    if header.says_only("replicate", "records"):
        return Verdict("unused", "it organises the experiments and is no condition")
    is_asked = header.name.rstrip().endswith("?") and not header.concepts
    is_a_mark = header.concepts - {"consumption"} == {"verdict"} and not header.unit
    if (is_a_mark or is_asked) and column.nunique(dropna=False) <= 3:
        return _marks_rows(survey, name)
    if (
        header.says_only("dilution")
        and is_numeric(column)
        and not survey.predicts("removal", *OUTPUTS)
    ):
        parts = [
            part for target in survey.declared.targets.values() for part in target.product or ()
        ]
        is_applied = Verdict("unused", "a target is multiplied by it")
        return is_applied if match_column(name, parts) else _dilutes_the_samples(survey, name)
    if not is_numeric(column) and _names_a_series(survey, name, known):
        return Verdict("unused", "it says which condition a series varied")
    if header.says_only("series"):
        others = {"No, they are laboratories or papers": setting_line("columns.source", name)}
        return in_doubt(
            name,
            "context",
            f"nothing says what {quoted(map(setting_text, known))} stand for",
            others,
        )
    if _names_sources(header, known):
        return Verdict("source", "it names where the rows come from")
    if (originals := survey.table.originals) is not None:  # a row's name came with each sample
        known = known[known.index.intersection(originals)]
    if is_numeric(column):
        return _numbers_rows(header, known, alone=survey.values.shape[1] == 1)
    return _unfit_labels(survey, name, known)


def _holds_moments(header: Header, known: pd.Series) -> bool:
    if is_numeric(known):
        is_dated = header.says("date") and not header.says("time")
        return (is_dated and header.dimension in (None, "time")) or (
            header.says("time") and known.min() > 1e9
        )
    # A few labels such as 1:10 are ratios.
    texts = known.unique()[: _FEWEST_COUNTED * 4]
    are_moments = 2 * sum(map(looks_like_a_moment, texts)) > len(texts)
    may_be_ratios = len(texts) < _FEWEST_COUNTED and all(len(text) < 8 for text in texts)
    is_dated = header.says("date") and not header.says("time")
    return is_dated or (are_moments and (header.says("time") or not may_be_ratios))


def _names_sources(header: Header, known: pd.Series) -> bool:
    """Tells whether a column names the sources of the rows.

    A 'Source' may be a river and a 'Reference' an electrode: those need a number or a year.
    """
    if header.says_only("source", "reference") and known.nunique() > 1:
        if header.says("source", "number") or is_numeric(known):
            return True
        is_a_paper = known.map(lambda label: read_header(label).says("source", "reference"))
        return bool((known.str.contains(_CITED) | is_a_paper).mean() > 0.5)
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
    return in_doubt(name, "unused", "it counts 1, 2, 3, ... as a row number does")


def _count_up(distinct: pd.Series) -> bool:
    """Tells whether the numbers count up from 0 or 1, in any order and with a few left out."""
    steps = distinct.sort_values().diff().dropna()
    return are_whole(distinct) and distinct.min() in (0, 1) and (steps == 1).mean() > 0.8


def _unfit_labels(survey: Survey, name: str, known: pd.Series) -> Verdict | None:
    header, said = survey.headers[name], {cell_says(label) for label in known.unique()}
    if "test" in said and said <= {"train", "test"}:
        why = "it splits the rows, which belongs under columns.split"
        return Verdict("unused", why, quantity="split")
    if survey.labels_are(name, _numbers_a_record):
        return Verdict("unused", "its labels number figures, tables or the like")
    if header.says("notes"):
        return Verdict("unused", "it holds notes")
    if known.nunique() <= max(10, 0.7 * len(known)):
        return None
    if header.says_only(*_NUMBERING):
        return Verdict("unused", "it names the rows")
    things = ("material", "reagent", "pollutant", "pollution", "substance", "water")
    if header.says(*things) or survey.labels_say(name, *things):
        return None
    return in_doubt(name, "unused", "its labels hardly repeat, as with names or free text")


def _numbers_a_record(label: Header) -> bool:
    return label.concepts == {"records"} and any(word[0].isdigit() for word in label.unknown)


def _names_a_series(survey: Survey, name: str, known: pd.Series) -> bool:
    """Tells whether its labels name other columns, as "pH" and "current" say which was varied."""
    others = [survey.headers[other] for other in survey.values if other != name]
    labels = [read_header(label) for label in known.unique()[:20]]
    named = sum(
        any(
            label.concepts & other.concepts - {"symbol"} or _are_alike(label, other)
            for other in others
        )
        for label in labels
        if label.quantity and not label.says("pollution", "reagent")
    )
    return named > 1 and 2 * named >= len(labels)


def _are_alike(label: Header, header: Header) -> bool:
    return {label.quantity, header.quantity} <= set(CURRENTS) or label.quantity == header.quantity


def _marks_rows(survey: Survey, name: str) -> Verdict:
    """Returns the verdict on a column such as "Use?", whose rarer mark may flag bad rows."""
    cells = survey.values[name]
    rare = cells.value_counts(dropna=False).index[-1]
    rows = cells.index[cells.isna() if pd.isna(rare) else cells == rare]
    message = (
        f"Should the rows whose '{name}' is {quoted([setting_text(rare)])} be left out? Until the "
        "study says so, they are used."
    )
    answers = {
        "Yes, leave them out": setting_line("data.exclude", survey.table.addresses(rows)),
        "No, use every row": stating(name, "unused"),
    }
    asked = question("doubtful_role", message, answers, name, rows=rows)
    return Verdict("unused", "it marks rows, and is no condition", question=asked)


def _dilutes_the_samples(survey: Survey, name: str) -> Verdict:
    target = next(iter(survey.targets))
    message = (
        f"Was each sample diluted by '{name}' before '{target}' was read, with no correction "
        "since? Until the study says so, the readings are used as they stand."
    )
    undiluted = {target: None, f"Undiluted {target}": {"product": [target, name]}}
    answers = {
        "Yes, multiply the readings by it": setting_line("targets", undiluted),
        "No, they are already corrected": stating(name, "unused"),
        "No, it is a condition that I set": setting_line("optimization.free", [name]),
    }
    asked = question("doubtful_role", message, answers, name)
    return Verdict("unused", "it may be the dilution of each sample", question=asked)
