"""YAML as a chemist means it: NO is nitric oxide, 1:2 is a ratio, and 1e-3 is a number."""

import re
from typing import Any, ClassVar

import yaml


class _Loader(yaml.SafeLoader):
    """Plain scalars follow YAML 1.2, not the YAML 1.1 of PyYAML and OmegaConf."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Keys are always text, and a repeated one would silently replace the first."""
        mapping = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(
                    problem="put this name in quotes", problem_mark=key.start_mark
                )
            if key.value in mapping:
                problem = f"'{key.value}' is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            mapping[key.value] = self.construct_object(value, deep=True)
        return mapping


for _tag, _pattern in {
    "null": r"~|null|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9]\d*)",
    "float": r"[-+]?(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d+)?",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None)


def load_yaml(text: str | bytes) -> Any:
    return yaml.load(text, _Loader)
