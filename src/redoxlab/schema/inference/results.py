"""Other results among the inputs. They would flatter every score, and nobody can set them."""

from collections.abc import Collection

import pandas as pd

from redoxlab.findings import quoted
from redoxlab.schema.headers import Header
from redoxlab.schema.inference.evidence import (
    UNRELATED,
    Dependence,
    changes_daily,
    dependence,
    is_a_linear_sum,
    is_reused,
    moves_within_runs,
)
from redoxlab.schema.inference.survey import Survey, Verdict, ask
from redoxlab.schema.runs import Runs
from redoxlab.schema.wide_headers import time_in

_RESULTS = (
    *("removal", "uptake", "yield", "efficiency", "rate_constant", "energy", "cost"),
    *("power_density", "resistance"),
)
_RESULT_WORDS = (
    *("removal", "efficiency", "yield", "of_electrons", "final", "remaining", "produced"),
    *("consumption", "hindrance", "open_circuit"),
)
_SET_ON_PURPOSE = ("initial", "dose", "supplied", "preparation")
_ALWAYS_SET = (
    *("duration", "current", "current_density", "cell_voltage", "load", "area", "spacing"),
    *("speed", "count"),
)
_SET_OR_MEASURED = ("potential", "volume", "dose", "pH", "temperature", "flow", "pressure")
_OFTEN_RESULTS = ("waste", "reading", "capacity", "pollution", "changed")
_SAMPLED = ("concentration", "turbidity", "pH")
_RELATED, _TRACKS = 0.3, 0.8  # as rank correlations with a target
_FEWEST_ROWS, _MOST_CROSSED_LEVELS = 8, 6
_LEAST_TIED = 0.3  # as a sum of squared rank correlations, below which nothing can follow
_MOST_TESTED = 40


def is_a_known_setting(header: Header) -> bool:
    is_plain = not (header.unknown or header.says(*_OFTEN_RESULTS))
    return header.says(*_SET_ON_PURPOSE) or (
        is_plain and header.quantity in (*_ALWAYS_SET, *_SET_OR_MEASURED)
    )


def named_as_results(survey: Survey) -> dict[str, Verdict]:
    """By the header, unless the values are levels that were crossed with the other settings."""
    verdicts, named = {}, []
    for name in survey.values:
        header = survey.headers[name]
        if name not in survey.labels:
            named += [name] * _reads_like_a_result(header)
        elif header.says("final") and not header.says("treatment", "material", "reagent", "water"):
            verdicts[name] = _doubted(name, "its header reads like a result")
    settings = survey.without([*named, *verdicts])
    for name in named:
        header, why = survey.headers[name], "its header names a result"
        found = dependence(survey.values[name], settings.values)
        tie = _tie_to_a_target(survey, name)
        if not header.says("removal") and _is_crossed(survey.values[name], settings):
            continue
        if header.says("fit", "error"):
            verdicts[name] = Verdict("result", "it holds a fit to the results, or their error")
        elif found.is_likely or tie > _TRACKS:
            verdicts[name] = Verdict("result", why)
        elif found.causes or tie > _RELATED or header.says(*_RESULT_WORDS):
            verdicts[name] = _doubted(name, why)
        else:  # a price, say, which gives nothing away
            verdicts[name] = _observed(name, "its header reads like a result")
    return verdicts


def results_by_values(
    survey: Survey, sure: Collection[str | None], order: list[str]
) -> dict[str, Verdict]:
    """Columns that are measured afresh in each experiment, and follow from the settings.

    `sure` are no results, and `order` has every column of the table.
    """
    suspects = [
        name
        for name, column in survey.numbers.items()
        if name not in {*sure, *survey.levelled}
        and _may_be_measured(survey.headers[name])
        and not is_reused(survey.once_for_each_experiment(column))
    ]
    if not suspects:
        return {}
    squares = survey.numbers.rank().corr() ** 2
    ties = (squares - 1 / len(survey.values)).clip(lower=0)[suspects].sum() - 1
    tested = set(ties.nlargest(_MOST_TESTED).index)
    settings = [name for name in survey.values if name not in suspects]
    are_few = len(suspects) ** 2 <= len(survey.values) or len(suspects) <= len(survey.levelled)
    named = [n for n in order if n in survey.targets or _reads_like_a_result(survey.headers[n])]
    last_level = max(map(order.index, survey.levelled), default=len(order))
    verdicts: dict[str, Verdict] = {}
    # A result is tied to more of the others than a setting is, so the settings are met first.
    for name in sorted(
        suspects, key=lambda n: (not is_a_known_setting(survey.headers[n]), ties[n])
    ):
        column, place = survey.values[name], order.index(name)
        is_among_results = any(last_level < order.index(n) < place for n in [*named, *verdicts])
        found = UNRELATED
        if name in tested and (are_few or is_among_results or ties[name] >= _LEAST_TIED):
            found = dependence(column, survey.values[settings])
        verdict = _judge(survey, name, found, is_among_results)
        if verdict and not is_a_linear_sum(column, survey.values[settings]):
            verdicts[name] = verdict
        else:
            settings.append(name)
    return verdicts


