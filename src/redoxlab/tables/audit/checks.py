"""Looks through a typed table for what a researcher should know before trusting a model of it."""

from dataclasses import dataclass, replace

import pandas as pd

from redoxlab.findings import Finding, about_columns, quoted
from redoxlab.schema.columns import Schema
from redoxlab.schema.runs import Runs
from redoxlab.study import Cleaning
from redoxlab.tables.audit import anomalies
from redoxlab.tables.audit.physical import SET_ASIDE, check_course, impossible_rows


@dataclass(frozen=True)
class Audit:
    """Holds what the checks of a table found."""

    noise_floors: dict[str, float | None]  # by target
    source_proxies: list[str]
    findings: list[Finding]


def audit_rows(
    inputs: pd.DataFrame,
    targets: pd.DataFrame,
    schema: Schema,
    runs: Runs,
    time: str | None,
    source: pd.Series | None,
    censored: dict[str, list[int]],
    cleaning: Cleaning,
    removals: list[str],
) -> Audit:
    """Runs every check of the rows, and returns the findings with the noise floors and proxies.

    `removals` are the targets that the study declares to be of that kind.
    """
    fate = SET_ASIDE
    if cleaning.outliers == "none":
        fate = ", yet is trained on, since cleaning.outliers is none."
    floors, findings = {}, []
    observed = [name for name in schema.named("observed") if name != runs.day]
    conditions = inputs.drop(columns=observed) if len(observed) < inputs.shape[1] else inputs
    for name, column in targets.items():
        y, complete = column.dropna(), schema[name].complete_removal
        if name in removals and time:
            check_course(y, inputs[time], runs, schema[name].limits[1])
        limits = schema[name].limits_after(y)
        impossible = impossible_rows(inputs.loc[y.index], y, schema, runs, time, limits)
        findings += [replace(finding, message=finding.message + fate) for finding in impossible]
        sound = y.drop([row for finding in impossible for row in finding.rows])
        if complete:
            findings += anomalies.collapses(inputs, sound, runs, complete)
        elif start := schema[name].start:
            removal = start.removal(inputs.loc[sound.index], sound)
            findings += anomalies.collapses(inputs, removal, runs, 100, is_implied=True)
        readings = sound.drop(censored[name], errors="ignore")  # two limits always agree
        floors[name], scatter = anomalies.scatter_of_repeats(conditions, readings, time)
        findings += scatter
    proxies = anomalies.source_proxies(inputs, source)
    if proxies:
        message = (
            f"These inputs mostly stand for their source: {quoted(proxies, most=20)}. What a model "
            "credits to them may be any other difference between the sources."
        )
        findings.append(about_columns("source_proxy", message, *proxies))
    return Audit(
        floors, proxies, list(dict.fromkeys(findings + anomalies.drifts(conditions, runs)))
    )
