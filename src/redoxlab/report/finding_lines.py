"""Findings as a table and as lines for the terminal. This imports no modelling library."""

import textwrap
from collections.abc import Sequence

import pandas as pd

from redoxlab.report.wording import rows_text
from redoxlab.tables.findings import Finding

_MOST_LINES, _MOST_OF_A_KIND = 14, 2
# What changes a result or puts it in doubt comes first.
_WEIGHTIEST = (
    *("too_small", "kind", "column_left_out", "impossible", "outlier", "runs", "collapse"),
    *("current_mismatch", "conflicting_repeats", "drift", "source_proxy", "noise_floor"),
)


# What was wrong in the table, as against what was assumed or decided about it. Gravest first.
FAULTS = (
    *("impossible", "outlier", "column_left_out", "too_small", "kind", "collapse"),
    *("current_mismatch", "power_mismatch", "conflicting_repeats", "drift", "not_a_number"),
    *("similar_labels", "unit_differs", "source_proxy", "duplicate_dropped", "no_target"),
    *("merged_spelling", "imputed", "blank_label", "filled_from_run", "summary_row"),
    "repeated_header",
)


def findings_table(findings: Sequence[Finding]) -> pd.DataFrame:
    rows = [(finding.kind, finding.message, rows_text(finding.rows)) for finding in findings]
    return pd.DataFrame(rows, columns=["kind", "message", "rows"])


def finding_lines(findings: pd.DataFrame, briefly: bool = True) -> list[str]:
    texts = findings.convert_dtypes().astype("string").fillna("")
    ranks = texts["kind"].map({kind: rank for rank, kind in enumerate(_WEIGHTIEST)})
    texts = texts.loc[ranks.sort_values(kind="stable").index]
    if briefly and len(texts) > _MOST_LINES:
        texts = texts.groupby("kind").head(_MOST_OF_A_KIND).head(_MOST_LINES)
    lines = []
    for message, rows in texts[["message", "rows"]].to_numpy():
        shown = textwrap.shorten(rows, 60 if briefly else 200, placeholder=" ...")
        lines.append(f"  - {message} Rows: {shown}" if shown else f"  - {message}")
    if len(findings) > len(texts):
        lines.append(f"  - and {len(findings) - len(texts)} more findings")
    return lines
