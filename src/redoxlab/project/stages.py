"""Says which settings each stage's results depend on, and whether they have changed."""

from collections.abc import Iterator, Mapping
from typing import Any

from redoxlab.study import Study

_DATA_PROCESSING = (
    *("seed", "data.sheet", "data.layout", "data.encoding", "data.decimal"),
    *("data.tables", "data.exclude", "data.corrections"),
    *("targets", "columns", "cleaning", "validation"),
)
_MODELLING = (*_DATA_PROCESSING, "modelling")
_OPTIMIZATION = (*_MODELLING, "goals", "roles", "optimization")

# The table itself is compared by its hash, so it may be moved or renamed.
SETTINGS_BEHIND = {
    "data_processing": _DATA_PROCESSING,
    "modelling": _MODELLING,
    "optimization": _OPTIMIZATION,
    "reporting": (
        *_OPTIMIZATION,
        "reporting",
        "description",
        "title",
        "data.description",
        "data.simulated",
    ),
    "prediction": (*_MODELLING, "prediction"),
}
DESCRIPTION = "description"  # a pipeline that builds on no run, and that none builds on

# With this in its environment, a run prints how far each step has come: "  Figures: 40 %".
TELL_PROGRESS = "REDOXLAB_TELL_PROGRESS"


def step_title(node_name: str) -> str:
    """Returns the line that a run prints when it begins that node."""
    return node_name.replace("_", " ").capitalize()


def changes(stage: str, before: Study, now: Study) -> list[str]:
    """Returns a phrase for each setting behind the stage that differs."""
    old, new = _settings_behind(stage, before), _settings_behind(stage, now)
    return [
        f"{key} was {old.get(key, 'not set')} and is now {new.get(key, 'not set')}"
        for key in old | new
        if old.get(key) != new.get(key)
    ]


def _settings_behind(stage: str, study: Study) -> dict[str, Any]:
    settings = study.model_dump(mode="json", exclude={"targets": {"__all__": {"goal"}}})
    # A goal steers only the search for an optimum.
    settings["goals"] = {name: target.goal for name, target in study.targets.items()}
    settings["roles"] = settings["columns"].pop("roles")  # a model trained without them still holds
    flat = {"targets": sorted(study.targets), **dict(flatten(settings))}
    return {
        key: value
        for key, value in flat.items()
        if any(key == used or key.startswith(f"{used}.") for used in SETTINGS_BEHIND[stage])
    }


def flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        # An empty grid is a setting too: it asks for the library's defaults.
        if isinstance(value, Mapping) and (value or prefix == "modelling.grids."):
            yield from flatten(value, f"{prefix}{key}.") if value else [(prefix + key, {})]
        elif value is not None and value != {}:
            yield prefix + key, value
