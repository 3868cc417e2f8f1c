"""Finds the design that a table's runs form, and what was measured beside its factors."""

from dataclasses import replace

import pandas as pd

from redoxlab.designs.kinds import MIXTURES, SURFACES, TWO_LEVELS, RecognisedDesign
from redoxlab.designs.recognition.recognise import recognise
from redoxlab.findings import Finding, about_rows, quoted
from redoxlab.schema.columns import Schema
from redoxlab.schema.runs import ON_SCHEDULE, Runs

# Curves on a grid of settings suit any model. These have too few settings for that.
_SPARSE = (*TWO_LEVELS, *SURFACES, *MIXTURES, "orthogonal_array", "optimal")


def design_of(
    inputs: pd.DataFrame, schema: Schema, runs: Runs, stated: pd.Series | None
) -> RecognisedDesign | None:
    """Recognises curves by the first row of each."""
    along = [runs.axis] * runs.curves
    observed = [name for name in schema.named("observed") if name in inputs]
    factors = inputs.drop(columns=[*schema.named("property"), *observed, *along], errors="ignore")
    if runs.curves:
        if (factors.groupby(runs.number).nunique() > 1).any(axis=None):
            return None
        factors = factors[~runs.number.duplicated()]
    # What is given, such as a starting concentration, may differ a little in every run.
    given = factors.loc[:, factors.columns.isin(schema.named("context", "rig"))]
    fresh = [n for n in given.select_dtypes("number") if given[n].nunique() > len(given) / 2]
    design = None if fresh and stated is not None else recognise(factors, stated)
    if fresh and not design:
        design, observed = recognise(factors.drop(columns=fresh), stated), [*observed, *fresh]
    if design is None:
        return None
    design = replace(design, covariates=tuple(inputs[observed].select_dtypes("number")))
    if not runs.curves:
        return design
    # An equation for each time needs one schedule.
    sampled = runs.number.groupby(inputs[runs.axis]).nunique()
    suits = design.kind in _SPARSE and sampled.min() >= ON_SCHEDULE * runs.number.nunique()
    is_later = runs.number.isin(runs.number[list(design.further)])
    return replace(
        design,
        further=tuple(map(int, inputs.index[is_later])),
        is_made_for_an_equation=bool(design.is_made_for_an_equation and suits and runs.time),
    )


def with_every_setting(
    inputs: pd.DataFrame, design: RecognisedDesign | None
) -> tuple[pd.Index, list[Finding]]:
    """Returns the rows to keep. In a design's equation, an estimated setting bends every term."""
    is_blank = inputs[design.factors if design and design.is_made_for_an_equation else []].isna()
    rows = inputs.index[is_blank.any(axis=1)]
    message = (
        f"These runs of the design have no {quoted(is_blank.columns[is_blank.any()])}, and are "
        "left out. Fill it in to use them."
    )
    return inputs.index.drop(rows), about_rows("no_setting", message, rows)
