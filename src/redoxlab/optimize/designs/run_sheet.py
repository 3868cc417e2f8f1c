"""A design as the table that the lab fills in."""

from dataclasses import dataclass

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.optimize.designs.additions import added_to, runs_of
from redoxlab.optimize.designs.factors import Factors
from redoxlab.optimize.designs.new_design import Layout, new_design
from redoxlab.optimize.designs.power import Outlook, outlook
from redoxlab.optimize.sheets import to_fill_in
from redoxlab.optimize.space.plan import make_plan
from redoxlab.schema.chloride import warning_for
from redoxlab.schema.designs import Kind, recognise
from redoxlab.schema.names import match_column
from redoxlab.study import Study
from redoxlab.tables.cleaning.bookkeeping import fill_down
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.run_names import new_run_labels
from redoxlab.tables.layout.added_columns import DESIGN_KIND
from redoxlab.tables.layout.raw_table import RawTable

_RUN, _BLOCK, _TIME = "Run", "Block", "Time (min)"


@dataclass(frozen=True)
class RunSheet:
    frame: pd.DataFrame
    kind: Kind
    why: str  # the kind was chosen, if the study named none
    points: pd.DataFrame  # the factors of every run, old or new
    new_runs: int
    blocks: int
    outlook: Outlook
    hazard: str


def first_sheet(study: Study) -> RunSheet:
    asked, named = study.design, study.columns
    factors = Factors(study.optimization, study.targets)
    layout = new_design(factors, asked, study.seed)
    points, block = (
        layout.runs[factors.names],
        pd.Series(layout.block + 1, name=named.block or _BLOCK),
    )
    run = pd.Series(range(1, len(block) + 1), name=named.run or _RUN)
    frame = pd.concat([run, *[block] * (asked.blocks > 1), layout.runs], axis=1)
    time = named.time or _TIME
    results = [
        n for name, own in study.targets.items() for n in own.product or own.quotient or [name]
    ]
    results = [
        n for n in dict.fromkeys(results) if n in study.targets or not match_column(n, frame)
    ]
    headers = [*frame, *[time] * bool(asked.times), *results]
    for position, header in enumerate(headers):
        if match_column(header, headers[:position]):
            raise StudyError(
                f"The run sheet would have '{header}' twice. A factor cannot also be a target, the "
                "run, the block or the time of design.times."
            )
    frame = _sampled(frame, time, asked.times).assign(**dict.fromkeys(results, ""))
    return _sheet(_marked(frame, layout.kind, points), layout, points, block)


def longer_sheet(raw: RawTable, table: CleanTable, study: Study) -> RunSheet:
    """The table as it was typed, and below it the new runs, in a block of their own."""
    plan = make_plan(table, table.schema, study, None)
    layout, made = added_to(plan, study), runs_of(plan)
    name = table.schema.first("block") or _BLOCK
    old, label = raw.frame.copy(), next(new_run_labels(table, name)) if name in raw.frame else 2
    old[name] = fill_down(old[name]) if name in old else 1
    new = to_fill_in(plan, layout.runs.reindex(columns=list(table.inputs), fill_value=""))
    if table.runs.curves:
        axis = table.inputs[table.runs.axis]
        usual = axis.value_counts().loc[lambda counts: 2 * counts >= counts.max()].index
        new = _sampled(new, str(axis.name), study.design.times or list(usual))
    frame = pd.concat([old, new.assign(**{name: label})], ignore_index=True).fillna("")
    points = pd.concat([made, layout.runs[list(made)]], ignore_index=True)
    block = pd.Series([*old.loc[made.index, name], *[label] * len(layout.runs)], name=name)
    frame = _marked(frame, layout.kind, points)
    if raw.units:
        frame = pd.concat([pd.DataFrame([raw.units], columns=frame.columns).fillna(""), frame])
    return _sheet(frame.reset_index(drop=True), layout, points, block)


def _sheet(frame: pd.DataFrame, layout: Layout, points: pd.DataFrame, block: pd.Series) -> RunSheet:
    found = recognise(points)
    kind = found.kind if found and layout.kind == "fractional" else layout.kind
    seen = outlook(kind, points, block.astype(str))
    hazard = warning_for(layout.runs, list(frame))
    return RunSheet(
        frame, kind, layout.why, points, len(layout.runs), block.nunique(), seen, hazard
    )


def _sampled(frame: pd.DataFrame, time: str, times: list[float]) -> pd.DataFrame:
    if not times:
        return frame
    times = sorted(set(times))
    rows = frame.loc[frame.index.repeat(len(times))].reset_index(drop=True)
    return rows.assign(**{time: times * len(frame)})


def _marked(frame: pd.DataFrame, kind: Kind, points: pd.DataFrame) -> pd.DataFrame:
    """The sheet says what it is, unless its points do."""
    found = recognise(points)
    is_plain = found and found.kind != "balanced" and not found.further and kind != "space_filling"
    return frame if is_plain and DESIGN_KIND not in frame else frame.assign(**{DESIGN_KIND: kind})
