"""Holds the schema: each column's role, quantity, unit and limits, and why we think so."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from redoxlab.chemistry.limits import NOT_NEGATIVE, UNLIMITED, Limits
from redoxlab.findings import Finding
from redoxlab.schema.names import match_column
from redoxlab.study import Goal, Target

InputRole = Literal["setting", "context", "rig", "time", "sweep", "property", "observed"]
Role = Literal[InputRole, "result", "target", "run", "source", "block", "split", "unused"]
Quantity = Literal[
    # "time" is that of the treatment, and "duration" any other.
    "time", "duration", "current", "current_density", "cell_voltage", "potential", "load",
    "area", "volume", "dose", "concentration", "pH", "temperature", "spacing", "length", "mass",
    "flow", "speed", "pressure", "conductivity", "turbidity", "count", "charge", "energy", "cost",
    "power", "power_density", "resistance", "removal", "remaining", "uptake", "yield",
    "efficiency", "rate_constant", "pollutant", "material", "date", "day", "split",
]  # fmt: skip

BLANK = "(blank)"  # the label of an empty cell
_NEXT_TO_NOTHING = 1e-30
_BARE = ("true", "false", "yes", "no", "none", BLANK)
_ELEMENTS = (
    "H|He|Li|Be|B|C|N|O|F|Ne|Na|Mg|Al|Si|P|S|Cl|Ar|K|Ca|Sc|Ti|V|Cr|Mn|Fe|Co|Ni|Cu|Zn|Ga|Ge|As|Se"
    "|Br|Kr|Rb|Sr|Y|Zr|Nb|Mo|Tc|Ru|Rh|Pd|Ag|Cd|In|Sn|Sb|Te|I|Xe|Cs|Ba|La|Ce|Pr|Nd|Sm|Eu|Gd|Tb|Dy"
    "|Ho|Er|Tm|Yb|Lu|Hf|Ta|W|Re|Os|Ir|Pt|Au|Hg|Tl|Pb|Bi|Th|U"
)
FORMULA = re.compile(rf"(?:(?:{_ELEMENTS})\d*)+")
_COUNT = r"[\d₀-₉²³]"
_ATOM = rf"(?:{_ELEMENTS}){_COUNT}*+"
_GROUP = rf"[(\[](?:{_ATOM}|\((?:{_ATOM})+\){_COUNT}*)+[)\]]"  # II and VI read as atoms too
# A formula with its groups, water and charge: Fe2+, Cr(VI), (NH4)2SO4, K3[Fe(CN)6], FeSO4·7H2O
SPECIES = re.compile(
    rf"(?<!\w)(?:{_ATOM}|{_GROUP}{_COUNT})(?:{_ATOM}|{_GROUP}{_COUNT}*|·\d*)*[-+⁺⁻]?(?!\w)"
)
_INPUT_ROLES = InputRole.__args__  # type: ignore[attr-defined]


@dataclass(frozen=True)
class Product:
    """Describes a column as a constant times powers of other conditions."""

    constant: float
    powers: dict[str, float]

    @property
    def parts(self) -> list[str]:
        return list(self.powers)

    def of(self, rows: Any) -> np.ndarray:
        with np.errstate(all="ignore"):
            factors = [np.abs(rows[name]) ** power for name, power in self.powers.items()]
        values = self.constant * np.prod(factors, axis=0)
        return np.where(np.isfinite(values), values, np.nan)


@dataclass(frozen=True)
class Total:
    """Describes a column as a weighted sum of other conditions."""

    weights: dict[str, float]

    @property
    def parts(self) -> list[str]:
        return list(self.weights)

    def of(self, rows: Any) -> np.ndarray:
        return np.sum([weight * rows[name] for name, weight in self.weights.items()], axis=0)


@dataclass(frozen=True)
class Initial:
    """Holds the amount with which a run began: a multiple of an input, or the same for all."""

    column: str | None
    factor: float
    unit: str | None = None

    def of(self, rows: Any) -> Any:
        return self.factor * (1.0 if self.column is None else np.asarray(rows[self.column], float))

    def per_point(self, rows: Any) -> Any:
        """Returns the amount that one point of removal takes away."""
        return np.maximum(self.of(rows), _NEXT_TO_NOTHING * self.factor) / 100

    def removal(self, rows: Any, left: Any) -> Any:
        return 100 - left / self.per_point(rows)

    def left(self, rows: Any, removal: Any) -> Any:
        return (100 - removal) * self.per_point(rows)


@dataclass(frozen=True)
class Column:
    """Says what one column is, and why."""

    name: str
    role: Role
    why: str
    quantity: Quantity | None = None
    unit: str | None = None
    numeric: bool = True
    low: float | None = None  # None is no limit: JSON has no infinity
    high: float | None = None
    declared: bool = False  # whether the study gave the role, or a target's kind
    question: Finding | None = None  # while there is one, the column feeds no formula
    goal: Goal | None = None  # of a target; None where it is not known
    label: str | None = None  # the column whose property this is
    by_label: dict[str, float | str] = field(default_factory=dict)
    product: Product | None = None
    total: Total | None = None
    key: str | None = None  # a target's name in the study, where the layout gave it another
    start: Initial | None = None  # of a target that is what remains, in its own unit
    concentration: Initial | None = None  # at the start, of what a target says is removed
    is_oxygen_demand: bool = False

    @property
    def is_input(self) -> bool:
        return self.role in _INPUT_ROLES

    @property
    def formula(self) -> Product | Total | None:
        """Returns how the table works it out from other inputs, if it does."""
        return self.product or self.total

    @property
    def limits(self) -> Limits:
        return (
            -math.inf if self.low is None else self.low,
            math.inf if self.high is None else self.high,
        )

    def within(self, limits: Limits) -> Self:
        low, high = (end if math.isfinite(end) else None for end in limits)
        return replace(self, low=low, high=high)

    def limits_after(self, measured: pd.Series) -> Limits:
        """Returns a target's limits. One that has none, and was never negative, stays so."""
        return NOT_NEGATIVE if self.limits == UNLIMITED and measured.min() >= 0 else self.limits

    @property
    def complete_removal(self) -> float | None:
        """Returns the value of a complete removal, or None for a column that is no removal."""
        low, high = self.limits
        if self.quantity == "removal" and low == 0 and high <= 100:
            return 100.0 if high > 1 else 1.0
        return None


