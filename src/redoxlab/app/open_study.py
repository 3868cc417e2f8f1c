"""One study as it stands on the disk: its settings, its table and its newest results."""

from functools import cached_property
from pathlib import Path

from yaml.reader import Reader

from redoxlab.analysis.reading import findings_on
from redoxlab.analysis.suggestion import has_results
from redoxlab.app.workspace import STUDIES, Workspace
from redoxlab.errors import StudyError
from redoxlab.findings import Finding
from redoxlab.optimize.recommend import Recommendations
from redoxlab.pipelines.optimization.nodes import plan_of
from redoxlab.project.loader import LOADER_ARGUMENTS, StudyConfigLoader
from redoxlab.project.records import last_run_with
from redoxlab.project.stored_run import StoredRun
from redoxlab.project.study_edits import Edits, edited
from redoxlab.study import Study
from redoxlab.tables.cleaning.candidates import CandidateList, read_list
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.cleaning.steps import clean_table
from redoxlab.tables.files.opening import TableFile, open_file
from redoxlab.tables.layout.raw_table import RawTable
from redoxlab.tables.reshaping.records import read_records


class OpenTable:
    """The table under some settings. Each part raises the error that a run would."""

    def __init__(self, study: Study) -> None:
        self.study = study

    @cached_property
    def files(self) -> list[TableFile]:
        return [open_file(path) for path in self.study.data.paths]

    @cached_property
    def raw(self) -> RawTable:
        return read_records(self.files, self.study, may_be_empty=True)

    @cached_property
    def has_results(self) -> bool:
        return has_results(self.raw, self.study)

    @cached_property
    def table(self) -> CleanTable:
        return clean_table(self.raw, self.study, self.listed)

    @cached_property
    def findings(self) -> list[Finding]:
        """By the rows of the long table."""
        return findings_on(self.table, self.study)

    @cached_property
    def problem(self) -> str:
        """What would stop a run before it trains, or ""."""
        try:
            plan_of(self.table, self.study, self.listed)
        except StudyError as error:
            return str(error)
        return ""

    @cached_property
    def listed(self) -> CandidateList | None:
        path = self.study.optimization.candidates
        file = open_file(path, "optimization.candidates") if path else None
        return read_list(file, self.study.data, list(self.raw.frame))


class OpenStudy:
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
    def is_current(self) -> bool:
        """The user may have changed a file meanwhile, with another program."""
        return self._stamps == self._stamped() and self._content == self.file.read_bytes()

    @property
    def text(self) -> str:
        return self._content.decode(self._encoding)

    @property
    def stored(self) -> StoredRun | None:
        record = last_run_with(self.folder, ["model"], [])
        if record != (self._stored and self._stored.record):
            self._stored = StoredRun(record, self._loader["catalog"]) if record else None
        return self._stored

    @property
    def advice(self) -> Recommendations | None:
        """Only if it is for today's table and settings."""
        return self.stored.advice if self.stored and self.has_current("optimization") else None

    def has_current(self, stage: str) -> bool:
        """Whether the stored results of that stage are those of today's table and settings."""
        stored, reading = self.stored, self.reading
        try:
            return bool(
                stored
                and stored.holds_for(stage, self.study, reading.table)
                and (stage == "modelling" or stored.chose_among(reading.listed))
            )
        except StudyError:
            return False

    def edit(self, edits: Edits) -> None:
        """Nothing is saved if that would bring a new error."""
        if (text := edited(self.text, edits)) == self.text:
            return
        reading = OpenTable(self._confined(self._loader.if_it_read(text)))
        if reading.problem not in ("", self.reading.problem):
            raise StudyError(reading.problem)
        content, draft = text.encode(self._encoding), self.file.with_name(f".{self.file.name}.new")
        draft.write_bytes(content)
        draft.replace(self.file)
        self._content, self.study, self.reading = content, reading.study, reading
        self._stamps = self._stamped()

    @property
    def _encoding(self) -> str:
        return str(Reader(self._content).encoding)

    def _confined(self, study: Study) -> Study:
        if not study.data.paths:
            raise StudyError("The app downloads nothing. Give the table as data.path.")
        for setting, path in _files_of(study):
            self._workspace.inside(path, setting)
        self._workspace.inside(study.output_dir, "output_dir")
        return study

    def _stamped(self) -> list[object]:
        files = [self.file, *(path for _, path in _files_of(self.study))]
        return [file.exists() and (file.stat().st_mtime_ns, file.stat().st_size) for file in files]


def _files_of(study: Study) -> list[tuple[str, Path]]:
    listed = study.optimization.candidates
    files = [("data.path", path) for path in study.data.paths]
    return files + ([("optimization.candidates", listed)] if listed else [])
