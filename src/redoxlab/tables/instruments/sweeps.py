"""Reads a potentiostat's sweep of voltage and current."""

import numpy as np
import pandas as pd

from redoxlab.chemistry.units import convert
from redoxlab.schema.names import match_column
from redoxlab.tables.instruments.bodies import Body, numbers_in

_FEWEST_READINGS = 50
_LARGEST_STEP = 0.1  # of a sweep's range. A table of several curves jumps back further


def sweep_in(body: Body, targets: list[str]) -> pd.DataFrame | None:
    """Returns the volts and amperes in their order, or None if they are no sweep."""
    volts, amperes = (
        [n for n, h in enumerate(body.headers) if h.dimension == kind]
        for kind in ("voltage", "current")
    )
    if not (volts and amperes):
        return None
    cells, columns = body.read(), {}
    for unit, places in [("V", volts), ("A", amperes)]:
        # What the user names comes first, and what was only set comes last.
        at = min(
            places,
            key=lambda n: (
                not match_column(body.headers[n].name, targets),
                body.headers[n].is_about("set_point"),
            ),
        )
        columns[unit] = numbers_in(cells[at], body.has_decimal_commas) * convert(
            1.0, str(body.headers[at].unit), unit
        )
    sweep = pd.DataFrame(columns).dropna()
    sweep = sweep[(sweep["A"] != 0) | (sweep["A"].shift(-1) != 0)]  # of a rest, only its end
    steps, span = sweep["V"].diff().abs(), np.ptp(sweep["V"]) if len(sweep) else 0
    # Its voltage moves in small steps, and is never held for long.
    is_swept = steps.max() < _LARGEST_STEP * span and np.histogram(sweep["V"], 10)[
        0
    ].max() < 0.25 * len(sweep)
    return sweep if len(sweep) >= _FEWEST_READINGS and is_swept else None
