"""Defines the `Result` that `analyse` returns, and its `Model`."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from redoxlab.analysis.frames import (
    Place,
    Table,
    apart_from_candidates,
    as_file,
    finding_texts,
    flags_of,
    save_pictures,
    typed,
    typed_batch,
    writing,
)
from redoxlab.compute.queue import TaskQueue, running_on
from redoxlab.errors import StudyError
from redoxlab.models.fitted import FittedModel
from redoxlab.optimize.space.plan import Plan
from redoxlab.pipelines.optimization.nodes import plan_of, recommend
from redoxlab.pipelines.prediction.nodes import predict_cells
from redoxlab.pipelines.reporting.nodes import move_each_input, results_of, write_for_word
from redoxlab.report.figures.charts import Picture
from redoxlab.report.figures.drawing import draw_figures, jobs_of
from redoxlab.report.page import render_overview, render_page
from redoxlab.report.results import Results
from redoxlab.report.tables.scores import metrics_table
from redoxlab.report.tables.summary import summarise
from redoxlab.report.tables.workbook import is_our_workbook, workbook_sheets, write_workbook
from redoxlab.report.text.findings import (
    finding_lines,
    findings_table,
    question_lines,
    questions_table,
)
from redoxlab.report.text.methods import checklist
from redoxlab.report.text.terminal import advice_lines, measured_lines, result_lines
from redoxlab.report.text.wording import SIMULATED
from redoxlab.study import parse_study
from redoxlab.tables.cells.numbers import cell_text
from redoxlab.tables.cleaning.candidates import read_list
from redoxlab.tables.cleaning.new_rows import beside
from redoxlab.tables.files.frames import FIRST_ROW
from redoxlab.tables.layout.added_columns import IN_DOMAIN
from redoxlab.tables.reshaping.reading import read_table


class Model:
    """Holds the chosen model of each target, fitted on all rows.

    Attributes
    ----------
    inputs, targets : list of str
        The columns that it needs, and those that it predicts.
    """

    def __init__(self, fitted: FittedModel) -> None:
        self._fitted, self.inputs, self.targets = fitted, fitted.inputs, list(fitted.targets)

    def predict(self, rows: Table) -> pd.DataFrame:
        """Predict new conditions, each with its 90 % interval.

        Parameters
        ----------
        rows : DataFrame or path
            It needs every input, in any order, and is read as the table was. Cells may be blank.

        Returns
        -------
        DataFrame
            The rows as given and then, as in predictions.csv, `<target> predicted`, `<target> low`,
            `<target> high`, `in_domain` and `domain_note`. Its ``attrs["findings"]`` says which
            cells were not read as they stand.

        Examples
        --------
        >>> new = pd.DataFrame({"pH": [6, 12], "Current density (mA/cm2)": 15})
        >>> result.model.predict(new)[["Removal (%) predicted", "in_domain"]].round(1)
           Removal (%) predicted  in_domain
        0                   64.0       True
        1                   16.0      False
        """
        form = self._fitted.study.prediction
        raw = read_table(as_file(rows), form, self.inputs, "prediction")
        predicted, findings = predict_cells(raw, self._fitted, form.decimal)
        if isinstance(rows, pd.DataFrame):
            # A blank row, or one of units, has no prediction but keeps its place.
            predicted = predicted.reindex(range(FIRST_ROW, FIRST_ROW + len(rows)))
            predicted[IN_DOMAIN] = predicted[IN_DOMAIN].eq(True)
        else:
            rows = typed(raw.frame.map(cell_text).reset_index(drop=True), raw.frame.columns)
        answer = beside(rows, predicted)
        answer.attrs = {"findings": finding_texts(findings)}
        return answer

    def __repr__(self) -> str:
        return "\n".join(result_lines(self._fitted)).strip()


class Result:
    """Holds all that `analyse` found. Print it, or show it in a notebook, for an overview.

    Attributes
    ----------
    model : Model
        Predicts new conditions.
    optima, pareto, next_experiments, metrics, findings : DataFrame
        As the files of those names.
    questions : DataFrame
        The findings that only you can settle, each with its `answers`: a line of a study file for
        each label. The advice may change with them.
    columns : DataFrame
        What each column was taken for, and why.
    importance : DataFrame
        The mean absolute SHAP value, with a row for each input and a column for each target.
    tables : dict of DataFrame
        Every sheet of the workbook, by its name.
    summary : dict
        As summary.json.
    search_space : SearchSpace
        The conditions that were searched.

    Examples
    --------
    With the `result` of the example under `analyse`, as in the examples of its methods:

    >>> result.summary["targets"]["Removal (%)"]["best_model"]
    'quadratic'
    >>> list(result.columns["role"])
    ['setting', 'setting', 'target']
    """

    def __init__(self, results: Results, plan: Plan, queue: TaskQueue) -> None:
        self._results, self._queue, self._methods = results, queue, checklist(results)
        advice, self.model = results.recommendations, Model(results.model)
        self.search_space = plan.space
        self._listed = plan.candidates.listed if plan.candidates else None
        # Copies, so that what a user does to them never reaches the report.
        table, flags = results.model.table, flags_of(results.model.table)
        self.optima, self.pareto = typed(advice.frame, flags), typed(advice.front_frame, flags)
        self.next_experiments = typed_batch(advice.batch_frame, table)
        self.metrics, self.columns = metrics_table(results.comparisons), results.schema.frame
        self.findings = findings_table(results.findings)
        self.questions = questions_table(results.findings)
        by_target = {
            name: explanation.attribution.importance
            for name, explanation in results.explanations.items()
        }
        self.importance = pd.concat(by_target, axis=1, sort=False)
        self.summary: dict[str, Any] = json.loads(json.dumps(summarise(results, self._methods)))

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            n: sheet.copy() for n, sheet in workbook_sheets(self._results, self._methods).items()
        }

    def recommend(self, **optimization: Any) -> "Result":
        """Ask for other optima and next experiments, without training again.

        Parameters
        ----------
        **optimization
            Keys of the study's `optimization`. Each replaces that key, and the others stay.

        Returns
        -------
        Result
            A new one, with the same model.

        Examples
        --------
        >>> result.recommend(bounds={"pH": [7, 9]}).optima["pH"].tolist()
        [7.0]
        """
        before, table, listed = self._results, self._results.model.table, self._listed
        changes, candidates = apart_from_candidates(optimization)
        if "candidates" in optimization:
            listed = read_list(candidates, before.study.data, table.headers)
        settings = dict(before.study.optimization) | changes
        study = parse_study(dict(before.study) | {"optimization": settings})
        plan = plan_of(table, study, listed)
        with running_on(self._queue):
            advice = recommend(before.model, plan)
        results = results_of(before.model, before.comparisons, before.explanations, advice, study)
        return Result(results, plan, self._queue)

    def save_report(self, path: Place) -> Path:
        """Write the report, as one HTML file with its figures inside, or for Word.

        Parameters
        ----------
        path : path
            Such as "report.html" or "report.docx". A file of that name is replaced.

        Returns
        -------
        Path

        Examples
        --------
        >>> result.save_report(folder / "report.html").name
        'report.html'
        """
        results = self._results
        with writing(path, ".html", ".htm", ".docx") as file, running_on(self._queue):
            if file.suffix.lower() == ".docx":
                file.write_bytes(write_for_word(results, **self._pictures))
                return file
            what_if = move_each_input(results.model, results.explanations, results.recommendations)
            file.write_text(render_page(results, self._methods, what_if, self._pictures), "utf-8")
        return file

    def save_workbook(self, path: Place) -> Path:
        """Write every table, as results.xlsx holds them.

        Parameters
        ----------
        path : path
            Such as "results.xlsx". An earlier workbook of results is replaced, but no other file.

        Returns
        -------
        Path

        Examples
        --------
        >>> result.save_workbook(folder / "results.xlsx").name
        'results.xlsx'
        """
        with writing(path, ".xlsx") as file:
            if file.exists() and not is_our_workbook(file):
                raise StudyError(f"{file} exists, and redoxlab did not write it. Use a new name.")
            write_workbook(workbook_sheets(self._results, self._methods), file)
        return file

    def save_figures(
        self, folder: Place, width: int | None = None, formats: Sequence[str] = ("pdf", "tiff")
    ) -> list[Path]:
        """Write each figure of the report as a 300 dpi PNG and an SVG, or for a journal.

        Parameters
        ----------
        folder : path
            It is made if need be. The files have the names that they have in `latest/figures`.
        width : {90, 140, 190}, optional
            The journal's width in millimetres. Each figure then comes with a CSV of its data.
        formats : list of str
            With a `width`, any of "pdf", "svg", "tiff" and "png". The last two have 600 dpi.

        Returns
        -------
        list of Path
            The PNG files or, for a journal, all.

        Examples
        --------
        >>> files = result.save_figures(folder / "figures")
        >>> next(file.name for file in files if file.name.startswith("shap"))
        'shap_01_importance_removal.png'
        """
        with running_on(self._queue):
            return save_pictures(
                folder, lambda: self._pictures, jobs_of(self._results), width, formats
            )

    @cached_property
    def _pictures(self) -> dict[str, list[Picture]]:
        with running_on(self._queue):
            return draw_figures(self._results)

    def __repr__(self) -> str:
        results, advice = self._results, self._results.recommendations
        noted = [
            f for f in results.findings if f.severity != "question" and f not in advice.findings
        ]
        lines = [
            *question_lines(results.findings),
            results.model.table.description,
            *finding_lines(findings_table(noted)),
            *[SIMULATED] * results.study.data.simulated,
            *measured_lines(results.measured),
            *result_lines(results.model),
            *advice_lines(advice, results.model),
        ]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return render_overview(self._results)
