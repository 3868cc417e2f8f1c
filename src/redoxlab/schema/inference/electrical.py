"""Finds which of a cell's load, current and voltage a lab sets. It measures the others.

As inputs apart they would hide the curves, give the result away, and be set to values that no
cell has.
"""

import pandas as pd

from redoxlab.schema.columns import Quantity
from redoxlab.schema.groups import numbered
from redoxlab.schema.inference.evidence import dependence
from redoxlab.schema.inference.survey import Survey, Verdict, Verdicts
from redoxlab.schema.runs import CURVE_POINTS

CURRENTS: tuple[Quantity, ...] = ("current_density", "current")
_CLOSELY = 0.8  # as the R² of ranks
_TIED, _IN_STEP = 0.3, 0.7  # as rank correlations


def readings_of_a_load(survey: Survey) -> Verdicts:
    """Returns a fuel cell's other readings of the load that was set."""
    return _along_a_polarisation(survey, survey.axis)[1]


def load_of(survey: Survey) -> str | None:
    """Returns the column that stands for a fuel cell's load."""
    led = (verdict.label for verdict in survey.verdicts.values() if verdict.role == "result")
    return next(filter(None, led), None) or _along_a_polarisation(survey, survey.axis)[0]


def _along_a_polarisation(survey: Survey, axis: str | None) -> tuple[str | None, Verdicts]:
    loads = survey.measuring("load")
    currents = [*survey.measuring("current_density"), *survey.measuring("current")]
    gives_power = survey.predicts("power", "power_density")
    if (gives_power or survey.predicts(*CURRENTS)) and loads and not currents:
        why = f"it is what the cell gave at the load '{loads[0]}'"
        measured = [n for n in survey.measuring("cell_voltage") if n not in survey.levelled]
        return loads[0], dict.fromkeys(measured, Verdict("result", why, True, label=loads[0]))
    if not (currents and (gives_power or (loads and survey.predicts("cell_voltage")))):
        return None, {}
    numbers, lead = survey.numbers, axis if axis in currents else currents[0]
    outputs = survey.measuring("cell_voltage", "power", "power_density")
    ties = numbers[loads + currents + outputs].rank().corrwith(numbers[lead].rank()).abs()
    tied = [name for name in loads + currents if ties[name] >= _TIED]
    loads = [name for name in loads if name in tied]
    # A voltage that is a condition of its own has a few levels, each with its own sweep.
    tied += [n for n in outputs if ties[n] >= _IN_STEP or n not in survey.levelled]
    if len(tied) < 2:
        return None, {}
    conditions = survey.values.drop(columns=tied).assign(_=0)
    points = numbers[lead].groupby(numbered(conditions)).transform("nunique")
    is_by_resistors = any(ties[name] >= _IN_STEP for name in loads)
    if (
        axis not in tied and points.median() > CURVE_POINTS and not is_by_resistors
    ) or axis == lead:
        why = f"it changes with '{lead}' along each polarisation curve"
        return lead, {
            name: Verdict("result", why, True, label=lead) for name in tied if name != lead
        }
    if not loads:
        return None, {}
    why = f"it is what the cell gave at the load '{loads[0]}'"
    return loads[0], {
        name: Verdict("result", why, True, label=loads[0]) for name in tied if name not in loads
    }


def measured_in_a_treatment(survey: Survey) -> Verdicts:
    """Returns the voltage that a set current took, or the current that a set voltage drove."""
    if survey.predicts("power", "power_density") or survey.day or load_of(survey):
        return {}
    constants = [name for name, count in survey.table.values.nunique().items() if count == 1]
    currents, voltages = survey.measuring(*CURRENTS), survey.measuring("cell_voltage")
    held = {survey.headers[name].quantity for name in constants}
    scattered = [
        name
        for names, leaders in [(currents, voltages), (voltages, currents)]
        for name in names
        if name not in survey.levelled or _is_a_reading_of(survey.values, name, leaders)
    ]

    def follow(names: list[str], leaders: list[str], is_held: bool, what: str) -> Verdicts:
        others = survey.values.drop(columns=names)
        return {
            name: Verdict("result", f"it is measured, and follows from the {what} that was set")
            for name in names
            if name in scattered
            and (is_held or (leaders and dependence(survey.values[name], others).is_likely))
        }

    set_voltages = [name for name in voltages if name not in scattered]
    if set(currents) <= set(scattered) and (set_voltages or "cell_voltage" in held):
        return follow(currents, set_voltages, "cell_voltage" in held, "voltage")
    return follow(voltages, currents, bool(held & set(CURRENTS)) and not currents, "current")


def _is_a_reading_of(values: pd.DataFrame, name: str, leaders: list[str]) -> bool:
    """Tells whether it scatters about what they give. Rounded, such readings pass for levels."""
    if not leaders or values[name].nunique() <= values[leaders].nunique().max():
        return False
    return dependence(values[name], values.drop(columns=name)).r2 > _CLOSELY
