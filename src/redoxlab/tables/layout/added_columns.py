"""Names the columns that redoxlab adds to rows.

They come back when a filled-in batch is appended.
"""

from collections.abc import Collection, Iterable

import pandas as pd

from redoxlab.tables.layout.origins import ORIGIN_HEADERS

OBJECTIVE = "objective"
EXPLORATION = "exploration"  # the objective of a run that is no advice
DIRECTION = "direction"
IN_DOMAIN = "in_domain"
DOMAIN_NOTE = "domain_note"
NEAREST_ROWS = "nearest_rows"
REPEAT_ROW = "repeat_row"
CANDIDATE_ROW = "candidate_row"
SAFETY_NOTE = "safety_note"
DESIRABILITY = "desirability"
DESIGN_KIND = "design_kind"  # on a run sheet whose points do not show it
QUANTITY_HEADERS = {
    "charge": "charge (Ah/L)",
    "energy": "energy (kWh/m³)",
    "energy_per_order": "energy per order (kWh/m³)",
    "current_efficiency": "current efficiency (%)",
    "removal": "removal (%)",
}
_EVIDENCE = (
    *("best_measured", "best_measured_row", "gain", "beyond_measured", NEAREST_ROWS),
    *("on_a_bound", "nearly_as_good", "thin_margin", "compromise", DIRECTION),
    *(REPEAT_ROW, CANDIDATE_ROW, SAFETY_NOTE, DESIRABILITY, DESIGN_KIND, *ORIGIN_HEADERS),
)
ADDED_MARK = " (redoxlab)"


def unclashing_header(name: str, users: Collection[str]) -> str:
    """Returns the header for a column of ours, which yields to one of the user's."""
    return name + ADDED_MARK if name in users else name


def removal_header(target: str) -> str:
    """Returns the header for the removal that a predicted concentration implies."""
    return f"{target} {QUANTITY_HEADERS['removal']}"


def added_earlier(cells: pd.DataFrame, targets: Iterable[str]) -> list[str]:
    """Returns the columns of a table that an earlier run wrote."""
    removal = [removal_header("").strip() + end for end in ("", " low", " high")]
    parts = ("predicted", "low", "high", "verdict", *removal)
    predictions = [f"{target} {part}" for target in targets for part in parts]
    certain = [name for name in [*predictions, IN_DOMAIN, DOMAIN_NOTE] if name in cells]
    # A researcher may have a "gain" or a "charge (Ah/L)" too, but not in those rows alone.
    is_proposed = (cells[certain] != "").any(axis=1)
    is_proposed |= cells.get(OBJECTIVE, pd.Series("", cells.index)) == EXPLORATION
    computed = [f"{h}{end}" for h in QUANTITY_HEADERS.values() for end in ("", " low", " high")]
    possible = [OBJECTIVE, *_EVIDENCE, *computed]
    return [
        name
        for name in map(str, cells.columns)
        if name in certain
        or name.endswith(ADDED_MARK)
        or (
            name in possible
            and name + ADDED_MARK not in cells
            and ("_" in name or (is_proposed.any() and (cells.loc[~is_proposed, name] == "").all()))
        )
    ]


def is_a_batch(cells: pd.DataFrame, targets: Iterable[str]) -> bool:
    """Tells a sheet of next experiments from a table to which one was appended."""
    added = added_earlier(cells, targets)
    return DESIGN_KIND not in added and bool((cells[added].head(1) != "").any(axis=None))
