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
