"""What the commands need of the terminal that they run in."""

import io
import sys
from pathlib import Path

from kedro.utils import find_kedro_project

from redoxlab.errors import StudyError


def project_root() -> Path:
    root = find_kedro_project(Path.cwd())
    if root is None:
        raise StudyError(
            "This folder is not inside a redoxlab workspace. Make one with: redoxlab init FOLDER"
        )
    return root


def tolerate_any_character() -> None:
    """A console may lack some characters of a header."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
