"""Lists the studies of a workspace, each with its date and how far it has come."""

from dataclasses import dataclass
from datetime import datetime

from redoxlab.app.open_study import OpenStudy
from redoxlab.app.workspace import Workspace
from redoxlab.errors import StudyError
from redoxlab.project.run_sheet import outlook_beside
from redoxlab.project.stages import changes
from redoxlab.study import parse_study
from redoxlab.tables.files.opening import checksum


@dataclass(frozen=True)
class Listed:
    """Holds one line of the list of studies."""

    name: str
    title: str
    changed: datetime
    state: str
    is_put_away: bool


def listed_studies(workspace: Workspace, running: set[str]) -> list[Listed]:
    """Returns the one that was changed last first."""
    found = []
    for name, title in workspace.studies().items():
        changed = datetime.fromtimestamp((workspace.root / name).stat().st_mtime).astimezone()
        try:
            opened = OpenStudy(workspace, name)
            state, is_put_away = _state(opened), opened.history.is_put_away
        except (StudyError, OSError):
            state, is_put_away = "Cannot be opened", False
        found.append(
            Listed(name, title, changed, "Running" if name in running else state, is_put_away)
        )
    return found


def _state(opened: OpenStudy) -> str:
    """Goes by the records alone, since to read every table would take too long."""
    if (stored := opened.stored) is None:
        is_planned = all(outlook_beside(path).exists() for path in opened.study.data.paths)
        return "Planned, and waits for results" if is_planned else "No model yet"
    is_current = stored.record.data_sha256 == checksum(opened.reading.files)
    is_current &= not changes("modelling", parse_study(stored.record.settings), opened.study)
    return "Has a model" if is_current else "Changed since its last run"
