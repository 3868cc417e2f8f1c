"""Writes the report's first screen: a few questions, answered in plain sentences."""

from dataclasses import dataclass, field, replace
from itertools import groupby, islice

import numpy as np
import pandas as pd

from redoxlab.description.measured import Measured
from redoxlab.errors import rows_text
from redoxlab.explain.explanation import Explanation, ranked_inputs
from redoxlab.findings import FAULTS
from redoxlab.models.fitted import TargetModel
from redoxlab.models.search.comparison import Comparison
from redoxlab.report.results import Results
from redoxlab.report.text.advice import BOTH_ENDS, batch_text, demands_text, hazard_text
from redoxlab.report.text.best_conditions import Advice, CaseAdvice, best_conditions
from redoxlab.report.text.curves import peak_text
from redoxlab.report.text.designs import CONFIRM, NOT_SCORED, TO_CONFIRM, blocks_text, findings_text
from redoxlab.report.text.measured import headlines
from redoxlab.report.text.wording import (
    counted,
    difference_text,
    joined_with_and,
    number_text,
    r2_text,
)
from redoxlab.schema.columns import setting_text

_DRIVERS = 3
_FAULTS_SHOWN, _OF_A_KIND = 4, 2
_SETTINGS_SHOWN = 4
_ONE_WAY = 0.9  # the share of a curve's whole movement that goes in one direction
_CLEARLY_WORSE = 1.2  # times the top of the headline's spread
_MINOR = 0.1  # of the leading input's importance


@dataclass(frozen=True)
class Sentence:
    """Holds one statement of an answer."""

    text: str
    settings: dict[str, str] = field(default_factory=dict)
    warns: bool = False
    figure: tuple[str, int] | None = None  # beside it: a kind, and a position among that kind


@dataclass(frozen=True)
class KeyAnswer:
    """Holds a question of the first screen, and its answer."""

    question: str
    anchor: str  # of the evidence
    statements: list[Sentence]
    advice: list[Advice] = field(default_factory=list)


def answers(results: Results) -> list[KeyAnswer]:
    targets, units = results.model.targets, results.model.table.target_units
    accuracy = [
        _accuracy(model, results.comparisons[name], units[name]) for name, model in targets.items()
    ]
    drivers = [
        _drivers(targets[n], explanation, units[n])
        for n, explanation in results.explanations.items()
    ]
    accuracy = [replace(sentence, figure=("winner", n)) for n, sentence in enumerate(accuracy)]
    known = [n for n, model in enumerate(targets.values()) if not model.verdict]
    for number in known:
        caveat = " These are associations, not causes." * (number == known[-1])
        drivers[number] = Sentence(drivers[number].text + caveat, figure=("driver", number))
    shown = [
        Sentence(
            f"{targets[name].modelled_name}: "
            * bool(targets[name].training.transform.start or len(targets) > 1)
            + findings_text(explanation.design, explanation.quadratic)
        )
        for name, explanation in results.explanations.items()
        if explanation.design
    ]
    return [
        *[KeyAnswer("What does the design show?", "design", shown)] * bool(shown),
        *measured_answers(results.measured),
        KeyAnswer("How well does it predict a new experiment?", "models", accuracy),
        KeyAnswer("What drives the result?", "drivers", drivers),
        _best(results),
        KeyAnswer("What should be run next?", "next", _next(results)),
        KeyAnswer("What was wrong in the data?", "findings", _faults(results)),
    ]


def measured_answers(measured: Measured) -> list[KeyAnswer]:
    sentences = [Sentence(" ".join(headlines(measured)))] if measured.opens_the_report else []
    return [KeyAnswer("What was measured?", "measured", sentences)] * bool(sentences)


