"""Finds what the lab is given and does not choose: the context of each case, and its rig."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from redoxlab.errors import StudyError
from redoxlab.findings import Finding, about_columns, quoted, setting_line
from redoxlab.optimize.space.choices import Choices
from redoxlab.optimize.space.parameters import Setting
from redoxlab.schema.columns import BLANK
from redoxlab.schema.groups import typical_values
from redoxlab.schema.runs import Runs

MOST_CONTEXTS = 100


@dataclass(frozen=True)
class Context:
    """Holds one case that gets advice of its own, such as one pollutant."""

    values: dict[str, Setting]  # what tells this case from the others
    held: dict[str, Setting]
    pollutant_rows: pd.Index  # the measured rows with the labels of its context
    measured_rows: pd.Index  # those with all of its context
    peers: pd.Index  # those on its rig too, as far as there are any


def find_contexts(
    measured: pd.DataFrame,
    runs: Runs,
    choices: Choices,
    unmodelled: list[str],
    observed: list[str],
    exploring: bool,
) -> tuple[list[Context], list[Finding]]:
    """Returns a `Context` for each case, with defaults for inputs that the study does not name."""
    experiments, schema = _experiments(measured, runs), choices.schema

    def unnamed(names: list[str]) -> list[str]:
        return [n for n in names if n not in {*choices.fixed, *choices.context}]

    pollutants = [name for name in schema.named("context") if not schema[name].numeric]
    assumed = unnamed(pollutants)
    amounts = unnamed([name for name in schema.named("context") if schema[name].numeric])
    if not choices.context and _has_levels(experiments, assumed, amounts):
        assumed, amounts = assumed + amounts, []
    rig = [name for name in unnamed(schema.named("rig")) if name not in unmodelled]
    held = list(dict.fromkeys(amounts + rig + unmodelled))
    combinations, findings = _combinations(experiments, assumed, choices, pollutants, exploring)
    if assumed:
        message = (
            f"The pollutant and its amount are given, not chosen: each measured value of "
            f"{quoted(assumed, 10)} gets its own optimum. optimization.fixed or free changes that."
        )
        line = setting_line("optimization.free", assumed)
        findings.append(about_columns("assumed_context", message, *assumed, setting=line))
    if amounts + rig:
        message = (
            f"The lab is not asked to change {quoted(amounts + rig, 10)}: each case keeps what its "
            "runs used most. Give yours under optimization.fixed; optimization.free searches them."
        )
        line = setting_line("optimization.free", amounts + rig)
        findings.append(about_columns("assumed_held", message, *amounts, *rig, setting=line))

    telling = {
        n: v for n, v in choices.fixed.items() if isinstance(v, str) or n in schema.named("rig")
    }
    contexts = []
    for context in combinations:
        subject = {n: v for n, v in choices.fixed.items() if n in pollutants} | context
        case_rows = _narrowed(experiments, subject)
        usual = _usual(_narrowed(case_rows, telling), experiments, held)
        peers = _narrowed(_narrowed(case_rows, choices.fixed), usual, fewest_runs=2)
        pollutant_rows = _narrowed(
            experiments, {n: v for n, v in subject.items() if isinstance(v, str)}
        )
        contexts.append(
            Context(
                context,
                usual
                | _typical(case_rows, experiments, observed)
                | _today(measured, runs, observed, exploring),
                *(r.index.get_level_values(0) for r in (pollutant_rows, case_rows, peers)),
            )
        )
    return contexts, findings


def matching(rows: pd.DataFrame, given: Mapping[str, Setting]) -> pd.Series:
    return (rows[list(given)] == pd.Series(given, dtype=object)).all(axis=1)


def _experiments(measured: pd.DataFrame, runs: Runs) -> pd.DataFrame:
    """Returns the rows by row and run, at each run's usual conditions: imputed ones drift."""
    number, rows = runs.number[measured.index], measured.copy()
    if runs.curves and (steady := [name for name in measured if name != runs.axis]):
        rows[steady] = typical_values(measured[steady], number).loc[number].set_axis(rows.index)
    return rows.set_index(number, append=True)


def _one_for_each_run(rows: pd.DataFrame) -> pd.DataFrame:
    """Drops the rows that repeat within a run, so a long curve weighs no more than a short one."""
    keys = [rows.index.get_level_values(1), *(column for _, column in rows.items())]
    return rows[~pd.MultiIndex.from_arrays(keys).duplicated()]


