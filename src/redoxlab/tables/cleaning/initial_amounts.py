"""Finds what each run began with.

That turns a concentration into a removal, and a removal into mg/L.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import PERCENTAGE, impossible
from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_columns, flow_yaml
from redoxlab.schema.columns import Column, Initial, Schema
from redoxlab.schema.headers import read_header
from redoxlab.schema.names import find_column
from redoxlab.schema.runs import Runs
from redoxlab.study import Target
from redoxlab.tables.cells.typed_units import in_unit
from redoxlab.tables.cleaning.clean_table import first_samples

_SCATTER = 0.12  # of the first samples of runs that were made up alike
_MOSTLY = 0.75
_LARGEST_RATIO = 2.0  # above this, C/C0 is in percent


def with_initial_amounts(
    schema: Schema,
    inputs: pd.DataFrame,
    values: pd.DataFrame,
    targets: pd.DataFrame,
    runs: Runs,
    time: str | None,
    asked: dict[str, Target],
) -> tuple[tuple[Schema, pd.DataFrame], list[Finding]]:
    """Returns the schema and the inputs, with the amount from which each target starts.

    `values` has the inputs and the columns that never vary. First samples may add an input.
    """
    findings: list[Finding] = []
    for name, y in targets.items():
        column = schema.inferred[name]
        if column.quantity not in ("removal", "remaining"):
            continue
        samples = first_samples(y, inputs, runs, time)
        given = _given_initial(
            column,
            asked[name],
            schema,
            inputs,
            values,
            column.quantity == "remaining" and samples.notna().any(),
        )
        column = replace(column, concentration=given)
        if column.quantity == "remaining":
            start, firsts, origin = _starting_amount(column, y, given, inputs, samples)
            if firsts is not None and (nominal := _in_proportion(samples, inputs)):
                given = Initial(nominal, 1.0, schema[nominal].unit)
                start, firsts, origin = _starting_amount(column, y, given, inputs, samples)
                why = "it is what each run starts from"
                schema = schema.with_columns(
                    replace(schema.inferred[nominal], role="context", why=why)
                )
            rows = inputs if firsts is None else inputs.assign(**{str(firsts.name): firsts})
            if start and _allows(start.removal(rows, y).dropna()):
                if firsts is not None:
                    inputs, schema = rows, schema.with_columns(_as_context(firsts, column))
                is_an_amount = read_header(name, column.unit).dimension in (
                    "mass_concentration",
                    "molarity",
                )
                column = replace(
                    column, start=start, concentration=start if is_an_amount else given
                )
                message = (
                    f"'{name}' starts from {origin}. The models learn the removal that it implies."
                )
                findings.append(about_columns("removal_implied", message, name))
            elif asked[name].kind:
                findings.append(_no_start(name, origin if start else ""))
        schema = schema.with_columns(column)
    return (schema, inputs), findings


def _given_initial(
    target: Column,
    asked: Target,
    schema: Schema,
    inputs: pd.DataFrame,
    values: pd.DataFrame,
    can_be_checked: bool,
) -> Initial | None:
    """Returns the initial amount by the study, or by the one column of the same substance."""
    if isinstance(asked.initial, float):
        is_in_target_unit = target.quantity == "remaining" and not _is_relative(target)
        return Initial(None, asked.initial, target.unit if is_in_target_unit else "mg/L")
    numbers = values.select_dtypes("number")
    usable = [name for name in numbers if name in inputs or numbers[name].nunique() == 1]
    if asked.initial:
        setting = f"targets.{target.name}.initial"
        names = [find_column(asked.initial, schema.columns, setting)]
        if names[0] not in usable:
            raise StudyError(f"{setting}: '{names[0]}' must be an input that holds numbers.")
    else:
        substance = read_header(target.name).substance
        headers = [read_header(name, schema[name].unit) for name in usable]
        amounts = [
            header
            for header in headers
            if header.quantity in ("concentration", "turbidity", "dose")
            and not header.says("dose", "final")
        ]
        alike = [h.name for h in amounts if substance and h.substance == substance]
        unnamed = [
            h.name
            for h in amounts
            if not (substance and h.substance)
            and not h.says(
                "reagent", *["pollutant"] * bool(substance)
            )  # a dye's mg/L are not its COD
            and (
                h.says("initial", "pollutant")
                or (can_be_checked and schema[h.name].role == "context")
            )
        ]
        names = alike or unnamed
    if len(names) != 1:
        return None
    name, unit = names[0], schema[names[0]].unit
    return Initial(name, 1.0, unit) if name in inputs else Initial(None, numbers[name].max(), unit)


def _is_relative(target: Column) -> bool:
    header = read_header(target.name, target.unit)
    return header.is_a_ratio or header.dimension == "percent"


def _starting_amount(
    target: Column, y: pd.Series, given: Initial | None, inputs: pd.DataFrame, firsts: pd.Series
) -> tuple[Initial | None, pd.Series | None, str]:
    """Returns the start in the target's unit, any new input for it, and its origin in words."""
    whole = 100.0 if y.max() > _LARGEST_RATIO else 1.0
    if _is_relative(target) and not firsts.quantile(0.9) < (1 - 2 * _SCATTER) * whole:
        return Initial(None, whole, target.unit), None, f"{whole:g}"
    if given:
        origin = (
            f"'{given.column}'" if given.column else f"{given.factor:g} {given.unit or ''}".strip()
        )
        factor = in_unit(1.0, given.unit or "", target.unit or "")
        ratios = (firsts / given.of(inputs)).replace(np.inf, np.nan).dropna()
        if factor and (ratios.empty or 0.3 < ratios.median() / factor < 1 + 2 * _SCATTER):
            return Initial(given.column, factor * given.factor, target.unit), None, origin
        if given.column and len(ratios) and _are_alike(ratios):  # as an absorbance is
            factor = float(f"{ratios.median():.4g}")
            return Initial(given.column, factor, target.unit), None, f"{factor:g} × {origin}"
    if firsts[y.notna()].notna().mean() < _MOSTLY or not firsts.median() > 0:
        return None, None, ""
    levels = _at_levels(firsts)
    if levels.nunique() == 1:
        return (
            Initial(None, levels.max(), target.unit),
            None,
            f"the runs' first sample, {levels.max():g}",
        )
    name = f"{target.name} at the start"
    return Initial(name, 1.0, target.unit), levels.rename(name), "its run's first sample"


