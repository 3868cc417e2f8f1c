"""Writes a design as the table that the lab fills in."""

from dataclasses import dataclass, replace

import pandas as pd

from redoxlab.designs.kinds import MIXTURES, TITLES, TWO_LEVELS, Kind
from redoxlab.designs.planning.additions import around_the_cube, best_further
from redoxlab.designs.planning.new_design import Layout, in_random_order, new_design
from redoxlab.designs.planning.outlook import DesignCapability, outlook
from redoxlab.designs.recognition.recognise import as_stated, recognise
from redoxlab.errors import StudyError
from redoxlab.optimize.sheets import to_fill_in
from redoxlab.optimize.space.factors import DeclaredFactors, of_the_table, with_their_sum
from redoxlab.optimize.space.plan import Plan, make_plan
from redoxlab.schema.chloride import warning_for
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
    """Holds a design's sheet, and what the design can show."""

    frame: pd.DataFrame
    kind: Kind
    why: str  # the kind was chosen, if the study named none
    points: pd.DataFrame  # the factors of every run, old or new
    new_runs: int
    blocks: int
    outlook: DesignCapability
    hazard: str


def first_sheet(study: Study) -> RunSheet:
    asked, named = study.design, study.columns
    declared = with_their_sum(study.optimization) if asked.kind in MIXTURES else study.optimization
    factors = DeclaredFactors(declared, study.targets)
    layout = new_design(factors, asked, study.seed)
    points, block = (
        layout.runs[factors.names],
        pd.Series(layout.block + 1, name=named.block or _BLOCK),
    )
    run = pd.Series(range(1, len(block) + 1), name=named.run or _RUN)
    frame = pd.concat([run, *[block] * (asked.blocks > 1), layout.runs], axis=1)
    time = named.time or _TIME
    results = [
        n
        for name, target in study.targets.items()
        for n in target.product or target.quotient or [name]
    ]
    results = [
        n for n in dict.fromkeys(results) if n in study.targets or not match_column(n, frame)
    ]
    headers = [*frame, *[time] * bool(asked.times), *results]
    for position, header in enumerate(headers):
        if match_column(header, headers[:position]):
            raise StudyError(
                f"The run sheet would have '{header}' twice. Give each factor a name that no "
                "result has, and that is not the run, the block or the sampling time."
            )
    frame = _sampled(frame, time, asked.times).assign(**dict.fromkeys(results, ""))
    return _sheet(frame, layout, points, block)


def longer_sheet(raw: RawTable, table: CleanTable, study: Study) -> RunSheet:
    """Returns the table as it was typed, and below it the new runs, in a block of their own."""
    plan = make_plan(table, table.schema, study, None)
    made = _runs_made(plan)
    name = table.schema.first("block") or _BLOCK
    old, label = raw.frame.copy(), next(new_run_labels(table, name)) if name in raw.frame else 2
    old[name] = fill_down(old[name]) if name in old else 1
    layout = in_random_order(_added(plan, study, made, old.loc[made.index, name]), study.seed)
    new = to_fill_in(plan, layout.runs.reindex(columns=list(table.inputs), fill_value=""))
    if table.runs.curves:
        axis = table.inputs[table.runs.axis]
        usual = axis.value_counts().loc[lambda counts: 2 * counts >= counts.max()].index
        new = _sampled(new, str(axis.name), study.design.times or list(usual))
    frame = pd.concat([old, new.assign(**{name: label})], ignore_index=True).fillna("")
    points = pd.concat([made, layout.runs[list(made)]], ignore_index=True)
    block = pd.Series([*old.loc[made.index, name], *[label] * len(layout.runs)], name=name)
    sheet = _sheet(frame, layout, points, block)
    if not raw.units:
        return sheet
    units = pd.DataFrame([raw.units], columns=sheet.frame.columns).fillna("")
    return replace(sheet, frame=pd.concat([units, sheet.frame], ignore_index=True))


def _runs_made(plan: Plan) -> pd.DataFrame:
    """Returns the settings of each run that was made, without the slips."""
    table = plan.table
    unset = [*table.schema.named("property", "observed"), *[table.runs.axis] * table.runs.curves]
    unset += table.design.covariates if table.design else []
    rows = table.inputs.loc[plan.sound_rows].drop(columns=unset, errors="ignore").dropna()
    return rows[~table.runs.number[rows.index].duplicated()] if table.runs.curves else rows


def _added(plan: Plan, study: Study, made: pd.DataFrame, block: pd.Series) -> Layout:
    asked, design, choices = study.design, plan.table.design, plan.choices
    if asked.add == "optimal":
        factors = of_the_table(made, plan, {})
        return best_further(factors, made, block.astype(str), asked, study.seed)
    if design is None or design.kind not in TWO_LEVELS:
        what = TITLES[design.kind] if design else "no design that redoxlab knows"
        raise StudyError(
            f"design.add: {asked.add} needs a two-level design, and the table is {what}. "
            "Use add: optimal."
        )
    cube = of_the_table(made, plan, design.coding)
    return around_the_cube(cube, design, made, cube.room_within(choices.bounds), asked)


def _sheet(frame: pd.DataFrame, layout: Layout, points: pd.DataFrame, block: pd.Series) -> RunSheet:
    """Builds the run sheet, with a column for the kind of design unless its points show that."""
    design, kind = recognise(points), layout.kind
    is_searched = kind in ("optimal", "space_filling")
    if (
        not design
        or design.further
        or is_searched
        or DESIGN_KIND in frame
        or (kind in MIXTURES and design.kind != kind)
    ):
        design, frame = as_stated(kind, points), frame.assign(**{DESIGN_KIND: kind})
    elif kind == "fractional":
        kind = design.kind
    seen, hazard = outlook(design, points, block.astype(str)), warning_for(layout.runs, list(frame))
    return RunSheet(
        frame, kind, layout.why, points, len(layout.runs), block.nunique(), seen, hazard
    )


def _sampled(frame: pd.DataFrame, time: str, times: list[float]) -> pd.DataFrame:
    if not times:
        return frame
    times = sorted(set(times))
    rows = frame.loc[frame.index.repeat(len(times))].reset_index(drop=True)
    return rows.assign(**{time: times * len(frame)})
