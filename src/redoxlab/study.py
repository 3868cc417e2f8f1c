"""Defines the typed settings of a study. This module imports no modelling library."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from redoxlab.errors import StudyError, did_you_mean

Aim = Annotated[float, Field(strict=True)]  # a result is to come as near to this as it can
Goal = Literal["maximize", "minimize", "none"] | Aim
Kind = Literal["removal", "remaining", "power_density", "voltage"]
Level = Literal["rows", "runs", "sources", "days"]
Strategy = Literal["race", "grid", "random", "bayesian"]
FormName = Literal["plain", "log_inputs", "charge", "kinetic", "rate"]
DesignKind = Literal[
    "factorial", "fractional", "plackett_burman", "definitive", "central_composite", "box_behnken",
    "orthogonal_array", "simplex_lattice", "simplex_centroid", "extreme_vertices",
    "optimal", "space_filling",
]  # fmt: skip
StatedRole = Literal["setting", "context", "rig", "observed", "result", "unused"]
Value = bool | float | str

MOST_RUNS = 400  # of a design


def _as_list(value: Any) -> Any:
    if value is None:
        return []
    value = value.tolist() if hasattr(value, "tolist") else value  # from NumPy or pandas
    return list(value) if isinstance(value, list | tuple | range) else [value]


def _without_nulls(value: Any) -> Any:
    """Drops each entry that is `null`, which takes back what an earlier layer of settings gave."""
    if isinstance(value, Mapping):
        return {key: entry for key, entry in value.items() if entry is not None}
    return {} if value is None else value


def _ordered(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError(f"write it as [low, high]: {pair[0]:g} is above {pair[1]:g}")
    return pair


OneOrMore = BeforeValidator(_as_list)
Names = Annotated[list[str], OneOrMore]
Interval = Annotated[tuple[float, float], AfterValidator(_ordered)]
Grid = dict[str, Annotated[list[Any], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]]
Entries = BeforeValidator(_without_nulls)


class Section(BaseModel):
    """Is the base of every group of settings."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _only_known_keys(cls, given: Any) -> Any:
        if given is None:
            return {}
        if isinstance(given, Mapping):
            for key in given:
                if key not in cls.model_fields:
                    hint = did_you_mean(str(key), cls.model_fields)
                    raise ValueError(f"unknown setting '{key}'. {hint}")
        return given


class Download(Section):
    """Says where a public table is fetched from."""

    url: str
    sha256: str = Field(pattern="^[0-9a-f]{64}$")


class Notation(Section):
    """Says how a file is written, where the file does not show that."""

    encoding: str | None = None
    decimal: Literal["point", "comma"] | None = None


class TableFormat(Notation):
    """Says where a plain table is, and how it is written."""

    path: Path | None = None
    sheet: str | None = None


class Rectangle(Section):
    """Says where some readings stand, and where each finds its conditions.

    Without `holds` it is an ordinary table, whose `header` rows name its columns.
    """

    file: str | None = None
    sheet: str | None = None
    cells: str
    header: Annotated[list[Annotated[int, Field(ge=1)]], OneOrMore] = []
    holds: str | None = None
    beside: Annotated[dict[str, Names], Entries] = {}  # by a column's letter
    above: Annotated[dict[int, Names], Entries] = {}  # by a row's number
    all: Annotated[dict[str, float | str], Entries] = {}
    only: Annotated[dict[str, Names], Entries] = {}  # the rows that say this in that column
    continues: Names = []  # the columns in which a blank stands for the cell above

    @model_validator(mode="after")
    def _is_of_one_form(self) -> Self:
        if self.holds is None and (self.beside or self.above):
            raise ValueError("beside and above need holds, which says what the cells hold")
        if self.holds is not None and self.header:
            raise ValueError("give header or holds, not both")
        return self


class Data(Notation):
    """Says which files hold the readings, and how to read them."""

    path: Path | Annotated[list[Path], Field(min_length=1)] | None = None
    sheet: str | list[str] | None = None
    tables: Annotated[list[Rectangle], OneOrMore] = []
    exclude: Names = []
    confirmed: Names = []
    corrections: Annotated[dict[str, float | str], Entries] = {}
    layout: Literal["auto", "long"] = "auto"
    download: Download | None = None
    description: str | None = None
    simulated: bool = False

    @property
    def paths(self) -> list[Path]:
        return _as_list(self.path)

    @property
    def sheets(self) -> list[str]:
        return _as_list(self.sheet)

    @model_validator(mode="after")
    def _names_each_once(self) -> Self:
        for key, names in [("path", self.paths), ("sheet", self.sheets)]:
            if twice := [str(name) for name in names if names.count(name) > 1]:  # type: ignore[attr-defined]
                raise ValueError(f"{key} lists '{twice[0]}' twice")
        return self


