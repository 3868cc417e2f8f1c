"""Columns that describe a label, as the pore size does an adsorbent."""

from collections.abc import Collection

import pandas as pd

from redoxlab.errors import RowError, StudyError
from redoxlab.schema.columns import BLANK
from redoxlab.schema.groups import numbered
from redoxlab.schema.inference.evidence import is_numeric, known_values
from redoxlab.schema.inference.results import is_a_known_setting
from redoxlab.schema.inference.survey import Survey

_SPARE_RUNS = 4  # beyond one for each label, in which the value could have differed and did not
_THINGS = ("material", "reagent", "pollutant", "substance", "water")


def find_properties(
    survey: Survey, run: pd.Series, taken: Collection[str | None]
) -> dict[str, str]:
    """The label of each property. Those that are `taken` have a role already."""
    values, found = survey.values, dict[str, str]()
    # Of two that tell each other, such as a char and its supplier, the material is the label.
    labels = sorted(
        survey.labels,
        key=lambda name: (-values[name].nunique(), not survey.headers[name].says(*_THINGS), name),
    )
    for label in labels:
        if label in found:
            continue
        for name in [n for n in values if n not in {label, *found, *found.values(), *taken}]:
            if _may_describe(survey, name, label) and _holds_for_each(survey, name, label, run):
                found[name] = label
    return found


def values_by_label(values: pd.DataFrame, name: str, label: str) -> dict[str, float | str]:
    if is_numeric(values[label]):
        raise StudyError(
            f"columns.properties: '{label}' holds numbers. List it under columns.categorical."
        )
    known = known_values(values[name])
    by_label = known.groupby(values[label].where(values[label] != BLANK))
    if len(several := by_label.nunique().loc[lambda count: count > 1]):
        rows = known[values[label] == several.index[0]].drop_duplicates().index
        raise RowError(
            f"columns.properties.{label}: '{several.index[0]}' has more than one '{name}', as in",
            rows[:2],
            ". Correct the table, or give each variant its own label.",
        )
    return by_label.first().to_dict()


def _may_describe(survey: Survey, name: str, label: str) -> bool:
    header, of = survey.headers[name], survey.headers[label]
    if header.says("property", "content", "preparation"):
        return True
    if name in survey.labels:
        # An anode's type describes it, but its cathode and its reactor are choices of their own.
        shares_a_word = bool(set(name.casefold().split()) & set(label.casefold().split()))
        return shares_a_word or not header.says(*_THINGS, "vessel", "treatment")
    if header.quantity == "area":
        return of.says("material")
    if header.says("material") and of.says("material") and header.quantity == "pH":
        return True
    is_an_amount = header.quantity == "concentration" and header.dimension != "percent"
    return not (is_a_known_setting(header) or is_an_amount)


def _holds_for_each(survey: Survey, name: str, label: str, run: pd.Series) -> bool:
    labels = known_values(survey.values[label])
    known = known_values(survey.values[name])
    rows = labels.index.intersection(known.index)
    labels, known = labels[rows], known[rows]
    if known.nunique() < 2 or (known.groupby(labels).nunique() > 1).any():
        return False
    if survey.headers[name].says("property"):
        return True
    runs = numbered(labels, run[rows]).groupby(labels).nunique()
    return bool((runs > 1).mean() >= 0.5 and (runs - 1).sum() >= _SPARE_RUNS)
