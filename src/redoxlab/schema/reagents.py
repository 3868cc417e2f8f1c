"""Finds which column names the reagent that a dose is of."""

import re

import pandas as pd

from redoxlab.schema.columns import Schema
from redoxlab.schema.headers import read_header
from redoxlab.schema.names import header_key
from redoxlab.schema.words import read_words


def reagents_of_doses(inputs: pd.DataFrame, schema: Schema) -> dict[str, str]:
    """Returns, by each dose that has one, the column of its reagent's name."""
    settings = [schema[name] for name in inputs if schema[name].role == "setting"]
    labels = [column.name for column in settings if not column.numeric]
    doses = [column.name for column in settings if column.quantity in ("dose", "concentration")]
    found = {dose: _reagent_of(dose, labels, inputs) for dose in doses}
    return {dose: label for dose, label in found.items() if label}


def _reagent_of(dose: str, labels: list[str], inputs: pd.DataFrame) -> str | None:
    header = read_header(dose)
    is_unnamed = not (header.unknown or header.says("reagent", "material"))
    by_strength_of_evidence = [
        [label for label in labels if _shares_a_word(label, dose)],
        [label for label in labels if _differ_in_range(inputs[dose], inputs[label])],
        [label for label in labels if is_unnamed and read_header(label).says("reagent")],
    ]
    return next((found[0] for found in by_strength_of_evidence if len(found) == 1), None)


def _shares_a_word(label: str, dose: str) -> bool:
    """Tells whether two headers share a telling word.

    "Electrolyte used" and "Electrolyte concentration" do.
    """
    words = [(word, read_words(word)) for word in re.findall(r"[^\W_]{2,}", label)]
    telling = [word for word, read in words if read.concepts or read.unknown]
    return any(header_key(word) in header_key(dose) for word in telling)


def _differ_in_range(doses: pd.Series, labels: pd.Series) -> bool:
    """Tells whether some label never has a dose, or two have ranges that do not meet."""
    ends = doses.groupby(labels).agg(["min", "max"])
    if (ends["max"] == 0).any():
        return bool(((ends["max"] == 0) | (ends["min"] > 0)).all() and ends["max"].any())
    ranges = ends[ends["min"] < ends["max"]]
    return bool(ranges["max"].min() < ranges["min"].max())
