"""Provides what the commands need of the terminal that they run in."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from kedro.config import MissingConfigException
from kedro.framework.project import settings
from kedro.framework.startup import bootstrap_project
from kedro.utils import find_kedro_project

from redoxlab.errors import StudyError
from redoxlab.project.overrides import parse_overrides


def project_root() -> Path:
    root = find_kedro_project(Path.cwd())
    if root is None:
        raise StudyError(
            "This folder is not inside a redoxlab workspace. Make one with: redoxlab init FOLDER"
        )
    return root


def tolerate_any_character() -> None:
    """Has the console replace the characters that it lacks, as it may lack some of a header."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


def study_named(study: str | None, params: tuple[str, ...]) -> Any:
    """Returns the config loader, which has the `study` and its `study_dir`, with no session."""
    overrides = parse_overrides(",".join(params)) | ({"study": study} if study else {})
    root = bootstrap_project(project_root()).project_path
    return settings.CONFIG_LOADER_CLASS(
        root / "conf", None, overrides, **settings.CONFIG_LOADER_ARGS
    )


@contextmanager
def user_errors() -> Iterator[None]:
    """Shows an error that the user can put right as a message, with no traceback."""
    try:
        yield
    except (StudyError, MissingConfigException) as error:
        raise click.ClickException(str(error)) from None