def logged_along_runs(
    survey: Survey, runs: Runs, sure: Collection[str | None]
) -> dict[str, Verdict]:
    """A setting stays put within a run."""
    verdicts = {}
    for name, column in survey.numbers.items() if runs.curves or runs.day else []:
        header = survey.headers[name]
        moves = (changes_daily if runs.day else moves_within_runs)(column, runs.number)
        if name in sure or name == runs.axis or not moves:
            continue
        why = "it changes from sample to sample within the runs"
        if runs.day and header.says(*_SET_ON_PURPOSE):
            continue  # the feed is made up afresh, and then measured
        if runs.day and header.quantity == "temperature":
            verdicts[name] = Verdict("observed", "it changes from day to day, as a room's does")
        elif header.quantity in ("charge", "duration", "temperature", "pressure", "flow"):
            verdicts[name] = _observed(name, why)
        elif header.quantity not in ("current", "current_density"):
            verdicts[name] = _doubted(name, why)
    return verdicts


def _judge(survey: Survey, name: str, found: Dependence, is_among_results: bool) -> Verdict | None:
    """Settings may be correlated too. A result follows from several that are unrelated, or from
    the time of the treatment, or else it stands among the other results."""
    header = survey.headers[name]
    is_read_off = header.says(*_OFTEN_RESULTS)
    is_joint = len(found.causes) > 1 and found.causes_are_independent
    follows_the_time = found.causes_are_independent and any(
        survey.may_be_the_time(cause) for cause in found.causes
    )
    is_a_later_ph = any(survey.headers[c].quantity == header.quantity == "pH" for c in found.causes)
    is_known = is_a_known_setting(header)
    if is_known:
        follows = found.is_clear and (is_a_later_ph or (is_joint and follows_the_time))
        stands_out = is_among_results and found.is_likely
    else:
        follows = found.is_clear and (is_joint or follows_the_time or is_a_later_ph or is_read_off)
        stands_out = is_among_results and (
            found.is_likely or is_read_off or len(survey.levelled) > 1
        )
    if not (follows or stands_out):
        return None
    why = "it takes no levels, and stands among the results"
    if found.is_likely:
        why = f"it takes no levels, and follows from {quoted(found.causes)} with scatter"
    if header.says("property"):
        return _observed(name, why)
    is_plain = follows and is_read_off and is_among_results
    return Verdict("result", why) if is_plain else _doubted(name, why)


def _may_be_measured(header: Header) -> bool:
    is_always_set = header.quantity in _ALWAYS_SET and is_a_known_setting(header)
    return not (is_always_set or header.says(*_SET_ON_PURPOSE, "pollutant"))


def _reads_like_a_result(header: Header) -> bool:
    if header.says("error"):
        return True
    if header.says(*_SET_ON_PURPOSE, "property") or header.quantity in ("duration", "area"):
        return False
    if (sampled := time_in(header.name)) and sampled.time > 0 and header.quantity in _SAMPLED:
        return True
    if header.says("fit"):
        return not is_a_known_setting(header)
    if header.quantity in ("volume", "flow", "length", "spacing"):
        return header.says("produced") or (header.says("waste") and header.quantity == "volume")
    # The mW/cm² of a lamp and the J/cm² of a pulse are set, so the unit alone does not do.
    is_named = header.says("energy", "power", "power_density", "cost") or not header.unknown
    return (header.quantity in _RESULTS and is_named) or header.says(*_RESULT_WORDS)


def _is_crossed(column: pd.Series, settings: Survey) -> bool:
    """A few levels, each tried in several experiments, whatever the other settings were."""
    experiments = settings.once_for_each_experiment(column)
    counts = experiments.value_counts()
    if (
        len(counts) > _MOST_CROSSED_LEVELS
        or counts.median() < 2
        or counts.max() > 0.7 * counts.sum()
    ):
        return False
    return not dependence(experiments, settings.values, by_value=False).is_likely


def _tie_to_a_target(survey: Survey, name: str) -> float:
    pairs = (pd.concat([survey.values[name], y], axis=1) for _, y in survey.targets.items())
    ties = [both.corr("spearman", _FEWEST_ROWS).abs().fillna(0).iloc[0, 1] for both in pairs]
    return float(max(ties))


def _doubted(name: str, why: str) -> Verdict:
    otherwise = f"It is taken for a result and left out, since {why}."
    question = ask(name, f"Do you set '{name}' yourself?", otherwise, "optimization.free")
    return Verdict("result", why, question=question)


def _observed(name: str, why: str) -> Verdict:
    otherwise = f"The model uses it, but it is not searched, since {why}."
    question = ask(name, f"Do you set '{name}' yourself?", otherwise, "optimization.free")
    return Verdict("observed", why, question=question)
