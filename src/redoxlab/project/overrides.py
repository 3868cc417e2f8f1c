"""Parses `--params`. Kedro's own parser cannot carry a list, a label with a comma, or NO."""

import re
from typing import Any

import yaml

from redoxlab.errors import StudyError
from redoxlab.project.yaml_text import load_yaml
from redoxlab.study import Target

_AS_TYPED = ("study", "experiment", "prediction.run", "compute.scheduler")
# Below these, a key is a column's name, which may hold dots of its own.
_BY_COLUMN = re.compile(
    rf"(optimization)\.(fixed|bounds|steps|categories|objectives)\.(.+)|(targets)\.(.+?)(?:\.({'|'.join(Target.model_fields)}))?"
)


def parse_overrides(text: str) -> dict[str, Any]:
    """Returns 'seed=3,modelling.models=[linear,knn]' as nested settings."""
    items: list[str] = []
    for piece in text.split(","):
        if items and ("=" not in piece or "=" not in items[-1] or _is_open(items[-1])):
            items[-1] += f",{piece}" if piece.strip() else ""
        elif piece.strip():
            items.append(piece)
    settings: dict[str, Any] = {}
    for item in items:
        key, equals, value = (part.strip() for part in item.partition("="))
        if not equals or not key:
            raise StudyError(f"--params: write '{item}' as name=value.")
        match = _BY_COLUMN.fullmatch(key)
        *parents, last = filter(None, match.groups()) if match else key.split(".")
        branch = settings
        for parent in parents:
            if not isinstance(branch.get(parent), dict):
                branch[parent] = {}
            branch = branch[parent]
        branch[last] = _value(key, value)
    return settings


def _is_open(item: str) -> bool:
    value = item.partition("=")[2].lstrip()
    return value.startswith(("[", "{")) and len(re.findall(r"[\[{]", value)) > len(
        re.findall(r"[\]}]", value)
    )


def _value(key: str, text: str) -> Any:
    if key == "data.path" and text.startswith("[") and text.endswith("]"):
        return [path.strip(" '\"") for path in text[1:-1].split(",")]  # YAML would read a backslash
    if key in _AS_TYPED or key.endswith(("path", "output_dir", "optimization.candidates")):
        return None if text == "null" else text
    if text.startswith(("[", "{", "'", '"')) or re.fullmatch(r"[\w.+~-]*", text):
        try:
            value = load_yaml(text)
        except yaml.YAMLError:
            raise StudyError(
                f"--params: cannot read {key}={text}. Check brackets and quotes."
            ) from None
        return value if text != "-" else text
    return text
