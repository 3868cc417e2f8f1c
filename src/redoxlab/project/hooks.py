"""Begins and ends each run, and tells the user what it found."""

import atexit
import logging
import os
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import click
from kedro.framework.context import KedroContext
from kedro.framework.hooks import hook_impl
from kedro.framework.project import pipelines
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node

from redoxlab.compute.local import warm_up
from redoxlab.errors import StudyError
from redoxlab.findings import Finding
from redoxlab.project.stages import DESCRIPTION, TELL_PROGRESS, step_title

logger = logging.getLogger(__name__)

_FILES_TO_NAME = {
    "optima": "Optima",
    "pareto": "Trade-off",
    "next_experiments": "Next experiments",
    "predictions": "Predictions",
    "document": "For Word",
    "report": "Report",
}


def _tell_progress(work: str, done: int, total: int) -> None:
    logger.info("  %s: %d %%", work, 100 * done // (total or 1))


class RunHooks:
    """Prepares each run, announces its steps, and publishes its results.

    Imports are late, so that a wrong setting is reported before scikit-learn loads.
    """

    @hook_impl
    def after_context_created(self, context: KedroContext) -> None:
        loader: Any = context.config_loader
        self._loader = loader
        command, compute = click.get_current_context(silent=True), self._loader.study.compute
        if (
            command
            and command.params.get("pipelines") in [(), (DESCRIPTION,)]
            and not compute.scheduler
        ):
            warm_up(compute.workers)  # while the pipelines take a second to import

    @hook_impl
    def before_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: DataCatalog
    ) -> None:
        from redoxlab.compute.queue import TaskQueue, running_on
        from redoxlab.project.disk_space import check_disk_space
        from redoxlab.project.run import Run

        if run_params["load_versions"]:
            raise StudyError("--load-versions would mix the results of different runs.")
        if any(kind in run_params["runner"] for kind in ("ThreadRunner", "ParallelRunner")):
            # Threads would share the seeds and the figure style; processes would nest worker pools.
            raise StudyError("This runner is not supported. compute.workers sets the cores to use.")
        pipelines.set_requested(None)
        study, study_dir = self._loader.study, self._loader.study_dir
        check_disk_space(study_dir)
        self._has_answered = self._has_asked = False
        self._run = Run(run_params["run_id"], study, study_dir, pipeline, catalog)
        atexit.register(self._run.discard)  # Kedro calls no hook on Ctrl-C
        logger.info("Study %s, run %s", study.study, self._run.run_id)
        queue, self._while_running = TaskQueue.of(study.compute, study.output_dir), ExitStack()
        if os.environ.get(TELL_PROGRESS):
            queue = replace(queue, progress=_tell_progress)
        if set(self._run.stages) - {"data_processing", "prediction"}:
            queue.get_ready()
        self._while_running.enter_context(running_on(queue))

    @hook_impl
    def before_node_run(self, node: Node, catalog: DataCatalog, inputs: dict[str, Any]) -> None:
        if node.name == "draw_the_figures":  # which take a while, and change no answer
            self._tell_the_answers(catalog, inputs["results"].findings)
        elif node.name == "draw_what_was_measured":
            self._tell_the_description(inputs["measured"])
        logger.info("%s", step_title(node.name))

    @hook_impl
    def on_pipeline_error(self) -> None:
        self._while_running.close()
        self._run.discard()

    @hook_impl
    def after_pipeline_run(self, catalog: DataCatalog) -> None:
        from redoxlab.project.latest import publish

        self._while_running.close()
        run = self._run
        atexit.unregister(run.discard)
        try:
            run.complete()
        except OSError:
            run.discard()
            raise
        if not self._has_answered:
            self._tell_the_answers(catalog, None)
        named = run.written
        if "recommendations" in named:
            advice = catalog.load("recommendations")
            unmade = {"pareto": advice.front, "next_experiments": advice.batch}
            named = named - {name for name, made in unmade.items() if made is None}
        paths, notes = publish(run)
        if self._has_asked:
            notes.append("Please see the questions above: the advice may change with your answers.")
        files = [f"{t}: {paths[n]}" for n, t in _FILES_TO_NAME.items() if n in named]
        if not files and "metrics" in named:
            files = [f"Scores: {paths['metrics']}"]
        if "journal" in named and run.study.reporting.journal:
            folder = paths["report"].with_name("journal")
            files.insert(
                0, f"For a journal: {folder if folder.exists() else run.path_of('journal')}"
            )
        lines = ["", *notes] if notes else []
        click.echo("\n".join([*lines, "", *(files or [f"Results: {run.study_dir}"])]))

    def _tell_the_description(self, measured: Any) -> None:
        from redoxlab.pipelines.description.nodes import findings_of
        from redoxlab.report.text.terminal import description_lines

        study, self._has_answered = self._run.study, True
        click.echo(
            "\n".join(["", *description_lines(measured, findings_of(measured, study), study), ""])
        )

    def _tell_the_answers(self, catalog: DataCatalog, of_a_report: list[Finding] | None) -> None:
        from redoxlab.report.text.findings import finding_lines, findings_table, question_lines
        from redoxlab.report.text.terminal import advice_lines, measured_lines, result_lines
        from redoxlab.report.text.wording import SIMULATED
        from redoxlab.tables.layout.origins import Origins

        run, self._has_answered = self._run, True
        advised = {"recommendations", "report"} & run.written
        advice = catalog.load("recommendations") if advised else None
        table = catalog.load("clean_table") if "clean_table" in run.written else None
        about_the_table = table.schema.findings + table.findings if table else []
        if advice and not table:
            about_the_table = catalog.load("model").table.findings
        origins = (table or catalog.load("model").table).origins if table or advice else Origins()
        about_the_table = origins.located(about_the_table)
        asked = question_lines(about_the_table + origins.located(advice.findings if advice else []))
        lines, self._has_asked = ["", *asked, *([table.description] if table else [])], bool(asked)
        said_elsewhere = {"model_rebuilt", *(f.kind for f in (advice.findings if advice else []))}
        shown = [findings_table(of_a_report or about_the_table)] if table or of_a_report else []
        if "prediction_findings" in run.written:
            shown.append(catalog.load("prediction_findings"))
        for findings in shown:
            is_asked = (findings["severity"] == "question") & bool(asked)
            lines += finding_lines(findings[~(is_asked | findings["kind"].isin(said_elsewhere))])
        if run.study.data.simulated:
            lines.append(SIMULATED)
        if "measured" in run.written:
            lines += measured_lines(catalog.load("measured"))
        if "model" in run.versions:
            lines += result_lines(catalog.load("model"))
        if advice:
            lines += advice_lines(advice, catalog.load("model"))
        click.echo("\n".join([*lines, *[""] * (of_a_report is not None)]))
