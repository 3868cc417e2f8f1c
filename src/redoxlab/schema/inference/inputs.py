"""Finds which inputs a lab chooses, and which it is given: the water, the rig and the weather."""

import re
from dataclasses import replace

import pandas as pd

from redoxlab.findings import question, quoted, setting_line
from redoxlab.schema.columns import Column, Quantity
from redoxlab.schema.headers import Header
from redoxlab.schema.inference.evidence import are_whole
from redoxlab.schema.inference.results import is_a_known_setting
from redoxlab.schema.inference.survey import Survey, Verdict, Verdicts, in_doubt, stating
from redoxlab.schema.names import header_key

_FOR_A_POLLUTANT = ("pollutant", "pollution", "water")
_OF_THE_RIG = {
    *("volume", "area", "vessel", "material", "electrolyte", "reagent", "water", "substance"),
    *("initial", "treatment", "block"),
}
_UNKNOWN_WORDS = "it may be of the water, and redoxlab does not know the words of its header"
_CLEARLY = 0.2  # as a rank correlation


def describe_input(survey: Survey, name: str) -> Column:
    """Tells what is chosen from what is given, for a column of which no test has spoken."""
    header = survey.headers[name]
    if name in survey.labels:
        return _label(survey, header)
    values, quantity = survey.values[name], header.quantity
    if quantity == "count" and not are_whole(values):
        quantity = None
    if quantity == "duration" and header.says("symbol") and not survey.may_be_the_time(name):
        quantity = None
    column = Column(name, "setting", _why_a_setting(survey, name, quantity), quantity, header.unit)
    if quantity in ("area", "volume"):
        return _rig(survey, header, column)
    is_removed = quantity == "dose" and not header.says("dose") and _is_in_a_target(survey, header)
    if quantity == "concentration" or is_removed or _pollutant_of(survey, name):
        return _with_role_of_amount(survey, header, replace(column, quantity="concentration"))
    return column


def doubt_about_rig(header: Header) -> bool:
    """Tells whether a volume or an area may be of something but the reactor or its electrode."""
    is_of_an_electrode = header.says("material") and not header.says("vessel")
    is_another = header.unknown or header.concepts - _OF_THE_RIG
    return bool(is_another or (header.quantity == "volume" and is_of_an_electrode))


def ambient(survey: Survey) -> Verdicts:
    """Returns the conditions of the room and the weather."""
    headers = map(survey.headers.__getitem__, survey.values)
    names = [
        h.name
        for h in headers
        if h.says("ambient") and h.quantity in (None, "temperature", "pressure")
    ]
    return dict.fromkeys(names, Verdict("observed", "its header says that nobody sets it"))


def treatment_time(survey: Survey, numeric: list[str], axis: str | None) -> Column | None:
    """Returns a column of the role "time" if one is sure, or else any that holds the question.

    `numeric` has every column of numbers: a time that never varies still gives the charge.
    """
    times = [survey.headers[name] for name in numeric if survey.may_be_the_time(name)]
    times.sort(key=lambda header: len(header.concepts) + len(header.unknown))
    sure = [header.name for header in times if header.is_a_sure_time]
    names = sure or [header.name for header in times]
    if axis in names:
        return Column(str(axis), "time", "the runs are sampled along it")
    if len(sure) == 1:
        return Column(sure[0], "time", "its header names the time of the treatment")
    if len(names) == 1 and names[0] in survey.values and survey.values[names[0]].min() == 0:
        return Column(names[0], "time", "it is the only time, and starts from zero")
    if not (names and survey.predicts("removal", "remaining", None)):
        return None
    message = (
        f"Is '{names[0]}' the time for which the water was treated?"
        + f" So might be {quoted(names[1:])}." * bool(names[1:])
        + " Until that is known, no charge or kinetics rests on it."
    )
    answers = {f"It is '{name}'": setting_line("columns.roles.time", name) for name in names}
    answers["It is none of the table's"] = stating(names[0], "setting")
    return Column(
        names[0], "setting", "", question=question("doubtful_role", message, answers, *names)
    )


def _why_a_setting(survey: Survey, name: str, quantity: Quantity | None) -> str:
    if quantity == "count":
        return "its header names a count, and its values are whole"
    if name in survey.levelled:
        return "it stands at set levels"
    if is_a_known_setting(survey.headers[name]):
        return "its header names a setting"
    return "its values were chosen afresh, as the other numbers were"


def _label(survey: Survey, header: Header) -> Column:
    name = header.name
    column = Column(name, "setting", "its labels can be chosen", numeric=False)
    if why := _names_the_pollutant(survey, header):
        return replace(column, role="context", why=why, quantity="pollutant")
    if header.says("material", "reagent") or survey.labels_say(name, "material", "reagent"):
        return replace(column, quantity="material")
    if survey.labels_are(name, _names_a_setting):
        return _doubted_context(column, "its labels are the names of settings")
    if _is_unreadable(survey) and _treats_water(survey) and not header.concepts:
        return _doubted_context(column, _UNKNOWN_WORDS)
    return column


def _names_a_setting(header: Header) -> bool:
    """Tells "Current (mA)", as the name of what a row varied, from "10 mA"."""
    is_an_amount = header.quantity == "pH" or (header.quantity and header.unit)
    return bool(is_an_amount) and not re.search(r"(?<!\w)\d", header.name)


