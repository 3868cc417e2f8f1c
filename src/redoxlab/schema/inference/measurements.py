"""Finds columns whose values show that they were measured, or give no evidence of being set."""

import numpy as np
import pandas as pd

from redoxlab.designs.kinds import FEWEST_RUNS
from redoxlab.designs.recognition.recognise import recognise
from redoxlab.findings import quoted
from redoxlab.schema.groups import numbered
from redoxlab.schema.headers import Header
from redoxlab.schema.inference.electrical import CURRENTS, load_of
from redoxlab.schema.inference.evidence import (
    UNRELATED,
    Association,
    changes_daily,
    dependence,
    is_a_linear_sum,
    is_reused,
    known_values,
    moves_within_runs,
    round_share,
)
from redoxlab.schema.inference.experiments import runs_in, sampled_along
from redoxlab.schema.inference.results import (
    ALWAYS_SET,
    OFTEN_RESULTS,
    SET_ON_PURPOSE,
    SET_OR_MEASURED,
    is_a_known_setting,
)
from redoxlab.schema.inference.survey import Survey, Verdict, Verdicts, in_doubt

_LEAST_TIED = 0.3  # as a sum of squared rank correlations, below which nothing can follow
_MOST_TESTED = 40
_ROUND_BY_CHANCE = 0.4  # of a few readings. With more, the rest may have been imputed
_MOST_REPEATS = 3  # of each set of levels, on average, for those levels to be the study's plan
_SPARE_RUNS = 4  # in which a column could have been varied alone, and was not


def output_of_a_fuel_cell(survey: Survey) -> Verdicts:
    """Returns its voltages and currents that stand at no levels, and along which no curves run."""
    outputs = survey.measuring("cell_voltage", *CURRENTS)
    others = survey.numbers.columns.difference([*survey.levelled, *outputs])
    # Where another setting was drawn afresh for each experiment, a current may have been too.
    is_sampled = any(is_a_known_setting(survey.headers[name]) for name in others)
    if is_sampled or not (survey.is_of_a_fuel_cell and survey.levelled):
        return {}
    sure = {*survey.levelled, sampled_along(survey, runs_in(survey)), load_of(survey)}
    return {
        name: in_doubt(name, "result", "a fuel cell gives it")
        for name in outputs
        if name not in sure and not survey.headers[name].says("supplied")
    }


def measured_afresh(survey: Survey) -> Verdicts:
    """Returns the columns that have a fresh value in each experiment, and were not chosen so.

    Beside set levels that tell the experiments apart, such a column is a measurement. Where the
    numbers are mostly fresh, as in a sampled study, it must follow from the others to be one.
    """
    sure = {*survey.levelled, *survey.declared.roles, load_of(survey)}
    fresh = [
        name
        for name, column in survey.numbers.items()
        if name not in sure and not is_reused(survey.once_for_each_experiment(column))
    ]
    suspects = [name for name in fresh if _may_be_measured(survey, survey.headers[name])]
    if not suspects:
        return {}
    squares = survey.numbers.rank().corr() ** 2
    ties = (squares - 1 / len(survey.values)).clip(lower=0)[suspects].sum() - 1
    are_few = len(suspects) ** 2 <= len(survey.values) or len(suspects) <= len(survey.levelled)
    tested = [n for n in ties.nlargest(_MOST_TESTED).index if are_few or ties[n] >= _LEAST_TIED]
    settings, verdicts = [name for name in survey.values if name not in suspects], Verdicts()
    # A result is tied to more of the others than a setting is, so the settings are met first.
    for name in sorted(
        suspects, key=lambda n: (not is_a_known_setting(survey.headers[n]), ties[n])
    ):
        column, others = survey.values[name], survey.values[settings]
        found = dependence(column, others) if name in tested else UNRELATED
        verdict = _beside_a_plan(survey, name, found, fresh) or _verdict_if_following(
            survey, name, found
        )
        if verdict and not is_a_linear_sum(column, others):
            verdicts[name] = verdict
        else:
            settings.append(name)
    return verdicts


def _may_be_measured(survey: Survey, header: Header) -> bool:
    # A power supply holds the current or the voltage, and shows the other.
    held = {survey.headers[name].quantity for name in survey.levelled}
    is_driven = header.quantity == "cell_voltage" and not held.isdisjoint(CURRENTS)
    is_driven |= header.quantity in CURRENTS and "cell_voltage" in held
    is_always_set = header.quantity in ALWAYS_SET and is_a_known_setting(header) and not is_driven
    return not (is_always_set or header.says(*SET_ON_PURPOSE, "pollutant"))


def _beside_a_plan(
    survey: Survey, name: str, found: Association, fresh: list[str]
) -> Verdict | None:
    """Returns the verdict on a fresh column, if the columns at set levels are the study's plan."""
    if set(survey.at_levels).isdisjoint(survey.levelled):
        return None
    header, levels = survey.headers[name], survey.values[survey.at_levels]
    levels = levels.loc[:, levels.notna().mean() > 0.5]
    values = survey.once_for_each_experiment(survey.values[name])
    if levels.select_dtypes("number").empty or round_share(values) > _ROUND_BY_CHANCE:
        return None
    repeats, are_few = survey.experiment[values.index].value_counts(), len(fresh) <= levels.shape[1]
    # Where the time is a factor, the other levels alone may look like no design.
    with_times = survey.values.loc[values.index, [*survey.labels, *survey.levelled]]
    plans = [levels.loc[values.index], with_times]
    is_a_design = any(_is_a_design(plan, numbered(plan).value_counts()) for plan in plans)
    is_a_design &= are_few or len(repeats) > FEWEST_RUNS
    if is_a_known_setting(header):
        is_sampled = not all(_may_be_measured(survey, survey.headers[other]) for other in fresh)
        is_adjusted = header.quantity == "dose" or (_is_bunched(values) and not found.is_likely)
        if is_sampled or is_adjusted or not is_a_design:
            return None
    elif not (is_a_design or (are_few and repeats.mean() <= _MOST_REPEATS)):
        return None
    why = f"it has a fresh value in each experiment, while {quoted(levels)} stand at set levels"
    is_a_condition = header.quantity in SET_OR_MEASURED or not is_a_design
    return in_doubt(name, "observed" if is_a_condition and not found.is_likely else "result", why)


