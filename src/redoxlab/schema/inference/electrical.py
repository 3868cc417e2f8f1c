"""Of a cell's load, current and voltage a lab sets one, and measures the others.

As inputs apart they would hide the curves, give the result away, and be set to values that no
cell has.
"""

from redoxlab.schema.columns import Quantity
from redoxlab.schema.groups import numbered
from redoxlab.schema.inference.evidence import dependence
from redoxlab.schema.inference.survey import Survey, Verdict
from redoxlab.schema.runs import CURVE_POINTS

CURRENTS: tuple[Quantity, ...] = ("current_density", "current")
_TIED, _IN_STEP = 0.3, 0.7  # as rank correlations


def along_a_polarisation(survey: Survey, axis: str | None) -> tuple[str | None, dict[str, Verdict]]:
    """For a fuel cell, the column that stands for the load, and those that must yield to it."""
    loads = survey.measuring("load")
    currents = [*survey.measuring("current_density"), *survey.measuring("current")]
    gives_power = survey.predicts("power", "power_density")
    if (gives_power or survey.predicts(*CURRENTS)) and loads and not currents:
        why = f"it is what the cell gave at the load '{loads[0]}'"
        measured = [n for n in survey.measuring("cell_voltage") if n not in survey.levelled]
        return loads[0], dict.fromkeys(measured, Verdict("result", why, True))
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
        return lead, {name: Verdict("result", why, True) for name in tied if name != lead}
    if not loads:
        return None, {}
    why = f"it is what the cell gave at the load '{loads[0]}'"
    return loads[0], {name: Verdict("result", why, True) for name in tied if name not in loads}


def measured_in_a_treatment(survey: Survey, constants: list[str]) -> dict[str, Verdict]:
    """The voltage that a set current took, or the current that a set voltage drove."""
    currents, voltages = survey.measuring(*CURRENTS), survey.measuring("cell_voltage")
    held = {survey.headers[name].quantity for name in constants}
    scattered = [name for name in currents + voltages if name not in survey.levelled]

    def follow(
        names: list[str], leaders: list[str], is_held: bool, what: str
    ) -> dict[str, Verdict]:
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
