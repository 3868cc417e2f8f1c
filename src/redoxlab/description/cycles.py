"""Cuts a logger's voltages into fed-batch cycles, and gives each its charge and efficiency."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.integrate import cumulative_trapezoid
from scipy.signal import find_peaks

from redoxlab.chemistry.oxygen_demand import coulombic_efficiency
from redoxlab.description.conditions import Replicates
from redoxlab.errors import StudyError
from redoxlab.findings import TO_FILL_IN, Finding, question, quoted, setting_line
from redoxlab.study import Study
from redoxlab.tables.instruments.feeds import Reactor, reactors_of
from redoxlab.tables.instruments.recordings import Recordings
from redoxlab.tables.quantities.cell_readings import COULOMBIC_EFFICIENCY
from redoxlab.tables.quantities.histories import STARTED

PEAK, CHARGE, DURATION = "peak voltage (mV)", "charge (C)", "duration (h)"
COMPARED = (PEAK, CHARGE, COULOMBIC_EFFICIENCY)
_MOST_POINTS, _SMOOTHED_OVER = 5000, 5  # of a trace
_DIP, _LEAST_PEAK = 0.3, 0.05  # between two cycles, of the peak; and of the reactor's highest
_RISEN = 0.03  # of the way from the dip to the next peak
_GAP, _LONG_GAP = 5, 0.05  # in usual intervals, and as a share of its cycle
_DEAD = 0.01  # of the best channel's voltage, or of one volt
_UNLISTED = 0.6  # of a usual cycle, from any listed feed
_HOUR = pd.Timedelta(hours=1)


@dataclass(frozen=True)
class Log:
    """Holds the cycles of every reactor in a logger's file."""

    cycles: pd.DataFrame
    traces: dict[str, pd.Series]  # by reactor: mV by hours since the start, thinned
    starts: dict[str, np.ndarray]  # of its cycles, in those hours
    stable: Replicates  # each reactor's mean over its stable cycles


def describe_log(recordings: Recordings, study: Study) -> tuple[Log, list[Finding]]:
    reactors, findings = reactors_of(recordings, study)
    when = recordings.log.index
    origin = when[0] if isinstance(when, pd.DatetimeIndex) else None
    hours = np.asarray(when if origin is None else (when - origin) / _HOUR)
    frames, traces, starts = [], {}, {}
    highest = recordings.log[[reactor.channel for reactor in reactors]].abs().quantile(0.99)
    is_live = highest >= _DEAD * min(1, highest.max())
    if dead := [reactor.name for reactor in reactors if not is_live[reactor.channel]]:
        message = f"No voltage to speak of was logged for {quoted(dead)}"
        if not is_live.any():
            raise StudyError(f"description.channels: {message}.")
        findings.append(Finding("dead_channel", f"{message}: left out, as not connected."))
    reactors = [reactor for reactor in reactors if is_live[reactor.channel]]
    for reactor in reactors:
        volts = pd.Series(recordings.log[reactor.channel].to_numpy(), hours).dropna()
        volts *= np.sign(volts.mean()) or 1  # the leads may be swapped
        trace = traces[reactor.name] = 1000 * _thinned(volts)
        cycles = _cycles(reactor, volts, trace.rolling(_SMOOTHED_OVER, 1, True).median(), origin)
        starts[reactor.name] = cycles["start"].to_numpy()
        if origin is not None:
            cycles["start"] = (
                (origin + cycles["start"] * _HOUR).dt.round("min").dt.strftime("%Y-%m-%d %H:%M")
            )
        frames.append(
            pd.DataFrame({"reactor": reactor.name} | reactor.conditions, cycles.index).join(cycles)
        )
    table = pd.concat(frames, ignore_index=True)
    if table[CHARGE].isna().all():
        message = "Which resistor were the cells on? Without it, no cycle has a charge."
        answer = setting_line("columns.roles.resistance", {"value": TO_FILL_IN, "unit": "ohm"})
        findings.append(question("resistor", message, {"This many ohms": answer}))
    elif recordings.feeds and table[COULOMBIC_EFFICIENCY].isna().all():
        message = (
            "No cycle has a coulombic efficiency. That needs the COD in and out, with their unit, "
            "feeds whose dates lie within the log, and the volume, as a column of the feeds or "
            "under columns.roles.volume."
        )
        findings.append(Finding("no_efficiency", message))
    if reactors[1:] and not any(reactor.conditions for reactor in reactors):
        message = "To compare the reactors, give each its conditions under description.channels."
        findings.append(Finding("no_conditions", message))
    return Log(table, traces, starts, _stable(table, reactors)), findings


def _thinned(volts: pd.Series) -> pd.Series:
    groups = np.arange(len(volts)) // -(-len(volts) // _MOST_POINTS)
    return volts.groupby(groups).median().set_axis(volts.index.to_series().groupby(groups).mean())


def _recoveries(smooth: pd.Series) -> np.ndarray:
    """Returns the hours at which the voltage leaves each dip for a new peak."""
    levels = np.concatenate([[0], smooth, [0]])
    peaks, found = find_peaks(levels, prominence=_LEAST_PEAK * levels.max())
    peaks = peaks[found["prominences"] >= _DIP * levels[peaks]] - 1
    starts = [smooth.index[0]]
    for before, peak in pairwise(peaks):
        between = smooth.iloc[before : peak + 1]
        low = between.min()
        if low < (1 - _DIP) * between.iloc[[0, -1]].min():  # equal peaks are equally prominent
            starts.append(between.index[between <= low + _RISEN * (between.iloc[-1] - low)][-1])
    return np.array(starts)


