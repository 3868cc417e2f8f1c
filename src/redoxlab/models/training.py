"""Prepares a training set: all that is learned from some rows before any model sees them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import Limits
from redoxlab.designs.fit import DesignFit
from redoxlab.designs.fitting import Fitter, fit_design
from redoxlab.findings import Finding
from redoxlab.models.laws.current import CurrentLaw
from redoxlab.models.preparation.blocks import block_shifts
from redoxlab.models.preparation.growth import find_growth
from redoxlab.models.preparation.outliers import find_outliers
from redoxlab.models.preparation.preprocessing import Preprocessor, columns_of
from redoxlab.models.preparation.rising import Rising
from redoxlab.models.transform import TargetTransform
from redoxlab.models.validation.starts import common_starts
from redoxlab.study import Cleaning
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.run_values import run_values, shared_points


@dataclass(frozen=True)
class TrainingSet:
    """Holds prepared rows.

    As the only way into a fit, it keeps all preparation inside each fold.
    """

    inputs: pd.DataFrame  # imputed, without the outliers
    y: pd.Series  # as modelled
    preprocessor: Preprocessor
    transform: TargetTransform
    outliers: list[Finding]
    complete: float | None = None  # the value of complete removal, if `y` is a removal
    rising: Rising | None = None  # where removal is seen to grow along curves
    design: DesignFit | None = None
    current: CurrentLaw | None = None

    def is_idle(self, imputed: pd.DataFrame) -> np.ndarray:
        """Tells which rows are controls in which nothing acts. No model learns or predicts them."""
        return np.zeros(len(imputed), bool) | (
            self.current.is_idle(columns_of(imputed)) if self.current else False
        )

    def only(self, rows: pd.Index) -> "TrainingSet":
        return replace(self, inputs=self.inputs.loc[rows], y=self.y[rows])


def prepare(table: CleanTable, target: str, rows: pd.Index, cleaning: Cleaning) -> TrainingSet:
    y = table.targets.loc[rows, target].dropna()
    limits = table.schema[target].limits_after(y)
    return prepare_without(find_outliers(table, y, limits, cleaning), table, y, limits, cleaning)


def prepare_without(
    outliers: list[Finding],
    table: CleanTable,
    y: pd.Series,
    limits: Limits,
    cleaning: Cleaning,
    fitter: Fitter = fit_design,
) -> TrainingSet:
    """Prepares the rows of `y`, with the outliers and the limits already settled."""
    kept = y.index.difference([row for finding in outliers for row in finding.rows], sort=False)
    preprocessor = Preprocessor(cleaning.neighbours).fit(table.inputs.loc[kept])
    imputed, name = preprocessor.impute(table.inputs.loc[kept]), str(y.name)
    # The equation of single experiments is published, and is of the result as it was recorded.
    start = None if table.design and not table.runs.curves else table.schema[name].start
    complete = 100 if start else table.schema[name].complete_removal
    transform = TargetTransform(limits, start, table.strengths.get(name))
    modelled = transform.to_modelled(imputed, transform.to_planned(y[kept]))
    rising = _rising(table, modelled, complete)
    design = _design_fit(table, imputed, modelled, fitter)
    if table.block is not None:
        shifts = _shifts(table, table.block, imputed, modelled, design)
        transform = replace(transform, shifts=-shifts * table.per_point(name) if start else shifts)
        modelled = transform.to_modelled(imputed, transform.to_planned(y[kept]))
    current = CurrentLaw.of(table, imputed, modelled, complete) if complete else None
    return TrainingSet(
        imputed, modelled, preprocessor, transform, outliers, complete, rising, design, current
    )


def _design_fit(
    table: CleanTable, rows: pd.DataFrame, y: pd.Series, fitter: Fitter
) -> DesignFit | None:
    """Fits the design's equation. Curves get one at each sampling time."""
    if not (design := table.design):
        return None
    if not table.runs.curves:
        return fitter(design, *run_values(table, rows, y), table.block)
    time, fits = str(table.runs.time), {}
    for at in shared_points(table) if design.is_made_for_an_equation else []:
        samples = rows[rows[time] == at]
        if fit := fitter(design, *run_values(table, samples, y[samples.index]), table.block):
            fits[at] = fit
    return replace(fits[max(fits)], time=time, by_time=fits) if fits else None


def _shifts(
    table: CleanTable,
    block: pd.Series,
    imputed: pd.DataFrame,
    y: pd.Series,
    design: DesignFit | None,
) -> pd.Series:
    """Returns how far each row's block lies above the mean. Curves all start alike in any block."""
    if design:
        return design.shifts(table.inputs, block)
    is_shifted = ~block.index.isin(common_starts(table, y))
    rows = y.index.intersection(block.index[is_shifted])
    shifts = block.map(block_shifts(imputed.loc[rows], y[rows], block)).fillna(0.0)
    return (
        shifts
        if is_shifted.all()
        else shifts.where(table.inputs[table.time or table.runs.axis] > 0, 0.0)
    )


def _rising(table: CleanTable, y: pd.Series, complete: float | None) -> Rising | None:
    runs = table.runs
    if not (complete and runs.curves and table.time and table.time == runs.axis):
        return None
    rows = table.inputs.loc[y.index].dropna(subset=table.time)
    times, labels = rows[table.time], rows.select_dtypes(exclude="number")
    growth = find_growth(y[rows.index] / complete, times, runs.number[rows.index], labels)
    return Rising(times, growth) if growth and times.max() > 0 else None