def _accuracy(model: TargetModel, comparison: Comparison, unit: str) -> Sentence:
    """Says how well a target's model predicts a new experiment.

    A new experiment is a new run, whichever level the study takes for its headline.
    """
    assessment = model.assessment
    if model.verdict:
        return Sentence(f"{model.verdict} Nothing is recommended for it.", warns=True)
    if model.is_untested:
        return Sentence(f"{model.name}: not known. {NOT_SCORED}", warns=True)
    level = (
        "runs" if "runs" in assessment.results and assessment.level != "days" else assessment.level
    )
    at_level, sentences = assessment.results[level], []
    if assessment.splits_runs and level == "rows":
        sentences.append(f"{model.name}: not known, since {assessment.unscored['runs']}.")
    else:
        what = {"sources": "sources", "days": "later days"}.get(level, "experiments")
        sentences.append(
            f"{model.name}: on {what} that the model had not seen, its typical error (RMSE) was "
            f"{difference_text(at_level.scores.rmse, unit)} (R² {r2_text(at_level.scores.r2)}), "
            f"against {number_text(at_level.baseline.rmse)} for guessing the mean"
            + ("." if at_level.beats_the_mean else ": not clearly better.")
        )
    if at_level.r2_of_the_removal is not None:
        sentences.append(
            "That R² includes knowing the initial amount. For the removal, it is "
            f"{r2_text(at_level.r2_of_the_removal)}."
        )
    if level == "days":
        other = assessment.results.get("runs")
        sentences.append(
            f"For a new reactor, expect {difference_text(other.scores.rmse, unit)}."
            if other
            else "How a new reactor would do is not known."
        )
    if assessment.splits_runs:
        error = difference_text(assessment.headline.scores.rmse, unit)
        sentences.append(
            f"For another point of a run that it knows, the error was {error}, and the intervals "
            "hold for those only."
        )
    if assessment.passes_its_tests and not at_level.beats_the_mean:
        sentences.append("A design has no run to spare, so it is judged by its equation's tests.")
    if not (assessment.has_runs or model.table.design):
        sentences.append("That takes each row for an experiment of its own.")
    test = comparison.contenders[comparison.best.model].scores["test"].rmse
    is_worse = test is not None and test > _CLEARLY_WORSE * assessment.headline.spread.rmse_high
    if is_worse:
        sentences.append(f"On the test rows it was worse: {difference_text(test, unit)}.")
    if level != "sources" and (other := assessment.results.get("sources")):
        sentences.append(
            f"For another paper or laboratory, expect {difference_text(other.scores.rmse, unit)}"
            + ("." if other.beats_the_mean else ", which is not clearly better than the mean.")
        )
    sentences += [
        f"For a new {column}, expect {difference_text(result.scores.rmse, unit)}."
        for column, result in assessment.on_new_labels.items()
    ]
    warns = assessment.splits_runs or is_worse or not at_level.beats_the_mean
    return Sentence(" ".join(sentences), warns=warns)


def _drivers(model: TargetModel, explanation: Explanation, unit: str) -> Sentence:
    if model.verdict:
        return Sentence(f"{model.name}: not known, since no model predicts it.")
    importance, time = explanation.attribution.importance, model.table.runs.time
    # That more is removed in more time is no finding.
    is_along_time = time in importance.index and len(importance) > 1 and model.table.runs.curves
    importance = (importance.drop(time) if is_along_time else importance).head(_DRIVERS)
    importance = importance[importance >= _MINOR * importance.iloc[0]]
    notes = {name: _note(model, explanation, name) for name in importance.index}
    (first, size), *others = importance.items()
    text = (
        f"{'Apart from the time, ' * is_along_time}{model.name} depends most on {first}, which "
        "moves a prediction by "
        f"{difference_text(size, unit)} on average{notes[first]}."
    )
    if others:
        rest = joined_with_and([f"{name} with {number_text(s)}{notes[name]}" for name, s in others])
        text += f" Next {'come' if others[1:] else 'comes'} {rest}."
    return Sentence(text)


def _note(model: TargetModel, explanation: Explanation, name: str) -> str:
    if name in model.table.audit.source_proxies:
        return " (but it mostly stands for its source)"
    if label := model.table.schema[name].label:
        return f" (a property of {label})"
    if name not in model.scales:
        return ""
    effects = explanation.local_effects.get(name)
    steps = np.diff(effects.curve if effects else explanation.curves[name].mean)
    net = steps.sum() / (np.abs(steps).sum() or 1.0)
    return f" ({'higher' if net > 0 else 'lower'} with more)" if abs(net) >= _ONE_WAY else ""


