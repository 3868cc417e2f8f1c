"""Names the software behind a result. Under any other, the same task may give other numbers."""

import hashlib
import platform
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

_COMPUTING = (
    *("numpy", "scipy", "pandas", "scikit-learn", "lightgbm", "catboost", "xgboost", "xgboost-cpu"),
    *("pyswarms", "pymoo", "optuna", "matplotlib"),
)


@cache
def library_versions() -> dict[str, str]:
    names = ("redoxlab", "kedro", "kedro-datasets", *_COMPUTING)
    found = {name: next(iter(metadata.distributions(name=name)), None) for name in names}
    versions = {name: package.version for name, package in found.items() if package}
    return {"python": platform.python_version(), **versions}


@cache
def environment() -> dict[str, str]:
    """Returns the versions that affect results. An edit to redoxlab's code counts as a new one."""
    code, versions = hashlib.sha256(), library_versions()
    package = Path(__file__).parents[1]
    for file in sorted([*package.rglob("*.py"), *package.rglob("*.toml")], key=Path.as_posix):
        code.update(file.read_text(encoding="utf-8").encode())
    return {
        "python": "{}.{}".format(*sys.version_info),
        "redoxlab": f"{versions.get('redoxlab')}+{code.hexdigest()[:12]}",
        **{name.removesuffix("-cpu"): versions[name] for name in _COMPUTING if name in versions},
    }


def differences(other: dict[str, str]) -> str:
    """Says "numpy 2.1, not 2.3" for each part in which another environment differs from this."""
    return "; ".join(
        f"{name} {other.get(name, 'missing')}, not {version}"
        for name, version in environment().items()
        if other.get(name) != version
    )
