"""Says how the rectangles were read, and asks about the names that only stand in."""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain

import pandas as pd

from redoxlab.findings import Finding, about_columns, listed, question, quoted, setting_line
from redoxlab.schema.inference.bookkeeping import UNNAMED
from redoxlab.study import Columns, Target
from redoxlab.tables.cells.numbers import cell_text, rough_number
from redoxlab.tables.layout.added_columns import added_earlier
from redoxlab.tables.layout.sheets import Span
from redoxlab.tables.reshaping.conditions import REPLICATE, TIME, UNKNOWN_RESULT
from redoxlab.tables.reshaping.part import COLUMN, HEADER, PART, PLACE, ROW, Part

_TIME_UNITS = {"Minutes": "min", "Hours": "h", "Seconds": "s", "Days": "d"}
_KINDS = {"A removal, in %": "removal", "What is left, such as a concentration": "remaining"}


def described(parts: Sequence[Part]) -> list[Finding]:
    """Returns a sentence on each kind of rectangle."""
    places: dict[str, list[str]] = {}
    for part in parts:
        said = f"hold '{part.holds}'." if part.holds else "are an ordinary table."
        said += f" Their headers give {quoted(part.above, 8)}." * bool(part.above)
        said += f" Their titles give {quoted(part.table.all, 8)}." * bool(part.table.all)
        places.setdefault(said, []).append(part.sheet.address(part.table.cells))
    return [
        Finding("reshaped", f"The cells {listed(cells)} {said}") for said, cells in places.items()
    ]


def doubts(
    table: pd.DataFrame,
    parts: Sequence[Part],
    targets: Mapping[str, tuple[str, Target]],
    columns: Columns,
) -> list[Finding]:
    """Returns a question on times with no unit, and on readings with no name.

    `targets` has the study's key and settings for each of the long table's results.
    """
    findings, stated = [], [columns.meanings.get(TIME), columns.roles.time]
    is_time_made_up = any(TIME in part.frame and TIME not in part.names.values() for part in parts)
    if is_time_made_up and not any(setting and setting.unit for setting in stated):
        message = (
            f"In which unit are the sampling times {listed(map(cell_text, table[TIME]))}? Until "
            "that is known, k has no unit and there is no charge. If they are no times, correct "
            "their name under data.tables."
        )
        lines = (
            setting_line("columns.meanings", {TIME: {"unit": u}}) for u in _TIME_UNITS.values()
        )
        findings.append(
            question("doubtful_layout", message, dict(zip(_TIME_UNITS, lines, strict=True)), TIME)
        )
    for name, (key, target) in targets.items():
        if name.startswith(UNKNOWN_RESULT) and name != key and not target.kind:
            message = (
                f"What do the columns {quoted(table[HEADER])} hold? Until that is known, they are "
                f"'{name}', with no kinetics."
            )
            answers = {
                label: setting_line("targets", {key: {"kind": kind}})
                for label, kind in _KINDS.items()
            }
            findings.append(question("doubtful_layout", message, answers, name))
    return findings


def unlike_replicates(parts: Sequence[Part]) -> list[Finding]:
    """Returns a question on columns that only their place makes replicates, if they disagree."""
    ranges = []
    for part in (p for p in parts if p.holds and REPLICATE in p.frame):
        if REPLICATE in [*part.given, *chain(*part.beside.values())]:
            continue
        is_later = (part.frame[REPLICATE] != 1).to_numpy()
        values = part.frame[part.holds].map(rough_number).astype(float)
        groups = values.groupby([part.frame[name].astype(str) for name in [ROW, *part.above]])
        if groups.std().median() > groups.mean().std():
            rows, columns = part.frame[ROW], part.frame.loc[is_later, COLUMN].unique()
            spans = (Span(rows.min(), column, rows.max(), column) for column in columns)
            addresses = (part.sheet.address(str(span)) for span in spans)
            ranges += [address for address in addresses if address not in part.sheet.confirmed]
    message = (
        f"Are the cells {listed(ranges)} replicates? They have no header of their own and are "
        "taken for that, but differ more from the first than the experiments do among themselves."
    )
    answers = {
        "No, leave them out": setting_line("data.exclude", ranges),
        "Yes": setting_line("data.confirmed", ranges),
    }
    return [question("doubtful_layout", message, answers)] if ranges else []


def lacking_columns(
    table: pd.DataFrame, parts: Sequence[Part], optional: Collection[str]
) -> list[Finding]:
    """Returns a finding for each column that some sheets, files or blocks do not have."""
    findings = []
    apart = [*PLACE, *added_earlier(table, optional), *optional]
    for name in table.columns.difference(apart, sort=False):
        is_blank = (table[name] == "").groupby(table[PART]).all()
        parts_lacking = [parts[n] for n in is_blank.index[is_blank] if name not in parts[n].frame]
        if parts_lacking and len(set(table[name]) - {""}) > 1 and not name.startswith(UNNAMED):
            places = list(
                dict.fromkeys(part.sheet.place or part.table.cells for part in parts_lacking)
            )
            message = (
                f"{quoted(places)} {'have' if places[1:] else 'has'} no column '{name}', so it is "
                "blank there. If it goes by another header, make the two alike."
            )
            findings.append(about_columns("column_lacking", message, name))
    return findings
