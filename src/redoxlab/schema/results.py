"""Other results among the inputs. They would flatter every score, and nobody can set them."""

from collections.abc import Collection

import pandas as pd

from redoxlab.findings import quoted
from redoxlab.schema.evidence import (
    Dependence,
    are_round,
    dependence,
    is_a_linear_sum,
    is_at_levels,
    moves_within_runs,
)
from redoxlab.schema.headers import Header
from redoxlab.schema.runs import Runs
from redoxlab.schema.survey import Survey, Verdict, ask

_RESULTS = (
    *("removal", "uptake", "yield", "efficiency", "rate_constant", "energy", "cost"),
    *("power_density", "resistance"),
)
_RESULT_WORDS = (
    *("removal", "efficiency", "yield", "of_electrons", "final", "remaining", "produced"),
    *("consumption", "hindrance", "open_circuit"),
)
_SETTINGS = (
    *("duration", "current", "current_density", "cell_voltage", "potential", "load", "area"),
    *("volume", "dose", "pH", "temperature", "spacing", "flow", "speed", "pressure", "count"),
)
_OFTEN_RESULTS = ("waste", "reading", "capacity", "pollution", "changed")
_RELATED, _TRACKS = 0.3, 0.8  # as rank correlations with a target
_FEWEST_ROWS = 8
_LEAST_TIED = 0.3  # the squared rank correlations with all else, below which nothing can follow


def is_a_known_setting(header: Header) -> bool:
    if header.says("initial", "preparation"):
        return True
    is_plain = header.says("reagent") or not (header.unknown or header.says(*_OFTEN_RESULTS))
    return header.quantity in _SETTINGS and is_plain


def named_as_results(survey: Survey) -> dict[str, Verdict]:
    """By the header, unless the values are round levels that were crossed with the rest."""
    verdicts, named = {}, []
    for name in survey.values:
        header = survey.headers[name]
        if header.says("fit", "error") and not header.says("initial", "dose", "ph", "treatment"):
            if header.says("error") or not is_a_known_setting(header):
                verdicts[name] = Verdict("result", "it holds a fit to the results, or their error")
        elif name in survey.labels:
            if header.says("final") and not header.says("treatment", "material", "reagent"):
                verdicts[name] = _doubted(name, "its header reads like a result")
        elif _reads_like_a_result(header):
            named.append(name)
    settings = survey.values.drop(columns=[*named, *verdicts])
    for name in named:
        column, why = survey.values[name], "its header names a result"
        found, tie = dependence(column, settings), _tie_to_a_target(survey, name)
        if found.is_likely:
            verdicts[name] = Verdict("result", why)
        elif is_at_levels(column) and are_round(column):
            continue
        elif found.causes or tie > _RELATED or survey.headers[name].says(*_RESULT_WORDS):
            verdicts[name] = Verdict("result", why) if tie > _TRACKS else _doubted(name, why)
        else:  # a price, say, which gives nothing away
            verdicts[name] = _observed(name, "its header reads like a result")
    return verdicts


def results_by_values(
    survey: Survey, sure: Collection[str | None], order: list[str]
) -> dict[str, Verdict]:
    """Columns that take no levels and follow from the settings, with scatter.

    Settings may be correlated too. What marks a result is that it follows from several which
    are unrelated to each other. `sure` are no results, and `order` has every column of the table.
    """
    suspects = [
        name
        for name, column in survey.numbers.items()
        if not (name in sure or is_a_known_setting(survey.headers[name]) or is_at_levels(column))
    ]
    if not suspects:
        return {}
    ties = (survey.numbers.rank().corr() ** 2)[suspects].sum() - 1
    settings = [name for name in survey.values if name not in suspects]
    has_levels = any(
        name in survey.labels or is_at_levels(survey.values[name]) for name in settings
    )
    verdicts: dict[str, Verdict] = {}
    # A result is tied to more of the others than a setting is, so the settings are met first.
    for name in ties.sort_values(kind="stable").index:
        column, header = survey.values[name], survey.headers[name]
        beside = _stands_among_results(name, order, survey, [*verdicts])
        found = Dependence([], 0.0, 1.0, True)
        if ties[name] >= _LEAST_TIED or (has_levels and len(suspects) <= len(survey.values) ** 0.5):
            found = dependence(column, survey.values[settings])
        is_read_off = header.says(*_OFTEN_RESULTS) and not header.says("initial")
        has_a_twin = any(
            survey.headers[c].quantity == header.quantity == "pH" for c in found.causes
        )
        is_a_curve = [survey.may_be_the_time(cause) for cause in found.causes] == [True]
        is_a_joint_effect = len(found.causes) > 1 and found.causes_are_independent
        is_a_result = (
            (found.is_clear and (is_a_joint_effect or is_read_off or has_a_twin or is_a_curve))
            or (found.is_likely and beside and found.causes_are_independent and has_levels)
            or (is_read_off and beside and not header.says("pollution"))
        )
        if is_a_result and not is_a_linear_sum(column, survey.values[settings]):
            why = f"it takes no levels, and follows from {quoted(found.causes)} with scatter"
            why = why if found.is_likely else "it takes no levels, and stands among the results"
            is_plain = found.is_clear and is_read_off and beside
            verdicts[name] = Verdict("result", why) if is_plain else _doubted(name, why)
            if header.says("property"):
                verdicts[name] = _observed(name, why)
        else:
            settings.append(name)
    return verdicts


def logged_along_runs(
    survey: Survey, runs: Runs, sure: Collection[str | None]
) -> dict[str, Verdict]:
    """A setting stays put within a run."""
    verdicts = {}
    for name, column in survey.numbers.items() if runs.curves else []:
        header = survey.headers[name]
        if name in sure or name == runs.axis or not moves_within_runs(column, runs.number):
            continue
        why = "it changes from sample to sample within the runs"
        if header.quantity in ("charge", "duration", "temperature", "pressure", "flow"):
            verdicts[name] = _observed(name, why)
        elif header.quantity not in ("current", "current_density"):
            verdicts[name] = _doubted(name, why)
    return verdicts


def _reads_like_a_result(header: Header) -> bool:
    if header.says("initial", "dose", "preparation", "property"):
        return False
    if header.quantity in ("duration", "volume", "flow", "area"):
        return False
    return header.quantity in _RESULTS or header.says(*_RESULT_WORDS)


def _tie_to_a_target(survey: Survey, name: str) -> float:
    pairs = (pd.concat([survey.values[name], y], axis=1) for _, y in survey.targets.items())
    ties = [both.corr("spearman", _FEWEST_ROWS).abs().fillna(0).iloc[0, 1] for both in pairs]
    return float(max(ties))


def _stands_among_results(name: str, order: list[str], survey: Survey, found: list[str]) -> bool:
    """With a result on its left, and every number that keeps to levels further left still."""
    results = [
        position
        for position, other in enumerate(order)
        if other in survey.targets or other in found or _reads_like_a_result(survey.headers[other])
    ]
    levelled = [order.index(n) for n, own in survey.numbers.items() if is_at_levels(own)]
    return bool(levelled) and any(max(levelled) < at < order.index(name) for at in results)


def _doubted(name: str, why: str) -> Verdict:
    otherwise = f"It is taken for a result and left out, since {why}."
    question = ask(name, f"Do you set '{name}' yourself?", otherwise, "optimization.free")
    return Verdict("result", why, question=question)


def _observed(name: str, why: str) -> Verdict:
    otherwise = f"The model uses it, but it is not searched, since {why}."
    question = ask(name, f"Do you set '{name}' yourself?", otherwise, "optimization.free")
    return Verdict("observed", why, question=question)