def _starts_and_feeds(
    reactor: Reactor, smooth: pd.Series, origin: pd.Timestamp | None
) -> pd.DataFrame:
    """Returns the feeds that the log covers, by the hour at which each cycle starts."""
    feeds, found = reactor.feeds, _recoveries(smooth)
    if origin is None or feeds["fed"].isna().all():
        # Feeds with no time can only be counted off, which needs one for each cycle.
        return feeds.set_axis(found) if len(feeds) == len(found) else feeds[:0].reindex(found)
    feeds = feeds.dropna(subset="fed").sort_values("fed")
    fed = ((feeds["fed"] - origin) / _HOUR).to_numpy(float)
    if (
        feeds["fed"] == feeds["fed"].dt.normalize()
    ).all():  # a date alone takes that day's recovery
        nearest = found[np.abs(found - 12 - fed[:, None]).argmin(axis=1)]
        fed = np.where(np.abs(nearest - 12 - fed) <= 24, nearest, fed)
    feeds = feeds.set_axis(fed)[np.diff(fed, append=np.inf) > 0]
    # A feed that the sheet lacks would join two cycles, and double their charge.
    usual = max(np.median(np.diff(hours)) if hours.size > 1 else 0 for hours in (found, fed))
    is_unlisted = np.abs(found - fed[:, None]).min(axis=0) > _UNLISTED * (
        usual or np.ptp(smooth.index)
    )
    feeds = feeds.reindex(feeds.index.union(found[is_unlisted]))
    ends = np.append(feeds.index[1:], np.inf)
    return feeds[(ends > smooth.index[0]) & (feeds.index < smooth.index[-1])]


def _cycles(
    reactor: Reactor, volts: pd.Series, smooth: pd.Series, origin: pd.Timestamp | None
) -> pd.DataFrame:
    feeds = _starts_and_feeds(reactor, smooth, origin).fillna(reactor.constants)
    hours, values = volts.index.to_numpy(), volts.to_numpy()
    edges, steps = np.append(feeds.index.to_numpy(float), hours[-1]), np.diff(hours)
    duration = np.diff(edges)

    def each_cycles(running_total: np.ndarray) -> np.ndarray:
        return np.diff(np.interp(edges, hours, running_total))

    by_volts, by_squares = (
        3600 * each_cycles(cumulative_trapezoid(y, hours, initial=0)) for y in (values, values**2)
    )
    missing = each_cycles(np.append(0, (steps * (steps > _GAP * np.median(steps))).cumsum()))
    missing += (hours[0] - edges[:-1]).clip(min=0)
    peaks = np.array([smooth.loc[start:end].max() for start, end in pairwise(edges)])
    ohms, charge = feeds["resistance"], by_volts / feeds["resistance"]
    removed = (feeds["COD in"] - feeds["COD out"]).fillna(
        feeds["COD in"] * feeds["COD removal"] / 100
    )
    # Over a whole batch, the coulombs of each hour's ampere meet the litres of each hour's flow.
    efficiency = coulombic_efficiency(charge / 3600, 1000 * feeds["volume"], removed)
    position = np.arange(len(feeds))
    is_cut_short = (position == 0) & (smooth.iloc[0] > peaks / 2) & feeds["fed"].isna().to_numpy()
    is_cut_short |= (position == len(feeds) - 1) & (smooth.iloc[-1] > peaks / 2)
    is_whole = ~is_cut_short & (missing <= _LONG_GAP * duration)
    sizes = pd.DataFrame({"peak": peaks, "charge": by_volts})
    usual = sizes[is_whole].iloc[is_whole.sum() // 2 :].median()
    has_started = (sizes >= STARTED * usual).all(axis=1).cummax().to_numpy() | (not is_whole.any())
    columns = {
        "cycle": position + 1,
        "start": edges[:-1],
        DURATION: duration,
        PEAK: peaks,
        CHARGE: charge,
        "energy (J)": by_squares / ohms,
        COULOMBIC_EFFICIENCY: efficiency,
        "gap (h)": missing,
        "state": np.select(
            [is_cut_short, ~is_whole, ~has_started], ["cut short", "gap", "start-up"], "stable"
        ),
    }
    return pd.DataFrame({name: np.asarray(values) for name, values in columns.items()})


def _stable(cycles: pd.DataFrame, reactors: list[Reactor]) -> Replicates:
    """Makes each reactor one replicate, since its cycles are no experiments of their own."""
    stable = cycles[cycles["state"] == "stable"].groupby("reactor", sort=False)
    values = stable[[*COMPARED, DURATION]].mean().dropna(axis=1, how="all")
    by_name = {reactor.name: reactor.conditions for reactor in reactors}
    settings = pd.DataFrame([by_name[name] for name in values.index], range(len(values)))
    if settings.shape[1] == 0:  # nobody has said that any two are alike
        settings = pd.DataFrame({"reactor": values.index})
    names = pd.DataFrame({"run names": values.index})
    return Replicates(
        settings, values.reset_index(drop=True), names, pd.Series(False, settings.index)
    )
