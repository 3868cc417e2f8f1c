"""Describes what was measured, for a Python user."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from redoxlab.analysis.frames import Place, Tables, Targets, as_files, save_pictures, writing
from redoxlab.analysis.reading import cleaned_from, study_from
from redoxlab.description.measured import Measured
from redoxlab.description.measured import describe as describe_source
from redoxlab.pipelines.description.nodes import draw, findings_of, write_pages
from redoxlab.report.figures.measured import measured_jobs
from redoxlab.report.tables.curves import polarisation_table
from redoxlab.report.text.findings import findings_table, questions_table
from redoxlab.report.text.terminal import description_lines
from redoxlab.study import Study
from redoxlab.tables.instruments.recordings import read_recordings


class Described:
    """Holds what `describe` found. Print it for the main figures.

    Attributes
    ----------
    conditions, comparisons, cycles, scale_up : DataFrame
        As the files of those names. One that does not suit the table has no rows.
    polarisation : DataFrame
        A row for each polarisation curve.
    questions, findings : DataFrame
        As those of a `Result`.

    Examples
    --------
    >>> import pandas as pd, redoxlab
    >>> curve = pd.DataFrame({"Time (min)": [0, 10, 20, 30], "C (mg/L)": [40, 20, 10, 5]})
    >>> described = redoxlab.describe(curve, "C (mg/L)")
    >>> described.conditions["t90 (min)"].round(1).tolist()
    [33.2]
    """

    def __init__(self, measured: Measured, study: Study) -> None:
        self._measured, self._study, self._findings = measured, study, findings_of(measured, study)
        self.conditions, self.comparisons = measured.conditions.copy(), measured.comparisons.copy()
        self.cycles, self.scale_up = measured.cycles.copy(), measured.scale_up.copy()
        self.polarisation = polarisation_table(measured.cell)
        self.findings, self.questions = (
            findings_table(self._findings),
            questions_table(self._findings),
        )

    def save_report(self, path: Place) -> Path:
        """Write the report, as one HTML file or for Word.

        Parameters
        ----------
        path : path
            Its name ends in .html or .docx. A file of that name is replaced.

        Returns
        -------
        Path

        Examples
        --------
        >>> curve = pd.DataFrame({"Time (min)": [0, 10, 20, 30], "C (mg/L)": [40, 20, 10, 5]})
        >>> redoxlab.describe(curve, "C (mg/L)").save_report(folder / "report.docx").name
        'report.docx'
        """
        with writing(path, ".html", ".htm", ".docx") as file:
            is_for_word = file.suffix.lower() == ".docx"
            file.write_bytes(
                self._pages["document"] if is_for_word else self._pages["report"].encode()
            )
        return file

    def save_figures(
        self, folder: Place, width: int | None = None, formats: Sequence[str] = ("pdf", "tiff")
    ) -> list[Path]:
        """Write each figure, as `Result.save_figures` does.

        Parameters
        ----------
        folder, width, formats
            As for `Result.save_figures`.

        Returns
        -------
        list of Path

        Examples
        --------
        >>> curve = pd.DataFrame({"Time (min)": [0, 10, 20, 30], "C (mg/L)": [40, 20, 10, 5]})
        >>> files = redoxlab.describe(curve, "C (mg/L)").save_figures(folder, 90, ["pdf"])
        >>> sorted({file.suffix for file in files})
        ['.csv', '.pdf']
        """
        return save_pictures(
            folder, lambda: draw(self._measured), measured_jobs(self._measured, {}), width, formats
        )

    @cached_property
    def _pages(self) -> dict[str, Any]:
        return write_pages(self._measured, self._study, **draw(self._measured))

    def __repr__(self) -> str:
        return "\n".join(description_lines(self._measured, self._findings, self._study)).strip()


def describe(table: Tables, targets: Targets, **settings: Any) -> Described:
    """Say what was measured: rates, energies, comparisons, polarisation and cycles, with no model.

    Parameters
    ----------
    table : DataFrame or path, or a list or dict of them
        As for `analyse`, from one curve up. It may also be a logger's file with a sheet of feeds,
        or a potentiostat's sweeps.
    targets, **settings
        As for `analyse`. `description` holds the price, the formula, a scale-up and the channels.

    Returns
    -------
    Described

    Raises
    ------
    StudyError
        If a setting or the table is wrong. The message says what to change.

    Examples
    --------
    >>> import pandas as pd, redoxlab
    >>> runs = pd.DataFrame({"Anode": ["Pt", "Pt", "BDD", "BDD"], "Removal (%)": [41, 39, 81, 79]})
    >>> redoxlab.describe(runs, "Removal (%)").comparisons[["level", "ratio", "letters"]]
      level  ratio letters
    0    Pt    1.0       b
    1   BDD    2.0       a
    """
    files = as_files(table)
    study = study_from(files, targets, settings)[0]
    if recordings := read_recordings(files, study):
        return Described(describe_source(recordings, study), study)
    cleaned, study, _ = cleaned_from(table, targets, settings, to_model=False)
    return Described(describe_source(cleaned, study), study)