def _in_proportion(firsts: pd.Series, inputs: pd.DataFrame) -> str | None:
    """Returns the input that the runs' first samples follow, whatever its header says."""
    numbers = inputs[firsts > 0].select_dtypes("number")
    return next(
        (str(n) for n, values in numbers.items() if _are_alike(firsts[values.index] / values)), None
    )


def _are_alike(values: pd.Series) -> bool:
    return bool(((values / values.median() - 1).abs() <= _SCATTER).mean() >= 0.9)


def _at_levels(firsts: pd.Series) -> pd.Series:
    """Moves first samples that are alike to their median. Others stay as they were read.

    Readings of 9.8, 10.1, 49 and 51 are of two solutions.
    """
    ordered = firsts[firsts > 0].sort_values()
    level = (ordered / ordered.shift() > 1 + _SCATTER).cumsum()
    by_level = ordered.groupby(level)
    usual = by_level.transform("median").map(lambda value: float(f"{value:.4g}"))
    return usual.where(by_level.transform(_are_alike).astype(bool), ordered).reindex(firsts.index)


def _allows(removal: pd.Series) -> bool:
    return bool(len(removal) and impossible(removal.to_numpy(), PERCENTAGE).mean() <= 1 - _MOSTLY)


def _as_context(firsts: pd.Series, target: Column) -> Column:
    why = "it is each run's first sample"
    return Column(str(firsts.name), "context", why, "concentration", target.unit, low=0.0)


def _no_start(name: str, rejected: str) -> Finding:
    why = (
        f"it is often above {rejected}"
        if rejected
        else "the table does not say what it was at first"
    )
    message = (
        f"'{name}' gets no removal and no kinetics, since {why}. Add a column such as 'C0', or "
        f"give the amount: targets: {{{flow_yaml(name)}: {{initial: 50}}}}."
    )
    return about_columns("no_initial_amount", message, name)
