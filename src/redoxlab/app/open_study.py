"""Opens one study from the disk, with its settings, its table, its changes and its results."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from yaml.reader import Reader

from redoxlab.app.workspace import STUDIES, Workspace
from redoxlab.errors import StudyError
from redoxlab.optimize.recommend import Recommendations
from redoxlab.project.column_edits import forgetting
from redoxlab.project.data_edits import files_concerned
from redoxlab.project.history import Change, ChangeList, read_history, replace_whole, write_history
from redoxlab.project.loader import LOADER_ARGUMENTS, StudyConfigLoader
from redoxlab.project.open_table import OpenTable
from redoxlab.project.records import last_run_with
from redoxlab.project.stored_run import StoredRun
from redoxlab.project.study_edits import Edits, edited
from redoxlab.study import Study


class OpenStudy:
    """Gives the pages the study that is open."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self._workspace, self.file = workspace, workspace.inside(name, "study")
        if self.file.suffix.lower() not in STUDIES or not self.file.is_file():
            raise StudyError(f"There is no study file {name} in the workspace.")
        self.name, asked = workspace.name_of(self.file), {"study": str(self.file)}
        self._content = self.file.read_bytes()
        self._loader = StudyConfigLoader(workspace.root / "conf", None, asked, **LOADER_ARGUMENTS)
        self.study, self.folder = self._confined(self._loader.study), self._loader.study_dir
        workspace.inside(self.folder, "output_dir")
        self.reading, self._stamps = OpenTable(self.study), self._stamped()
        self._stored: StoredRun | None = None

    @property
    def title(self) -> str:
        return self.study.title or self.study.study

    @property
    def is_current(self) -> bool:
        """Tells whether no other program has changed one of its files meanwhile."""
        return self._stamps == self._stamped() and self._content == self.file.read_bytes()

    @property
    def text(self) -> str:
        return self._content.decode(self._encoding)

    @property
    def history(self) -> ChangeList:
        return read_history(self.file)

    @property
    def stored(self) -> StoredRun | None:
        record = last_run_with(self.folder, ["model"], [])
        if record != (self._stored and self._stored.record):
            self._stored = StoredRun(record, self._loader["catalog"]) if record else None
        return self._stored

    @property
    def advice(self) -> Recommendations | None:
        """Returns the stored advice, if it is for today's table and settings."""
        return self.stored.advice if self.stored and self.has_current("optimization") else None

    def has_current(self, stage: str) -> bool:
        """Tells whether the stored results of that stage are of today's table and settings."""
        stored, reading = self.stored, self.reading
        try:
            return bool(
                stored
                and stored.holds_for(stage, self.study, reading.table)
                and (stage == "modelling" or stored.chose_among(reading.listed))
            )
        except StudyError:
            return False

    def if_it_read(self, text: str, unsaved: Mapping[Path, bytes] | None = None) -> OpenTable:
        return OpenTable(self._confined(self._loader.if_it_read(text)), unsaved)

    def trial(self, edits: Edits, unsaved: Mapping[Path, bytes]) -> OpenTable:
        """Returns the table as it would be with these edits and these further files."""
        return self.fitted(edits, unsaved)[1]

    def fitted(
        self, edits: Edits, unsaved: Mapping[Path, bytes] | None = None
    ) -> tuple[str, OpenTable]:
        """Returns the edited text and its table. A column that they remove is forgotten."""
        reading = self.if_it_read(text := edited(self.text, edits), unsaved)
        gone = self.reading.headers - reading.headers if reading.headers else set()
        if (shorter := edited(text, forgetting(gone, text))) == text:
            return text, reading
        return shorter, self.if_it_read(shorter, unsaved)

    def edit(self, title: str, edits: Edits, may_stop_a_run: bool = False) -> Change | None:
        """Saves the edits as one change, unless they would spoil a study that was sound."""
        if edited(self.text, edits) == self.text:
            return None
        text, reading = self.fitted(edits)
        return self.save(title, text, self.checked(reading, may_stop_a_run))

    def checked(self, reading: OpenTable, may_stop_a_run: bool = False) -> OpenTable:
        """Returns that table, unless it has an error where today's has none."""
        if reading.unreadable and not self.reading.unreadable:
            raise StudyError(reading.unreadable)
        if not (may_stop_a_run or self.reading.problem) and reading.problem:
            raise StudyError(reading.problem)
        return reading

    def save(self, title: str, text: str, reading: OpenTable) -> Change:
        """Writes any new files, and only then the study that names them."""
        for path, content in reading.unsaved.items():
            self._workspace.inside(path, "The file").parent.mkdir(exist_ok=True)
            with path.open("xb") as file:
                file.write(content)
        before, after, history = self.study.data, reading.study.data, self.history
        files = files_concerned(before, after)
        history.add(title, self.text, text, files, moves_files=before.paths != after.paths)
        self._write(text, reading, history)
        return history.changes[-1]

    def take_back(self, change: Change, text: str, reading: OpenTable) -> None:
        history = self.history
        history.changes.remove(change)
        self._write(text, reading, history)

    def _write(self, text: str, reading: OpenTable, history: ChangeList) -> None:
        content = text.encode(self._encoding)
        replace_whole(self.file, content)
        write_history(self.file, history)
        self._content, self.study, self.reading = content, reading.study, reading
        self._stamps = self._stamped()

    @cached_property
    def _encoding(self) -> str:
        return str(Reader(self._content).encoding)

    def _confined(self, study: Study) -> Study:
        if not study.data.paths:
            raise StudyError("This study downloads its table, and the app downloads nothing.")
        for what, path in _files_of(study):
            self._workspace.inside(path, what)
        self._workspace.inside(study.output_dir, "output_dir")
        return study

    def _stamped(self) -> list[object]:
        files = [self.file, *(path for _, path in _files_of(self.study))]
        return [file.exists() and (file.stat().st_mtime_ns, file.stat().st_size) for file in files]


def _files_of(study: Study) -> list[tuple[str, Path]]:
    listed = study.optimization.candidates
    files = [("Its table", path) for path in study.data.paths]
    return files + ([("Its list of candidates", listed)] if listed else [])
