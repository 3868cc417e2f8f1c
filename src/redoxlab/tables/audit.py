"""Look through a typed table for what a researcher should know before trusting a model of it."""

from dataclasses import dataclass, replace

import pandas as pd

from redoxlab.chemistry.limits import complete_removal, target_limits
from redoxlab.study import Study, Target
from redoxlab.tables import anomalies
from redoxlab.tables.findings import Finding, quoted
from redoxlab.tables.physical import NOT_TRAINED_ON, check_course, impossible_rows
from redoxlab.tables.runs import Runs


@dataclass(frozen=True)
class Audit:
    noise_floors: dict[str, float | None]  # by target
    source_proxies: list[str]
    findings: list[Finding]


def audit_rows(
    inputs: pd.DataFrame,
    targets: pd.DataFrame,
    settings: dict[str, Target],
    runs: Runs,
    source: pd.Series | None,
    study: Study,
) -> Audit:
    fate = NOT_TRAINED_ON
    if study.cleaning.outliers == "none":
        fate = ", yet is trained on, since cleaning.outliers is none."
    floors, findings = {}, []
    for name, target in settings.items():
        y = targets[name].dropna()
        check_course(inputs, y, target, runs)
        limits = target_limits(name, target, y.to_numpy())
        complete = complete_removal(name, target, limits)
        impossible = impossible_rows(inputs.loc[y.index], y, runs, limits, bool(complete))
        findings += [replace(finding, message=finding.message + fate) for finding in impossible]
        sound = y.drop([row for finding in impossible for row in finding.rows])
        if complete:
            findings += anomalies.collapses(inputs, sound, runs, complete)
        floors[name], scatter = anomalies.scatter_of_repeats(inputs, sound, runs)
        findings += scatter
    proxies = anomalies.source_proxies(inputs, source)
    if proxies:
        message = (
            f"These inputs mostly stand for their source: {quoted(proxies, most=20)}. What a model "
            "credits to them may be any other difference between the sources."
        )
        findings.append(Finding("source_proxy", message))
    return Audit(floors, proxies, list(dict.fromkeys(findings + anomalies.drifts(inputs, runs))))
