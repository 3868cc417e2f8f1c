"""The next experiments of a study file, in a folder of their own."""

from pathlib import Path

from kedro.io.core import generate_timestamp

from redoxlab.analysis.suggestion import suggestion
from redoxlab.errors import StudyError
from redoxlab.project.datasets.tables import CsvDataset, OptionalFileDataset, RecordsDataset
from redoxlab.report.text.findings import finding_lines, findings_table, question_lines
from redoxlab.report.text.terminal import sheet_lines
from redoxlab.report.text.wording import SIMULATED
from redoxlab.study import Study
from redoxlab.tables.reshaping.records import read_records


def write_next_batch(study: Study, study_dir: Path) -> list[str]:
    """Returns the lines for the terminal. No earlier batch is replaced: it may hold results."""
    settings = study.model_dump(mode="json")
    data, downloads = settings["data"], str(study.output_dir / "downloads")
    files = RecordsDataset(list(map(str, study.data.paths)), data["download"], downloads).load()
    candidates = OptionalFileDataset(
        "optimization.candidates", settings["optimization"]["candidates"]
    )
    raw = read_records(files, study, may_be_empty=True)
    found = suggestion(raw, study, candidates.load())
    noted = [own for own in found.findings if own.severity != "question"]
    lines = [
        *question_lines(found.findings),
        found.table.description if found.table else f"{raw.file_name} has no results yet.",
        *finding_lines(findings_table(noted)),
        *[SIMULATED] * study.data.simulated,
        "",
    ]
    if found.sheet.empty:
        return [*lines, "No experiment is proposed."]
    path = study_dir / "next" / generate_timestamp() / "next_experiments.csv"
    try:
        path.parent.mkdir(parents=True)
    except OSError as error:
        raise StudyError(f"output_dir: cannot write to {study_dir}: {error.strerror}.") from None
    CsvDataset(str(path)).save(found.sheet)
    return [*lines, *sheet_lines(found.sheet, found.batch), "", f"Next experiments: {path}"]
