"""Reads YAML as a chemist means it: NO is nitric oxide, 1:2 is a ratio, and 1e-3 is a number."""

import re
from typing import Any, ClassVar

import yaml


class _Loader(yaml.SafeLoader):
    """Reads plain scalars by YAML 1.2, not by the YAML 1.1 of PyYAML and OmegaConf."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Builds a mapping whose keys are always text.

        A repeated key is joined or refused, where PyYAML would silently replace the first.
        """
        mapping: dict[Any, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(
                    problem="put this name in quotes", problem_mark=key.start_mark
                )
            entry = self.construct_object(value, deep=True)
            if key.value in mapping:
                entry = _joined(mapping[key.value], entry, key)
            mapping[key.value] = entry
        return mapping


def _joined(first: Any, second: Any, key: yaml.Node, name: str | None = None) -> Any:
    """Joins the two values of a repeated key, or raises an error if they clash.

    A section may come again, so that an answer can be pasted at the end of the file.
    """
    if name and second is None:  # an answer may take a setting back
        return None
    if isinstance(second, dict) and (first is None or isinstance(first, dict)):
        joined = dict(first or {})
        for setting, entry in second.items():
            joined[setting] = (
                _joined(joined[setting], entry, key, setting) if setting in joined else entry
            )
        return joined
    are_lists = isinstance(first, list) and isinstance(second, list)
    if name and are_lists and all(isinstance(entry, str) for entry in first + second):
        return first + second
    problem = f"'{name or key.value}' is given twice"
    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)


for _tag, _pattern in {
    "null": r"~|null|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9]\d*)",
    "float": r"[-+]?(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d+)?",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None)


def load_yaml(text: str | bytes) -> Any:
    return yaml.load(text, _Loader)