def _best(results: Results) -> KeyAnswer:
    recommendations = results.recommendations
    advice = best_conditions(results.model, recommendations, ranked_inputs(results.explanations))
    advice = [
        replace(goal_advice, cases=[_with_power(c, results) for c in goal_advice.cases])
        for goal_advice in advice
    ]
    is_open = any(optima.objective.is_open for optima in recommendations.optima.values())
    statements = [Sentence(BOTH_ENDS, warns=True)] * is_open
    is_untested = any(target.is_untested for target in results.model.targets.values())
    statements += [Sentence(TO_CONFIRM, warns=True)] * bool(advice and is_untested)
    statements += [Sentence(text) for text in [demands_text(recommendations)] if text]
    if not advice:
        nothing = "No target has a goal, so nothing is optimised."
        statements.append(
            Sentence("Nothing is recommended." if recommendations.objectives else nothing)
        )
    if (cell := results.measured.cell) and cell.is_by_load:
        statements.append(Sentence(peak_text(cell)))
    shifted = [
        blocks_text(target) for target in results.model.targets.values() if recommendations.optima
    ]
    statements += [Sentence(text) for text in shifted if text]
    warnings = [
        finding
        for finding in recommendations.findings
        if finding.kind in ("no_optimum", "unopposed")
    ]
    statements += [Sentence(finding.message, warns=True) for finding in warnings]
    evidence = "trade-off" if recommendations.front else "conditions"
    return KeyAnswer("Which conditions are best?", evidence, statements, advice=advice)


def _with_power(case: CaseAdvice, results: Results) -> CaseAdvice:
    cell = results.measured.cell
    rows = (values.to_frame().T.infer_objects() for values in (case.settings, case.outcomes))
    if cell is None or (product := cell.product(*rows)) is None:
        return case
    power = f"{number_text(product.iloc[0])} {cell.units.power}"
    return replace(case, text=f"{case.text} At that voltage, j·V is {power}.")


def _next(results: Results) -> list[Sentence]:
    batch = results.recommendations.batch
    if batch is None:
        return [Sentence("No experiment is proposed.")]
    text = f"{batch_text(batch)} Run 1:"
    first = batch.settings.iloc[0]
    statement = _with_settings(text, first, batch.context, results)
    designs = results.designs.values()
    is_unconfirmed = any(
        (design.fit.is_whole or design.fit.support.form == "additive" or design.fit.is_saturated)
        and design.confirmation.empty
        for design in designs
    )
    before = [Sentence(CONFIRM)] * bool(is_unconfirmed and results.recommendations.optima)
    return [*before, statement, *_hazards(results, batch.settings, "runs")]


def _hazards(results: Results, settings: pd.DataFrame, noun: str) -> list[Sentence]:
    text = hazard_text(results.recommendations.chloride.notes(settings), noun)
    return [Sentence(text, warns=True)] * bool(text)


def _with_settings(text: str, row: pd.Series, given: list[str], results: Results) -> Sentence:
    """Returns a sentence with a row's settings: those given, then those that matter most."""
    others = [name for name in ranked_inputs(results.explanations) if name not in given]
    settings = {
        results.model.table.with_unit(name): setting_text(row[name])
        for name in given + others[:_SETTINGS_SHOWN]
    }
    if rest := others[_SETTINGS_SHOWN:]:
        settings[f"and {len(rest)} more, below"] = ""
    return Sentence(text, settings)


def _faults(results: Results) -> list[Sentence]:
    faults = [finding for finding in results.findings if finding.severity == "fault"]
    faults.sort(key=lambda finding: FAULTS.index(finding.kind))
    if not faults:
        return [Sentence("The audit found no fault.")]
    by_kind = groupby(faults, key=lambda finding: finding.kind)
    shown = [finding for _, of_a_kind in by_kind for finding in islice(of_a_kind, _OF_A_KIND)][
        :_FAULTS_SHOWN
    ]
    texts = [
        finding.message
        + (
            f" Row{'s' * (len(finding.rows) > 1)} {rows_text(finding.rows, 7)}."
            * bool(finding.rows)
        )
        for finding in shown
    ]
    if more := len(faults) - len(shown):
        texts[-1] += f" The findings list {counted(more, 'more fault')}."
    return [Sentence(text) for text in texts]
