"""Recognises operating logs, in which the same reactors are read day after day.

They are no batch, and have no curves.
"""

import pandas as pd

from redoxlab.chemistry.units import convert
from redoxlab.schema.groups import numbered
from redoxlab.schema.headers import Header, read_header
from redoxlab.schema.inference.electrical import CURRENTS
from redoxlab.schema.inference.survey import Survey, Verdict, Verdicts

FEWEST_DAYS, FEWEST_READINGS = 10, 4  # a cell's output along the days is a log however short
OUTPUTS = ("power", "power_density", "cell_voltage", *CURRENTS)
_PERSISTS = 0.3  # of the days, on which a setting may change
_ONE_WAY = 0.9  # as a rank correlation with the day
_MOST_SAMPLES = 20
_FROM_THE_START = 0.1  # of the range


def names_a_reactor(header: Header) -> bool:
    rest = header.concepts - {"vessel", "number", "run"}
    return header.is_about("reactor") and not (header.unit or rest or header.unknown[1:])


def numbers_the_reactors(name: str, labels: pd.Series) -> bool:
    """Tells whether a column only says which reactor it was, as R1, R2 and R3 do."""
    return names_a_reactor(read_header(name)) and bool(
        labels.astype(str).str.contains(r"\d$").all()
    )


def is_in_days(header: Header) -> bool:
    is_long = (convert(1.0, header.unit or "", "d") or 0) >= 1
    is_a_period = header.says("calendar") or (is_long and header.is_a_sure_time)
    return header.quantity == "duration" and is_a_period and not header.says("preparation")


def day_and_reactor(survey: Survey) -> Verdicts:
    """Returns the day of operation and the reactor, if the rows are a log."""
    named = (name for name in survey.values if names_a_reactor(survey.headers[name]))
    reactor, day = survey.first("run") or next(named, None), survey.day
    if not (day or survey.axis):
        labels = survey.table.filled_down(reactor) if reactor else None
        day = _find_day(survey.without([reactor]), labels)
    if day:
        verdicts = {day: Verdict("observed", "it is the day of operation", quantity="day")}
        return verdicts | ({reactor: Verdict("run", "it names the reactors")} if reactor else {})
    added = survey.table.from_dates
    return {added: Verdict("unused", "the rows are no log", True)} if added else {}


def reactors_of(survey: Survey, labels: pd.Series | None, day: str) -> pd.Series:
    """Numbers the reactor of each row.

    With no column for them, reactors differ in their labels, or else the days start again.
    """
    if labels is not None:
        return numbered(labels)
    days = survey.values[day].dropna()
    if days.is_unique:
        return pd.Series(0, survey.values.index)
    if survey.labels:
        return numbered(survey.values[survey.labels])
    return (survey.values[day].diff() < 0).cumsum()


def _find_day(survey: Survey, labels: pd.Series | None) -> str | None:
    """Returns the column of days, if the rows are a log. `labels` name the reactors."""
    fewest = FEWEST_READINGS if labels is not None and _is_only_output(survey) else FEWEST_DAYS
    for name in survey.numbers:
        header = survey.headers[name]
        # A cell's output along any time is a record of its operation.
        is_a_clock = header.is_a_sure_time and not header.says("treatment")
        if is_in_days(header) or (is_a_clock and _is_only_output(survey)):
            reactor, days = reactors_of(survey, labels, name), survey.values[name]
            is_long = days.groupby(reactor).nunique().median() >= fewest
            if (
                is_long
                and _settings_persist(survey, name, reactor)
                and not _is_a_batch(survey, name, reactor)
            ):
                return name
    return None


def measured_daily(survey: Survey) -> Verdicts:
    """Returns a logged cell's own output, whichever result is asked for."""
    if not survey.day:
        return {}
    is_a_cell = survey.predicts(*OUTPUTS) or survey.is_of_a_fuel_cell
    return {
        name: Verdict("result", "it is what the reactor gave that day", is_proven=True)
        for name in survey.measuring(*OUTPUTS)
        if name not in survey.levelled
        and not survey.headers[name].says("supplied")
        and (
            is_a_cell
            or survey.headers[name].quantity not in CURRENTS
            or survey.measuring("cell_voltage")
        )
    }


def _is_only_output(survey: Survey) -> bool:
    return all(quantity in OUTPUTS for quantity in survey.target_quantities.values())


def _settings_persist(survey: Survey, day: str, reactor: pd.Series) -> bool:
    """Tells whether a reactor keeps its settings from day to day.

    One experiment a day, each with settings of its own, is no log.
    """
    read_off = [n for n in survey.measuring("pH", "temperature") if survey.values[n].nunique() > 5]
    settings = [n for n in [*survey.labels, *survey.levelled] if n not in (day, *read_off)]
    rows = survey.values.sort_values(day, kind="stable")
    state = numbered(rows[settings].assign(_=0))
    if (state.groupby(reactor).diff().fillna(0) != 0).mean() > _PERSISTS:
        return False
    if reactor.nunique() > 1 or survey.headers[day].is_about("operation"):
        return True
    results = survey.targets.loc[rows.index].rank()
    alike = results.corrwith(results.shift()).max()
    is_varied = survey.measuring(*CURRENTS, "dose") and not survey.predicts(*OUTPUTS)
    return bool(alike > 2 / len(results) ** 0.5 or not is_varied)


def _is_a_batch(survey: Survey, day: str, reactor: pd.Series) -> bool:
    """Tells whether the days are those of a slow batch treatment.

    Nothing is fed in one, and its result goes one way from sample to sample.
    """
    days, moving = survey.values[day], (survey.values.groupby(reactor).nunique() > 1).any()
    if any(header.is_about("operation") for header in survey.headers.values()):
        return False
    if any(survey.headers[name].says("initial") for name in moving.index[moving]):
        return False
    for name, quantity in survey.target_quantities.items():
        if quantity in OUTPUTS or quantity == "efficiency":
            continue
        y = survey.targets[name]
        points = pd.DataFrame({"day": days, "y": y}).dropna().sort_values("day").groupby(reactor)
        ties = points.corr("spearman").xs("day", level=1)["y"].abs()
        # One that is soon complete then stays level.
        is_short = points["day"].nunique().median() <= _MOST_SAMPLES and days.min() == 0
        firsts = points["y"].first() / (y.max() if quantity == "removal" else points["y"].max())
        is_from_the_start = abs(firsts.median() - (quantity != "removal")) <= _FROM_THE_START
        if ties.median() > _ONE_WAY or (is_short and is_from_the_start):
            return True
    return False
