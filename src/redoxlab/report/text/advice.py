"""Writes the sentences about recommendations that the terminal and the page share."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd

from redoxlab.optimize.experiments.batch import Batch
from redoxlab.optimize.front import Front
from redoxlab.optimize.operating_window import window_text
from redoxlab.optimize.optima import Optima
from redoxlab.optimize.recommend import Recommendations
from redoxlab.optimize.space.objectives import Objective
from redoxlab.optimize.space.search_space import Part
from redoxlab.report.text.wording import difference_text, joined_with_and, number_text, with_units
from redoxlab.tables.layout.added_columns import REPEAT_ROW, removal_header

Units = Mapping[str, str]  # by target

LEAP = "The whole interval lies beyond what was measured: a hypothesis to test, no more."
BOTH_ENDS = "The study does not say which way is better, so both ends are given."
THIN_MARGIN = "The prediction meets the constraints, but by less than a new run may differ from it."
PART_NOTES: dict[Part, str] = {
    "context": "given",
    "fixed": "fixed",
    "held": "as in your runs",
    "observed": "as usually observed",
    "latest": "as the reactors are now",
    "follows": "follows the rest",
    "free": "",
}


def objective_text(objective: Objective, header: str) -> str:
    name = header.removesuffix(" predicted")
    return objective.text(name) if objective.aim is not None else f"{objective.end.title()} {name}"


def measured_text(objective: Objective) -> str:
    return f"{objective.end.title() if objective.is_open else 'Best'} measured"


def range_text(row: pd.Series, header: str) -> str:
    """Returns the 90 % interval of a column's value, or "" for one that is known exactly."""
    ends = [row.get(f"{header.removesuffix(' predicted')} {end}") for end in ("low", "high")]
    return (
        ""
        if ends[0] is None
        else " to ".join(number_text(end).replace("–", "undefined") for end in ends)
    )


def value_text(row: pd.Series, header: str, units: Units) -> str:
    interval, unit = range_text(row, header), units.get(header.removesuffix(" predicted"), "")
    value = with_units(number_text(row[header]), unit)
    return value + (f" (90 % interval {interval})" if interval else "")


def alternatives_text(window: tuple[float, float] | list[str], chosen: object) -> str:
    """Says briefly what else is nearly as good as the chosen setting."""
    if isinstance(window, list):
        others = [label for label in window if label != chosen]
        return f"or {others[0]}" if len(others) == 1 else f"or {len(others)} others" * bool(others)
    return window_text(window) if window[0] < window[1] else ""


def outcome_text(optima: Optima, units: Units, position: int = 0) -> str:
    """Says what one recommendation is predicted to give."""
    row = pd.concat([optima.settings.iloc[position], optima.outcomes.iloc[position]])
    evidence = optima.evidence.iloc[position]
    predicted = "predicted " * bool(range_text(row, optima.header))
    sentences = [
        f"{objective_text(optima.objective, optima.header)}: "
        f"{predicted}{value_text(row, optima.header, units)}."
    ]
    if (
        optima.objective.name in optima.targets
        and (implied := removal_header(optima.objective.name)) in row
    ):
        sentences.append(f"That is a removal of {value_text(row, implied, {implied: '%'})}.")
    if repeat := repeat_text(evidence):
        sentences.append(repeat)
    if math.isnan(evidence["best_measured"]):
        sentences.append("No measured row meets the same demands.")
    else:
        unit = units.get(optima.objective.name, "")
        value = with_units(number_text(evidence["best_measured"]), unit)
        which = measured_text(optima.objective).lower()
        measured = f"the {which}, {value} in row {evidence['best_measured_row']}"
        gain = evidence["gain"]
        if evidence["best_measured_row"] in optima.censored:
            sentences.append(
                f"That cannot be compared with {measured}, which is a limit of the method: the "
                "true result may lie beyond it."
            )
        elif repeat and evidence[REPEAT_ROW] == evidence["best_measured_row"]:
            sentences.append(f"It gave {value}, the {which}.")
        elif number_text(row[optima.header]) == number_text(evidence["best_measured"]):
            sentences.append(f"That matches {measured}.")
        elif optima.objective.is_open:
            side = "above" if gain * optima.objective.direction > 0 else "below"
            sentences.append(f"That is {difference_text(abs(gain), unit)} {side} {measured}.")
        elif gain > 0:
            sentences.append(f"That is {difference_text(gain, unit)} better than {measured}.")
        else:
            sentences.append(f"The prediction does not beat {measured}.")
        if (
            gain < 0
            and not repeat
            and not optima.objective.is_open
            and (evidence["thin_margin"] or optima.objective.name not in optima.targets)
        ):
            sentences.append("Repeating that row may serve you better.")
    sentences += [
        f"{name} is predicted to be {value_text(row, f'{name} predicted', units)}."
        for name in optima.targets
        if name != optima.objective.name
    ]
    if not row["in_domain"]:
        sentences.append(f"Outside the data: {row['domain_note']}.")
    sentences += [LEAP] * bool(evidence["beyond_measured"]) + [THIN_MARGIN] * bool(
        evidence["thin_margin"]
    )
    return " ".join(sentences)