def _has_levels(experiments: pd.DataFrame, pollutants: list[str], amounts: list[str]) -> bool:
    """Tells whether concentrations were set at a few levels, not measured afresh in each run."""
    if not amounts:
        return False
    runs = _one_for_each_run(experiments[pollutants + amounts].dropna())
    return 0 < len(runs.drop_duplicates()) <= min(MOST_CONTEXTS, len(runs) / 3)


def _combinations(
    experiments: pd.DataFrame,
    assumed: list[str],
    choices: Choices,
    pollutants: list[str],
    exploring: bool,
) -> tuple[list[dict[str, Setting]], list[Finding]]:
    """Returns the measured contexts. A fixed pollutant or context input selects among them."""
    names = [name for name in choices.context + assumed if name not in choices.fixed]
    if not names:
        return [{}], []
    selecting = {n: v for n, v in choices.fixed.items() if n in choices.context + pollutants}
    known = experiments[(experiments[names].notna() & (experiments[names] != BLANK)).all(axis=1)]
    rows = _narrowed(known, selecting)[names]
    if exploring:  # a new pollutant is tried at the most usual amount
        usual = rows.value_counts().index[:1].to_frame(index=False)
        new = [usual.assign(**{n: label}) for n in names for label in choices.untried.get(n, [])]
        rows = pd.concat([rows, *new], ignore_index=True)
    rows = rows[choices.allow(rows)]
    distinct, findings = rows.drop_duplicates(), []
    if not choices.context and len(distinct) > MOST_CONTEXTS:
        distinct = rows.value_counts().index[:MOST_CONTEXTS].to_frame()
        message = f"Only the {MOST_CONTEXTS} most measured of {quoted(names)} get an optimum."
        findings.append(about_columns("contexts_cut", message, *names))
    if not 0 < len(distinct) <= MOST_CONTEXTS:
        raise StudyError(
            f"optimization.context: {', '.join(names)} was measured in {len(distinct)} "
            f"combinations within the bounds; 1 to {MOST_CONTEXTS} are allowed. "
            "Fix a value instead."
        )
    return distinct.to_dict("records"), findings


def _narrowed(
    rows: pd.DataFrame, given: Mapping[str, Setting], fewest_runs: int = 1
) -> pd.DataFrame:
    """Returns the rows that agree in each value in turn, passing over one that leaves too few."""
    for name, value in given.items():
        agreeing = rows[rows[name] == value]
        rows = agreeing if agreeing.index.get_level_values(1).nunique() >= fewest_runs else rows
    return rows


def _typical(alike: pd.DataFrame, everything: pd.DataFrame, names: list[str]) -> dict[str, Setting]:
    """Returns the middle reading, or the most common label, of each named column."""
    typical = {}
    for name in names:
        values = (alike if alike[name].notna().any() else everything)[name].dropna()
        is_numeric = pd.api.types.is_float_dtype(values)
        typical[name] = values.quantile(0.5, "nearest") if is_numeric else values.mode().iloc[0]
    return typical


def _today(
    measured: pd.DataFrame, runs: Runs, observed: list[str], exploring: bool
) -> dict[str, Setting]:
    """Returns the day of a log that advice is for: the last or, for an experiment, the next."""
    if runs.day not in observed:
        return {}
    days = measured[runs.day].drop_duplicates().sort_values()
    return {str(runs.day): float(days.max() + exploring * days.diff().median())}


def _usual(alike: pd.DataFrame, everything: pd.DataFrame, names: list[str]) -> dict[str, Setting]:
    """Returns one real combination of values: the most used and, of equals, the most central."""
    if not names:
        return {}
    for rows in (alike, everything):
        known = _one_for_each_run(rows[names].dropna())
        if len(known):
            counts = known.value_counts(sort=False)
            common = counts.index[counts == counts.max()].to_frame(index=False)
            if len(common) == 1:
                return common.iloc[0].to_dict()
            spread = known.std(ddof=0).replace(0, 1)
            offset = ((common - known.median()) / spread).abs().sum(axis=1)
            return common.loc[offset.idxmin()].to_dict()
    return _typical(alike, everything, names)