def _is_a_design(levels: pd.DataFrame, repeats: pd.Series) -> bool:
    """Tells whether the levels were laid out on purpose: evenly, and crossed or one at a time."""
    distinct = levels.drop_duplicates()
    if len(distinct) < 3 or repeats.median() > 2 * _MOST_REPEATS:
        return False
    if (repeats == repeats.mode().min()).mean() < 0.6:
        return False
    changed = (distinct != distinct.shift()).sum(axis=1).iloc[1:]
    is_a_grid = len(distinct) == np.prod(distinct.nunique().to_numpy(float))
    is_even = repeats.max() <= 2 * repeats.min() or (repeats > repeats.min()).sum() == 1
    return (
        (is_a_grid and is_even) or (changed == 1).mean() >= 0.7 or recognise(distinct) is not None
    )


def _is_bunched(values: pd.Series) -> bool:
    """Tells whether they lie close around a few levels, as a pH does that was adjusted by hand."""
    gaps = np.diff(np.sort(values.to_numpy()))
    wide = gaps > 0.1 * gaps.sum()
    return bool(gaps[~wide].sum() < 0.2 * gaps.sum() and 2 * (wide.sum() + 1) <= len(values))


def _verdict_if_following(survey: Survey, name: str, found: Association) -> Verdict | None:
    """Returns a verdict on a column that follows from others as a result does, or else None.

    Settings may be correlated too. A result follows from several unrelated ones, or the time.
    """
    header = survey.headers[name]
    is_joint = len(found.causes) > 1 and found.causes_are_independent
    follows_the_time = found.causes_are_independent and any(
        map(survey.may_be_the_time, found.causes)
    )
    is_a_later_ph = any(survey.headers[c].quantity == header.quantity == "pH" for c in found.causes)
    if is_a_known_setting(header):
        follows = is_joint and follows_the_time
    else:
        follows = is_joint or follows_the_time or header.says(*OFTEN_RESULTS)
    if not (found.is_clear and (follows or is_a_later_ph)):
        return None
    why = f"it takes no levels, and follows from {quoted(found.causes)} with scatter"
    return in_doubt(name, "observed" if header.says("property") else "result", why)


def logged_along_runs(survey: Survey) -> Verdicts:
    """Returns the columns that change within the runs, where a setting stays put."""
    runs, verdicts = runs_in(survey), Verdicts()
    sure = {*survey.declared.roles, runs.axis, load_of(survey)}
    for name, column in survey.numbers.items() if runs.curves or runs.day else []:
        header = survey.headers[name]
        if name in sure or not (changes_daily if runs.day else moves_within_runs)(
            column, runs.number
        ):
            continue
        why = "it changes from sample to sample within the runs"
        if runs.day and header.says(*SET_ON_PURPOSE):
            continue  # the feed is made up afresh, and then measured
        if runs.day and header.quantity == "temperature":
            verdicts[name] = Verdict("observed", "it changes from day to day, as a room's does")
        elif header.quantity in ("charge", "duration", "temperature", "pressure", "flow"):
            verdicts[name] = in_doubt(name, "observed", why)
        elif header.quantity not in CURRENTS:
            verdicts[name] = in_doubt(name, "result", why)
    return verdicts


def never_crossed(survey: Survey) -> Verdicts:
    """Returns the columns at levels that nothing names, and that were never varied on their own."""
    known = [name for name in survey.levelled if is_a_known_setting(survey.headers[name])]
    verdicts = {}
    for name in survey.at_levels if known and not survey.day else []:
        values, why = known_values(survey.values[name]), None
        if (
            name in {*survey.declared.roles, *known}
            or values.nunique() < 3
            or _is_a_choice(survey, name)
        ):
            continue
        settings, runs = (
            survey.values.loc[values.index, known],
            runs_in(survey).number[values.index],
        )
        for other, levels in settings.items():
            pairs = numbered(values, levels).nunique()
            is_in_step = pairs == levels.nunique() == values.nunique()
            if is_in_step and runs.nunique() - pairs >= _SPARE_RUNS:
                why = f"it only ever changes with '{other}'"
        if why := why or _outside_the_plan(values, settings):
            verdicts[name] = in_doubt(name, "result", why)
    return verdicts


def _is_a_choice(survey: Survey, name: str) -> bool:
    """Tells whether its header or its labels name something that a lab picks."""
    header = survey.headers[name]
    if name in survey.labels and survey.labels_say(
        name, "material", "reagent", "pollution", "water"
    ):
        return True
    return bool(header.concepts - set(OFTEN_RESULTS))


def _outside_the_plan(values: pd.Series, settings: pd.DataFrame) -> str | None:
    """Returns a reason if the settings fill a grid, over which a further factor would be even."""
    cells = numbered(settings)
    is_a_grid = settings.shape[1] > 1 and cells.nunique() == settings.nunique().prod() > FEWEST_RUNS
    is_never_varied = numbered(cells, values).nunique() == cells.nunique()
    if is_a_grid and is_never_varied and values[~cells.duplicated()].value_counts().nunique() > 1:
        return f"it was never varied while {quoted(settings)} were held"
    return None
