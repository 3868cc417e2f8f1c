"""Sheets with a column for each run, beside the time or the load."""

import re
from collections import defaultdict
from itertools import takewhile

import numpy as np
import pandas as pd

from redoxlab.findings import Finding
from redoxlab.schema.headers import Header, read_header
from redoxlab.schema.inference.logs import OUTPUTS
from redoxlab.schema.names import match_column
from redoxlab.schema.runs import CURVE_POINTS
from redoxlab.schema.wide_headers import is_a_time, is_an_axis, mark_in, statistic_in
from redoxlab.tables.reshaping.run_labels import conditions_in, has_a_number
from redoxlab.tables.reshaping.spread import (
    Member,
    Spread,
    column_for,
    long_name,
    names_a_result,
    numbers_under,
    what_they_hold,
)

_UNIT = re.compile(r"\s*[(\[]([^\d()\[\]][^()\[\]]*)[)\]]")
_RESULTS = ("removal", "concentration", "cell_voltage", "power", "power_density", "uptake", "yield")
_OF_A_CELL = ("potential", "current", "current_density")
_ALIKE = 0.5  # as a rank correlation
_SAME_START = 0.12  # of the results' range


def runs_beside(cells: pd.DataFrame, headers: list[str], targets: list[str]) -> Spread | None:
    if len(targets) != 1 or not (axes := _axes(cells, headers)):
        return None
    target, named = targets[0], match_column(targets[0], cells.columns)
    others = [name for name in headers[headers.index(axes[0]) :] if name not in axes]
    statistics = [name for name in others if (own := statistic_in(name)) and own[0] == "error"]
    families = defaultdict(list)
    for name in others:
        is_of_its_kind = name not in statistics and not _is_another_thing(name, target, named)
        if is_of_its_kind and _may_be_a_run(cells[name], cells[axes[0]]):
            families[_unit_of(name)].append(name)
    possible = [own for own in families.values() if own[1:] and named in (None, *own)]
    family = max(possible, key=len, default=[])
    means = [name for name in family if statistic_in(name)]
    if len(family) - len(means) > 1:
        family, statistics = [name for name in family if name not in means], statistics + means
    if not family or named in statistics:
        return None
    stem, names = _stem_and_names(family)
    axis_of = {
        name: [a for a in axes if headers.index(a) < headers.index(name)][-1] for name in family
    }
    values = numbers_under(cells, family)
    values = values.loc[
        numbers_under(cells, axes[:1]).iloc[:, 0].dropna().sort_values(kind="stable").index
    ]
    labelled = _replicates(list(names.values()))
    # A current is as often one condition among others.
    is_swept = is_a_time(_own_part(axes[0])) or _is_of_a_cell(target, stem, family[0])
    if not (is_swept and any(name for name, _ in labelled)):
        return None
    findings: list[Finding] = []
    if named:
        if not _are_runs(values, names, named, is_alone=cells[axes[0]].is_unique):
            return None
        holds, findings = what_they_hold(stem, values.iloc[0], values.ffill().iloc[-1], family)
    elif _all_hold(
        target, stem, names, [name for name in headers if name not in family + axes + statistics]
    ):
        holds = long_name(target, stem if column_for(target, [stem]) else _unit_of(family[0]))
    else:
        return None
    members = [
        Member(header, holds, None, replicate, name, axis_of[header])
        for header, (name, replicate) in zip(family, labelled, strict=True)
    ]
    # Each run's other analytes would otherwise stand as conditions of all the runs.
    statistics += [
        name
        for name in others
        if name not in family + statistics
        and _unit_of(name) == _unit_of(family[0]) != ""
        and not read_header(name).says("initial", "dose")
        and _may_be_a_run(cells[name], cells[axes[0]])
    ]
    return Spread("runs", members, statistics, None, {target: holds}, findings)


def _axes(cells: pd.DataFrame, headers: list[str]) -> list[str]:
    """One column, or one before each run."""
    found = [
        name
        for name in headers
        if is_an_axis(_own_part(name)) and cells[name].nunique() >= CURVE_POINTS
    ]
    quantities = {name: read_header(_own_part(name)).quantity for name in found}
    wanted = (
        "duration" if "duration" in quantities.values() else next(iter(quantities.values()), None)
    )
    alike = [name for name in found if quantities[name] == wanted]
    return [name for name in alike if _own_part(name) == _own_part(alike[0])]


def _is_of_a_cell(*names: str) -> bool:
    return any(read_header(name).quantity in OUTPUTS for name in names)


def _own_part(header: str) -> str:
    return re.sub(r" \(column [A-Z]+\)$", "", header)


def _unit_of(header: str) -> str:
    found = _UNIT.search(_own_part(header))
    return f"({found[1]})" if found and read_header(f"x ({found[1]})").unit else ""


def _is_another_thing(name: str, target: str, named: str | None) -> bool:
    """The influent, another analyte, another wavelength, or the potential of one electrode."""
    header, wanted = read_header(_own_part(name)), read_header(target)
    is_an_electrode = header.is_about("electrode") and not (header.unknown or header.formulas)
    is_an_electrode &= len(_UNIT.sub("", header.name).split()) == 1
    is_an_analyte = header.says("pollution") and wanted.says("pollution") and not named
    is_a_colour = bool(re.search(r"\d ?nm\b", name)) and bool(named)
    is_before = header.says("initial") and not has_a_number(name)
    return (
        is_before
        or is_an_electrode
        or is_a_colour
        or (is_an_analyte and not wanted.substance <= header.substance)
    )


