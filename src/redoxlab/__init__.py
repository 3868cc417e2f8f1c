"""Turns a table of electrochemical experiments into models, explanations and best conditions.

Start with `analyse`. docs/python.md describes every name here.
"""

import importlib
from typing import TYPE_CHECKING, Any

from redoxlab.errors import StudyError

if TYPE_CHECKING:
    from redoxlab.analysis.description import Described, describe
    from redoxlab.analysis.library import analyse, design, search_space, suggest
    from redoxlab.analysis.planning import Design
    from redoxlab.analysis.reading import Reading, read
    from redoxlab.analysis.regressor import Regressor
    from redoxlab.analysis.result import Model, Result
    from redoxlab.optimize.space.search_space import SearchSpace

__all__ = [
    "Described",
    "Design",
    "Model",
    "Reading",
    "Regressor",
    "Result",
    "SearchSpace",
    "StudyError",
    "analyse",
    "describe",
    "design",
    "read",
    "search_space",
    "suggest",
]

# Imported on first use, so that the commands start without the modelling libraries.
_MODULES = {
    "analyse": "analysis.library",
    "describe": "analysis.description",
    "Described": "analysis.description",
    "design": "analysis.library",
    "Design": "analysis.planning",
    "search_space": "analysis.library",
    "suggest": "analysis.library",
    "read": "analysis.reading",
    "Reading": "analysis.reading",
    "Regressor": "analysis.regressor",
    "Model": "analysis.result",
    "Result": "analysis.result",
    "SearchSpace": "optimize.space.search_space",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'redoxlab' has no attribute '{name}'")
    return getattr(importlib.import_module(f"redoxlab.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
