"""Makes a folder in which an installed redoxlab runs as it does in its own checkout."""

import shlex
import sys
from importlib import metadata
from pathlib import Path

from redoxlab.errors import StudyError

_PACKAGE = Path(__file__).parents[1]
# A wheel carries `conf` and `data` inside the package. In a checkout they stand at its root.
BUNDLE = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]

_PROJECT_FILES = {
    "pyproject.toml": """\
# This marks the folder as a Kedro project. Its pipelines and catalog come from the installed
# redoxlab, so the folder needs no change after an upgrade.
[tool.kedro]
package_name = "redoxlab"
project_name = "redoxlab"
kedro_init_version = "{kedro}"
source_dir = "conf"  # Kedro imports from here, so it must hold no Python
""",
    ".telemetry": "consent: false\n",
    "conf/base/parameters.yml": """\
# Defaults for every study in this folder. Any setting of a study file may stand here.
study: simulated_oxidation
""",
    "conf/local/.gitkeep": "",
}
_ON_WINDOWS = """\
@echo off
chcp 65001 >nul
cd /d "%~dp0"
if exist "{python}" goto here
redoxlab app || pause
exit /b
:here
"{python}" -P -m redoxlab app || pause
"""
_ON_A_MAC = """\
#!/bin/sh
cd "$(dirname "$0")" || exit
if [ -x {python} ]; then exec {python} -P -m redoxlab app "$@"; fi
exec redoxlab app "$@"
"""
_COPIED = ("conf/logging.yml", "conf/studies/*.yml", "data/01_raw/*.*")


def make_workspace(folder: Path) -> None:
    """Makes the folder a workspace. It may hold other files, but none is ever replaced."""
    kedro = metadata.version("kedro")
    files = {name: text.format(kedro=kedro).encode() for name, text in _PROJECT_FILES.items()}
    for file in (file for pattern in _COPIED for file in BUNDLE.glob(pattern)):
        files[file.relative_to(BUNDLE).as_posix()] = file.read_bytes()
    try:
        for name, content in files.items():
            if (folder / name).exists() and (folder / name).read_bytes() != content:
                raise StudyError(
                    f"{folder / name} exists, with other contents. Nothing was written: name a "
                    "new folder. A workspace needs no second init after an upgrade."
                )
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        add_launchers(folder)
    except OSError as error:
        raise StudyError(f"Cannot write to {folder}: {error.strerror}.") from None


def add_launchers(folder: Path) -> None:
    """Writes the files that start the app on a double click, unless they are there.

    Each names this Python and, for a workspace that has moved to another computer, the command.
    """
    on_windows, on_a_mac = sys.executable.replace("%", "%%"), shlex.quote(sys.executable)
    texts = {
        "Start redoxlab.bat": _ON_WINDOWS.format(python=on_windows).replace("\n", "\r\n"),
        "Start redoxlab.command": _ON_A_MAC.format(python=on_a_mac),
    }
    for name, text in texts.items():
        if not (file := folder / name).exists():
            file.write_bytes(text.encode())
            file.chmod(0o755)