class Target(Section):
    """Describes one result, and which way is better."""

    goal: Goal | None = None
    kind: Kind | None = None
    range: Interval | None = None
    initial: Annotated[float, Field(gt=0)] | str | None = None
    product: tuple[str, str] | None = None
    quotient: tuple[str, str] | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.product and self.quotient:
            raise ValueError("give product or quotient, not both")
        if self.range and self.range[0] == self.range[1]:
            raise ValueError("the two ends of range are equal")
        return self


class Role(Section):
    """Says where a physical quantity is found: in a column, or as one value for all rows."""

    column: str | None = None
    value: float | None = Field(default=None, gt=0)
    unit: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, given: Any) -> Any:
        return {"column": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if self.column is not None and self.value is not None:
            raise ValueError("give column or value, not both")
        if self.value is not None and self.unit is None:
            raise ValueError("unit is missing: a value needs one")
        return self


class PhysicalRoles(Section):
    """Gives the column or the constant of each physical quantity."""

    current: Role | None = None
    current_density: Role | None = None
    area: Role | None = None
    volume: Role | None = None
    cell_voltage: Role | None = None
    time: Role | None = None
    resistance: Role | None = None
    flow: Role | None = None

    @model_validator(mode="after")
    def _each_has_an_origin(self) -> Self:
        for name, role in self:
            if role and name != "time" and role.column is None and role.value is None:
                raise ValueError(f"{name} needs a column or a value")
        return self


class Meaning(Section):
    """Says what one column is. Any other setting that names the column counts before it."""

    role: StatedRole | None = None
    unit: str | None = Field(default=None, min_length=1)


class Columns(Section):
    """Says what the columns are, where that should not be inferred."""

    meanings: Annotated[dict[str, Meaning], Entries] = {}
    ignore: Names = []
    keep: Names = []
    categorical: Names = []
    aliases: Annotated[dict[str, dict[str, Annotated[str, Field(min_length=1)]]], Entries] = {}
    time: str | None = None
    sweep: str | None = None
    day: str | None = None
    run: str | None = None
    source: str | None = None
    split: str | None = None
    block: str | None = None
    observed: Names = []
    controls: Annotated[dict[str, Annotated[list[Value], OneOrMore]], Entries] = {}
    properties: Annotated[dict[str, Names], Entries] = {}
    roles: PhysicalRoles = PhysicalRoles()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.time and self.sweep:
            raise ValueError("give time or sweep, not both: a curve has one axis")
        if self.day and (self.time or self.sweep):
            raise ValueError("a log by day has no curves: leave out time and sweep, or day")
        for column, synonyms in self.aliases.items():
            if chained := [name for name in synonyms.values() if synonyms.get(name, name) != name]:
                raise ValueError(f"aliases.{column}: '{chained[0]}' is itself renamed")
        return self


class Cleaning(Section):
    """Says what becomes of duplicates, outliers and blanks."""

    duplicates: Literal["within_curve", "all", "none"] = "within_curve"
    outliers: Literal["slips", "three_sigma", "none"] = "slips"
    sigma: float = Field(default=3.0, gt=0)
    neighbours: int = Field(default=5, ge=1)


class Validation(Section):
    """Says how the rows are split for scoring."""

    by: Literal["auto", Level] = "auto"
    test_size: float = Field(default=0.2, gt=0, le=0.5)
    folds: int = Field(default=5, ge=3)


class Modelling(Section):
    """Says which models compete, and how they are tuned."""

    models: Annotated[Names, Field(min_length=1)] | None = None
    search: Annotated[list[Strategy], OneOrMore, Field(min_length=1)] = ["race"]
    evaluations: int | None = Field(default=None, ge=1)
    grids: Annotated[dict[str, Grid], Entries] = {}
    forms: Annotated[list[FormName], OneOrMore, Field(min_length=1)] = list(get_args(FormName))
    blend: bool = True


class Swarm(Section):
    """Holds the settings of the particle swarms."""

    particles: int = Field(default=30, ge=2)
    iterations: int = Field(default=60, ge=1)
    restarts: int = Field(default=3, ge=1)
    c1: float = Field(default=1.5, ge=0)
    c2: float = Field(default=1.5, ge=0)
    w: float = Field(default=0.7, ge=0)
    constriction: Annotated[float, Field(gt=0, le=1, strict=True)] | Literal["auto"] = 1.0
    velocity_limit: float = Field(default=0.3, gt=0, le=1)

    @model_validator(mode="after")
    def _constriction_is_defined(self) -> Self:
        if self.constriction == "auto" and self.c1 + self.c2 <= 4:
            raise ValueError(f"constriction: auto needs c1 + c2 above 4, not {self.c1 + self.c2:g}")
        return self

    @property
    def constriction_factor(self) -> float:
        """Returns the given factor, or Clerc's K = 2 / |2 - φ - √(φ² - 4φ)| with φ = c1 + c2."""
        if self.constriction != "auto":
            return self.constriction
        phi = self.c1 + self.c2
        return 2 / abs(2 - phi - math.sqrt(phi**2 - 4 * phi))


class Constraint(Section):
    """Keeps a weighted sum of inputs, targets, charge or energy above `min` or below `max`."""

    terms: dict[str, float] = Field(min_length=1)
    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _limits_something(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give min, max or both")
        if not any(self.terms.values()):
            raise ValueError("every weight is 0")
        return self


class Desirability(Section):
    """Scores a result from 0 at the `worst` value of any use, to 1 at the `best` worth having.

    A goal that is a value is the best, and may have a worst on either side.
    """

    worst: float | Interval | None = None
    best: float | None = None
    weight: float = Field(default=1, gt=0)
    importance: float = Field(default=1, gt=0)


class Optimization(Section):
    """Says what may be changed, within which limits, and to what end."""

    fixed: Annotated[dict[str, Value], Entries] = {}
    context: Names = []
    free: Names = []
    bounds: Annotated[dict[str, Interval], Entries] = {}
    steps: Annotated[dict[str, Annotated[float, Field(gt=0)]], Entries] = {}
    log_scale: Names = []
    categories: Annotated[
        dict[str, Annotated[list[Value], OneOrMore, Field(min_length=1)]], Entries
    ] = {}
    candidates: Path | None = None
    objectives: Annotated[dict[str, Literal["maximize", "minimize"] | Aim], Entries] = {}
    constraints: Annotated[list[Constraint], OneOrMore] = []
    desirability: Annotated[dict[str, Desirability], Entries] = {}
    batch_size: int = Field(default=5, ge=0, le=100)
    region: Literal["near_data", "box"] = "near_data"
    caution: float | None = Field(default=None, ge=0, le=5)
    swarm: Swarm = Swarm()

    @property
    def near_data(self) -> bool:
        return self.region == "near_data"

    @property
    def deviations(self) -> float:
        """Returns the caution, in standard deviations.

        The swarm paper's search of the box has none.
        """
        return float(self.near_data) if self.caution is None else self.caution


class Planning(Section):
    """Holds the section `design`. Its factors are `optimization.bounds` and `.categories`."""

    kind: DesignKind | None = None
    runs: int | None = Field(default=None, ge=1, le=MOST_RUNS)
    levels: int | None = Field(default=None, ge=2, le=5)
    centre_points: int | None = Field(default=None, ge=0, le=50)
    replicates: int = Field(default=1, ge=1, le=10)
    blocks: int = Field(default=1, ge=1, le=20)
    times: Annotated[list[Annotated[float, Field(ge=0)]], OneOrMore] = []
    star_points: Literal["inside", "face", "outside"] = "inside"
    scatter: float | None = Field(default=None, gt=0)
    add: Literal["star_points", "fold_over", "optimal"] | None = None


class ScaleUp(Section):
    """Describes the larger batch that is to be sized."""

    volume: float = Field(gt=0)  # in litres
    removal: float = Field(gt=0, lt=100)
    time: float = Field(gt=0)  # in minutes


class Description(Section):
    """Holds what a description needs beyond the table."""

    price: float | None = Field(default=None, gt=0)  # of a kWh
    formula: str | None = None
    nitrogen: Literal["ammonium", "nitrogen", "nitrate"] = "ammonium"
    scale_up: ScaleUp | None = None
    channels: Annotated[dict[str, Value | dict[str, Value]], Entries] = {}


class Journal(Section):
    """Gives the width and the formats of the figures for a journal."""

    width: Literal[90, 140, 190]  # in millimetres
    formats: Annotated[list[Literal["pdf", "svg", "tiff", "png"]], OneOrMore] = ["pdf", "tiff"]


class Reporting(Section):
    """Says how much is explained and drawn."""

    journal: Journal | None = None
    shap_rows: int = Field(default=300, ge=10)
    surfaces: int = Field(default=3, ge=0)


class Compute(Section):
    """Says where the work runs, and how much of it is cached."""

    workers: int | None = Field(default=None, ge=1)
    scheduler: str | None = Field(default=None, min_length=1)
    cache_mb: float = Field(default=1000, ge=0)


class Prediction(TableFormat):
    """Says which rows to predict, and by which run's model."""

    run: str | None = Field(default=None, min_length=1)


class Study(Section):
    """Holds all the settings of a study."""

    study: str = "study"
    title: str | None = None
    experiment: str | None = Field(default=None, min_length=1)
    seed: int = Field(default=0, ge=0, lt=2**31)
    output_dir: Path = Path("data")
    data: Data = Data()
    targets: dict[str, Target] = {}
    columns: Columns = Columns()
    cleaning: Cleaning = Cleaning()
    validation: Validation = Validation()
    modelling: Modelling = Modelling()
    optimization: Optimization = Optimization()
    design: Planning = Planning()
    description: Description = Description()
    reporting: Reporting = Reporting()
    prediction: Prediction = Prediction()
    compute: Compute = Compute()

    @field_validator("targets", mode="before")
    @classmethod
    def _bare_names(cls, given: Any) -> Any:
        names = _as_list(given)
        return dict.fromkeys(names) if all(isinstance(name, str) for name in names) else given

    @model_validator(mode="after")
    def _has_the_essentials(self) -> Self:
        if not self.targets:
            raise ValueError("targets is missing: name at least one column to predict")
        if self.validation.by == "sources" and self.columns.source is None:
            raise ValueError("validation.by: sources needs columns.source")
        return self


def parse_study(settings: Mapping[str, Any]) -> Study:
    """Checks merged settings, and returns their study. Each wrong one gets a line in the error."""
    try:
        return Study.model_validate(settings)
    except ValidationError as error:
        problems: dict[str, str] = {}
        for detail in error.errors():
            where, what = _describe(detail)
            problems.setdefault(where, f"{where}: {what}" if where else what)
        raise StudyError("\n".join(problems.values())) from None


_IN_PLAIN_WORDS = {
    **dict.fromkeys(["model_type", "dict_type"], "should be a group of 'name: value' lines"),
    **dict.fromkeys(["int_type", "int_parsing", "int_from_float"], "should be a whole number"),
    **dict.fromkeys(["float_type", "float_parsing"], "should be a number"),
}


def _describe(detail: Mapping[str, Any]) -> tuple[str, str]:
    # pydantic adds the name of each failed member of a union to the path.
    members = ("bool", "float", "str", "constrained-", "literal[", "function-")
    path = [str(part) for part in detail["loc"]]
    if path[:2] == ["optimization", "constraints"] and len(path) > 2:
        path[1:3] = [f"constraints, number {int(path[2]) + 1}"]
    if path[:2] == ["data", "tables"] and len(path) > 2:
        path[1:3] = [f"tables, number {int(path[2]) + 1}"]
    if "worst" in path[3:4]:
        path = path[:4]
    if len(path) > 2 and path[0] in ("optimization", "data") and path[-1].startswith(members):
        path = path[:3]
    path = path[:2] if path[:2] in (["data", "path"], ["data", "sheet"]) else path
    path = path[:3] if path[2:3] in (["initial"], ["goal"]) else path
    if detail["type"] == "value_error":
        return ".".join(path), str(detail["ctx"]["error"])
    wanted = detail["msg"].replace("Input should", "should")
    if detail["type"] == "literal_error" and "'maximize'" in wanted:
        wanted += ", or a number to aim at"
    wanted = _IN_PLAIN_WORDS.get(detail["type"], wanted)
    return ".".join(path), f"{wanted} (given: {detail['input']!r})"
