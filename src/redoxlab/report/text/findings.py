"""Gives findings and the schema as tables and terminal lines. No modelling library loads."""

import textwrap
import unicodedata
from collections.abc import Sequence

import pandas as pd

from redoxlab.errors import rows_text
from redoxlab.findings import QUESTIONS, Finding
from redoxlab.schema.columns import Schema

TO_SETTLE = "To answer one, add the line of your answer at the end of the study file."
_MOST_LINES, _MOST_OF_A_KIND = 14, 2
_MOST_COLUMNS, _WIDEST_NAME = 60, 40
# What changes a result or puts it in doubt comes first.
_WEIGHTIEST = (
    *("too_small", "kind", "censored", "hidden", "encoding", "column_left_out", "impossible"),
    *("outlier", "runs", "collapse", "current_mismatch", "conflicting_repeats", "drift"),
    *("source_proxy", "noise_floor"),
)


def findings_table(findings: Sequence[Finding]) -> pd.DataFrame:
    rows = [
        (f.kind, f.message, rows_text(f.rows), f.severity, "; ".join(f.columns), f.setting)
        for f in findings
    ]
    return pd.DataFrame(rows, columns=["kind", "message", "rows", "severity", "columns", "setting"])


def questions_among(findings: Sequence[Finding]) -> list[Finding]:
    questions = dict.fromkeys(finding for finding in findings if finding.severity == "question")
    return sorted(questions, key=lambda question: QUESTIONS.index(question.kind))


def questions_table(findings: Sequence[Finding]) -> pd.DataFrame:
    questions = questions_among(findings)
    answers = [
        {answer.label: answer.setting for answer in question.answers} for question in questions
    ]
    return findings_table(questions).assign(answers=answers)


def question_text(question: Finding) -> str:
    return question.message + f" Rows: {rows_text(question.rows, 20)}." * bool(question.rows)


def question_lines(findings: Sequence[Finding]) -> list[str]:
    lines = []
    for number, question in enumerate(questions_among(findings), 1):
        lines.append(f"  {number}. {question_text(question)}")
        for answer in question.answers:
            lines += [f"     {answer.label}:", f"       {answer.setting}"]
    return ["Questions for you:", *lines, f"  {TO_SETTLE}", ""] if lines else []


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


def schema_lines(schema: Schema) -> list[str]:
    frame = schema.frame.drop(columns="limits")
    rows = [[name.capitalize() for name in frame], *frame.head(_MOST_COLUMNS).to_numpy().tolist()]
    widths = [min(_WIDEST_NAME, max(map(_width, cells))) for cells in zip(*rows, strict=True)]
    lines = [
        "".join(f"  {cell}{' ' * (w - _width(cell))}" for cell, w in zip(row, widths, strict=True))
        for row in rows
    ]
    more = [f"  and {len(frame) - _MOST_COLUMNS} more, which the study file lists"]
    return [line.rstrip() for line in lines] + more * (len(frame) > _MOST_COLUMNS)


def _width(text: str) -> int:
    """Returns a text's width in a terminal, which gives a Chinese character two places."""
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)
