"""Finds columns that describe a label, as the pore size does an adsorbent."""

import pandas as pd

from redoxlab.errors import RowError, StudyError
from redoxlab.schema.groups import numbered, typical_values
from redoxlab.schema.inference.bookkeeping import counts_groups
from redoxlab.schema.inference.evidence import is_numeric, known_values
from redoxlab.schema.inference.experiments import runs_in
from redoxlab.schema.inference.results import is_a_known_setting, named_as_results
from redoxlab.schema.inference.survey import Survey, Verdict, Verdicts

_SPARE_RUNS = 4  # beyond one for each label, in which the value could have differed and did not
_STRAYS = 0.02  # of the rows, whose cell may be a slip
_THINGS = ("material", "reagent", "pollutant", "substance", "water")


def properties(survey: Survey) -> Verdicts:
    """Returns the facts about a label: those with one value for each, over several runs of each."""
    if not survey.labels:
        return {}
    counters = counts_groups(survey)
    runs = runs_in(survey.without([*named_as_results(survey), *counters]))
    taken = {*survey.declared.roles, *survey.declared.label_of.values(), *counters, runs.axis}
    values, found = survey.values, dict[str, str]()
    # Of two that tell each other, such as a char and its supplier, the material is the label.
    labels = sorted(
        survey.labels,
        key=lambda name: (-values[name].nunique(), not survey.headers[name].says(*_THINGS), name),
    )
    for label in (label for label in labels if label not in found):
        for name in [n for n in values if n not in {label, *found, *found.values(), *taken}]:
            may_describe = _may_describe(survey, name, label)
            if may_describe and _holds_for_each(survey, name, label, runs.number):
                found[name] = label
    return {name: Verdict("property", "", label=label) for name, label in found.items()}


def values_by_label(values: pd.DataFrame, name: str, label: str) -> dict[str, float | str]:
    """Returns the value that each label has, but for a stray cell."""
    if is_numeric(values[label]):
        raise StudyError(
            f"columns.properties: '{label}' holds numbers. List it under columns.categorical."
        )
    known, labels = _both_known(values, name, label)
    usual, strays = _usual(known, labels)
    if not _are_few(strays, labels):
        first = labels[strays].iloc[0]
        raise RowError(
            f"columns.properties.{label}: '{first}' has more than one '{name}', as in",
            known[labels == first].drop_duplicates().index[:2],
            ". Correct the table, or give each variant its own label.",
        )
    return usual.to_dict()


def _both_known(values: pd.DataFrame, name: str, label: str) -> tuple[pd.Series, pd.Series]:
    rows = known_values(values[label]).index.intersection(known_values(values[name]).index)
    return values.loc[rows, name], values.loc[rows, label]


def _usual(known: pd.Series, labels: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Returns each label's commonest value, and which rows have another."""
    usual = typical_values(known.to_frame(), labels)[known.name]
    return usual, known != labels.map(usual)


def _are_few(strays: pd.Series, labels: pd.Series) -> bool:
    is_outvoted = (strays.groupby(labels).mean() <= 1 / 3).all()
    return bool(is_outvoted and strays.sum() <= max(1, _STRAYS * len(strays)))


def _may_describe(survey: Survey, name: str, label: str) -> bool:
    header, label_header = survey.headers[name], survey.headers[label]
    if header.says("property", "content", "preparation"):
        return True
    if name in survey.labels:
        # An anode's type describes it, but its cathode and its reactor are choices of their own.
        shares_a_word = bool(set(name.casefold().split()) & set(label.casefold().split()))
        return shares_a_word or not header.says(*_THINGS, "vessel", "treatment")
    is_of_a_material = label_header.says("material", "reagent") and not label_header.says(
        "electrolyte"
    )
    if header.quantity == "area" or (header.dimension == "percent" and not header.says("dose")):
        return is_of_a_material or not label_header.concepts or not is_a_known_setting(header)
    if header.says("material") and label_header.says("material") and header.quantity == "pH":
        return True
    is_an_amount = header.quantity == "concentration" and header.dimension != "percent"
    return not (is_a_known_setting(header) or is_an_amount)


def _holds_for_each(survey: Survey, name: str, label: str, run: pd.Series) -> bool:
    known, labels = _both_known(survey.values, name, label)
    counts = known.value_counts()
    if len(counts) < 2 or counts.iloc[labels.nunique() :].sum() > max(1, _STRAYS * len(known)):
        return False
    usual, strays = _usual(known, labels)
    if usual.nunique() < 2 or not _are_few(strays, labels):
        return False
    if survey.headers[name].says("property"):
        return True
    runs = numbered(labels, run[labels.index]).groupby(labels).nunique()
    return bool((runs > 1).mean() >= 0.5 and (runs - 1).sum() >= _SPARE_RUNS * (1 + strays.any()))
