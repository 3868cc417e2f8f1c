"""Tells a target that is spread over several columns from one column of an ordinary table."""

import numpy as np

from redoxlab.schema.headers import read_header
from redoxlab.tables.reshaping.captioned import Captioned
from redoxlab.tables.reshaping.conditions import REPLICATE, RUN, SERIES, TIME, noun_for
from redoxlab.tables.reshaping.headings import conditions_above, is_one_curve, rows_of
from redoxlab.tables.reshaping.matching import OTHER, SILENT
from redoxlab.tables.reshaping.readings import Readings

_ALIKE = 0.5  # as a rank correlation


def is_spread(table: Captioned, target: str, readings: Readings) -> bool:
    """Tells whether these cells are the target's, and need more than a header to be read."""
    columns, exact = readings.columns, table.exact[target]
    if readings.match == OTHER or (exact and not columns[1:]):
        return len(exact) > len(columns) and readings.match != OTHER
    above = conditions_above(table, readings)
    names = {name for line in above.values() for name in line}
    if exact[1:] or (not exact and readings.match > SILENT):
        return bool(names or not exact)
    captions = table.captions((exact or columns)[0])
    is_numbered = any(table.caption(row, columns[0]).is_bare for row in above)
    is_stated = any(caption.statements for caption in captions) or bool({REPLICATE, TIME} & names)
    is_stated |= is_numbered and not names <= {SERIES, RUN}
    is_of_curves = is_one_curve(table, readings, target)
    if exact:
        is_one_of_them = bool(names) and any(caption.tells_apart for caption in captions)
        return is_one_of_them and (is_stated or (is_of_curves and _go_together(table, columns)))
    header = read_header(target)
    is_a_result = header.quantity or header.says("remaining") or header.is_about("absorbance")
    if not columns[1:]:
        is_a_run = _are_things(table, columns) or any(c.statements or c.mark for c in captions)
        return bool(is_a_result and is_of_curves and is_a_run)
    are_alike = _are_things(table, columns) or _go_together(table, columns)
    return bool(names and (is_stated or (is_a_result and are_alike)))


def is_another_spread(table: Captioned, readings: Readings) -> bool:
    """Tells whether several columns plainly hold one other quantity, each under its conditions."""
    columns = readings.columns
    if not (readings.match == OTHER and columns[1:] and conditions_above(table, readings)):
        return False
    is_stated = any(caption.statements for column in columns for caption in table.captions(column))
    return is_stated or (_are_things(table, columns) and is_one_curve(table, readings))


def goes_with(table: Captioned, family: Readings, target: Readings) -> bool:
    """Tells whether another quantity was read under the same conditions as the target."""
    if family.labels:
        return len(rows_of(table, family)) > 1 or table.naming != table.block.columns[0]
    over_family, over_target = (
        list(conditions_above(table, readings).values()) for readings in (family, target)
    )
    return (
        bool(family.quantity.words and family.columns[1:] and over_family)
        and over_family == over_target
    )


def _are_things(table: Captioned, columns: list[int]) -> bool:
    return noun_for([table.names[column] for column in columns]) is not None


def _go_together(table: Captioned, columns: list[int]) -> bool:
    ties = table.values(columns).corr("spearman").to_numpy()[np.triu_indices(len(columns), 1)]
    return bool(2 * (np.nan_to_num(ties, nan=1) > _ALIKE).sum() > len(ties) or not len(ties))
