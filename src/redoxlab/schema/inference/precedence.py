"""Runs the tests of what a column is, in their order of precedence.

Each is a pure function of the columns of which no earlier one has spoken. What is left at the end
has evidence of being set: it stands at crossed levels, its header names a setting, or all the
numbers were drawn afresh for each experiment.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from redoxlab.schema.inference import bookkeeping, electrical, logs, measurements, results
from redoxlab.schema.inference.inputs import ambient
from redoxlab.schema.inference.leaks import give_aways
from redoxlab.schema.inference.products import worked_out
from redoxlab.schema.inference.properties import properties
from redoxlab.schema.inference.survey import Survey, Verdict, Verdicts

PRECEDENCE: tuple[Callable[[Survey], Verdicts], ...] = (
    bookkeeping.run_by_its_header,
    bookkeeping.bookkeeping,
    logs.day_and_reactor,
    logs.measured_daily,
    ambient,
    electrical.readings_of_a_load,
    give_aways,
    electrical.measured_in_a_treatment,
    properties,
    results.named_as_results,
    worked_out,
    measurements.output_of_a_fuel_cell,
    measurements.measured_afresh,
    bookkeeping.run_by_its_values,
    measurements.logged_along_runs,
    measurements.never_crossed,
)


@dataclass(frozen=True)
class DeclaredInputs:
    """Holds the columns that the study treats as inputs. That counts before all but a proof."""

    named: Collection[str]
    untried: Collection[str]  # which have had one value so far, and are there to be varied
    priced: Collection[str]  # a current or a voltage in an objective or a constraint

    def on(self, name: str, verdict: Verdict, survey: Survey) -> Verdict | None:
        """Returns what remains of a verdict."""
        if name in survey.declared.roles:
            return verdict if verdict.quantity == "day" else None
        is_wanted = name in {*self.named, *self.priced} and not verdict.is_proven
        is_kept = is_wanted or name in {*survey.declared.keep, *self.untried}
        if verdict.role in ("observed", "property", "context") or not is_kept:
            return verdict
        if verdict.role == "result":
            return Verdict("observed", f"the study keeps it, but {verdict.why}")
        return None


def judged(survey: Survey, word: DeclaredInputs) -> Survey:
    """Returns the survey with a verdict on each column that is no setting."""
    for test in PRECEDENCE:
        said = {name: word.on(name, verdict, survey) for name, verdict in test(survey).items()}
        verdicts = {name: verdict for name, verdict in said.items() if verdict}
        is_searched = [n for n, v in verdicts.items() if v.role == "observed" and n in word.named]
        survey = survey.without(name for name in verdicts if name not in is_searched)
        survey = replace(survey, verdicts=verdicts | dict(survey.verdicts)) if verdicts else survey
    return survey
