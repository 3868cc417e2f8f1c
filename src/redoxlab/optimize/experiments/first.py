"""Spreads the first experiments, before there is any result, over all that may be tried."""

import pandas as pd

from redoxlab.designs.planning.new_design import far_apart
from redoxlab.errors import StudyError
from redoxlab.findings import Finding
from redoxlab.models.preparation.axes import Axes
from redoxlab.optimize.experiments.campaign import about_pending
from redoxlab.optimize.space.contexts import matching
from redoxlab.optimize.space.declared import declared_space
from redoxlab.optimize.space.objectives import read_constraints
from redoxlab.schema.chloride import warning_for
from redoxlab.schema.names import find_column, match_column
from redoxlab.study import Optimization, Study
from redoxlab.tables.cells.labels import label_texts
from redoxlab.tables.cells.numbers import NumberReader, cell_text, holds_numbers
from redoxlab.tables.cleaning.candidates import CandidateList
from redoxlab.tables.layout.added_columns import (
    CANDIDATE_ROW,
    EXPLORATION,
    OBJECTIVE,
    added_earlier,
    unclashing_header,
)

# Settings looked at for each that is wanted. With many more, all would lie in the corners.
_CHOICE = 8


def first_batch(
    cells: pd.DataFrame, study: Study, listed: CandidateList | None
) -> tuple[pd.DataFrame, list[Finding]]:
    """Returns the first runs as next_experiments.csv. The table's `cells` are all pending rows."""
    cells = cells.drop(columns=added_earlier(cells, study.targets))
    asked, pending = study.optimization, _typed(cells, study)
    count = _CHOICE * (asked.batch_size + len(pending)) + 1
    if listed:
        pool = _allowed(_typed(listed.cells, study), asked).sample(frac=1, random_state=study.seed)
        pool = pool.drop(columns=[n for n in pool if match_column(str(n), study.targets)])[:count]
    elif asked.bounds or asked.categories:
        pool = declared_space(asked, study.targets).sample(count, study.seed)
    else:
        raise StudyError(
            "The table has no results yet, so the study must say what may be tried: give "
            "optimization.bounds, optimization.categories or optimization.candidates."
        )
    pool = pool.rename(columns=lambda name: match_column(name, cells.columns) or name)
    # A name tells two candidates apart, but says nothing of how different they are.
    telling = [n for n in pool if pool[n].dtype.kind == "f" or not pool[n].is_unique] or list(pool)
    pending = pending.reindex(columns=telling).dropna()
    pending = pending.astype(pool.dtypes[telling], errors="ignore")
    both = pd.concat([frame for frame in (pool[telling], pending) if len(frame)], ignore_index=True)
    points = Axes.over(both, asked.log_scale).points(both)
    chosen = pool.iloc[far_apart(points[: len(pool)], points[len(pool) :], asked.batch_size)]
    targets = [name for name in study.targets if not match_column(name, cells.columns)]
    headers = dict.fromkeys([*cells, *pool, *targets])
    sheet = chosen.reindex(columns=list(headers), fill_value="")
    sheet[unclashing_header(OBJECTIVE, headers)] = EXPLORATION
    if listed:
        sheet[CANDIDATE_ROW] = sheet.index
    findings, hazard = about_pending(pending.index), warning_for(chosen, list(headers))
    return sheet.reset_index(drop=True), findings + [Finding("chloride", hazard)] * bool(hazard)


def _typed(cells: pd.DataFrame, study: Study) -> pd.DataFrame:
    reader = NumberReader(cells, study.data.decimal, "data")
    columns = {
        name: reader.read(column)[0]
        if holds_numbers(column)
        else label_texts(column).where(column != "")
        for name, column in cells.items()
    }
    return pd.DataFrame(columns, cells.index)


def _allowed(rows: pd.DataFrame, asked: Optimization) -> pd.DataFrame:
    """Returns the candidates that keep to the study, and adds any fixed input that they lack."""
    numbers = rows.select_dtypes("number").columns
    for name, value in asked.fixed.items():
        header = match_column(name, rows.columns)
        rows = rows[matching(rows, {header: value})] if header else rows.assign(**{name: value})
    for name, ends in asked.bounds.items():
        rows = rows[rows[find_column(name, numbers, "optimization.bounds")].between(*ends)]
    for name, values in asked.categories.items():
        texts = rows[find_column(name, rows.columns, "optimization.categories")].map(cell_text)
        rows = rows[texts.isin([cell_text(v if isinstance(v, float) else str(v)) for v in values])]
    for limit in read_constraints(asked, lambda name, _: match_column(name, numbers) or name):
        if set(limit.terms) <= set(numbers):
            rows = rows[limit.holds({name: rows[name].to_numpy() for name in limit.terms})]
    if rows.empty:
        raise StudyError("optimization.candidates: no row keeps to all that the study asks.")
    return rows