def _may_be_a_run(column: pd.Series, axis: pd.Series) -> bool:
    """A condition stays put along a curve, and has a header of its own kind."""
    name = _own_part(str(column.name))
    header, known = read_header(name), column[column != ""]
    if header.says_only(
        "run", "replicate", "counter", "number", "block", "date"
    ) and not has_a_number(name):
        return False
    is_its_own = header.quantity not in (None, *_RESULTS, *_OF_A_CELL) and not has_a_number(name)
    is_its_own &= not (header.quantity == "dose" and not header.says("dose"))  # Pt (%)
    # A control may be flat, but then it is named as its neighbours are.
    moves = (known != known.shift()).mean() > 0.5 or (axis.is_unique and not header.quantity)
    return bool(moves or (axis.is_unique and has_a_number(name))) and not is_its_own


def _stem_and_names(family: list[str]) -> tuple[str, dict[str, str]]:
    """What the headers share, and what is left of each."""
    unit = _unit_of(family[0])
    bare = [_UNIT.sub("", _own_part(name), 1) if unit else _own_part(name) for name in family]
    words = [re.findall(r"[^\s_]+", name) for name in bare]
    before, after = _shared(words), _shared([own[::-1] for own in words])
    # "pH" in "pH 3", and "mA" in "10 mA", belong to the name.
    first, last = _result_among(before), _result_among(after, -1)[::-1]
    names = [" ".join(own[len(first) : len(own) - len(last)]).strip(" ,;:()") for own in words]
    names = [re.sub(r"^-(?!\d)|-$|^(?:at|with|for) ", "", name).strip() for name in names]
    stem = " ".join([*(first or last), unit]).strip(" ,;:-")
    return stem, dict(zip(family, names, strict=True))


def _shared(words: list[list[str]]) -> list[str]:
    """Those with which all begin."""
    return [own[0] for own in takewhile(lambda own: len(set(own)) == 1, zip(*words, strict=False))]


def _result_among(words: list[str], step: int = 1) -> list[str]:
    """The most of the first words that still name a result and nothing else."""
    for count in range(len(words), 0, -1):
        header = read_header(" ".join(words[:count][::step]).strip(" ,;:-"))
        is_bare = not (header.says("run", "replicate", "ph", "dose", "initial") or header.unknown)
        if is_bare and (_is_a_result(header) or header.name in ("C", "c", "V")):
            return words[:count]
    return []


def _is_a_result(header: Header) -> bool:
    return header.quantity in _RESULTS or header.says("remaining") or header.is_about("absorbance")


def _are_runs(values: pd.DataFrame, names: dict[str, str], named: str, is_alone: bool) -> bool:
    """Whether the target's neighbours are other runs, and not other results of the same run."""
    own = read_header(names[named])
    patterns = {re.sub(r"[\d.,]+", "#", name) for name in names.values()}
    if not names[named] or (_is_a_result(own) and not has_a_number(own.name) and _unit_of(named)):
        return False
    if any(
        read_header(name).says("removal", "efficiency", "fit", "remaining")
        for name in names.values()
    ):
        return False
    if own.says("pollution") and read_header(named).quantity and len(patterns) > 1:
        return False
    ties = values.corr("spearman").to_numpy()[np.triu_indices(values.shape[1], 1)]
    if not (np.nan_to_num(ties, nan=1) > _ALIKE).mean() > 0.5:
        return False
    span = values.max(axis=None) - values.min(axis=None)
    starts_alike = values.iloc[0].max() - values.iloc[0].min() <= _SAME_START * span
    is_of_one_kind = all(read_header(name).says("material") for name in list(names.values())[:1])
    is_numbered = len(patterns) == 1 and has_a_number(own.name)
    if not is_alone:  # in a long table, Y1 and Y2 are two results
        amounts = conditions_in(list(names.values()), [])
        return is_numbered and any(read_header(name).quantity for name in amounts)
    return bool(is_numbered or starts_alike or is_of_one_kind)


def _all_hold(target: str, stem: str, names: dict[str, str], others: list[str]) -> bool:
    wanted = read_header(target)
    if any(
        wanted.quantity and read_header(name).quantity == wanted.quantity != "concentration"
        for name in others
    ):
        return False
    if any(read_header(name).says("removal", "efficiency") for name in names.values()):
        return False
    return bool(
        column_for(target, [stem]) if stem.split("(")[0].strip() else names_a_result(target)
    )


def _replicates(names: list[str]) -> list[tuple[str, str]]:
    """Each run's name and replicate. "pH 3" and "Run 3" are no third replicate."""
    marks = [mark_in(name) for name in names]
    rests = [mark.rest for mark in marks if mark]
    firsts = {mark.rest for mark in marks if mark and mark.mark.lower() in ("1", "a")}
    are_counted = len(set(rests)) > 1 and firsts == set(rests)
    found = []
    for position, (name, mark) in enumerate(zip(names, marks, strict=True)):
        statistic = statistic_in(name)
        if mark and (mark.is_a_replicate or (are_counted and rests.count(mark.rest) > 1)):
            found.append((mark.rest, mark.mark))
        elif names.count(name) > 1:
            found.append((name, str(names[: position + 1].count(name))))
        else:
            found.append((statistic[1] if statistic else name, ""))
    return found
