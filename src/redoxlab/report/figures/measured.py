"""Says which figures show what was measured."""

from redoxlab.description.measured import Measured
from redoxlab.report.figures.curves import history_charts, polarisation_charts
from redoxlab.report.figures.kinetics import factor_charts, kinetics_charts, log_charts
from redoxlab.report.figures.rendering import Job
from redoxlab.report.figures.series import bar_charts, rate_charts, trace_charts

MEASURED_KINDS = ("series", "trace", "kinetics", "polarisation", "history")
_MOST_SERIES = 24


def measured_jobs(measured: Measured, levels: dict[str, str]) -> list[Job]:
    """Lists the figures of what was measured.

    `levels` says, for each target that has a model, what was held out of its predictions.
    """
    label, table, tests = measured.label, measured.table, measured.tests[:_MOST_SERIES]
    labels = {test.series.factor: label(test.series.factor) for test in tests}
    jobs: list[Job] = []
    if table and (treatment := measured.treatment):
        for factor, title in labels.items():
            factor_tests, time = (
                [t for t in tests if t.series.factor == factor],
                label(str(table.runs.time)),
            )
            jobs.append(
                ("series", rate_charts, factor_tests, treatment, title, time, table.apparatus.drive)
            )
    elif tests:
        jobs.append(("series", bar_charts, tests, labels))
    if measured.log:
        jobs.append(("trace", trace_charts, measured.log))
    for name, found in measured.kinetics.items():
        target, time = label(name), label(found.time)
        if name in levels or not tests:
            jobs.append(("kinetics", kinetics_charts, found, target, time, levels.get(name)))
        if not tests:  # whose figures say the same, and better
            jobs.append(("kinetics", log_charts, found, target, time))
            jobs.append(
                ("kinetics", factor_charts, found, target, {n: label(n) for n in found.factors})
            )
    if cell := measured.cell:
        by_curve = None if measured.log else measured.replicates
        alike = list(by_curve.condition if by_curve else range(len(cell.curves)))
        current = (
            label(cell.axis)
            if table and not cell.is_by_load and cell.sign > 0
            else cell.current_label
        )
        jobs.append(("polarisation", polarisation_charts, cell, current, alike))
    for name, histories in measured.histories.items() if table else []:
        jobs.append(
            (
                "history",
                history_charts,
                histories,
                label(name),
                label(str(table and table.runs.day)),
            )
        )
    return jobs
