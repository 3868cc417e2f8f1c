"""Begin and end each run, and tell the user what it found."""

import atexit
import logging
from typing import Any

import click
from kedro.framework.context import KedroContext
from kedro.framework.hooks import hook_impl
from kedro.framework.project import pipelines
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node

from redoxlab.errors import StudyError

logger = logging.getLogger(__name__)

_FILES_TO_NAME = {
    "optima": "Optima",
    "pareto": "Trade-off",
    "next_experiments": "Next experiments",
    "predictions": "Predictions",
    "report": "Report",
}


class RunHooks:
    """Imports are late, so that a wrong setting is reported before scikit-learn loads."""

    @hook_impl
    def after_context_created(self, context: KedroContext) -> None:
        self._loader: Any = context.config_loader

    @hook_impl
    def before_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: DataCatalog
    ) -> None:
        from redoxlab.compute.queue import get_ready
        from redoxlab.project.run import Run

        if run_params["load_versions"]:
            raise StudyError("--load-versions would mix the results of different runs.")
        if any(kind in run_params["runner"] for kind in ("ThreadRunner", "ParallelRunner")):
            # Threads would share the seeds and the figure style; processes would nest worker pools.
            raise StudyError("This runner is not supported. compute.workers sets the cores to use.")
        pipelines.set_requested(None)
        study, study_dir = self._loader.study, self._loader.study_dir
        try:
            study_dir.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StudyError(
                f"output_dir: cannot write to {study_dir}: {error.strerror}."
            ) from None
        self._run = Run(run_params["run_id"], study, study_dir, pipeline, catalog)
        atexit.register(self._run.discard)  # Kedro calls no hook on Ctrl-C
        logger.info("Study %s, run %s", study.study, self._run.run_id)
        if set(self._run.stages) - {"data_processing", "prediction"}:
            get_ready(study, "redoxlab.report.drawing")  # which imports nearly all that tasks use

    @hook_impl
    def before_node_run(self, node: Node) -> None:
        logger.info("%s", node.name.replace("_", " ").capitalize())

    @hook_impl
    def on_pipeline_error(self) -> None:
        self._run.discard()

    @hook_impl
    def after_pipeline_run(self, catalog: DataCatalog) -> None:
        from redoxlab.project.latest import publish
        from redoxlab.report.finding_lines import finding_lines, findings_table
        from redoxlab.report.terminal import advice_lines, result_lines
        from redoxlab.report.wording import SIMULATED

        run = self._run
        atexit.unregister(run.discard)
        run.complete()
        lines = [""]
        if "clean_table" in run.written:
            table = catalog.load("clean_table")
            lines.append(
                f"{table.file_name}: {table.rows_read} rows read, {len(table.inputs)} used."
            )
            if "findings" not in run.written:
                lines += finding_lines(findings_table(table.findings))
        advised = {"recommendations", "report"} & run.written
        advice = catalog.load("recommendations") if advised else None
        said_elsewhere = [finding.message for finding in advice.findings] if advice else []
        if "model" in run.versions:  # a rebuild was announced when it happened
            said_elsewhere += [finding.message for finding in catalog.load("model").findings]
        for name in ("findings", "prediction_findings"):
            if name in run.written:
                findings = catalog.load(name)
                lines += finding_lines(findings[~findings["message"].isin(said_elsewhere)])
        if run.study.data.simulated:
            lines.append(SIMULATED)
        if "model" in run.versions:
            lines += result_lines(catalog.load("model"))
        named = run.written
        if advice:
            lines += advice_lines(advice, catalog.load("model"))
            unmade = {"pareto": advice.front, "next_experiments": advice.batch}
            named = named - {name for name, made in unmade.items() if made is None}
        paths, notes = publish(run)
        lines += ["", *notes] if notes else []
        files = [f"{t}: {paths[n]}" for n, t in _FILES_TO_NAME.items() if n in named]
        if not files and "metrics" in named:
            files = [f"Scores: {paths['metrics']}"]
        click.echo("\n".join([*lines, "", *(files or [f"Results: {run.study_dir}"])]))