@dataclass(frozen=True)
class Meter:
    """Says where formulas find a physical quantity: in a column, or as one value for all rows."""

    column: str | None
    value: float | None
    unit: str | None


@dataclass(frozen=True)
class Schema:
    """Says what all the columns of a table are."""

    columns: dict[str, Column]  # in the table's order, and then any computed target
    inferred: dict[str, Column]  # the same, without the settings that may change after training
    meters: dict[str, Meter] = field(default_factory=dict)  # by the names of `columns.roles`
    notes: list[Finding] = field(default_factory=list)

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def named(self, *roles: Role) -> list[str]:
        return [name for name, column in self.columns.items() if column.role in roles]

    def first(self, role: Role) -> str | None:
        return next(iter(self.named(role)), None)

    def as_asked(self, targets: Mapping[str, Target]) -> dict[str, tuple[str, Target]]:
        """Returns, for each target, its name and its settings in a study, if it has any there."""
        header_by_key = {self[name].key or name: name for name in self.named("target")}
        matches = (
            (match_column(key, header_by_key), key, target) for key, target in targets.items()
        )
        asked = {header_by_key[found]: (key, target) for found, key, target in matches if found}
        return asked | {
            name: (name, Target()) for name in header_by_key.values() if name not in asked
        }

    def with_columns(self, *columns: Column) -> "Schema":
        """Returns the schema as if these columns had been inferred so.

        The study's settings must then be applied again.
        """
        inferred = self.inferred | {column.name: column for column in columns}
        return Schema(inferred, inferred)

    def measuring(self, *quantities: Quantity) -> list[str]:
        """Returns the inputs that surely hold one of these, and any column that a formula reads."""
        metered = {meter.column for meter in self.meters.values()}
        return [
            name
            for name, column in self.columns.items()
            if column.quantity in quantities
            and column.role != "target"
            and (name in metered or (column.is_input and not column.question))
        ]

    def only(self, quantity: Quantity) -> str | None:
        """Returns the column that the study names for a quantity, or else the one input with it."""
        names, meter = self.measuring(quantity), self.meters.get(quantity)
        if meter and meter.column:
            return meter.column if meter.column in names else None
        return names[0] if len(names) == 1 else None

    @property
    def current(self) -> str | None:
        return self.only("current_density") or self.only("current")

    @property
    def drive(self) -> str | None:
        """Returns the column that says how hard a treatment is driven.

        A fuel cell has none, since its current is drawn.
        """
        removes = any(self[n].quantity in ("removal", "remaining") for n in self.named("target"))
        return self.current if removes or self.only("time") else None

    @property
    def findings(self) -> list[Finding]:
        return [c.question for c in self.columns.values() if c.question] + self.notes

    @property
    def formulas(self) -> dict[str, Product | Total]:
        """Returns those of the inputs that are worked out, each after those that it is made of."""
        found = {n: formula for n in self.named("observed") if (formula := self[n].formula)}

        def depth(name: str) -> int:
            return 1 + max(map(depth, found[name].parts)) if name in found else 0

        return {name: found[name] for name in sorted(found, key=depth)}

    def properties_of(self, label: str) -> list[Column]:
        return [self[name] for name in self.named("property") if self[name].label == label]

    def with_properties(self, rows: pd.DataFrame, *labels: str) -> pd.DataFrame:
        """Returns the rows, with the properties of these columns as their labels have them."""
        properties = [column for label in labels for column in self.properties_of(label)]
        return rows.assign(**{c.name: property_values(c, rows[c.label]) for c in properties})

    @property
    def frame(self) -> pd.DataFrame:
        lines = [
            (c.name, c.role, c.quantity or "", c.unit or "", _limits_text(c), c.why)
            for c in self.columns.values()
        ]
        return pd.DataFrame(lines, columns=["column", "role", "quantity", "unit", "limits", "why"])


