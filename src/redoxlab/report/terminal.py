"""The lines that a run prints when it ends."""

import textwrap

import pandas as pd

from redoxlab.models.fitted import FittedModel
from redoxlab.optimize.recommend import Recommendations
from redoxlab.report.advice_wording import PART_NOTES, batch_text, front_text, outcome_text
from redoxlab.report.model_wording import choice_text, headline_reason, level_lines
from redoxlab.report.wording import setting_text

_MOST_FINDINGS = 10


def finding_lines(findings: pd.DataFrame) -> list[str]:
    """The first lines of a table of findings."""
    lines = []
    texts = findings[["message", "rows"]].convert_dtypes().astype("string").fillna("")
    for message, rows in texts.head(_MOST_FINDINGS).to_numpy():
        brief = textwrap.shorten(rows, 40, placeholder=" ...")
        lines.append(f"  - {message} Rows: {brief}" if brief else f"  - {message}")
    if len(findings) > _MOST_FINDINGS:
        lines.append(f"  - and {len(findings) - _MOST_FINDINGS} more findings")
    return lines


def result_lines(model: FittedModel) -> list[str]:
    lines = []
    for name, target in model.targets.items():
        lines += ["", name, f"  Best model: {choice_text(target.fitted.recipe)}."]
        lines += [f"  {line}" for line in level_lines(target)]
        lines.append(f"  {headline_reason(target.assessment)}")
        if target.verdict:
            lines.append(f"  {target.verdict} Nothing is recommended for it.")
    return lines


def advice_lines(recommendations: Recommendations) -> list[str]:
    lines = []
    for optima in recommendations.optima.values():
        cases = len(optima.settings)
        label = "Optimum" if cases == 1 else f"Optimum, the first of {cases} cases"
        lines += ["", f"{label}. {outcome_text(optima)}"]
        for column, value in optima.settings.iloc[0].items():
            note = PART_NOTES[optima.parts[column]]
            lines.append(f"    {column}: {setting_text(value)}{f' ({note})' * bool(note)}")
    if recommendations.findings:
        lines += ["", *(f"  - {finding.message}" for finding in recommendations.findings)]
    if recommendations.front:
        lines += ["", f"Trade-off. {front_text(recommendations.front)}"]
    if recommendations.batch:
        lines += ["", f"Next experiments. {batch_text(recommendations.batch)}"]
    return lines
