"""Finds other results among the inputs. They would flatter every score, and nobody can set them."""

import re

import pandas as pd

from redoxlab.schema.headers import Header
from redoxlab.schema.inference.evidence import dependence
from redoxlab.schema.inference.survey import Survey, Verdict, Verdicts, in_doubt

_RESULTS = (
    *("removal", "uptake", "yield", "efficiency", "rate_constant", "energy", "cost"),
    *("power_density", "resistance"),
)
_RESULT_WORDS = (
    *("removal", "efficiency", "yield", "of_electrons", "final", "remaining", "produced"),
    *("consumption", "hindrance", "open_circuit"),
)
SET_ON_PURPOSE = ("initial", "dose", "supplied", "preparation")
ALWAYS_SET = (
    *("duration", "current", "current_density", "cell_voltage", "load", "area", "spacing"),
    *("speed", "count"),
)
SET_OR_MEASURED = ("potential", "volume", "dose", "pH", "temperature", "flow", "pressure")
OFTEN_RESULTS = ("waste", "reading", "capacity", "pollution", "changed")
_ELECTRICAL = ("cell_voltage", "current", "current_density")
_SAMPLED = ("concentration", "turbidity", "pH")
_RELATED, _TRACKS = 0.3, 0.8  # as rank correlations with a target
_FEWEST_ROWS, _MOST_CROSSED_LEVELS = 8, 6


def is_a_known_setting(header: Header) -> bool:
    is_plain = not (header.unknown or header.says(*OFTEN_RESULTS))
    return header.says(*SET_ON_PURPOSE) or (
        is_plain and header.quantity in (*ALWAYS_SET, *SET_OR_MEASURED)
    )


def named_as_results(survey: Survey) -> Verdicts:
    """Returns results by their header, unless their levels were crossed with the settings."""
    verdicts, named = {}, []
    for name in survey.values:
        header = survey.headers[name]
        if name not in survey.labels:
            named += [name] * (reads_like_a_result(header) or _sums_up_a_cycle(survey, header))
        elif header.says("final") and not header.says("treatment", "material", "reagent", "water"):
            verdicts[name] = in_doubt(name, "result", "its header reads like a result")
    settings = survey.without([*named, *verdicts])
    for name in named:
        header, why = survey.headers[name], "its header names a result"
        found = dependence(survey.values[name], settings.values)
        tie = _tie_to_a_target(survey, name)
        may_be_set = not header.says("removal", "fit", "error")
        if may_be_set and _is_crossed(survey.values[name], settings):
            continue
        is_plain = header.says(*_RESULT_WORDS) and not (header.unknown or name in survey.levelled)
        if header.says("fit", "error"):
            verdicts[name] = Verdict("result", "it holds a fit to the results, or their error")
        elif is_plain or found.is_likely or tie > _TRACKS:
            verdicts[name] = Verdict("result", why)
        elif found.causes or tie > _RELATED or header.says(*_RESULT_WORDS):
            verdicts[name] = in_doubt(name, "result", why)
        else:  # a price, say, which gives nothing away
            verdicts[name] = in_doubt(name, "observed", "its header reads like a result")
    return verdicts


def reads_like_a_result(header: Header) -> bool:
    if header.says("error"):
        return True
    if header.says(*SET_ON_PURPOSE, "property") or header.quantity in ("duration", "area"):
        return False
    if re.search(r"[1-9]\d* ?(min|h)\b", header.name) and header.quantity in _SAMPLED:
        return True
    if header.says("fit"):
        return not is_a_known_setting(header)
    if header.quantity in ("volume", "flow", "length", "spacing"):
        return header.says("produced") or (header.says("waste") and header.quantity == "volume")
    # The mW/cm² of a lamp and the J/cm² of a pulse are set, so the unit alone does not do.
    is_named = header.says("energy", "power", "power_density", "cost") or not header.unknown
    return (header.quantity in _RESULTS and is_named) or header.says(*_RESULT_WORDS)


def _sums_up_a_cycle(survey: Survey, header: Header) -> bool:
    """Tells a fuel cell's peak or mean output from the peak that a pulsed supply was set to."""
    is_a_summary = header.is_about("peak") or header.is_about("mean")
    if not is_a_summary or header.quantity not in _ELECTRICAL or header.name in survey.levelled:
        return False
    return survey.is_of_a_fuel_cell or any(h.says("of_electrons") for h in survey.headers.values())


def _is_crossed(column: pd.Series, settings: Survey) -> bool:
    """Tells whether a column has a few levels, each tried often, whatever the other settings."""
    experiments = settings.once_for_each_experiment(column)
    counts = experiments.value_counts()
    is_uneven = counts.median() < 2 or counts.max() > 0.7 * counts.sum()
    if len(counts) > _MOST_CROSSED_LEVELS or is_uneven:
        return False
    return not dependence(experiments, settings.values, by_value=False).is_likely


def _tie_to_a_target(survey: Survey, name: str) -> float:
    pairs = (pd.concat([survey.values[name], y], axis=1) for _, y in survey.targets.items())
    ties = [both.corr("spearman", _FEWEST_ROWS).abs().fillna(0).iloc[0, 1] for both in pairs]
    return float(max(ties))