def worked_out_again(
    formulas: Mapping[str, Product | Total], before: pd.DataFrame, after: pd.DataFrame
) -> pd.DataFrame:
    """Returns the rows `after` a change, with all that follows from it by a formula."""
    for name, formula in formulas.items():
        if {name, *formula.parts} <= set(after):
            has_changed = (after[formula.parts] - before[formula.parts]).abs().gt(0).any(axis=1)
            after = after.assign(**{name: after[name].mask(has_changed, formula.of(after))})
    return after


def property_values(column: Column, labels: pd.Series | np.ndarray) -> np.ndarray:
    unknown = np.nan if column.numeric else BLANK
    values = [column.by_label.get(label, unknown) for label in labels]
    return np.array(values, dtype=float if column.numeric else object)


def setting_text(value: object) -> str:
    return f"{value:.10g}".replace("nan", "unknown") if isinstance(value, float) else str(value)


def conditions_text(conditions: Mapping[str, object]) -> str:
    """Writes conditions as in 'Phenol, pH 7'.

    A label that says nothing alone gets its column's name, as a number does.
    """
    return ", ".join(
        value
        if isinstance(value, str) and value.casefold() not in _BARE and any(map(str.isalpha, value))
        else f"{name} {setting_text(value)}"
        for name, value in conditions.items()
    )


def _limits_text(column: Column) -> str:
    if column.low is None:
        return ""
    return (
        f"{column.low:g} or more" if column.high is None else f"{column.low:g} to {column.high:g}"
    )
