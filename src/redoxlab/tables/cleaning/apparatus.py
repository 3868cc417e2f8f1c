"""Finds the size of the rig and what drives it: in inputs, in constant columns, or as declared."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from redoxlab.chemistry.units import ROLE_UNITS, converts
from redoxlab.errors import StudyError
from redoxlab.schema.columns import Column, Meter, Quantity, Schema
from redoxlab.schema.headers import Header, read_header
from redoxlab.schema.inference.inputs import doubt_about_rig
from redoxlab.schema.names import match_column
from redoxlab.schema.presence import OtherAgents, is_an_electrolysis
from redoxlab.tables.cells.typed_units import in_unit

if TYPE_CHECKING:
    from redoxlab.tables.cleaning.clean_table import CleanTable

SIZES: tuple[Quantity, ...] = ("area", "volume")
DRIVES: tuple[Quantity, ...] = ("current_density", "current", "cell_voltage")


@dataclass(frozen=True)
class Apparatus:
    """Holds the size of the rig and what drives it.

    A value that is only declared gets a column's name here, such as "Volume (mL)".
    """

    columns: dict[str, Column]  # with their quantity and unit
    sure: dict[Quantity | None, list[str]]  # of those, the ones that a formula may rest on
    constants: dict[str, float]  # of those that are no inputs
    drive: str | None  # the current or else the voltage, if this is an electrolysis
    is_a_batch: bool
    agents: OtherAgents

    @classmethod
    def of(cls, table: "CleanTable") -> Self:
        schema, columns, constants = table.schema, dict[str, Column](), dict[str, float]()
        sure: dict[Quantity | None, list[str]] = {
            quantity: [] for quantity in (*SIZES, *DRIVES, "time")
        }
        for name, column in schema.columns.items():
            quantity = column.quantity or read_header(name, column.unit).quantity
            is_steady = (
                column.role == "unused" and column.numeric and table.constants.get(name, 0) != 0
            )
            is_known = quantity == column.quantity and not column.question
            is_known |= (
                is_steady and quantity in SIZES and not _may_be_of_something_else(read_header(name))
            )
            if quantity not in sure or not (
                is_steady or (name in table.inputs and quantity != "time")
            ):
                continue
            if is_known or (quantity in SIZES and column.role in ("rig", "unused")):
                columns[name] = replace(column, quantity=quantity)
                constants |= {name: table.numbers_in(name).max()} if is_steady else {}
                sure[quantity] += [name] * is_known
        for quantity in (*SIZES, *DRIVES):
            if (meter := schema.meters.get(quantity)) and meter.value:
                name = f"{quantity.replace('_', ' ').capitalize()} ({meter.unit})"
                why = f"columns.roles.{quantity} gives it"
                columns[name] = Column(name, "rig", why, quantity, meter.unit, low=0.0)
                constants[name], sure[quantity] = meter.value, [name]
            elif meter and meter.column in columns:
                sure[quantity] = [str(meter.column)]
        drives = [names[0] for quantity in DRIVES if len(names := sure[quantity]) == 1]
        drives.sort(key=constants.__contains__)
        removes = any(schema[name].quantity in ("removal", "remaining") for name in table.targets)
        is_driven = drives and removes and is_an_electrolysis(schema) and not table.runs.day
        has_a_flow = any(column.quantity == "flow" for column in schema.columns.values())
        agents = OtherAgents.of(schema, table.constants, table.inputs)
        return cls(
            columns, sure, constants, drives[0] if is_driven else None, not has_a_flow, agents
        )

    def holding(self, *quantities: Quantity) -> list[str]:
        return [name for name, column in self.columns.items() if column.quantity in quantities]

    def completed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Returns the rows with the table's own value of each constant that they do not give."""
        given = {n: rows[n].fillna(v) if n in rows else v for n, v in self.constants.items()}
        return rows.assign(**given) if given else rows

    def constants_among(self, headers: Collection[str]) -> dict[str, tuple[str, str | None]]:
        """Returns, by each constant that one of these headers gives, that header and its unit."""
        found: dict[str, tuple[str, str | None]] = {}
        for name in self.constants:
            quantity = self.columns[name].quantity
            alike = [
                header
                for header in map(read_header, headers)
                if ("time" if header.is_a_sure_time else header.quantity) == quantity
                and self.sure[quantity] == [name]
                and not (quantity in SIZES and _may_be_of_something_else(header))
            ]
            if same := match_column(name, headers):
                found[name] = same, None
            elif len(alike) == 1:
                found[name] = alike[0].name, alike[0].unit
        return found

    def unplaced(self, headers: Collection[str]) -> list[str]:
        """Returns those of the headers that may be meant for the rig, and were not taken for it."""
        taken = [header for header, _ in self.constants_among(headers).values()]
        return [
            h
            for h in headers
            if h not in taken and self.holding(*SIZES) and read_header(h).quantity in SIZES
        ]

    def in_its_unit(self, name: str, values: Any, unit: str | None) -> Any:
        """Converts a constant's new values. With no unit, they are taken to be in the table's."""
        if not (unit and (known := self.columns[name].unit)):
            return values
        if (factor := in_unit(1.0, unit, known)) is None:
            raise StudyError(f"'{name}' is given in {unit}, but the model was trained in {known}.")
        return values * float(f"{factor:.12g}")

    def metered(self, schema: Schema, names: Collection[str]) -> Schema:
        """Returns the schema in which the formulas read those of the `names` that are sure."""
        meters = {
            str(column.quantity): Meter(name, None, column.unit)
            for name, column in self.columns.items()
            if name in names
            and self.sure[column.quantity] == [name]
            and converts(column.unit, ROLE_UNITS[str(column.quantity)][0])
        }
        added = {n: self.columns[n] for n in self.constants if n in names}
        return replace(schema, columns=schema.columns | added, meters=schema.meters | meters)


def _may_be_of_something_else(header: Header) -> bool:
    """Tells whether a size may be of something but the rig.

    A lone symbol, such as V, is the rig's.
    """
    words = tuple(word for word in header.unknown if word[1:])
    return doubt_about_rig(replace(header, unknown=words))