def _names_the_pollutant(survey: Survey, header: Header) -> str | None:
    if header.says("pollutant", "water") or header.says_only("substance"):
        return "its header names the pollutant or the water"
    if any(_pollutant_of(survey, name) == header.name for name in survey.numbers):
        return "the table gives its initial amount"
    if not header.says("material", "reagent") and survey.labels_say(
        header.name, "pollution", "water"
    ):
        return "its labels are pollutants or kinds of water"
    return None


def _pollutant_of(survey: Survey, name: str) -> str | None:
    """Returns the column of labels whose amount this is, so "C-1" for "Initial C-1"."""
    header = survey.headers[name]
    if not header.says("initial") or header.says("reagent", "material"):
        return None
    if header.quantity not in (None, "concentration"):
        return None
    key = header_key(name.replace("_", " "))
    return next((label for label in survey.labels if key == header_key(f"initial {label}")), None)


def _rig(survey: Survey, header: Header, column: Column) -> Column:
    name, quantity = column.name, column.quantity
    if not doubt_about_rig(header):
        return replace(column, role="rig", why=f"it is the {quantity} of the rig")
    column = replace(column, role="rig", why=f"it may be the {quantity} of the rig")
    if quantity == "area":
        # Only a current density needs to know which area is meant.
        if not survey.measuring("current_density") or _has_a_sure_area(survey):
            return replace(column, quantity=None)
        asked = "the area to which the current density refers? Until that is known,"
    elif (survey.values[name] == 0).any() or not _may_be_the_reactors(survey, header):
        return replace(column, role="setting", why="it is a volume that is added", quantity="dose")
    else:
        asked = "the volume of water in the reactor? Until that is known,"
    message = f"Is '{name}' {asked} it is not searched, and no charge rests on it."
    answers = {
        "Yes": setting_line(f"columns.roles.{quantity}", name),
        "No, and I choose it freely": setting_line("optimization.free", [name]),
    }
    return replace(column, question=question("doubtful_role", message, answers, name))


def _may_be_the_reactors(survey: Survey, header: Header) -> bool:
    is_a_symbol = not header.concepts and all(w[0] == "v" and not w[3:] for w in header.unknown)
    return header.says("volume") or is_a_symbol or _is_unreadable(survey)


def _has_a_sure_area(survey: Survey) -> bool:
    return any(h.quantity == "area" and not doubt_about_rig(h) for h in survey.headers.values())


def _with_role_of_amount(survey: Survey, header: Header, column: Column) -> Column:
    """Returns the column of an amount, as context if it may be the pollutant's.

    A fuel cell's feed is chosen, but the water to be treated comes as it is.
    """
    has_a_pollutant = any(_names_the_pollutant(survey, survey.headers[n]) for n in survey.labels)
    if (
        not (_treats_water(survey) or has_a_pollutant)
        or (survey.values[column.name] == 0).mean() > 0.1
    ):
        return column
    if _is_the_pollutants(survey, header):
        return replace(column, role="context", why="it is the amount of the pollutant")
    rivals = [name for name in survey.measuring("concentration") if name != column.name]
    if any(_is_the_pollutants(survey, survey.headers[name]) for name in rivals):
        return column
    if _is_unreadable(survey):
        return _doubted_context(column, _UNKNOWN_WORDS)
    if header.says("concentration") and not _helps(survey, column.name):
        return _doubted_context(column, "more of it does not help, as with a pollutant")
    return column


def _is_the_pollutants(survey: Survey, header: Header) -> bool:
    rest = header.concepts - {"concentration", "symbol", "substance", "vessel"}
    is_bare = header.says("concentration") and not (header.unknown or rest)
    return header.says("initial", *_FOR_A_POLLUTANT) or is_bare or _is_in_a_target(survey, header)


def _is_in_a_target(survey: Survey, header: Header) -> bool:
    """Tells whether a target names the header's substance, as "Cu removal" does "Cu"."""
    substance = {*header.unknown, *header.formulas}
    return bool(substance) and any(
        substance <= {*survey.headers[name].unknown, *survey.headers[name].formulas}
        for name, quantity in survey.target_quantities.items()
        if quantity in ("removal", "remaining", "uptake")
    )


def _helps(survey: Survey, name: str) -> bool:
    for target, quantity in survey.target_quantities.items():
        if quantity in ("removal", "remaining"):
            both = pd.concat([survey.values[name], survey.targets[target]], axis=1).dropna()
            tie = both.corr("spearman").iloc[0, 1]
            return bool(tie * (1 if quantity == "removal" else -1) > _CLEARLY)
    return False


def _treats_water(survey: Survey) -> bool:
    if survey.predicts("removal", "remaining", "uptake"):
        return True
    units = {survey.headers[name].dimension for name in survey.targets}
    return _is_unreadable(survey) and bool(units & {"percent", "mass_concentration", "turbidity"})


def _is_unreadable(survey: Survey) -> bool:
    """Tells whether the headers are in a language that we do not know.

    The lack of a word such as "pollutant" then shows nothing.
    """
    headers = survey.headers.values()
    unknown = sum(
        any(not word.isascii() or (word[3:] and not header.concepts) for word in header.unknown)
        for header in headers
    )
    known = sum(
        bool(header.concepts - {"ph", "reagent", "pollution"}) and "".join(header.unknown).isascii()
        for header in headers
    )
    return unknown >= max(2, known)


def _doubted_context(column: Column, why: str) -> Column:
    return replace(
        column, role="context", why=why, question=in_doubt(column.name, "context", why).question
    )