def repeat_text(evidence: pd.Series) -> str:
    """Advises repeating the run if the optimum is a measured one, and otherwise returns ""."""
    if pd.isna(row := evidence[REPEAT_ROW]):
        return ""
    return f"No setting can be counted on to do better than row {row}: repeat that run."


def hazard_text(notes: pd.Series, noun: str) -> str:
    """Returns the warning for some recommendations, with how many of them need it, or ""."""
    needed = notes[notes != ""]
    if needed.empty:
        return ""
    which = f"{len(needed)} of the {len(notes)} {noun} use{'s' * (len(needed) == 1)} chloride. "
    return f"Take care. {which * (len(notes) > 1)}{needed.iloc[0]}"


def front_text(front: Front, units: Units, case: int) -> str:
    is_meant = front.case == case
    rows, marked = front.frame[is_meant], front.compromise[is_meant]
    compromise = rows[marked].iloc[0]
    values = " and ".join(
        f"{h.removesuffix(' predicted')} {value_text(compromise, h, units)}" for h in front.headers
    )
    if len(rows) == 1:
        return f"The objectives do not compete. The best setting gives {values}."
    text = f"{len(rows)} settings lie on the front. The compromise gives {values}."
    score = front.desirability[is_meant][marked][0]
    return text + f" Its desirability, {score:.2f}, is the highest." * front.is_by_desirability


def batch_text(batch: Batch, names: Sequence[str] = ()) -> str:
    """Says why the next runs are proposed. It calls them by their `names`, if those are given."""
    runs = f"{len(batch.settings)} run{'s are' if len(batch.settings) > 1 else ' is'} proposed"
    if batch.lacks_a_goal:
        return f"{runs} to explore where the result is least certain, since it has no goal yet."
    if not batch.objectives:
        return f"{runs} to explore, not as advice: with more rows, the table may come to predict."
    text = f"{runs}, for what they may improve on the best measured rows."
    text += " The first is the optimum, to confirm it." * batch.confirms
    names = names or [str(number + 1) for number in range(len(batch.explores))]
    if exploring := [name for name, it_does in zip(names, batch.explores, strict=False) if it_does]:
        which = f"run{'s' * (len(exploring) > 1)} {joined_with_and(exploring)}"
        text += f" Meant to explore, and very unlikely to beat those rows: {which}."
    return text


def demands_text(advice: Recommendations) -> str:
    """States what was sought and all that it had to keep to, or nothing if there is no limit."""
    sought = joined_with_and(["the " + o.text(f"'{o.name}'") for o in advice.objectives])
    return f"Sought: {sought}, with {'; '.join(advice.demands)}." * bool(sought and advice.demands)
