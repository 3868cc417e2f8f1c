"""Reads resistors as they are written on a resistor box."""

import re
from collections.abc import Collection, Mapping

import pandas as pd

from redoxlab.chemistry.units import convert
from redoxlab.findings import Finding, about_rows
from redoxlab.schema.headers import read_header
from redoxlab.schema.words import found_under
from redoxlab.tables.cells.numbers import holds_numbers
from redoxlab.tables.files.grids import Cell

OPEN_CIRCUIT = "open_circuit"
_PRINTED = re.compile(r"(\d+)(?:[.,](\d+))? ?([kKM])(\d*)")  # 10k, 4.7k and 4k7
_OHMS = {"k": 1e3, "K": 1e3, "M": 1e6}


def is_an_open_circuit(cell: Cell) -> bool:
    return isinstance(cell, str) and ("∞" in cell or "open_circuit" in found_under("cells", cell))


def as_numbers(loads: pd.Series, unit: str | None) -> pd.Series:
    """Returns the loads with each printed value, such as 4k7, as a number in the column's unit."""
    per_ohm = convert(1.0, "ohm", unit or "ohm") or 1.0

    def read(cell: Cell) -> Cell:
        match = _PRINTED.fullmatch(cell) if isinstance(cell, str) else None
        if match is None:
            return cell
        return round(float(f"{match[1]}.{match[2] or match[4]}0") * _OHMS[match[3]] * per_ohm, 9)

    return loads.map(read).astype(object)


def open_circuits(
    cells: pd.DataFrame, units: Mapping[str, str], labels: Collection[str]
) -> tuple[pd.Index, list[Finding]]:
    """Finds the rows at open circuit.

    No number of ohms stands for them, so no model can take them.
    """
    for name, column in cells.items():
        if name not in labels and read_header(str(name), units.get(name)).quantity == "load":
            rows = column.index[column.map(is_an_open_circuit).astype(bool)]
            message = (
                f"These rows are at open circuit, where '{name}' has no value. No model learns "
                "from them, but a polarisation curve takes its open-circuit voltage from them."
            )
            if holds_numbers(column.drop(rows)):
                return rows, about_rows(OPEN_CIRCUIT, message, rows, name)
    return cells.index[:0], []
