"""Writes the lines that a run prints when it ends."""

import pandas as pd

from redoxlab.description.measured import Measured
from redoxlab.findings import Finding
from redoxlab.models.fitted import FittedModel
from redoxlab.optimize.evidence import usual_case
from redoxlab.optimize.experiments.batch import Batch
from redoxlab.optimize.recommend import Recommendations
from redoxlab.optimize.space.search_space import Part
from redoxlab.report.text.advice import (
    PART_NOTES,
    batch_text,
    demands_text,
    front_text,
    hazard_text,
    outcome_text,
)
from redoxlab.report.text.best_conditions import case_name
from redoxlab.report.text.designs import NOT_SCORED, blocks_text, design_text, verdict_text
from redoxlab.report.text.findings import finding_lines, findings_table, question_lines
from redoxlab.report.text.measured import headlines
from redoxlab.report.text.models import headline_reason, level_lines, model_text
from redoxlab.report.text.wording import SIMULATED, counted
from redoxlab.schema.columns import setting_text
from redoxlab.study import Study
from redoxlab.tables.layout.added_columns import EXPLORATION, SAFETY_NOTE


def measured_lines(measured: Measured) -> list[str]:
    sentences = headlines(measured) if measured.opens_the_report else []
    return (
        ["", "What was measured", *(f"  {sentence}" for sentence in sentences)] if sentences else []
    )


def description_lines(measured: Measured, findings: list[Finding], study: Study) -> list[str]:
    noted = findings_table([finding for finding in findings if finding.severity != "question"])
    lines = [*question_lines(findings), measured.origin, *finding_lines(noted)]
    return [
        *lines,
        *[SIMULATED] * study.data.simulated,
        *(measured_lines(measured) or _without_headlines(measured)),
    ]


def _without_headlines(measured: Measured) -> list[str]:
    """Says where to look when no sentence sums up what was measured."""
    if measured.kinetics:
        return []
    if measured.histories:
        return ["", "The report shows each reactor, day by day."]
    means = " conditions.csv has its means." * (not measured.conditions.empty)
    return ["", f"It has no curves or series to describe.{means}"]


def result_lines(model: FittedModel) -> list[str]:
    lines = []
    for name, target in model.targets.items():
        lines += ["", name, f"  Best model: {model_text(target)}."]
        if fit := target.equation:
            lines.append(f"  The table is {design_text(fit)}. {verdict_text(fit)}")
        lines += [f"  {text}" for text in [blocks_text(target)] if text]
        scores = [*level_lines(target), headline_reason(target.assessment)]
        lines += [f"  {line}" for line in ([NOT_SCORED] if target.is_untested else scores)]
        if target.verdict:
            lines.append(f"  {target.verdict} Nothing is recommended for it.")
    return lines


def advice_lines(recommendations: Recommendations, model: FittedModel) -> list[str]:
    lines, front, units = [], recommendations.front, model.table.target_units
    if demands := demands_text(recommendations):
        lines += ["", demands]
    if front:
        compromises = front.settings[front.compromise]
        usual = usual_case(model, compromises, front.parts)
        text = front_text(front, units, front.case[front.compromise][usual])
        lines += ["", f"Trade-off{_which_case(model, compromises, front.context, usual)}. {text}"]
        lines += _setting_lines(compromises.iloc[usual], front.parts)
        lines += _hazard_lines(recommendations, front.settings, "settings")
    for optima in recommendations.optima.values():
        usual = usual_case(model, optima.settings, optima.parts)
        is_alone = not front or optima.objective.is_open
        label = "Optimum" + " of one objective alone" * (not is_alone)
        label = "One end of the range" if optima.objective.is_open else label
        if any(model.targets[name].is_untested for name in optima.targets):
            label = label.replace("Optimum", "Run to confirm")
        label += _which_case(model, optima.settings, optima.context, usual)
        lines += ["", f"{label}. {outcome_text(optima, units, usual)}"]
        lines += _setting_lines(optima.settings.iloc[usual], optima.parts) * is_alone
        lines += _hazard_lines(recommendations, optima.settings, "optima") * is_alone
    if notes := [finding for finding in recommendations.findings if finding.severity != "question"]:
        lines += ["", *(f"  - {finding.message}" for finding in notes)]
    if batch := recommendations.batch:
        lines += ["", f"Next experiments. {batch_text(batch)}"]
        lines += _hazard_lines(recommendations, batch.settings, "runs")
    return lines


def sheet_lines(sheet: pd.DataFrame, batch: Batch | None) -> list[str]:
    """Lists each run of next_experiments.csv. With no `batch`, they are a study's first runs."""
    if batch is None:
        lines = [f"{counted(len(sheet), 'run')}, spread over all that may be tried:"]
        settings = sheet.loc[:, (sheet != "").any() & (sheet != EXPLORATION).any()]
    else:
        lines, settings = [batch_text(batch)], batch.settings
    notes = sheet.get(SAFETY_NOTE, pd.Series("", sheet.index))
    for number, (_, row) in enumerate(settings.iterrows(), 1):
        values = "; ".join(f"{name}: {setting_text(value)}" for name, value in row.items())
        lines.append(f"  {number}. {values}")
    return lines + [f"  {text}" for text in [hazard_text(notes, "runs")] if text]


def _which_case(model: FittedModel, settings: pd.DataFrame, context: list[str], usual: int) -> str:
    if len(settings) == 1:
        return ""
    name = case_name(settings.iloc[usual][context].to_dict(), model.table.schema)
    return f" for {name}, the most run of {len(settings)} cases"


def _hazard_lines(advice: Recommendations, settings: pd.DataFrame, noun: str) -> list[str]:
    text = hazard_text(advice.chloride.notes(settings), noun)
    return [f"  {text}"] * bool(text)


def _setting_lines(row: pd.Series, parts: dict[str, Part]) -> list[str]:
    notes = {name: f" ({PART_NOTES[part]})" * (part != "free") for name, part in parts.items()}
    return [f"    {name}: {setting_text(value)}{notes[name]}" for name, value in row.items()]
