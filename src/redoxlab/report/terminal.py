"""The lines that a run prints when it ends."""

import textwrap

import pandas as pd

from redoxlab.models.fitted import FittedModel
from redoxlab.optimize.recommend import Recommendations
from redoxlab.report.model_wording import choice_text, headline_reason, level_lines
from redoxlab.report.wording import outcome_text, setting_text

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


def result_lines(model: FittedModel, recommendations: Recommendations | None) -> list[str]:
    lines = []
    for name, target in model.targets.items():
        lines += ["", name, f"  Best model: {choice_text(target.fitted.recipe)}."]
        lines += [f"  {line}" for line in level_lines(target)]
        lines.append(f"  {headline_reason(target.assessment)}")
        if target.verdict:
            lines.append(f"  {target.verdict} Nothing is recommended for it.")
        if recommendations and (optima := recommendations.optima.get(name)):
            cases = len(optima.settings)
            label = "Optimum" if cases == 1 else f"Optimum, the first of {cases} cases"
            lines.append(f"  {label}. {outcome_text(name, optima)}")
            lines += [
                f"    {column}: {setting_text(value)}{' (given)' * (column in optima.given)}"
                for column, value in optima.settings.iloc[0].items()
            ]
    return lines
